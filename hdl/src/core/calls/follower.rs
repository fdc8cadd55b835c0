//! Turns calls, returns and traps into pushes and pops.
//!
//! A call or return takes effect when the next instruction first owns a clock, so its own bubbles stay with it. An
//! interrupt may come before that, and what was pending then waits for the interrupt's return.
//!
//! A return that does not land after its call, as `longjmp`'s, unwinds to the last call that was made from the row
//! where it lands. A RAM holds that depth for each row, so any number of frames goes in one clock.

use super::codes::{STEP_BITS, pending, step};
use crate::primitives::*;
use statsmod_spec::Description;
use statsmod_spec::description::Isa;
use statsmod_spec::registers::flow;

pub(super) const LATENCY: usize = 4;

/// A pop comes out one clock ahead of the arrival, so that the arrival finds its frame restored.
#[derive(LogicBlock, Default)]
pub(super) struct Follower {
    pub clear: InputBit,
    pub live: InputBit,
    pub retires: InputBit,
    /// Without the bits that are always 0.
    pub pc: Input<16>,
    pub flow: Input<5>,
    pub row: Input,
    /// Says whether a row is a part of a function.
    pub write: InputBit,
    pub write_row: Input,
    pub is_part: InputBit,
    pub step: Output<STEP_BITS>,
    /// The place in the stack that a push or pop uses.
    pub level: Output,
    pub late_row: Output,
    /// Pushes and pops came faster than the stacks can take them, or the depth has wrapped.
    pub lost: OutputBit,

    /// Where each frame's call should return to.
    sites: Ram,
    /// For each row, the depth of its last call. It stops at `limit`.
    homes: Ram,
    parts: Ram,
    limit: Fixed,
    /// The length of a call, and what is added to a PC to test for the other place where a return may land.
    call_length: Fixed,
    other_landing: Fixed,
    has_slots: FixedBit,

    live1: PipeBit,
    retires1: PipeBit,
    flow1: Pipe<5>,
    pc1: Pipe<16>,
    other1: Pipe<16>,
    row1: Pipe,
    lingers1: PipeBit,
    live2: PipeBit,
    flow2: Pipe<5>,
    pc2: Pipe<16>,
    row2: Pipe,
    /// The clock belongs to the last one's instruction, or to the jump before that delay slot.
    lingers2: PipeBit,
    expected2: PipeBit,
    home2: Pipe,
    part2: PipeBit,

    begun: RegBit,
    depth: Reg<16>,
    pending: Reg<2>,
    suspended: Pipe<16>,
    traps: Reg<4>,
    /// A trap's return came too soon after a push or pop, and waits for one of its own bubbles.
    put_off: RegBit,
    resuming: RegBit,
    /// The depth changed one or two clocks ago, so `expected2` and `home2` are stale.
    moved: Reg<2>,
    below: Wire<16>,
    interrupt: WireBit,
    arrives: WireBit,
    trapped: WireBit,
    pushes: WireBit,
    starts: WireBit,
    pops: WireBit,
    strays: WireBit,
    unwinds: WireBit,
    leaves_trap: WireBit,
    too_soon: WireBit,
    resumes: WireBit,

    called3: RegBit,
    site3: Pipe<16>,
    step3: Reg<STEP_BITS>,
    level3: Pipe,
    row3: Pipe,
    step4: Reg<STEP_BITS>,
    level4: Pipe,
    row4: Pipe,
    astray: RegBit,
}

