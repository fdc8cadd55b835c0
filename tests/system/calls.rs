//! Call paths, against a stack that is kept beside an emulator.

use crate::rig::{Desk, Step, block_on, fixture, repository, row, succeed, text};
use statsmod::profile::Profile;
use statsmod::program::Program;
use statsmod::{Address, flow};
use statsmod_spec::description::Isa;
use std::collections::BTreeMap;

/// Instructions for each path, whose names are joined by `;`. A task's name comes first.
pub type Paths = BTreeMap<String, u64>;

pub fn paths(profile: &Profile) -> Paths {
    assert!(profile.exact, "{:?}", profile.caveat());
    all_paths(profile)
}

fn all_paths(profile: &Profile) -> Paths {
    let (tree, mut paths) = (profile.calls.as_ref().unwrap(), Paths::new());
    for (at, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.counts["instructions"] > 0) {
        let mut names: Vec<&str> = tree.path(at).map(|at| tree.nodes[at].name.as_str()).collect();
        names.extend(tree.path(at).last().and_then(|root| tree.nodes[root].task.as_deref()));
        names.reverse();
        *paths.entry(names.join(";")).or_default() += node.counts["instructions"];
    }
    paths
}

/// The functions that one call has gone through, and the state to which it returns.
struct Frame<'a> {
    functions: Vec<&'a str>,
    returns: (u64, u64),
}

impl<'a> Frame<'a> {
    /// Leaving a cold part for its function is no call.
    fn visit(&mut self, function: &'a str) {
        match self.functions.last() {
            Some(last) if *last == function => {}
            Some(last) if last.strip_suffix(".cold") == Some(function) => drop(self.functions.pop()),
            _ => self.functions.push(function),
        }
    }
}

fn name(program: &Program, pc: u64) -> &str {
    program.function_at(Address(pc)).map_or("(other)", |function| &function.name)
}

fn count(paths: &mut Paths, frames: &[Frame]) {
    let names: Vec<&str> = frames.iter().flat_map(|frame| frame.functions.iter().copied()).collect();
    *paths.entry(names.join(";")).or_default() += 1;
}

/// It knows no return instruction. A frame ends when its return address and stack pointer come back, and
/// `longjmp` unwinds by the stack pointer, which the hardware never sees.
pub fn riscv_paths(program: &Program, trace: &[Step]) -> Paths {
    let (mut frames, mut paths) = (vec![Frame { functions: Vec::new(), returns: (0, u64::MAX) }], Paths::new());
    let mut last: Option<&Step> = None;
    for step in trace {
        let jumped = last.filter(|last| last.pc + last.size != step.pc);
        if let Some(last) = jumped {
            let code = program.code_at(Address(last.pc)..Address(last.pc + 2)).unwrap();
            let half = u16::from_le_bytes([code[0], code[1]]);
            let links = if last.size == 4 {
                half & 0x77 == 0x67 && half & 0xf80 != 0
            } else {
                half & 0xe003 == 0x2001 && program.isa != Isa::Rv64 || half & 0xf07f == 0x9002
            };
            if links {
                frames.push(Frame { functions: Vec::new(), returns: (last.pc + last.size, step.sp) });
            } else if frames.last().unwrap().returns == (step.pc, step.sp)
                || frames.last().unwrap().returns.0 == step.pc && name(program, last.pc).starts_with("__riscv_save")
            {
                frames.pop();
            } else if name(program, last.pc) == "longjmp" {
                frames.truncate(frames.iter().position(|frame| frame.returns.1 <= step.sp).unwrap());
            }
        }
        frames.last_mut().unwrap().visit(name(program, step.pc));
        count(&mut paths, &frames);
        last = Some(step);
    }
    paths
}

