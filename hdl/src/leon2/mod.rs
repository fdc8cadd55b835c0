//! What goes into a user's own LEON2 system: the VHDL wrapper, and the Verilog module inside it.

pub(crate) mod boot;

use crate::ethernet::Pins;
use crate::primitives::*;
use crate::station::Station;
use crate::tap::leon2::{Leon2Tap, Signals};
use crate::{File, Target, emit};
use statsmod_spec::Design;

/// `statsmod_proc.vhd` for `profiler`, under a comment of the given lines.
pub(crate) fn wrapper(profiler: &Profiler, heading: &[String]) -> File {
    let comment: String = heading.iter().map(|line| format!("-- {line}").trim_end().to_owned() + "\n").collect();
    let (mut declared, mut connected) = (Vec::new(), Vec::new());
    let mut outer = Vec::new();
    for pin in emit::ports(profiler) {
        let (name, direction) = (&pin.name, if pin.is_input { "in " } else { "out" });
        let source = match name.as_str() {
            "cpu_store_address" => "master.haddr",
            "cpu_store_size" => "master.hsize",
            "cpu_store_data" => "master.hwdata",
            _ if name.starts_with("eth_") => name,
            _ => continue,
        };
        let vector = if pin.width > 1 { format!("_vector({} downto 0)", pin.width - 1) } else { String::new() };
        declared.push(format!("{name:<15} : {direction} std_logic{vector};"));
        outer.extend(declared.last().filter(|_| source == name).cloned());
        connected.push(format!("{name:<15} => {source},"));
    }
    // The ports that only some designs have take the place of each of these comments, at its indent.
    let expand = |line: &str| {
        let (indent, lines) = match line.split_once("-- Optional ") {
            Some((indent, "pins")) => (indent, outer.as_slice()),
            Some((indent, "ports")) => (indent, declared.as_slice()),
            Some((indent, "connections")) => (indent, connected.as_slice()),
            _ => return format!("{line}\n"),
        };
        lines.iter().map(|line| format!("{indent}{line}\n")).collect()
    };
    let text: String = include_str!("statsmod_proc.vhd").lines().map(expand).collect();
    File { name: "statsmod_proc.vhd".into(), text: comment + &text }
}

/// But for the PHY's pins and the stores, its ports are the same in every design, because the wrapper declares them
/// too. Without a bus slave `prdata` reads 0.
#[derive(LogicBlock, Default)]
pub(crate) struct Profiler {
    cpu: Signals<{ role::INPUT }>,
    uart_rx: InputBit,
    uart_tx: OutputBit,
    console_rx: InputBit,
    eth: Optional<Pins>,
    psel: InputBit,
    penable: InputBit,
    pwrite: InputBit,
    paddr: Input<32>,
    pwdata: Input<32>,
    prdata: Output<32>,

    tap: Leon2Tap,
    station: Station,
}

impl Profiler {
    pub const MODULE: &str = "statsmod_leon2";

    pub fn new(design: &Design, target: Target) -> Self {
        Self {
            cpu: Signals::of(design.tasks.is_some()),
            eth: Pins::of(design),
            tap: Leon2Tap::new(design.tasks.is_some()),
            station: Station::new(design, target),
            ..Self::default()
        }
    }
}

impl Logic for Profiler {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::join(&mut self.tap.cpu, &mut self.cpu);
        Bundles::link(&mut self.station.tick[0], &mut self.tap.seen.tick);
        self.station.retired.next = self.tap.seen.retired.val();
        self.station.word.next = self.tap.seen.word.val();
        self.station.uart_rx.next = self.uart_rx.val();
        self.uart_tx.next = self.station.uart_tx.val();
        self.station.console_rx.next = self.console_rx.val();
        Bundles::join(&mut self.eth, &mut self.station.eth);
        self.station.apb.psel.next = self.psel.val();
        self.station.apb.penable.next = self.penable.val();
        self.station.apb.pwrite.next = self.pwrite.val();
        self.station.apb.paddr.low = self.paddr.val();
        self.station.apb.pwdata.next = self.pwdata.val();
        self.prdata.next = self.station.apb.prdata.val();
    }
}
