//! The core's register port, and the windows through which each block sees its own registers.

use crate::primitives::*;
use statsmod_spec::Description;
use statsmod_spec::registers::{command, core_reg};

/// The register port. The master raises `start` for one clock and holds the rest until `done`,
/// which is high for one clock and comes with `read_data`.
#[derive(Nets, Default)]
pub(crate) struct RegisterPort {
    pub start: InputBit,
    pub write: InputBit,
    pub address: Input<24>,
    pub write_data: Input<32>,
    pub done: OutputBit,
    pub read_data: Output<64>,
}

impl RegisterPort {
    /// The hart's number stands above the register's.
    pub fn of_harts(design: &Description) -> Self {
        Self { address: Input::default().widened(design.hart_bits()), ..Self::default() }
    }
}

/// The master's half of a [`RegisterPort`].
#[derive(Nets, Default)]
pub(super) struct Access {
    pub start: Flag,
    pub write: Flag,
    pub address: Field<24>,
    pub write_data: Field<32>,
}

/// Ends each access. That takes two clocks, or for a count in a RAM, as long as its block needs.
#[derive(LogicBlock, Default)]
pub(super) struct Port {
    pub bus: RegisterPort,
    pub access: Bundle<OUTPUT, Access>,
    /// The access reads a count in a RAM, and `fetched` will end it.
    pub is_slow: InputBit,
    pub fetched: InputBit,
    /// One from each block. Each is 0 unless it is being read, so an OR makes the answer.
    pub value: Vec<Input<64>>,
    /// The command that freezes the pool's counts. It has a register of its own, because all of them wait for it.
    pub snapshot: OutputBit,

    started: RegBit,
    done: RegBit,
    all: Wire<64>,
    read_data: Pipe<64>,
    snapshot1: RegBit,
}

impl Port {
    pub fn new(blocks: usize) -> Self {
        Self { value: many(blocks, |_| Input::default()), ..Self::default() }
    }
}

impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        self.access.start.next = self.bus.start.val();
        self.access.write.next = self.bus.write.val();
        self.access.address.next = self.bus.address.val();
        self.access.write_data.next = self.bus.write_data.val();
        self.bus.done.next = self.done.val();
        self.bus.read_data.next = self.read_data.val();
        self.started.next = self.bus.start.val() && !self.is_slow.val();
        self.done.next = self.started.val() || self.fetched.val();
        self.all.next = 0.into();
        for i in 0..self.value.len() {
            self.all.next = self.all.val() | self.value[i].val();
        }
        if self.started.val() || self.fetched.val() {
            self.read_data.next = self.all.val();
        }
        self.snapshot.next = self.snapshot1.val();
        self.snapshot1.next = self.bus.start.val()
            && self.bus.write.val()
            && self.bus.address.val() == core_reg::COMMAND
            && self.bus.write_data.val().get_bits::<3>(0) == command::SNAPSHOT;
    }
}

/// Picks out the accesses to one block of addresses. The first clock of a write decodes it, and the second acts on it.
#[derive(LogicBlock, Default)]
pub(super) struct Window {
    pub access: Bundle<INPUT, Access>,
    /// The address is in the window, whether or not an access is under way.
    pub addressed: OutputBit,
    /// The first clock of any access to it.
    pub read: OutputBit,
    /// The second clock of a write to it.
    pub write: OutputBit,
    /// The address's low bits.
    pub index: Output,
    pub data: Output<32>,

    base: Fixed,
    span: Fixed,
    writing: RegBit,
}

impl Window {
    /// It has the addresses that differ from `base` only in their low `span` bits, and looks at `index_bits` of those.
    pub fn new(base: u32, span: usize, index_bits: usize) -> Self {
        Self { base: Fixed::of(base), span: Fixed::of(span), index: Output::new(index_bits), ..Self::default() }
    }
}

impl Logic for Window {
    #[hdl_gen]
    fn update(&mut self) {
        self.addressed.next = self.access.address.val() >> self.span.val() == self.base.val() >> self.span.val();
        self.read.next = self.access.start.val() && self.addressed.val();
        self.writing.next = self.read.val() && self.access.write.val();
        self.write.next = self.writing.val();
        self.index.low = self.access.address.val();
        self.data.next = self.access.write_data.val();
    }
}
