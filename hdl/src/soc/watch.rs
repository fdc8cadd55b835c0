//! Notices that one hart has run out of RAM, spins for good or traps.

use crate::map::RamMap;
use crate::primitives::*;
use statsmod_spec::Description;

/// What the supervisor is told of one hart, from its first retire port.
#[derive(Nets, Default)]
pub(super) struct Step {
    pub pc: Field,
    /// The PC may be a virtual address.
    pub translated: Flag,
    pub retired: Flag,
    pub trapped: Flag,
    pub cause: Field<8>,
    /// An interrupt may yet come, or another instruction retires in the same clock.
    pub may_move: Flag,
    /// It sleeps, and nothing can wake it.
    pub is_parked: Flag,
}

impl Step {
    pub fn of<const ROLE: char>(design: &Description) -> Bundle<ROLE, Self> {
        Bundle::new(Self { pc: Field::new(design.address_bits()), ..Self::default() })
    }
}

/// Watches one hart. Its outputs have no delay.
#[derive(LogicBlock, Default)]
pub(super) struct Watch {
    pub step: Bundle<INPUT, Step>,
    pub released: InputBit,
    pub forgets: InputBit,
    /// What is at address 0 is no trap handler.
    pub unhandled: InputBit,
    pub ending: InputBit,
    pub is_lost: OutputBit,
    pub is_stuck: OutputBit,
    /// The hart takes a trap that is no consequence of an earlier one.
    pub traps: OutputBit,
    pub trap_pc: Output,
    /// Nothing has retired since.
    pub is_trapping: OutputBit,

    map: RamMap,
    /// The others may run on, so a hart that only traps would never stop the program.
    has_others: FixedBit,
    in_ram: WireBit,
    trapping: RegBit,
    previous_pc: Pipe,
    repeats: Reg<8>,
}

impl Watch {
    pub fn new(design: &Description) -> Self {
        let (trap_pc, previous_pc) = (Output::new(design.address_bits()), Pipe::new(design.address_bits()));
        let has_others = FixedBit::of(design.harts > 1);
        Self { has_others, step: Step::of(design), trap_pc, previous_pc, map: RamMap::new(design), ..Self::default() }
    }
}

impl Logic for Watch {
    #[hdl_gen]
    fn update(&mut self) {
        self.map.address.low = self.step.pc.val();
        self.in_ram.next = self.step.translated.val() || self.map.in_ram.val() && self.step.pc.val() >> 32 == 0;
        self.is_lost.next = (self.step.retired.val() || self.step.trapped.val())
            && (!self.in_ram.val() || self.unhandled.val() && self.trapping.val() && !self.step.pc.val().any())
            || self.has_others.val() && self.trapping.val() && self.repeats.val() >= 4;
        self.is_stuck.next = self.repeats.val() == 255 || self.step.is_parked.val();
        self.is_trapping.next = self.trapping.val();
        // An interrupt belongs to its handler, which lies outside RAM if there is none.
        self.traps.next =
            self.step.trapped.val() && !self.trapping.val() && (self.in_ram.val() || self.step.cause.val().get_bit(6));
        self.trap_pc.next = self.previous_pc.val();
        if self.in_ram.val() {
            self.trap_pc.next = self.step.pc.val();
        }

        if self.released.val() {
            if self.traps.val() {
                self.trapping.next = true;
            }
            if self.step.trapped.val() || self.step.retired.val() {
                self.repeats.next = self.repeats.val() + (self.repeats.val() != 255);
            }
            if self.step.retired.val() {
                self.trapping.next = self.trapping.val() && self.ending.val();
                self.previous_pc.next = self.step.pc.val();
                if self.step.pc.val() != self.previous_pc.val() || self.step.may_move.val() {
                    self.repeats.next = 0.into();
                }
            }
        } else {
            self.previous_pc.next = 0.into();
            self.repeats.next = 0.into();
        }
        if self.forgets.val() {
            self.trapping.next = false;
        }
    }
}
