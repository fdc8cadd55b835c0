//! The terminal's columns for each hart, and its lines for how the harts shared the work.

use super::columns::Offer;
use super::grid::{self, Column};
use super::{Layout, grouped, printable};
use crate::profile::{Load, Profile, Row};
use std::collections::HashMap;

/// Each hart's share of the `lead` event in each of `lines`. Those may end with the sum of `cooler`, `(other)` and the total.
pub(super) fn columns(parts: &[Profile], lead: &str, lines: &[&Row], cooler: &[&Row]) -> Vec<Offer> {
    let column = |part: &Profile| {
        let own: HashMap<&str, u64> =
            part.rows.iter().filter_map(|row| Some((&*row.name, *row.counts.get(lead)?))).collect();
        let count = |row: &&Row| own.get(&*row.name).copied().unwrap_or(0);
        let cell = |(at, row): (usize, &&Row)| match &*row.name {
            _ if at == lines.len() - 1 => part.total[lead],
            "(other)" => part.other[lead],
            name if name == format!("({} more)", cooler.len()) => cooler.iter().map(count).fold(0, u64::saturating_add),
            _ => count(row),
        };
        let hart = part.origin.hart.unwrap_or_default();
        Offer::new(
            &format!("hart_{hart}"),
            1,
            Column::right(&format!("hart {hart}"), lines.iter().enumerate().map(cell).map(grouped)),
        )
    };
    parts.iter().filter(|part| part.total.contains_key(lead)).map(column).collect()
}

pub(super) fn render(profile: &Profile, layout: Layout) -> String {
    let loads = profile.loads();
    if loads.is_empty() {
        return String::new();
    }
    let column = |heading: &str, of: fn(&Load) -> Option<u64>| {
        let cell = |load: &Load| {
            of(load).map(|it| format!("{} {:>5.1}%", grouped(it), 100.0 * it as f64 / load.cycles.max(1) as f64))
        };
        Some(Column::right(heading, loads.iter().map(cell).collect::<Option<Vec<_>>>()?))
    };
    let columns = [
        Some(Column::right("cycles", loads.iter().map(|load| grouped(load.cycles)))),
        column("working", |load| load.working),
        column("spinning", |load| load.spinning),
        column("asleep", |load| load.asleep),
        column("behind another_on the bus", |load| load.contended),
    ];
    let names = Column::names("hart", loads.iter().map(|load| load.hart.to_string()), 0);
    let table = grid::panels_with(&names, columns.into_iter().flatten().collect(), layout, None).concat();

    let imbalance = Load::imbalance(&loads).filter(|_| loads.len() > 1);
    let imbalance = imbalance.map(|it| {
        format!("The imbalance is {:.1}%: the busiest hart worked that much more than the mean.", 100.0 * it)
    });
    let longest = [profile].into_iter().chain(&profile.harts).filter_map(|own| {
        let wait = own.waits.as_ref()?.iter().max_by_key(|wait| wait.cycles)?;
        let (hart, name) = (own.origin.hart?, printable(&wait.function));
        Some(format!("Hart {hart} spun longest in {name}, for {} cycles at {}.", grouped(wait.cycles), wait.range.0))
    });
    let notes: String =
        imbalance.into_iter().chain(longest).map(|note| textwrap::fill(&note, layout.width) + "\n").collect();
    if notes.is_empty() { table } else { table + "\n" + &notes }
}
