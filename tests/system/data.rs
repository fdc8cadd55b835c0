//! Rows for variables, against Unicorn's own list of loads and stores.

use crate::calls::with_picolibc;
use crate::rig::{Desk, fixture, row, succeed};
use statsmod::Address;
use statsmod::profile::{Profile, Row};

fn holds(row: &Row, address: u64) -> bool {
    row.ranges.iter().any(|(start, end)| (start.0..end.0).contains(&address))
}

pub fn assert_equals(profile: &Profile, accesses: &[[u64; 3]]) {
    assert!(profile.exact && accesses.len() > 30);
    for row in &profile.rows {
        let count = |kind: u64| accesses.iter().filter(|it| it[2] == kind && holds(row, it[1])).count() as u64;
        assert_eq!([row.counts["loads"], row.counts["stores"]], [0, 1].map(count), "{}", row.name);
    }
    assert_eq!(
        profile.rows.iter().map(|row| row.counts["loads"] + row.counts["stores"]).sum::<u64>(),
        accesses.len() as u64
    );
}

pub fn assert_stack_equals_emulator(desk: &Desk, profile: &Profile, program: &str) {
    let pointers: Vec<u64> = desk.trace(program).iter().map(|step| step.sp).filter(|sp| *sp > 0).collect();
    let stack = &profile.data.as_ref().unwrap().stacks[0];
    // The first values are halves of an address.
    let lowest = pointers[8..].iter().min().unwrap();
    assert_eq!((&*stack.name, stack.top.0 - stack.used, stack.size), ("(stack)", *lowest, 16384));
}

fn variables() -> Desk {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("variables.c"));
    desk
}

#[test]
fn with_picolibc_each_variable_equals_the_emulator_and_the_misses_add_up() {
    let desk = Desk::new();
    with_picolibc(&desk, "layout/texts.c", "-g");
    let (profile, functions) = (desk.profile("app.elf --by data"), desk.profile("app.elf"));
    assert_equals(&profile, &desk.accesses("app.elf"));
    assert_stack_equals_emulator(&desk, &profile, "app.elf");
    for event in ["dcache_misses", "dcache_stalls"] {
        let [by_data, by_function] =
            [&profile, &functions].map(|it| it.rows.iter().map(|row| row.counts[event]).sum::<u64>());
        assert!(by_data == by_function && by_data > 0, "{event}");
    }
    for name in ["(stack)", "(heap)", "(read-only data)", "(exit)"] {
        assert!(row(&profile, name)["loads"] + row(&profile, name)["stores"] > 0, "{name}");
    }
    for line in desk.shell("riscv64-unknown-elf-nm -S app.elf").lines() {
        let [start, size, "B" | "D" | "b" | "d", name] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
        let [start, size] = [start, size].map(|digits| u64::from_str_radix(digits, 16).unwrap());
        let is_it = |row: &Row| row.ranges == [(Address(start), Address(start + size))];
        assert!(start < 0x1000 || profile.rows.iter().any(is_it), "{name}");
    }
}

#[test]
fn bytes_fields_and_lines_are_told_apart_on_three_cpus() {
    let desk = variables();
    let accesses = desk.accesses("program.elf");
    for design in ["sim", "sim-picorv32", "sim-ibex"] {
        let profile = desk.profile(&format!("program.elf --by data --split cells --design {design}"));
        assert_equals(&profile, &accesses);
        assert_stack_equals_emulator(&desk, &profile, "program.elf");
        let loads = ["first", "second", "third", "cells[].weight", "cells[].tag", "cells[].column"]
            .map(|it| row(&profile, it)["loads"]);
        assert_eq!(loads, [8, 14, 0, 10, 20, 0], "{design}");
    }
    let lines = desk.profile("program.elf --by data --split left:LINE");
    assert_eq!([row(&lines, "left+0xe0")["loads"], row(&lines, "left+0xe0")["dcache_misses"]], [20, 20]);
}

#[test]
fn two_arrays_in_the_same_sets_miss_on_every_load_and_are_named() {
    let desk = variables();
    let profile = desk.profile("program.elf --by data");
    assert_eq!(["left", "right"].map(|name| row(&profile, name)["dcache_misses"]), [160; 2]);
    // The cache takes a clock to empty each of its 128 lines. No other stall lacks an access.
    assert!((120..=130).contains(&row(&profile, "(cache flushes)")["dcache_stalls"]));
    assert!(profile.rows.iter().all(|row| !row.name.starts_with("(elsewhere")));
    let conflict = &profile.data.as_ref().unwrap().conflicts[0];
    assert_eq!((conflict.rows.clone(), conflict.sets, conflict.misses), (("left".into(), "right".into()), 8, 320));
    // Only these two loads wait for the cache in that function, apart from the stores to `sink`.
    let (inside, code) =
        (desk.profile("program.elf --by data --inside walk_both"), desk.profile("program.elf --functions walk_both"));
    let stalls: u64 = ["left", "right", "sink"].iter().map(|name| row(&inside, name)["dcache_stalls"]).sum();
    assert!(stalls == row(&code, "walk_both")["dcache_stalls"] && row(&inside, "left")["dcache_stalls"] > 160 * 16);
    assert!(succeed(&mut desk.statsmod("profile program.elf --by data")).contains("left and right"));
}

