//! Finds the addresses behind a large `(other)`.

use crate::capture::Capture;
use crate::pass::{Batch, Setup};
use crate::profile::{Gap, Profile};
use crate::program::Program;
use statsmod_spec::{Address, Description};

/// Joins those that adjoin, and keeps the hottest, in order of heat.
fn hottest(gaps: impl Iterator<Item = Gap>) -> Vec<Gap> {
    let mut joined: Vec<Gap> = Vec::new();
    for gap in gaps.filter(|gap| gap.count > 0) {
        match joined.last_mut() {
            Some(last) if last.end == gap.start => (last.end, last.count) = (gap.end, last.count + gap.count),
            _ => joined.push(gap),
        }
    }
    joined.sort_by_key(|gap| std::cmp::Reverse(gap.count));
    joined.truncate(Gap::MOST);
    joined
}

/// The table counts each gap between rows apart, so a pass shows the gaps that hold no function at no cost.
pub(super) fn in_gaps(
    board: &Description,
    batch: &Batch,
    capture: &Capture,
    program: &Program,
    profile: &Profile,
) -> Vec<Gap> {
    let lane = batch.lanes.iter().position(|event| board.events[event.0] == profile.lead_event());
    let (Setup::Table { starts, pieces }, Some(lane)) = (&batch.setup, lane) else { return Vec::new() };
    // With windows, the last row also has all that is in none of them.
    let end = (!board.wide).then_some(Address::END);
    let bounds: Vec<Address> = [Address(0)].into_iter().chain(starts.iter().copied()).chain(end).collect();
    let rows = bounds.windows(2).zip(capture.read_out.counts.chunks(board.lanes)).zip(pieces);
    let gaps = rows.filter(|((bounds, _), piece)| piece.is_none() && !program.names_any_of(&(bounds[0]..bounds[1])));
    let gaps = hottest(gaps.map(|((bounds, counts), _)| Gap { start: bounds[0], end: bounds[1], count: counts[lane] }));
    let is_named = !program.functions().is_empty();
    if is_named && profile.is_large(gaps.iter().map(|gap| gap.count).sum()) { gaps } else { Vec::new() }
}

/// The hottest rows of a profile of slices.
pub(super) fn in_slices(slices: &Profile) -> Vec<Gap> {
    let lead = slices.lead_event();
    hottest(
        slices
            .rows
            .iter()
            .filter_map(|row| row.ranges.first().map(|&(start, end)| Gap { start, end, count: row.counts[lead] })),
    )
}

/// Says where a large `(other)` is. With `has_all_rows`, no function was left out on purpose.
pub(super) fn warning(profile: &Profile, has_all_rows: bool) -> Option<String> {
    let (lead, placed) = (profile.lead_event(), profile.unnamed.iter().map(|gap| gap.count).sum());
    let unnamed = if has_all_rows && profile.partial.is_none() { profile.other[lead] } else { placed };
    let percent = |count: u64| format!("{:.1}%", 100.0 * profile.share(count));
    let places = profile.unnamed.iter().take(4).map(|it| format!("{}..{} ({})", it.start, it.end, percent(it.count)));
    let places: Vec<String> = places.collect();
    profile.is_large(unnamed).then(|| {
        format!(
            "{} of the {lead} are in (other), in code that no symbol names{}{}; add its symbols with --symbols, or count it with --range",
            percent(unnamed),
            if places.is_empty() { "" } else { ", at " },
            places.join(", ")
        )
    })
}
