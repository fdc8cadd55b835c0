//! Groups of events: ours against hperf's adaptive grouping and one group for each metric.

use crate::at_most;
use statsmod::grouping::{EventSet, adaptive, pack};
use statsmod::{EventId, flow, run};
use std::time::{Duration, Instant};

const CASES: usize = 200;

/// A metric of two to four events.
fn random_set(random: &mut fastrand::Rng, events: usize) -> EventSet {
    let size = random.usize(2..=4);
    random.choose_multiple((0..events).map(EventId), size).into_iter().collect()
}

pub fn run() -> bool {
    let ready = run::metrics::choose(&flow::default_design().description(), &[], &[]).unwrap().metrics;
    let ready: Vec<EventSet> = ready.into_iter().map(|(_, events)| events).collect();
    let (hperf, ours) = (adaptive(&ready, 4).len(), pack(&ready, 4).len());
    println!(
        "The ready metrics on 4 lanes: {} groups with one each, {hperf} with hperf, {ours} with ours",
        ready.len()
    );

    println!("Mean groups in {CASES} random cases a line; one group each takes as many as there are metrics");
    println!("metrics  events  lanes  hperf   ours  fewer in  slowest");
    let mut random = fastrand::Rng::with_seed(1);
    let mut worse = 0;
    for (metrics, events, lanes) in [(6, 16, 4), (12, 16, 6), (12, 32, 8), (32, 32, 8), (64, 64, 8), (64, 64, 16)] {
        let (mut hperf_sum, mut our_sum, mut fewer, mut slowest) = (0, 0, 0, Duration::ZERO);
        for _ in 0..CASES {
            let sets: Vec<EventSet> = (0..metrics).map(|_| random_set(&mut random, events)).collect();
            let began = Instant::now();
            let ours = pack(&sets, lanes).len();
            slowest = slowest.max(began.elapsed());
            let hperf = adaptive(&sets, lanes).len();
            (hperf_sum, our_sum) = (hperf_sum + hperf, our_sum + ours);
            fewer += usize::from(ours < hperf);
            worse += usize::from(ours > hperf.min(metrics));
        }
        let [hperf, ours, fewer] = [hperf_sum, our_sum, 100 * fewer].map(|sum| sum as f64 / CASES as f64);
        println!("{metrics:7} {events:7} {lanes:6} {hperf:6.2} {ours:6.2} {fewer:8.0}% {slowest:8.1?}");
    }
    at_most("Cases with more groups than either", worse as f64, 0.0)
}
