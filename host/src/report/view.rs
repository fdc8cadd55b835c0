//! What the browser's views draw: a profile, and what only this crate should work out from it.

use super::diff::Diff;
use super::stacks;
use crate::profile::{By, Load, Profile, Sampled, Stretch};
use indexmap::IndexMap;
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

/// One box of a flame graph.
#[derive(Serialize)]
struct Flame {
    name: String,
    /// It comes earlier.
    parent: Option<usize>,
    /// Its own, in the order of the profile's events.
    counts: Vec<u64>,
}

/// The data of the web lab's results and of the HTML report.
#[derive(Serialize)]
pub struct View<'a> {
    /// With several harts, their sum.
    profile: Cow<'a, Profile>,
    /// The view of each.
    harts: Vec<View<'a>>,
    loads: Vec<Load>,
    imbalance: Option<f64>,
    seconds: Option<f64>,
    /// The metrics of what fell in no row.
    other_metrics: IndexMap<String, f64>,
    power: Vec<Stretch>,
    /// The table opens with the most energy first.
    pub(super) ranks_by_energy: bool,
    caveat: Option<String>,
    warnings: Vec<String>,
    by: By,
    lead: &'a str,
    /// Counted events that split `cycles` with no overlap.
    stack: Vec<&'static str>,
    /// There is none if rows overlap.
    flame: Option<Vec<Flame>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a str>,
}

impl<'a> View<'a> {
    /// The view of `profile`, ranked by the event `lead`.
    pub fn new(profile: &'a Profile, lead: &'a str) -> Self {
        let numbers = profile.harts.iter().filter_map(|own| own.origin.hart);
        let harts = numbers.filter_map(|number| Some(Self::of(Cow::Owned(profile.hart(number)?), lead))).collect();
        Self { harts, ..Self::of(profile.summed(), lead) }
    }

    fn of(profile: Cow<'a, Profile>, lead: &'a str) -> Self {
        let loads = profile.loads();
        Self {
            harts: Vec::new(),
            imbalance: Load::imbalance(&loads),
            loads,
            seconds: profile.seconds(),
            other_metrics: super::other_row(&profile).metrics.into_iter().collect(),
            power: profile.sampled.as_ref().map(Sampled::stretches).unwrap_or_default(),
            ranks_by_energy: false,
            caveat: profile.caveat(),
            warnings: profile.warnings(),
            by: profile.by(),
            lead,
            stack: super::causes::of(&profile),
            flame: flame(&profile),
            profile,
            diff: None,
            baseline: None,
        }
    }

    /// Adds what has changed since the profile that is named `baseline`.
    pub fn against(self, baseline: &'a str, diff: &'a Diff) -> Self {
        Self { diff: Some(diff), baseline: Some(baseline), ..self }
    }

    pub(super) fn title(&self) -> String {
        format!("{}, {}", self.profile.origin.program.as_deref().unwrap_or("program"), super::exactness(&self.profile))
    }
}

fn flame(profile: &Profile) -> Option<Vec<Flame>> {
    let mut boxes: IndexMap<(Option<usize>, &str), Vec<u64>> = IndexMap::new();
    let mut innermost: Vec<Option<usize>> = Vec::new();
    for stack in stacks::of(profile).ok()? {
        let mut at = stack.caller.and_then(|(caller, _)| innermost[caller]);
        for name in stack.path {
            let entry = boxes.entry((at, name));
            at = Some(entry.index());
            entry.or_insert_with(|| vec![0; profile.events.len()]);
        }
        for (sum, event) in boxes[at?].iter_mut().zip(&profile.events) {
            *sum = sum.saturating_add(stack.counts[event]);
        }
        innermost.push(at);
    }
    Some(boxes.into_iter().map(|((parent, name), counts)| Flame { name: name.into(), parent, counts }).collect())
}

/// JSON for a browser, which would round a whole number above 2^53. Such a number is an object with the string `digits`.
pub(crate) fn for_javascript(value: &impl Serialize) -> String {
    struct Unrounded;
    impl serde_json::ser::Formatter for Unrounded {
        fn write_u64<W: Write + ?Sized>(&mut self, writer: &mut W, value: u64) -> io::Result<()> {
            if value >> 53 == 0 { write!(writer, "{value}") } else { write!(writer, "{{\"digits\":\"{value}\"}}") }
        }
    }
    let mut bytes = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Unrounded)).expect("its keys are strings");
    String::from_utf8(bytes).expect("JSON is text")
}