/// `trace` has -1 after an instruction that trapped. A trap ends where the program goes on, and a call at its return address.
pub fn sparc_paths(program: &Program, trace: &[i64]) -> Paths {
    let (mut stacks, mut paths) = (vec![vec![Frame { functions: Vec::new(), returns: (0, 0) }]], Paths::new());
    let word = |pc: u64| u32::from_be_bytes(program.code_at(Address(pc)..Address(pc + 4)).unwrap().try_into().unwrap());
    let trace = &trace[trace.iter().position(|pc| *pc == program.entry.0 as i64).unwrap()..];
    // The last two instructions that completed, outside each trap that is open.
    let mut recent = vec![[0, 0]];
    for (at, &pc) in trace.iter().enumerate().filter(|(_, pc)| **pc >= 0) {
        let pc = pc as u64;
        if stacks.len() > 1 && stacks.last().unwrap()[0].returns.0.abs_diff(pc) <= 4 {
            stacks.pop();
            recent.pop();
        }
        let (frames, [transfer, _]) = (stacks.last_mut().unwrap(), *recent.last().unwrap());
        if transfer != 0 && (word(transfer) >> 30 == 1 || word(transfer) >> 19 == 0x13f8) {
            frames.push(Frame { functions: Vec::new(), returns: (transfer + 8, 0) });
            recent.last_mut().unwrap()[0] = 0;
        } else if frames.last().unwrap().returns.0 == pc && word(transfer) >> 30 == 2 {
            frames.pop();
            recent.last_mut().unwrap()[0] = 0;
        }
        frames.last_mut().unwrap().visit(name(program, pc));
        if trace.get(at + 1) == Some(&-1) {
            stacks.push(vec![Frame { functions: Vec::new(), returns: (pc, 0) }]);
            recent.push([0, 0]);
        } else {
            count(&mut paths, frames);
            let pair = recent.last_mut().unwrap();
            *pair = [pair[1], pc];
        }
    }
    paths
}

fn emulated(desk: &Desk, file: &str) -> Paths {
    riscv_paths(&Program::read(&desk.path(file)).unwrap(), &desk.trace(file))
}

pub fn with_picolibc(desk: &Desk, source: &str, flags: &str) {
    desk.write("app.c", fixture(source));
    desk.shell(&format!(
        "f={}; riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 --specs=picolibc.specs -nostartfiles {flags} \
         -I $f -T $f/link.ld $f/rv32/start.S $f/picolibc.c app.c -lm -o app.elf",
        repository("firmware").display()
    ));
}

#[test]
fn linpack_equals_the_emulator_on_two_cpus_and_keeps_its_flat_counts() {
    let desk = Desk::new();
    desk.linpack(6);
    std::fs::copy(repository("bitstreams/sim-picorv32.toml"), desk.path("pico.toml")).unwrap();
    let expected = emulated(&desk, "linpack.elf");
    for design in ["", "--design pico.toml"] {
        let (profile, flat) =
            (desk.profile(&format!("linpack.elf --calls {design}")), desk.profile(&format!("linpack.elf {design}")));
        assert_eq!((paths(&profile), profile.passes), (expected.clone(), 1));
        assert!(profile.rows.iter().zip(&flat.rows).all(|(with, without)| with.counts == without.counts));
        let dgefa = profile.rows.iter().find(|row| row.name == "dgefa").unwrap();
        let under = expected.iter().filter(|(path, _)| path.contains(";dgefa")).map(|(_, count)| count).sum::<u64>();
        assert_eq!((dgefa.inclusive["instructions"], dgefa.calls), (under, Some(1)));
        // One call for each pair of columns.
        let edges = &profile.calls.as_ref().unwrap().edges;
        assert_eq!(
            edges.iter().find(|edge| edge.caller == "dgefa" && edge.callee == "daxpy").unwrap().calls,
            6 * 5 / 2
        );
    }
}

#[test]
fn tail_calls_cold_parts_millicode_and_recursion_equal_the_emulator() {
    let desk = Desk::new();
    desk.awkward();
    let profile = desk.profile("awkward.elf --until halt --calls");
    let mut expected = emulated(&desk, "awkward.elf");
    expected.retain(|path, _| !path.ends_with(";halt"));
    assert_eq!(paths(&profile), expected);
    let of = |name: &str| profile.rows.iter().find(|row| row.name == name).unwrap();
    let calls = ["recurse", "loop_at_entry", "has_cold_path", "has_cold_path.cold", "ping", "pong"]
        .map(|name| of(name).calls.unwrap());
    assert_eq!(calls, [13, 1, 2, 0, 6, 5]);
    assert_eq!(of("recurse").inclusive, of("recurse").counts);
}

