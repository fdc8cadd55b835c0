//! The `[cpu]` section.

use super::{Expression, Variant};
use crate::description::{Isa, Processor};
use crate::events;
use indexmap::IndexMap;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Where a CPU's tap comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CpuKind {
    /// VexRiscv, in one of its [`Variant`]s.
    Vexriscv,
    /// LEON2, through our VHDL wrapper.
    Leon2,
    /// Any Verilog, with the tap that the other keys describe.
    #[default]
    Custom,
}

/// The protocol of a CPU's bus masters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MasterBus {
    /// Classic Wishbone.
    Wishbone,
    /// PicoRV32's `valid`, `ready`, `addr`, `wdata`, `wstrb` and `rdata`.
    Native,
    /// The Open Bus Interface, as Ibex and the CORE-V CPUs have it.
    Obi,
    /// AMBA AXI4 or AXI4-Lite, with 32 to 256 bits of data.
    #[serde(alias = "axi4-lite")]
    Axi4,
}

/// The value of a parameter or a generic.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a parameter must be a number, true, false or a string")]
#[non_exhaustive]
pub enum Parameter {
    /// 0 or more.
    Whole(u64),
    /// Less than 0.
    Negative(i64),
    /// With a fraction.
    Real(f64),
    /// `true` or `false`.
    Truth(bool),
    /// As the CPU's own language writes it.
    Written(String),
}

/// A file of the user's, or one of a pinned package, written `package:file`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Source {
    /// Relative to the design file.
    File(PathBuf),
    /// The package's short name, and a path in its folder of sources.
    Packaged(String, String),
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        match text.split_once(':') {
            Some((package, file)) if package.len() > 1 && !package.contains(['/', '\\']) => {
                Self::Packaged(package.to_lowercase(), file.into())
            }
            _ => Self::File(text.replace('\\', "/").into()),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Packaged(package, file) => write!(f, "{package}:{file}"),
        }
    }
}

/// A further instruction that may retire in the same clock, after those before it. Its keys are as in [`Cpu`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Cpu` explains them")]
pub struct Channel {
    pub pc: Expression,
    pub retire: Expression,
    pub instruction: Option<Expression>,
    pub next_pc: Option<Expression>,
    pub data_address: Option<Expression>,
}

