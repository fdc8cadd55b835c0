//! Rows that narrow down where a large `(other)` is.

use super::Method;
use crate::profile::{Gap, Profile};
use crate::program::{Function, Program, Role};
use statsmod_spec::Address;
use std::ops::Range;

/// A gap of this many bytes is easily found in a listing.
const NARROW: u64 = 1024;

/// Slices of the gaps that `profile` knows, or else of the program's widest. Gives `None` if they would say no more.
pub(super) fn rows(Method { board, program, windows, .. }: &Method, profile: &Profile) -> Option<Vec<Function>> {
    let table = board.table?;
    let known: Vec<_> = profile.unnamed.iter().map(|gap| gap.start..gap.end).collect();
    let is_found = !known.is_empty() && known.iter().all(|gap| gap.end.0 - gap.start.0 <= NARROW);
    if is_found || !profile.is_large(profile.other[profile.lead_event()]) {
        return None;
    }
    let is_in_ram = board.soc.is_some() && program.role(board, false) == Role::Bare;
    let seen = if board.wide { windows.ranges().collect() } else { vec![Address(0)..Address::END] };
    let is_seen = |ram: &Range<Address>| {
        seen.iter().any(|it| it.contains(&ram.start)) && seen.iter().any(|it| it.start < ram.end && ram.end <= it.end)
    };
    let regions = if is_in_ram && board.ram().iter().all(is_seen) { board.ram() } else { seen };
    let gaps = if known.is_empty() { all_gaps(program) } else { known };
    let gaps = gaps.iter().flat_map(|gap| regions.iter().map(|ram| gap.start.max(ram.start)..gap.end.min(ram.end)));
    Some(slices(gaps.filter(|gap| !gap.is_empty()).collect(), table.rows.saturating_sub(6)))
}

/// The widest stretches between the program's functions.
fn all_gaps(program: &Program) -> Vec<Range<Address>> {
    let ends = [Address(0)].into_iter().chain(program.functions().iter().map(|function| function.range.end));
    let starts = program.functions().iter().map(|function| function.range.start).chain([program.isa.end()]);
    let mut gaps: Vec<_> = ends.zip(starts).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.end.0 - gap.start.0));
    gaps.truncate(Gap::MOST);
    gaps
}

/// Cuts `gaps` into about `rows` slices.
fn slices(mut gaps: Vec<Range<Address>>, rows: usize) -> Vec<Function> {
    gaps.sort_by_key(|gap| gap.start);
    let each = (rows / gaps.len().max(1)).saturating_sub(2).max(1) as u64;
    let cut = |gap: Range<Address>| {
        let step = (gap.end.0 - gap.start.0).div_ceil(each).next_multiple_of(4);
        (gap.start.0..gap.end.0)
            .step_by(step as usize)
            .map(move |start| Address(start)..gap.end.min(Address(start.saturating_add(step))))
    };
    let slice = |range: Range<Address>| Function { name: range.start.to_string(), symbol: None, range };
    gaps.into_iter().flat_map(cut).map(slice).collect()
}
