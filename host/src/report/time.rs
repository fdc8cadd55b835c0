//! The terminal's lines for a region's times, the intervals and the dumps.

use super::names::{shorten_all, without_middle};
use super::{Layout, grouped, printable};
use crate::profile::{Bin, Counts, Profile, Region, Slice, Stretch, Timeline};
use console::{Alignment, measure_text_width, pad_str};
use std::time::Duration;

const LEVELS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BINS: usize = 16;
const MOST_DUMPS: usize = 20;

pub(super) fn render(profile: &Profile, layout: Layout) -> String {
    let region = profile.region.iter().map(|region| times(region, profile.origin.clock_hz));
    let timeline = profile.timeline.iter().map(|timeline| sparklines(timeline, layout.lead(profile), layout));
    let dumps = (!profile.dumps.is_empty() || profile.dumps_missed > 0).then(|| dumps(profile, layout));
    region.chain(timeline).chain(dumps).map(|part| format!("\n{part}")).collect()
}

fn times(region: &Region, clock_hz: Option<u64>) -> String {
    let ended = if region.count == 1 { "once".into() } else { format!("{} times", grouped(region.count)) };
    let mut text = format!("The region {} ended {ended}.\n", printable(&region.name));
    let mean = format!("{}.{:.0}", grouped((region.mean + 0.05) as u64), ((region.mean + 0.05).fract() * 10.0).floor());
    let figures = [
        ("min", grouped(region.min), region.min as f64),
        ("mean", mean, region.mean),
        ("max", grouped(region.max), region.max as f64),
    ];
    for (name, cycles, value) in figures.iter().filter(|_| region.count > 0) {
        let time = clock_hz.and_then(|hz| Duration::try_from_secs_f64(value / hz as f64).ok());
        text +=
            &format!("  {name:<4} {cycles:>15} cycles{}\n", time.map_or(String::new(), |time| format!("  {time:.2?}")));
    }
    if let Some(before) = region.longest_after.filter(|_| region.min < region.max) {
        text += &format!(
            "The longest was number {}; --skip {before} --times 1 profiles it alone.\n",
            grouped(before.saturating_add(1))
        );
        text += &histogram(&region.histogram);
    }
    if region.unfinished > 0 {
        text += &format!("A last run of {} cycles had not ended.\n", grouped(region.unfinished));
    }
    text
}

/// Bins that adjoin share a line if there are too many.
fn histogram(bins: &[Bin]) -> String {
    let join = |bins: &[Bin]| {
        (bins[0].min, bins[bins.len() - 1].max, bins.iter().fold(0, |sum: u64, bin| sum.saturating_add(bin.count)))
    };
    let lines: Vec<(u64, u64, u64)> = bins.chunks(bins.len().div_ceil(MOST_BINS).max(1)).map(join).collect();
    let most = lines.iter().map(|line| line.2).max().unwrap_or(1) as f64;
    let line = |&(min, max, count): &(u64, u64, u64)| {
        let span = if min == max { grouped(min) } else { format!("{} to {}", grouped(min), grouped(max)) };
        format!("  {span:>20} {:>9} {}\n", grouped(count), "█".repeat((20.0 * count as f64 / most).ceil() as usize))
    };
    lines.iter().map(line).collect()
}

fn sparkline(name: &str, values: &[f64], top: f64, note: &str, name_width: usize) -> String {
    let levels: String =
        values.iter().map(|value| LEVELS[((8.0 * value / top - 1e-9).ceil() as usize).min(8)]).collect();
    let name = without_middle(&printable(name), name_width);
    format!("{} │{levels}│ {note}\n", pad_str(&name, name_width, Alignment::Left, None))
}

/// A line for `stretches`, from 0 to its own peak. A column that none reaches is blank.
pub(super) fn curve(name: &str, stretches: &[Stretch], note: &str, layout: Layout) -> String {
    let Some(((start, ..), (_, end, _))) = stretches.first().zip(stretches.last()) else { return String::new() };
    let name_width = (layout.width / 4).max(8);
    let mut sums = vec![(0.0, 0.0_f64); layout.width.saturating_sub(name_width + 22).max(1)];
    let columns = sums.len();
    let column = |time: &f64| (((time - start) / (end - start) * columns as f64) as usize).min(columns - 1);
    for (from, to, value) in stretches {
        for sum in sums.get_mut(column(from)..=column(to)).unwrap_or_default() {
            *sum = (sum.0 + value, sum.1 + 1.0);
        }
    }
    let means: Vec<f64> = sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect();
    sparkline(name, &means, means.iter().copied().fold(0.0, f64::max), note, name_width)
}

