//! Puts the passes' counts together, and refuses any that contradict each other.

use super::RunError;
use crate::capture::Capture;
use crate::pass::{Batch, Setup};
use crate::profile::{ContextMode, Counts, Profile, Row, is_busy};
use crate::program::Function;
use crate::schedule::Plan;
use statsmod_spec::{Description, EventId};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// What is known of one event.
#[derive(Clone, Default)]
struct Column {
    total: Option<u64>,
    overflowed: bool,
    /// By piece. Passes go up the pieces, so this is always a prefix of them.
    counts: Vec<u64>,
    /// What is outside each group, by the group's first piece and its end.
    outside: BTreeMap<(usize, usize), u64>,
    /// The rows for modes. Every pass counts them, as part of what is outside its group.
    modes: BTreeMap<ContextMode, u64>,
}

pub(super) struct Tally<'a> {
    board: &'a Description,
    plan: &'a Plan,
    events: &'a [EventId],
    /// By event.
    columns: Vec<Column>,
    passes: usize,
    elapsed: Option<u64>,
    contexts: Option<u64>,
}

impl<'a> Tally<'a> {
    pub fn new(board: &'a Description, plan: &'a Plan, events: &'a [EventId], earlier_passes: usize) -> Self {
        Self {
            board,
            plan,
            events,
            columns: vec![Column::default(); board.events.len()],
            passes: earlier_passes,
            elapsed: None,
            contexts: None,
        }
    }

    pub fn add(&mut self, pass: &Batch, capture: &Capture) -> Result<(), RunError> {
        let outcome = &capture.read_out;
        self.passes += 1;
        let agree = |what: &str, known: &mut Option<u64>, found: u64| match *known.get_or_insert(found) {
            expected if expected == found => Ok(()),
            expected => Err(RunError::PassesDisagree { pass: self.passes, what: what.into(), expected, found }),
        };
        agree("length", &mut self.elapsed, outcome.status.elapsed.0)?;
        for (lane, (event, total)) in pass.lanes.iter().zip(&outcome.totals).enumerate() {
            let column = &mut self.columns[event.0];
            agree(&self.board.events[event.0], &mut column.total, *total)?;
            column.overflowed |= outcome.status.overflow >> lane & 1 == 1;
        }
        // A pass of other events may have met other contexts, in as many clocks.
        let mut contexts = DefaultHasher::new();
        capture.apart.iter().for_each(|(key, _)| key.hash(&mut contexts));
        agree("the contexts that ran, as a hash", &mut self.contexts, contexts.finish())?;
        for (key, counts) in capture.apart.iter().filter_map(|(key, counts)| Some(((*key)?, counts))) {
            for (event, &count) in pass.lanes.iter().zip(counts) {
                let mut known = self.columns[event.0].modes.insert(key, count);
                agree(&Row::from(key).name, &mut known, count)?;
            }
        }
        // The pool has those clocks outside its ranges already.
        let in_table = capture.apart.iter().filter(|_| !matches!(pass.setup, Setup::Pool(_)));
        let apart = in_table.flat_map(|(_, counts)| pass.lanes.iter().map(|event| (None, *event)).zip(counts));
        // Each count with its piece, if it has one, and its event.
        let readings: Vec<((Option<usize>, EventId), &u64)> = match &pass.setup {
            Setup::Table { pieces, .. } => (pieces.iter().zip(outcome.counts.chunks(self.board.lanes)))
                .flat_map(|(piece, row)| pass.lanes.iter().map(|event| (*piece, *event)).zip(row))
                .collect(),
            Setup::Pool(bindings) => bindings
                .iter()
                .map(|it| (it.range.map(|range| pass.group.start + range), it.event))
                .zip(&outcome.counts)
                .collect(),
            Setup::Rotation { .. } => unreachable!("rotation has its own sums"),
        };
        for ((piece, event), &count) in readings.into_iter().chain(apart) {
            let column = &mut self.columns[event.0];
            match piece {
                Some(piece) => {
                    assert_eq!(piece, column.counts.len(), "a plan counts each piece once, in order");
                    column.counts.push(count);
                }
                None => {
                    let outside = column.outside.entry((pass.group.start, pass.group.end)).or_default();
                    *outside = outside.wrapping_add(count);
                }
            }
        }
        Ok(())
    }

    /// A run that was cut short keeps the events that got furthest, and the rows that have them.
    pub fn into_profile(self, functions: &[Function]) -> Result<Profile, RunError> {
        let counted = || self.events.iter().filter(|event| self.columns[event.0].total.is_some());
        let reached = counted().map(|event| self.columns[event.0].counts.len()).max().ok_or(RunError::Cancelled)?;
        let events: Vec<EventId> =
            counted().filter(|event| self.columns[event.0].counts.len() == reached).copied().collect();
        self.check(&events).map(|()| self.assemble(&events, reached, functions))
    }

    /// The count of `event` in each of the plan's asides, if all of them have been counted.
    pub fn asides(&self, event: EventId) -> Option<Vec<u64>> {
        let counts = &self.columns[event.0].counts;
        let sum = |pieces: &Range<usize>| {
            Some(counts.get(pieces.clone())?.iter().fold(0, |sum: u64, it| sum.wrapping_add(*it)))
        };
        self.plan.asides.iter().map(|pieces| sum(pieces).map(|sum| self.board.wrap(sum))).collect()
    }

    fn check(&self, events: &[EventId]) -> Result<(), RunError> {
        for event in events {
            let column = &self.columns[event.0];
            for (&(start, end), outside) in &column.outside {
                let sum = column.counts[start..end].iter().fold(*outside, |sum, count| sum.wrapping_add(*count));
                let sum = if column.overflowed { self.board.wrap(sum) } else { sum };
                if Some(sum) != column.total {
                    let event = self.board.events[event.0].clone();
                    return Err(RunError::DoesNotAddUp { event, sum, total: column.total.unwrap_or(0) });
                }
            }
        }
        Ok(())
    }

    fn assemble(&self, events: &[EventId], reached: usize, functions: &[Function]) -> Profile {
        let name = |event: &EventId| self.board.events[event.0].clone();
        let each = |count: &dyn Fn(&Column) -> u64| -> Counts {
            events.iter().map(|event| (name(event), self.board.wrap(count(&self.columns[event.0])))).collect()
        };
        let sum = |counts: &[u64]| counts.iter().fold(0, |sum: u64, count| sum.wrapping_add(*count));
        let rows = (functions.iter().zip(&self.plan.rows)).filter(|(_, pieces)| pieces.end <= reached).map(
            |(function, pieces)| Row { counts: each(&|column| sum(&column.counts[pieces.clone()])), ..function.into() },
        );
        let of_mode = |key: &ContextMode| Row {
            counts: each(&|column| column.modes.get(key).copied().unwrap_or(0)),
            ..(*key).into()
        };
        let modes = self.columns[events[0].0].modes.keys().map(of_mode);
        // Few contexts run in every mode.
        let modes = modes.filter(|row| row.context.is_none() || is_busy(&row.counts));
        let in_rows =
            |column: &Column| column.modes.values().fold(sum(&column.counts), |sum, it| sum.wrapping_add(*it));
        Profile {
            overflowed: events.iter().filter(|event| self.columns[event.0].overflowed).map(name).collect(),
            events: events.iter().map(name).collect(),
            total: each(&|column| column.total.unwrap_or(0)),
            other: each(&|column| column.total.unwrap_or(0).wrapping_sub(in_rows(column))),
            rows: rows.chain(modes).collect(),
            ..Profile::default()
        }
    }
}
