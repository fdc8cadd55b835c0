//! Columns of text for a terminal, in as many panels as its width needs.

use super::names::{shorten_all, without_middle};
use super::{Layout, printable};
use crate::profile::Profile;
use console::{Alignment, Style, measure_text_width, pad_str};
use std::collections::HashMap;

const GAP: &str = "  ";

/// Two lines of heading, and then a cell for each line of the table.
#[derive(Clone)]
pub(crate) struct Column {
    cells: Vec<String>,
    align: Alignment,
    style: Style,
}

impl Column {
    /// A heading such as `icache_misses` takes two lines, to keep its column narrow.
    pub fn right(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let heading = printable(heading);
        let (above, below) = heading.rsplit_once('_').unwrap_or(("", &heading));
        let cells = [above.into(), below.into()].into_iter().chain(cells).collect();
        Self { cells, align: Alignment::Right, style: Style::new() }
    }

    pub fn left(heading: &str, style: Style, cells: impl IntoIterator<Item = String>) -> Self {
        Self { align: Alignment::Left, style, ..Self::right(heading, cells) }
    }

    /// Names that are cut to `width`, and may come more than once.
    pub fn labels(heading: &str, names: impl IntoIterator<Item = String>, width: usize) -> Self {
        let names: Vec<String> = names.into_iter().map(|name| printable(&name)).collect();
        Self::left(heading, Style::new(), shorten_all(&names, width.max(12)))
    }

    /// Names that are cut to `width`, and numbered if they are equal even so.
    pub fn names(heading: &str, names: impl IntoIterator<Item = String>, width: usize) -> Self {
        let (mut column, mut uses) = (Self::labels(heading, names, width), HashMap::<String, usize>::new());
        for name in &mut column.cells[2..] {
            if let count @ 2.. = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                *name = format!("{} #{count}", without_middle(name, width.max(12) - 2 - count.to_string().len()));
            }
        }
        column
    }

    /// With the gap before it.
    pub fn room(&self) -> usize {
        GAP.len() + self.width()
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0)
    }
}

/// Each panel starts with `names`. The last line is set apart as the total.
pub(crate) fn panels(names: &Column, columns: Vec<Column>, layout: Layout) -> Vec<String> {
    panels_with(names, columns, layout, Some(names.cells.len() - 1))
}

/// As [`panels`], with the total on the given line, or with none.
pub(crate) fn panels_with(names: &Column, columns: Vec<Column>, layout: Layout, total: Option<usize>) -> Vec<String> {
    let mut panels: Vec<Vec<Column>> = Vec::new();
    let mut used = usize::MAX;
    for column in columns {
        let needs = column.room();
        if used.saturating_add(needs) > layout.width {
            panels.push(Vec::new());
            used = names.width();
        }
        used += needs;
        panels.last_mut().expect("the first column opens a panel").push(column);
    }
    panels.iter().map(|panel| draw(names, panel, layout, total)).collect()
}

fn draw(names: &Column, panel: &[Column], layout: Layout, total: Option<usize>) -> String {
    let columns: Vec<(&Column, usize)> =
        [names].into_iter().chain(panel).map(|column| (column, column.width())).collect();
    let width = columns.iter().map(|(_, width)| width + GAP.len()).sum::<usize>() - GAP.len();
    let rule = format!("{}\n", Style::new().dim().apply_to("─".repeat(width)).force_styling(layout.colour));
    let mut text = String::from("\n");
    for line in 0..names.cells.len() {
        let cell = |(column, width): &(&Column, usize)| {
            let cell = &column.cells[line];
            let style = match cell.as_str() {
                _ if line < 2 || Some(line) == total => Style::new().bold(),
                "0" => Style::new().dim(),
                _ => column.style.clone(),
            };
            style.apply_to(pad_str(cell, *width, column.align, None)).force_styling(layout.colour).to_string()
        };
        if line == 2 || Some(line) == total {
            text += &rule;
        }
        if columns.iter().any(|(column, _)| !column.cells[line].is_empty()) {
            text += columns.iter().map(cell).collect::<Vec<_>>().join(GAP).trim_end();
            text.push('\n');
        }
    }
    text
}

/// Where the profile came from, and whether it is exact.
pub(super) fn heading(profile: &Profile, layout: Layout) -> String {
    let origin = &profile.origin;
    let mut facts: Vec<String> =
        [&origin.program, &origin.cpu].into_iter().flatten().map(|fact| printable(fact)).collect();
    facts.extend(origin.hart.map(|hart| format!("hart {hart}")));
    facts.extend((!profile.harts.is_empty()).then(|| format!("{} harts", profile.harts.len())));
    if let Some((seconds, hz)) = profile.seconds().filter(|_| profile.total.contains_key("cycles")).zip(origin.clock_hz)
    {
        let time = std::time::Duration::try_from_secs_f64(seconds).unwrap_or_default();
        facts.push(format!("{time:.1?} at {} MHz", hz as f64 / 1e6));
    }
    facts.extend(super::context(profile).as_deref().map(printable));
    facts.extend(super::modes(profile));
    facts.push(format!("{} pass{}", profile.passes, if profile.passes == 1 { "" } else { "es" }));
    facts.extend(profile.overlapping.then(|| "rows overlap".into()));
    facts.extend((origin.repeatable == Some(false)).then(|| "not repeatable".into()));
    facts.extend(profile.exact.then(|| "exact".into()));
    let paint = |style: Style, line: &str| {
        let lines = textwrap::wrap(line, layout.width.max(20));
        lines.iter().map(|line| format!("{}\n", style.apply_to(line).force_styling(layout.colour))).collect::<String>()
    };
    let caveat =
        profile.caveat().map(|why| paint(Style::new().red().bold(), &format!("NOT EXACT: {}", printable(&why))));
    let warning = |text: &String| paint(Style::new().yellow(), &format!("WARNING: {}", printable(text)));
    let warnings: String = profile.warnings().iter().map(warning).collect();
    paint(Style::new().bold(), &facts.join(", ")) + &caveat.unwrap_or_default() + &warnings
}
