//! The built-in boards with 64-bit CPUs, against Unicorn.

use crate::calls::paths;
use crate::data;
use crate::exactness::assert_equals_emulator;
use crate::linked::assert_paths_equal_emulator;
use crate::rig::{Desk, fixture, row, succeed, text};
use statsmod::flow::Linpack;
use statsmod::profile::{Counts, Profile};

const KERNEL: u64 = 0xffff_ffff_8000_0000;

/// Each clock retires instructions or has one reason for not doing so.
pub fn assert_clocks_split(counts: &Counts) {
    let is_lost = |event: &str| event.ends_with("_stalls") || event.ends_with("_cycles");
    let lost: u64 = counts.iter().filter(|(event, _)| is_lost(event)).map(|(_, count)| count).sum();
    let paired = counts.get("dual_retires").copied().unwrap_or(0);
    assert_eq!(counts["instructions"] - paired + lost, counts["cycles"], "{counts:?}");
}

fn assert_exact(board: &str) -> Profile {
    let desk = Desk::new();
    desk.compile_for(board, "linpack", Linpack::SOURCE.1, "-DORDER=6 -DREPEATS=1");
    let profile = desk.profile(&format!("linpack.elf --design {board} --calls --until _exit"));
    assert_equals_emulator(&profile, &desk.emulate("linpack.elf --until _exit"));
    assert_paths_equal_emulator(&desk, &profile, "linpack.elf --until _exit");
    profile.rows.iter().for_each(|row| assert_clocks_split(&row.counts));
    assert!(row(&profile, "__divdf3")["muldiv_stalls"] > 0 && row(&profile, "idamax")["muldiv_stalls"] == 0);
    assert!(
        ["icache_misses", "dcache_misses", "icache_stalls", "dcache_stalls"].iter().all(|it| profile.total[*it] > 0)
    );

    let finest = desk.profile(&format!(
        "linpack.elf --design {board} --by instruction --until _exit --events instructions,loads,stores,branches_taken"
    ));
    assert_equals_emulator(&finest, &desk.emulate("linpack.elf --until _exit"));

    desk.compile_for(board, "variables", &fixture("variables.c"), "");
    let by_data = desk.profile(&format!("variables.elf --design {board} --by data"));
    data::assert_equals(&by_data, &desk.accesses("variables.elf"));
    data::assert_stack_equals_emulator(&desk, &by_data, "variables.elf");
    assert_high_addresses_count(&desk, board);
    let said = succeed(&mut desk.statsmod(&format!("doctor --design {board}")));
    assert!(profile.passes == 1 && said.lines().filter(|line| line.starts_with("right")).count() >= 6, "{said}");
    profile
}

/// The same C runs low in Unicorn, which has no MMU, and high on the board.
fn assert_high_addresses_count(desk: &Desk, board: &str) {
    desk.high();
    desk.compile_for(board, "low", &fixture("variables.c"), "-Wl,--no-relax");
    let [low, high] =
        ["low", "high"].map(|name| desk.profile(&format!("{name}.elf --design {board} --calls --inside main")));
    let (emulated, program) =
        (desk.emulate("low.elf"), statsmod::program::Program::read(&desk.path("low.elf")).unwrap());
    for name in ["main", "walk_both", "bytes", "dive"] {
        let range = &program.functions().iter().find(|it| it.name == name).unwrap().range;
        let sum = |column: usize| emulated.range(range.start.0..range.end.0).map(|(_, it)| it[column]).sum::<u64>();
        assert_eq!(["instructions", "loads", "stores"].map(|it| row(&high, name)[it]), [0, 1, 2].map(sum), "{name}");
    }
    assert_eq!(paths(&high).into_values().collect::<Vec<_>>(), paths(&low).into_values().collect::<Vec<_>>());
    let by_data = desk.profile(&format!("high.elf --design {board} --by data"));
    assert_eq!(["left", "second"].map(|name| row(&by_data, name)["loads"]), [160, 14]);
    assert!(by_data.rows.iter().any(|row| row.name == "left" && row.ranges[0].0.0 > KERNEL));
}

#[test]
fn rocket_equals_the_emulator_in_each_function_call_path_and_variable() {
    assert!(!assert_exact("sim-rocket").total.contains_key("dual_retires"));
}

#[test]
fn cva6_equals_the_emulator_though_it_retires_two_at_once() {
    let total = assert_exact("sim-cva6").total;
    assert!(total["dual_retires"] * 100 > total["instructions"], "{total:?}");
}

#[test]
fn an_rv64_program_gets_rocket_and_a_kernels_addresses_reach_every_export_whole() {
    let desk = Desk::new();
    desk.high();
    let output = desk.run("profile high.elf --calls --annotate --coverage --interval 2000 -o high.json");
    assert!(output.status.success() && text(&output.stderr).contains("`sim-rocket`"), "{}", text(&output.stderr));
    let profile = Profile::read(&desk.path("high.json")).unwrap();
    let start = desk.shell("riscv64-unknown-elf-nm high.elf | grep ' dive$' | cut -c1-16");
    let start = start.trim();
    let dive = profile.rows.iter().find(|row| row.name == "dive").unwrap();
    assert_eq!(dive.ranges[0].0.0, u64::from_str_radix(start, 16).unwrap());
    for format in [
        "table",
        "csv",
        "html",
        "flame",
        "pprof",
        "callgrind",
        "folded",
        "gem5",
        "tree",
        "annotate",
        "perfetto",
        "lcov",
    ] {
        succeed(&mut desk.statsmod(&format!("report high.json --format {format} -o {format}")));
    }
    assert!(desk.read("html").contains(&format!("{{\"digits\":\"{}\"}}", dive.ranges[0].0.0)));
    assert!(desk.shell("go tool pprof -raw pprof").contains(start) && desk.read("callgrind").contains(start));
    assert!(desk.read("annotate").contains(start) && desk.read("annotate").contains("addiw"));

    desk.shell("riscv64-unknown-elf-nm -S high.elf > high.nm; riscv64-unknown-elf-strip high.elf -o bare.elf");
    for symbols in ["high.nm", "high.map"] {
        let named = desk.profile(&format!("bare.elf --symbols {symbols}"));
        assert_eq!(row(&named, "never")["instructions"], 0, "{symbols}");
        assert_eq!(named.total, desk.profile("high.elf").total, "{symbols}");
    }
    let lines = desk.profile("high.elf --by line");
    assert_eq!(
        lines.rows.iter().filter(|row| row.name.contains("variables.c:22")).map(|it| it.counts["loads"]).sum::<u64>(),
        320
    );
    let ranged = desk.profile(&format!("high.elf --range top={KERNEL:#x}..0xffffffffc0000000 --mode kernel"));
    assert_eq!(
        row(&ranged, "top")["instructions"],
        profile.total["instructions"] - row(&profile, "_start")["instructions"]
    );
}
