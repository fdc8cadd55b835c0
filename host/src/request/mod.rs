//! What a user asks to have counted, as data.
//!
//! One field of [`Request`] is the flag on the command line, the key in the daemon's API and in a sweep's file, the
//! line in the manual's reference, and the key in the saved profile. So those cannot differ.

mod keys;
mod numbers;
mod refusal;
mod terms;

#[cfg(feature = "daemon")]
pub(crate) use keys::arguments;
pub(crate) use keys::flag;
pub use keys::{in_flags, in_keys};
pub use refusal::Refusal;
pub use terms::{By, Engine, Mode};

use serde::{Deserialize, Serialize};
use statsmod_spec::Cycles;
use std::num::NonZeroU32;

/// The default for [`Request::max_cycles`]: under two minutes in a simulator.
pub const DEFAULT_MAX_CYCLES: Cycles = Cycles(200_000_000);
/// The core's limit register has 48 bits.
pub const MOST_CYCLES: Cycles = Cycles((1 << 48) - 1);

const WHAT: &str = "What to count";
const SAMPLES: &str = "Samples and power";
const HOW: &str = "How to count";
const WHEN: &str = "When to count";
const TIME: &str = "Counts against time";
const TASKS: &str = "Tasks, modes and harts";

/// What to count. It names no file. Later versions add fields, so make one with `..Request::default()`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[cfg_attr(feature = "daemon", derive(utoipa::ToSchema), schema(as = Recipe))]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct Request {
    /// Count only these, with `*` and `?` as wildcards
    #[arg(long, value_name = "A,B*", alias = "function", help_heading = WHAT)]
    pub functions: Vec<String>,
    /// Count these addresses, without the end. Ranges may overlap
    #[arg(long = "range", value_name = "[NAME=]START..END", help_heading = WHAT)]
    pub ranges: Vec<String>,
    /// The events to count. The default is all that the board counts exactly
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = WHAT)]
    pub events: Vec<String>,
    /// The metrics to work out, with their events. The default is all whose events are counted
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = WHAT)]
    pub metrics: Vec<String>,
    /// What a row is
    #[arg(long, value_name = "KIND", value_enum, default_value_t, ignore_case = true, help_heading = WHAT)]
    pub by: By,
    /// With --by data, give this variable a row for each field, or each cache line
    #[arg(long, value_name = "NAME[:line]", hide_short_help = true, help_heading = WHAT)]
    #[serde(skip_serializing_if = "is_unused")]
    pub split: Option<String>,
    /// Also count for each call path
    #[arg(long, help_heading = WHAT)]
    pub calls: bool,
    /// Also count each source line, for the annotated view
    #[arg(long, help_heading = WHAT)]
    pub annotate: bool,
    /// Also find how often each line, function and branch ran
    #[arg(long, help_heading = WHAT)]
    #[serde(skip_serializing_if = "is_unused")]
    pub coverage: bool,
    /// Also record the order in which code runs, as `statsmod optimize` does
    #[arg(long, hide_short_help = true, help_heading = WHAT)]
    #[serde(skip_serializing_if = "is_unused")]
    pub trail: bool,
    /// Sample the power, and estimate each row's energy
    #[arg(long, help_heading = SAMPLES)]
    pub power: bool,
    /// Sample the PC about once in N clocks. With power, wait that long between readings
    #[arg(long, value_name = "N", value_parser = numbers::positive, help_heading = SAMPLES)]
    #[cfg_attr(feature = "daemon", schema(value_type = Option<u32>, minimum = 1))]
    pub sample: Option<NonZeroU32>,
    /// Each seed takes the samples at other times
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true, help_heading = SAMPLES)]
    pub seed: u32,
    /// Let events that do not fit the lanes take turns, which gives estimates
    #[arg(long, help_heading = HOW)]
    pub rotate: bool,
    /// Count in the program that the reference SoC is running already
    #[arg(long, help_heading = HOW)]
    pub attach: bool,
    /// The counters to use. The default is the table, if the board has one
    #[arg(long, help_heading = HOW)]
    pub engine: Option<Engine>,
    /// Start counting with this instruction: a symbol or an address
    #[arg(long, value_name = "WHERE", help_heading = WHEN)]
    pub from: Option<String>,
    /// Stop counting before this instruction
    #[arg(long, value_name = "WHERE", help_heading = WHEN)]
    pub until: Option<String>,
    /// Count and time each call of this function, with all that it calls
    #[arg(long, value_name = "FUNCTION", help_heading = WHEN)]
    pub inside: Option<String>,
    /// Count and time every run from the start to the stop
    #[arg(long, help_heading = WHEN)]
    pub every: bool,
    /// Leave out the first N runs of the region
    #[arg(long, value_name = "N", value_parser = numbers::natural, help_heading = WHEN)]
    pub skip: Option<u32>,
    /// Stop after N runs of the region
    #[arg(long, value_name = "N", value_parser = numbers::positive, help_heading = WHEN)]
    #[cfg_attr(feature = "daemon", schema(value_type = Option<u32>, minimum = 1))]
    pub times: Option<NonZeroU32>,
    /// Obey the program's markers, such as `statsmod_start()`
    #[arg(long, help_heading = WHEN)]
    pub markers: bool,
    /// Also give the counts for each N clocks
    #[arg(long, value_name = "N", value_parser = numbers::positive, help_heading = TIME)]
    #[cfg_attr(feature = "daemon", schema(value_type = Option<u32>, minimum = 1))]
    pub interval: Option<NonZeroU32>,
    /// The functions to follow in intervals or dumps. The default is the hottest
    #[arg(long, value_name = "A,B*", help_heading = TIME)]
    pub follow: Vec<String>,
    /// Stop once the CPU has run for N clocks. With no loader the default is a second's worth
    #[arg(long, value_name = "N", value_parser = numbers::cycles, help_heading = WHEN)]
    #[cfg_attr(feature = "daemon", schema(value_type = Option<u64>, minimum = 1))]
    pub cycles: Option<Cycles>,
    /// Fail if it is still running after N clocks. The default is 200 million
    #[arg(long, value_name = "N", value_parser = numbers::cycles, help_heading = WHEN)]
    #[cfg_attr(feature = "daemon", schema(value_type = Option<u64>, minimum = 1))]
    pub max_cycles: Option<Cycles>,
    /// Count only while this task or context runs
    #[arg(long, value_name = "NAME|N", help_heading = TASKS)]
    pub context: Option<u32>,
    /// Count only while the task of this name runs
    #[arg(long, value_name = "NAME", hide = true, help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub task: Option<String>,
    /// Record each interrupt and its latency, as under an RTOS
    #[arg(long, help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub realtime: bool,
    /// The variable in which your own kernel keeps the running task
    #[arg(long, value_name = "NAME", help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub task_variable: Option<String>,
    /// The member of its control blocks that holds a name
    #[arg(long, value_name = "MEMBER", hide_short_help = true, help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub task_name: Option<String>,
    /// Its functions that return into another task. The default is those that load the stack pointer
    #[arg(long, value_name = "A,B", value_delimiter = ',', hide_short_help = true, help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub task_switch: Vec<String>,
    /// Count only in these modes
    #[arg(long = "mode", value_name = "A,B", value_enum, value_delimiter = ',', ignore_case = true, help_heading = TASKS)]
    pub modes: Vec<Mode>,
    /// Give each of these modes one row. With a context, the default is those that are not the program's
    #[arg(long, value_name = "A,B", value_enum, value_delimiter = ',', ignore_case = true, num_args = 0..=1, help_heading = TASKS)]
    pub apart: Option<Vec<Mode>>,
    /// Count only this hart
    #[arg(long, value_name = "N", help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub hart: Option<u32>,
    /// Only this hart starts and stops the count of all. The default is the first to get there
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = TASKS)]
    #[serde(skip_serializing_if = "is_unused")]
    pub trigger_hart: Option<u32>,
}

