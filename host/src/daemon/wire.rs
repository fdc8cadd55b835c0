//! The JSON of the API. Its OpenAPI description is made from these types.

use crate::profile::Profile;
use serde::{Deserialize, Serialize};
use statsmod_spec::description::Isa;
use statsmod_spec::{Address, Description};
use std::collections::BTreeMap;
use utoipa::ToSchema;

/// A run's number. None is ever used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct RunId(pub i64);

impl std::fmt::Display for RunId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Every answer with an error status.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// The cause and the next step, for people.
    pub error: String,
}

/// What a token may do. Each may do all that those before it may.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// See boards, runs and results
    Reader,
    /// Also make runs, and name, cancel and delete its own
    User,
    /// Also load bitfiles
    Loader,
    /// Also name, cancel and delete anyone's runs
    #[default]
    Admin,
}

/// Who is asking, and what the daemon allows.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Session {
    /// The token's name.
    pub user: String,
    /// What it may do.
    #[serde(default)]
    pub role: Role,
    /// The daemon's version.
    pub version: String,
    /// Its limits.
    pub limits: SessionLimits,
}

/// What the daemon refuses to go past.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionLimits {
    /// The size of one upload.
    pub upload_bytes: u64,
    /// The runs that may wait for one board.
    pub queue: u32,
}

/// What a board is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum BoardState {
    /// It has not been reached yet.
    #[default]
    Starting,
    /// It answers.
    Idle,
    /// It has a run in hand.
    Busy,
    /// It does not answer. Its runs wait.
    Offline,
}

/// A board of the lab.
#[derive(Debug, Serialize, ToSchema)]
pub struct Board {
    /// What requests call it.
    pub name: String,
    /// `sim`, `serial`, `udp`, `litex` or `jtag`.
    pub kind: &'static str,
    /// What it is doing.
    pub state: BoardState,
    /// Why it is starting or offline.
    pub problem: Option<String>,
    /// How many runs wait for it.
    pub queued: u32,
    /// The run in hand.
    pub running: Option<RunId>,
    /// How long one run may take.
    pub time_limit_s: u64,
    /// Whether a run may bring a bitfile.
    pub takes_bitfile: bool,
    /// What it last said of itself.
    #[schema(value_type = Option<Object>)]
    pub description: Option<Description>,
}

/// A file that the daemon keeps.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Upload {
    /// A hash of its name and its content.
    pub id: String,
    /// Its name, without folders. It is only a label.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}

/// A run to be made. Files are the `id`s of uploads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Request)]
pub struct Submission {
    /// The default is the lab's first.
    pub board: Option<String>,
    /// An ELF file, a raw binary, S-records or Intel HEX.
    pub program: String,
    /// An ELF file, a linker's map or the output of `nm`. Several, such as a ROM's and an application's, have commas between.
    pub symbols: Option<String>,
    /// An ELF file that is loaded and started in place of the program, and in turn runs it.
    pub boot: Option<String>,
    /// The symbols of the program's kernel.
    pub kernel: Option<String>,
    /// The ELF files of the harts that do not run `program`, by their numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hart_programs: BTreeMap<usize, String>,
    /// It is loaded into the FPGA before the run.
    pub bitfile: Option<String>,
    /// It is played in place of a run on the board, which must be a simulated one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waveform: Option<WaveformFiles>,
    /// Source files, for the annotated view. They are matched by name.
    #[serde(default)]
    pub sources: Vec<String>,
    /// A raw binary's instruction set: `rv32`, `rv64` or `sparc`.
    #[schema(value_type = Option<String>)]
    pub isa: Option<Isa>,
    /// Where a raw binary's first byte goes.
    pub load_address: Option<u32>,
    /// The first instruction.
    pub entry: Option<u32>,
    /// Or its symbol, such as `_start`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry_name: Option<String>,
    /// What the history calls the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What to count.
    #[serde(default)]
    pub options: crate::request::Request,
}

/// A waveform, and how to find its CPU.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WaveformFiles {
    /// A VCD, FST or GHW file.
    pub file: String,
    /// A design file that names the CPU's signals. No file that it names is read.
    pub design: Option<String>,
    /// The CPU's place, if there are several.
    pub scope: Option<String>,
}

#[doc(hidden)]
pub use Submission as Request;

impl Submission {
    pub(super) fn symbol_files(&self) -> impl Iterator<Item = &str> {
        self.symbols.iter().flat_map(|ids| ids.split(',')).map(str::trim)
    }

