//! A saved profile. Every report is made from one.

mod calls;
mod context;
mod coverage;
mod data;
mod gap;
mod harts;
mod metric;
mod power;
mod realtime;
mod request;
mod source;
mod sum;
mod time;

pub use crate::request::{By, Mode};
pub use calls::{CallTree, Edge, Node};
pub use context::ContextMode;
#[doc(hidden)]
pub use context::ContextMode as Scope;
pub use coverage::{Body, Branch, Coverage, Entry, FileCoverage, Site, Tally};
pub use data::{Conflict, Data, Stack, Trail};
pub use gap::Gap;
pub use harts::{Load, Wait};
pub use metric::Metric;
pub(crate) use power::Stretch;
pub use power::{Energy, Fit, Point, Sampled};
pub use realtime::{Interrupt, InterruptsOff, Realtime, Task, Times};
pub use request::StoredRequest;
pub use source::{Callee, Frame, Instruction, Listing, Loop, Piece, Source};
pub use time::{Bin, Region, Slice, Timeline};

use crate::files::{self, FileError, MIB};
use crate::program::Function;
use crate::request::Engine;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use statsmod_spec::Address;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The value of [`Profile::format`] that this version writes, and the highest that it reads.
pub const FORMAT: u32 = 1;
/// The largest profile file. A million rows of 16 events take about half of it.
pub const LARGEST_FILE: u64 = 1024 * MIB;

/// Its nanojoules fit a count. It is a kilowatt for ten days.
pub(crate) const MOST_JOULES: f64 = 1e9;

/// A count for each event, by name.
pub type Counts = IndexMap<String, u64>;

/// Whether anything happened.
pub(crate) fn is_busy(counts: &Counts) -> bool {
    counts.values().any(|count| *count > 0)
}

/// Adds `more` to `sum`, event by event.
pub fn add_counts(sum: &mut Counts, more: &Counts) {
    for (event, count) in more {
        let sum = sum.entry(event.clone()).or_default();
        *sum = sum.saturating_add(*count);
    }
}

/// Keys that this version does not know. They are kept as they came.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// Why a file is not a usable profile.
#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    /// It could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A later statsmod wrote it.
    #[error("{0} is a profile of format {1}, and this statsmod reads format {FORMAT}; upgrade statsmod")]
    Newer(String, u64),
    /// It is not a profile, or contradicts itself.
    #[error("{0} is not a sound profile: {1}; give a file that `statsmod profile -o` wrote")]
    Unsound(String, String),
}

/// One function or range, or one mode.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// Its name in the symbol table, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// On a CPU with several, the hart that ran it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hart: Option<u32>,
    /// Half-open ranges of run addresses.
    pub ranges: Vec<(Address, Address)>,
    /// In a profile by context, the context.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<u32>,
    /// In such a profile, the name of that context's task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// Set if the row is all that ran in this mode. It then has no ranges, and no other row holds any of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// What happened in them.
    #[serde(default, skip_serializing_if = "Counts::is_empty")]
    pub counts: Counts,
    /// With a call tree, its counts with those of all that it calls.
    #[serde(default, skip_serializing_if = "Counts::is_empty")]
    pub inclusive: Counts,
    /// With a call tree, how often it was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// Where a row finer than a function is in the source. The first is its own line, each further
    /// one is the call that was inlined there, and the last names the function that holds the code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
    /// Set if the row is a loop.
    #[serde(default, rename = "loop", skip_serializing_if = "Option::is_none")]
    pub as_loop: Option<Loop>,
    /// The value of each of [`Profile::metrics`], by name. One that divides by zero is absent.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub metrics: IndexMap<String, f64>,
    /// With samples, what they say of it.
    #[serde(flatten)]
    pub energy: Energy,
    /// See [`Extra`].
    #[serde(flatten)]
    pub extra: Extra,
}

impl From<&Function> for Row {
    fn from(function: &Function) -> Self {
        Self {
            name: function.name.clone(),
            symbol: function.symbol.clone().filter(|symbol| *symbol != function.name),
            ranges: vec![(function.range.start, function.range.end)],
            ..Self::default()
        }
    }
}

