//! What 64-bit addresses, a second retire port and a second hart cost, in area and in the simulator's time.

use crate::at_most;
use crate::rig::linked::package;
use crate::rig::xc7::Area;
use crate::rig::{Desk, bare, block_on, fixture, repository, succeed};
use crate::timing::best_of;
use statsmod::flow::{self, Linpack, Model};
use std::path::PathBuf;

const CLOCKS: u64 = 500_000;

/// The CPU of a shipped board, from the same sources and with the same flags.
fn baseline(board: &str, bits: u32) -> PathBuf {
    let text = std::fs::read_to_string(repository(&format!("bitstreams/{board}.toml"))).unwrap();
    let cpu = &toml::from_str::<toml::Table>(&text).unwrap()["cpu"];
    let list =
        |key: &str| cpu.get(key).into_iter().flat_map(|it| it.as_array().unwrap()).map(|it| it.as_str().unwrap());
    let path = |name: &str| match name.split_once(':').unwrap() {
        ("statsmod", file) => repository("integrations").join(file),
        (_, file) => package(cpu["name"].as_str().unwrap()).join(file),
    };
    let read = |name: &str| Model::without_simulator_code(&std::fs::read_to_string(path(name)).unwrap());
    let mut sources: Vec<_> = list("sources").map(|name| (name.rsplit('/').next().unwrap(), read(name))).collect();
    sources.extend(["bare_wide.sv", "bare_wide.cpp"].map(|name| (name, fixture(name).into())));
    let folders = list("library_dirs").chain(list("include_dirs")).map(|name| format!("-I{}", path(name).display()));
    let flags: Vec<String> =
        list("defines").map(|name| format!("-D{name}")).chain(folders).chain([format!("-GBITS={bits}")]).collect();
    block_on(flow::verilate("bare", &sources, &flags.iter().map(String::as_str).collect::<Vec<_>>(), &|_| {})).unwrap()
}

fn time(board: &str, bits: u32, source: &str, flags: &str) {
    let desk = Desk::new();
    desk.compile_for(board, "program", source, flags);
    bare::load(&desk, "program.elf");
    let (cpu, arguments) = (baseline(board, bits), format!("program.elf --design {board} --cycles {CLOCKS}"));
    let counted = desk.profile(&arguments).hart(0).unwrap().total["instructions"];
    let retired: u64 = succeed(&mut desk.command(&cpu, &CLOCKS.to_string())).trim().parse().unwrap();
    assert!((counted / 2..2 * counted).contains(&retired), "{retired} and {counted}");
    let [alone, profile] =
        best_of(&mut [desk.command(&cpu, &CLOCKS.to_string()), desk.statsmod(&format!("profile {arguments}"))]);
    println!("{board}: bare {alone:.2} s, profile {profile:.2} s, ratio {:.2}", profile / alone);
}

pub fn speed() -> bool {
    let shares = std::fs::read_to_string(repository("examples/harts/main.c")).unwrap();
    time("sim-rocket", 64, Linpack::SOURCE.1, "-DORDER=24 -DREPEATS=1");
    time("sim-rocket-2", 128, &shares, "-DLIMIT=100000");
    time("sim-cva6", 64, Linpack::SOURCE.1, "-DORDER=24 -DREPEATS=1");
    true
}

pub fn area() -> bool {
    let [plain, wide, ports, harts] =
        ["", "address_bits = 64", "retire_ports = 2", "harts = 2"].map(Area::of_shaped_core);
    println!("core-1024x16: {plain:?}\nRV64: {wide:?}\nTwo ports: {ports:?}\nTwo harts: {harts:?}");
    at_most("RV64 / RV32, LUTs", f64::from(wide.luts) / f64::from(plain.luts), 1.15)
}
