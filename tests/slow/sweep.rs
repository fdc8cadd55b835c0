//! The sweep that we ship, and one with place-and-route.

use crate::rig::{Desk, repository, succeed};
use std::collections::HashMap;

fn sweep(desk: &Desk, file: std::path::PathBuf) -> Vec<HashMap<String, String>> {
    let text = succeed(desk.statsmod("sweep -o out --format csv").arg(file));
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn figure(point: &HashMap<String, String>, name: &str) -> f64 {
    point[name].parse().unwrap()
}

#[test]
fn the_example_has_nine_points_whose_instructions_depend_only_on_the_compiler() {
    let points = sweep(&Desk::new(), repository("examples/sweep/linpack.toml"));
    assert_eq!(points.len(), 9);
    for (at, point) in points.iter().enumerate() {
        assert_eq!(
            (&point["instructions"], &point["luts"]),
            (&points[at % 3]["instructions"], &points[at / 3 * 3]["luts"])
        );
        assert!(point["power_source"] == "simulated" && figure(point, "energy_j") > 0.0);
    }
    assert!(
        figure(&points[0], "luts") < figure(&points[8], "luts")
            && figure(&points[0], "cycles") > figure(&points[8], "cycles")
    );
}

#[test]
fn a_board_with_a_sensor_is_placed_and_routed_for_its_clock_rate() {
    let desk = Desk::new();
    let board = "[board]\npart = 'LFE5U-85F-6BG381C'\noscillator_hz = 25_000_000\nconstraints = 'ulx3s.lpf'\n";
    desk.write("board.toml", format!("[cpu]\nkind = 'vexriscv'\n[core]\nlanes = 2\n[table]\nrows = 128\n[contexts]\n[introspection]\ncounters = 1\n[sensor]\n{board}"));
    desk.linpack(4);
    desk.write(
        "s.toml",
        "design = 'board.toml'\nfmax = true\n[program]\nelf = 'linpack.elf'\n[vary]\nsoc.ram_kib = [32]\n",
    );
    let fmax = figure(&sweep(&desk, desk.path("s.toml"))[0], "fmax_mhz");
    println!("{fmax} MHz");
    assert!(fmax >= 50.0);
}
