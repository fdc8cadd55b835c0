//! Turns a profile into text. Every format says when the profile is not exact, and gives its warnings.

mod accelerate;
mod annotate;
mod budget;
mod callgrind;
mod causes;
mod columns;
pub(crate) mod csv;
mod data;
mod deadlines;
pub mod diff;
mod energy;
mod feedback;
mod flame;
mod folded;
mod gem5;
pub(crate) mod grid;
mod harts;
mod html;
mod junit;
mod lcov;
mod metric;
mod names;
mod perfetto;
mod pprof;
mod realtime;
mod stacks;
mod table;
mod time;
mod tree;
mod view;

pub use budget::{Budget, quantity};
pub use deadlines::{Deadlines, Limit};
pub use energy::scaled;
#[cfg(feature = "daemon")]
pub(crate) use html::WEB;
pub use junit::{Check, junit};
pub use table::{Table, UnknownColumn};
pub use view::View;
#[cfg(feature = "daemon")]
pub(crate) use view::for_javascript;

use crate::profile::{Counts, Metric, Profile, Row};
use std::borrow::Cow;

/// A kind of report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal.
    #[default]
    Table,
    /// The profile itself.
    Json,
    /// For a spreadsheet.
    Csv,
    /// Source and disassembly, with counts.
    Annotate,
    /// What is most worth moving into logic.
    Accelerate,
    /// The call tree, from its roots down.
    Tree,
    /// Each function's callers, and theirs.
    Callers,
    /// A flame graph, in SVG.
    Flame,
    /// For pprof. It is binary.
    Pprof,
    /// For KCachegrind and callgrind_annotate.
    Callgrind,
    /// For flame graph tools.
    Folded,
    /// As gem5's stats.txt.
    Gem5,
    /// Tasks, interrupts, intervals and dumps, for Perfetto.
    Perfetto,
    /// The web lab's views, as one page that works offline.
    Html,
    /// Each reading of power, as the CSV of the Lynsyn meter.
    Lynsyn,
    /// Coverage, for genhtml.
    Lcov,
    /// For GCC's -fauto-profile. It is binary.
    Afdo,
    /// For Clang's -fprofile-sample-use.
    Llvm,
}

impl Format {
    /// How the name of its file usually ends.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Table | Self::Annotate | Self::Accelerate | Self::Tree | Self::Callers | Self::Gem5 => "txt",
            Self::Json | Self::Perfetto => "json",
            Self::Csv | Self::Lynsyn => "csv",
            Self::Flame => "svg",
            Self::Pprof => "pb.gz",
            Self::Callgrind => "out",
            Self::Folded => "folded",
            Self::Html => "html",
            Self::Lcov => "info",
            Self::Afdo => "afdo",
            Self::Llvm => "prof",
        }
    }

    /// Whether it is made from [`Profile::coverage`] alone.
    pub fn needs_coverage(self) -> bool {
        matches!(self, Self::Lcov | Self::Afdo | Self::Llvm)
    }

    /// Whether `profile` holds what it needs.
    pub fn suits(self, profile: &Profile) -> bool {
        profile.harts.iter().chain([profile]).any(|own| self.suits_as_is(own))
    }

    fn suits_as_is(self, profile: &Profile) -> bool {
        match self {
            Self::Table | Self::Json | Self::Csv | Self::Gem5 | Self::Html => true,
            Self::Lcov | Self::Afdo | Self::Llvm => profile.coverage.is_some(),
            Self::Annotate => profile.source.is_some(),
            Self::Accelerate => event(profile, "cycles").is_ok(),
            Self::Tree | Self::Callers => profile.calls.is_some(),
            Self::Flame | Self::Pprof | Self::Callgrind | Self::Folded => !profile.overlapping,
            Self::Perfetto => {
                profile.slices().next().is_some() || profile.realtime.is_some() || energy::has_energy(profile)
            }
            Self::Lynsyn => !profile.has_gaps() && profile.sampled.iter().any(|sampled| !sampled.points.is_empty()),
        }
    }
}

