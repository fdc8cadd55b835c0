//! Turns a request, a board's description and a program into passes. It touches no board.
//!
//! Passes come in [rounds](Round). Some rounds depend on what earlier ones found, such as which functions ran, so a
//! [`Schedule`] gives one at a time. Options that cannot share a pass each get a round of their own, which is why any
//! two combine where the program can run again.

mod data;
mod forecast;
mod gaps;
pub mod grouping;
mod method;
pub(crate) mod metrics;
mod modes;
mod parts;
mod plan;
mod question;
mod recording;
mod rotation;
mod round;
mod tasks;
#[cfg(test)]
pub(crate) mod tests;
mod trail;

pub use forecast::Forecast;
pub(crate) use method::Method;
#[doc(hidden)]
pub use metrics::Choice;
pub use plan::Plan;
pub(crate) use question::Question;
pub use round::{Purpose, Round};
pub(crate) use tasks::{NO_TASK, Roster};

use crate::atlas::StackPointers;
use crate::pass::{Journal, ModeSettings, Pass, Recording, Region, Triggers};
use crate::profile::{ContextMode, Profile};
use crate::program::{Function, Program};
use crate::request::{Engine, Mode, Refusal, Request};
use crate::structure::Cut;
use statsmod_spec::{Cycles, Description};
use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::Arc;

/// What the rounds so far have shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// By function or by context.
    pub profile: Option<Profile>,
    /// The region never opened in the modes that are counted.
    pub never_opened: bool,
    /// How many reset markers there were, if one came after something had been counted.
    pub late_resets: Option<u32>,
    /// There were more call paths than the core has room for.
    pub out_of_paths: bool,
    /// The program passed a dump marker.
    pub has_dumps: bool,
    /// The program did not come to its end.
    pub failed: bool,
    /// The user wants no further pass.
    pub interrupted: bool,
    pub(crate) roster: Roster,
    pub(crate) stack_pointers: StackPointers,
    /// Its rows are pieces of data, several of which may have one name.
    pub(crate) variables: Option<Profile>,
}

/// The rounds that a request still needs.
pub struct Schedule<'a> {
    pub(crate) method: Method<'a>,
    /// What every pass is set to, but for its rows.
    base: Pass,
    /// Each is dropped if the findings leave it nothing to do.
    to_come: VecDeque<Purpose>,
    /// The length of the last search for the wanted task, and that task's value once it is found.
    searched: Option<Cycles>,
    pub(crate) sought: Option<u32>,
}

impl<'a> Schedule<'a> {
    /// Refuses what `board` cannot answer.
    pub fn new(request: &Request, board: &'a Description, program: &'a Program) -> Result<Self, Refusal> {
        Self::of(Question::new(request, program)?, board, program)
    }

    pub(crate) fn of(question: Question, board: &'a Description, program: &'a Program) -> Result<Self, Refusal> {
        let method = Method::new(question, board, program)?;
        let (question, reruns) = (&method.question, method.reruns());
        let request = &question.request;
        let base = Pass {
            loads: reruns,
            triggers: question.triggers(board),
            follows: question.part.follows,
            windows: method.windows,
            region: question.region,
            clones: question.clones.clone(),
            opens_if_counted: true,
            modes: method.modes.clone(),
            tasks: method.following.settings.clone(),
            ..Pass::default()
        };
        // The user's own system need not repeat itself, so it is not started again for what was not asked.
        let seeks_gaps = reruns && board.loader.is_none() && request.takes_all() && !question.is_by_context();
        let (seeks_gaps, then_data) = (seeks_gaps && method.atlas.is_none(), reruns && method.atlas.is_some());
        let has_rtos = method.following.rtos.is_some();
        let rounds = [
            (Purpose::Search, has_rtos && request.has_one_context()),
            (Purpose::Scout, !reruns && request.interval.is_some() && method.follows_hottest()),
            (Purpose::Rows, true),
            (Purpose::RowsInAnyMode, reruns),
            (Purpose::Names, has_rtos),
            (Purpose::Dumps, reruns && method.records_dumps()),
            (Purpose::RowsAfterResets, reruns),
            (Purpose::Calls, request.calls && !method.calls_ride()),
            (Purpose::FoldedCalls, request.calls && reruns),
            (Purpose::Intervals, request.interval.is_some() && !method.intervals_ride()),
            (Purpose::Pieces, method.finer.is_some() && method.cut_in_place().is_none()),
            (Purpose::Depths, then_data),
            (Purpose::Variables, then_data),
            (Purpose::CacheLines, then_data),
            (Purpose::Trail, request.trail),
            (Purpose::Gaps, seeks_gaps),
            (Purpose::Gaps, seeks_gaps),
        ];
        let to_come = rounds.into_iter().filter_map(|(purpose, is_needed)| is_needed.then_some(purpose)).collect();
        let schedule = Self { method, base, to_come, searched: None, sought: None };
        schedule.check_passes().map(|()| schedule)
    }

