//! Limits that a profile must keep to.

use super::{Check, scaled};
use crate::profile::Profile;

/// Reads a number with an optional SI prefix and `unit`, such as `2.5mJ` or `0.0025`.
pub fn quantity(text: &str, unit: char) -> Result<f64, String> {
    let bare = text.trim().trim_end_matches([unit.to_ascii_lowercase(), unit.to_ascii_uppercase()]);
    let prefixes = [('k', 1e3), ('m', 1e-3), ('u', 1e-6), ('µ', 1e-6), ('μ', 1e-6), ('n', 1e-9)];
    let prefixed = prefixes.into_iter().find_map(|(prefix, scale)| Some((bare.strip_suffix(prefix)?, scale)));
    let (number, scale) = prefixed.unwrap_or((bare, 1.0));
    let value = number.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value >= 0.0);
    value.map(|value| value * scale).ok_or(format!("write a number of 0 or more, like 2.5m{unit} or 0.0025"))
}

pub(super) fn needs_a_whole_run(profile: &Profile) -> Result<(), String> {
    if profile.partial.is_some() || !profile.overflowed.is_empty() {
        return Err("a budget needs the whole run, and this profile is partial or has overflowed".into());
    }
    match profile.origin.exit_status.filter(|status| *status != 0) {
        Some(status) => {
            Err(format!("a budget needs a run that succeeded, and the program exited with status {status}"))
        }
        None => Ok(()),
    }
}

/// Each limit is in its SI unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    /// The whole program's estimate, without its margin.
    pub energy: Option<f64>,
    /// The highest reading.
    pub peak_power: Option<f64>,
    /// The time that was counted.
    pub time: Option<f64>,
}

impl Budget {
    /// Whether it needs readings of power.
    pub fn needs_power(&self) -> bool {
        self.energy.is_some() || self.peak_power.is_some()
    }

    /// One for each limit that it has.
    pub fn checks(&self, profile: &Profile) -> Vec<Check> {
        let none = Self::default();
        let each = [
            ("energy", Self { energy: self.energy, ..none }),
            ("peak power", Self { peak_power: self.peak_power, ..none }),
            ("time", Self { time: self.time, ..none }),
        ];
        each.into_iter()
            .filter(|(_, one)| *one != none)
            .map(|(name, one)| Check::new(name, one.check(profile)))
            .collect()
    }

    /// Says what is over, or why that cannot be known.
    pub fn check(&self, profile: &Profile) -> Result<(), String> {
        let profile = &*profile.summed();
        if *self != Self::default() {
            needs_a_whole_run(profile)?;
        }
        let sampled = profile.sampled.as_ref();
        if self.needs_power() && sampled.is_some_and(|it| it.clipped > 0) {
            return Err(
                "some readings were past the sensor's range, so no budget can be checked; use a smaller shunt".into()
            );
        }
        if self.peak_power.is_some() && sampled.is_some_and(|it| it.dropped > 0) {
            return Err("samples were dropped, and the peak may be among them; raise --sample".into());
        }
        let origin = if sampled.is_some_and(|it| it.simulated) { "simulated " } else { "" };
        let figures = [
            (format!("{origin}energy"), self.energy, sampled.and_then(|it| it.total.energy_j), "J"),
            (format!("{origin}peak power"), self.peak_power, sampled.and_then(|it| it.peak_w), "W"),
            ("time".into(), self.time, profile.seconds(), "s"),
        ];
        let faults = figures.into_iter().filter_map(|(what, limit, found, unit)| match (limit?, found) {
            (_, None) => Some(format!("the profile has no {what} to hold to its budget")),
            (limit, Some(found)) => (found > limit)
                .then(|| format!("the {what} is {}, over its budget of {}", scaled(found, unit), scaled(limit, unit))),
        });
        let faults: Vec<String> = faults.collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }
}
