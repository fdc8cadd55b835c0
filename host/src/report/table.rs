//! The terminal's table: the hottest rows, and the rest summed.

use super::columns::{self, Offer};
use super::grid::{self, Column};
use super::{Layout, data, energy, harts, lcov, metric, other_row, realtime, summary, time, total_row};
use crate::profile::{By, Counts, Profile, Row, add_counts, is_busy};
use statsmod_spec::suggest;
use std::cmp::Reverse;

/// With the lines around them, this many rows fit a screen.
const SHOWN: usize = 20;

/// A name is not that of any column. It comes with a suggestion, and the names that are.
#[derive(Debug, thiserror::Error)]
#[error("the profile has no column `{0}`{1}; it has {2}")]
pub struct UnknownColumn(String, String, String);

/// [`Format::Table`](super::Format::Table), with columns of the caller's choice.
#[derive(Clone, Debug)]
pub struct Table {
    layout: Layout,
    columns: Vec<String>,
}

impl Table {
    /// It has the usual columns, and those of the events and metrics that the profile's request named.
    pub fn new(layout: Layout) -> Self {
        Self { layout, columns: Vec::new() }
    }

    /// Shows these columns in place of the usual ones: events, metrics and the others that `docs/reports.md` lists, or `all`.
    pub fn columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(|name| name.into().trim().to_owned());
        Self { columns: names.filter(|name| !name.is_empty()).collect(), ..self }
    }

    /// The table, and under it the harts, the stacks, the coverage, the times of a region, the intervals, the tasks and the power.
    pub fn render(&self, profile: &Profile) -> Result<String, UnknownColumn> {
        let (parts, profile) = (profile.parts(), &*profile.summed());
        let ranks_by_energy = energy::has_energy(profile) && self.layout.event == Some(profile.events.len());
        let profile = if ranks_by_energy { &energy::as_an_event(profile) } else { profile };
        Ok(self.rows(profile, &parts, usize::MAX)?
            + &harts::render(profile, self.layout)
            + &data::render(profile, self.layout)
            + &lcov::summary(profile, self.layout)
            + &time::render(profile, self.layout)
            + &realtime::render(profile, self.layout)
            + &energy::render(profile, self.layout))
    }

    /// The table alone and in one piece, for a screen that is redrawn.
    pub fn frame(&self, profile: &Profile) -> Result<String, UnknownColumn> {
        self.rows(&profile.summed(), &profile.parts(), 1)
    }

    /// `parts` are the harts that `profile` adds up.
    fn rows(&self, profile: &Profile, parts: &[Profile], most_panels: usize) -> Result<String, UnknownColumn> {
        let (layout, lead) = (self.layout, self.layout.lead(profile));
        let mut lines = ranked(profile, layout);
        let idle = profile.rows.len() - lines.len();
        // A line that sums one row would only hide its name.
        let shown = layout.top.unwrap_or(if layout.idle_rows || lines.len() == SHOWN + 1 { usize::MAX } else { SHOWN });
        let cooler: Vec<&Row> = lines.drain(shown.min(lines.len())..).collect();
        let (rest, other, total) = (sum(profile, &cooler), other_row(profile), total_row(profile));
        // Rows that overlap have no sum.
        lines.extend((!cooler.is_empty() && !profile.overlapping).then_some(&rest));
        lines.extend(is_busy(&profile.other).then_some(&other));
        lines.push(&total);

        let indented = |row: &&Row| "  ".repeat(row.as_loop.as_ref().map_or(0, |it| it.depth.min(8))) + &row.name;
        let names = |width: usize| Column::names(&profile.by().to_string(), lines.iter().map(indented), width);
        let least = if profile.by() == By::Function { layout.width / 3 } else { layout.width * 2 / 5 };
        let mut offers = columns::offers(profile, lead, &lines, (layout.width / 8).clamp(6, 12));
        offers.splice(3..3, harts::columns(parts, lead, &lines, &cooler));
        let offered = offers.len();
        let columns = self.pick(offers, profile, layout.width.saturating_sub(names(least).room() - 2))?;
        let (used, hidden) = (columns.iter().map(Column::room).sum(), offered.saturating_sub(columns.len()));

        let mut text = grid::heading(profile, layout);
        text.extend(
            grid::panels(&names(layout.width.saturating_sub(used).max(least)), columns, layout)
                .into_iter()
                .take(most_panels),
        );
        let is_unsure = lines.iter().filter_map(|row| row.as_loop.as_ref()).any(|it| it.unknown.is_some());
        let notes = [
            metric::sampling_ratios(profile),
            is_unsure.then(|| "A ? cannot be known exactly from these counts; the JSON says why.".into()),
            (!cooler.is_empty()).then(|| format!("{} more are in the total; --all lists them.", cooler.len())),
            (idle > 0).then(|| format!("{idle} more had no events; --all lists them.")),
            (hidden > 0 && self.columns.is_empty()).then(|| format!("--columns all shows {hidden} more columns.")),
        ];
        let notes: Vec<String> =
            notes.into_iter().flatten().map(|note| textwrap::fill(&note, layout.width) + "\n").collect();
        Ok(if notes.is_empty() { text } else { text + "\n" + &notes.concat() })
    }

    /// With no columns named, all are shown if they fit `room`. Else the usual ones are, as far as they fit.
    fn pick(&self, offers: Vec<Offer>, profile: &Profile, room: usize) -> Result<Vec<Column>, UnknownColumn> {
        let is = |name: &str, other: &str| name.trim().eq_ignore_ascii_case(other);
        if self.columns.iter().any(|name| is(name, "all")) {
            return Ok(offers.into_iter().map(|offer| offer.column).collect());
        }
        let find = |name: &String| {
            offers.iter().find(|offer| is(name, &offer.name)).map(|offer| offer.column.clone()).ok_or_else(|| {
                let names: Vec<&str> = offers.iter().map(|offer| offer.name.as_str()).collect();
                UnknownColumn(name.clone(), suggest::hint(name, names.iter().copied()), names.join(", "))
            })
        };
        if !self.columns.is_empty() {
            return self.columns.iter().map(find).collect();
        }
        let lists = profile.request.iter().flat_map(|request| ["events", "metrics"].map(|key| request.get(key)));
        let asked: Vec<&str> =
            lists.flatten().filter_map(|list| list.as_array()).flatten().filter_map(|name| name.as_str()).collect();
        let rank = |offer: &Offer| if asked.iter().any(|name| is(name, &offer.name)) { 0 } else { offer.rank };
        let fits =
            |most: &u8| offers.iter().filter(|it| rank(it) <= *most).map(|it| it.column.room()).sum::<usize>() <= room;
        let most = (0..=columns::UNUSUAL).rfind(fits).unwrap_or(0);
        Ok(offers.iter().filter(|offer| rank(offer) <= most).map(|offer| offer.column.clone()).collect())
    }
}