    /// A pass that counts nothing, and starts and stops as the others do.
    pub(crate) fn idle_pass(&self) -> Pass {
        self.base.clone()
    }

    /// What is known before any pass to limit the counts.
    pub fn warnings(&self) -> Vec<String> {
        let Method { board, program, question, choice, .. } = &self.method;
        let counts_hazards = board.event("hazard_stalls").is_some_and(|event| choice.events.contains(&event));
        let loses_dumps = self.method.records_dumps() && !self.method.pool_is_free() && !self.method.reruns();
        let dumps = loses_dumps.then(|| "dumps are not recorded, because the pool is in use for the rows".into());
        parts::warnings(question, board, program, counts_hazards)
            .into_iter()
            .chain(dumps)
            .chain(self.method.following.warning.clone())
            .collect()
    }

    /// The next round, or `None` if there is nothing more to find out.
    pub fn next(&mut self, findings: &Findings) -> Result<Option<Round>, Refusal> {
        while let Some(purpose) = self.to_come.pop_front().filter(|_| !findings.interrupted) {
            let round = match (purpose, &findings.profile) {
                (Purpose::Search, _) => self.search(findings)?,
                (Purpose::Names, _) => self.names_round(&findings.roster),
                (Purpose::Scout, _) => Some(self.scout()),
                (Purpose::Rows, scouted) => Some(self.rows(purpose, Some(&self.followed(scouted.as_ref())))),
                (Purpose::RowsInAnyMode, _) => findings.never_opened.then(|| {
                    self.base.opens_if_counted = false;
                    self.rows(purpose, Some(&self.followed(None)))
                }),
                (_, Some(profile)) => self.further(purpose, profile, findings)?,
                (_, None) => None,
            };
            if round.is_some() {
                return Ok(round);
            }
        }
        Ok(None)
    }

    /// The passes of the rounds to come that need no finding, so that they could share a run with the present round.
    pub fn foreseen(&self) -> impl Iterator<Item = Pass> {
        let (method, request) = (&self.method, &self.method.question.request);
        // A late reset marker would change them all, and so would the task that is being sought.
        let is_settled = !request.markers && !self.to_come.contains(&Purpose::Search);
        let purposes = self.to_come.iter().filter(move |_| is_settled);
        // The stacks of tasks are yet to be found.
        let (knows_stacks, nothing) = (method.following.rtos.is_none(), Findings::default());
        let knows_rows = knows_stacks && method.atlas.as_ref().is_some_and(|atlas| !atlas.awaits_depth());
        let rounds = purposes.filter_map(move |purpose| match purpose {
            Purpose::Depths if knows_stacks => self.depths(*purpose, &nothing),
            Purpose::Variables if knows_rows => self.variables(*purpose, &nothing),
            Purpose::Calls => Some(self.calls(false)),
            Purpose::Intervals if !method.follows_hottest() && !method.follows_in_turns() => {
                Some(self.record(*purpose, request.interval, None))
            }
            Purpose::Pieces => method.cut.clone().map(|cut| self.counting(cut)),
            Purpose::Within(key) => Some(self.within(*key)),
            _ => None,
        });
        rounds.flat_map(|round| round.passes)
    }

