//! The ring of samples.

use super::{Device, DeviceError};
use crate::pass::Sampling;
use crate::profile::{ContextMode, Mode};
use statsmod_spec::design::{Sensor, WINDOW_BITS};
use statsmod_spec::registers::{core_reg, sample_flags, sampler_mode, sampler_reg};
use statsmod_spec::{Address, Cycles};

const REGISTERS: u32 = core_reg::SAMPLER;
/// The clocks that a sample takes besides its gap and its words.
const OVERHEAD: u32 = 34;

/// One conversion of the sensor.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The supply's voltage.
    pub volts: f64,
    /// The mean current.
    pub amperes: f64,
    /// The PC in a random clock of the conversion. It tells how much of that was spent in the sample's own row.
    pub witness: Address,
    /// That clock was counted.
    pub witness_counted: bool,
    /// It was counted, and had the sample's context and mode.
    pub same_scope: bool,
    /// The current was at the end of the sensor's range, or beyond.
    pub clipped: bool,
    /// Each of the design's events in the conversion, exactly.
    pub counts: Vec<u32>,
}

/// One counted clock. With a reading, it is the middle one of the conversion.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Numbered from the first that was counted.
    pub clock: Cycles,
    /// Its owner.
    pub pc: Address,
    /// Its context, and its mode if the design has them.
    pub scope: ContextMode,
    /// There is none if the sensor was not asked, or did not answer.
    pub reading: Option<Reading>,
}

impl Sample {
    fn decode(device: &Device, words: &[u64]) -> Self {
        let board = device.description();
        let flag = |bit: u32| words[0] >> bit & 1 == 1;
        let count =
            |event: usize| (words[3 + event / 3] >> (event as u32 % 3 * WINDOW_BITS)) as u32 & ((1 << WINDOW_BITS) - 1);
        let reading = |sensor: Sensor| Reading {
            volts: Sensor::volts((words[2] >> 48) as u16),
            amperes: sensor.amperes((words[2] >> 32) as i16),
            witness: device.address(words[2]),
            witness_counted: flag(sample_flags::COUNTED),
            same_scope: flag(sample_flags::COUNTED) && flag(sample_flags::SAME_SCOPE),
            clipped: ((words[2] >> 32) as i16).unsigned_abs() >= i16::MAX as u16,
            counts: (0..board.events.len()).map(count).collect(),
        };
        Self {
            clock: Cycles(words[0] & ((1 << sample_flags::MODE) - 1)),
            pc: device.address(words[1]),
            scope: ContextMode {
                context: Some((words[1] >> 32) as u32),
                mode: Mode::ALL[(words[0] >> sample_flags::MODE) as usize & 3],
            },
            reading: board.sensor.filter(|_| flag(sample_flags::READING)).map(reading),
        }
    }
}

impl Device {
    /// Samples from the next [`Device::arm`] to the next [`Device::clear`].
    pub async fn sample(&mut self, Sampling { power, period, seed }: Sampling) -> Result<(), DeviceError> {
        let length = self.description.sample_words() as u32;
        let format = self.registers.read(&[(self.base + REGISTERS + sampler_reg::FORMAT, 1)]).await?[0];
        if format != u64::from(length << 16 | sample_flags::VERSION) {
            return Err(DeviceError::Version(self.name().into(), format as u32 & 0xffff));
        }
        // The jitter is about as long as the gap, or with none, as a conversion.
        let window = self.description.sensor.filter(|_| power).map_or(0, |it| it.window(self.description.clock_hz));
        let mean_gap = period.saturating_sub(OVERHEAD + length).max(window as u32 / 2).max(2);
        let jitter = (1 << mean_gap.ilog2()) - 1;
        let mode = if power { sampler_mode::POWER } else { sampler_mode::PC };
        let words = [mean_gap - jitter / 2, jitter, fastrand::Rng::with_seed(seed.into()).u32(1..), mode];
        Ok(self.registers.write(&[(self.base + REGISTERS + sampler_reg::GAP, &words)]).await?)
    }

    /// Takes the samples after the first `taken` words, and moves `taken` past them.
    pub async fn samples(&mut self, taken: &mut u32) -> Result<Vec<Sample>, DeviceError> {
        let ring = super::Ring {
            words: self.base + core_reg::SAMPLES,
            size: self.description.sampler.map_or(1, |ring| ring.words as u32),
            record: self.description.sample_words(),
            written: self.base + REGISTERS + sampler_reg::WRITTEN,
            taken: self.base + REGISTERS + sampler_reg::TAKEN,
        };
        let words = self.drain(&ring, taken).await?;
        Ok(words.chunks(ring.record).map(|words| Sample::decode(self, words)).collect())
    }

    /// How many samples have found the ring full.
    pub async fn dropped_samples(&mut self) -> Result<u64, DeviceError> {
        Ok(self.registers.read(&[(self.base + REGISTERS + sampler_reg::DROPPED, 1)]).await?[0])
    }
}
