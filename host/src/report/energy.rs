//! Energy and power in reports.

use super::columns::Offer;
use super::grid::Column;
use super::{Layout, grouped, printable, time};
use crate::profile::{Counts, Energy, Profile, Row, Sampled};
use std::collections::HashMap;

/// The name under which formats that know only counts show energy, in nanojoules.
pub(super) const EVENT: &str = "energy_nj";

/// Four digits and an SI prefix.
pub fn scaled(value: f64, unit: &str) -> String {
    let prefixes = [(1e3, "k"), (1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n"), (1e-12, "p"), (1e-15, "f")];
    let Some((scale, prefix)) = prefixes.into_iter().find(|(scale, _)| value.abs() >= *scale) else {
        return format!("0 {unit}");
    };
    let decimals = 3_usize.saturating_sub((value.abs() / scale).log10() as usize);
    format!("{:.decimals$} {prefix}{unit}", value / scale)
}

fn margin(energy: &Energy) -> Option<String> {
    let (margin, joules) = energy.energy_margin_j.zip(energy.energy_j.filter(|joules| *joules > 0.0))?;
    Some(format!("±{:.1}%", (100.0 * margin / joules).max(0.1)))
}

/// The table's columns for what the profile has of samples.
pub(super) fn columns(profile: &Profile, lines: &[&Row]) -> Vec<Offer> {
    let Some(sampled) = &profile.sampled else { return Vec::new() };
    let offer = |name: &str, rank: u8, heading: &str, cell: &dyn Fn(&Energy) -> Option<String>| {
        cell(&sampled.total)?;
        Some(Offer::new(
            name,
            rank,
            Column::right(heading, lines.iter().map(|row| cell(&row.energy).unwrap_or("-".into()))),
        ))
    };
    let offers = [
        offer("energy", 0, "energy", &|it| Some(scaled(it.energy_j?, "J"))),
        offer("margin", 0, "95%_within", &margin),
        offer("power", 2, "mean_power", &|it| Some(scaled(it.power_w?, "W"))),
        offer("samples", 1, "samples", &|it| {
            it.samples.filter(|_| !profile.total.contains_key("samples")).map(grouped)
        }),
    ];
    offers.into_iter().flatten().collect()
}

/// The lines under the table: power against time, and the fit.
pub(super) fn render(profile: &Profile, layout: Layout) -> String {
    let Some(sampled @ Sampled { fit, dropped, simulated, peak_w: Some(peak), .. }) = &profile.sampled else {
        return String::new();
    };
    let name = if *simulated { "simulated power" } else { "power" };
    let mut text =
        format!("\n{}", time::curve(name, &sampled.stretches(), &format!("peak {}", scaled(*peak, "W")), layout));
    let mut notes = Vec::from_iter((*dropped > 0).then(|| format!("{} more samples were dropped.", grouped(*dropped))));
    if let Some(fit) = fit {
        let weight = |(event, joules): (&String, &f64)| {
            format!("{} {}", printable(event), scaled(*joules, "J").replace(' ', "\u{a0}"))
        };
        let weights: Vec<String> = fit.energy_per_event_j.iter().map(weight).collect();
        notes.push(format!(
            "The fit to events misses held-out readings by {:.1}%, where a constant power misses by {:.1}%.",
            100.0 * fit.held_out_error,
            100.0 * fit.constant_error
        ));
        notes.extend(
            (!weights.is_empty())
                .then(|| format!("It is {}, and for each event: {}.", scaled(fit.base_w, "W"), weights.join(", "))),
        );
    }
    text.extend((!notes.is_empty()).then(|| format!("\n{}\n", textwrap::fill(&notes.join(" "), layout.width))));
    text
}

pub(super) fn has_energy(profile: &Profile) -> bool {
    profile.sampled.as_ref().is_some_and(|sampled| sampled.total.energy_j.is_some())
}

/// A copy in which energy is one more event. A call path gets its function's by its share of the cycles.
pub(super) fn as_an_event(profile: &Profile) -> Profile {
    let (mut profile, lead) = (Profile { source: None, ..profile.clone() }, profile.lead_event());
    let nanojoules = |energy: &Energy| 1e9 * energy.energy_j.unwrap_or(0.0);
    // By function: its nanojoules, and its count of the lead event.
    let mut functions: HashMap<String, (f64, f64)> = HashMap::new();
    let mut add = |name: &str, counts: &mut Counts, energy: &Energy| {
        let sums = functions.entry(name.into()).or_default();
        *sums = (sums.0 + nanojoules(energy), sums.1 + counts[lead] as f64);
        counts.insert(EVENT.into(), nanojoules(energy).round() as u64);
    };
    for Row { name, frames, counts, energy, .. } in &mut profile.rows {
        add(frames.last().map_or(name, |frame| &frame.function), counts, energy);
    }
    add("(other)", &mut profile.other, &profile.sampled.as_ref().map(|it| it.other).unwrap_or_default());
    // Viewers add the rows up themselves, and must come to the total.
    let sum = profile.rows.iter().fold(profile.other[EVENT], |sum, row| sum.saturating_add(row.counts[EVENT]));
    let own = profile.sampled.as_ref().filter(|_| profile.overlapping).map(|it| nanojoules(&it.total) as u64);
    profile.total.insert(EVENT.into(), own.unwrap_or(sum));
    profile.events.push(EVENT.into());
    // Rows for contexts and modes do not say which function used their energy.
    let has_modes = profile.rows.iter().any(|row| row.mode.is_some());
    if let Some(mut tree) = profile.calls.take().filter(|_| !has_modes) {
        for node in &mut tree.nodes {
            let share = functions.get(&node.name).map_or(0.0, |(energy, count)| energy / count.max(1.0))
                * node.counts[lead] as f64;
            node.counts.insert(EVENT.into(), share.round() as u64);
        }
        if profile.rows.iter().any(|row| row.calls.is_some()) {
            profile.set_call_tree(tree);
        } else {
            profile.calls = Some(tree);
        }
    }
    profile
}
