//! Takes one reading from an INA226, and marks the clocks of its conversion.

use super::i2c::{I2c, I2cPins};
use crate::primitives::*;
use statsmod_spec::design::Sensor;

#[derive(LogicState, Clone, Copy, Debug, PartialEq)]
enum Step {
    Idle,
    Identify,
    Trigger,
    Convert,
    ReadShunt,
    ReadBus,
}

impl Narrow for Step {}

/// Raise `start` while it is `idle`. The voltage changes little, so only every eighth reading renews it.
#[derive(LogicBlock, Default)]
pub(super) struct Meter {
    pub pins: I2cPins,
    /// The next reading starts from the beginning, as the first after reset does.
    pub forget: InputBit,
    pub start: InputBit,
    pub idle: OutputBit,
    /// For one clock. The current is averaged from the next clock on.
    pub converting: OutputBit,
    /// These come with the return to `idle`.
    pub has_reading: OutputBit,
    pub shunt: Output<16>,
    pub bus: Output<16>,

    master: I2c,
    /// The configuration that starts one conversion of the current. Its bit 1 adds one of the voltage.
    trigger: Fixed,
    /// A conversion may take a tenth longer than it should.
    longest: Fixed,
    step: RegOf<Step>,
    asks: RegBit,
    known: RegBit,
    turn: Reg<3>,
    to_wait: Pipe,
    valid: PipeBit,
    current: Pipe<16>,
    voltage: Pipe<16>,
}

impl Meter {
    pub fn new(sensor: Sensor, clock_hz: u64) -> Self {
        let longest = sensor.window(clock_hz) * 9 / 8;
        let time = sensor.conversion_code().expect("the design has been checked");
        Self {
            master: I2c::new(sensor, clock_hz),
            trigger: Fixed::of(0x4001 | time << 3 | time << 6),
            longest: Fixed::of(longest),
            to_wait: Pipe::new(value_bits(2 * longest)),
            ..Self::default()
        }
    }
}

impl Logic for Meter {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::join(&mut self.pins, &mut self.master.pins);
        self.idle.next = self.step.val() == Step::Idle;
        self.converting.next = self.step.val() == Step::Trigger && self.master.delivered.val();
        self.has_reading.next = self.valid.val();
        self.shunt.next = self.current.val();
        self.bus.next = self.voltage.val();
        self.master.start.next = self.asks.val();
        self.master.write.next = self.step.val() == Step::Trigger;
        self.master.write_data.next = self.trigger.val() | (self.turn.val() == 0).to_bits() << 1;
        if self.step.val() == Step::Identify {
            self.master.pointer.next = 0xfe.into();
        } else {
            self.master.pointer.next =
                (self.step.val() == Step::ReadBus).to_bits() << 1 | (self.step.val() == Step::ReadShunt);
        }

        self.asks.next = false;
        if self.step.val() == Step::Idle {
            if self.start.val() {
                self.valid.next = false;
                self.asks.next = true;
                if self.known.val() {
                    self.step.next = Step::Trigger;
                } else {
                    self.step.next = Step::Identify;
                    self.turn.next = 0.into();
                }
            }
        } else if self.step.val() == Step::Convert {
            self.to_wait.next = self.to_wait.val() - 1;
            if !self.to_wait.val().any() {
                self.step.next = Step::ReadShunt;
                self.asks.next = true;
            }
        } else if self.master.done.val() {
            self.step.next = Step::Idle;
            if self.master.failed.val() {
                self.known.next = false;
            } else if self.step.val() == Step::Identify {
                // The maker's code: "TI".
                if self.master.read_data.val() == 0x5449 {
                    self.known.next = true;
                    self.step.next = Step::Trigger;
                    self.asks.next = true;
                }
            } else if self.step.val() == Step::Trigger {
                self.step.next = Step::Convert;
                self.to_wait.next = self.longest.val() << (self.turn.val() == 0).to_bits();
            } else if self.step.val() == Step::ReadShunt && self.turn.val() == 0 {
                self.current.next = self.master.read_data.val();
                self.step.next = Step::ReadBus;
                self.asks.next = true;
            } else {
                if self.step.val() == Step::ReadBus {
                    self.voltage.next = self.master.read_data.val();
                } else {
                    self.current.next = self.master.read_data.val();
                }
                self.valid.next = true;
                self.turn.next = self.turn.val() + 1;
            }
        }
        if self.forget.val() && self.step.val() == Step::Idle {
            self.known.next = false;
        }
    }
}
