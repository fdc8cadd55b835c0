//! Zeroes the counters that a RISC-V CPU's reset may leave running, a fixed number of clocks before each program.
//!
//! A program of the host's cannot do that, because the time from its end to the next start is the link's. So the CPU
//! first runs with every read answered by a write to one of the counters, and is then reset again. One that lacks
//! them traps or halts, and that reset ends it.

use crate::primitives::*;
use statsmod_spec::description::Isa;
use statsmod_spec::design;

/// Feeds the CPU the instructions that zero its counters, before each program.
#[derive(LogicBlock, Default)]
pub(super) struct Primer {
    pub start: InputBit,
    pub stop: InputBit,
    /// Of the word that the CPU reads.
    pub address: Input<2>,
    pub word: Output<32>,
    /// From the clock after `start` to that of `done`.
    pub busy: OutputBit,
    /// The CPU is out of reset.
    pub runs: OutputBit,
    pub done: OutputBit,

    /// 1 if a counter has two.
    halves: Fixed,
    length: Fixed,
    left: Reg,
    active: RegBit,
    released: RegBit,
}

impl Primer {
    /// VexRiscv's Linux variants have no counters.
    pub fn of(cpu: Option<&design::Cpu>, soc: design::Soc) -> Option<Self> {
        let cpu = cpu.filter(|cpu| cpu.processor().isa.is_riscv() && !cpu.variant.has_mmu())?;
        // Time for a cache to clear itself, and for some lines to be fetched.
        let length = 2048 + 64 * soc.wait_states as u64;
        let halves = Fixed::of(cpu.processor().isa == Isa::Rv32);
        Some(Self { halves, length: Fixed::of(length), left: Reg::new(value_bits(length)), ..Self::default() })
    }
}

impl Logic for Primer {
    #[hdl_gen]
    fn update(&mut self) {
        // `csrw mcycle, zero`. Bit 21 makes that `minstret`, and bit 27 the high half.
        self.word.next =
            (self.address.val() >> 1 & self.halves.val()) << 27 | (self.address.val() & 1) << 21 | 0xb000_1073_u32;
        self.busy.next = self.active.val();
        self.runs.next = self.released.val();
        self.done.next = self.active.val() && !self.left.val().any();
        // The last clocks are the second reset.
        self.released.next = self.active.val() && self.left.val() >= 32;
        if self.stop.val() || self.done.val() {
            self.active.next = false;
        } else if self.active.val() {
            self.left.next = self.left.val() - 1;
        } else if self.start.val() {
            self.active.next = true;
            self.left.next = self.length.val();
        }
    }
}
