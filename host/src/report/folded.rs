//! One line for each stack, as flame graph tools read it.

use super::printable;
use super::stacks::Sample;

pub(super) fn render(samples: &[Sample], event: &str, exact: bool) -> String {
    let line = |sample: &Sample| {
        // The format has no place for a remark, but every viewer shows its root.
        let root = (!exact).then_some("(not exact)");
        let path: Vec<String> = root.iter().chain(&sample.path).map(|name| frame(name)).collect();
        format!("{} {}\n", path.join(";"), sample.counts[event])
    };
    samples.iter().filter(|sample| sample.counts[event] > 0).map(line).collect()
}

/// The format has no escapes, so a character that would change its meaning becomes one that looks the same.
fn frame(name: &str) -> String {
    let name = printable(name).replace(';', "；");
    match name.rsplit_once(' ') {
        Some((start, end)) if end.parse::<f64>().is_ok() => format!("{start}\u{a0}{end}"),
        _ => name,
    }
}
