//! Puts the rows of data in place of those of functions, and adds the stacks' depths and the conflicts in the cache.

use super::RunError;
use crate::profile::{Conflict, Data, Profile, Row, Stack, add_counts, is_busy};
use crate::schedule::{Findings, Schedule};
use indexmap::IndexMap;
use statsmod_spec::Address;
use statsmod_spec::design::Cache;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many conflicts a profile keeps.
const MOST_CONFLICTS: usize = 20;
/// Only so many rows of one set are paired.
const MOST_RIVALS: usize = 16;

/// `pieces` must add up to what `functions` has for the same code.
pub(super) fn check(schedule: &Schedule, functions: &Profile, pieces: &Profile, pass: usize) -> Result<(), RunError> {
    let takes_all = schedule.method.question.request.functions.is_empty();
    // A mode's row has no functions.
    let is_comparable = takes_all || functions.rows.iter().all(|row| row.mode.is_none());
    for (event, &found) in pieces.total.iter().filter(|_| is_comparable && functions.overflowed.is_empty()) {
        let (Some(total), Some(other)) = (functions.total.get(event), functions.other.get(event)) else { continue };
        let expected = if takes_all { *total } else { total - other };
        if found != expected {
            return Err(RunError::PassesDisagree { pass, what: event.clone(), expected, found });
        }
    }
    Ok(())
}

/// Gives warnings. `lines` has the misses of single cache lines.
pub(super) fn fold(
    profile: &mut Profile,
    schedule: &Schedule,
    findings: &Findings,
    lines: Option<&Profile>,
) -> Vec<String> {
    let Some(pieces) =
        findings.variables.as_ref().filter(|it| profile.events.iter().all(|event| it.events.contains(event)))
    else {
        return Vec::new();
    };
    let mut rows: IndexMap<&str, Row> = IndexMap::new();
    for piece in &pieces.rows {
        let new = || Row { name: piece.name.clone(), symbol: piece.symbol.clone(), ..Row::default() };
        let row = rows.entry(&piece.name).or_insert_with(new);
        row.ranges.extend(&piece.ranges);
        add_counts(&mut row.counts, &piece.counts);
    }
    let (rooms, mut warnings) = (schedule.stacks(findings), Vec::new());
    let mut stacks = Vec::new();
    for (at, room) in rooms.iter().enumerate().filter(|(_, room)| !room.is_guessed) {
        let Some(deepest) = findings.stack_pointers.deepest(&rooms, at) else { continue };
        let (top, size) = (room.range.end, room.range.end - room.range.start);
        stacks.push(Stack { name: room.name.clone(), top: Address(top), size, used: top.saturating_sub(deepest) });
        // A kernel has such variables for its interrupts and its tasks.
        let above = rooms[at..].iter().find(|above| !above.is_variable && !above.is_guessed);
        if let Some(above) = above.filter(|_| room.is_variable && schedule.method.following.rtos.is_none()) {
            warnings.push(format!(
                "the stack pointer was in `{}`; if that is no stack, `{}` has overflowed",
                room.name, above.name
            ));
        }
        if deepest < room.range.start {
            let holder =
                pieces.rows.iter().find(|piece| (piece.ranges[0].0..piece.ranges[0].1).contains(&Address(deepest)));
            warnings.push(format!(
                "`{}` has overflowed by {} bytes{}, unless the program keeps another stack there",
                room.name,
                room.range.start - deepest,
                holder.map(|piece| format!(", as far as `{}`", piece.name)).unwrap_or_default()
            ));
        }
    }
    // What is no variable is listed only if it was used.
    let is_listed = |row: &Row| !row.name.starts_with('(') || is_busy(&row.counts);
    profile.rows = rows.into_values().filter(is_listed).collect();
    for (event, other) in &mut profile.other {
        *other = profile.rows.iter().fold(profile.total[event], |rest, row| rest.saturating_sub(row.counts[event]));
    }
    let conflicts = lines.zip(schedule.method.board.dcache).map(|(lines, cache)| conflicts(lines, cache));
    profile.data = Some(Data { stacks, conflicts: conflicts.unwrap_or_default() });
    (profile.unnamed, profile.overlapping) = (Vec::new(), false);
    profile.derive_metrics();
    warnings
}

/// The rows in each line of one set, with their misses there.
type Set<'a> = BTreeMap<u64, Vec<(&'a str, u64)>>;

/// A line that misses again has been put out by another of its set.
fn conflicts(lines: &Profile, cache: Cache) -> Vec<Conflict> {
    let mut sets: BTreeMap<u64, Set> = BTreeMap::new();
    for row in lines.rows.iter().filter(|row| row.counts[0] > 0) {
        let line = row.ranges[0].0.0 / u64::from(cache.line);
        sets.entry(line % u64::from(cache.sets()))
            .or_default()
            .entry(line)
            .or_default()
            .push((&row.name, row.counts[0]));
    }
    // For each pair: its sets, its misses, and as many of those as can be each other's fault.
    let mut pairs: BTreeMap<(&str, &str), (u64, u64, u64)> = BTreeMap::new();
    for mut set in sets.into_values() {
        set.retain(|_, holders| holders.iter().map(|(_, misses)| misses).sum::<u64>() > 1);
        let mut rivals: BTreeMap<&str, (Vec<u64>, u64)> = BTreeMap::new();
        for (line, holders) in set.iter().filter(|_| set.len() > cache.ways as usize) {
            for (name, misses) in holders {
                let rival = rivals.entry(name).or_default();
                rival.0.push(*line);
                rival.1 += misses;
            }
        }
        let mut rivals: Vec<_> = rivals.into_iter().collect();
        rivals.sort_by_key(|(_, (_, misses))| Reverse(*misses));
        rivals.truncate(MOST_RIVALS);
        for (at, (name, (own, misses))) in rivals.iter().enumerate() {
            for (other, (theirs, more)) in rivals[at..].iter().filter(|(_, (theirs, _))| own.len() > 1 || theirs != own)
            {
                let pair = pairs.entry((*name.min(other), *name.max(other))).or_default();
                let (sum, mutual) = if name == other { (*misses, misses / 2) } else { (misses + more, *more) };
                *pair = (pair.0 + 1, pair.1 + sum, pair.2 + mutual.saturating_sub(theirs.len() as u64));
            }
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().filter(|(_, (.., mutual))| *mutual > 0).collect();
    pairs.sort_by_key(|(_, (.., mutual))| Reverse(*mutual));
    let conflict =
        |((a, b), (sets, misses, _)): ((&str, &str), _)| Conflict { rows: (a.into(), b.into()), sets, misses };
    pairs.into_iter().take(MOST_CONFLICTS).map(conflict).collect()
}