    pub(super) fn uploads(&self) -> impl Iterator<Item = &str> {
        let optional = [&self.boot, &self.kernel, &self.bitfile].into_iter().flatten();
        let waveform = self.waveform.iter().flat_map(|it| [&it.file].into_iter().chain(&it.design));
        let others = [&self.program]
            .into_iter()
            .chain(optional)
            .chain(waveform)
            .chain(&self.sources)
            .chain(self.hart_programs.values());
        others.map(String::as_str).chain(self.symbol_files())
    }
}

/// What a program's symbols give.
#[derive(Debug, Serialize, ToSchema)]
pub struct Outline {
    /// The program's file name.
    pub name: String,
    /// `rv32`, `rv64` or `sparc`.
    #[schema(value_type = String)]
    pub isa: Isa,
    /// Whether it can be counted by line.
    pub has_debug_info: bool,
    /// What its symbols may hide.
    pub warnings: Vec<String>,
    /// In order of address.
    pub functions: Vec<Span>,
    /// The design that would run it, on a simulated board that has none of its own.
    #[schema(value_type = Option<Object>)]
    pub description: Option<Description>,
}

/// A function.
#[derive(Debug, Serialize, ToSchema)]
pub struct Span {
    /// Its name.
    pub name: String,
    /// Its first address.
    #[schema(value_type = u64)]
    pub start: Address,
    /// The address after its last.
    #[schema(value_type = u64)]
    pub end: Address,
    /// The first address in hexadecimal, as JavaScript would round a number of 64 bits.
    pub address: String,
    /// The length.
    pub bytes: u64,
}

/// Where a run has got to. All but the first two are final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    /// It waits for its board.
    Queued,
    /// It is on its board.
    Running,
    /// It has a whole profile.
    Done,
    /// The program or the board failed.
    Failed,
    /// A user stopped it.
    Cancelled,
    /// It reached its board's time limit.
    TimedOut,
    /// The daemon stopped in the middle of it.
    Interrupted,
}

impl RunState {
    /// Whether it will change no more.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// How far a running run is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RunProgress {
    /// What is being done, for people.
    pub step: String,
    /// Counted from 1, or 0 before the first.
    pub pass: usize,
    /// How many are known of.
    pub passes: usize,
    /// The clocks of this pass so far.
    pub cycles: u64,
    /// Where the program is. It is empty until the program starts.
    pub place: String,
    /// It has been told to stop, and will end soon.
    #[serde(default)]
    pub stopping: bool,
}

/// The head of a run's profile.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    /// False if any figure is an estimate, has overflowed or is partial.
    pub exact: bool,
    /// How often the program ran.
    pub passes: usize,
    /// `cycles`, or else the first event.
    pub event: String,
    /// The whole program's count of that.
    pub total: u64,
    /// The program's exit status, if it exited.
    pub exit_status: Option<i32>,
}

impl From<&Profile> for Summary {
    fn from(profile: &Profile) -> Self {
        let (event, exit_status) = (profile.lead_event(), profile.origin.exit_status);
        Self {
            exact: profile.exact,
            passes: profile.passes,
            total: profile.total[event],
            event: event.into(),
            exit_status,
        }
    }
}

/// A run. Times are in RFC 3339's form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Run {
    /// Its number.
    pub id: RunId,
    /// Its board's name.
    pub board: String,
    /// The name of the token that asked for it.
    pub user: String,
    /// The program's file name.
    pub program: String,
    /// What a user has called it.
    #[serde(default)]
    pub name: Option<String>,
    /// Its options as flags, with long lists cut short.
    #[serde(default)]
    pub asked: String,
    /// The command that asks for it again, but for `--server`. A list of runs leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Where it has got to.
    pub state: RunState,
    /// When it was acknowledged.
    pub submitted_at: String,
    /// When it got its board.
    pub started_at: Option<String>,
    /// When it reached a final state.
    pub ended_at: Option<String>,
    /// Why that state is not `done`.
    pub error: Option<String>,
    /// What the user should know, which leaves the counts right.
    pub warnings: Vec<String>,
    /// What was asked for. A list of runs leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Submission>,
    /// While it is queued, how many runs are ahead of it.
    pub position: Option<u32>,
    /// While it is queued, why its board takes no runs.
    pub waiting: Option<String>,
    /// While it is running, how far it is.
    pub progress: Option<RunProgress>,
    /// It is there if there is a profile, whole or partial.
    pub result: Option<Summary>,
}