#[test]
fn a_tail_call_back_to_a_caller_is_a_call_whichever_functions_have_rows() {
    let desk = Desk::new();
    let source = "#define APART __attribute__((noipa, no_reorder))\nvolatile int sink;\nvoid dispatch(int);\n\
        APART void work(int n) { while (n--) sink++; }\nvoid (*volatile next)(int);\n\
        APART void handler(int n) { next = work; dispatch(n); }\nAPART void dispatch(int n) { next(n); }\n\
        APART void pong(int n);\nAPART void ping(int n) { sink++; if (n) pong(n - 1); }\n\
        APART void pong(int n) { sink++; ping(n); }\n\
        int main(void) { next = handler; dispatch(100); ping(300); return 0; }";
    desk.compile("main.c", source);
    assert_eq!(paths(&desk.profile("program.elf --calls")), emulated(&desk, "program.elf"));
    let inside = desk.profile("program.elf --inside handler").total;
    for flags in ["", "--functions handler"] {
        let profile = desk.profile(&format!("program.elf --calls {flags}"));
        assert_eq!(profile.rows.iter().find(|row| row.name == "handler").unwrap().inclusive, inside);
    }
}

#[test]
fn the_c_library_and_longjmp_equal_the_emulator() {
    let desk = Desk::new();
    for (source, flags) in [("library.c", ""), ("library.c", "-Os -msave-restore"), ("escapes.c", "")] {
        with_picolibc(&desk, source, flags);
        assert_eq!(paths(&desk.profile("app.elf --calls")), emulated(&desk, "app.elf"), "{source} {flags}");
    }
}

#[test]
fn compressed_calls_and_returns_equal_the_emulator() {
    let desk = crate::constructs::loops(crate::constructs::COMPRESSED);
    let flags = ["-march=rv32imac".into()];
    desk.write(
        "program.elf",
        block_on(flow::build_firmware(
            &flow::default_design(),
            &[("main.c", &fixture("regions.c").replace("90", "40"))],
            &flags,
        ))
        .unwrap(),
    );
    let mut expected = emulated(&desk, "program.elf");
    let mut found = paths(&desk.profile("program.elf --calls --design compressed.toml"));
    [&mut expected, &mut found].into_iter().for_each(|paths| paths.retain(|path, _| path.contains(";main")));
    assert!(expected.len() > 50);
    assert_eq!(found, expected);
}

#[test]
fn interrupts_are_roots_of_their_own_wherever_they_strike() {
    let desk = Desk::new();
    // The emulator takes no interrupt, so it gives what the program does by itself.
    let work = fixture("regions.c").replace("int main(", "APART int once(").replace("90", "40");
    let timed = fixture("interrupts.c")
        .replace("work(scattered);", "for (int i = 0; i < 12; i++) once();")
        .replace("return ticks != 500", "return 0");
    desk.compile("main.c", &(work + &timed.replace("static void work", "void work")));
    let profile = desk.profile("program.elf --calls");
    let (mut found, handler) = (paths(&profile), row(&profile, "trap_handler"));
    assert_eq!((found.remove("trap_handler"), handler["traps"]), (Some(handler["instructions"]), 500));
    assert_eq!(found, emulated(&desk, "program.elf"));
    let root = profile.calls.as_ref().unwrap().nodes.iter().find(|node| node.trap).unwrap();
    assert_eq!((root.parent, root.calls, &root.counts), (None, 500, handler));
}

/// `main` calls each of `wide` functions, and each of those the same `leaves` functions. Then it recurses.
fn fan(desk: &Desk, wide: usize, leaves: usize, depth: usize) {
    let calls = |name: &str, count: usize| (0..count).map(|n| format!("{name}{n}(); ")).collect::<String>();
    let define = |name: &str, count: usize, body: &str| {
        (0..count).map(|n| format!("APART void {name}{n}(void) {{ {body} sink = {n}; }}\n")).collect::<String>()
    };
    let source = format!(
        "#define APART __attribute__((noipa))\nvolatile int sink;\n{}{}\
         APART void dive(int n) {{ if (n > 1) dive(n - 1); sink = n; }}\n\
         int main(void) {{ dive({depth}); for (int i = 0; i < 3; i++) {{ {} }} return 0; }}",
        define("leaf", leaves, ""),
        define("branch", wide, &calls("leaf", leaves)),
        calls("branch", wide)
    );
    desk.compile("main.c", &source);
}

