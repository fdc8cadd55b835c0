//! Profiles a program on a device: plans the passes, runs them, and checks that they agree.

mod ending;
pub mod metrics;
mod pass;
mod scrub;
mod tally;

pub use ending::Failure;

use crate::device::{Device, DeviceError, Triggers};
use crate::plan::{Engine, Plan};
use crate::profile::{Origin, Profile};
use crate::program::{Function, Program, ProgramError};
use statsmod_spec::{Address, Cycles, Description, EventId};
use tally::Tally;
use tokio_util::sync::CancellationToken;

/// The default for [`Options::max_cycles`]: under two minutes in a simulator.
pub const DEFAULT_MAX_CYCLES: Cycles = Cycles(200_000_000);
/// The core's limit register has 48 bits.
pub const MOST_CYCLES: Cycles = Cycles((1 << 48) - 1);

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
    /// The engine. The default is the table if the board has one.
    pub engine: Option<Engine>,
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
            engine: None,
        }
    }
}

/// News from a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// A pass begins.
    Pass {
        /// Counted from 1.
        number: usize,
        /// How many there are.
        of: usize,
    },
    /// The program is running.
    Running {
        /// For how long.
        elapsed: Cycles,
        /// Where it is.
        pc: Address,
    },
    /// The program printed this. Only the first pass is relayed.
    Console(Vec<u8>),
    /// Something that the user should know, which leaves the counts right.
    Warning(String),
}

/// Why there is no whole profile.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The board failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The program does not suit the board.
    #[error(transparent)]
    Program(#[from] ProgramError),
    /// The name, a suggestion, and the names that exist.
    #[error("this design has no event `{0}`{1}; it has {2}")]
    UnknownEvent(String, String, String),
    /// The options ask for what this board cannot do.
    #[error("{0}")]
    Impossible(String),
    /// The run was cut short. The profile holds the counts up to there, and is marked partial.
    #[error("{0}")]
    Partial(Failure, Box<Profile>),
    /// The token was cancelled before anything was counted.
    #[error("interrupted before anything was counted")]
    Cancelled,
    /// The program ended without reaching [`Options::from`].
    #[error("the program never reached --from {0}, so nothing was counted; check that it runs and is not inlined")]
    NeverStarted(String),
    /// Two runs of the program differ, so their counts cannot be put together.
    #[error(
        "pass {pass} differs from an earlier one in {what} ({found}, not {expected}); \
        the program does not repeat exactly, so pick functions and events that fit one pass"
    )]
    PassesDisagree {
        /// Counted from 1.
        pass: usize,
        /// The figure that differs.
        what: String,
        /// Its earlier value.
        expected: u64,
        /// Its value now.
        found: u64,
    },
    /// The hardware contradicts itself.
    #[error(
        "the rows add up to {sum} {event}, and the hardware's own total is {total}; \
        no count can be trusted, so check the design's timing and clock"
    )]
    DoesNotAddUp {
        /// The event.
        event: String,
        /// Rows and the rest.
        sum: u64,
        /// The total.
        total: u64,
    },
}

