//! The error of events that take turns, against the exact run.

use crate::rig::{Desk, repository};
use statsmod::profile::Counts;

pub fn run() -> bool {
    let desk = Desk::new();
    desk.linpack(36);
    std::fs::copy(repository("bitstreams/sim-4-lanes.toml"), desk.path("four.toml")).unwrap();
    let (exact, turns) =
        (desk.profile("linpack.elf --design four.toml"), desk.profile("linpack.elf --design four.toml --rotate"));
    println!("Linpack, {} cycles: {} exact passes, or one in turns", exact.total["cycles"], exact.passes);
    let show = |what: &str, mut errors: Vec<f64>| {
        errors.sort_by(f64::total_cmp);
        let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
        println!("{what}: {} figures, median error {median:.2}%, worst {worst:.2}%", errors.len());
        worst
    };
    let error = |estimate: f64, truth: f64| 100.0 * (estimate / truth - 1.0).abs();
    let errors = |ours: &Counts, theirs: &Counts, sizes: std::ops::Range<u64>| -> Vec<f64> {
        let events = turns.sampling.keys().filter(|event| sizes.contains(&theirs[*event]));
        events.map(|event| error(ours[event] as f64, theirs[event] as f64)).collect()
    };
    show("Totals", errors(&turns.total, &exact.total, 1..u64::MAX));
    for sizes in [100_000..u64::MAX, 1000..100_000, 1..1000] {
        let rows = turns
            .rows
            .iter()
            .zip(&exact.rows)
            .flat_map(|(ours, theirs)| errors(&ours.counts, &theirs.counts, sizes.clone()));
        show(&format!("Functions' counts from {} up", sizes.start), rows.collect());
    }
    let metrics = turns
        .metrics
        .iter()
        .zip(&exact.metrics)
        .map(|(ours, theirs)| error(ours.total.unwrap(), theirs.total.unwrap()));
    crate::at_most("Worst error of a metric, %", show("Metrics of the whole program", metrics.collect()), 5.0)
}
