//! Cuts the count on an exact clock with the pool's snapshot, and queues each snapshot for the host.

use super::pool::POOL_LATENCY;
use super::ring::Ring;
use super::stage::Stage;
use crate::core::port::{Access, Window};
use crate::primitives::*;
use statsmod_spec::registers::{core_reg, marker, recorder_reg};
use statsmod_spec::{Description, design};

/// A cut comes after the last clock of an interval, or after a dump marker. One that finds the ring
/// full, or the last snapshot still being copied, is left out and counted in MISSED. Nothing waits.
#[derive(LogicBlock, Default)]
pub(super) struct Recorder {
    pub access: Bundle<INPUT, Access>,
    /// It comes with the pool's own inputs.
    pub stage: Bundle<INPUT, Stage>,
    pub clear: InputBit,
    /// What was asked for in the clock after a read, and otherwise 0.
    pub value: Output<64>,

    registers: Window,
    /// It has the pool's snapshot and read port, and the host's reads of the pool give 0.
    pub recording: OutputBit,
    /// It is copying a snapshot into the ring.
    pub storing: OutputBit,
    pub snapshot: OutputBit,
    pub zero: OutputBit,
    pub counter: Output<8>,
    pub count: Input,

    ring: Ring,
    ring_words: Fixed,
    /// Of a record, with its two words of time. 0 turns it off.
    length: Reg<9>,
    interval: Reg<32>,
    taken: Reg<32>,
    written: Reg<32>,
    missed: Reg<32>,
    waiting: Pipe<32>,
    has_room: PipeBit,

    begun: RegBit,
    ticks: WireBit,
    clock: Pipe<48>,
    zeroed_at: Pipe<48>,
    left: Pipe<32>,
    /// Each bit is one clock further from the tick.
    cuts: Reg,
    zeroes: Reg,
    last_stage: Fixed,
    accepted: WireBit,

    busy: RegBit,
    position: Reg<9>,
    since: Pipe<48>,
    cut_at: Pipe<48>,
    word: Pipe,
    stores: RegBit,
    answer: Reg<48>,
    /// The harts' clocks are numbered alike, whenever each is first counted.
    has_peers: FixedBit,
    /// An interval's last clock has begun, and its last tick has not come.
    is_due: RegBit,
    ends_interval: WireBit,
}

impl Recorder {
    pub fn new(design: &Description, size: design::Intervals) -> Self {
        let width = design.counter_bits.max(48);
        Self {
            registers: Window::new(core_reg::RECORDER, 20, 4),
            stage: Stage::of(design),
            has_peers: FixedBit::of(design.harts > 1),
            is_due: RegBit::default().only_if(design.retire_ports > 1),
            count: Input::new(design.counter_bits),
            ring: Ring::new(core_reg::RECORDS, 20, size.words, width),
            ring_words: Fixed::of(size.words),
            cuts: Reg::new(POOL_LATENCY),
            zeroes: Reg::new(POOL_LATENCY),
            last_stage: Fixed::of(POOL_LATENCY - 1),
            word: Pipe::new(width),
            ..Self::default()
        }
    }
}

impl Logic for Recorder {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        self.recording.next = self.length.val().any();
        self.storing.next = self.busy.val();
        self.snapshot.next = self.cuts.val().get_bit(self.last_stage.val());
        self.zero.next = self.zeroes.val().get_bit(self.last_stage.val());
        self.ticks.next = !self.stage.sharing.follows.val()
            && (self.stage.counted.val() || self.stage.live.val() && (self.begun.val() || self.has_peers.val()));
        self.ends_interval.next =
            self.ticks.val() && self.left.val() == 1 || self.is_due.val() && self.stage.live.val();
        self.accepted.next = !self.busy.val() && self.has_room.val();

