//! Counts against an emulator, and the engines and passes against each other.

use crate::rig::{Desk, fixture, repository, row, text};
use statsmod::profile::Profile;
use statsmod_spec::events::CYCLE_STACK;
use std::collections::BTreeMap;

const EMULATED: [&str; 4] = ["instructions", "loads", "stores", "branches_taken"];

/// `expected` holds the first `N` of [`EMULATED`] for each address.
pub fn assert_equals_emulator<const N: usize>(profile: &Profile, expected: &BTreeMap<u64, [u64; N]>) {
    assert!(profile.exact);
    for (column, event) in EMULATED[..N].iter().enumerate() {
        for row in &profile.rows {
            let (start, end) = row.ranges[0];
            let sum: u64 = expected.range(start.0..end.0).map(|(_, counts)| counts[column]).sum();
            assert_eq!(row.counts[*event], sum, "{event} of {}", row.name);
        }
        assert_eq!(profile.total[*event], expected.values().map(|counts| counts[column]).sum::<u64>(), "{event}");
    }
}

pub fn assert_cycles_split(profile: &Profile) {
    for counts in profile.rows.iter().map(|row| &row.counts).chain([&profile.other, &profile.total]) {
        assert_eq!(CYCLE_STACK.iter().map(|part| counts[*part]).sum::<u64>(), counts["cycles"], "{counts:?}");
    }
}

pub fn awkward_executed() -> BTreeMap<u64, [u64; 3]> {
    let parse = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        (u64::from_str_radix(&cells[0][2..], 16).unwrap(), [1, 2, 3].map(|at| cells[at].parse().unwrap()))
    };
    fixture("awkward/executed.tsv").lines().skip(1).map(parse).collect()
}

#[test]
fn linpack_passes_and_equals_unicorn_in_every_function() {
    let desk = Desk::new();
    let output = desk.run("demo -n 12 --elf linpack.elf -o profile.json");
    assert!(output.status.success() && text(&output.stderr).contains("passed"), "{}", text(&output.stderr));
    let profile = Profile::read(&desk.path("profile.json")).unwrap();
    assert_eq!((profile.events.len(), profile.passes, profile.origin.exit_status), (16, 1, Some(0)));
    for routine in ["matgen", "dgefa", "dgesl", "daxpy", "ddot", "dscal", "idamax", "dmxpy"] {
        assert!(row(&profile, routine)["instructions"] > 0 && text(&output.stdout).contains(routine), "{routine}");
    }
    assert_equals_emulator(&profile, &desk.emulate("linpack.elf"));
    assert_cycles_split(&profile);
}

#[test]
fn a_program_built_as_the_manual_says_prints_and_equals_unicorn() {
    let desk = Desk::new();
    let (firmware, manual) =
        (repository("firmware"), std::fs::read_to_string(repository("docs/profiling.md")).unwrap());
    let recipe =
        manual.split("```sh\n").find(|block| block.contains("picolibc.specs")).unwrap().split("```").next().unwrap();
    std::os::unix::fs::symlink(firmware, desk.path("firmware")).unwrap();
    desk.write("app.c", fixture("library.c"));
    desk.shell(recipe);
    let output = desk.run("profile app.elf -o profile.json");
    assert!(text(&output.stderr).contains("63 1.414 1\n"), "{}", text(&output.stderr));
    assert_equals_emulator(&Profile::read(&desk.path("profile.json")).unwrap(), &desk.emulate("app.elf"));
}

#[test]
fn awkward_symbols_equal_the_emulator_in_every_function() {
    let desk = Desk::new();
    desk.awkward();
    let profile = desk.profile("awkward.elf --until halt");
    assert_equals_emulator(&profile, &awkward_executed());
    assert_cycles_split(&profile);
    assert!(profile.other["instructions"] > 0 && row(&profile, "fast_global")["instructions"] > 0);
}

