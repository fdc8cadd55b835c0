//! Tells calls and returns from a retired instruction's word, as the core's `flow` port wants them.

use crate::primitives::*;
use crate::tick::Flow;
use statsmod_spec::registers::flow;

/// It has no delay. `x1` and `x5` are the link registers, as in the specification's hints. But code also jumps
/// through `x5`, so there the core decides by where the jump lands.
#[derive(LogicBlock, Default)]
pub(super) struct RiscvFlow {
    pub retires: InputBit,
    /// A compressed one is in the low half.
    pub word: Input<32>,
    /// The next instruction is not the one after it. Other CPUs give the words of `cm.popret` and `retirq` other uses.
    pub redirects: InputBit,
    /// `word` is the long form of a compressed instruction.
    pub is_short: InputBit,
    pub exception: InputBit,
    pub interrupt: InputBit,
    pub flow: Packed<OUTPUT, Flow>,

    compressed: FixedBit,
    infers: FixedBit,
    /// It is RV64, which has no C.JAL.
    is_wide: FixedBit,
    /// The last instruction was `auipc` of 0.
    has_own_address: PipeBit,
    /// If it is a call, it is not of the next instruction.
    leaves: WireBit,
    /// `rd`, which in a compressed jump is the register jumped through.
    high_link: WireBit,
    calls: WireBit,
    returns: WireBit,
    may_return: WireBit,
}

impl RiscvFlow {
    pub fn new(compressed: bool) -> Self {
        let has_own_address = PipeBit::default().only_if(false);
        Self { compressed: FixedBit::of(compressed), has_own_address, ..Self::default() }
    }

    pub fn on_rv64(self, is_wide: bool) -> Self {
        Self { is_wide: FixedBit::of(is_wide), ..self }
    }

    /// For a CPU with compressed instructions whose tap cannot give `redirects`.
    pub fn by_words_alone() -> Self {
        Self { compressed: FixedBit::of(true), infers: FixedBit::of(true), ..Self::default() }
    }
}

impl Logic for RiscvFlow {
    #[hdl_gen]
    fn update(&mut self) {
        self.high_link.next = self.word.val().get_bits::<5>(7) & 0x1b == 1;
        // JAL or JALR that links, C.JAL, C.JALR, or CM.JALT.
        self.calls.next = self.word.val() & 0x77 == 0x67 && self.high_link.val()
            || self.compressed.val()
                && (self.word.val() & 0xe003 == 0x2001 && !self.is_wide.val()
                    || self.word.val() & 0xf07f == 0x9002 && self.word.val().get_bits::<5>(7).any()
                    || self.word.val() & 0xfc03 == 0xa002
                        && self.word.val().get_bits::<3>(7).any()
                        && self.redirects.val());
        // JALR or C.JR through `ra` with no link, CM.POPRET or CM.POPRETZ.
        self.returns.next = self.word.val() & 0xf_8fff == 0x8067
            || self.compressed.val()
                && (self.word.val() & 0xffff == 0x8082 || self.word.val() & 0xfd03 == 0xbc02 && self.redirects.val());
        self.may_return.next =
            self.word.val() & 0xf_8fff == 0x2_8067 || self.compressed.val() && self.word.val() & 0xffff == 0x8282;
        if self.infers.val() {
            // JAL by its own length, C.JAL by 2, or JALR by 8 from the instruction before.
            self.leaves.next = !(self.word.val() & 0xffff_f07f_u32 == 0x40_006f && !self.is_short.val()
                || self.word.val() & 0xffff_f07f_u32 == 0x20_006f
                || self.word.val() & 0xffff == 0x2009
                || self.word.val() & 0xfff0_707f_u32 == 0x80_0067 && self.has_own_address.val());
        } else {
            self.leaves.next = self.redirects.val() || !self.compressed.val();
        }
        self.flow.next = 0.into();
        if self.retires.val() {
            self.has_own_address.next = self.word.val() & 0xffff_f07f_u32 == 0x17;
            // A call of the next instruction only reads the PC.
            if self.calls.val() && self.leaves.val() {
                self.flow.next = flow::CALL.into();
            } else if self.returns.val() {
                self.flow.next = flow::RETURN.into();
            } else if self.may_return.val() {
                self.flow.next = flow::MAY_RETURN.into();
            } else if self.word.val() | 0x2000_0000 == 0x3020_0073
                || self.word.val() == 0x0400_000b && self.redirects.val()
            {
                // MRET or SRET, or PicoRV32's RETIRQ.
                self.flow.next = flow::RESUME.into();
            }
        }
        self.flow.exception.next = self.exception.val();
        self.flow.interrupt.next = self.interrupt.val();
    }
}

/// It has no delay. A call or return is shown with its delay slot, which is the last instruction
/// before the jump. A trap may come between the two, so what is pending waits for the trap's `rett`.
#[derive(LogicBlock, Default)]
pub(super) struct SparcFlow {
    pub retires: InputBit,
    pub word: Input<32>,
    pub exception: InputBit,
    pub interrupt: InputBit,
    pub flow: Packed<OUTPUT, Flow>,

    pending: Reg<2>,
    /// Two bits for each trap that has not returned.
    suspended: Reg<16>,
    trapped: WireBit,
    now_pending: Wire<2>,
    now_suspended: Wire<16>,
    /// `op` and `op3`.
    opcode: Wire<8>,
    writes_link: WireBit,
}

impl Logic for SparcFlow {
    #[hdl_gen]
    fn update(&mut self) {
        self.trapped.next = self.exception.val() || self.interrupt.val();
        if self.trapped.val() {
            self.now_pending.next = 0.into();
            self.now_suspended.low = self.suspended.val() << 2 | self.pending.val();
        } else {
            self.now_pending.next = self.pending.val();
            self.now_suspended.next = self.suspended.val();
        }
        self.pending.next = self.now_pending.val();
        self.suspended.next = self.now_suspended.val();
        self.opcode.next = self.word.val() >> 30 << 6 | self.word.val().get_bits::<6>(19);
        self.writes_link.next = self.word.val().get_bits::<5>(25) == 15;

        self.flow.next = 0.into();
        if self.retires.val() {
            self.flow.next = self.now_pending.val();
            self.pending.next = 0.into();
            // A call whose slot is `restore`, or moves the caller's own link into %o7, is a tail call.
            if self.now_pending.val() == flow::CALL
                && (self.opcode.val() == 0xbd || self.opcode.val() == 0x82 && self.writes_link.val())
            {
                self.flow.next = 0.into();
            }
            if self.word.val() >> 30 == 1 || self.opcode.val() == 0xb8 && self.writes_link.val() {
                self.pending.next = flow::CALL.into();
            } else if self.word.val() & 0xfffb_e000_u32 == 0x81c3_e000_u32 {
                // `jmpl` to an offset from %o7 or %i7, with no link.
                self.pending.next = flow::RETURN.into();
            } else if self.opcode.val() == 0xb9 {
                self.flow.next = flow::RESUME.into();
                self.pending.low = self.now_suspended.val();
                self.suspended.next = self.now_suspended.val() >> 2;
            }
        }
        self.flow.exception.next = self.exception.val();
        self.flow.interrupt.next = self.interrupt.val();
    }
}