impl Follower {
    pub fn new(design: &Description, rows: usize, depth: usize) -> Self {
        let (row, level) = (index_bits(rows), index_bits(depth));
        let (word, is_sparc) = (4 / design.pc_align, design.cpu.iter().any(|cpu| cpu.isa == Isa::Sparc));
        Self {
            row: Input::new(row),
            level: Output::new(level),
            late_row: Output::new(row),
            sites: Ram::new(depth, 16),
            homes: Ram::new(rows, level + 1),
            write_row: Input::new(row),
            parts: Ram::new(rows, 1),
            limit: Fixed::of(depth),
            call_length: Fixed::of(word),
            // A SPARC function that returns a struct skips a word, and a compressed call is half a word.
            other_landing: Fixed::of(if is_sparc { (1 << 16) - word } else { word / 2 }),
            has_slots: FixedBit::of(is_sparc),
            row1: Pipe::new(row),
            row2: Pipe::new(row),
            row3: Pipe::new(row),
            row4: Pipe::new(row),
            home2: Pipe::new(level + 1),
            level3: Pipe::new(level),
            level4: Pipe::new(level),
            ..Self::default()
        }
    }
}

impl Logic for Follower {
    #[hdl_gen]
    fn update(&mut self) {
        self.step.next = self.step4.val();
        self.level.next = self.level4.val();
        self.late_row.next = self.row4.val();
        self.lost.next = self.astray.val();

        self.below.next = self.depth.val() - 1;
        self.sites.read.next = true;
        self.sites.read_address.next = self.below.val();
        self.sites.write.next = (self.called3.val() && self.depth.val() < self.limit.val()).to_bits();
        self.sites.write_address.next = self.depth.val();
        self.sites.write_data.next = self.site3.val();
        self.parts.read.next = true;
        self.parts.read_address.next = self.row.val();
        self.parts.write.next = self.write.val().to_bits();
        self.parts.write_address.next = self.write_row.val();
        self.parts.write_data.next = self.is_part.val().to_bits();
        self.part2.next = self.parts.read_data.val().any();
        self.homes.read.next = true;
        self.homes.read_address.next = self.row.val();
        self.homes.write.next = self.called3.val().to_bits();
        self.homes.write_address.next = self.row3.val();
        if self.depth.val() < self.limit.val() {
            self.homes.write_data.next = self.depth.val();
        } else {
            self.homes.write_data.next = self.limit.val();
        }

        self.live1.next = self.live.val();
        self.live2.next = self.live1.val();
        self.retires1.next = self.retires.val();
        self.flow1.next = self.flow.val();
        self.flow2.next = 0.into();
        self.other1.next = self.pc.val() + self.other_landing.val();
        if self.live.val() {
            self.pc1.next = self.pc.val();
            self.row1.next = self.row.val();
            self.lingers1.next = self.pc.val() == self.pc1.val() && self.row.val() == self.row1.val()
                || self.has_slots.val() && (self.pc.val() + self.call_length.val()).get_bits::<16>(0) == self.pc1.val();
        }
        if self.live1.val() {
            self.flow2.next = self.flow1.val();
        }
        self.pc2.next = self.pc1.val();
        self.row2.next = self.row1.val();
        self.lingers2.next = self.lingers1.val() && !self.retires1.val();
        self.expected2.next =
            self.pc1.val() == self.sites.read_data.val() || self.other1.val() == self.sites.read_data.val();
        self.home2.next = self.homes.read_data.val();

        // What this clock does.
        self.interrupt.next = (self.flow2.val() & flow::INTERRUPT).any();
        self.arrives.next = self.live2.val() && (!self.lingers2.val() || self.interrupt.val() || !self.begun.val());
        self.trapped.next =
            self.arrives.val() && self.begun.val() && (self.interrupt.val() || self.pending.val() == pending::TRAP);
        self.pushes.next = self.trapped.val() || self.arrives.val() && self.pending.val() == pending::CALL;
        self.pops.next = self.arrives.val()
            && !self.interrupt.val()
            && self.pending.val() == pending::RETURN
            && self.depth.val().any();
        self.starts.next = self.arrives.val()
            && (!self.begun.val()
                || !self.interrupt.val() && self.pending.val() == pending::RETURN && !self.depth.val().any());
        self.strays.next = self.pops.val() && !self.moved.val().any() && !self.expected2.val();
        self.unwinds.next =
            self.strays.val() && self.home2.val() < self.limit.val() && self.home2.val() < self.depth.val();
        self.leaves_trap.next = (self.flow2.val() & flow::RESUME).any() || self.put_off.val();
        self.too_soon.next = self.pushes.val() || self.pops.val() || (self.step3.val() & step::PUSH).any();
        self.resumes.next =
            self.leaves_trap.val() && !self.too_soon.val() && self.traps.val().any() && self.depth.val().any();
        self.put_off.next = self.leaves_trap.val() && self.too_soon.val();

        self.called3.next = (self.flow2.val() & flow::CALL).any();
        self.site3.next = self.pc2.val() + self.call_length.val();
        self.row3.next = self.row2.val();
        self.step3.next = (self.arrives.val() || self.live2.val() && !self.resuming.val()).to_bits()
            | (self.pushes.val() || self.starts.val()).to_bits() << 1
            | (self.trapped.val() || self.starts.val()).to_bits() << 2
            | self.pushes.val().to_bits() << 3
            | self.resumes.val().to_bits() << 4
            | (self.pushes.val() && self.depth.val() >= self.limit.val()
                || self.resumes.val() && self.depth.val() > self.limit.val())
            .to_bits()
                << 5
            | self.resumes.val().to_bits() << 6
            | (self.strays.val() && (self.unwinds.val() || self.depth.val() <= self.limit.val())).to_bits() << 7
            | (!self.arrives.val()).to_bits() << 9
            | self.part2.val().to_bits() << 11;
        if self.resumes.val() {
            self.level3.next = self.below.val();
        } else {
            self.level3.next = self.depth.val();
        }
        self.row4.next = self.row3.val();
        self.step4.next = self.step3.val();
        self.level4.next = self.level3.val();
        if self.unwinds.val() {
            self.step4.next = self.step3.val() | step::POP;
            self.level4.next = self.home2.val();
        } else if self.pops.val() {
            self.step4.next = self.step3.val() | step::POP | (self.depth.val() > self.limit.val()).to_bits() << 5;
            self.level4.next = self.below.val();
        }

        self.moved.next = self.moved.val() << 1 | (self.pushes.val() || self.pops.val() || self.resumes.val());
        if self.pushes.val() {
            self.depth.next = self.depth.val() + 1;
        } else if self.unwinds.val() {
            self.depth.next = self.home2.val();
        } else if self.pops.val() || self.resumes.val() {
            self.depth.next = self.below.val();
        }
        if self.arrives.val() {
            self.begun.next = true;
            self.pending.next = 0.into();
            self.resuming.next = false;
        }
        if self.trapped.val() {
            self.suspended.next = self.suspended.val() << 2;
            if self.interrupt.val() {
                self.suspended.next = self.suspended.val() << 2 | self.pending.val();
            }
            self.traps.next = self.traps.val() + (self.traps.val() != 15);
        }
        if (self.flow2.val() & flow::EXCEPTION).any() {
            self.pending.next = pending::TRAP.into();
        } else if (self.flow2.val() & flow::CALL).any() {
            self.pending.next = pending::CALL.into();
        } else if (self.flow2.val() & flow::RETURN).any() {
            self.pending.next = pending::RETURN.into();
        } else if self.resumes.val() {
            self.pending.next = self.suspended.val();
            self.suspended.next = self.suspended.val() >> 2;
            self.traps.next = self.traps.val() - 1;
            self.resuming.next = true;
        } else if self.leaves_trap.val() && !self.too_soon.val() {
            // Its trap was never seen, so what follows has no known caller.
            self.pending.next = pending::RETURN.into();
            self.depth.next = 0.into();
        }

        // A frame cannot be read until two clocks after its push.
        self.astray.next = self.depth.val().get_bit(15)
            || self.put_off.val() && self.arrives.val()
            || self.pops.val()
                && ((self.step3.val() & step::PUSH).any()
                    || (self.step3.val() & step::POP).any()
                    || (self.step4.val() & step::PUSH).any());
        if self.clear.val() {
            self.begun.next = false;
            self.depth.next = 0.into();
            self.pending.next = 0.into();
            self.traps.next = 0.into();
            self.resuming.next = false;
        }
    }
}