#[test]
fn there_is_room_for_1024_paths_and_64_nested_calls() {
    let desk = Desk::new();
    // _start, main and _exit, 63 dives, and 2 x (1 + 478).
    for (wide, leaves) in [(2, 478), (479, 1)] {
        fan(&desk, wide, leaves, 63);
        let found = paths(&desk.profile("program.elf --calls"));
        assert_eq!((found.len(), &found), (1024, &emulated(&desk, "program.elf")));
    }
}

#[test]
fn past_a_limit_counts_fall_to_the_nearest_known_caller_and_the_report_says_so() {
    let desk = Desk::new();
    for (wide, depth, key) in [(2, 200, "calls.depth"), (40, 3, "calls.paths")] {
        fan(&desk, wide, 30, depth);
        let profile = desk.profile("program.elf --calls -o profile.json");
        let (found, mut expected) = (all_paths(&profile), Paths::new());
        for (mut path, count) in emulated(&desk, "program.elf") {
            while !found.contains_key(&path) {
                path.truncate(path.rfind(';').unwrap());
            }
            *expected.entry(path).or_default() += count;
        }
        assert_eq!((profile.exact, &found), (false, &expected));
        assert!(found.len() == 1024 || found.keys().any(|path| path.matches(';').count() == 64));
        assert_eq!(
            profile.calls.unwrap().nodes.iter().map(|node| node.counts["cycles"]).sum::<u64>(),
            profile.total["cycles"]
        );
        assert!(succeed(&mut desk.statsmod("report profile.json --format tree --width 200")).contains(key));
    }
}

#[test]
fn a_path_that_cannot_be_known_is_never_shown_as_exact() {
    let desk = Desk::new();
    with_picolibc(&desk, "escapes.c", "-DRECURSIVE");
    assert!(desk.profile("app.elf --calls").caveat().unwrap().contains("a longjmp landed in `catches`"));
    let source = "void *place[5];\n__attribute__((noipa)) void leaves(void) { __builtin_longjmp(place, 1); }\n\
        int main(void) { if (!__builtin_setjmp(place)) leaves(); return 0; }";
    desk.compile("main.c", source);
    assert!(desk.profile("program.elf --calls").caveat().unwrap().contains("from `leaves` to `main`"));
    // A return to a function that has made no call, as when a task starts.
    desk.compile(
        "main.S",
        ".globl main\nmain: call swap\nret\nswap: la ra, task\nret\nnop\nnop\ntask: li a0, 0\nj _exit\n",
    );
    assert!(desk.profile("program.elf --calls").caveat().unwrap().contains("switch of tasks"));
}

#[test]
fn a_region_keeps_its_callers_and_a_count_that_starts_late_has_its_own_roots() {
    let desk = Desk::new();
    desk.linpack(6);
    let whole = emulated(&desk, "linpack.elf");
    let mut inside = whole.clone();
    inside.retain(|path, _| path.contains(";daxpy"));
    assert_eq!(paths(&desk.profile("linpack.elf --calls --inside daxpy")), inside);
    let late = paths(&desk.profile("linpack.elf --calls --from dgesl"));
    assert_eq!(late["dgesl;daxpy;__muldf3"], whole["_start;main;dgesl;daxpy;__muldf3"]);
    assert_eq!(late["main;dmxpy"], whole["_start;main;dmxpy"]);
    assert!(desk.error("profile linpack.elf --calls --design small.toml").contains("add [calls]"));
}

#[test]
fn the_demo_ends_with_a_flame_graph_and_the_trees_name_the_callers() {
    let desk = Desk::new();
    assert!(text(&desk.run("demo -n 4 -o profile.json").stderr).ends_with("linpack.svg; open it in a browser.\n"));
    assert!(desk.read("linpack.svg").contains("<title>__muldf3 ("));
    let firsts = |format: &str| {
        let report = succeed(&mut desk.statsmod(&format!("report profile.json --format {format}")));
        let lines = report.lines().skip_while(|line| !line.starts_with('─')).skip(1).take(3);
        lines
            .map(|line| line[..line.find(|c| c != ' ').unwrap()].to_owned() + line.split_whitespace().next().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(firsts("tree")[..2], ["_start", "  main"]);
    assert!(firsts("callers")[0].starts_with("__") && firsts("callers")[2].starts_with("    "));
}
