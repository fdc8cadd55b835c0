//! The PHY's pins on each kind of top module, as other tools see them.

use crate::rig::{Desk, succeed};
use statsmod::Design;
use statsmod_hdl::Target;

const SYSTEM: &str = "[cpu]\nsources = ['system.v']\ntop = 'system'\nreset = 'rst'\npc = 'pc'\nretire = '!rst'\n";

fn system(more_port: &str) -> String {
    format!(
        "module system(input clk, rst, {more_port}, output reg [31:0] pc); always @(posedge clk) pc <= pc + 4; endmodule"
    )
}

/// The ports of `top` with `eth_` in their names, as Yosys reads them from `out`.
fn pins(desk: &Desk, top: &str) -> Vec<String> {
    desk.shell(&format!(
        "cd out; verilator --lint-only -Wall *.v; iverilog -g2001 -o sim *.v
         yosys -q -p 'hierarchy -check -top {top}; proc; check -assert; select -assert-none t:$dlatch t:$adff;
             tee -q -o ../ports portlist {top}' *.v"
    ));
    let mut pins: Vec<String> =
        desk.read("ports").lines().filter(|line| line.contains("eth_")).map(Into::into).collect();
    pins.sort();
    pins
}

fn expected(phy: &str, prefix: &str) -> Vec<String> {
    let tx_clk = if phy == "mii" { "input" } else { "output" };
    let mut pins = [
        ("input", 0, "rx_clk"),
        ("input", 0, "rx_valid"),
        ("input", 3, "rx_data"),
        (tx_clk, 0, "tx_clk"),
        ("output", 0, "tx_enable"),
        ("output", 3, "tx_data"),
    ]
    .map(|(direction, top, name)| format!("{direction} [{top}:0] {prefix}eth_{name}"));
    pins.sort();
    pins.into()
}

#[test]
fn every_top_module_has_the_pins_and_passes_the_lint() {
    for phy in ["mii", "rgmii"] {
        for (top, design) in [
            ("statsmod_station", ""),
            ("statsmod_station", "[core]\nbus = 'apb'\n[uart]\n[console]\n"),
            ("statsmod_soc", "[cpu]\nkind = 'vexriscv'\n[soc]\nram_kib = 32\n"),
            ("statsmod_leon2", "[cpu]\nkind = 'leon2'\n"),
            ("statsmod_top", SYSTEM),
        ] {
            let desk = Desk::new();
            desk.write("system.v", system("input spare"));
            desk.write("design.toml", format!("{design}[table]\nrows = 4\n[ethernet]\nphy = '{phy}'"));
            succeed(&mut desk.statsmod("generate design.toml -o out"));
            assert_eq!(pins(&desk, top), expected(phy, ""), "{top}");
            if top == "statsmod_leon2" {
                let vhdl = desk.read("out/statsmod_proc.vhd").split_whitespace().collect::<Vec<_>>().join(" ");
                for pin in expected(phy, "") {
                    let (direction, name) = (pin.split("put").next().unwrap(), pin.rsplit(' ').next().unwrap());
                    let vector = if pin.contains("[3:0]") { "_vector(3 downto 0)" } else { "" };
                    assert_eq!(vhdl.matches(&format!("{name} : {direction} std_logic{vector};")).count(), 2, "{pin}");
                    assert!(vhdl.contains(&format!("{name} => {name},")), "{pin}");
                }
            }
        }
    }
}

#[test]
fn a_system_with_ethernet_of_its_own_keeps_its_names() {
    let desk = Desk::new();
    desk.write("system.v", system("input eth_rx_clk"));
    desk.write("design.toml", format!("{SYSTEM}[table]\nrows = 4\n[ethernet]"));
    succeed(&mut desk.statsmod("generate design.toml -o out"));
    let mut all = [expected("mii", "statsmod_"), vec!["input [0:0] eth_rx_clk".into()]].concat();
    all.sort();
    assert_eq!(pins(&desk, "statsmod_top"), all);
}

#[test]
fn for_a_bitstream_rgmii_goes_through_the_vendors_cells() {
    for (part, library, input, output) in [
        ("LFE5U-25F-6BG381C", "ecp5/cells_bb.v", "IDDRX1F", "ODDRX1F"),
        ("xc7a35ticsg324-1L", "xilinx/cells_xtra.v", "IDDR", "ODDR"),
    ] {
        let board = format!("[board]\npart = '{part}'\noscillator_hz = 25_000_000\nconstraints = 'pins'");
        let on_board = Design::parse(&format!("[cpu]\nkind = 'vexriscv'\n{board}")).unwrap();
        // A station needs no CPU's Verilog.
        let station = Design::parse("[table]\nrows = 4\n[ethernet]\nphy = 'rgmii'").unwrap();
        let design = Design { board: on_board.board, ..station };
        let desk = Desk::new();
        statsmod_hdl::generate(&design, Target::Bitstream)
            .files
            .iter()
            .for_each(|file| desk.write(&file.name, &file.text));
        // Yosys knows the cells' ports and parameters. Only the clock has a pin more on the way out.
        desk.shell(&format!(
            "yosys -q -p 'read_verilog -lib +/{library}; hierarchy -check -top statsmod_station; proc; flatten;
                select -assert-count 5 t:{input}; select -assert-count 6 t:{output}' *.v"
        ));
    }
}
