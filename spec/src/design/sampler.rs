//! The `[sampler]` and `[sensor]` sections.

use super::Design;
use super::check::{Fault, limits, power_of_two, within};
use serde::{Deserialize, Serialize};

/// The INA226's conversion times in microseconds, in the order of their codes.
const CONVERSIONS: [u32; 8] = [140, 204, 332, 588, 1100, 2116, 4156, 8244];
/// A sample holds each count of its conversion in this many bits.
pub const WINDOW_BITS: u32 = 21;

/// The `[sampler]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampler {
    /// The size of the ring, in words of 64 bits.
    pub words: usize,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { words: 512 }
    }
}

/// The `[sensor]` section: an INA226 on an I2C bus of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sensor {
    /// Its address on the bus.
    pub address: u8,
    /// The resistor that the current flows through.
    pub shunt_microohms: u32,
    /// The time over which one reading is averaged.
    pub conversion_us: u32,
    /// The bus's clock, at most.
    pub bus_hz: u32,
}

impl Default for Sensor {
    fn default() -> Self {
        Self { address: 0x40, shunt_microohms: 100_000, conversion_us: 140, bus_hz: 380_000 }
    }
}

impl Sensor {
    /// The clocks of one conversion.
    pub fn window(self, clock_hz: u64) -> u64 {
        clock_hz.saturating_mul(self.conversion_us.into()) / 1_000_000
    }

    /// What the chip calls its conversion time, if it has that one.
    pub fn conversion_code(self) -> Option<usize> {
        CONVERSIONS.iter().position(|time| *time == self.conversion_us)
    }

    /// The current for a reading of the shunt's register.
    pub fn amperes(self, reading: i16) -> f64 {
        2.5 * f64::from(reading) / f64::from(self.shunt_microohms)
    }

    /// The voltage for a reading of the bus's register.
    pub fn volts(reading: u16) -> f64 {
        1.25e-3 * f64::from(reading)
    }

    /// Whether the generator could have built it.
    pub(crate) fn is_plausible(self, clock_hz: u64) -> bool {
        self.check(clock_hz).is_ok()
    }

    fn check(self, clock_hz: u64) -> Result<(), Fault> {
        within("sensor.address", self.address, 0x40..=0x4f)?;
        within("sensor.shunt_microohms", self.shunt_microohms, 100..=100_000_000)?;
        // Half of each clock is low, and the chip needs 1.3 microseconds of that.
        within("sensor.bus_hz", self.bus_hz, 10_000..=380_000)?;
        if self.conversion_code().is_none() {
            return Err(("sensor.conversion_us", format!("must be one of {CONVERSIONS:?}")));
        }
        if !(16..1 << WINDOW_BITS).contains(&self.window(clock_hz)) {
            return Err(("sensor.conversion_us", format!("must last from 16 to 2^{WINDOW_BITS} clocks")));
        }
        Ok(())
    }
}

pub(super) fn check(design: &Design) -> Result<(), Fault> {
    if let Some(sampler) = design.sampler {
        power_of_two("sampler.words", sampler.words, 32..=*limits::RING_WORDS.end())?;
    }
    if design.sensor.is_some() && design.cpu.iter().any(|cpu| cpu.kind == super::CpuKind::Leon2 && !cpu.has_soc()) {
        return Err(("sensor", "has no pins in LEON2's wrapper; keep only [sampler]".into()));
    }
    design.sensor.map_or(Ok(()), |sensor| sensor.check(design.clock_hz))
}