/// The rows to list, hottest first. A function keeps its loops under it.
fn ranked(profile: &Profile, layout: Layout) -> Vec<&Row> {
    let mut families: Vec<&[Row]> = profile.families().collect();
    families.retain(|family| layout.idle_rows || family.iter().any(|row| is_busy(&row.counts)));
    let heat = |family: &[Row]| family.iter().map(|row| u128::from(row.counts[layout.lead(profile)])).sum::<u128>();
    families.sort_by_cached_key(|family| (Reverse(heat(family)), &family[0].name));
    let is_listed = |row: &&Row| layout.idle_rows || row.as_loop.as_ref().is_none_or(|it| is_busy(&it.whole));
    families.into_iter().flatten().filter(is_listed).collect()
}

/// One row for all of `rows`.
fn sum(profile: &Profile, rows: &[&Row]) -> Row {
    let mut counts: Counts = profile.events.iter().map(|event| (event.clone(), 0)).collect();
    rows.iter().for_each(|row| add_counts(&mut counts, &row.counts));
    let value = |metric: &crate::profile::Metric| {
        metric.evaluate(&counts, profile.origin.clock_hz).filter(|_| metric.sampling_ratio.is_none())
    };
    let mut sum = summary(profile, &format!("({} more)", rows.len()), &counts, value);
    sum.energy.energy_j = rows.iter().map(|row| row.energy.energy_j).sum();
    sum.energy.samples = rows.iter().try_fold(0, |sum: u64, row| sum.checked_add(row.energy.samples?));
    sum
}