    /// A round that adds to `profile`, or counts it again.
    fn further(&mut self, purpose: Purpose, profile: &Profile, findings: &Findings) -> Result<Option<Round>, Refusal> {
        if purpose == Purpose::RowsAfterResets && self.narrows_contexts() {
            let keys =
                profile.rows.iter().filter_map(|row| Some(ContextMode { context: row.context, mode: row.mode? }));
            self.to_come.extend(keys.map(Purpose::Within));
        }
        let Method { board, question, .. } = &self.method;
        Ok(match purpose {
            Purpose::Within(key) => Some(self.within(key)),
            Purpose::Pieces => Some(self.pieces(profile)?),
            // An overflow of the stack may be why the program failed.
            Purpose::Depths | Purpose::Deeper => {
                let round = self.depths(purpose, findings).filter(|round| !findings.failed || round.passes.len() == 1);
                round.inspect(|_| self.to_come.push_front(Purpose::Deeper))
            }
            Purpose::Variables => self.variables(purpose, findings),
            _ if findings.failed => None,
            Purpose::CacheLines => findings.variables.as_ref().and_then(|variables| self.cache_lines(variables)),
            Purpose::Trail => self.trail(profile),
            Purpose::RowsAfterResets => findings.late_resets.map(|skip| {
                self.base.region = self.base.region.map(|markers| Region { skip, ..markers });
                self.rows(purpose, None)
            }),
            Purpose::Calls => Some(self.calls(false)),
            Purpose::FoldedCalls => (findings.out_of_paths.then(|| self.calls(true)))
                .filter(|round| profile.calls.as_ref().is_some_and(|tree| round.folds_some_of(tree))),
            Purpose::Dumps => (!self.method.pool_is_free() || self.method.awaits_hottest() && findings.has_dumps)
                .then(|| self.record(purpose, None, Some(profile))),
            Purpose::Intervals => Some(self.record(purpose, question.request.interval, Some(profile))),
            Purpose::Gaps => gaps::rows(&self.method, profile)
                .zip(board.event(profile.lead_event()))
                .map(|(rows, lead)| self.round(purpose, rows, Engine::Table, Choice::only(lead), &self.base)),
            Purpose::Search | Purpose::Names | Purpose::Scout | Purpose::Rows | Purpose::RowsInAnyMode => None,
        })
    }

    fn narrows_contexts(&self) -> bool {
        self.method.question.is_by_context() && !self.method.question.request.takes_all()
    }

    fn round(&self, purpose: Purpose, rows: Vec<Function>, engine: Engine, choice: Choice, base: &Pass) -> Round {
        let plan = self.method.plan_for(&rows, engine, &choice.events, &base.modes);
        Round::new(purpose, rows, choice, plan, base)
    }

    /// The base of a pass that sees the profile's own rows, and those rows if they are functions.
    fn own_rows(&self) -> (Pass, Vec<Function>) {
        let Method { question, plan, .. } = &self.method;
        let functions = if question.is_by_context() { Vec::new() } else { question.functions.clone() };
        (Pass { modes: plan.sorting.clone(), ..self.base.clone() }, functions)
    }

    /// It is a tenth as long as the real count.
    fn scout(&self) -> Round {
        let Method { board, question, engine, choice, .. } = &self.method;
        let clocks = question.window(board).map_or(u64::MAX, |window| window.0).min(board.clock_hz).div_ceil(10);
        let triggers =
            Triggers { limit: Some(Cycles(clocks)), context: self.base.triggers.context, ..Triggers::default() };
        let ((base, rows), lead) = (self.own_rows(), board.event("cycles").unwrap_or(choice.events[0]));
        self.round(
            Purpose::Scout,
            rows,
            *engine,
            Choice::only(lead),
            &Pass { triggers, follows: false, region: None, ..base },
        )
    }