/// Profiles `program`. On the reference SoC it is loaded and run once for each pass. On any other
/// system it must be running already, and the counts must fit one pass. There the count lasts one
/// second unless the options say when it ends.
///
/// Cancelling `cancel` ends the run with [`RunError::Partial`].
pub async fn profile(
    device: &mut Device,
    program: &Program,
    options: &Options,
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<Profile, RunError> {
    let board = device.description().clone();
    // A system that we did not start has no end of its own.
    let window = options.window.or((board.soc.is_none() && options.until.is_none()).then_some(Cycles(board.clock_hz)));
    let options = &Options { window, ..options.clone() };
    let (engine, events, plan) = prepare(&board, program, options)?;
    let limit = options.window.unwrap_or(options.max_cycles).clamp(Cycles(1), MOST_CYCLES);
    let triggers = Triggers { from: options.from, until: options.until, limit: Some(limit), context: options.context };
    let mut tally = Tally::new(&board, &plan, &events);
    let mut origin = Origin {
        program: Some(program.name.clone()),
        design: Some(board.name.clone()),
        cpu: board.cpu.as_ref().map(|cpu| cpu.name.clone()),
        clock_hz: Some(board.clock_hz),
        engine: Some(engine),
        context: options.context,
        exit_status: None,
        warnings: program.warnings().into(),
    };
    for function in options
        .functions
        .iter()
        .filter(|function| board.soc.is_some() && !program.has_code_in(&function.range, board.pc_align))
    {
        let Function { name, range, .. } = function;
        observe(Progress::Warning(format!(
            "`{name}` is {}..{}, where the program has no instruction; hexadecimal needs 0x",
            range.start, range.end
        )));
    }
    let mut failure = None;
    for (position, pass) in plan.passes.iter().enumerate() {
        observe(Progress::Pass { number: position + 1, of: plan.passes.len() });
        let runner = pass::Runner { device, program, observe, cancel, relay_console: position == 0 };
        let outcome = runner.run(&plan, pass, triggers).await?;
        // A later pass that was interrupted stopped at another point than the first.
        let Some(outcome) = outcome.filter(|outcome| position == 0 || outcome.status.stop.is_some()) else {
            failure = Some(Failure::Interrupted);
            break;
        };
        let verdict = ending::judge(&outcome, program, options);
        if position == 0 {
            if !outcome.status.started {
                return Err(ending::nothing_counted(&outcome, verdict.failure, program, options));
            }
            verdict.warnings.into_iter().for_each(|warning| observe(Progress::Warning(warning)));
            origin.exit_status = verdict.exit_status;
        }
        tally.add(pass, &outcome)?;
        failure = verdict.failure;
        if failure.is_some() {
            break;
        }
    }
    let mut profile = tally.into_profile(&options.functions, origin, failure.as_ref()).ok_or(RunError::Cancelled)??;
    metrics::choose(&board, &options.events, &options.metrics)?.add_metrics_to(&mut profile);
    match failure {
        Some(failure) => Err(RunError::Partial(failure, Box::new(profile))),
        None => Ok(profile),
    }
}

/// Checks `options` against a board and plans the passes, without touching the board.
pub fn prepare(
    board: &Description,
    program: &Program,
    options: &Options,
) -> Result<(Engine, Vec<EventId>, Plan), RunError> {
    program.check_fits(board)?;
    let engine = options.engine.unwrap_or(if board.table.is_some() { Engine::Table } else { Engine::Pool });
    if (engine == Engine::Table && board.table.is_none()) || (engine == Engine::Pool && board.pool.is_none()) {
        return Err(RunError::Impossible(format!("the design `{}` lacks that engine; leave --engine out", board.name)));
    }
    for (flag, address) in [("--from", options.from), ("--until", options.until)] {
        if let Some(address) = address.filter(|address| address.0 % board.pc_align != 0 || *address >= Address::END) {
            let align = board.pc_align;
            return Err(RunError::Impossible(format!(
                "no instruction starts at {flag} {address}; give a 32-bit multiple of {align}"
            )));
        }
    }
    if let Some(context) =
        options.context.filter(|context| board.context_bits == 0 || u64::from(*context) >> board.context_bits != 0)
    {
        return Err(RunError::Impossible(format!(
            "the design `{}` has no context {context}; see cpu.context and core.context_bits",
            board.name
        )));
    }
    let events = metrics::choose(board, &options.events, &options.metrics)?.events;
    let rows: Vec<_> = options.functions.iter().map(|function| function.range.clone()).collect();
    let plan = Plan::new(board, engine, &rows, &events);
    if board.soc.is_none() && plan.passes.len() > 1 {
        return Err(RunError::Impossible(format!(
            "this needs {} passes, and a board with no loader cannot run the program again; pick fewer with --functions or --events",
            plan.passes.len()
        )));
    }
    Ok((engine, events, plan))
}
