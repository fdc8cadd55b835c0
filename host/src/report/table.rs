//! The terminal's table: hottest first, in as many panels as the width needs.

use super::{Layout, grouped, metric, other_row, printable, total_row};
use crate::profile::{Counts, Metric, Profile, Row};
use console::{Alignment, Style, measure_text_width, pad_str};
use statsmod_spec::events::CYCLE_STACK;
use std::cmp::Reverse;
use std::collections::HashMap;

const GAP: &str = "  ";
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// Two lines of heading, and then a cell for each line of the table.
struct Column {
    cells: Vec<String>,
    align: Alignment,
    style: Style,
}

impl Column {
    /// A heading such as `icache_misses` takes two lines, to keep its column narrow.
    fn new(heading: &str, align: Alignment, cells: impl Iterator<Item = String>) -> Self {
        let heading = printable(heading);
        let (above, below) = heading.rsplit_once('_').unwrap_or(("", &heading));
        Self { cells: [above.into(), below.into()].into_iter().chain(cells).collect(), align, style: Style::new() }
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0)
    }
}

pub(super) fn render(profile: &Profile, layout: Layout) -> String {
    let lead = profile.events.iter().find(|event| *event == "cycles").unwrap_or(&profile.events[0]);
    let busy = |counts: &Counts| counts.values().any(|count| *count > 0);
    let (other, total) = (other_row(profile), total_row(profile));
    let mut lines: Vec<&Row> = profile.rows.iter().filter(|row| layout.idle_rows || busy(&row.counts)).collect();
    lines.sort_by_key(|row| (Reverse(row.counts[lead]), &row.name));
    let idle = profile.rows.len() - lines.len();
    let cooler = lines.drain(layout.top.unwrap_or(usize::MAX).min(lines.len())..).count();
    lines.extend(busy(&profile.other).then_some(&other));
    lines.push(&total);

    let name_width = (layout.width / 3).max(12);
    let mut uses: HashMap<String, usize> = HashMap::new();
    let distinct = |Row { name, .. }: &Row| {
        let short = shorten(&printable(name), name_width);
        match *uses.entry(short.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => short,
            count => format!("{} #{count}", shorten(&printable(name), name_width - 2 - count.to_string().len())),
        }
    };
    let names = Column::new("function", Alignment::Left, lines.iter().copied().map(distinct));
    let mut panels: Vec<Vec<Column>> = Vec::new();
    let mut used = usize::MAX;
    for column in columns(profile, lead, &lines, (layout.width / 8).clamp(6, 20)) {
        let needs = GAP.len() + column.width();
        if used.saturating_add(needs) > layout.width {
            panels.push(Vec::new());
            used = names.width();
        }
        used += needs;
        panels.last_mut().expect("the first column opens a panel").push(column);
    }

    let mut text = heading(profile, layout);
    for panel in &panels {
        text += &draw(&names, panel, layout);
    }
    if let Some(ratios) = metric::sampling_ratios(profile) {
        text += &format!("\n{}\n", textwrap::fill(&ratios, layout.width));
    }
    if cooler > 0 {
        text += &format!("\n{cooler} more are in the total and not listed.\n");
    }
    if idle > 0 {
        text += &format!("\n{idle} more had no events; --all lists them.\n");
    }
    text
}

fn heading(profile: &Profile, layout: Layout) -> String {
    let origin = &profile.origin;
    let mut facts: Vec<String> =
        [&origin.program, &origin.cpu].into_iter().flatten().map(|fact| printable(fact)).collect();
    if let Some((cycles, hz)) = profile.total.get("cycles").zip(origin.clock_hz.filter(|hz| *hz > 0)) {
        let time = std::time::Duration::try_from_secs_f64(*cycles as f64 / hz as f64).unwrap_or_default();
        facts.push(format!("{time:.1?} at {} MHz", hz as f64 / 1e6));
    }
    facts.extend(origin.context.map(|context| format!("context {context}")));
    facts.push(format!("{} pass{}", profile.passes, if profile.passes == 1 { "" } else { "es" }));
    facts.extend(profile.overlapping.then(|| "rows overlap".into()));
    facts.extend(profile.exact.then(|| "exact".into()));
    let paint = |style: Style, line: &str| {
        let lines = textwrap::wrap(line, layout.width.max(20));
        lines.iter().map(|line| format!("{}\n", style.apply_to(line).force_styling(layout.colour))).collect::<String>()
    };
    let caveat =
        profile.caveat().map(|why| paint(Style::new().red().bold(), &format!("NOT EXACT: {}", printable(&why))));
    let warning = |text: &String| paint(Style::new().yellow(), &format!("WARNING: {}", printable(text)));
    let warnings: String = origin.warnings.iter().map(warning).collect();
    paint(Style::new().bold(), &facts.join(", ")) + &caveat.unwrap_or_default() + &warnings
}