/// What a profile lacks for a format.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A viewer would count some addresses twice.
    #[error("the rows overlap, so a viewer would add them up wrongly; profile again without overlapping ranges")]
    Overlapping,
    /// It has no intervals and no dumps.
    #[error("a trace needs tasks, intervals, dumps or power; profile with --realtime, --interval or --markers")]
    NoTime,
    /// It has no readings.
    #[error("this format needs every reading of an unbroken run; profile with --power, and no region, context or mode")]
    NoReadings,
    /// It holds no code.
    #[error("annotating needs the program's code; profile with --annotate, or --by line, loop, block or instruction")]
    NoCode,
    /// It has no counts of single instructions.
    #[error(
        "this format needs the count of each instruction; profile a program that was built with -g, and give --coverage"
    )]
    NoCoverage,
    /// It has no call tree.
    #[error("this report needs call paths; profile with --calls")]
    NoCalls,
    /// The event never happened.
    #[error("there are no {0} to draw; pick another event with --rank-by")]
    NothingToDraw(String),
    /// It did not count the hart. It did count those that follow.
    #[error("the profile has no hart {0}; it has {1}")]
    NoHart(u32, String),
    /// It did not count the event.
    #[error("the profile has no event `{0}`; it has {1}")]
    NoEvent(String, String),
}

/// The position of `name`, in any letter case, among the events of `profile`. Its energy comes after them.
pub fn event(profile: &Profile, name: &str) -> Result<usize, ReportError> {
    let position = profile.events.iter().position(|event| event.eq_ignore_ascii_case(name.trim()));
    let is_energy = ["energy", energy::EVENT].iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
    let position = position
        .or((is_energy && profile.harts.iter().chain([profile]).any(energy::has_energy))
            .then_some(profile.events.len()));
    position.ok_or_else(|| ReportError::NoEvent(name.into(), profile.events.join(", ")))
}

/// The profile of one hart.
pub fn hart(profile: &Profile, number: u32) -> Result<Profile, ReportError> {
    profile.hart(number).ok_or_else(|| {
        let known: Vec<String> = profile.hart_numbers().iter().map(u32::to_string).collect();
        ReportError::NoHart(number, if known.is_empty() { "only one".into() } else { known.join(", ") })
    })
}

/// How a report for the terminal looks. The other formats heed only `event`.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Columns of text.
    pub width: usize,
    /// Use colours.
    pub colour: bool,
    /// Show every row, even those in which nothing happened.
    pub idle_rows: bool,
    /// Show at most this many rows.
    pub top: Option<usize>,
    /// The [`event`] to rank by, in place of the profile's lead.
    pub event: Option<usize>,
}

impl Layout {
    fn lead(self, profile: &Profile) -> &str {
        self.event.and_then(|at| profile.events.get(at)).map_or(profile.lead_event(), String::as_str)
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 120, colour: false, idle_rows: false, top: None, event: None }
    }
}

/// The report's bytes. All but those for pprof and GCC are UTF-8. Several harts are [added up](Profile::summed).
pub fn render(profile: &Profile, format: Format, layout: Layout) -> Result<Vec<u8>, ReportError> {
    let knows_harts = matches!(format, Format::Table | Format::Json | Format::Html);
    let profile = &*if knows_harts { Cow::Borrowed(profile) } else { profile.summed() };
    let knows_only_counts = matches!(format, Format::Pprof | Format::Callgrind | Format::Gem5);
    let can_rank = !matches!(format, Format::Json | Format::Csv | Format::Html | Format::Annotate);
    let ranks_by_energy = can_rank && layout.event == Some(profile.events.len());
    if format != Format::Table && energy::has_energy(profile) && (knows_only_counts || ranks_by_energy) {
        return render_as_is(&energy::as_an_event(profile), format, layout);
    }
    render_as_is(profile, format, layout)
}