/// `docs/adding-a-cpu.md` explains the keys. Most are for a custom CPU.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cpu {
    /// Which tap.
    pub kind: CpuKind,
    /// Which VexRiscv.
    pub variant: Variant,
    /// It stays in the user's own system, so only the files that go beside it are generated.
    pub own_system: bool,
    /// The Verilog, SystemVerilog or VHDL, lists of such files, and any files that they read.
    pub sources: Vec<Source>,
    /// For a CPU whose sources cannot be read: the width of each output that the other keys name.
    pub ports: BTreeMap<String, usize>,
    /// The folders in which `include` looks.
    pub include_dirs: Vec<Source>,
    /// Folders with a file for each module or package, under its name.
    pub library_dirs: Vec<Source>,
    /// The folders that a file list means by `$NAME`.
    pub variables: BTreeMap<String, Source>,
    /// The files of each VHDL library but `work`.
    pub libraries: IndexMap<String, Vec<Source>>,
    /// 1993 or 2008, which is the default.
    pub vhdl_standard: Option<u32>,
    /// Its name in reports. The default is `top`.
    pub name: Option<String>,
    /// Its instruction set. The default is RV32.
    pub isa: Option<Isa>,
    /// Its top module.
    pub top: Option<String>,
    /// With `false` the simulated board is built from the sources as they are, which suits a large CPU.
    pub flatten: Option<bool>,
    /// What the paths of each hart's signals start with. The clock and the reset are shared.
    pub harts: Vec<String>,
    /// It translates addresses outside machine mode.
    pub mmu: bool,
    /// Macros, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The parameters of the top module that are whole numbers.
    #[serde(skip)]
    pub parameters: BTreeMap<String, u64>,
    /// Its other parameters. A design file has both kinds under `parameters`.
    #[serde(rename = "parameters")]
    pub other_parameters: BTreeMap<String, Parameter>,
    /// Inputs to hold at a value. In the reference SoC the others are held at 0.
    pub tie: BTreeMap<String, u64>,
    /// The clock's port, or outside the reference SoC any signal. The default is `clk`.
    pub clock: Option<String>,
    /// The reset, named as the clock is, after a `!` if it is active low.
    pub reset: Option<String>,
    /// The port that takes the first address.
    pub entry: Option<String>,
    /// The first address of a CPU with no such port. The default is 0.
    pub boot: Option<u32>,
    /// The port for the SoC's timer, or one bit of a port.
    pub timer_interrupt: Option<String>,
    /// The same for the CLINT's software interrupt.
    pub software_interrupt: Option<String>,
    /// With this the CPU goes into the reference SoC. Without it, `top` is a whole system.
    pub bus: Option<MasterBus>,
    /// What the port names of each master start with, the most urgent first.
    pub masters: Vec<String>,
    /// The output of a whole system that carries its console.
    pub console: Option<String>,
    /// What the names of the RVFI signals start with. It replaces the next eight.
    pub rvfi: Option<String>,
    /// How many channels those signals have, the oldest instruction's in their lowest bits. The default is 1.
    pub rvfi_channels: Option<usize>,
    /// The address of the instruction that retires.
    pub pc: Option<Expression>,
    /// How many low bits `pc` leaves out. A `pc` that is not 32 bits wide needs it.
    pub pc_shift: Option<usize>,
    /// An instruction retires.
    pub retire: Option<Expression>,
    /// `pc` is that of the next instruction to retire, so it owns this clock.
    pub pc_valid: Option<Expression>,
    /// The address of the instruction after the one that retires.
    pub next_pc: Option<Expression>,
    /// A trap is taken.
    pub trap: Option<Expression>,
    /// That trap is an interrupt.
    pub interrupt: Option<Expression>,
    /// The word of the instruction that retires.
    pub instruction: Option<Expression>,
    /// That instruction is a compressed one, which `instruction` shows in its long form.
    pub compressed: Option<Expression>,
    /// The number of the running process.
    pub context: Option<Expression>,
    /// 0 in user mode, 1 in the kernel and 3 in machine mode, which is the default.
    pub privilege: Option<Expression>,
    /// A store is made.
    pub store: Option<Expression>,
    /// Bit n says that it writes byte n of `store_data`.
    pub store_mask: Option<Expression>,
    /// Its address, in bytes.
    pub store_address: Option<Expression>,
    /// Its value.
    pub store_data: Option<Expression>,
    /// Interrupts are enabled.
    pub interrupts_on: Option<Expression>,
    /// The first byte of the access that a clock's loads, stores, data misses and their stalls belong to.
    pub data_address: Option<Expression>,
    /// The instruction that retires writes the stack pointer.
    pub moves_stack: Option<Expression>,
    /// What it writes there.
    pub stack_pointer: Option<Expression>,
    /// An interrupt from inside the CPU may yet end a loop or a `wfi`.
    pub may_wake: Option<Expression>,
    /// The hart waits for the bus that it shares with the others.
    pub bus_request: Option<Expression>,
    /// A clock in which nothing retires has only the first of its stalls, in the order of `[events]`, and any other has none.
    pub exclusive_stalls: bool,
    /// The further instructions that may retire in a clock.
    pub channel: Vec<Channel>,
}

impl Cpu {
    /// How many instructions a hart can retire in one clock.
    pub fn retire_ports(&self) -> usize {
        self.rvfi_channels.unwrap_or(1 + self.channel.len())
    }

    /// Whether its tap is told where each instruction goes.
    pub fn shows_next_pc(&self) -> bool {
        self.rvfi.is_some() || self.next_pc.is_some()
    }

    /// Whether Yosys makes one module of it.
    pub fn is_flattened(&self) -> bool {
        self.flatten.unwrap_or(true)
    }

    /// Moves the whole numbers to [`Cpu::parameters`].
    pub(super) fn sort_parameters(&mut self) {
        self.other_parameters.retain(|name, value| {
            let Parameter::Whole(number) = value else { return true };
            self.parameters.insert(name.clone(), *number);
            false
        });
    }

    /// Its parameters of every type.
    pub fn all_parameters(&self) -> BTreeMap<String, Parameter> {
        let whole = self.parameters.iter().map(|(name, value)| (name.clone(), Parameter::Whole(*value)));
        whole.chain(self.other_parameters.clone()).collect()
    }

