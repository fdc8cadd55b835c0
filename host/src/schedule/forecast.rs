//! How many passes a schedule will take, as far as that is known before the first.

use super::{Method, Purpose, Schedule};
use crate::program::Program;
use crate::request::{Engine, Refusal, Request};
use serde::Serialize;
use statsmod_spec::Description;

/// What a request will take on a board.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "daemon", derive(utoipa::ToSchema))]
pub struct Forecast {
    /// How often the program will run.
    pub passes: usize,
    /// It may run more often, for reasons that only a run can show.
    pub at_least: bool,
    /// How many functions and ranges are counted.
    pub rows: usize,
    /// The events that are counted.
    pub events: Vec<String>,
}

impl Schedule<'_> {
    /// What the rounds that are still to come will take.
    pub fn forecast(&self) -> Forecast {
        let Method { board, question, choice, plan, finer, cut, .. } = &self.method;
        let passes_for =
            |rows: &[_], engine| self.method.plan_for(rows, engine, &choice.events, &self.base.modes).passes.len();
        let of_pieces = || cut.as_ref().map_or(plan.passes.len(), |cut| passes_for(&cut.pieces(), self.method.engine));
        let of_data = || self.variables(Purpose::Variables, &Default::default()).map_or(0, |round| round.passes.len());
        let least = |purpose: &Purpose| match purpose {
            Purpose::Rows if self.method.data_in_place() => of_data(),
            Purpose::Variables => of_data(),
            Purpose::Rows if self.method.cut_in_place().is_some() => of_pieces(),
            Purpose::Rows => plan.passes.len() + usize::from(self.narrows_contexts()),
            Purpose::Calls => choice.events.len().div_ceil(board.lanes),
            Purpose::Intervals | Purpose::Trail => 1,
            Purpose::Pieces => of_pieces(),
            _ => 0,
        };
        Forecast {
            passes: self.to_come.iter().map(least).sum(),
            at_least: finer.is_some() && cut.is_none()
                || question.request.markers
                || self.to_come.contains(&Purpose::Depths)
                || question.request.trail
                || self.method.follows_in_turns()
                || self.narrows_contexts()
                || self.method.following.rtos.is_some() && question.reruns_on(board),
            rows: question.functions.len(),
            events: choice.events.iter().map(|event| board.events[event.0].clone()).collect(),
        }
    }

    pub(super) fn check_passes(&self) -> Result<(), Refusal> {
        let Method { board, question, choice, .. } = &self.method;
        if self.to_come.contains(&Purpose::Calls) {
            let plan =
                self.method.plan_for(&self.method.rows_for_calls(), Engine::Table, &choice.events, &Default::default());
            if !plan.suits_calls() {
                let cure = "pick some with --functions, or raise table.rows";
                return Err(Refusal::lacks("the rows to hold all these functions at once, as --calls needs", cure));
            }
        }
        if let Some(data) =
            board.data.filter(|data| self.method.atlas.is_some() && self.method.accessors().len() > data.ranges)
        {
            let (wanted, room) = (self.method.accessors().len(), data.ranges);
            let what = format!("the room to watch the accesses of {wanted} stretches of code, as it watches {room}");
            return Err(Refusal::lacks(what, "pick fewer with --functions, or raise data.ranges"));
        }
        let passes = if question.reruns_on(board) { 1 } else { self.forecast().passes };
        if passes > 1 {
            let why = if board.can_load() { "--attach" } else { "a board with no loader" };
            return Err(Refusal::lacks(
                format!(
                    "the counters to do this at once: it needs {passes} passes, and {why} cannot run the program again"
                ),
                "pick fewer with --functions or --events, or ask one thing at a time",
            ));
        }
        Ok(())
    }
}

impl Request {
    /// This request without whichever of `calls`, `interval` and `annotate` the board cannot give.
    pub fn trimmed_to(&self, board: &Description, program: &Program) -> Self {
        let mut kept = Self { calls: false, interval: None, annotate: false, ..self.clone() };
        let extras: [fn(&mut Self, &Self); 3] = [
            |to, from| to.calls = from.calls,
            |to, from| to.interval = from.interval,
            |to, from| to.annotate = from.annotate,
        ];
        for restore in extras {
            let mut more = kept.clone();
            restore(&mut more, self);
            if more != kept && Schedule::new(&more, board, program).is_ok() {
                kept = more;
            }
        }
        kept
    }
}
