//! The dividers that turn a board's oscillator into the design's clock.

use super::board::Part;
use std::ops::RangeInclusive;

const MHZ: f64 = 1e6;

/// The oscillator is divided by `input` and multiplied by `feedback`. On an ECP5 that is the clock,
/// and the VCO runs `output` times as fast. On a 7-series part it is the VCO, which `output` divides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the type's own comment covers its fields")]
pub struct Pll {
    pub input: u64,
    pub feedback: u64,
    pub output: u64,
}

/// What a family's PLL allows at its slowest speed grade. Frequencies are in MHz.
struct Limits {
    inputs: RangeInclusive<u64>,
    feedbacks: RangeInclusive<u64>,
    detector: RangeInclusive<f64>,
    vco: RangeInclusive<f64>,
    clock: RangeInclusive<f64>,
}

const ECP5: Limits =
    Limits { inputs: 1..=128, feedbacks: 1..=80, detector: 3.125..=400.0, vco: 400.0..=800.0, clock: 10.0..=400.0 };
const XC7: Limits =
    Limits { inputs: 1..=56, feedbacks: 2..=64, detector: 19.0..=450.0, vco: 800.0..=1600.0, clock: 10.0..=400.0 };

impl Pll {
    /// The setting that comes nearest to `clock_hz`, and the frequency that it gives. Among equals
    /// it divides the oscillator least, and keeps the VCO nearest the middle of its range.
    pub fn nearest(part: &Part, oscillator_hz: u64, clock_hz: u64) -> Option<(Self, u64)> {
        let is_ecp5 = matches!(part, Part::Ecp5 { .. });
        let Limits { inputs, feedbacks, detector, vco, clock } = if is_ecp5 { ECP5 } else { XC7 };
        let settings = inputs.flat_map(|input| {
            feedbacks.clone().flat_map(move |feedback| (1..=128).map(move |output| Self { input, feedback, output }))
        });
        let judge = |pll: Self| {
            let detector_hz = oscillator_hz as f64 / pll.input as f64;
            let vco_hz = detector_hz * (pll.feedback * if is_ecp5 { pll.output } else { 1 }) as f64;
            let hz = vco_hz / pll.output as f64;
            let off_centre = (vco_hz / MHZ - (vco.start() + vco.end()) / 2.0).abs() as u64;
            (detector.contains(&(detector_hz / MHZ)) && vco.contains(&(vco_hz / MHZ)) && clock.contains(&(hz / MHZ)))
                .then_some((pll, hz.round() as u64, off_centre))
        };
        let best = settings.filter_map(judge).min_by_key(|(pll, hz, off)| (hz.abs_diff(clock_hz), pll.input, *off));
        best.map(|(pll, hz, _)| (pll, hz))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dividers_are_those_worked_out_by_hand() {
        let ecp5 = Part::Ecp5 { size: 85, speed: 6, balls: 381 };
        let nearest = |part: &Part, from: u64, to: u64| Pll::nearest(part, from * 1_000_000, to * 1_000_000).unwrap();
        assert_eq!(nearest(&ecp5, 25, 50), (Pll { input: 1, feedback: 2, output: 12 }, 50_000_000));
        assert_eq!(nearest(&ecp5, 25, 60), (Pll { input: 5, feedback: 12, output: 10 }, 60_000_000));
        assert_eq!(nearest(&ecp5, 25, 51).1, 50_000_000);
        assert_eq!(nearest(&Part::Xc7(String::new()), 100, 50).0, Pll { input: 1, feedback: 12, output: 24 });
    }
}
