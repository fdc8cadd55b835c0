//! Samples the PC at random times, and with a sensor, the power around each of them.

mod i2c;
mod meter;

pub(crate) use i2c::I2cPins;

use super::pc_bits;
use super::ring::Ring;
use super::stage::{ModeKey, Stage};
use crate::core::port::{Access, Window};
use crate::primitives::*;
use crate::tick::Tick;
use meter::Meter;
use statsmod_spec::registers::{core_reg, sample_flags, sampler_mode, sampler_reg};
use statsmod_spec::{Description, design};

/// The taps of a Galois shift register whose period is 2^32 - 1.
const TAPS: u32 = 0xa300_0000;

#[derive(LogicState, Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// It draws the next gap.
    Stir,
    Gap,
    Measure,
    Store,
}

impl Narrow for Phase {}

/// A sample that finds the ring full is left out and counted. Nothing waits.
#[derive(LogicBlock, Default)]
pub(super) struct Sampler {
    pub access: Bundle<INPUT, Access>,
    /// It comes `lead` clocks before `stage`.
    pub tick: Bundle<INPUT, Tick>,
    /// Its events take power even if it is not counted.
    pub stage: Bundle<INPUT, Stage>,
    pub i2c: Optional<I2cPins>,
    pub clear: InputBit,
    pub armed: InputBit,
    /// What was asked for in the clock after a read, and otherwise 0.
    pub value: Output<64>,
    /// The sensor's transfer or a record is unfinished.
    pub busy: OutputBit,
    pub is_on: OutputBit,

    registers: Window,
    meter: Optional<Meter>,
    ring: Ring,
    valid_delay: Delay,
    early_key: Packed<WIRE, ModeKey>,
    key_delay: Delay,
    has_sensor: FixedBit,
    ring_words: Fixed,
    length: Fixed,
    window: Fixed,
    witness_mask: Fixed,
    dropped_bits: Fixed,
    taps: Fixed,

    how: Reg<2>,
    must_clear: RegBit,
    gap: Pipe<32>,
    jitter: Pipe<32>,
    random: Pipe<32>,
    taken: Reg<32>,
    written: Reg<32>,
    dropped: Reg<32>,
    has_room: PipeBit,
    begun: RegBit,
    clock: Reg<48>,

    phase: RegOf<Phase>,
    left: Reg<33>,
    running: WireBit,
    measures: WireBit,
    takes_the_pc: WireBit,
    /// The clocks of the conversion that are still to come.
    converting: Reg,
    /// The value of `converting` in the witness's clock.
    witness_at: Pipe,
    is_wanted: PipeBit,
    at: Pipe<48>,
    middle_pc: Pipe,
    middle_key: Packed<PIPE, ModeKey>,
    witness_pc: Pipe,
    witness_key: Pipe,
    witness_counted: PipeBit,
    /// Three more follow the real ones, and have no bits.
    count: Vec<Pipe>,
    position: Pipe<5>,
    answer: Reg<32>,
}

impl Sampler {
    pub fn new(design: &Description, size: design::Sampler, lead: usize) -> Self {
        let (pc, key_bits, sensor) = (pc_bits(design), design.context_bits + 2, design.sensor);
        let window = sensor.map_or(0, |sensor| sensor.window(design.clock_hz));
        let (events, window_bits) = (sensor.map_or(0, |_| design.events.len()), value_bits(window));
        Self {
            registers: Window::new(core_reg::SAMPLER, 16, 4),
            tick: Tick::of(design),
            stage: Stage::of(design),
            i2c: I2cPins::of(sensor),
            meter: Optional::new(sensor.map(|sensor| Meter::new(sensor, design.clock_hz))),
            ring: Ring::new(core_reg::SAMPLES, 16, size.words, 64),
            valid_delay: Delay::new(1, lead),
            early_key: ModeKey::of(design.context_bits),
            key_delay: Delay::new(key_bits, lead),
            has_sensor: FixedBit::of(sensor.is_some()),
            ring_words: Fixed::of(size.words),
            length: Fixed::of(design.sample_words()),
            window: Fixed::of(window),
            witness_mask: Fixed::of(ones(window_bits.saturating_sub(1))),
            dropped_bits: Fixed::of(32 - pc),
            taps: Fixed::of(TAPS),
            converting: Reg::new(window_bits),
            witness_at: Pipe::new(window_bits),
            middle_pc: Pipe::new(pc),
            middle_key: ModeKey::of(design.context_bits),
            witness_pc: Pipe::new(pc).only_if(sensor.is_some()),
            witness_counted: PipeBit::default().only_if(sensor.is_some()),
            witness_key: Pipe::new(key_bits).only_if(sensor.is_some()),
            count: many(events + 3, |at| Pipe::new(window_bits).only_if(at < events)),
            ..Self::default()
        }
    }
}

