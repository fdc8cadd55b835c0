//! Programs for LEON2, run in QEMU's LEON3 machine, which has the same instructions and windows.

use crate::rig::{Desk, block_on, fixture, python_tool, repository, succeed, text};
use statsmod::flow::{self, Linpack};
use statsmod::profile::Row;
use statsmod_spec::Design;
use std::collections::BTreeMap;
use std::process::Output;

fn leon2() -> Design {
    Design::parse("[cpu]\nkind = 'leon2'\n").unwrap()
}

fn compile(name: &str, source: &str) -> Desk {
    let desk = Desk::new();
    desk.write("program.elf", block_on(flow::build_firmware(&leon2(), &[(name, source)], &[])).unwrap());
    desk
}

fn qemu(desk: &Desk, options: &str) -> Output {
    let mut command = desk.command(python_tool("python"), "");
    command.arg(repository("tests/fixtures/qemu_sparc.py")).arg("program.elf");
    command.args(options.split_whitespace()).output().unwrap()
}

/// The instructions, loads and stores of each function that ran, in a run that must have ended well.
fn by_function(desk: &Desk, run: &Output) -> BTreeMap<String, [u64; 3]> {
    assert!(run.status.success(), "{}", text(&run.stderr));
    let listing = succeed(&mut desk.statsmod("symbols program.elf --format json"));
    let rows = serde_json::from_str::<BTreeMap<String, Vec<Row>>>(&listing).unwrap().remove("rows").unwrap();
    let mut sums: BTreeMap<String, [u64; 3]> = BTreeMap::new();
    for (address, counts) in serde_json::from_slice::<BTreeMap<u64, [u64; 3]>>(&run.stdout).unwrap() {
        let owns = |row: &&Row| row.ranges.iter().any(|range| (range.0.0..range.1.0).contains(&address));
        let row = rows.iter().find(owns).unwrap_or_else(|| panic!("no function at {address:#x}"));
        let sum = sums.entry(row.name.clone()).or_default();
        *sum = std::array::from_fn(|event| sum[event] + counts[event]);
    }
    sums
}

#[test]
fn linpack_passes_its_residual_check_on_sparc() {
    let desk = Desk::new();
    desk.write("program.elf", block_on(Linpack { order: 10, repeats: 1 }.build(&leon2())).unwrap());
    let run = qemu(&desk, "");
    let functions = by_function(&desk, &run);
    let console = text(&run.stderr);
    assert!(console.starts_with("Linpack, order 10: ") && console.ends_with(", passed\n"), "{console}");
    for name in ["_start", "start_program", "enable_caches", "daxpy", "__muldf3", "__divdf3", "_exit"] {
        assert!(functions.contains_key(name), "{name}");
    }
}

#[test]
fn linpack_of_order_36_is_plain_v8_and_fits_in_64_kib() {
    let desk = Desk::new();
    let elf = block_on(Linpack { order: 36, repeats: 1 }.build(&leon2())).unwrap();
    assert_eq!(elf[18..20], [0, 2], "e_machine must be EM_SPARC");
    desk.write("program.elf", elf);
    let top = desk.shell("sparc64-linux-gnu-nm program.elf | grep ' __stack_top$'");
    assert!(u64::from_str_radix(&top[..8], 16).unwrap() <= 0x4001_0000, "{top}");
}

#[test]
fn soft_float_equals_the_hosts_doubles_on_edge_and_random_operands() {
    let desk = Desk::new();
    let flags = "-O2 -Wall -Wextra -Werror -ffp-contract=off -fsanitize=undefined -fno-sanitize-recover -o compare -I";
    succeed(desk.command("gcc", flags).arg(repository("firmware")).arg(repository("tests/fixtures/sparc_softfloat.c")));
    assert_eq!(desk.shell("./compare"), format!("{} pairs agree\n", 650 * 650 + 5_000_000));
}

