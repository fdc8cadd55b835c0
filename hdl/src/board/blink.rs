//! A slow square wave: the heartbeat, and the PHY's clock.

use crate::primitives::*;

/// It needs no reset, because it finds its period from any state.
#[derive(LogicBlock, Default)]
pub(super) struct Divider {
    wave: OutputBit,

    last: Fixed,
    clocks: Pipe,
    level: PipeBit,
}

impl Divider {
    pub fn new(half_period: u64) -> Self {
        Self { last: Fixed::of(half_period - 1), clocks: Pipe::new(value_bits(half_period)), ..Self::default() }
    }
}

impl Logic for Divider {
    #[hdl_gen]
    fn update(&mut self) {
        self.wave.next = self.level.val();
        self.clocks.next = self.clocks.val() + 1;
        if self.clocks.val() >= self.last.val() {
            self.clocks.next = 0.into();
            self.level.next = !self.level.val();
        }
    }
}

/// `beat` is low in reset, and then changes twice a second. `settled` rises with its first change.
#[derive(LogicBlock, Default)]
pub(super) struct Heartbeat {
    beat: OutputBit,
    settled: OutputBit,

    last: Fixed,
    clocks: Reg,
    due: RegBit,
    lit: RegBit,
    has_beaten: RegBit,
}

impl Heartbeat {
    pub fn new(clock_hz: u64) -> Self {
        Self { last: Fixed::of(clock_hz / 2 - 2), clocks: Reg::new(value_bits(clock_hz / 2)), ..Self::default() }
    }
}

impl Logic for Heartbeat {
    #[hdl_gen]
    fn update(&mut self) {
        self.beat.next = self.lit.val();
        self.settled.next = self.has_beaten.val();
        self.clocks.next = self.clocks.val() + 1;
        self.due.next = self.clocks.val() == self.last.val();
        if self.due.val() {
            self.clocks.next = 0.into();
            self.lit.next = !self.lit.val();
            self.has_beaten.next = true;
        }
    }
}
