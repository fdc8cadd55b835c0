//! Limits on the worst times of a real-time program.

use super::{Check, budget, grouped, quantity};
use crate::profile::{Profile, Realtime};
use std::str::FromStr;

/// A length of time, written as a number of clocks or with a unit, like `20us`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// So many clocks.
    Cycles(u64),
    /// So many seconds, at the profile's clock rate.
    Seconds(f64),
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().replace('_', "");
        let limit = match text.ends_with(['s', 'S']) {
            true => quantity(&text, 's').ok().map(Self::Seconds),
            false => {
                text.parse::<f64>().ok().filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| Self::Cycles(it as u64))
            }
        };
        limit.ok_or("write a whole number of clocks, or a time like 20us".into())
    }
}

impl Limit {
    /// Says that `what` is over it, or why that cannot be known.
    fn check(self, what: &str, cycles: u64, profile: &Profile) -> Result<(), String> {
        let most = match (self, profile.origin.clock_hz) {
            (Self::Cycles(most), _) => most,
            (Self::Seconds(seconds), Some(hz)) => (seconds * hz as f64 * (1.0 + 1e-12)) as u64,
            (Self::Seconds(_), None) => return Err("the profile has no clock rate; give each limit in clocks".into()),
        };
        if cycles > most {
            Err(format!("{what} is {} cycles, over its budget of {}", grouped(cycles), grouped(most)))
        } else {
            Ok(())
        }
    }
}

/// Make one with `Deadlines::default()`, and set its fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deadlines {
    /// The longest run of the region, also one that had not ended.
    pub call: Option<Limit>,
    /// The worst latency of the interrupt with that name, or else of each.
    pub latencies: Vec<(Option<String>, Limit)>,
    /// The longest time with interrupts off.
    pub interrupts_off: Option<Limit>,
}

impl Deadlines {
    /// Whether it needs [`Profile::realtime`].
    pub fn needs_realtime(&self) -> bool {
        !self.latencies.is_empty() || self.interrupts_off.is_some()
    }

    /// One for each limit that it has.
    pub fn checks(&self, profile: &Profile) -> Vec<Check> {
        let latency = |limit: &(Option<String>, Limit)| {
            let name = format!("latency of {}", limit.0.as_deref().unwrap_or("every interrupt"));
            (name, Self { latencies: vec![limit.clone()], ..Self::default() })
        };
        let others = [
            ("longest call".into(), Self { call: self.call, ..Self::default() }),
            ("interrupts off".into(), Self { interrupts_off: self.interrupts_off, ..Self::default() }),
        ];
        let each = others.into_iter().chain(self.latencies.iter().map(latency));
        each.filter(|(_, one)| *one != Self::default())
            .map(|(name, one)| Check::new(name, one.check(profile)))
            .collect()
    }

    /// Says what is over, or why that cannot be known.
    pub fn check(&self, profile: &Profile) -> Result<(), String> {
        let profile = &*profile.summed();
        if *self == Self::default() {
            return Ok(());
        }
        budget::needs_a_whole_run(profile)?;
        let call = self.call.map(|limit| {
            let region = profile.region.as_ref().ok_or("--max-call needs a profile with --inside")?;
            limit.check(&format!("the longest time {}", region.name), region.max.max(region.unfinished), profile)
        });
        let realtime = || profile.realtime.as_ref().ok_or("a budget for interrupts needs a profile with --realtime");
        let masked = self.interrupts_off.map(|limit| {
            let off = realtime()?.interrupts_off.as_ref().ok_or("the design does not see when interrupts are off")?;
            if off.never_on {
                return Err("interrupts were never on, so their time off is the whole run".into());
            }
            let place = off.function.clone().unwrap_or(off.pc.to_string());
            limit.check(&format!("the longest time with interrupts off, from {place},"), off.cycles, profile)
        });
        let latencies =
            self.latencies.iter().map(|(name, limit)| latency(realtime()?, name.as_deref(), *limit, profile));
        let faults: Vec<String> = call.into_iter().chain(masked).chain(latencies).filter_map(Result::err).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }
}

fn latency(realtime: &Realtime, name: Option<&str>, limit: Limit, profile: &Profile) -> Result<(), String> {
    let all = realtime.interrupts.iter();
    let chosen: Vec<_> = all.filter(|it| name.is_none_or(|name| it.name.eq_ignore_ascii_case(name.trim()))).collect();
    for interrupt in &chosen {
        limit.check(
            &format!("the worst latency of `{}`", interrupt.name),
            interrupt.latency.max.max(interrupt.waiting),
            profile,
        )?;
    }
    match chosen.iter().find(|interrupt| interrupt.latency.count == 0 && interrupt.waiting == 0) {
        _ if !realtime.gaps.is_empty() => {
            Err("the timeline has gaps, and the worst latency may be in one; raise tasks.words".into())
        }
        Some(interrupt) => {
            Err(format!("the line of `{}` was never seen to rise, so it has no latency", interrupt.name))
        }
        None if chosen.is_empty() => Err(format!(
            "no interrupt{} was taken, so there is no latency",
            name.map(|name| format!(" `{name}`")).unwrap_or_default()
        )),
        None => Ok(()),
    }
}
