//! The clock rate of the core alone on an ECP5.

use crate::place::{Netlist, Timing};
use crate::rig::{fixture, repository};
use statsmod::Design;
use statsmod_hdl::{Target, generate};

const GOAL_MHZ: f64 = 120.0;
/// A quarter above VexRiscv's 81 MHz, so that the CPU sets the clock.
const LEAST_MHZ: f64 = 101.0;

pub fn run() -> bool {
    let table = std::fs::read_to_string(repository("bitstreams/core-1024x16.toml")).unwrap();
    let both = format!("{table}\n[pool]\nranges = 8\ncounters = 16\n");
    let mut met = true;
    for (what, design) in [("core-1024x16", table), ("core-1024x16 with a pool of 8 ranges and 16 counters", both)] {
        let core = generate(&Design::parse(&design).unwrap(), Target::Board).files.remove(0).text;
        let netlist =
            Netlist::synthesise(&[("statsmod.v", &core), ("harness.v", &fixture("core_harness.v"))], "harness");
        let Timing { mhz, .. } = Timing::show_median(what, netlist.place_with_three_seeds("45k", GOAL_MHZ));
        println!("  at least {LEAST_MHZ}: {}", if mhz >= LEAST_MHZ { "met" } else { "MISSED" });
        met &= mhz >= LEAST_MHZ;
    }
    met
}
