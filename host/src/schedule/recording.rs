//! What the pool is bound to while it records intervals or dumps.

use super::Question;
use crate::pass::{Binding, Recording};
use crate::profile::{ContextMode, Profile, Row};
use crate::program::Function;
use crate::windows::Windows;
use statsmod_spec::{Address, Description, EventId};
use std::collections::HashSet;
use std::num::NonZeroU32;

/// How many functions the pool can follow. Half its counters are kept for the whole program.
pub(super) fn room(board: &Description) -> usize {
    board.pool.map_or(0, |pool| (pool.ranges - 1).min(pool.counters / 2))
}

/// The functions, modes and contexts with the most of the lead event, as many as the pool can follow.
pub(super) fn hottest(
    board: &Description,
    windows: Windows,
    profile: &Profile,
    functions: &[Function],
) -> Vec<Function> {
    let as_function = |row: &Row| {
        let range = ContextMode { context: row.context, mode: row.mode? }.pool_range(board.pc_align, windows);
        Some(Function { name: row.name.clone(), symbol: None, range })
    };
    let modes: Vec<Function> = profile.rows.iter().filter_map(as_function).collect();
    // The pool does not see the top bits of a wide context.
    let is_distinct = |mode: &&Function| modes.iter().filter(|other| other.range == mode.range).count() == 1;
    let rows: Vec<Function> = functions.iter().chain(modes.iter().filter(is_distinct)).cloned().collect();
    profile.hottest(&rows).into_iter().take(room(board)).collect()
}

/// Those that `question` follows, the hottest first, without any that `profile` shows to be idle.
pub(super) fn that_ran(profile: &Profile, question: &Question) -> Vec<Function> {
    let counted: HashSet<&str> = profile.rows.iter().map(|row| row.name.as_str()).collect();
    let unknown = question.follow.iter().filter(|function| !counted.contains(function.name.as_str()));
    profile.hottest(&question.follow).into_iter().chain(unknown.cloned()).collect()
}

impl Recording {
    /// Each function gets the lead event. Then the whole program gets as many events as fit, and
    /// the functions get what is left.
    pub(super) fn new(
        board: &Description,
        events: &[EventId],
        follow: &[Function],
        interval: Option<NonZeroU32>,
    ) -> Self {
        let mut events = events.to_vec();
        events.sort_by_key(|event| Some(*event) != board.event("cycles"));
        let counters = board.pool.map_or(0, |pool| pool.counters);
        let whole = events.len().min(counters - follow.len());
        let each = (counters - whole).checked_div(follow.len()).unwrap_or(0).min(whole);
        let bind = |range: usize, count: usize| {
            events[..count].iter().map(move |&event| Binding { range: Some(range), event })
        };
        let align = |address: Address| Address(address.0.checked_next_multiple_of(board.pc_align).unwrap_or(address.0));
        let ranges = follow.iter().map(|function| align(function.range.start)..align(function.range.end));
        Self {
            interval,
            ranges: [Address(0)..board.end()].into_iter().chain(ranges).collect(),
            bindings: bind(0, whole).chain((1..=follow.len()).flat_map(|range| bind(range, each))).collect(),
            followed: follow.iter().map(|function| function.name.clone()).collect(),
        }
    }
}
