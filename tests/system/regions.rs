//! Regions of interest. The emulator finds a function's end by its return address and stack pointer, which the
//! hardware never sees.

use crate::exactness::assert_equals_emulator;
use crate::rig::{Desk, Step, fixture, repository, row, text};
use statsmod::profile::Profile;
use statsmod::program::Program;
use std::collections::BTreeMap;

fn desk() -> (Desk, Vec<Step>, impl Fn(&str) -> u64) {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("regions.c"));
    std::fs::copy(repository("bitstreams/sim-picorv32.toml"), desk.path("pico.toml")).unwrap();
    let (trace, program) = (desk.trace("program.elf"), Program::read(&desk.path("program.elf")).unwrap());
    (desk, trace, move |name: &str| program.locate(name).unwrap().0)
}

/// Each stretch from `start` up to the first later step that `ends` it.
fn runs(trace: &[Step], start: u64, ends: impl Fn(&Step, &Step) -> bool) -> Vec<&[Step]> {
    let (mut runs, mut rest) = (Vec::new(), trace);
    while let Some(first) = rest.iter().position(|step| step.pc == start) {
        let Some(length) = rest[first + 1..].iter().position(|step| ends(&rest[first], step)) else { break };
        runs.push(&rest[first..=first + length]);
        rest = &rest[first + length + 1..];
    }
    runs
}

fn calls(trace: &[Step], entry: u64) -> Vec<&[Step]> {
    runs(trace, entry, |first, step| (step.pc, step.sp) == (first.ra, first.sp))
}

fn assert_counts_just(profile: &Profile, runs: &[&[Step]]) {
    let mut expected: BTreeMap<u64, [u64; 1]> = BTreeMap::new();
    runs.concat().iter().for_each(|step| expected.entry(step.pc).or_default()[0] += 1);
    assert_equals_emulator(profile, &expected);
    let region = profile.region.as_ref().unwrap();
    assert_eq!((region.count, region.cycles, region.unfinished), (runs.len() as u64, profile.total["cycles"], 0));
}

#[test]
fn inside_a_function_is_all_that_runs_until_it_returns() {
    let (desk, trace, address) = desk();
    for design in ["", "--design pico.toml"] {
        for function in ["leaf", "tail_calls", "recurses", "calls_through", "main"] {
            let profile = desk.profile(&format!("program.elf --inside {function} {design}"));
            assert_counts_just(&profile, &calls(&trace, address(function)));
        }
    }
}

#[test]
fn between_two_addresses_counts_every_run_or_those_that_are_picked() {
    let (desk, trace, address) = desk();
    let all = runs(&trace, address("opens"), |_, step| step.pc == address("closes"));
    assert_eq!(all.len(), 5);
    for (flags, picked) in
        [("--every", 0..5), ("--skip 2", 2..3), ("--skip 1 --every", 1..5), ("--skip 1 --times 3", 1..4)]
    {
        assert_counts_just(&desk.profile(&format!("program.elf --from opens --until closes {flags}")), &all[picked]);
    }
    let laps = runs(&trace, address("opens"), |_, step| step.pc == address("opens"));
    assert_counts_just(&desk.profile("program.elf --from opens --until opens --skip 1 --times 2"), &laps[1..3]);
}

#[test]
fn the_shortest_and_longest_runs_are_those_of_the_runs_counted_alone() {
    let (desk, ..) = desk();
    let alone =
        |skip| desk.profile(&format!("program.elf --inside calls_through --skip {skip} --times 1")).total["cycles"];
    let cycles: Vec<u64> = (0..5).map(alone).collect();
    let region = desk.profile("program.elf --inside calls_through").region.unwrap();
    assert_eq!((region.min, region.max), (cycles[1], cycles[2]));
    assert_eq!(region.mean, cycles.iter().sum::<u64>() as f64 / 5.0);
    // The plain trigger is other hardware.
    let first = desk.profile("program.elf --from opens --until closes");
    assert_eq!(desk.profile("program.elf --from opens --until closes --times 1").rows, first.rows);
}

#[test]
fn interrupts_neither_end_a_function_nor_hide_its_end() {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("interrupts.c"));
    let work = desk.profile("program.elf --inside work");
    assert_eq!((work.region.as_ref().unwrap().count, row(&work, "work")["instructions"]), (1, 2 + 3000 * 9 + 1));
    assert_eq!(row(&work, "main")["instructions"], 0);
    let (handler, whole) = (desk.profile("program.elf --inside trap_handler"), desk.profile("program.elf"));
    assert_eq!(handler.region.as_ref().unwrap().count, 500);
    assert_eq!((&handler.total, &handler.total), (row(&handler, "trap_handler"), row(&whole, "trap_handler")));
}

#[test]
fn a_longjmp_out_of_the_function_is_never_shown_as_exact() {
    let desk = Desk::new();
    let source = "void *place[5];\n__attribute__((noipa)) void leaves(void) { __builtin_longjmp(place, 1); }\n\
        __attribute__((noipa)) void watched(void) { leaves(); __asm__(\"nop\"); }\n\
        __attribute__((noipa)) void outer(void) { if (!__builtin_setjmp(place)) watched(); }\n\
        int main(void) { outer(); return 0; }";
    desk.compile("main.c", source);
    assert!(desk.error("profile program.elf --inside watched -o profile.json").contains("longjmp"));
    assert!(!Profile::read(&desk.path("profile.json")).unwrap().exact);
}

#[test]
fn markers_start_stop_reset_and_dump_as_gem5s_do() {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("markers.c"));
    std::fs::copy(repository("bitstreams/sim-picorv32.toml"), desk.path("pico.toml")).unwrap();
    for design in ["", "--design pico.toml"] {
        let profile = desk.profile(&format!("program.elf --markers --events cycles,loads {design}"));
        assert_eq!(profile.dumps.iter().map(|dump| dump.total["loads"]).collect::<Vec<_>>(), [100, 170, 60]);
        assert_eq!(profile.dumps[1].rows["load"]["loads"], 170);
        assert_eq!((profile.exact, profile.total["loads"], row(&profile, "load")["loads"]), (true, 130, 130));
    }
    // What ran before the last reset is followed too.
    desk.compile("late.c", &fixture("markers.c").replace("load(60);", "").replace("load(70);", ""));
    assert_eq!(desk.profile("program.elf --markers --events loads").dumps[0].rows["load"]["loads"], 100);
    assert!(text(&desk.run("profile program.elf").stderr).contains("only --markers obeys"));
}

#[test]
fn a_region_that_cannot_be_counted_gets_the_reason() {
    let (desk, ..) = desk();
    for (flags, cause) in [
        ("--inside leaf --design small.toml", "core.regions"),
        ("--inside opens --skip 5", "no more than 5 times"),
        ("--markers", "never called statsmod_start"),
    ] {
        assert!(desk.error(&format!("profile program.elf {flags}")).contains(cause), "{flags}");
    }
    for wrong in ["--every", "--from opens --every", "--inside leaf --times 0", "--markers --skip 1"] {
        assert_eq!(desk.run(&format!("profile program.elf {wrong}")).status.code(), Some(2), "{wrong}");
    }
    assert!(text(&desk.run("profile program.elf --inside opens --times 9").stderr).contains("ended 5 times, not 9"));
}