/// The first release's client refuses an answer with a key that it lacks. So each later key is written only when it is used.
fn is_unused<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Request {
    /// Whether its region comes more than once.
    pub(crate) fn repeats(&self) -> bool {
        self.every || self.skip.is_some() || self.times.is_some()
    }

    /// Whether it counts in only one task or context.
    pub(crate) fn has_one_context(&self) -> bool {
        self.context.is_some() || self.task.is_some()
    }

    /// Whether it counts in one, or in each by itself.
    pub(crate) fn splits_contexts(&self) -> bool {
        self.has_one_context() || self.by == By::Context
    }

    /// Whether it names no function and no range, and so asks for all.
    pub(crate) fn takes_all(&self) -> bool {
        self.functions.is_empty() && self.ranges.is_empty()
    }

    /// Refuses what no board could answer for any program.
    pub fn check(&self) -> Result<(), Refusal> {
        let has_region = self.inside.is_some() || self.from.is_some() && self.until.is_some();
        if self.repeats() && !has_region {
            let flag = if self.every {
                "--every"
            } else if self.skip.is_some() {
                "--skip"
            } else {
                "--times"
            };
            return Err(Refusal::no_meaning(flag, "without a region; give --inside, or both --from and --until"));
        }
        if self.trigger_hart.is_some()
            && (self.from.is_none() && self.until.is_none() || self.repeats() && self.inside.is_none())
        {
            return Err(Refusal::no_meaning(
                "--trigger-hart",
                "without one start or stop; give plain --from or --until",
            ));
        }
        if self.context.is_some() && self.task.is_some() {
            return Err(Refusal::no_meaning("--context", "with both a number and a name; give one"));
        }
        if self.split.is_some() && self.by != By::Data {
            return Err(Refusal::no_meaning("--split", "for rows that are code; give --by data"));
        }
        if self.by == By::Data && (self.power || self.sample.is_some()) {
            return Err(Refusal::no_meaning(
                "--by data",
                "with samples, which are of code; leave out --power and --sample",
            ));
        }
        if self.by == By::Data && (self.coverage || self.trail) {
            let flag = if self.coverage { "--coverage" } else { "--trail" };
            return Err(Refusal::no_meaning(
                flag,
                "with --by data, which counts no instructions; leave one of them out",
            ));
        }
        if self.coverage && !self.ranges.is_empty() {
            return Err(Refusal::no_meaning(
                "--coverage",
                "with --range, as it is of whole functions; give --functions",
            ));
        }
        if !self.follow.is_empty() && self.interval.is_none() && !self.markers {
            return Err(Refusal::no_meaning("--follow", "without counts against time; give --interval or --markers"));
        }
        if self.markers && (self.inside.is_some() || self.repeats()) {
            let cure = "--markers takes the one that it has, so leave out either that or --inside, --every, --skip and --times";
            return Err(Refusal::lacks("a second region, as every design does", cure));
        }
        if self.inside.is_some() && self.every && self.from.is_some() && self.until.is_some() {
            let cure = "--inside takes the one that it has, so leave out --every to count its calls from the first --from to the next --until";
            return Err(Refusal::lacks("a second region, as every design does", cure));
        }
        if [self.cycles, self.max_cycles].iter().flatten().any(|cycles| !(Cycles(1)..=MOST_CYCLES).contains(cycles)) {
            return Err(Refusal::BadValue("a number of cycles is from 1 to 2^48 - 1".into()));
        }
        Ok(())
    }
}
