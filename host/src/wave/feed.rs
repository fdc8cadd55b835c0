//! Turns a file into the records that `player.cpp` reads, one for each clock.

use super::WaveError;
use super::fields::Fields;
use statsmod_wave::{Dump, Lapse, ReadError, Sample};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

/// A reset that comes within this many clocks is the start, and what went before it is not the program.
const FIRST_CLOCKS: usize = 64;
/// A clock outside these rates is that of a testbench that only counts its steps.
const REAL_RATES: std::ops::Range<f64> = 1e3..1e10;
const BUFFER: usize = 1 << 16;

/// The bits of a record's second word. The harness notes the first record that has each of those after `END`.
pub(super) mod flag {
    pub const HELD: u64 = 1;
    pub const END: u64 = 2;
    pub const RESTARTS: u64 = 4;
    pub const CLOCK_UNKNOWN: u64 = 8;
    pub const PAUSED: u64 = 16;
    pub const RESET_UNKNOWN: u64 = 32;
    pub const CHAIN_BREAKS: u64 = 64;
}

/// A record's time and flags.
fn head(lapse: Option<Lapse>, now: u64) -> [u64; 2] {
    match lapse {
        None => [now, 0],
        Some(Lapse::Unknown(since)) => [since, flag::CLOCK_UNKNOWN],
        Some(Lapse::Paused(since)) => [since, flag::PAUSED],
    }
}

/// What only the reader knows of a file.
#[derive(Default)]
pub(super) struct Fed {
    /// Why it was not read to its end.
    pub flaw: Option<ReadError>,
    /// The tap had to guess what was in the pipeline at the start.
    pub joined_late: bool,
}

pub(super) struct Feed {
    pub name: String,
    pub dump: Dump,
    pub fields: Fields,
    pub warnings: Vec<String>,
    /// The CPU counts as held before this time.
    start: u64,
}

impl Feed {
    /// Reads the first clocks. It gives their rate too, if the file has real times.
    pub fn new(
        name: &str,
        dump: Dump,
        fields: Fields,
        warnings: Vec<String>,
    ) -> Result<(Self, Option<u64>), WaveError> {
        let (mut times, mut start) = (Vec::new(), None);
        let read = dump.sample(&fields.layout, &mut |sample| {
            times.push(sample.time);
            start = start.or((fields.is_reset(&sample) == Some(true)).then_some(sample.time));
            if times.len() < FIRST_CLOCKS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let [.., before, last] = times[..] else {
            read.map_err(|error| WaveError::Read(name.into(), error))?;
            let why = format!("has no rising edges of `{}`; dump the signals before and after each", fields.clock_path);
            return Err(WaveError::Unsuitable(name.into(), why));
        };
        let rate = dump.seconds(last.saturating_sub(before)).map(f64::recip).filter(|rate| REAL_RATES.contains(rate));
        Ok((
            Self { name: name.into(), dump, fields, warnings, start: start.unwrap_or(0) },
            rate.map(|rate| rate.round() as u64),
        ))
    }

    /// Writes the records up to the file's end or until `stop`, and then one with `END`.
    pub fn write(&self, to: &mut impl Write, stop: &AtomicBool) -> io::Result<Fed> {
        let (mut fed, mut buffer, mut written) = (Fed::default(), Vec::with_capacity(2 * BUFFER), Ok(()));
        let (mut was_reset, mut has_run, mut was_held, mut last) = (false, false, true, 0);
        let mut chains = self.fields.chains.clone();
        let read = self.dump.sample(&self.fields.layout, &mut |sample| {
            let is_reset = self.fields.is_reset(&sample);
            was_reset |= is_reset == Some(true);
            // Until its first reset, a CPU in a simulator with four states is unknown throughout.
            let is_unborn =
                || !was_reset && !has_run && self.fields.retires.iter().any(|it| it.of(sample.unknown) != 0);
            let is_held = is_reset != Some(false) || sample.time < self.start || is_unborn();
            // A clock may well rest during a reset.
            let lapse = sample.lapse.filter(|lapse| !(was_held && is_held && matches!(lapse, Lapse::Paused(_))));
            let [time, lapse] = head(lapse, sample.time);
            let bit = |is_set: bool, bit: u64| if is_set { bit } else { 0 };
            let flags = bit(is_held, flag::HELD)
                | bit(was_held && !is_held, flag::RESTARTS)
                | bit(is_reset.is_none() && (was_reset || has_run), flag::RESET_UNKNOWN)
                | bit(
                    chains.iter_mut().fold(false, |breaks, chain| chain.breaks(&sample, is_held) | breaks),
                    flag::CHAIN_BREAKS,
                );
            fed.joined_late |= !is_held && !was_reset && self.fields.needs_reset;
            (was_held, has_run, last) = (is_held, has_run || !is_held, sample.time);
            sample.append_to(&mut buffer, [time, flags | lapse]);
            if buffer.len() >= BUFFER {
                written = to.write_all(&buffer);
                buffer.clear();
                if written.is_err() || stop.load(Ordering::Relaxed) {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        });
        let nothing = vec![0; self.fields.layout.words()];
        let [time, lapse] = head(read.as_ref().ok().copied().flatten(), last);
        Sample { time, values: &nothing, unknown: &nothing, lapse: None }
            .append_to(&mut buffer, [time, lapse | flag::END]);
        written.and_then(|()| to.write_all(&buffer)).map(|()| Fed { flaw: read.err(), ..fed })
    }
}