/// A line for each function, scaled to all of the lead event, and one for each other event, scaled to its own peak.
fn sparklines(timeline: &Timeline, lead: &str, layout: Layout) -> String {
    let Some((first, last)) = timeline.intervals.first().zip(timeline.intervals.last()) else { return String::new() };
    let name_width = (layout.width / 4).max(8);
    let columns = layout.width.saturating_sub(name_width + 22).clamp(1, timeline.intervals.len());
    // An interval gives each column that it spans its own rate.
    let rates = |count: &dyn Fn(&Slice) -> Option<u64>| -> Vec<f64> {
        let (mut rates, width) = (vec![0.0; columns], last.end.max(1) as f64 / columns as f64);
        for slice in &timeline.intervals {
            let (start, end) = (slice.start as f64 / width, slice.end as f64 / width);
            let rate = count(slice).unwrap_or(0) as f64 / slice.end.saturating_sub(slice.start).max(1) as f64;
            for (column, sum) in rates.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
                *sum += rate * (end.min(column as f64 + 1.0) - start.max(column as f64));
            }
        }
        rates
    };
    let peak = |rates: &[f64]| rates.iter().copied().fold(0.0, f64::max);
    let line = |name: &str, rates: &[f64], top: f64, note: String| sparkline(name, rates, top, &note, name_width);
    let merged = match timeline.merged {
        0 => String::new(),
        merged => format!("; {} more were merged into them, as they came too fast", grouped(merged)),
    };
    let count = grouped(timeline.intervals.len() as u64);
    let mut text = format!("{count} intervals of {} cycles{merged}\n", grouped(timeline.interval));
    let whole = peak(&rates(&|slice| slice.total.get(lead).copied()));
    let labels = shorten_all(&first.rows.keys().map(|name| printable(name)).collect::<Vec<_>>(), name_width);
    for (name, label) in first.rows.keys().zip(&labels) {
        let rates = rates(&|slice| slice.rows.get(name)?.get(lead).copied());
        text +=
            &line(label, &rates, whole, format!("up to {:.0}%", 100.0 * peak(&rates) / whole.max(f64::MIN_POSITIVE)));
    }
    for event in first.total.keys().filter(|event| *event != "cycles" || first.total.len() == 1) {
        let rates = rates(&|slice| slice.total.get(event).copied());
        if peak(&rates) > 0.0 {
            text += &line(event, &rates, peak(&rates), format!("up to {:.3}/cycle", peak(&rates)));
        }
    }
    text
}

/// As many events as fit the width.
fn dumps(profile: &Profile, layout: Layout) -> String {
    let shown = &profile.dumps[..profile.dumps.len().min(if layout.idle_rows { usize::MAX } else { MOST_DUMPS })];
    let column = |heading: &str, cell: &dyn Fn(usize, &Counts) -> u64| -> Vec<String> {
        let cells = shown.iter().enumerate().map(|(at, dump)| grouped(cell(at, &dump.total)));
        [printable(heading)].into_iter().chain(cells).collect()
    };
    let events = shown.iter().take(1).flat_map(|dump| dump.total.keys());
    let counts = events.map(|event| column(event, &|_, counts| counts.get(event).copied().unwrap_or(0)));
    let mut lines = vec![String::new(); shown.len() + 1];
    for cells in [column("dump", &|at, _| at as u64 + 1)].into_iter().chain(counts) {
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        if measure_text_width(&lines[0]) + width > layout.width {
            break;
        }
        lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:>width$}  "));
    }
    let mut text: String = lines.iter().map(|line| format!("{}\n", line.trim_end())).collect();
    if shown.len() < profile.dumps.len() {
        text += &format!("{} more dumps; --all lists them.\n", profile.dumps.len() - shown.len());
    }
    if profile.dumps_missed > 0 {
        text += &format!("{} dumps came too fast and are missing.\n", grouped(profile.dumps_missed));
    }
    text
}
