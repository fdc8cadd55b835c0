//! Tells loads, stores and taken branches from a retired RISC-V instruction's word.
//!
//! RVFI's masks will not do: a CPU may report a read that the instruction did not ask for, as Ibex does for all
//! that are not stores. They decide only where the word can mean several things.

use crate::primitives::*;

/// It has no delay. An atomic instruction that writes is a store, and `lr` is a load.
#[derive(LogicBlock, Default)]
pub(super) struct RiscvClass {
    /// A compressed one is in the low half.
    pub word: Input<32>,
    /// The next instruction is not the one after it.
    pub redirects: InputBit,
    pub read_mask: InputBit,
    pub write_mask: InputBit,
    pub loads: OutputBit,
    pub stores: OutputBit,
    pub jumps: OutputBit,

    /// It is RV64, where the word of C.JAL is C.ADDIW.
    is_wide: FixedBit,
    opcode: Wire<7>,
    /// One of the four opcodes that are left to a CPU's maker.
    custom: WireBit,
    reserves: WireBit,
    quadrant: Wire<2>,
    funct3: Wire<3>,
}

impl RiscvClass {
    pub fn new(is_wide: bool) -> Self {
        Self { is_wide: FixedBit::of(is_wide), ..Self::default() }
    }
}

impl Logic for RiscvClass {
    #[hdl_gen]
    fn update(&mut self) {
        self.opcode.low = self.word.val();
        self.custom.next = self.opcode.val() & 0x5f == 0x0b || self.opcode.val() & 0x5f == 0x5b;
        self.reserves.next = self.word.val() >> 27 == 2;
        self.quadrant.low = self.word.val();
        self.funct3.low = self.word.val() >> 13;
        self.loads.next = false;
        self.stores.next = false;
        self.jumps.next = false;
        if self.quadrant.val() == 3 {
            self.loads.next = self.opcode.val() & 0x7b == 0x03
                || self.opcode.val() == 0x2f && self.reserves.val()
                || self.custom.val() && self.read_mask.val();
            self.stores.next = self.opcode.val() & 0x7b == 0x23
                || self.opcode.val() == 0x2f && !self.reserves.val()
                || self.custom.val() && self.write_mask.val();
            // PicoRV32's RETIRQ is a return from a trap, and so no branch.
            self.jumps.next = self.opcode.val() & 0x77 == 0x67
                || self.redirects.val()
                    && (self.opcode.val() == 0x63 || self.custom.val() && self.word.val() != 0x0400_000b);
        } else if self.quadrant.val() == 1 {
            // C.JAL and C.J; C.BEQZ and C.BNEZ.
            self.jumps.next = self.funct3.val() == 5
                || self.funct3.val() == 1 && !self.is_wide.val()
                || self.funct3.val() >= 6 && self.redirects.val();
        } else if self.funct3.val() == 4 && self.quadrant.val() == 0 {
            // Zcb's bytes and halves.
            self.loads.next = !self.word.val().get_bit(11);
            self.stores.next = self.word.val().get_bit(11);
        } else if self.funct3.val() == 4 {
            // C.JR and C.JALR.
            self.jumps.next = self.word.val() & 0x7c == 0 && self.word.val().get_bits::<5>(7).any();
        } else if self.funct3.val() == 5 && self.quadrant.val() == 2 {
            // C.FSDSP, or on another CPU the pushes, pops, moves and table jumps of Zcmp and Zcmt.
            self.stores.next = self.write_mask.val();
            self.loads.next = !self.write_mask.val() && self.word.val().get_bits::<2>(11) == 3;
            self.jumps.next = self.redirects.val();
        } else {
            self.loads.next = self.funct3.val().any() && self.funct3.val() < 4;
            self.stores.next = self.funct3.val() > 4;
        }
    }
}
