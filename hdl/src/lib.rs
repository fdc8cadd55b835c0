//! Generates statsmod's hardware as Verilog. It is the only crate that knows rust-hdl.
//!
//! ```
//! use statsmod_hdl::{Target, generate};
//!
//! let design = statsmod_spec::Design::parse("[table]\nrows = 64").unwrap();
//! let hardware = generate(&design, Target::Board);
//! assert!(hardware.files[0].text.contains("module statsmod ("));
//! ```
#![warn(missing_docs)]
// A kernel may hold only assignments, `if`, `match` and counted loops, with no `let` and no calls.
#![allow(clippy::needless_range_loop, clippy::assign_op_pattern, clippy::collapsible_else_if)]

mod attach;
pub mod board;
mod bound;
mod bus;
mod core;
mod cpu;
mod emit;
mod ethernet;
mod ip;
mod leon2;
mod link;
mod listener;
mod loader;
mod map;
pub mod parts;
pub mod player;
mod primitives;
mod profiler;
mod soc;
mod station;
mod tap;
mod tick;
mod witness;

#[doc(hidden)]
pub use cpu::CpuWrapper as Hookup;
pub use cpu::{CpuWrapper, Reach};

use core::Gating;
use emit::Library;
use statsmod_spec::design::{CpuKind, Ethernet, SlaveBus, Wiring};
use statsmod_spec::registers::FORMAT_VERSION;
use statsmod_spec::{Description, Design};

/// Where the hardware will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An FPGA, in Verilog that any tool reads.
    Board,
    /// The FPGA that `[board]` names. RGMII's pins go through its vendor's cells.
    Bitstream,
    /// A simulator. The SoC gains ports that pass the link's bytes whole and show the CPU's bus.
    Simulator,
}

/// A generated file.
#[derive(Clone, Debug)]
pub struct File {
    /// Its name, with no folder.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// A design's Verilog.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// The first is `statsmod.v`, which holds the core and needs no other.
    pub files: Vec<File>,
    /// The outermost module.
    pub top: &'static str,
    /// How the files reach a CPU, whose own Verilog is not among them.
    pub cpu: Option<CpuWrapper>,
}

/// Generates a design that has no custom CPU.
///
/// # Panics
/// If it has one. Use [`generate_wired`] for that.
pub fn generate(design: &Design, target: Target) -> Hardware {
    generate_wired(design, &Wiring::default(), target)
}

