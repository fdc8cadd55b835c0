//! The first release's way to run a profile. It is frozen, and goes through a [`Request`] like everything else.

use super::{Live, Progress, RunError, answer};
pub use crate::capture::MOST_RECORDS;
use crate::device::Device;
use crate::pass::{Bounds, Region, Sampling};
use crate::profile::Profile;
use crate::program::{Function, Program};
use crate::request::{By, Engine, Mode, Request};
pub use crate::request::{DEFAULT_MAX_CYCLES, MOST_CYCLES};
use crate::schedule::{Plan, Question, Schedule};
use statsmod_spec::{Address, Cycles, Description, EventId};
use std::num::NonZeroU32;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// What to count.
#[derive(Clone, Debug)]
pub struct Options {
    /// The rows. They may overlap.
    pub functions: Vec<Function>,
    /// Event names. Empty, with no `metrics`, means all that the design counts exactly.
    pub events: Vec<String>,
    /// Metric names. Their events are counted too. Empty means all whose events are counted.
    pub metrics: Vec<String>,
    /// Start with this instruction.
    pub from: Option<Address>,
    /// Stop before this instruction.
    pub until: Option<Address>,
    /// Stop, as a success, when the CPU has run this long.
    pub window: Option<Cycles>,
    /// Stop, as a failure, when the CPU has run this long. A window replaces it.
    pub max_cycles: Cycles,
    /// Count only in this context.
    pub context: Option<u32>,
    /// Count only in these modes. Empty means all.
    pub modes: Vec<Mode>,
    /// The modes that each get one row, whatever code they run. The default is those that are not the program's own.
    pub apart: Option<Vec<Mode>>,
    /// Give each mode of each context a row, in place of `functions`.
    pub by_context: bool,
    /// The engine. The default is the table if the board has one.
    pub engine: Option<Engine>,
    /// Count only in this region, and time each run of it.
    pub region: Option<Region>,
    /// Also give the counts for each stretch of this many clocks.
    pub interval: Option<NonZeroU32>,
    /// The rows that intervals and dumps follow. Empty means the hottest.
    pub follow: Vec<Function>,
    /// Also take samples, in the first pass.
    pub sampling: Option<Sampling>,
    /// Also count for each call path.
    pub calls: bool,
    /// Let events that do not fit the lanes take turns in one run, which gives estimates.
    pub rotate: bool,
    /// Leave the reference SoC's program running as it is, as on a board with no loader.
    pub attach: bool,
}

impl Options {
    /// Every event in `functions`, for the whole program.
    pub fn for_functions(functions: Vec<Function>) -> Self {
        Self {
            functions,
            events: Vec::new(),
            metrics: Vec::new(),
            from: None,
            until: None,
            window: None,
            max_cycles: DEFAULT_MAX_CYCLES,
            context: None,
            modes: Vec::new(),
            apart: None,
            by_context: false,
            engine: None,
            region: None,
            interval: None,
            follow: Vec::new(),
            sampling: None,
            calls: false,
            rotate: false,
            attach: false,
        }
    }

    /// Whether each pass loads the program and runs it from its start.
    pub fn reruns_on(&self, board: &Description) -> bool {
        board.can_load() && !self.attach
    }

    /// Whether the region is the markers'.
    pub fn obeys_markers(&self) -> bool {
        self.region.is_some_and(|region| region.bounds == Bounds::Markers)
    }