impl Logic for Sampler {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        Bundles::join(&mut self.i2c, &mut self.meter.pins);
        self.early_key.mode.next = self.tick.mode.val();
        self.early_key.context.next = self.tick.context_id.val();
        self.key_delay.early.next = self.early_key.val();
        self.valid_delay.early.next = (self.tick.valid.val() && !self.tick.sharing.follows.val()).to_bits();
        self.running.next = self.armed.val() && self.valid_delay.late.val().any();
        self.measures.next = self.has_sensor.val() && self.how.val() == sampler_mode::POWER;
        self.busy.next =
            self.must_clear.val() || self.phase.val() == Phase::Measure || self.phase.val() == Phase::Store;
        self.is_on.next = self.how.val().any() || self.busy.val();
        self.meter.forget.next = self.must_clear.val();
        self.meter.start.next =
            self.measures.val() && self.running.val() && self.phase.val() == Phase::Gap && !self.left.val().any();
        // Without a conversion, the sample is of the clock in which its gap ends.
        self.takes_the_pc.next = self.phase.val() == Phase::Gap && !self.left.val().any()
            || self.converting.val().any() && self.converting.val() == self.window.val() >> 1;

        Bundles::link(&mut self.ring.access, &mut self.access);
        self.ring.stores.next = self.phase.val() == Phase::Store;
        self.ring.restarts.next = self.must_clear.val() && (!self.has_sensor.val() || self.meter.idle.val());
        if self.position.val() == 0 {
            self.ring.word.next = self.at.val()
                | self.middle_key.mode.val() << sample_flags::MODE
                | (self.measures.val() && self.meter.has_reading.val()).to_bits() << sample_flags::READING
                | (self.middle_key.val() == self.witness_key.val()).to_bits() << sample_flags::SAME_SCOPE
                | self.witness_counted.val().to_bits() << sample_flags::COUNTED;
        } else if self.position.val() == 1 {
            self.ring.word.next = self.middle_key.context.val() << 32 | self.middle_pc.val() << self.dropped_bits.val();
        } else if self.position.val() == 2 {
            self.ring.word.next = self.meter.bus.val() << 48
                | self.meter.shunt.val() << 32
                | self.witness_pc.val() << self.dropped_bits.val();
        } else {
            self.ring.word.next = self.count[2].val() << 42 | self.count[1].val() << 21 | self.count[0].val();
        }
        self.ring.otherwise.next = self.answer.val();
        self.value.next = self.ring.value.val();
        self.answer.next = 0.into();
        if self.registers.read.val() && self.registers.index.val() == sampler_reg::WRITTEN {
            self.answer.next = self.written.val();
        } else if self.registers.read.val() && self.registers.index.val() == sampler_reg::DROPPED {
            self.answer.next = self.dropped.val();
        } else if self.registers.read.val() && self.registers.index.val() == sampler_reg::FORMAT {
            self.answer.next = self.length.val() << 16 | sample_flags::VERSION;
        }

