//! A pass is one run of the program. As a value, it is all that the hardware is set to for that run.

use crate::profile::ContextMode;
use crate::request::Mode;
use crate::windows::Windows;
use statsmod_spec::{Address, Cycles, EventId};
use std::num::NonZeroU32;
use std::ops::Range;

/// What the hardware is set to for one run of the program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// The program is loaded and started. Otherwise it is running already.
    pub loads: bool,
    /// What the program prints is read.
    pub reads_console: bool,
    /// When the count starts and stops.
    pub triggers: Triggers,
    /// It starts with another hart's.
    pub follows: bool,
    /// On a core with 64-bit addresses, they hold all that the rest names.
    pub windows: Windows,
    /// Only this is counted.
    pub region: Option<Region>,
    /// With [`Bounds::Inside`], where the compiler's copies of that function start. Their calls are runs too.
    pub clones: Vec<Address>,
    /// A run of that function opens only in a mode that is counted.
    pub opens_if_counted: bool,
    /// The modes that are left out or set apart.
    pub modes: ModeSettings,
    /// The rows and the events.
    pub batch: Batch,
    /// With [`Setup::Pool`], the pool's ranges.
    pub pool_ranges: Vec<Range<Address>>,
    /// Call paths are counted too. This describes the rows of the table that are in use.
    pub calls: Option<Vec<CallRow>>,
    /// The pool's counts are recorded against time too.
    pub recording: Option<Recording>,
    /// Samples are taken too.
    pub sampling: Option<Sampling>,
    /// Tasks are followed.
    pub tasks: Option<TaskSettings>,
    /// The table's rows are data addresses.
    pub data: Option<DataKey>,
    /// The order in which code runs is recorded.
    pub trail: Option<Bursts>,
    /// The words to read from the user's own system afterwards.
    pub peeks: Vec<u32>,
}

/// What the table looks up in place of the PC.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataKey {
    /// The address of each access by this code, or with none, by any.
    Accesses(Vec<Range<Address>>),
    /// Each new stack pointer.
    Stack,
}

/// When jumps are recorded. Times are counted clocks, and are rounded to 256.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bursts {
    /// Until the first burst.
    pub wait: Cycles,
    /// The length of each.
    pub length: Cycles,
    /// From the end of one to the next.
    pub pause: Cycles,
}

/// How a pass follows tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskSettings {
    /// What tells them apart.
    pub source: TaskSource,
    /// The returns that switch them.
    pub exits: Vec<Address>,
    /// The values of the first tasks, from number 1.
    pub known: Vec<u32>,
    /// What is recorded.
    pub journal: Option<Journal>,
}

impl TaskSettings {
    /// It has no exits, knows no task and records nothing.
    pub fn new(source: TaskSource) -> Self {
        Self { source, exits: Vec::new(), known: Vec::new(), journal: None }
    }
}

/// What tells tasks apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TaskSource {
    /// The tap's context.
    Contexts,
    /// The value that was last stored in a variable. A task's number is then its context.
    Variable {
        /// The variable's.
        address: Address,
        /// A store at this offset from a task's value ends the task.
        birthmark: Option<u32>,
        /// No task runs after this instruction.
        idle: Option<Address>,
    },
    /// Nothing, but all that is not in user mode is one trap.
    Process,
}

/// What the journal records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Journal {
    /// Switches, interrupts and their lines.
    Changes,
    /// The stores to the words whose addresses are in [`TaskSettings::known`].
    Stores,
}

/// How one pass sets up its engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Setup {
    /// The table, with a row for each piece and for each gap.
    Table {
        /// Where rows start.
        starts: Vec<Address>,
        /// The piece that each row counts, if any. There is one more row than there are starts.
        pieces: Vec<Option<usize>>,
    },
    /// The table, with those rows for each group of events. The groups take turns.
    Rotation {
        /// Where each group's rows start.
        starts: Vec<Address>,
        /// The piece that each row of a group counts, if any.
        pieces: Vec<Option<usize>>,
        /// Each group's event on each lane.
        groups: Vec<Vec<EventId>>,
    },
    /// The pool, with the batch's pieces as its ranges.
    Pool(Vec<Binding>),
}

/// The rows and the events that one pass counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The event on each lane.
    pub lanes: Vec<EventId>,
    /// Its pieces, by their positions in its plan.
    pub group: Range<usize>,
    /// Its engine's setup.
    pub setup: Setup,
}

impl Default for Setup {
    /// It counts no rows.
    fn default() -> Self {
        Self::Pool(Vec::new())
    }
}

/// How the pool is bound while its counts are recorded. Its first range is every address.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// The clocks between two records. With none, only dump markers make them.
    pub interval: Option<NonZeroU32>,
    /// The pool's ranges.
    pub ranges: Vec<Range<Address>>,
    /// What each counter counts.
    pub bindings: Vec<Binding>,
    /// The name of each range after the first.
    pub followed: Vec<String>,
}

/// When counting starts and stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triggers {
    /// Start with the first clock that this address owns.
    pub from: Option<Address>,
    /// Stop before the first clock that this address owns.
    pub until: Option<Address>,
    /// Stop once the CPU has run this long, counted or not. It is from 1 to 2^48.
    pub limit: Option<Cycles>,
    /// Count only in this context.
    pub context: Option<u32>,
}

/// What one pool counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// A position in the list of ranges, or `None` for the addresses in none of them.
    pub range: Option<usize>,
    /// The event.
    pub event: EventId,
}

/// What opens and closes a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    /// It starts with the first instruction, and ends before the second.
    Between(Address, Address),
    /// It starts with a function's first instruction, and ends with the return that leaves it.
    Inside(Address),
    /// The program's own markers, from `statsmod.h`.
    Markers,
}

/// A stretch of the program that may come many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Where it is.
    pub bounds: Bounds,
    /// How many of its first runs are left out. With [`Bounds::Markers`], how many resets to wait for.
    pub skip: u32,
    /// The count ends after this many more.
    pub times: Option<NonZeroU32>,
}

/// What becomes of each mode's clocks, before their PCs are looked at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModeSettings {
    /// The modes that are not counted.
    pub left_out: Vec<Mode>,
    /// The modes that each get one of the table's first rows.
    pub apart: Vec<Mode>,
    /// They get one for each context.
    pub by_context: bool,
}

impl ContextMode {
    /// The addresses at which the pool sees these clocks, once they are set apart.
    pub(crate) fn pool_range(self, pc_align: u64, windows: Windows) -> Range<Address> {
        let key = u64::from(self.context.unwrap_or(u32::MAX)) << 2 | self.mode as u64;
        let start = windows.place((key * pc_align) as u32);
        start..Address(start.0.saturating_add(pc_align))
    }
}

/// How to sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// Read the sensor too.
    pub power: bool,
    /// The mean clocks from one sample to the next, not counting the sensor's time. With 0, only some jitter.
    pub period: u32,
    /// Each seed gives other times.
    pub seed: u32,
}

/// What the call tree is told of one row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallRow {
    /// It is only a part of a function.
    pub is_part: bool,
    /// Where its function's calls arrive, if it is one function.
    pub entry: Option<Address>,
    /// It may be in a loop of tail calls.
    pub may_loop: bool,
}