/// Where a profile came from. It has no time and no host name, so equal runs give equal files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The program's file name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The design's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<String>,
    /// The CPU's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The CPU's clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_hz: Option<u64>,
    /// The engine that counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// The one hart that was counted, of several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hart: Option<u32>,
    /// The one context that was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<u32>,
    /// The name of its task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The only modes that were counted. With none, all were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<Mode>,
    /// The program's exit status, if its exit ended the count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_status: Option<i32>,
    /// False if another run of the same program on the same board may give other counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeatable: Option<bool>,
    /// What a reader must know of the run, such as that the program failed or that its symbols hide functions.
    /// The counts stay exact.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// The counts of one program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// See [`FORMAT`].
    pub format: u32,
    /// False if any figure is an estimate, has overflowed or is partial.
    pub exact: bool,
    /// Why the count ended before it should have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<String>,
    /// Events whose counters wrapped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overflowed: Vec<String>,
    /// Events that the tap could only infer, or that took turns on the lanes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub estimated: Vec<String>,
    /// For each event that took turns, the share of the clocks in which it was counted, from 0 to 1.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sampling: IndexMap<String, f64>,
    /// Some rows share addresses, so the rows add up to more than `total` less `other`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overlapping: bool,
    /// How many times the program ran.
    pub passes: usize,
    /// Where it came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// What was asked. The first release did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<StoredRequest>,
    /// The events that were counted.
    pub events: Vec<String>,
    /// From separate counters in the hardware.
    pub total: Counts,
    /// What fell in no row.
    pub other: Counts,
    /// Where that was, hottest first, if much of it is in no function.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unnamed: Vec<Gap>,
    /// What is worked out from the counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Metric>,
    /// The functions.
    pub rows: Vec<Row>,
    /// If several harts were counted, the profile of each, less the rows and the call paths, which are here.
    /// [`Profile::hart`] puts one together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub harts: Vec<Profile>,
    /// It is [`Profile::summed`] or [`Profile::side_by_side`], so it is to be read as one hart's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// On a CPU with several harts, the loops that only wait, if they were counted. Those that never ran are left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits: Option<Vec<Wait>>,
    /// The counts of each call path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<CallTree>,
    /// The region of interest, if only that was counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// Counts against time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    /// Switches of tasks, and interrupts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub realtime: Option<Realtime>,
    /// One for each of the program's dump markers: the counts since the last reset marker before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dumps: Vec<Slice>,
    /// How many more dumps came too fast to be kept.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dumps_missed: u64,
    /// The samples of PCs and power.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled: Option<Sampled>,
    /// The code that ran, if the rows are finer than functions or it was annotated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// It is there if the rows are data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Data>,
    /// How often each line, function and branch ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The order in which code ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trail: Option<Trail>,
    /// For each row that ran, the functions that were inlined in it. A comparison follows them with this.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inlined: BTreeMap<String, BTreeSet<String>>,
    /// See [`Extra`].
    #[serde(flatten)]
    pub extra: Extra,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// What is said of a program that ended with `status`.
pub(crate) fn exit_warning(status: i32) -> Option<String> {
    (status != 0).then(|| format!("the program exited with status {status}"))
}

impl Profile {
    /// Reads and checks a profile.
    pub fn read(path: &Path) -> Result<Self, ProfileError> {
        Self::parse(&path.display().to_string(), &files::read_text(path, LARGEST_FILE)?)
    }