    /// With `followed`, the pool records beside the first pass if it can.
    fn rows(&self, purpose: Purpose, followed: Option<&[Function]>) -> Round {
        let (method, (base, functions)) = (&self.method, self.own_rows());
        let Method { board, program, question, engine, choice, plan, .. } = method;
        let of_data = method.data_in_place().then(|| self.variables(purpose, &Findings::default())).flatten();
        let mut round = match (of_data, method.cut_in_place()) {
            (Some(round), _) => round,
            (_, Some(cut)) => {
                Round { cut: Some(cut.clone()), ..self.round(purpose, cut.pieces(), *engine, choice.clone(), &base) }
            }
            _ => Round::new(purpose, functions, choice.clone(), plan.clone(), &base),
        };
        if method.calls_ride() {
            round = round.with_calls(board, program, !method.reruns());
        }
        // A later round may follow the functions. This one's intervals then remain if the run is cut short.
        let interval = question.request.interval.filter(|_| method.pool_is_free() && !method.records_dumps());
        let records = interval.is_some() || method.records_dumps() && method.pool_is_free();
        let first = &mut round.passes[0];
        first.recording =
            followed.filter(|_| records).map(|rows| Recording::new(board, &choice.events, rows, interval));
        (first.sampling, first.reads_console) =
            (question.sampling(), purpose == Purpose::Rows && !question.part.is_further);
        if method.following.rtos.is_some() || question.request.realtime {
            first.tasks.iter_mut().for_each(|tasks| tasks.journal = Some(Journal::Changes));
        }
        round
    }

    /// The functions that the user named, or else the hottest of `profile`.
    fn followed(&self, profile: Option<&Profile>) -> Vec<Function> {
        let Method { board, question, windows, .. } = &self.method;
        match profile.filter(|_| self.method.follows_hottest()) {
            Some(profile) => recording::hottest(board, *windows, profile, &question.functions),
            None if self.method.follows_in_turns() => {
                profile.map_or(Vec::new(), |it| recording::that_ran(it, question))
            }
            None => question.follow.clone(),
        }
    }

    fn calls(&self, folds: bool) -> Round {
        let Method { board, program, choice, .. } = &self.method;
        let base = Pass { modes: self.method.counted_modes(), ..self.base.clone() };
        self.round(Purpose::Calls, self.method.rows_for_calls(), Engine::Table, choice.clone(), &base)
            .with_calls(board, program, folds)
    }

    /// Passes for the pool alone: one for as many functions as it can follow.
    fn record(&self, purpose: Purpose, interval: Option<NonZeroU32>, profile: Option<&Profile>) -> Round {
        let Method { board, question, choice, plan, .. } = &self.method;
        let mut base = if question.follow.is_empty() { self.own_rows().0 } else { self.base.clone() };
        base.batch.lanes.clone_from(&plan.passes[0].lanes);
        let followed = self.followed(profile);
        let turns = followed.chunks(recording::room(board).max(1)).chain(followed.is_empty().then_some(&[][..]));
        let pass =
            |some| Pass { recording: Some(Recording::new(board, &choice.events, some, interval)), ..base.clone() };
        let passes = turns.map(pass).collect();
        Round { purpose, passes, rows: Vec::new(), choice: choice.clone(), plan: plan.clone(), cut: None }
    }

    fn within(&self, key: ContextMode) -> Round {
        let Method { question, engine, choice, .. } = &self.method;
        let left_out = Mode::ALL.into_iter().filter(|mode| *mode != key.mode).collect();
        let triggers = Triggers { context: key.context, ..self.base.triggers };
        let base = Pass { triggers, modes: ModeSettings { left_out, ..ModeSettings::default() }, ..self.base.clone() };
        self.round(Purpose::Within(key), question.functions.clone(), *engine, choice.clone(), &base)
    }

    /// Unless the pieces of all the functions come at no cost, only those that ran in `profile` are cut.
    fn pieces(&self, profile: &Profile) -> Result<Round, Refusal> {
        let Method { question, finer, cut, .. } = &self.method;
        Ok(self.counting(match cut {
            Some(cut) => cut.clone(),
            None => Arc::new(self.method.cut_these(&profile.hottest(&question.functions), finer.unwrap_or_default())?),
        }))
    }

    fn counting(&self, cut: Arc<Cut>) -> Round {
        let Method { engine, choice, .. } = &self.method;
        let round = self.round(Purpose::Pieces, cut.pieces(), *engine, choice.clone(), &self.base);
        Round { cut: Some(cut), ..round }
    }
}
