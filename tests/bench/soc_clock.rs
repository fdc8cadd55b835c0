//! The clock rate of the ULX3S's SoC with the core and without it.

use crate::place::{Netlist, Timing};
use crate::rig::{block_on, pins};
use statsmod::flow;

/// More than the CPU can reach, so that the tools try their best.
const GOAL_MHZ: f64 = 80.0;
const LEAST_RATIO: f64 = 0.97;
/// The instances that profile. The rest is the CPU, its RAM and its peripherals.
const OURS: [&str; 3] = ["u_profiler.", "u_tap.", "u_link."];

/// Leaves a core that only answers its register port. Synthesis then drops the tap too.
fn without_core(verilog: &str) -> String {
    let (before, module) = verilog.split_once("module statsmod (").unwrap();
    let (ports, body) = module.split_once(");").unwrap();
    let (_, after) = body.split_once("endmodule").unwrap();
    let stub = "reg answered;\nalways @(posedge clk) answered <= bus_start;\n\
                assign bus_done = answered, busy = 0, armed = 0, bus_read_data = 0;";
    format!("{before}module statsmod ({ports});\n{stub}\nendmodule{after}")
}

fn median(what: &str, sources: &[(&str, &str)]) -> Timing {
    let netlist = Netlist::synthesise(sources, "statsmod_soc");
    let runs = netlist.place_with_three_seeds("85k", GOAL_MHZ);
    Timing::show_median(what, runs)
}

pub fn run() -> bool {
    let design = pins::shipped("ulx3s");
    let files = block_on(flow::board_sources(&design, design.board.as_ref().unwrap(), &|_| {})).unwrap();
    let mut sources: Vec<(&str, &str)> = files.iter().map(|file| (&*file.name, &*file.text)).collect();
    let with = median("With the core", &sources);
    let stubbed = without_core(sources[0].1);
    sources[0].1 = &stubbed;
    let without = median("Without it", &sources);

    let ratio = with.mhz / without.mhz;
    let ours = with.critical_path.iter().filter(|cell| OURS.iter().any(|part| cell.contains(part))).count();
    let verdict = if ratio >= LEAST_RATIO { "met" } else { "MISSED" };
    println!("With / without: {ratio:.3} (at least {LEAST_RATIO}: {verdict})");
    crate::at_most("Cells of the core, tap or link on the critical path", ours as f64, 0.0) && ratio >= LEAST_RATIO
}
