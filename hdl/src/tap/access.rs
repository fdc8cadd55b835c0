//! The first byte of a load or a store, and each new stack pointer.

use crate::primitives::*;
use statsmod_spec::design::Cpu;

/// Its output is one clock late. RVFI may give only the word's address. On RV64 the masks then tell the low bits. PicoRV32's read
/// mask is always whole, so on RV32 they are worked out from the instruction.
#[derive(LogicBlock, Default)]
pub(super) struct RvfiAccess {
    pub retires: InputBit,
    pub accesses: InputBit,
    pub word: Input<32>,
    pub base: Input<32>,
    pub address: Input,
    pub mask: Input<8>,
    /// The instruction writes `result` to the stack pointer.
    pub writes_stack: InputBit,
    pub result: Input,
    /// The design's own key, which takes the place of `base` and `address`.
    pub given: Input,
    pub data_address: Output,
    pub moves_stack: OutputBit,

    is_given: FixedBit,
    is_wide: FixedBit,
    lowest_byte: Wire<8>,
    low_bits: Wire<3>,
    moves: WireBit,
    address1: Pipe,
    moves1: PipeBit,
}

impl RvfiAccess {
    pub fn new(cpu: &Cpu) -> Self {
        let bits = cpu.processor().isa.address_bits();
        Self {
            address: Input::new(bits),
            result: Input::new(bits),
            given: Input::new(bits),
            data_address: Output::new(bits),
            address1: Pipe::new(bits),
            is_given: FixedBit::of(cpu.data_address.is_some()),
            is_wide: FixedBit::of(bits > 32),
            ..Self::default()
        }
    }
}

impl Logic for RvfiAccess {
    #[hdl_gen]
    fn update(&mut self) {
        self.data_address.next = self.address1.val();
        self.moves_stack.next = self.moves1.val();
        self.lowest_byte.low = self.mask.val() & (!self.mask.val() + 1);
        if self.is_wide.val() {
            self.low_bits.next = self.address.val().get_bits::<3>(0)
                | (self.lowest_byte.val() & 0xf0).any().to_bits() << 2
                | (self.lowest_byte.val() & 0xcc).any().to_bits() << 1
                | (self.lowest_byte.val() & 0xaa).any();
        } else if self.word.val() & 0x7b == 0x03 {
            self.low_bits.next =
                (self.base.val().get_bits::<2>(0) + self.word.val().get_bits::<2>(20)).get_bits::<2>(0);
        } else if self.word.val() & 0x7b == 0x23 {
            self.low_bits.next = (self.base.val().get_bits::<2>(0) + self.word.val().get_bits::<2>(7)).get_bits::<2>(0);
        } else {
            self.low_bits.next = self.address.val().get_bits::<2>(0);
        }
        // LUI and AUIPC give only a part of an address.
        self.moves.next =
            self.retires.val() && !self.accesses.val() && self.writes_stack.val() && self.word.val() & 0x5f != 0x17;
        self.moves1.next = self.moves.val();
        if self.moves.val() {
            self.address1.next = self.result.val();
        } else if self.is_given.val() {
            self.address1.next = self.given.val();
        } else if self.retires.val() && self.accesses.val() {
            self.address1.next = self.address.val() >> 2 << 2 | self.low_bits.val();
        } else {
            self.address1.next = 0.into();
        }
    }
}
