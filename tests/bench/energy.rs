//! Estimates of energy against the simulated load's own sums, over many seeds.

use crate::rig::truth::{METERED, Truth, for_seeds};
use crate::rig::{Desk, fixture, repository};
use std::collections::BTreeMap;

fn measure(desk: &Desk, program: &str, design: &str, seeds: u32) -> bool {
    let (_, truth) = Truth::beside(desk, &format!("{program} --design {design}"));
    let profiles = for_seeds(desk, program, design, seeds);
    let sampled = profiles[0].sampled.as_ref().unwrap();
    let fit = sampled.fit.as_ref().unwrap();
    println!(
        "\n{program} on {design}: {} cycles, {} readings, {seeds} seeds",
        profiles[0].total["cycles"], sampled.readings
    );
    println!(
        "Held-out error {:.1}%, against {:.1}% for a constant",
        100.0 * fit.held_out_error,
        100.0 * fit.constant_error
    );
    let mut by_name: BTreeMap<&str, Vec<(f64, bool)>> = BTreeMap::new();
    for (name, error, covers) in profiles.iter().flat_map(|profile| truth.errors(profile)) {
        by_name.entry(name).or_default().push((100.0 * error, covers));
    }
    let worst = |errors: &[(f64, bool)]| errors.iter().map(|(error, _)| error.abs()).fold(0.0, f64::max);
    let covered = |errors: &[(f64, bool)]| {
        100.0 * errors.iter().filter(|(_, covers)| *covers).count() as f64 / errors.len() as f64
    };
    for (name, errors) in &by_name {
        let row = profiles[0].rows.iter().find(|row| row.name == *name).unwrap();
        let margin = 100.0 * row.energy.energy_margin_j.unwrap() / truth.of(row);
        let mean = errors.iter().map(|(error, _)| error).sum::<f64>() / errors.len() as f64;
        println!(
            "{name:>16}: mean error {mean:+.2}%, worst {:.2}%, margin {margin:.2}%, covered {:.1}%",
            worst(errors),
            covered(errors)
        );
    }
    let all: Vec<_> = by_name.into_values().flatten().collect();
    println!("Intervals that cover the truth: {:.1}% of {}", covered(&all), all.len());
    crate::at_most("Worst error of a function with 5% of the run, %", worst(&all), 5.0)
}

pub fn run() -> bool {
    let desk = Desk::new();
    desk.write("metered.toml", METERED);
    desk.linpack(36);
    std::fs::copy(repository("bitstreams/sim.toml"), desk.path("sim.toml")).unwrap();
    desk.program("twins", &fixture("twins.c"));
    desk.compile("phases.c", &fixture("phases.c"));
    // Neither the readings nor the events tell these two apart, so they are shown for their coverage alone.
    measure(&desk, "twins.elf", "metered.toml", 20);
    measure(&desk, "program.elf", "metered.toml", 200) & measure(&desk, "linpack.elf", "sim.toml", 12)
}
