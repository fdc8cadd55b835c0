//! Turns a profile into text. Every format says when the profile is not exact.

mod csv;
mod metric;
mod table;

use crate::profile::{Counts, Metric, Profile, Row};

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
}

/// How a table looks. The other formats ignore it.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Columns of text. Events that do not fit beside the others go in further panels.
    pub width: usize,
    /// Use colours.
    pub colour: bool,
    /// Show rows in which nothing happened.
    pub idle_rows: bool,
    /// Show at most this many rows.
    pub top: Option<usize>,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 120, colour: false, idle_rows: false, top: None }
    }
}

/// The report's text.
pub fn render(profile: &Profile, format: Format, layout: Layout) -> String {
    match format {
        Format::Table => table::render(profile, layout),
        Format::Json => profile.to_json(),
        Format::Csv => csv::render(profile),
    }
}

/// What fell in no row, as a row.
fn other_row(profile: &Profile) -> Row {
    summary(profile, "(other)", &profile.other, |metric| profile.metric_of_other(metric))
}

/// The whole program, as a row.
fn total_row(profile: &Profile) -> Row {
    summary(profile, "total", &profile.total, |metric| metric.total)
}

fn summary(profile: &Profile, name: &str, counts: &Counts, value: impl Fn(&Metric) -> Option<f64>) -> Row {
    let metrics = profile.metrics.iter().filter_map(|metric| Some((metric.name.clone(), value(metric)?)));
    Row { name: name.into(), counts: counts.clone(), metrics: metrics.collect(), ..Row::default() }
}

/// `text` with nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if c.is_control() || reorders(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    thousands::Separable::separate_with_commas(&count)
}
