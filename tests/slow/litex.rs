//! LiteX's BIOS, and a board of its own.

use crate::rig::litex::System;
use crate::rig::{Desk, repository, row, succeed};
use serde_json::Value;
use statsmod::profile::Profile;

#[test]
fn the_package_installs_with_pip_and_its_demo_profiles_the_bios() {
    let desk = Desk::new();
    let package = repository("integrations/litex");
    desk.shell(&format!(
        "cp -rL '{}' package; python3 -m venv venv; venv/bin/pip install -q './package[demo]'",
        package.display()
    ));
    let mut demo = desk.command(desk.path("venv/bin/python"), "-m statsmod_litex.demo -o bios.json");
    println!("{}", succeed(demo.env("STATSMOD", env!("CARGO_BIN_EXE_statsmod"))));
    let profile = Profile::read(&desk.path("bios.json")).unwrap();
    assert!(profile.exact && profile.calls.is_some() && desk.read("litex-demo/console.log").contains("Memtest OK"));
    assert!(row(&profile, "memtest_data")["sdram_reads"] > 0 && row(&profile, "crc32")["sdram_reads"] == 0);
}

#[test]
fn the_ulx3s_target_meets_its_clock_with_the_profiler() {
    let desk = Desk::new();
    let built = |arguments: &[&str]| -> Value {
        let said = succeed(desk.litex_python().arg(repository("tests/fixtures/litex/ulx3s.py")).args(arguments));
        serde_json::from_str(said.lines().last().unwrap()).unwrap()
    };
    let (plain, profiled) = (built(&["plain", "--plain"]), built(&["profiled"]));
    println!("without: {}\nwith: {profiled}", plain["cells"]);
    let clocks = profiled["clocks"].as_object().unwrap();
    let system = clocks.values().find(|clock| clock["constraint"].as_f64().unwrap().round() == 50.0).unwrap();
    assert!(system["achieved"].as_f64().unwrap() >= 50.0 && profiled["cells"]["JTAGG"] == 1);
}

/// One turn of the ROM's loop on hart 0, which must equal Unicorn's.
fn one_turn(package: &str, ram: u32) -> Profile {
    let desk = Desk::new();
    let system = System::start_wide(&desk, package, ram);
    let flags = "--attach --from fill --until sum --trigger-hart 0 --calls --max-cycles 1e7";
    let profile = desk.profile(&format!("rom.elf --device {} {flags}", system.device));
    let first = profile.hart(0).unwrap();
    let (start, end) = first.rows.iter().find(|row| row.name == "fill").unwrap().ranges[0];
    let emulated = desk.emulate("rom.elf --until done");
    let sum = |column: usize| emulated.range(start.0..end.0).map(|(_, counts)| counts[column]).sum::<u64>();
    assert_eq!(["instructions", "loads", "stores"].map(|event| row(&first, "fill")[event]), [0, 1, 2].map(sum));
    assert!(profile.has_exact_counts() && row(&first, "sum")["instructions"] == 0);
    profile
}

#[test]
fn two_harts_of_rocket_are_counted_and_the_sdram_only_once() {
    let profile = one_turn("Rocket", 0x8000_0000);
    let [first, second] = [0, 1].map(|hart| profile.hart(hart).unwrap().total);
    assert!(first["cycles"] == second["cycles"] && second["instructions"] > 1000);
    assert!(first["sdram_reads"] > 0 && second["sdram_reads"] == 0);
}

#[test]
fn cva6_is_counted_on_a_second_clock() {
    assert!(one_turn("CVA6", 0x4000_0000).total["dual_retires"] > 0);
}