    pub(crate) fn question(&self, program: &Program, by: By) -> Question {
        let name = |address: Address| match program.function_at(address) {
            Some(function) if function.range.start == address => function.name.clone(),
            _ => address.to_string(),
        };
        let (mut from, mut until, mut inside) = (self.from, self.until, None);
        let (bounds, times) = (self.region.map(|region| region.bounds), self.region.and_then(|region| region.times));
        match bounds {
            Some(Bounds::Between(start, end)) => (from, until) = (Some(start), Some(end)),
            Some(Bounds::Inside(entry)) => inside = Some(entry),
            Some(Bounds::Markers) | None => {}
        }
        let by = if self.by_context { By::Context } else { by };
        let functions = if by == By::Context { Vec::new() } else { self.functions.clone() };
        let names = |functions: &[Function]| functions.iter().map(|function| function.name.clone()).collect();
        let request = Request {
            functions: if functions == program.functions() { Vec::new() } else { names(&functions) },
            events: self.events.clone(),
            metrics: self.metrics.clone(),
            by,
            calls: self.calls,
            power: self.sampling.is_some_and(|it| it.power),
            // A period of 1 is as short as none, and still asks for samples.
            sample: self.sampling.and_then(|it| NonZeroU32::new(it.period.max((!it.power).into()))),
            seed: self.sampling.map_or(0, |it| it.seed),
            rotate: self.rotate,
            attach: self.attach,
            engine: self.engine,
            from: from.map(name),
            until: until.map(name),
            inside: inside.map(name),
            every: matches!(bounds, Some(Bounds::Between(..))) && times.is_none(),
            skip: self.region.map(|region| region.skip),
            times,
            markers: self.obeys_markers(),
            interval: self.interval,
            follow: names(&self.follow),
            cycles: self.window,
            max_cycles: Some(self.max_cycles).filter(|most| self.window.is_none() && *most != DEFAULT_MAX_CYCLES),
            context: self.context,
            modes: self.modes.clone(),
            apart: self.apart.clone(),
            ..Request::default()
        };
        // Only a region at a function's own start stands for its copies too.
        let entries = inside.and_then(|entry| program.entries(&name(entry)).ok()).unwrap_or_default();
        let (follow, clones) =
            (self.follow.clone(), entries.into_iter().filter(|entry| Some(*entry) != inside).collect());
        Question {
            is_loaded: false,
            request,
            functions,
            follow,
            from: self.from,
            until: self.until,
            region: self.region,
            clones,
            part: Default::default(),
        }
    }
}

impl Request {
    /// Looks its names up in `program`.
    #[doc(hidden)]
    pub fn options(&self, program: &Program) -> Result<Options, RunError> {
        let question = Question::new(self, program)?;
        Ok(Options {
            sampling: question.sampling(),
            by_context: question.is_by_context(),
            functions: question.functions,
            events: self.events.clone(),
            metrics: self.metrics.clone(),
            from: question.from,
            until: question.until,
            window: self.cycles,
            max_cycles: self.max_cycles.unwrap_or(DEFAULT_MAX_CYCLES),
            context: self.context,
            modes: self.modes.clone(),
            apart: self.apart.clone(),
            engine: self.engine,
            region: question.region,
            interval: self.interval,
            follow: question.follow,
            calls: self.calls,
            rotate: self.rotate,
            attach: self.attach,
        })
    }
}

impl Live {
    /// As [`Live::watch`].
    #[doc(hidden)]
    pub async fn start(
        device: &mut Device,
        program: &Program,
        options: &Options,
        period: Duration,
    ) -> Result<Self, RunError> {
        Self::begin(options.question(program, By::Function), device, program, period).await
    }
}

/// As [`Request::run`].
pub async fn profile(
    device: &mut Device,
    program: &Program,
    options: &Options,
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<Profile, RunError> {
    answer(options.question(program, By::Function), device, program, observe, cancel).await
}

/// Checks `options` against a board and plans the passes of its rows, without touching the board.
pub fn prepare(
    board: &Description,
    program: &Program,
    options: &Options,
) -> Result<(Engine, Vec<EventId>, Plan), RunError> {
    let method = Schedule::of(options.question(program, By::Function), board, program)?.method;
    Ok((method.engine, method.choice.events, method.plan))
}

/// Turns the names that a user gives into the events to count and the metrics to report.
pub mod metrics {
    use super::{Description, RunError};
    pub use crate::schedule::Choice;

    /// With no names at all, every exact event is counted.
    pub fn choose(board: &Description, event_names: &[String], metric_names: &[String]) -> Result<Choice, RunError> {
        Ok(crate::schedule::metrics::choose(board, event_names, metric_names)?)
    }
}