/// The lead event with its share, then the events that split the cycles, then the rest, then the metrics.
fn columns(profile: &Profile, lead: &str, lines: &[&Row], bar_width: usize) -> Vec<Column> {
    let right = |heading: &str, cell: &dyn Fn(&Counts) -> String| {
        Column::new(heading, Alignment::Right, lines.iter().map(|row| cell(&row.counts)))
    };
    let counts_of = |event: &str| right(event, &|counts| grouped(counts[event]));
    let share = |counts: &Counts| counts[lead] as f64 / profile.total[lead].max(1) as f64;
    let bars = lines[..lines.len() - 1].iter().map(|row| bar(share(&row.counts), bar_width)).chain([String::new()]);
    let mut columns = vec![
        counts_of(lead),
        right("share", &|counts| format!("{:.1}%", 100.0 * share(counts))),
        Column { style: Style::new().cyan(), ..Column::new("", Alignment::Left, bars) },
    ];
    let mut others: Vec<&String> = profile.events.iter().filter(|event| *event != lead).collect();
    // `cache_stalls` stands where `icache_stalls` would.
    others.sort_by_key(|event| {
        CYCLE_STACK.iter().position(|part| part == event || part[1..] == **event).unwrap_or(usize::MAX)
    });
    let values_of = |heading: &str, metric: &Metric| {
        Column::new(heading, Alignment::Right, metric::cells(metric, lines).into_iter())
    };
    let mut metrics: Vec<&Metric> = profile.metrics.iter().collect();
    for event in others {
        columns.push(counts_of(event));
        if event == "instructions" && lead == "cycles" {
            columns.push(match metrics.iter().position(|metric| metric.name == "cpi") {
                Some(at) => values_of("CPI", metrics.remove(at)),
                None => right("CPI", &|counts| match counts[event] {
                    0 => "-".into(),
                    instructions => format!("{:.2}", counts[lead] as f64 / instructions as f64),
                }),
            });
        }
    }
    columns.extend(metrics.into_iter().map(|metric| values_of(&metric.name, metric)));
    columns
}

fn draw(names: &Column, panel: &[Column], layout: Layout) -> String {
    let columns: Vec<(&Column, usize)> =
        [names].into_iter().chain(panel).map(|column| (column, column.width())).collect();
    let width = columns.iter().map(|(_, width)| width + GAP.len()).sum::<usize>() - GAP.len();
    let rule = format!("{}\n", Style::new().dim().apply_to("─".repeat(width)).force_styling(layout.colour));
    let last = names.cells.len() - 1;
    let mut text = String::from("\n");
    for line in 0..=last {
        let cell = |(column, width): &(&Column, usize)| {
            let cell = &column.cells[line];
            let style = match cell.as_str() {
                _ if line < 2 || line == last => Style::new().bold(),
                "0" => Style::new().dim(),
                _ => column.style.clone(),
            };
            style.apply_to(pad_str(cell, *width, column.align, None)).force_styling(layout.colour).to_string()
        };
        if line == 2 || line == last {
            text += &rule;
        }
        if columns.iter().any(|(column, _)| !column.cells[line].is_empty()) {
            text += columns.iter().map(cell).collect::<Vec<_>>().join(GAP).trim_end();
            text.push('\n');
        }
    }
    text
}

fn bar(share: f64, width: usize) -> String {
    let eighths = (share.min(1.0) * 8.0 * width as f64).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// Cuts the middle out, because both ends tell names apart.
fn shorten(name: &str, width: usize) -> String {
    if measure_text_width(name) <= width {
        return name.into();
    }
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let tail = reversed(&console::truncate_str(&reversed(name), width / 2, ""));
    format!("{}…{tail}", console::truncate_str(name, width - width / 2 - 1, ""))
}
