//! One line for each row, then `(other)` and `(total)`.

use super::{other_row, total_row};
use crate::profile::{By, Energy, Profile, Row};

const SAMPLED: [&str; 5] = ["energy_j", "energy_margin_j", "power_w", "power_source", "sample_count"];

pub(super) fn render(profile: &Profile) -> String {
    let has_harts = !profile.rows.is_empty() && profile.rows.iter().all(|row| row.hart.is_some());
    // Metrics come last, so that a count's column does not depend on them.
    let heading = (["name"].into_iter().chain(profile.events.iter().map(String::as_str)))
        .chain(["ranges", "exact"])
        .chain(profile.metrics.iter().map(|metric| metric.name.as_str()))
        .chain(["depth", "entries", "iterations"].into_iter().filter(|_| profile.by() == By::Loop));
    let inherited = || profile.events.iter().filter(|_| profile.calls.is_some());
    let heading = (heading.map(String::from))
        .chain(profile.calls.iter().map(|_| "calls".into()))
        .chain(inherited().map(|event| format!("inclusive_{event}")))
        .chain(profile.sampled.iter().flat_map(|_| SAMPLED).map(String::from))
        .chain(has_harts.then(|| "hart".into()));
    let record = |row: &Row| {
        let cell = |value: Option<String>| value.unwrap_or_default();
        let ranges: Vec<String> = row.ranges.iter().map(|(start, end)| format!("{start}..{end}")).collect();
        let counts = profile.events.iter().map(|event| cell(row.counts.get(event).map(u64::to_string)));
        let values = profile.metrics.iter().map(|metric| cell(row.metrics.get(&metric.name).map(f64::to_string)));
        let trips = row.as_loop.as_ref().map_or([None; 3], |it| [Some(it.depth as u64), it.entries, it.iterations]);
        let trips = trips.map(|n| cell(n.map(|n| n.to_string()))).into_iter().filter(|_| profile.by() == By::Loop);
        let tree =
            profile.calls.iter().map(|_| row.calls).chain(inherited().map(|event| row.inclusive.get(event).copied()));
        let tree = tree.map(|n| cell(n.map(|n| n.to_string())));
        let Energy { samples, energy_j, energy_margin_j, power_w } = row.energy;
        let sampled = profile.sampled.iter().flat_map(|sampled| {
            let origin = energy_j.map(|_| if sampled.simulated { "simulated" } else { "measured" }.into());
            let figures = [energy_j, energy_margin_j, power_w].map(|value| value.map(|value| value.to_string()));
            figures.into_iter().chain([origin, samples.map(|n| n.to_string())]).map(cell)
        });
        let facts = [ranges.join(" "), profile.exact.to_string()];
        [as_text(&row.name)]
            .into_iter()
            .chain(counts)
            .chain(facts)
            .chain(values)
            .chain(trips)
            .chain(tree)
            .chain(sampled)
            .chain(has_harts.then(|| cell(row.hart.map(|hart| hart.to_string()))))
            .collect()
    };
    let ratios = profile.metrics.iter().filter_map(|metric| Some((metric.name.clone(), metric.sampling_ratio?)));
    let ratios = Row { name: "(sampling ratio)".into(), metrics: ratios.collect(), ..Row::default() };
    let sums = [other_row(profile), Row { name: "(total)".into(), ..total_row(profile) }];
    let rows = profile.rows.iter().chain(&sums).chain((!ratios.metrics.is_empty()).then_some(&ratios));
    write_with_warnings(
        [heading.map(|name| as_text(&name)).collect()].into_iter().chain(rows.map(record)),
        &profile.warnings(),
    )
}

/// As [`write`]. Any warnings go in a last column, which only the last record fills.
pub(super) fn write_with_warnings(records: impl Iterator<Item = Vec<String>>, warnings: &[String]) -> String {
    let mut records: Vec<Vec<String>> = records.collect();
    if let ([heading, between @ .., last], [_, ..]) = (records.as_mut_slice(), warnings) {
        heading.push("warnings".into());
        between.iter_mut().for_each(|record| record.push(String::new()));
        last.push(as_text(&warnings.join("; ")));
    }
    write(records.into_iter())
}

/// The text of records that all have the same length.
pub(crate) fn write(records: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record).expect("memory takes any record");
    }
    String::from_utf8(writer.into_inner().expect("memory takes any record")).expect("every field is text")
}

/// Keeps a spreadsheet from running a name as a formula.
pub(crate) fn as_text(name: &str) -> String {
    let risky = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{name}") } else { name.into() }
}
