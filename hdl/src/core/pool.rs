//! The pool engine: register counters, each bound at run time to a range and an event.

use super::pc_bits;
use crate::primitives::*;
use statsmod_spec::registers::binding;
use statsmod_spec::{Description, design};

/// A sample reaches its counters in three clocks. Reads see the last snapshot.
#[derive(LogicBlock, Default)]
pub(super) struct Pool {
    pub clear: InputBit,
    pub counted: InputBit,
    pub pc: Input,
    pub events: Input,
    pub write_range: InputBit,
    pub write_binding: InputBit,
    pub snapshot: InputBit,
    pub index: Input<20>,
    pub data: Input<32>,
    /// The snapshot of counter `index`.
    pub count: Output,

    dropped_bits: Fixed,
    /// Nothing switches until a counter has been bound.
    awake: RegBit,
    first: Vec<Pipe>,
    last: Vec<Pipe>,
    in_range: Vec<PipeBit>,
    in_any: WireBit,
    events1: Pipe,

    enabled: Vec<RegBit>,
    outside: Vec<PipeBit>,
    range: Vec<Pipe>,
    event_id: Vec<Pipe>,
    hit: Vec<RegBit>,
    live: Vec<Pipe>,
    frozen: Vec<Pipe>,
}

impl Pool {
    pub fn new(design: &Description, size: design::Pool) -> Self {
        let (pc, events) = (pc_bits(design), design.events.len());
        Self {
            pc: Input::new(pc),
            events: Input::new(events),
            count: Output::new(design.counter_bits),
            dropped_bits: Fixed::of(32 - pc),
            first: many(size.ranges, |_| Pipe::new(pc)),
            last: many(size.ranges, |_| Pipe::new(pc)),
            in_range: many(size.ranges, |_| PipeBit::default()),
            events1: Pipe::new(events),
            enabled: many(size.counters, |_| RegBit::default()),
            outside: many(size.counters, |_| PipeBit::default()),
            range: many(size.counters, |_| Pipe::new(index_bits(size.ranges))),
            event_id: many(size.counters, |_| Pipe::new(index_bits(events))),
            hit: many(size.counters, |_| RegBit::default()),
            live: many(size.counters, |_| Pipe::new(design.counter_bits)),
            frozen: many(size.counters, |_| Pipe::new(design.counter_bits)),
            ..Self::default()
        }
    }
}

impl Logic for Pool {
    #[hdl_gen]
    fn update(&mut self) {
        self.count.next = self.frozen[self.index.val().index()].val();
        self.in_any.next = false;
        for r in 0..self.in_range.len() {
            self.in_any.next = self.in_any.val() || self.in_range[r].val();
        }

        if self.snapshot.val() {
            for c in 0..self.live.len() {
                self.frozen[c].next = self.live[c].val();
            }
        }
        self.events1.next = 0.into();
        if self.awake.val() {
            if self.counted.val() {
                self.events1.next = self.events.val();
            }
            for r in 0..self.first.len() {
                self.in_range[r].next = self.pc.val() >= self.first[r].val() && self.pc.val() <= self.last[r].val();
            }
            for c in 0..self.live.len() {
                self.hit[c].next = self.enabled[c].val()
                    && self.events1.val().get_bit(self.event_id[c].val())
                    && (self.outside[c].val() && !self.in_any.val()
                        || !self.outside[c].val() && self.in_range[self.range[c].val().index()].val());
                self.live[c].next = self.live[c].val() + self.hit[c].val();
            }
        }
        if self.clear.val() {
            for c in 0..self.live.len() {
                self.live[c].next = 0.into();
                self.frozen[c].next = 0.into();
            }
        }

        if self.write_range.val() {
            for r in 0..self.first.len() {
                if self.index.val() >> 1 == r {
                    if self.index.val().get_bit(0) {
                        self.last[r].next = self.data.val() >> self.dropped_bits.val();
                    } else {
                        self.first[r].next = self.data.val() >> self.dropped_bits.val();
                    }
                }
            }
        }
        if self.write_binding.val() {
            self.awake.next = true;
            for c in 0..self.live.len() {
                if self.index.val() == c {
                    self.event_id[c].next = self.data.val() & binding::EVENT;
                    self.range[c].next = (self.data.val() & binding::RANGE) >> 8;
                    self.outside[c].next = (self.data.val() & binding::OUTSIDE).any();
                    self.enabled[c].next = (self.data.val() & binding::ENABLE).any();
                }
            }
        }
    }
}
