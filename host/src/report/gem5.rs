//! gem5's `stats.txt`: a block for each interval or dump, and a last one for the whole count.

use super::printable;
use crate::profile::{Counts, Profile, is_busy};
use std::collections::HashSet;
use std::fmt::Display;

const BEGIN: &str = "\n---------- Begin Simulation Statistics ----------\n";
const END: &str = "\n---------- End Simulation Statistics   ----------\n";

fn stat(name: &str, value: impl Display, description: &str, unit: &str) -> String {
    format!("{name:<40} {value:>12} {:>10} {:>10} # {} ({unit})\n", "", "", printable(description))
}

/// Scripts split a line at spaces and a name at dots.
fn word(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn counts(prefix: &str, place: &str, counts: &Counts) -> String {
    let line = |(event, count): (&String, &u64)| match event.as_str() {
        "cycles" => stat(&format!("{prefix}.numCycles"), count, &format!("cycles in {place}"), "Cycle"),
        _ => stat(&format!("{prefix}.{}", word(event)), count, &format!("{event} in {place}"), "Count"),
    };
    counts.iter().map(line).collect()
}

fn block<'a>(profile: &Profile, total: &Counts, rows: impl Iterator<Item = (&'a str, &'a Counts)>) -> String {
    let mut text = stat("statsmod.exact", u8::from(profile.exact), &super::verdict(profile), "Count");
    let (cycles, instructions) = (total.get("cycles"), total.get("instructions"));
    if let Some((cycles, hz)) = cycles.zip(profile.cycles_a_second().filter(|hz| *hz > 0)) {
        text += &stat("simSeconds", format!("{:.9}", *cycles as f64 / hz as f64), "time on the CPU's clock", "Second");
    }
    text.extend(instructions.map(|count| stat("simInsts", count, "instructions retired", "Count")));
    text += &counts("system.cpu", "all code", total);
    for metric in &profile.metrics {
        let value =
            if *total == profile.total { metric.total } else { metric.evaluate(total, profile.cycles_a_second()) };
        let (name, unit) = (format!("system.cpu.{}", word(&metric.name)), printable(&metric.unit));
        let unit = if unit.is_empty() { "Ratio" } else { &unit };
        text.extend(value.map(|value| stat(&name, format!("{value:.6}"), &metric.expression, unit)));
    }
    let mut taken = HashSet::new();
    for (at, (name, row)) in rows.enumerate() {
        let mut key = word(name);
        while !taken.insert(key.clone()) {
            key += &format!("_{at}");
        }
        text += &counts(&format!("system.cpu.code.{key}"), name, row);
    }
    text
}

pub(super) fn render(profile: &Profile) -> String {
    let mut text = String::new();
    for slice in profile.slices() {
        text += BEGIN;
        text += &stat("statsmod.firstCycle", slice.start, "the first clock of this block", "Cycle");
        text += &block(profile, &slice.total, slice.rows.iter().map(|(name, counts)| (name.as_str(), counts)));
        text += END;
    }
    let rows = profile.rows.iter().map(|row| (row.name.as_str(), &row.counts)).chain([("(other)", &profile.other)]);
    text += BEGIN;
    text += &block(profile, &profile.total, rows.filter(|(_, counts)| is_busy(counts)));
    if let Some(region) = &profile.region {
        text += &stat("statsmod.region::samples", region.count, &format!("runs {}", region.name), "Count");
        let mean = format!("{:.6}", region.mean);
        for (name, value) in
            [("min_value", region.min.to_string()), ("mean", mean), ("max_value", region.max.to_string())]
        {
            text += &stat(&format!("statsmod.region::{name}"), value, "clocks in a run", "Cycle");
        }
    }
    text + END
}