/// The test above cannot see the byte order, or how the compiler calls the routines.
#[test]
fn double_operators_compiled_for_sparc_give_the_hosts_results() {
    let values = [0.0, -0.0, 0.1, -3.0, 5e-324, 2e-308, 3e9, -2e9, f64::MAX, f64::INFINITY, f64::NAN];
    let mut cases = String::new();
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        let numbers = [a, b, a + b, a - b, a * b, a / b, f64::from(a as i32), f64::from(a as u32)];
        let numbers = numbers.map(|number| format!("{{{:#x}}}", number.to_bits())).join(", ");
        let relations = [a == b, a != b, a < b, a <= b, a > b, a >= b, a.partial_cmp(&b).is_none()];
        cases += &format!("{{{numbers}, {{{}}}}},\n", relations.map(|holds| u8::from(holds).to_string()).join(", "));
    }
    let desk = compile("operators.c", &fixture("sparc_operators.c").replace("/* CASES */", &cases));
    let run = qemu(&desk, "");
    let functions = by_function(&desk, &run);
    assert_eq!(text(&run.stderr), "121 cases agree\n");
    for name in ["__subdf3", "__unorddf2", "__fixdfsi", "__fixunsdfsi", "__floatsidf", "__floatunsidf"] {
        assert!(functions.contains_key(name), "{name}");
    }
}

#[test]
fn a_deep_recursion_keeps_every_register_with_any_number_of_windows() {
    let desk = compile("recursion.S", &fixture("sparc_recursion.S"));
    for windows in [4, 7, 8, 32] {
        let functions = by_function(&desk, &qemu(&desk, &format!("--windows {windows}")));
        // 36 calls and the start-up code need a window each, and one window is kept for traps.
        let traps = 37 - (windows - 1);
        assert_eq!(functions["window_overflow"][1..], [0, 8 * traps], "{windows} windows");
        assert_eq!(functions["window_underflow"][1..], [8 * traps, 0], "{windows} windows");
        assert_eq!(functions["trap_table"], [2 * 2 * traps, 0, 0], "{windows} windows");
        // Counted in the source. A `save` or `restore` that traps still counts once.
        assert_eq!(functions["main"], [35 * 62 + 60, 0, 0], "{windows} windows");
    }
}

#[test]
fn annulled_slots_are_not_counted_and_the_exit_store_is() {
    let source = ".globl main\n.type main, #function\nmain:\n\
        mov 3, %o0\n\
        1: subcc %o0, 1, %o0\n bnz,a 1b\n ld [%sp], %o1\n\
        ba,a 2f\n st %o0, [%sp]\n\
        2: retl\n std %o0, [%sp]\n\
        .size main, . - main\n";
    let desk = compile("slots.S", source);
    let functions = by_function(&desk, &qemu(&desk, ""));
    assert_eq!(functions["main"], [1 + 3 * 2 + 2 + 1 + 2, 2, 1]);
    assert_eq!(functions["_exit"], [3, 0, 1]);
}

#[test]
fn start_up_zeroes_bss_then_runs_constructors_in_order_and_passes_on_the_status() {
    // QEMU's RAM starts as zeros, so the program spoils its variables and starts again.
    let source = "void _start(void);
        static volatile int restarts = 1, digits, wide[5];
        __attribute__((constructor(102))) static void second(void) { digits = 10 * digits + 2; }
        __attribute__((constructor(101))) static void first(void) { digits = 10 * digits + 1; }
        int main(void) {
            if (restarts--) { wide[0] = wide[4] = 1000; _start(); }
            return digits + wide[0] + wide[4];
        }";
    let run = qemu(&compile("start.c", source), "");
    assert_eq!(text(&run.stderr), "the program exited with status 12\n");
    assert_eq!(run.status.code(), Some(1));
}

#[test]
fn any_other_trap_ends_the_program_with_its_type() {
    for (code, kind) in
        [("unimp 0", 0x02), ("fadds %f0, %f0, %f0", 0x04), ("ld [%sp + 1], %g0", 0x07), ("ta 127", 0xff)]
    {
        let run = qemu(&compile("trap.S", &format!(".globl main\nmain: {code}\n retl\n clr %o0\n")), "");
        assert_eq!(text(&run.stderr), format!("the program took trap {kind:#04x}\n"), "{code}");
    }
}

#[test]
fn a_v8_plus_program_is_refused_with_the_reason() {
    let desk = Desk::new();
    desk.write("plus.c", "long long _start(long long a, long long b) { return a * b; }");
    let flags = "-m32 -mcpu=ultrasparc -mv8plus -O2 -fno-pie -no-pie -nostdlib -static -o plus.elf plus.c";
    succeed(&mut desk.command("sparc64-linux-gnu-gcc", flags));
    let error = desk.error("symbols plus.elf");
    assert!(error.contains("V8+") && error.contains("-mcpu=v8"), "{error}");
}