    /// Parses and checks the JSON of the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, ProfileError> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let unsound = |why: String| ProfileError::Unsound(name.into(), why);
        let Version { format } = serde_json::from_str(text).map_err(|error| unsound(error.to_string()))?;
        if format > u64::from(FORMAT) {
            return Err(ProfileError::Newer(name.into(), format));
        }
        let profile: Self = serde_json::from_str(text).map_err(|error| unsound(error.to_string()))?;
        profile.check().map_err(unsound)?;
        Ok(profile)
    }

    /// Saves it atomically.
    pub fn write(&self, path: &Path) -> Result<(), ProfileError> {
        Ok(files::write(path, self.to_json().as_bytes())?)
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a profile's keys are strings") + "\n"
    }

    /// Adds those of `warnings` that it does not have yet.
    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = String>) {
        let all: IndexSet<String> = std::mem::take(&mut self.origin.warnings).into_iter().chain(warnings).collect();
        self.origin.warnings = all.into_iter().collect();
    }

    /// What every report must say of the run. A profile of the first release has its exit status, but no warning of it.
    pub fn warnings(&self) -> Vec<String> {
        let exit = self.origin.exit_status.and_then(exit_warning).filter(|it| !self.origin.warnings.contains(it));
        self.origin.warnings.iter().cloned().chain(exit).collect()
    }

    /// What its rows are.
    pub fn by(&self) -> By {
        let plain = if self.rows.first().is_some_and(|row| row.context.is_some()) { By::Context } else { By::Function };
        let own = self.harts.first().filter(|_| !self.merged).unwrap_or(self);
        if own.data.is_some() { By::Data } else { own.source.as_ref().map_or(plain, |source| source.by) }
    }

    /// The time that was counted, if that is known. With several harts it is the longest of any.
    pub fn seconds(&self) -> Option<f64> {
        if !self.harts.is_empty() {
            return self.harts.iter().filter_map(Self::seconds).reduce(f64::max);
        }
        let counted = self.total.get("cycles").zip(self.origin.clock_hz.filter(|hz| *hz > 0));
        let sampled = || self.sampled.as_ref().map(|sampled| sampled.seconds).filter(|seconds| *seconds > 0.0);
        counted.map(|(cycles, hz)| *cycles as f64 / hz as f64).or_else(sampled)
    }

    /// Whether clocks between its first and its last were left out.
    pub fn has_gaps(&self) -> bool {
        self.region.is_some() || self.origin.context.is_some() || !self.origin.modes.is_empty()
    }

    /// Whether its counts are exact, whatever its energies are.
    pub fn has_exact_counts(&self) -> bool {
        self.exact || self.origin.engine.is_some() && self.sampled.is_some() && self.doubts_of_counts().is_empty()
    }

    /// Its rows, each with the loops that follow it.
    pub fn families(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|_, next| next.as_loop.is_some())
    }

    /// Its intervals, or its dumps.
    pub fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.timeline.iter().flat_map(|timeline| &timeline.intervals).chain(&self.dumps)
    }

    /// The event by which rows are ranked: `cycles`, or else the first.
    pub fn lead_event(&self) -> &str {
        self.events.iter().find(|event| *event == "cycles").unwrap_or(&self.events[0])
    }

    /// Those of `functions` in which something happened, with the most of the lead event first.
    pub(crate) fn hottest(&self, functions: &[Function]) -> Vec<Function> {
        let busy = self.rows.iter().filter(|row| is_busy(&row.counts));
        let heat: HashMap<_, _> = busy.map(|row| (&row.name, row.counts[self.lead_event()])).collect();
        let mut ran: Vec<_> = functions.iter().filter(|function| heat.contains_key(&function.name)).cloned().collect();
        ran.sort_by_key(|function| Reverse(heat[&function.name]));
        ran
    }

    fn doubts_of_counts(&self) -> Vec<String> {
        let partial = self.partial.iter().map(|why| format!("partial: {why}"));
        let wrapped =
            (!self.overflowed.is_empty()).then(|| format!("counters overflowed for {}", self.overflowed.join(", ")));
        let (sampled, inferred): (Vec<&str>, Vec<&str>) =
            self.estimated.iter().map(String::as_str).partition(|event| self.sampling.contains_key(*event));
        let inferred = (!inferred.is_empty()).then(|| format!("{} can only be estimated", inferred.join(" and ")));
        let sampled = (!sampled.is_empty()).then(|| format!("{} took turns and are estimates", sampled.join(", ")));
        let doubts = self.calls.iter().flat_map(|tree| &tree.doubts).map(|why| format!("call paths: {why}"));
        partial.chain(wrapped).chain(inferred).chain(sampled).chain(doubts).collect()
    }

    /// Why it is not exact, in words that every report shows.
    pub fn caveat(&self) -> Option<String> {
        if let Some(hart) = self.harts.iter().find(|hart| hart.sampled.is_some() && !hart.exact && !self.merged) {
            return hart.caveat();
        }
        let mut reasons = self.doubts_of_counts();
        if let Some(why) = self.sampled.as_ref().and_then(Sampled::caveat) {
            reasons.push(why + if self.has_exact_counts() { "; the counts are exact" } else { "" });
        }
        (!self.exact)
            .then(|| if reasons.is_empty() { "the profile gives no reason".into() } else { reasons.join("; ") })
    }

    fn check(&self) -> Result<(), String> {
        if self.events.is_empty() {
            return Err("it has no events".into());
        }
        if self.exact && (self.partial.is_some() || !self.overflowed.is_empty() || !self.estimated.is_empty()) {
            return Err("it is marked exact, and also partial, overflowed or estimated".into());
        }
        if self.exact && self.sampled.as_ref().and_then(Sampled::caveat).is_some() {
            return Err("it is marked exact, and has estimates of energy".into());
        }
        let energies =
            self.rows.iter().map(|row| row.energy).chain(self.sampled.iter().flat_map(|it| [it.other, it.total]));
        if energies.filter_map(|energy| energy.energy_j).map(f64::abs).sum::<f64>() > MOST_JOULES {
            return Err(format!("its energies come to more than {MOST_JOULES} J"));
        }
        for event in &self.events {
            let count = |name: &str, counts: &Counts| {
                counts
                    .get(event)
                    .map(|count| u128::from(*count))
                    .ok_or_else(|| format!("`{name}` has no count of `{event}`"))
            };
            let rows = self.rows.iter().map(|row| count(&row.name, &row.counts)).sum::<Result<u128, String>>()?;
            let (sum, total) = (rows + count("other", &self.other)?, count("total", &self.total)?);
            if self.has_exact_counts() && (sum < total || sum > total && !self.overlapping) {
                return Err(format!("its rows and `other` add up to {sum} {event}, and its total is {total}"));
            }
        }
        self.check_harts()?;
        self.realtime.iter().try_for_each(Realtime::check)?;
        self.calls.iter().try_for_each(|tree| tree.check(self))?;
        self.timeline.iter().filter(|_| self.exact).try_for_each(|timeline| timeline.check(&self.total))
    }
}
