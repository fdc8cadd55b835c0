//! Profiles of waveforms that other simulators wrote, against an emulator and the simulated board.

use crate::calls::{paths, riscv_paths};
use crate::exactness::{assert_cycles_split, assert_equals_emulator};
use crate::rig::{Desk, bare, block_on, fixture, repository, row};
use serde_json::json;
use statsmod::device::Device;
use statsmod::profile::{Counts, Profile};
use statsmod::program::Program;
use statsmod::request::Request;
use statsmod::wave::Waveform;
use std::collections::BTreeMap;

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.compile("work.c", &fixture("wave/work.c"));
    desk.picorv32_bench("program.elf");
    desk
}

pub fn counts(profile: &Profile) -> BTreeMap<&str, &Counts> {
    let rows = profile.rows.iter().map(|row| (row.name.as_str(), &row.counts));
    rows.chain([("(other)", &profile.other), ("(total)", &profile.total)]).collect()
}

#[test]
fn a_vcd_from_icarus_and_an_fst_from_verilator_equal_unicorn() {
    let desk = desk();
    desk.icarus("all.vcd", "");
    desk.icarus("few.vcd", "-DFEW");
    desk.verilator("all.fst", "");
    desk.verilator("few.fst", "dump.vlt");
    let (program, emulated) = (Program::read(&desk.path("program.elf")).unwrap(), desk.emulate("program.elf"));
    let first = desk.profile("program.elf --device wave:all.vcd --calls");
    for file in ["all.vcd", "few.vcd", "all.fst", "few.fst"] {
        let profile = desk.profile(&format!("program.elf --device wave:{file} --calls"));
        assert_equals_emulator(&profile, &emulated);
        assert_eq!(paths(&profile), riscv_paths(&program, &desk.trace("program.elf")), "{file}");
        assert_eq!((counts(&profile), profile.origin.clock_hz), (counts(&first), Some(100_000_000)), "{file}");
        assert_eq!(profile.origin.warnings, [""; 0], "{file}");
    }
    let size = |file: &str| desk.path(file).metadata().unwrap().len();
    assert!(3 * size("few.vcd") < size("all.vcd") && 3 * size("few.fst") < size("all.fst"));
}

#[test]
fn lines_loops_regions_intervals_and_own_events_equal_the_simulated_boards() {
    let desk = Desk::new();
    desk.compile("loops.c", &fixture("loops.c"));
    desk.picorv32_bench("program.elf");
    desk.icarus("run.fst", "");
    desk.write("board.toml", std::fs::read(repository("bitstreams/sim-picorv32.toml")).unwrap());
    let common =
        "program.elf --from main --until _exit --events instructions,loads,stores,branches_taken,muldiv_stalls";
    for flags in ["--by line", "--by loop", "--inside nested --skip 1", "--by block --calls", "--by context"] {
        let played = desk.profile(&format!("{common} {flags} --device wave:run.fst --design cpu.toml"));
        let simulated = desk.profile(&format!("{common} {flags} --design board.toml"));
        assert!(played.exact && played.total["instructions"] > 0, "{flags}");
        assert_eq!((&played.rows, &played.total), (&simulated.rows, &simulated.total), "{flags}");
    }
    let timed = desk.profile("program.elf --device wave:run.fst --design cpu.toml --interval 500 --sample 100");
    assert!(row(&timed, "chooses")["muldiv_stalls"] > 0 && timed.passes == 2);
    assert_eq!(timed.timeline.unwrap().intervals.len() as u64, timed.total["cycles"].div_ceil(500));
    for (flags, cause) in
        [("profile --attach", "no meaning"), ("profile --markers", "no meaning"), ("top", "no present")]
    {
        assert!(desk.error(&format!("{flags} program.elf --device wave:run.fst --design cpu.toml")).contains(cause));
    }
    assert!(desk.error("profile program.elf --design cpu.toml").contains("no CPU in the reference SoC"));
    assert!(
        crate::rig::succeed(&mut desk.statsmod("doctor --device wave:run.fst --design cpu.toml"))
            .contains("traps, muldiv_stalls")
    );
    assert!(desk.error("profile program.elf --scope tb.cpu").contains("needs --device wave:FILE"));
}

