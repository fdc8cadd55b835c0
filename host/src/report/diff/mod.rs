//! What changed between two profiles.

mod gate;
mod markdown;
mod matching;

pub use gate::Gate;

use super::grid::{self, Column};
use super::{Layout, csv, grouped, printable};
use crate::profile::{Counts, Profile};
use serde::Serialize;
use std::cmp::Reverse;

/// Why two profiles cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum DiffError {
    /// One of them lacks the event.
    #[error("the {0} profile did not count `{1}`; pick an event of both with --events")]
    NoEvent(&'static str, String),
    /// Their rows are of different kinds, or they count different stretches of the program.
    #[error("one profile is {0} and the other {1}; profile both in the same way")]
    Rows(String, String),
}

/// One count, before and after. `None` means that the profile has no such row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The row's name. Rows between which the compiler has moved code are one, as in `solve + daxpy`.
    pub name: String,
    /// The first profile's count.
    pub before: Option<u64>,
    /// The second's.
    pub after: Option<u64>,
}

impl Change {
    /// How much it grew.
    pub fn growth(&self) -> i128 {
        i128::from(self.after.unwrap_or(0)) - i128::from(self.before.unwrap_or(0))
    }

    /// Whether it grew by more than `percent`, and by more than `floor` counts. Growth from nothing passes any percentage.
    pub fn exceeds(&self, percent: f64, floor: u64) -> bool {
        self.growth() > floor.into() && 100.0 * self.growth() as f64 > percent * self.before.unwrap_or(0) as f64
    }

    /// The growth as a share of what it was.
    pub fn relative(&self) -> String {
        match (self.before, self.after) {
            (None, _) => "new".into(),
            (_, None) => "gone".into(),
            (Some(0), Some(1..)) => "from 0".into(),
            (Some(before), _) => format!("{:+.2}%", 100.0 * self.growth() as f64 / before.max(1) as f64),
        }
    }
}

/// The changes in one event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EventDiff {
    /// The event.
    pub event: String,
    /// The whole program's.
    pub total: Change,
    /// The rows that changed, and `(other)` if it did. The largest change is first.
    pub rows: Vec<Change>,
}

/// Two profiles, compared.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diff {
    /// Both profiles' counts are exact.
    pub exact: bool,
    /// Why they are not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
    /// How the two were asked for different things. With any, a change may be the request's and not the program's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<String>,
    /// The warnings of both runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// One for each event that was asked for.
    pub events: Vec<EventDiff>,
}

/// What was counted, in words. It leaves out addresses, which move from build to build. With `by_requests`
/// it leaves out the region too, whose name lists a function's clones.
fn what_was_counted(profile: &Profile, by_requests: bool) -> String {
    let region = profile.region.iter().filter(|_| !by_requests).flat_map(|region| region.name.split(' '));
    let region = region.filter(|word| !word.contains("0x"));
    let context = super::context(profile).map(|context| format!(" in {context}")).unwrap_or_default();
    let modes = super::modes(profile).map(|modes| format!(", {modes}")).unwrap_or_default();
    let modes = modes + &profile.origin.hart.map(|hart| format!(" on hart {hart}")).unwrap_or_default();
    format!("by {}{}{context}{modes}", profile.by(), region.map(|word| format!(" {word}")).collect::<String>())
}

impl Diff {
    /// Compares `events`, or the first profile's lead event if there are none.
    pub fn new(before: &Profile, after: &Profile, events: &[String]) -> Result<Self, DiffError> {
        let (before, after) = (&*before.summed(), &*after.summed());
        let differences = before.request.as_ref().zip(after.request.as_ref()).map(|(old, new)| old.differences(new));
        let [old, new] =
            [before, after].map(|it| what_was_counted(it, differences.as_ref().is_some_and(Vec::is_empty)));
        if old != new {
            return Err(DiffError::Rows(old, new));
        }
        let sides = [("first", before), ("second", after)];
        let groups = matching::groups(before, after);
        let compare = |name: &str| {
            let [old, new] = sides.map(|(side, profile)| match super::event(profile, name) {
                Ok(at) if at < profile.events.len() => Ok(profile.events[at].as_str()),
                _ => Err(DiffError::NoEvent(side, name.into())),
            });
            let (old, new) = (old?, new?);
            let sum =
                |rows: &[&Counts], event: &str| rows.iter().map(|counts| counts[event]).reduce(u64::saturating_add);
            let changes = groups.iter().map(|it| Change {
                name: it.name.clone(),
                before: sum(&it.sides[0], old),
                after: sum(&it.sides[1], new),
            });
            let mut rows: Vec<Change> = changes.filter(|change| change.growth() != 0).collect();
            rows.sort_by_key(|change| Reverse(change.growth().abs()));
            let total = Change { name: "total".into(), before: Some(before.total[old]), after: Some(after.total[new]) };
            Ok(EventDiff { event: old.into(), total, rows })
        };
        let names = events.iter().map(String::as_str).chain(events.is_empty().then(|| before.lead_event()));
        let caveat = |(side, profile): &(&str, &Profile)| Some(format!("the {side} profile: {}", profile.caveat()?));
        let warnings = |&(side, profile): &(&'static str, &Profile)| {
            // Its counts are exact, and its energy is not.
            let of_energy = profile.caveat().filter(|_| profile.has_exact_counts());
            of_energy.into_iter().chain(profile.warnings()).map(move |warning| format!("the {side} profile: {warning}"))
        };
        let unrecorded = sides.iter().filter(|_| before.request.is_some() != after.request.is_some());
        let unrecorded = unrecorded.filter(|(_, profile)| profile.request.is_none()).map(|(side, _)| {
            format!("the {side} profile does not record what was asked, so check that both had the same flags")
        });
        let [old, new] = [before, after].map(|it| it.harts.len().max(1));
        let harts = (old != new).then(|| format!("the profiles add up different numbers of harts, {old} and {new}"));
        Ok(Self {
            exact: before.has_exact_counts() && after.has_exact_counts(),
            caveats: sides.iter().filter(|(_, profile)| !profile.has_exact_counts()).filter_map(caveat).collect(),
            differences: differences.into_iter().flatten().chain(harts).collect(),
            warnings: sides.iter().flat_map(warnings).chain(unrecorded).collect(),
            events: names.map(compare).collect::<Result<_, _>>()?,
        })
    }

