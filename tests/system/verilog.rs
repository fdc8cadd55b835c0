//! What `statsmod generate` writes, as other tools see it.

use crate::rig::{Desk, block_on, repository, succeed};
use statsmod::device::Device;
use statsmod::flow::{self, Model};
use statsmod::program::Program;
use statsmod::{link, run};
use statsmod_spec::publish;

fn designs() -> Vec<String> {
    let shipped = std::fs::read_dir(repository("bitstreams")).unwrap().map(|entry| entry.unwrap().path());
    let shipped = shipped.filter(|path| path.extension().is_some_and(|kind| kind == "toml"));
    let corners = [
        crate::rig::SMALL,
        "[core]\nevents = ['a']\ncounter_bits = 8\n[table]\nrows = 4\n[pool]\nranges = 1\ncounters = 1\n[uart]",
        "[core]\nlanes = 3\ncounter_bits = 63\npc_align = 2\n[table]\nrows = 16384\nbounded_reads = true",
        "[core]\nlanes = 1\n[pool]\nranges = 64\ncounters = 3",
        "[core]\nlanes = 2\ngroups = 3\nregions = true\nbus = 'apb'\n[table]\nrows = 8\n[pool]\n[intervals]\nwords = 32",
        "[core]\nevents = ['a']\nregions = true\ncounter_bits = 63\n[pool]\ncounters = 256\n[intervals]",
        "[core]\ncounter_bits = 8\n[pool]\ncounters = 1\n[intervals]\nwords = 16",
        "[core]\nevents = ['instructions']\n[table]\nrows = 4\n[calls]\ncontexts = 4\ndepth = 2",
        "[core]\npc_align = 2\n[table]\nrows = 16384\n[calls]\ncontexts = 8192\ndepth = 1024",
        "[core]\nbus = 'apb'\ncontext_bits = 1\n[table]\nrows = 16\n[contexts]\nslots = 2",
        "[core]\nlanes = 2\ngroups = 2\ncontext_bits = 32\n[table]\nrows = 2048\n[contexts]\nslots = 256",
        "[core]\naddress_bits = 64\nharts = 3\nretire_ports = 3\nregions = true\n[table]\nrows = 8\n[pool]\n[uart]",
        "[core]\nevents = ['a']\n[pool]\n[sampler]\nwords = 32",
        "clock_hz = 1_000_000\n[core]\nevents = ['a', 'b']\nbus = 'apb'\n[pool]\n[sensor]",
    ];
    shipped.map(|path| std::fs::read_to_string(path).unwrap()).chain(corners.map(String::from)).collect()
}

#[test]
fn every_design_passes_verilators_lint_and_icarus_and_yosys_accept_it() {
    for design in designs() {
        let desk = Desk::new();
        desk.write("design.toml", &design);
        succeed(&mut desk.statsmod("generate design.toml -o out"));
        // A CPU that is not flattened is not ours to check, so only its ports stay.
        if design.contains("flatten = false") {
            let waivers = ["UNUSED", "UNDRIVEN"].map(|rule| format!("/* verilator lint_off {rule} */ ")).concat();
            let ports = desk.shell("sed -n '/^module/,/^);/p' out/statsmod_cpu.v");
            desk.write("out/statsmod_cpu.v", format!("{waivers}(* blackbox *) {ports}endmodule\n"));
        }
        // `hierarchy -check` would refuse a vendor's cell. A CPU's own netlist may have latches and asynchronous resets.
        desk.shell(
            "cd out; verilator --lint-only -Wall *.v; verilator --lint-only -Wall statsmod.v; iverilog -g2001 -o sim *.v
             yosys -q -p 'hierarchy -check -auto-top; proc; check -assert; select -assert-none t:$dlatch t:$adff %u statsmod_cpu %d' *.v
             cc -fsyntax-only -Wall -Werror -x c statsmod.h",
        );
        // Verilator 5.006 has no PROCASSINIT, so its cause is looked for as well.
        assert_eq!(desk.shell("cat out/*.v | grep -E '^ *reg [^;]* = ' | grep -v verilog_backend || true"), "");
        assert_eq!(desk.read("out/statsmod.v").matches("lint_off").count(), 2);
    }
}