/// Generates any design. `wiring` comes from [`Design::wire`].
pub fn generate_wired(design: &Design, wiring: &Wiring, target: Target) -> Hardware {
    let description = design.description();
    let mut library = Library::default();
    let mut file = |top: &str, block: &dyn primitives::Block, about: Vec<String>| {
        library.add(top, block);
        File { name: format!("{top}.v"), text: library.file(&[heading(&description), about].concat()) }
    };
    let gating = if target == Target::Simulator && design.soc.is_some() { Gating::CallTree } else { Gating::None };
    let mut files = vec![file("statsmod", &*profiler::Profiler::block(&description, gating), about_core(&description))];
    let (mut top, mut wrapper) = ("statsmod", None);
    let uart = design.uart.map(|uart| format!("The UART runs at {} baud from {} Hz.", uart.baud, design.clock_hz));
    let jtag = design.jtag.map(|_| match link::Link::scan_register(design, target) {
        Some((_, user)) => {
            format!("It answers on JTAG's user register {user}. TCK crosses at the registers named crossing_*.")
        }
        None => "It has no JTAG here. A bitstream has, and so has Verilog for a design that sets jtag.cell.".into(),
    });
    let links: Vec<String> =
        uart.into_iter().chain(design.ethernet.iter().flat_map(about_ethernet)).chain(jtag).collect();
    let with_links = |about: &str| [vec![about.into()], links.clone()].concat();
    if let (Some(cpu), Some(size)) = (&design.cpu, design.soc) {
        let (processor, reach) = cpu::build(design, cpu, wiring);
        (top, wrapper) = ("statsmod_soc", Some(reach));
        let about = "`statsmod_soc` is the reference SoC. It needs statsmod.v and statsmod_cpu.v.";
        let soc = soc::Soc::new(design, size, processor, target, false);
        files.push(file(top, &soc, with_links(about)));
    } else if let Some(cpu) = design.cpu.as_ref().filter(|cpu| cpu.is_only_tapped()) {
        top = bound::STATION;
        let (tap, station) = (tap::AnyTap::for_station(design, cpu, wiring), station::Station::new(design, target));
        let about = "`statsmod_station` is the core and the link, for statsmod_instance.vh. It needs statsmod.v.";
        files.push(file(top, &station, with_links(about)));
        let about = "`statsmod_tap` listens to the CPU, for statsmod_instance.vh and statsmod_bind.sv.";
        files.push(file(bound::TAP, &tap, vec![about.into()]));
        files.extend(bound::files(design, wiring, &tap, &station, &heading(&description)));
    } else if let Some(cpu) = design.cpu.as_ref().filter(|cpu| cpu.kind == CpuKind::Custom) {
        let (block, around) = attach::Attach::new(design, cpu, wiring, target);
        let about = "`statsmod_attach` is the tap, the core and the link, for statsmod_top.v. It needs statsmod.v.";
        files.push(file(attach::Attach::MODULE, &block, with_links(about)));
        (top, wrapper) = (around.module, Some(around));
    } else if design.cpu.as_ref().is_some_and(|cpu| cpu.kind == CpuKind::Leon2) {
        top = leon2::Profiler::MODULE;
        let about = "`statsmod_leon2` is the tap, the core and the link, for statsmod_proc.vhd. It needs statsmod.v.";
        let profiler = leon2::Profiler::new(design, target);
        files.push(file(top, &profiler, with_links(about)));
        files.push(leon2::wrapper(&profiler, &heading(&description)));
    } else if !links.is_empty() || design.core.bus.is_some() {
        top = "statsmod_station";
        let about = "`statsmod_station` is the core with its link, its bus slave, or both. It needs statsmod.v.";
        files.push(file(top, &station::Station::new(design, target), with_links(about)));
    }
    Hardware { files, top, cpu: wrapper }
}

/// The further files that make `hardware` an IP block for Vivado, if the design has an AXI4-Lite slave and no CPU whose
/// inner signals are needed.
pub fn package_for_vivado(design: &Design, wiring: &Wiring, hardware: &Hardware) -> Vec<File> {
    let is_reachable =
        design.cpu.as_ref().is_none_or(|cpu| !cpu.ports.is_empty() && cpu.ports.keys().all(|name| !name.contains('.')));
    match design.core.bus {
        Some(SlaveBus::Axi4Lite) if is_reachable => {
            ip::files(design, wiring, hardware, &heading(&design.description()))
        }
        _ => Vec::new(),
    }
}

/// Generates a reference SoC for a simulator that runs its cores apart. The first file holds the module [`LISTENER`],
/// which is one core, and the second the SoC without it.
///
/// # Panics
/// If the design has no SoC.
pub fn generate_split(design: &Design, wiring: &Wiring) -> Hardware {
    let (cpu, size) = design.cpu.as_ref().zip(design.soc).expect("the design has a SoC");
    let (processor, wrapper) = cpu::build(design, cpu, wiring);
    let (top, soc) = ("statsmod_soc", soc::Soc::new(design, size, processor, Target::Simulator, true));
    let description = Description { cores: design.description().most_cores(), ..design.description() };
    let files = apart(Library::default(), &description, &[(top, &soc)]);
    Hardware { files, top, cpu: Some(wrapper) }
}

/// The name and the width of each signal that a core of `design` takes from one retire port.
pub fn tick_fields(design: &Description) -> Vec<(String, usize)> {
    let one = Description { harts: 1, retire_ports: 1, ..design.clone() };
    emit::ports(&tick::Inputs::new(&one)).into_iter().map(|port| (port.name, port.width)).collect()
}

/// The module that holds one core by itself. Its file has its name.
pub const LISTENER: &str = listener::Listener::MODULE;

/// The listener's file, and one for each of `others`.
fn apart(mut library: Library, design: &Description, others: &[(&str, &dyn primitives::Block)]) -> Vec<File> {
    let listener = listener::Listener::new(design);
    let file = |(top, block): &(&str, &dyn primitives::Block)| {
        library.add(top, *block);
        File { name: format!("{top}.v"), text: library.file(&heading(design)) }
    };
    [(LISTENER, &listener as &dyn primitives::Block)].iter().chain(others).map(file).collect()
}

