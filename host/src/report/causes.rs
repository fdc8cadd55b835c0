//! Why clocks were lost.

use crate::profile::{Counts, Profile};
use statsmod_spec::events::{CYCLE_STACK, DUAL, SLEEP};

/// The counted events that split `cycles` with no overlap. A CPU of the user's may give these names to events that overlap. Then they split nothing.
pub(super) fn of(profile: &Profile) -> Vec<&'static str> {
    let counted = |event: &&str| profile.events.iter().any(|it| it == event);
    let mut stack: Vec<_> = CYCLE_STACK.into_iter().chain([SLEEP]).filter(counted).collect();
    if counted(&"cache_stalls") {
        stack.retain(|event| !event.ends_with("cache_stalls"));
        stack.push("cache_stalls");
    }
    let fits =
        |counts: &Counts| stack.iter().map(|event| u128::from(counts[*event])).sum::<u128>() <= slots(counts).into();
    let splits = counted(&"cycles") && profile.rows.iter().map(|row| &row.counts).chain([&profile.total]).all(fits);
    if splits { stack } else { Vec::new() }
}

/// The one of `causes` to which `counts` lost the most clocks, with its share of all their clocks. There is none if
/// more were lost to causes that were not counted.
pub(super) fn main_cause(causes: &[&str], counts: &Counts) -> Option<String> {
    let cause = causes.iter().filter(|cause| **cause != "instructions").max_by_key(|cause| counts[**cause])?;
    let unexplained = causes.iter().fold(slots(counts), |rest, cause| rest.saturating_sub(counts[*cause]));
    let share = 100.0 * counts[*cause] as f64 / counts["cycles"] as f64;
    (counts[*cause] > unexplained).then(|| format!("{share:>3.0}% {cause}"))
}

/// The clocks, and one more for each instruction that shared one.
fn slots(counts: &Counts) -> u64 {
    counts["cycles"].saturating_add(counts.get(DUAL).copied().unwrap_or(0))
}