        if self.how.val().any() {
            self.has_room.next =
                (self.written.val() - self.taken.val()).get_bits::<32>(0) <= self.ring_words.val() - self.length.val();
            if !self.stage.sharing.follows.val()
                && (self.stage.counted.val() || self.stage.live.val() && self.begun.val())
            {
                self.begun.next = true;
                self.clock.next = self.clock.val() + 1;
            }
            if self.takes_the_pc.val() {
                self.is_wanted.next = self.stage.counted.val();
                self.at.next = self.clock.val();
                self.middle_pc.next = self.stage.pc.val();
                self.middle_key.next = self.key_delay.late.val();
            }
            if self.converting.val().any() {
                self.converting.next = self.converting.val() - 1;
                for i in 0..self.count.len() {
                    self.count[i].next = self.count[i].val() + self.stage.events.val().get_bit(i);
                }
                if self.converting.val() == self.witness_at.val() {
                    self.witness_counted.next = self.stage.counted.val();
                    self.witness_pc.next = self.stage.pc.val();
                    self.witness_key.next = self.key_delay.late.val();
                }
                // What the CPU does once it has stopped is not the program's.
                if !self.running.val() {
                    self.is_wanted.next = false;
                }
            }
            if self.meter.converting.val() {
                self.converting.next = self.window.val();
                for i in 0..self.count.len() {
                    self.count[i].next = 0.into();
                }
                if self.random.val().get_bit(31) {
                    self.witness_at.next = (self.random.val() & self.witness_mask.val()) + 1;
                } else {
                    self.witness_at.next = self.window.val() - (self.random.val() & self.witness_mask.val());
                }
            }

            if self.phase.val() == Phase::Stir {
                // The register shifts through its whole length, so that no two gaps share a bit.
                if self.running.val() {
                    self.left.next = self.left.val() + 1;
                    if self.random.val().get_bit(0) {
                        self.random.next = self.random.val() >> 1 ^ self.taps.val();
                    } else {
                        self.random.next = self.random.val() >> 1;
                    }
                    if self.left.val().get_bits::<5>(0) == 31 {
                        self.phase.next = Phase::Gap;
                        self.left.next = self.gap.val() + (self.random.val() & self.jitter.val());
                    }
                }
            } else if self.phase.val() == Phase::Gap {
                if self.running.val() && self.left.val().any() {
                    self.left.next = self.left.val() - 1;
                } else if self.running.val() {
                    self.phase.next = Phase::Measure;
                }
            } else if self.phase.val() == Phase::Measure {
                if !self.has_sensor.val() || self.meter.idle.val() && !self.converting.val().any() {
                    self.position.next = 0.into();
                    if self.is_wanted.val() && self.has_room.val() {
                        self.phase.next = Phase::Store;
                    } else {
                        self.phase.next = Phase::Stir;
                        self.dropped.next = self.dropped.val() + self.is_wanted.val();
                    }
                }
            } else {
                self.position.next = self.position.val() + 1;
                if self.position.val() > 2 {
                    for i in 3..self.count.len() {
                        self.count[i - 3].next = self.count[i].val();
                    }
                }
                if self.position.val() == self.length.val() - 1 {
                    self.written.next = self.written.val() + self.length.val();
                    self.phase.next = Phase::Stir;
                }
            }
        }

        if self.registers.write.val() {
            if self.registers.index.val() == sampler_reg::GAP {
                self.gap.next = self.registers.data.val();
            } else if self.registers.index.val() == sampler_reg::JITTER {
                self.jitter.next = self.registers.data.val();
            } else if self.registers.index.val() == sampler_reg::SEED {
                self.random.next = self.registers.data.val();
            } else if self.registers.index.val() == sampler_reg::MODE {
                self.how.low = self.registers.data.val();
            } else if self.registers.index.val() == sampler_reg::TAKEN {
                self.taken.next = self.registers.data.val();
            }
        }
        // A transfer that has begun goes on to its stop, and CLEAR waits for it.
        self.must_clear.next = self.clear.val() || self.must_clear.val();
        if self.ring.restarts.val() {
            self.must_clear.next = self.clear.val();
            self.how.next = 0.into();
            self.taken.next = 0.into();
            self.written.next = 0.into();
            self.dropped.next = 0.into();
            self.begun.next = false;
            self.clock.next = 0.into();
            self.phase.next = Phase::Stir;
            self.left.next = 0.into();
            self.converting.next = 0.into();
        }
    }
}