fn render_as_is(profile: &Profile, format: Format, layout: Layout) -> Result<Vec<u8>, ReportError> {
    let (lead, stacks) = (layout.lead(profile), || stacks::of(profile));
    let coverage = || profile.coverage.as_ref().ok_or(ReportError::NoCoverage);
    let text = match format {
        Format::Lcov => lcov::render(coverage()?, &verdict(profile)),
        Format::Afdo => return Ok(feedback::for_gcc(coverage()?)),
        Format::Llvm => feedback::for_llvm(coverage()?, &verdict(profile)),
        Format::Table => Table::new(layout).render(profile).expect("it names no column"),
        Format::Json => profile.to_json(),
        Format::Csv => csv::render(profile),
        Format::Annotate => annotate::render(profile, layout)?,
        Format::Accelerate => accelerate::render(profile, layout)?,
        Format::Tree => tree::top_down(profile, layout)?,
        Format::Callers => tree::bottom_up(profile, layout)?,
        Format::Flame => return flame::render(profile, &stacks()?, lead),
        Format::Pprof => return Ok(pprof::render(profile, &stacks()?, lead)),
        Format::Callgrind => callgrind::render(profile, &stacks()?, lead),
        Format::Folded => folded::render(&stacks()?, lead, profile) + &folded::warnings(profile),
        Format::Gem5 => gem5::render(profile),
        Format::Perfetto => perfetto::render(profile)?,
        Format::Lynsyn => {
            let sampled = profile.sampled.as_ref().filter(|_| format.suits(profile)).ok_or(ReportError::NoReadings)?;
            crate::energy::lynsyn::write(&sampled.points, sampled.simulated)
        }
        Format::Html => {
            let mut view = View::new(profile, lead);
            view.ranks_by_energy = layout.event == Some(profile.events.len());
            view.to_html()
        }
    };
    Ok(text.into())
}

/// Adds the coverage of `more` to that of `profile`, with its warnings and doubts. The rest of `profile` stays that of one run.
pub fn add_coverage(profile: &mut Profile, more: &Profile) -> Result<(), ReportError> {
    let more = &*more.summed();
    *profile = profile.summed().into_owned();
    let (sum, theirs) = profile.coverage.as_mut().zip(more.coverage.as_ref()).ok_or(ReportError::NoCoverage)?;
    sum.add(theirs);
    if profile.exact && !more.exact {
        (profile.exact, profile.partial) = (false, more.caveat().map(|why| format!("in a further run, {why}")));
    }
    profile.add_warnings(more.warnings());
    Ok(())
}

/// The one task or context that was counted.
fn context(Profile { origin, .. }: &Profile) -> Option<String> {
    origin
        .task
        .as_ref()
        .map(|task| format!("task {}", task.trim_start_matches("task ")))
        .or(origin.context.map(|context| format!("context {context}")))
}

/// The modes that were counted, if not all were.
fn modes(profile: &Profile) -> Option<String> {
    let names: Vec<String> = profile.origin.modes.iter().map(ToString::to_string).collect();
    (!names.is_empty()).then(|| format!("{} mode only", names.join(" and ")))
}

fn exactness(profile: &Profile) -> String {
    profile.caveat().map_or("exact".into(), |why| format!("NOT EXACT: {why}"))
}

/// Whether it is exact, and its warnings, for a format that has room for one remark.
fn verdict(profile: &Profile) -> String {
    profile.warnings().iter().fold(exactness(profile), |text, warning| format!("{text}; WARNING: {warning}"))
}

/// As [`Table::frame`].
#[doc(hidden)]
pub fn frame(profile: &Profile, layout: Layout) -> String {
    Table::new(layout).frame(profile).expect("it names no column")
}

/// What fell in no row, as a row.
fn other_row(profile: &Profile) -> Row {
    let energy = profile.sampled.as_ref().map(|sampled| sampled.other).unwrap_or_default();
    Row { energy, ..summary(profile, "(other)", &profile.other, |metric| profile.metric_of_other(metric)) }
}

/// The whole program, as a row.
fn total_row(profile: &Profile) -> Row {
    let energy = profile.sampled.as_ref().map(|sampled| sampled.total).unwrap_or_default();
    Row { energy, ..summary(profile, "total", &profile.total, |metric| metric.total) }
}

fn summary(profile: &Profile, name: &str, counts: &Counts, value: impl Fn(&Metric) -> Option<f64>) -> Row {
    let metrics = profile.metrics.iter().filter_map(|metric| Some((metric.name.clone(), value(metric)?)));
    Row { name: name.into(), counts: counts.clone(), metrics: metrics.collect(), ..Row::default() }
}

/// `text` with nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if c.is_control() || reorders(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    thousands::Separable::separate_with_commas(&count)
}