fn heading(design: &Description) -> Vec<String> {
    vec![
        format!(
            "Generated by statsmod {} from the design \"{}\". Do not edit.",
            env!("CARGO_PKG_VERSION"),
            design.name
        ),
        "SPDX-License-Identifier: MIT OR Apache-2.0".into(),
        String::new(),
    ]
}

fn about_ethernet(ethernet: &Ethernet) -> [String; 2] {
    [
        format!("It answers at {}:{} through the PHY on the ports eth_*.", ethernet.ip, ethernet.port),
        "The PHY's clocks are the exception to what follows. They cross at the registers named crossing_*.".into(),
    ]
}

fn about_core(design: &Description) -> Vec<String> {
    let mut lines = vec![
        format!("`statsmod` counts events by address range. Its registers are format version {FORMAT_VERSION}."),
        format!("It has {} lanes of {} bits.", design.lanes, design.counter_bits),
    ];
    lines.extend(design.table.map(|table| format!("Its table has {} rows.", table.rows)));
    lines
        .extend(design.pool.map(|pool| format!("Its pool has {} ranges and {} counters.", pool.ranges, pool.counters)));
    lines.extend(
        [
            "",
            "valid       The CPU is running, so pc and events describe this clock.",
            "pc          The address that owns this clock.",
            "context_id  The running process, if the design has contexts.",
            "events      One bit for each event, listed below.",
            "halt        Stops the count before this clock. Tie it to 0 if unused.",
            "busy        The core is clearing or counting. It may be left open.",
            "armed       It is counting, or waiting for its trigger. It may be left open.",
            "bus_*       The register port; statsmod.h names the addresses. Raise bus_start for one clock",
            "            and hold the other inputs until bus_done, which comes with bus_read_data.",
        ]
        .map(String::from),
    );
    lines.extend(
        design
            .flow
            .then(|| "flow        Calls, returns and traps, as STATSMOD_FLOW_*. --inside and --calls need it.".into()),
    );
    lines.extend(
        design.contexts.map(|_| "mode        The STATSMOD_MODE_* of the instruction that owns this clock.".into()),
    );
    lines
        .extend(design.regions.then(|| "mark        A STATSMOD_MARKER_* for one clock. Tie it to 0 if unused.".into()));
    lines.extend(
        design.sensor.map(|_| "i2c_*       The sensor's two lines, and for each, whether to pull it low.".into()),
    );
    let for_tasks = [
        "store_*     A store: its STATSMOD_STORE_SIZE_* or else 0, its address in bytes, and its value from bit 0.",
        "irq_lines   The lines that ask for an interrupt. Tie this and the next two to 0 if unused.",
        "irq_taken   With an interrupt in flow, 1 more than its line's bit.",
        "irq_masked  Interrupts are off.",
    ];
    lines.extend(design.tasks.iter().flat_map(|_| for_tasks.map(String::from)));
    let for_data = [
        "data_address  The first byte of the access that this clock's loads, stores, data misses and stalls belong to.",
        "moves_stack   A new stack pointer is worked out, and data_address is that. Tie it to 0 if unused.",
    ];
    lines.extend(design.data.iter().flat_map(|_| for_data.map(String::from)));
    lines.extend(design.wide.then(|| "*_high      Bits 63:32 of pc, and of any data_address.".into()));
    let (harts, ports) = (design.harts, design.retire_ports);
    let for_several = [
        (harts * ports > 1, format!("tick_N_*    The CPU's signals above, for retire port N % {ports} of hart N / {ports}.")),
        (harts > 1, "bus_address Its bits from 24 up choose the hart.".into()),
        (ports > 1, "            Port 0 is the oldest instruction, and owns the clock. Another is valid only as one retires there.".into()),
        (ports > 1, format!("fast_clk    At least {ports} times as fast as clk, with a rising edge at each of that one's.")),
    ];
    lines.extend(for_several.into_iter().filter_map(|(is_there, line)| is_there.then_some(line)));
    lines.push(String::new());
    lines
        .extend(design.events.iter().enumerate().map(|(bit, name)| format!("{:<11} {name}", format!("events[{bit}]"))));
    lines
}
