//! The core alone, on the buses of an existing SoC.

use crate::rig::{Desk, fixture, python_tool, succeed};

fn generate(bus: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "design.toml",
        format!("name = 'my core'\n[core]\nevents = ['a', 'b']\nbus = '{bus}'\nregions = true\n[table]\nrows = 4"),
    );
    succeed(&mut desk.statsmod("generate design.toml -o out"));
    desk
}

#[test]
fn each_slave_keeps_its_buss_rules_and_gives_the_right_counts() {
    for (bus, define) in [("apb", "APB"), ("wishbone", "WISHBONE"), ("axi4-lite", "AXI")] {
        let desk = generate(bus);
        desk.write("bench.v", fixture("bus_slave.v"));
        // The description's first eight bytes, then the addresses 0 to 99 in rows from 10, 30 and 60.
        let printed = desk.shell(&format!("iverilog -D{define} -o sim bench.v out/*.v; vvp sim"));
        assert_eq!(printed, "{\"name\": 10 5 20 10 30 15 40 20 | 3\n", "{bus}");
    }
}

#[test]
fn fusesoc_accepts_the_core_file_and_its_lint_passes() {
    for bus in ["apb", "wishbone", "axi4-lite"] {
        let desk = generate(bus);
        let mut fusesoc =
            desk.command(python_tool("fusesoc"), "--cores-root out run --target lint statsmod:profiler:my_core");
        assert!(succeed(fusesoc.env("XDG_CACHE_HOME", desk.path("cache"))).contains("-f statsmod_profiler_my_core"));
    }
}
