//! Records the order in which code runs, in bursts that are spread over the count.

use super::pc_bits;
use super::port::{Access, Window};
use super::ring::Ring;
use super::stage::Stage;
use crate::primitives::*;
use statsmod_spec::registers::{core_reg, trail_reg};
use statsmod_spec::{Description, design};

/// A record is written at each jump. The host reads the ring after the count, so the records do not depend on the link.
#[derive(LogicBlock, Default)]
pub(super) struct Trail {
    pub access: Bundle<INPUT, Access>,
    pub stage: Bundle<INPUT, Stage>,
    pub clear: InputBit,
    /// What was asked for in the clock after a read, and otherwise 0.
    pub value: Output<64>,

    registers: Window,
    ring: Ring,
    ring_words: Fixed,
    dropped_bits: Fixed,
    retired_bit: Fixed,
    /// The length of the longest instruction.
    longest_step: Fixed,
    is_on: RegBit,
    pause: Pipe<32>,
    burst: Pipe<32>,
    /// The time to the next start or end of a burst, in units of 256 clocks.
    left: Pipe<32>,
    fraction: Pipe<8>,
    records: PipeBit,
    /// An instruction of this burst has retired, so `first` and `last` hold.
    is_open: PipeBit,
    is_fresh: PipeBit,
    first: Pipe,
    last: Pipe,
    writes: RegBit,
    word: Pipe<64>,
    written: Reg<17>,
    clocks: Reg<40>,
    answer: Reg<40>,
}

impl Trail {
    pub fn new(design: &Description, size: design::Trail) -> Self {
        let pc = pc_bits(design);
        Self {
            stage: Stage::of(design),
            registers: Window::new(core_reg::TRAIL, 16, 4),
            ring: Ring::new(core_reg::TRAIL_RECORDS, 16, size.words, 64),
            ring_words: Fixed::of(size.words),
            dropped_bits: Fixed::of(32 - pc),
            retired_bit: Fixed::of(design.event("instructions").map_or(64, |event| event.0)),
            longest_step: Fixed::of(4 / design.pc_align),
            first: Pipe::new(pc),
            last: Pipe::new(pc),
            ..Self::default()
        }
    }
}

impl Logic for Trail {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        Bundles::link(&mut self.ring.access, &mut self.access);
        self.ring.stores.next = self.writes.val();
        self.ring.word.next = self.word.val();
        self.ring.restarts.next = self.clear.val();
        self.ring.otherwise.next = self.answer.val();
        self.value.next = self.ring.value.val();

        self.writes.next = false;
        if self.is_on.val() && self.stage.counted.val() {
            self.clocks.next = self.clocks.val() + (self.records.val() && !self.stage.sharing.follows.val());
            if self.records.val() && self.stage.events.val().get_bit(self.retired_bit.val()) {
                self.last.next = self.stage.pc.val();
                self.is_open.next = true;
                if !self.is_open.val() {
                    self.first.next = self.stage.pc.val();
                    self.is_fresh.next = true;
                } else if self.stage.pc.val() <= self.last.val()
                    || self.stage.pc.val() > self.last.val() + self.longest_step.val()
                {
                    self.word.next = self.last.val() << self.dropped_bits.val() << 32
                        | self.first.val() << self.dropped_bits.val()
                        | self.is_fresh.val();
                    self.writes.next = true;
                    self.written.next = self.written.val() + 1;
                    self.is_on.next = self.written.val() != self.ring_words.val() - 1;
                    self.first.next = self.stage.pc.val();
                    self.is_fresh.next = false;
                }
            }
        }
        if self.is_on.val() && self.stage.counted.val() && !self.stage.sharing.follows.val() {
            self.fraction.next = self.fraction.val() + 1;
            if !self.left.val().any() {
                self.records.next = !self.records.val();
                self.is_open.next = false;
                if self.records.val() {
                    self.left.next = self.pause.val();
                } else {
                    self.left.next = self.burst.val();
                }
            } else if self.fraction.val() == 255 {
                self.left.next = self.left.val() - 1;
            }
        }

        self.answer.next = 0.into();
        if self.registers.read.val() && self.registers.index.val() == trail_reg::WRITTEN {
            self.answer.next = self.written.val();
        } else if self.registers.read.val() && self.registers.index.val() == trail_reg::CLOCKS {
            self.answer.next = self.clocks.val();
        }
        if self.registers.write.val() {
            if self.registers.index.val() == trail_reg::WAIT {
                self.left.next = self.registers.data.val();
            } else if self.registers.index.val() == trail_reg::PAUSE {
                self.pause.next = self.registers.data.val();
            } else if self.registers.index.val() == trail_reg::BURST {
                self.burst.next = self.registers.data.val();
                self.is_on.next = true;
                self.fraction.next = 0.into();
                self.records.next = false;
            }
        }
        if self.clear.val() {
            self.is_on.next = false;
            self.writes.next = false;
            self.written.next = 0.into();
            self.clocks.next = 0.into();
        }
    }
}