    /// Whether its tap sees the word of each instruction that retires.
    pub fn shows_words(&self) -> bool {
        self.kind != CpuKind::Custom || self.rvfi.is_some() || self.instruction.is_some()
    }

    /// Whether its tap can give the address of each load and store.
    pub fn shows_data(&self) -> bool {
        match self.kind {
            CpuKind::Vexriscv => self.variant.caches_data(),
            CpuKind::Leon2 => false,
            CpuKind::Custom => self.rvfi.is_some() || self.data_address.is_some(),
        }
    }

    /// The register of VexRiscv that `context` names, and its width.
    pub fn ready_context(&self) -> Option<(&'static str, usize)> {
        let is_named = |(name, _): &(&str, usize)| self.context == Some(Expression::Signal((*name).into(), None));
        self.variant.contexts().iter().copied().find(is_named)
    }

    /// Whether it goes into the reference SoC.
    pub fn has_soc(&self) -> bool {
        match self.kind {
            CpuKind::Vexriscv => !self.own_system && self.variant.fits_the_soc(),
            CpuKind::Leon2 => !self.sources.is_empty(),
            CpuKind::Custom => self.bus.is_some(),
        }
    }

    /// Whether all that is generated for it is what goes beside it in the user's own system.
    pub fn is_only_tapped(&self) -> bool {
        self.own_system || self.kind == CpuKind::Vexriscv && !self.has_soc()
    }

    /// Whether it only names the signals of a waveform, and so has no Verilog to build.
    pub fn is_only_watched(&self) -> bool {
        let has_a_tap = self.rvfi.is_some() || self.pc.is_some();
        self.kind == CpuKind::Custom && has_a_tap && self.sources.is_empty() && self.top.is_none() && self.bus.is_none()
    }

    /// The events that its tap gives unasked, in bit order.
    pub fn events(&self) -> Vec<String> {
        let names = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        match self.kind {
            CpuKind::Vexriscv => {
                let all = events::vexriscv_names().into_iter();
                all.filter(|name| !self.variant.lacks().contains(&name.as_str())).collect()
            }
            CpuKind::Leon2 => events::leon2_names(),
            CpuKind::Custom => {
                let groups: [(bool, &[&str]); 7] = [
                    (true, &["cycles", "instructions"]),
                    (self.shows_words(), &["loads", "stores"]),
                    (self.shows_next_pc(), &["branches_taken"]),
                    (self.rvfi.is_some() || self.trap.is_some(), &["traps"]),
                    (self.bus.is_some() && self.harts.len() < 2, &["bus_busy", "bus_reads", "bus_writes"]),
                    (self.retire_ports() > 1, &[events::DUAL]),
                    (self.bus_request.is_some(), &[events::CONTENTION]),
                ];
                groups.into_iter().filter(|group| group.0).flat_map(|group| -> Vec<String> { names(group.1) }).collect()
            }
        }
    }

    /// Its name and instruction set.
    pub fn processor(&self) -> Processor {
        let (name, isa) = match self.kind {
            CpuKind::Vexriscv => ("VexRiscv", Isa::Rv32),
            CpuKind::Leon2 => ("LEON2", Isa::Sparc),
            CpuKind::Custom => {
                (self.name.as_deref().or(self.top.as_deref()).unwrap_or("CPU"), self.isa.unwrap_or(Isa::Rv32))
            }
        };
        Processor { name: name.into(), isa }
    }

    /// Whether it runs compressed instructions, if it is a CPU that statsmod installs.
    pub fn runs_compressed(&self) -> Option<bool> {
        match (self.kind, self.top.as_deref()) {
            (CpuKind::Vexriscv, _) => Some(self.variant == Variant::Imac),
            (CpuKind::Custom, Some("picorv32")) if matches!(self.sources[..], [Source::Packaged(..)]) => {
                Some(self.parameters.get("COMPRESSED_ISA").is_some_and(|on| *on != 0))
            }
            _ => None,
        }
    }

    /// Where a custom CPU in the reference SoC starts, if it cannot be told.
    pub fn boot_address(&self) -> Option<u32> {
        (self.bus.is_some() && self.entry.is_none()).then(|| self.boot.unwrap_or(0))
    }
}
