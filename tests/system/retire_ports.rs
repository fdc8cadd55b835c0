//! RVFI with several channels and several harts, in waveforms that pair the instructions of Unicorn's trace at random.

use crate::calls::{paths, riscv_paths};
use crate::exactness::assert_equals_emulator;
use crate::rig::{Desk, Step, fixture, row};
use statsmod::Address;
use statsmod::profile::Profile;
use statsmod::program::Program;
use std::fmt::Write;

/// What retires in each clock: none, or up to `channels`.
fn clocks(trace: &[Step], channels: usize, mut seed: u64) -> Vec<&[Step]> {
    let (mut rest, mut all) = (trace, Vec::new());
    while !rest.is_empty() {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let (now, later) =
            rest.split_at(((seed >> 33) as usize % (channels + 1)).clamp(usize::from(all.is_empty()), rest.len()));
        all.push(now);
        rest = later;
    }
    all
}

/// Writes `run.vcd`, with the RVFI of a 64-bit CPU for each of `harts`.
fn dump(desk: &Desk, trace: &[Step], harts: &[Vec<&[Step]>], channels: usize) {
    let program = Program::read(&desk.path("program.elf")).unwrap();
    let ports = [
        ("valid", 1),
        ("insn", 32),
        ("pc_rdata", 64),
        ("pc_wdata", 64),
        ("mem_rmask", 8),
        ("mem_wmask", 8),
        ("trap", 1),
        ("intr", 1),
        ("halt", 1),
    ];
    let mut vcd =
        "$timescale 1ns $end\n$scope module tb $end\n$var wire 1 c clk $end\n$var wire 1 r reset $end\n".to_owned();
    for hart in 0..harts.len() {
        writeln!(vcd, "$scope module cpu{hart} $end\n$var wire 1 c clk $end\n$var wire 1 r reset $end").unwrap();
        for (at, (name, bits)) in ports.iter().enumerate() {
            writeln!(vcd, "$var wire {} {hart}s{at} rvfi_{name} [{}:0] $end", bits * channels, bits * channels - 1)
                .unwrap();
        }
        vcd += "$upscope $end\n";
    }
    vcd += "$upscope $end\n$enddefinitions $end\n";
    let stores: std::collections::BTreeSet<u64> =
        desk.accesses("program.elf").iter().filter(|it| it[2] == 1).map(|it| it[0]).collect();
    let mut done = vec![0; harts.len()];
    for clock in 0..harts.iter().map(Vec::len).max().unwrap() + 4 {
        writeln!(vcd, "#{}\n0c\n{}r", 10 * clock, u8::from(clock < 2)).unwrap();
        for (hart, own) in harts.iter().enumerate() {
            let now = clock.checked_sub(4).and_then(|at| own.get(at).copied()).unwrap_or_default();
            let values = |channel: usize| {
                let Some(step) = now.get(channel) else { return [0; 9] };
                let code = program.code_at(Address(step.pc)..Address(step.pc + step.size)).unwrap();
                let word = code.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
                let next = trace.get(done[hart] + channel + 1).map_or(step.pc + step.size, |it| it.pc);
                [1, word, step.pc, next, 0, u64::from(stores.contains(&step.pc)), 0, 0, 0]
            };
            for (at, (_, bits)) in ports.iter().enumerate() {
                let digits: String = (0..channels).rev().map(|it| format!("{:0bits$b}", values(it)[at])).collect();
                writeln!(vcd, "b{digits} {hart}s{at}").unwrap();
            }
            done[hart] += now.len();
        }
        writeln!(vcd, "#{}\n1c", 10 * clock + 5).unwrap();
    }
    desk.write("run.vcd", vcd + "#99999999\n0c\n");
}

/// The oldest instruction of a clock owns it, and the idle clocks before it.
fn assert_clocks_are_owned(profile: &Profile, clocks: &[&[Step]]) {
    let owners = clocks
        .iter()
        .enumerate()
        .filter_map(|(at, now)| Some((clocks[at..].iter().find_map(|it| it.first())?.pc, now.len())));
    let owners: Vec<(u64, usize)> = owners.collect();
    for row in &profile.rows {
        let own: Vec<usize> =
            owners.iter().filter(|it| (row.ranges[0].0.0..row.ranges[0].1.0).contains(&it.0)).map(|it| it.1).collect();
        assert_eq!(row.counts["cycles"], own.len() as u64, "{}", row.name);
    }
    assert_eq!(profile.total["dual_retires"], clocks.iter().map(|now| now.len().saturating_sub(1) as u64).sum::<u64>());
}

fn desk() -> (Desk, Vec<Step>) {
    let desk = Desk::new();
    desk.compile_for("sim-rocket", "program", &fixture("wave/work.c"), "");
    let trace = desk.trace("program.elf");
    (desk, trace)
}

#[test]
fn each_instruction_of_a_pair_counts_in_its_own_function_and_call_path() {
    let (desk, trace) = desk();
    let program = Program::read(&desk.path("program.elf")).unwrap();
    let name =
        |step: &Step| program.functions().iter().find(|it| it.range.contains(&Address(step.pc))).map(|it| &it.name);
    for channels in [2, 3] {
        let clocks = clocks(&trace, channels, 7);
        assert!(clocks.iter().filter(|now| now.len() > 1 && name(&now[0]) != name(&now[1])).count() > 5);
        dump(&desk, &trace, std::slice::from_ref(&clocks), channels);
        let profile = desk.profile("program.elf --device wave:run.vcd --calls --interval 100");
        assert_equals_emulator(&profile, &desk.emulate("program.elf"));
        assert_eq!(paths(&profile), riscv_paths(&program, &trace));
        assert_clocks_are_owned(&profile, &clocks);
        for (interval, clocks) in profile.timeline.as_ref().unwrap().intervals.iter().zip(clocks.chunks(100)) {
            assert_eq!(interval.total["instructions"], clocks.concat().len() as u64);
        }
        let inside = desk.profile("program.elf --device wave:run.vcd --inside sum");
        assert_eq!(inside.total["instructions"], row(&profile, "sum")["instructions"]);
        for limit in 200..206 {
            let short = desk.profile(&format!("program.elf --device wave:run.vcd --cycles {limit}"));
            assert_eq!(
                [short.total["cycles"], short.total["instructions"]],
                [limit, clocks[..limit as usize].concat().len() as u64]
            );
        }
    }
}

#[test]
fn a_waveform_of_two_harts_with_two_channels_each_gives_each_its_own_counts() {
    let (desk, trace) = desk();
    let harts = [clocks(&trace, 2, 1), clocks(&trace, 2, 2)];
    dump(&desk, &trace, &harts, 2);
    desk.write(
        "two.toml",
        "[cpu]\nisa = 'rv64'\nreset = 'reset'\nharts = ['cpu0.', 'cpu1.']\nrvfi = 'rvfi_'\nrvfi_channels = 2\n",
    );
    let profile = desk.profile("program.elf --device wave:run.vcd --design two.toml --calls --until _exit");
    let [first, second] = [0, 1].map(|hart| profile.hart(hart).unwrap());
    assert_eq!(first.total["cycles"], second.total["cycles"]);
    for (own, clocks) in [first, second].iter().zip(&harts) {
        let retired = clocks[..own.total["cycles"] as usize].concat();
        for row in own.rows.iter().filter(|row| row.name != "_exit" && row.name != "_start") {
            let inside = retired.iter().filter(|step| (row.ranges[0].0.0..row.ranges[0].1.0).contains(&step.pc));
            assert_eq!(row.counts["instructions"], inside.count() as u64, "{}", row.name);
        }
    }
}
