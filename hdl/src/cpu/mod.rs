//! CPUs as the reference SoC sees them: one bus master and one tap.

mod custom;
mod hookup;
mod leon2;
mod vexriscv;

pub use hookup::{Hookup, Reach};

use crate::primitives::*;
use crate::tap::Sample;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, Wiring};

/// The SoC's bus, from the CPU's side. A request holds until the clock in which `ack` is high.
#[derive(LogicBlock, Default)]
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
bundle!(BusMaster);

/// The ports that every CPU's block has.
#[derive(LogicBlock, Default)]
pub(crate) struct Socket {
    /// The CPU's reset.
    pub held: InputBit,
    pub entry: Input<32>,
    pub timer_interrupt: InputBit,
    pub bus: BusMaster,
    pub sample: Sample,
}
bundle!(Socket);

/// The block for the SoC's socket, and how it reaches into the CPU's own Verilog.
pub(crate) fn build(design: &Design, cpu: &Cpu, wiring: &Wiring) -> (Box<dyn Block>, Hookup) {
    match cpu.kind {
        CpuKind::Vexriscv => {
            let (block, hookup) = vexriscv::build(&design.description(), cpu);
            (Box::new(block), hookup)
        }
        CpuKind::Leon2 => (Box::new(leon2::Leon2::new()), leon2::hookup()),
        CpuKind::Custom => {
            let (block, hookup) = custom::build(design, cpu, wiring);
            (Box::new(block), hookup)
        }
    }
}