#[test]
fn vexriscv_in_icarus_gives_every_event_as_on_the_simulated_board() {
    let desk = desk();
    desk.write("cpu.v", bare::cpu_verilog());
    desk.write("tb.v", fixture("wave/vexriscv_tb.v") + &fixture("bare.v"));
    desk.shell("iverilog -o tb tb.v cpu.v; vvp tb -fst; mv run.fst two.fst; vvp tb; mv run.fst two.vcd");
    let several = desk.error("profile program.elf --device wave:two.fst");
    assert!(several.contains("2 CPUs, at `tb.quick.cpu`, `tb.slow.cpu`; choose one with --scope"), "{several}");
    assert!(desk.error("profile program.elf --device wave:two.fst --scope tb.fast").contains("`tb.quick.cpu`"));
    let flags = "program.elf --from main --until _exit";
    let played = desk.profile(&format!("{flags} --device wave:two.fst --scope tb.quick.cpu"));
    assert!(played.exact && played.events.len() == 16, "{:?}", played.caveat());
    assert_eq!(counts(&played), counts(&desk.profile(flags)));
    let slow = desk.profile("program.elf --device wave:two.fst --scope /SLOW");
    assert!(slow.exact && row(&slow, "fill")["icache_stalls"] > row(&played, "fill")["icache_stalls"]);
    assert_cycles_split(&slow);

    let dump = desk.read("two.vcd");
    let without = |names: &[&str]| {
        desk.write(
            "less.vcd",
            names.iter().fold(dump.clone(), |dump, name| dump.replace(&format!(" {name} "), " gone ")),
        );
        desk.profile(&format!("{flags} --device wave:less.vcd --scope quick"))
    };
    let less = without(&[
        "execute_BRANCH_COND_RESULT",
        "writeBack_MEMORY_WR",
        "dataCache_1_io_cpu_execute_refilling",
        "dBusWishbone_WE",
    ]);
    let kept = ["cycles", "instructions", "traps", "icache_misses", "icache_stalls", "muldiv_stalls", "flush_cycles"];
    assert_eq!((less.exact, less.origin.warnings.len()), (true, 4));
    assert_eq!(less.events, [&kept[..], &["sleep_cycles"]].concat());
    for one in &less.rows {
        assert!(kept.iter().all(|event| one.counts[*event] == row(&played, &one.name)[*event]), "{}", one.name);
    }
    let least = without(&["when_HazardSimplePlugin_l113"]);
    assert!(
        least.events == ["cycles", "instructions"] && least.origin.warnings[0].contains("only cycles and instructions")
    );
    assert!(least.rows.iter().all(|one| one.counts["instructions"] == row(&played, &one.name)["instructions"]));
}

#[test]
fn a_vhdl_cpu_in_ghdl_equals_unicorn_in_every_format() {
    let desk = desk();
    desk.write("tiny.vhd", fixture("wave/tiny.vhd"));
    desk.shell("ghdl -a --std=08 tiny.vhd; ghdl --elab-run --std=08 tb --stop-time=1ms --wave=run.ghw --vcd=run.vcd --fst=run.fst");
    let design = "[cpu]\nclock = 'clock'\nreset = '!nreset'\npc = 'last.pc'\nretire = 'last.valid'\npc_valid = 'Is_Load'\n\
        [events]\nloads = 'Is_Load && last.valid'\nstores = 'Is_Store && last.valid'\n";
    desk.write("record.toml", design);
    desk.write("flat.toml", design.replace("last.", "last_"));
    let emulated =
        desk.emulate("program.elf").into_iter().map(|(pc, [all, loads, stores, _])| (pc, [all, loads, stores]));
    let emulated: BTreeMap<u64, [u64; 3]> = emulated.collect();
    for flags in ["run.ghw --design record.toml", "run.vcd --design flat.toml", "run.fst --design flat.toml"] {
        let profile = desk.profile(&format!("program.elf --device wave:{flags}"));
        assert_equals_emulator(&profile, &emulated);
        for counts in profile.rows.iter().map(|row| &row.counts) {
            assert_eq!(counts["cycles"], counts["instructions"] + 2 * counts["loads"], "{flags}");
        }
    }
    assert!(
        desk.error("profile program.elf --device wave:run.ghw").contains("shows no VexRiscv, LEON2, Rocket or RVFI")
    );
    assert!(
        desk.error("profile program.elf --device wave:run.vcd --design record.toml")
            .contains("lacks `last.pc`, `last.valid`")
    );
}

#[test]
fn the_library_and_the_daemon_give_the_command_lines_profile() {
    let desk = desk();
    desk.icarus("run.vcd", "-DFEW");
    let expected = desk.profile("program.elf --device wave:run.vcd --design cpu.toml --calls");
    let program = Program::read(&desk.path("program.elf")).unwrap();
    let design = statsmod::toolchain::read_design(&desk.path("cpu.toml")).unwrap();
    block_on(async {
        let waveform = Waveform::open(&desk.path("run.vcd"), Some(&design), None).unwrap();
        assert_eq!(waveform.scope(), "tb.cpu");
        let mut device = Device::playing(waveform.start(&|_| {}).await.unwrap()).await.unwrap();
        for request in [Request { until: Some("sum".into()), ..Request::default() }, Request::default()] {
            let profile = request.run(&mut device, &program, &mut |_| {}, &Default::default()).await.unwrap();
            assert_eq!(profile.total == expected.total, request.until.is_none());
        }
    });
    let lab = desk.lab("");
    let remote =
        format!("program.elf --server {} --device wave:run.vcd --design cpu.toml --scope cpu --calls", lab.login());
    assert_eq!(desk.profile(&remote), expected);
    let id = lab.upload(&desk, "program.elf");
    lab.post("runs", json!({"program": id, "waveform": {"file": id}})).assert_refused(422, "program.elf is not a VCD");
    let curl = format!("curl -sS --fail -H 'Authorization: Bearer {}' {}/api/v1/runs", lab.token, lab.url);
    let queued = desk.shell(&format!(
        "{curl} -F program=@program.elf -F waveform=@run.vcd -F waveform_design=@cpu.toml -F scope=cpu"
    ));
    let id = serde_json::from_str::<serde_json::Value>(&queued).unwrap()["id"].as_i64().unwrap();
    lab.ended(id);
    assert_eq!(counts(&lab.profile(id)), counts(&expected));
}
