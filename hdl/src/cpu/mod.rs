//! CPUs as the reference SoC sees them: one bus master and one tap.

mod axi;
mod bridges;
mod custom;
mod leon2;
mod stub;
mod vexriscv;
mod wrapper;

pub(crate) use wrapper::hierarchical;
pub use wrapper::{CpuWrapper, Reach};

use crate::primitives::*;
use crate::tap::Seen;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, Wiring};

/// The SoC's bus, from the CPU's side. A request holds until the clock in which `ack` is high.
#[derive(Nets, Default)]
pub(crate) struct BusMaster {
    pub request: OutputBit,
    pub write: OutputBit,
    /// In words.
    pub address: Output<30>,
    pub select: Output<4>,
    pub write_data: Output<32>,
    pub ack: InputBit,
    pub read_data: Input<32>,
}

/// The ports that every CPU's block has.
#[derive(Nets, Default)]
pub(crate) struct Socket {
    /// The CPU's reset.
    pub held: InputBit,
    /// Each hart's.
    pub entry: Vec<Input<32>>,
    pub timer_interrupt: InputBit,
    pub software_interrupt: InputBit,
    pub bus: BusMaster,
    /// For each retire port of each hart.
    pub seen: Vec<Seen>,
}

/// The block for the SoC's socket, and how it reaches into the CPU's own Verilog.
pub(crate) fn build(design: &Design, cpu: &Cpu, wiring: &Wiring) -> (Box<dyn Block>, CpuWrapper) {
    match cpu.kind {
        CpuKind::Vexriscv => {
            let (block, wrapper) = vexriscv::build(&design.description(), cpu);
            (Box::new(block), wrapper)
        }
        CpuKind::Leon2 => (Box::new(leon2::Leon2::new(design.tasks.is_some())), leon2::wrapper(design.tasks.is_some())),
        CpuKind::Custom => {
            let (block, wrapper) = custom::build(design, cpu, wiring);
            (Box::new(block), wrapper)
        }
    }
}