#[test]
fn it_goes_with_functions_ranges_calls_intervals_and_every_format() {
    let desk = variables();
    let (all, code) = (desk.accesses("program.elf"), desk.profile("program.elf --functions bytes,dive"));
    let own: Vec<[u64; 3]> = all.iter().filter(|it| code.rows.iter().any(|row| holds(row, it[0]))).copied().collect();
    assert_equals(&desk.profile("program.elf --by data --functions bytes,dive"), &own);
    let full = desk.profile(
        "program.elf --by data --calls --annotate --interval 3000 --range out=0x80000104..0x80000108 -o data.json",
    );
    assert_equals(&full, &all);
    assert!(
        row(&full, "out")["stores"] == 1 && full.calls.is_some() && full.timeline.is_some() && full.source.is_some()
    );
    for format in ["table", "csv", "html", "flame", "pprof", "callgrind", "folded", "gem5", "tree", "annotate"] {
        succeed(&mut desk.statsmod(&format!("report data.json --format {format} -o out")));
    }
    for (flags, cause) in [
        ("--events cycles", "no data address"),
        ("--split cels", "`cells`"),
        ("--split left:field", "no fields"),
        ("--design small.toml", "add [data]"),
    ] {
        let message = desk.error(&format!("profile program.elf --by data {flags}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_overflow_is_seen_though_it_writes_little_and_a_running_program_takes_one_pass() {
    let desk = Desk::new();
    desk.compile("main.c", &format!("#define DEPTH 90\n{}", fixture("variables.c")));
    let profile = desk.profile("program.elf --by data");
    assert_stack_equals_emulator(&desk, &profile, "program.elf");
    let over = profile.data.as_ref().unwrap().stacks[0].used - 16384;
    assert!(
        profile.warnings()[0].contains(&format!("overflowed by {over} bytes, as far as `(heap)`")),
        "{:?}",
        profile.warnings()
    );

    desk.compile("main.c", "volatile int a, b; int main(void) { for (;;) a = b + b; }");
    let shown = succeed(&mut desk.statsmod("top program.elf --by data --cycles 20000 -n 2"));
    assert!(shown.contains("loads") && shown.lines().any(|line| line.starts_with("b ")), "{shown}");
}

#[test]
fn each_task_has_its_stack_as_deep_as_on_the_bare_cpu() {
    let desk = Desk::new();
    desk.task_bench();
    desk.freertos(crate::tasks::TEST_PROGRAM);
    let (profile, clocks) = (desk.profile("freertos.elf --by data"), desk.bare_clocks("freertos.elf"));
    let stacks = &profile.data.as_ref().unwrap().stacks;
    assert!(
        stacks.iter().filter(|it| it.name.starts_with("(stack of ")).count() >= 4 && profile.warnings().is_empty(),
        "{stacks:?}"
    );
    for stack in stacks.iter().filter(|it| it.name.starts_with("(stack of ")) {
        let own =
            || clocks.iter().map(|clock| clock.sp).filter(|sp| (stack.top.0 - stack.size..=stack.top.0).contains(sp));
        assert_eq!((own().min(), own().max()), (Some(stack.top.0 - stack.used), Some(stack.top.0)), "{}", stack.name);
        assert!(row(&profile, &stack.name)["stores"] > 0);
    }
}

#[test]
fn a_waveform_has_the_same_rows() {
    let desk = variables();
    desk.picorv32_bench("program.elf");
    desk.icarus("run.fst", "");
    let profile = desk.profile("program.elf --by data --device wave:run.fst --until _exit");
    assert_eq!(["first", "second", "left"].map(|name| row(&profile, name)["loads"]), [8, 14, 160]);
    assert!(profile.exact);
}

#[test]
fn a_frame_past_all_sections_and_an_array_called_a_stack_hide_no_overflow() {
    let desk = Desk::new();
    let program = |data: &str, bytes: u32| {
        format!(
            "{data}\n__attribute__((noipa)) void deep(void) {{ volatile char frame[{bytes}]; frame[{bytes} - 1] = 0; }}\nint main(void) {{ deep(); return 0; }}"
        )
    };
    desk.compile("main.c", &program("", 40_000));
    assert!(desk.profile("program.elf --by data").data.unwrap().stacks[0].used > 40_000);
    desk.compile("main.c", &program("int undo_stack[1024];", 34_000));
    assert!(
        desk.profile("program.elf --by data").warnings()[0]
            .contains("`undo_stack`; if that is no stack, `(stack)` has")
    );
}

#[test]
fn fields_are_those_of_the_variable_at_that_address_with_its_bases() {
    let desk = Desk::new();
    desk.write("one.cc", "static const struct R { int r, s; } cfg = {1, 2}; int other() { return cfg.r; }");
    desk.write(
        "two.cc",
        "struct B { int mode; }; struct L : B { static int all; int speed; }; volatile L cfg; int other();\n\
        int main() { static volatile L own; own.speed = cfg.mode + cfg.mode; return other() - 1; }",
    );
    for flags in ["", "-flto"] {
        desk.linkable(&format!("-nostdlib -fno-exceptions one.cc two.cc {flags}"));
        assert_eq!(row(&desk.profile("app.elf --by data --split cfg"), "cfg.mode")["loads"], 2);
        assert_eq!(
            row(&desk.profile("app.elf --by data --split main::own --from main"), "main::own.speed")["stores"],
            1
        );
    }
}
