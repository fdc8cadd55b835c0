//! How far sampling and instrumentation stray from the exact profile of Linpack, and what they cost.

use crate::rig::{Desk, block_on, fixture, text};
use statsmod::flow::{self, Linpack};
use statsmod::profile::Profile;
use statsmod::program::Program;
use std::collections::BTreeMap;

const ORDER: u32 = 36;

/// Each function's share of the whole.
fn shares(weights: impl IntoIterator<Item = (String, u64)>) -> BTreeMap<String, f64> {
    let mut sums: BTreeMap<String, f64> = BTreeMap::new();
    weights.into_iter().for_each(|(name, weight)| *sums.entry(name).or_default() += weight as f64);
    let whole: f64 = sums.values().sum();
    sums.into_iter().filter(|(_, sum)| *sum > 0.0).map(|(name, sum)| (name, sum / whole)).collect()
}

fn cycles(profile: &Profile) -> BTreeMap<String, f64> {
    shares(profile.rows.iter().map(|row| (row.name.clone(), row.counts["cycles"])))
}

/// The shares that a profiler in software reports, and the exact profile of `main` under it.
fn in_software(desk: &Desk, flag: String) -> (BTreeMap<String, f64>, Profile) {
    let more =
        ["-DREPEATS=1", "-Wl,--wrap=main", "-finstrument-functions-exclude-file-list=console.h"].map(String::from);
    let (flags, rival) = ([&[flag, format!("-DORDER={ORDER}")][..], &more].concat(), fixture("rival.c"));
    let elf = block_on(flow::build_firmware(&flow::default_design(), &[Linpack::SOURCE, ("rival.c", &rival)], &flags));
    desk.write("rival.elf", elf.unwrap());
    let (program, console) =
        (Program::read(&desk.path("rival.elf")).unwrap(), text(&desk.run("profile rival.elf").stderr));
    let weights =
        console.lines().filter_map(|line| line.strip_prefix("@ ")?.split_once(' ')).map(|(address, weight)| {
            (
                program.function_at(statsmod::Address(address.parse().unwrap())).unwrap().name.clone(),
                weight.parse().unwrap(),
            )
        });
    (shares(weights), desk.profile("rival.elf --from main --until rival_done"))
}

pub fn run() -> bool {
    let desk = Desk::new();
    desk.linpack(ORDER);
    let span = "linpack.elf --from main --until _exit";
    let exact = desk.profile(span);
    // Linking a profiler in moves the program in the cache, which is not the fault of its interrupts.
    let (_, never_interrupted) = in_software(&desk, "-DPERIOD=4000000000".into());
    println!("Linpack, {} cycles in {} functions", exact.total["cycles"], cycles(&exact).len());
    println!("With a timer's handler linked in and never run, {} cycles", never_interrupted.total["cycles"]);
    let show = |what: String, exact: &Profile, (found, under_it): (BTreeMap<String, f64>, Profile)| {
        let (truth, took) = (cycles(exact), under_it.total["cycles"]);
        let share = |name: &String| found.get(name).copied().unwrap_or(0.0);
        let misplaced: f64 = truth.iter().map(|(name, right)| (right - share(name)).max(0.0)).sum();
        let large = truth.iter().filter(|(_, right)| **right >= 0.01);
        let worst = large.map(|(name, right)| (share(name) / right - 1.0).abs()).fold(0.0, f64::max);
        let missed = truth.keys().filter(|name| !found.contains_key(*name)).count();
        let cost = took as i64 - exact.total["cycles"] as i64;
        println!(
            "{what}: {:.1}% of the time misplaced, worst function of 1% or more {:.0}% off, {missed} missed, {cost:+} cycles ({:+.1}%)",
            100.0 * misplaced,
            100.0 * worst,
            100.0 * cost as f64 / exact.total["cycles"] as f64
        );
    };
    for period in [50_000, 5000, 500] {
        let sampled = desk.profile(&format!("{span} --sample {period}"));
        let found = shares(sampled.rows.iter().map(|row| (row.name.clone(), row.energy.samples.unwrap())));
        show(format!("The hardware's sampler, every {period}"), &exact, (found, sampled));
        show(
            format!("A timer interrupt, every {period}"),
            &never_interrupted,
            in_software(&desk, format!("-DPERIOD={period}")),
        );
    }
    show("-finstrument-functions".into(), &exact, in_software(&desk, "-finstrument-functions".into()));
    true
}
