//! Puts the passes' counts together, and refuses any that contradict each other.

use super::pass::Outcome;
use super::{Failure, RunError};
use crate::plan::{Pass, Plan};
use crate::profile::{Counts, FORMAT, Origin, Profile, Row};
use crate::program::Function;
use statsmod_spec::{Description, EventId};
use std::collections::BTreeMap;

/// What is known of one event.
#[derive(Clone, Default)]
struct Column {
    total: Option<u64>,
    overflowed: bool,
    /// By piece. Passes go up the pieces, so this is always a prefix of them.
    counts: Vec<u64>,
    /// What is outside each group, by the group's first piece and its end.
    outside: BTreeMap<(usize, usize), u64>,
}

pub(super) struct Tally<'a> {
    board: &'a Description,
    plan: &'a Plan,
    events: &'a [EventId],
    /// By event.
    columns: Vec<Column>,
    passes: usize,
    elapsed: Option<u64>,
}

impl<'a> Tally<'a> {
    pub fn new(board: &'a Description, plan: &'a Plan, events: &'a [EventId]) -> Self {
        Self { board, plan, events, columns: vec![Column::default(); board.events.len()], passes: 0, elapsed: None }
    }

    pub fn add(&mut self, pass: &Pass, outcome: &Outcome) -> Result<(), RunError> {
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
        for reading in &outcome.readings {
            let column = &mut self.columns[reading.event.0];
            match reading.piece {
                Some(piece) => {
                    assert_eq!(piece, column.counts.len(), "a plan counts each piece once, in order");
                    column.counts.push(reading.count);
                }
                None => {
                    let outside = column.outside.entry((pass.group.start, pass.group.end)).or_default();
                    *outside = outside.wrapping_add(reading.count);
                }
            }
        }
        Ok(())
    }

    /// A run that was cut short keeps the events that got furthest, and the rows that have them.
    /// Gives `None` if no pass was added.
    pub fn into_profile(
        self,
        functions: &[Function],
        origin: Origin,
        failure: Option<&Failure>,
    ) -> Option<Result<Profile, RunError>> {
        let counted = || self.events.iter().filter(|event| self.columns[event.0].total.is_some());
        let reached = counted().map(|event| self.columns[event.0].counts.len()).max()?;
        let events: Vec<EventId> =
            counted().filter(|event| self.columns[event.0].counts.len() == reached).copied().collect();
        Some(self.check(&events).map(|()| self.assemble(&events, reached, functions, origin, failure)))
    }

    /// Counters wrap, so sums are taken at their width.
    fn wrap(&self, sum: u64) -> u64 {
        sum & ((1 << self.board.counter_bits) - 1)
    }

    fn check(&self, events: &[EventId]) -> Result<(), RunError> {
        for event in events {
            let column = &self.columns[event.0];
            for (&(start, end), outside) in &column.outside {
                let sum = column.counts[start..end].iter().fold(*outside, |sum, count| sum.wrapping_add(*count));
                let sum = if column.overflowed { self.wrap(sum) } else { sum };
                if Some(sum) != column.total {
                    let event = self.board.events[event.0].clone();
                    return Err(RunError::DoesNotAddUp { event, sum, total: column.total.unwrap_or(0) });
                }
            }
        }
        Ok(())
    }

    fn assemble(
        &self,
        events: &[EventId],
        reached: usize,
        functions: &[Function],
        origin: Origin,
        failure: Option<&Failure>,
    ) -> Profile {
        let name = |event: &EventId| self.board.events[event.0].clone();
        let each = |count: &dyn Fn(&Column) -> u64| -> Counts {
            events.iter().map(|event| (name(event), self.wrap(count(&self.columns[event.0])))).collect()
        };
        let sum = |counts: &[u64]| counts.iter().fold(0, |sum: u64, count| sum.wrapping_add(*count));
        let rows = (functions.iter().zip(&self.plan.rows)).filter(|(_, pieces)| pieces.end <= reached).map(
            |(function, pieces)| Row { counts: each(&|column| sum(&column.counts[pieces.clone()])), ..function.into() },
        );
        let overflowed: Vec<String> =
            events.iter().filter(|event| self.columns[event.0].overflowed).map(name).collect();
        let estimated: Vec<String> =
            events.iter().map(name).filter(|event| self.board.estimates.contains(event)).collect();
        Profile {
            format: FORMAT,
            exact: failure.is_none() && overflowed.is_empty() && estimated.is_empty(),
            partial: failure.map(|failure| failure.to_string().split("; ").next().unwrap_or_default().into()),
            overflowed,
            estimated,
            overlapping: self.plan.overlaps(),
            passes: self.passes,
            origin,
            events: events.iter().map(name).collect(),
            total: each(&|column| column.total.unwrap_or(0)),
            other: each(&|column| column.total.unwrap_or(0).wrapping_sub(sum(&column.counts))),
            rows: rows.collect(),
            ..Profile::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::pass::Reading;
    use super::*;
    use crate::device::CoreStatus;
    use crate::plan::Engine;
    use statsmod_spec::{Address, Cycles, Design};

    /// Two passes of one function each, given as (the function, the rest, the total).
    fn tally(passes: [(u64, u64, u64); 2]) -> Result<Profile, RunError> {
        let board = Design::parse("[pool]\nranges = 1").unwrap().description();
        let functions =
            [0, 8].map(|at| Function { name: format!("f{at}"), symbol: None, range: Address(at)..Address(at + 4) });
        let events = [EventId(0)];
        let plan = Plan::new(&board, Engine::Pool, &functions.clone().map(|function| function.range), &events);
        let mut tally = Tally::new(&board, &plan, &events);
        for (piece, (inside, outside, total)) in passes.into_iter().enumerate() {
            let status = CoreStatus {
                armed: false,
                started: true,
                stop: None,
                overflow: 0,
                elapsed: Cycles(9),
                last_pc: Address(0),
            };
            let readings = [(Some(piece), inside), (None, outside)].map(|(piece, count)| Reading {
                piece,
                event: events[0],
                count,
            });
            tally.add(
                &plan.passes[piece],
                &Outcome { status, soc: None, totals: vec![total], readings: readings.into() },
            )?;
        }
        tally.into_profile(&functions, Origin::default(), None).unwrap()
    }

    #[test]
    fn passes_that_agree_leave_the_remainder_as_other() {
        assert_eq!(tally([(3, 7, 10), (5, 5, 10)]).unwrap().other["cycles"], 2);
    }

    #[test]
    fn passes_with_different_totals_give_no_profile() {
        assert!(matches!(tally([(3, 7, 10), (5, 6, 11)]), Err(RunError::PassesDisagree { pass: 2, .. })));
    }

    #[test]
    fn a_lost_event_gives_no_profile() {
        assert!(matches!(tally([(3, 7, 10), (5, 4, 10)]), Err(RunError::DoesNotAddUp { sum: 9, total: 10, .. })));
    }
}