#[test]
fn every_single_address_equals_the_emulator_and_only_executed_ones_own_a_clock() {
    let desk = Desk::new();
    desk.awkward();
    let addresses = (0x4000_0000..0x4000_1100_u64).chain(0x4000_8000..0x4000_8040).step_by(4);
    let ranges: String = addresses.map(|address| format!(" --range {address}..{}", address + 4)).collect();
    let profile = desk.profile(&format!("awkward.elf --until halt {ranges}"));
    assert_eq!((profile.passes, profile.other["cycles"]), (2, 0));
    assert_equals_emulator(&profile, &awkward_executed());
    assert!(profile.rows.iter().all(|row| (row.counts["cycles"] > 0) == (row.counts["instructions"] > 0)));
}

#[test]
fn few_rows_and_lanes_take_passes_and_give_the_same_counts() {
    let desk = Desk::new();
    desk.awkward();
    let profile = desk.profile("awkward.elf --until halt --design small.toml");
    // 77 functions and their gaps in 32 rows, and 16 events on 6 lanes.
    assert_eq!(profile.passes, 3 * 3);
    assert_equals_emulator(&profile, &awkward_executed());
    assert_cycles_split(&profile);
    let few = desk.profile("awkward.elf --until halt --design small.toml --events stores,loads");
    assert!(
        few.rows.iter().all(|one| one.counts.iter().all(|(event, count)| row(&profile, &one.name)[event] == *count))
    );
    let pool = desk.profile("awkward.elf --until halt --design small.toml --engine pool --functions *_entry,main");
    assert_eq!(pool.total, profile.total);
    assert!(pool.rows.len() > 3 && pool.rows.iter().all(|row| profile.rows.contains(row)));
}

#[test]
fn table_and_pool_agree_on_linpack_and_two_runs_give_the_same_file() {
    let desk = Desk::new();
    desk.linpack(4);
    let (table, pool) = (desk.profile("linpack.elf"), desk.profile("linpack.elf --engine pool"));
    assert!(pool.passes > 10);
    assert_eq!((&table.rows, &table.other, &table.total), (&pool.rows, &pool.other, &pool.total));
    assert_eq!(table.to_json(), desk.profile("linpack.elf").to_json());
}

#[test]
fn overlapping_and_unaligned_ranges_each_get_their_own_counts() {
    let desk = Desk::new();
    desk.awkward();
    let ranges = "--functions main --range all=0..0x100000000 --range 0x400003e5..0x40000502";
    for engine in ["table", "pool"] {
        let profile =
            desk.profile(&format!("awkward.elf --until halt --events instructions,Loads --engine {engine} {ranges}"));
        assert!(profile.overlapping && profile.rows.len() == 3);
        assert_equals_emulator(
            &profile,
            &awkward_executed().into_iter().map(|(at, counts)| (at, [counts[0], counts[1]])).collect(),
        );
    }
}

#[test]
fn every_pass_starts_from_the_same_registers_ram_and_timer() {
    let desk = Desk::new();
    // It loops for as long as leftovers tell it to, and then leaves some.
    let source = ".option arch, +zicsr\n.globl main\nmain: li a1, 0x40010000; lw a2, 0(a1); add a2, a2, s7; csrr a3, mepc\n\
        add a2, a2, a3; li a4, 0x80000110; lw a4, 0(a4); add a2, a2, a4\n\
        spin: addi a2, a2, -1; bgez a2, spin\n\
        li s7, 8; sw s7, 0(a1); csrw mepc, s7; li a0, 0; ret\n";
    desk.compile("main.S", source);
    let profile = desk.profile("program.elf --design small.toml");
    assert!(profile.exact && profile.passes == 3);
}

#[test]
fn interrupts_leave_the_interrupted_code_its_exact_counts() {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("interrupts.c"));
    let profile = desk.profile("program.elf");
    assert_eq!((profile.origin.exit_status, profile.total["traps"], profile.other["cycles"]), (Some(0), 500, 0));
    let work = row(&profile, "work");
    assert_eq!(EMULATED.map(|event| work[event]), [2 + 3000 * 9 + 1, 3000, 3000, 3000]);
    assert_eq!(row(&profile, "trap_handler")["traps"], 500);
    assert_cycles_split(&profile);
}