    /// Compares every event that both counted, the lead event first.
    pub fn of_shared_events(before: &Profile, after: &Profile) -> Result<Self, DiffError> {
        let mut shared: Vec<String> = before.events.iter().filter(|it| after.events.contains(it)).cloned().collect();
        shared.sort_by_key(|event| event != before.lead_event());
        Self::new(before, after, &shared)
    }

    /// Why the two cannot be held to a threshold, if they cannot. `success` is the exit status of a run that went well.
    pub fn unfit_for_a_gate(&self, before: &Profile, after: &Profile, success: i32) -> Option<String> {
        let statuses = [("first", before.origin.exit_status), ("second", after.origin.exit_status)];
        let failed = statuses.iter().rev().find_map(|(side, status)| Some((side, status.filter(|it| *it != success)?)));
        let exited = statuses.iter().find(|(_, status)| status.is_some());
        Some(if !self.exact {
            format!("a threshold needs exact counts, and these are not ({})", self.caveats.join("; "))
        } else if let Some((side, status)) = failed {
            format!(
                "in the {side} profile the program exited with status {status}; fix it, or if that is its success give --success {status}"
            )
        } else if !self.differences.is_empty() {
            format!("{}; a threshold needs two profiles with the same flags", self.differences.join("; "))
        } else {
            let (side, _) = exited.filter(|_| statuses[0].1 != statuses[1].1)?;
            format!(
                "only in the {side} profile did the program exit before the count was to end, so the two did not do the same work"
            )
        })
    }

    /// For a terminal.
    pub fn to_table(&self, layout: Layout) -> String {
        let mut text: String = self.caveats.iter().map(|why| format!("NOT EXACT: {}\n", printable(why))).collect();
        text.extend(self.differences.iter().map(|how| format!("NOT THE SAME REQUEST: {}\n", printable(how))));
        text.extend(self.warnings.iter().map(|warning| format!("WARNING: {}\n", printable(warning))));
        for EventDiff { event, total, rows } in &self.events {
            let shown = &rows[..rows.len().min(layout.top.unwrap_or(usize::MAX))];
            let lines = || shown.iter().chain([total]);
            let count = |count: Option<u64>| count.map_or("-".into(), grouped);
            let signed =
                |change: &Change| thousands::Separable::separate_with_commas(&format!("{:+}", change.growth()));
            let columns = vec![
                Column::right("before", lines().map(|change| count(change.before))),
                Column::right("after", lines().map(|change| count(change.after))),
                Column::right("change", lines().map(signed)),
                Column::right("", lines().map(Change::relative)),
            ];
            let names =
                Column::names(&event.replace('_', " "), lines().map(|it| it.name.clone()), layout.width * 2 / 5);
            text.extend(grid::panels(&names, columns, layout));
            text.extend((shown.len() < rows.len()).then(|| format!("\n{} more changed.\n", rows.len() - shown.len())));
        }
        text.trim_start().into()
    }

    /// For a spreadsheet.
    pub fn to_csv(&self) -> String {
        let heading = ["name", "event", "before", "after", "change", "exact"].map(String::from).into();
        let records = self.events.iter().flat_map(|EventDiff { event, total, rows }| {
            let named = rows.iter().map(|change| (change.name.as_str(), change)).chain([("(total)", total)]);
            named.map(move |(name, change)| {
                let [before, after] =
                    [change.before, change.after].map(|n| n.map(|n| n.to_string()).unwrap_or_default());
                vec![
                    csv::as_text(name),
                    csv::as_text(event),
                    before,
                    after,
                    change.growth().to_string(),
                    self.exact.to_string(),
                ]
            })
        });
        csv::write_with_warnings(
            [heading].into_iter().chain(records),
            &[&self.differences[..], &self.warnings].concat(),
        )
    }
}