#[test]
fn a_station_with_a_window_a_loader_and_either_scan_cell_passes_verilators_lint() {
    let cells =
        "/* verilator lint_off UNUSED */ /* verilator lint_off UNDRIVEN */ /* verilator lint_off DECLFILENAME */
        module BSCANE2 #(parameter JTAG_CHAIN = 1) (output TCK, TDI, SHIFT, SEL, input TDO); endmodule
        module JTAGG (output JTCK, JSHIFT, JCE1, JCE2, JTDI, input JTDO1, JTDO2); endmodule\n";
    let system = "[cpu]\nkind = 'vexriscv'\nown_system = true\n[system]\nwindow = true\nevents = ['a']\n\
        loader.memory = [{ start = 0, bytes = 64 }]";
    for cell in ["bscane2", "jtagg"] {
        let desk = Desk::new();
        desk.write("design.toml", format!("{system}\n[jtag]\ncell = '{cell}'"));
        desk.write("cells.v", cells);
        succeed(&mut desk.statsmod("generate design.toml -o ."));
        desk.shell(
            "for top in station tap; do verilator --lint-only -Wall --top-module statsmod_$top tap/*.v cells.v; done",
        );
        assert!(!desk.read("tap/statsmod_instance.vh").contains("uart"));
    }
}

#[test]
fn the_core_counts_in_icarus_with_no_unknown_bits() {
    let desk = Desk::new();
    desk.write("design.toml", "[core]\nevents = ['a', 'b']\n[table]\nrows = 4\n[pool]\nranges = 1\ncounters = 2");
    succeed(&mut desk.statsmod("generate design.toml -o ."));
    desk.write("bench.v", crate::rig::fixture("icarus.v"));
    // Addresses 0 to 99 in turn, with `b` on the odd ones. Rows start at 10, 30 and 60, and the pool has 20 to 24.
    assert_eq!(
        desk.shell("iverilog -o sim bench.v statsmod.v; vvp sim"),
        "10 5 20 10 30 15 40 20 | 100 50 | 5 48 | 0\n"
    );
}

#[test]
fn the_cpu_that_yosys_writes_for_synthesis_gives_the_same_profile() {
    let desk = Desk::new();
    desk.compile("main.c", &crate::rig::fixture("interrupts.c"));
    succeed(desk.statsmod("generate -o .").arg(repository("bitstreams/sim.toml")));
    let hardware = statsmod_hdl::generate(&flow::default_design(), statsmod_hdl::Target::Simulator);
    let mut sources: Vec<(&str, Vec<u8>)> =
        hardware.files.iter().map(|file| (&*file.name, file.text.clone().into())).collect();
    sources.extend([("statsmod_cpu.v", desk.read("statsmod_cpu.v").into()), ("board.cpp", Model::HARNESS.into())]);
    let program = Program::read(&desk.path("program.elf")).unwrap();
    let flattened = block_on(async {
        let model =
            Model { program: flow::verilate(hardware.top, &sources, &[], &|_| {}).await.unwrap(), clocks_per_bit: 0 };
        let mut device = Device::open(link::simulated(&model, &Default::default()).unwrap()).await.unwrap();
        let options = run::Options::for_functions(program.functions().into());
        run::profile(&mut device, &program, &options, &mut |_| {}, &Default::default()).await.unwrap()
    });
    assert_eq!(flattened, desk.profile("program.elf"));
}

#[test]
fn the_files_made_from_the_register_description_are_current() {
    let header = publish::c_header_for(&flow::default_design().description());
    for (path, text) in [("docs/registers.md", publish::manual_page()), ("firmware/statsmod.h", header)] {
        if std::env::var_os("STATSMOD_BLESS").is_some() {
            std::fs::write(repository(path), &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(repository(path)).unwrap() == text,
            "{path} is stale; run with STATSMOD_BLESS=1"
        );
    }
}
