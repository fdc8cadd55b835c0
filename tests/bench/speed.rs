//! The time and memory of a whole `statsmod profile`, against a bare run of the CPU.

use crate::at_most;
use crate::rig::{Desk, bare, succeed};
use statsmod::flow::{Model, Tool};
use std::process::Command;
use std::time::{Duration, Instant};

const ROUNDS: usize = 5;

fn seconds(command: &mut Command) -> f64 {
    let began = Instant::now();
    succeed(command);
    began.elapsed().as_secs_f64()
}

/// The peak resident memory of the host and its simulator together.
fn megabytes(desk: &Desk, arguments: &str) -> f64 {
    let mut run = desk.background(arguments);
    let (host, mut peak) = (run.0.id().to_string(), 0.0_f64);
    let peak_of = |id: &str| -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()
    };
    while run.0.try_wait().unwrap().is_none() {
        let children = std::fs::read_to_string(format!("/proc/{host}/task/{host}/children")).unwrap_or_default();
        peak = peak.max(children.split_whitespace().chain([host.as_str()]).filter_map(peak_of).sum());
        std::thread::sleep(Duration::from_millis(10));
    }
    peak / 1024.0
}

pub fn run() -> bool {
    println!("{}", crate::rig::block_on(Tool::VERILATOR.version()).unwrap());
    let desk = Desk::new();
    let cpu = bare::cpu_verilog();
    let baselines = [bare::build(cpu.clone(), 0), bare::build(Model::without_public_marks(&cpu), 0)];
    let mut met = true;
    for order in [24, 36] {
        desk.linpack(order);
        bare::load(&desk, "linpack.elf");
        let cycles = desk.profile("linpack.elf").total["cycles"];
        assert_eq!(succeed(&mut desk.command(&baselines[0], "")).trim(), cycles.to_string());
        let mut commands = [
            desk.statsmod("profile linpack.elf -o profile.json"),
            desk.command(&baselines[0], ""),
            desk.command(&baselines[1], ""),
        ];
        let rounds: Vec<[f64; 3]> = (0..ROUNDS).map(|_| commands.each_mut().map(seconds)).collect();
        let [ours, stock, unmarked] = [0, 1, 2].map(|at| rounds.iter().map(|round| round[at]).fold(f64::MAX, f64::min));
        println!("{cycles} cycles: profile {ours:.2} s, bare {stock:.2} s, bare without public marks {unmarked:.2} s");
        met &= at_most("  profile / bare", ours / stock, 1.4);
        println!("  profile / bare without public marks: {:.2}", ours / unmarked);
    }
    desk.linpack(64);
    let [short, long] =
        ["5e6", "5e7"].map(|cycles| megabytes(&desk, &format!("profile linpack.elf --cycles {cycles}")));
    met & at_most("MB for 5 M cycles", short, 300.0) & at_most("MB for 50 M cycles / MB for 5 M", long / short, 1.02)
}