        // The copy starts in the clock after the cut. Its first words cover the wait for the snapshot.
        self.counter.low = self.position.val() - self.last_stage.val() - 1;
        Bundles::link(&mut self.ring.access, &mut self.access);
        self.ring.stores.next = self.stores.val();
        self.ring.word.next = self.word.val();
        self.ring.restarts.next = self.clear.val();
        self.ring.otherwise.next = self.answer.val();
        self.value.next = self.ring.value.val();

        self.answer.next = 0.into();
        if self.registers.read.val() {
            if self.registers.index.val() == recorder_reg::WRITTEN {
                self.answer.next = self.written.val();
            } else if self.registers.index.val() == recorder_reg::MISSED {
                self.answer.next = self.missed.val();
            } else if self.registers.index.val() == recorder_reg::CLOCK {
                self.answer.next = self.clock.val();
            }
        }

        if self.recording.val() {
            self.has_room.next = self.waiting.val() <= self.ring_words.val();
            self.waiting.next = self.written.val() - self.taken.val() + self.length.val();
            self.stores.next = self.position.val() >= self.last_stage.val()
                && self.position.val() < self.last_stage.val() + self.length.val();
            if self.position.val() == self.last_stage.val() {
                self.word.next = self.since.val();
            } else if self.position.val() == self.last_stage.val() + 1 {
                self.word.next = self.cut_at.val();
            } else {
                self.word.next = self.count.val();
            }
            if self.busy.val() {
                self.position.next = self.position.val() + 1;
                if self.position.val() == self.last_stage.val() + self.length.val() {
                    self.written.next = self.written.val() + self.length.val();
                }
                // By then `has_room` allows for this record.
                if self.position.val() == self.last_stage.val() + self.length.val() + 2 {
                    self.busy.next = false;
                    self.position.next = 0.into();
                }
                if self.position.val() == 0 {
                    self.cut_at.next = self.clock.val();
                }
            } else {
                self.since.next = self.zeroed_at.val();
            }

            self.cuts.low = self.cuts.val() << 1;
            if self.ends_interval.val() {
                self.is_due.next = self.stage.sharing.precedes.val();
            }
            if self.ends_interval.val() && !self.stage.sharing.precedes.val()
                || self.stage.mark.val() == marker::DUMP
                || self.stage.mark.val() == marker::DUMP_RESET
            {
                self.cuts.low = self.cuts.val() << 1 | self.accepted.val();
                if self.accepted.val() {
                    self.busy.next = true;
                } else {
                    self.missed.next = self.missed.val() + 1;
                }
            }
            self.zeroes.low = self.zeroes.val() << 1
                | (self.stage.mark.val() == marker::RESET || self.stage.mark.val() == marker::DUMP_RESET);
            if self.stage.mark.val() == marker::RESET || self.stage.mark.val() == marker::DUMP_RESET {
                self.zeroed_at.next = self.clock.val() + self.ticks.val();
            }
            if self.ticks.val() {
                self.begun.next = true;
                self.clock.next = self.clock.val() + 1;
                if self.left.val() <= 1 {
                    self.left.next = self.interval.val();
                } else {
                    self.left.next = self.left.val() - 1;
                }
            }
        }

        if self.registers.write.val() {
            if self.registers.index.val() == recorder_reg::LENGTH {
                self.length.low = self.registers.data.val();
            } else if self.registers.index.val() == recorder_reg::INTERVAL {
                self.interval.next = self.registers.data.val();
                self.left.next = self.registers.data.val();
            } else if self.registers.index.val() == recorder_reg::TAKEN {
                self.taken.next = self.registers.data.val();
            }
        }
        if self.clear.val() {
            self.length.next = 0.into();
            self.interval.next = 0.into();
            self.left.next = 0.into();
            self.taken.next = 0.into();
            self.written.next = 0.into();
            self.missed.next = 0.into();
            self.begun.next = false;
            self.is_due.next = false;
            self.clock.next = 0.into();
            self.zeroed_at.next = 0.into();
            self.cuts.next = 0.into();
            self.zeroes.next = 0.into();
            self.busy.next = false;
            self.position.next = 0.into();
            self.stores.next = false;
        }
    }
}
