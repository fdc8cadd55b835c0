//! The parts of a profile that come from samples. All are estimates.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use statsmod_spec::Address;

/// What the samples say of one row. Without readings there is only their number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Energy {
    /// How many samples fell in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    /// In joules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy_j: Option<f64>,
    /// Half the width of the 95% interval around that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy_margin_j: Option<f64>,
    /// The mean power while it ran, in watts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_w: Option<f64>,
}

/// Power as a sum over events, fitted to the readings and the exact counts of their conversions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The power with no event but the clock.
    pub base_w: f64,
    /// Events that always come together share their energy in no particular way.
    pub energy_per_event_j: IndexMap<String, f64>,
    /// The root mean square of its error on readings that it was not fitted to, as a share of the mean power.
    pub held_out_error: f64,
    /// The same for a constant power.
    pub constant_error: f64,
}

/// One reading: its time in seconds, its PC, its volts and its amperes.
pub type Point = (f64, Address, f64, f64);

/// A run's samples, summed up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sampled {
    /// The readings come from a simulator's made-up load, and say nothing of any board.
    pub simulated: bool,
    /// How many samples have a reading of power.
    pub readings: u64,
    /// How many more samples the link could not carry.
    pub dropped: u64,
    /// How many readings were at the end of the sensor's range. With any, energy and peak are too low.
    pub clipped: u64,
    /// The time that was counted.
    pub seconds: f64,
    /// The whole program's. It is estimated by itself, so the rows add up to it only within their margins.
    pub total: Energy,
    /// That of what fell in no row.
    pub other: Energy,
    /// The highest reading, in watts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_w: Option<f64>,
    /// See [`Fit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// Power against time, as at most 1,024 pairs of seconds and mean watts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<(f64, f64)>,
    /// Every reading. An imported profile keeps none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Point>,
}

/// A stretch of time in which power was measured: its first second, its last, and its mean watts.
pub(crate) type Stretch = (f64, f64, f64);

/// Readings that are further apart than this many times the usual have a gap between them.
const GAP: f64 = 3.0;
const MOST_STRETCHES: f64 = 1024.0;

impl Sampled {
    /// Power against time, with nothing where the count was not running.
    pub(crate) fn stretches(&self) -> Vec<Stretch> {
        let own = self.points.iter().map(|(seconds, _, volts, amperes)| (*seconds, volts * amperes));
        let points: Vec<(f64, f64)> = if self.points.is_empty() { self.trace.clone() } else { own.collect() };
        let Some(span) = points.first().zip(points.last()).map(|(first, last)| last.0 - first.0) else {
            return Vec::new();
        };
        let period = if self.seconds > 0.0 { self.seconds } else { span } / points.len() as f64;
        let mut stretches: Vec<Stretch> = Vec::new();
        for unbroken in points.chunk_by(|a, b| b.0 - a.0 <= GAP * period) {
            let mut start = (unbroken[0].0 - period / 2.0).max(0.0);
            for some in unbroken.chunks((span / MOST_STRETCHES / period).ceil().max(1.0) as usize) {
                let end = some[some.len() - 1].0 + period / 2.0;
                stretches.push((start, end, some.iter().map(|(_, watts)| watts).sum::<f64>() / some.len() as f64));
                start = end;
            }
        }
        stretches
    }

    /// Why a profile with it is not exact, if it is not.
    pub(super) fn caveat(&self) -> Option<String> {
        let origin = if self.simulated { ", and the power is simulated" } else { "" };
        let clipped = match self.clipped {
            0 => String::new(),
            count => format!(", and is too low, as {count} were past the sensor's range"),
        };
        (self.readings > 0).then(|| format!("energy is estimated from {} readings{clipped}{origin}", self.readings))
    }
}
