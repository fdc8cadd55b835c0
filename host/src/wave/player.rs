//! The running model, and what it saw of one playing of the file.

use super::feed::{Fed, Feed, flag};
use crate::toolchain::{ToolError, while_trying};
use statsmod_spec::{Address, Description};
use std::io::{self, BufReader, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;

/// The kinds of the harness's notes, beside the flags of the records.
const RETIRED: u64 = 0;
const UNKNOWN: u64 = 1;
const UNKNOWN_CONTEXT: u64 = 3;

/// A waveform that is ready for [`Device::playing`](crate::device::Device::playing).
pub struct Player {
    /// Until the link takes it.
    pub(crate) child: Option<Child>,
    pub(crate) description: Description,
    feed: Arc<Feed>,
    socket: Arc<Mutex<UnixStream>>,
}

impl Player {
    pub(super) fn start(program: &Path, feed: Feed, description: Description) -> Result<Self, ToolError> {
        let start = || {
            let (ours, theirs) = UnixStream::pair()?;
            // The model inherits its end.
            rustix::io::fcntl_setfd(&theirs, rustix::io::FdFlags::empty())?;
            let mut command = Command::new(program);
            command.arg(theirs.as_raw_fd().to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
            // In its own group it outlives Ctrl-C for long enough to give up its counts.
            io::Result::Ok((command.process_group(0).kill_on_drop(true).spawn()?, ours))
        };
        let (child, socket) = start().map_err(while_trying(format!("start the simulator {}", program.display())))?;
        Ok(Self { child: Some(child), description, feed: feed.into(), socket: Arc::new(socket.into()) })
    }

    pub(crate) fn name(&self) -> &str {
        &self.feed.name
    }

    /// Plays the file from its start. At its end the cores halt.
    pub(crate) fn play(&self) -> Playing {
        let (feed, socket, stop) = (self.feed.clone(), self.socket.clone(), Arc::new(AtomicBool::new(false)));
        let told = stop.clone();
        let thread = tokio::task::spawn_blocking(move || {
            let mut socket = socket.lock().unwrap_or_else(PoisonError::into_inner);
            let fed = feed.write(&mut *socket, &told)?;
            Playback::read(&mut BufReader::new(&*socket), feed, fed)
        });
        Playing { stop, thread }
    }
}

/// Dropping it stops the file.
pub(crate) struct Playing {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<io::Result<Playback>>,
}

impl Playing {
    pub async fn finish(mut self) -> io::Result<Playback> {
        self.stop.store(true, Ordering::Relaxed);
        (&mut self.thread).await?
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Seen {
    /// A hart retired an instruction that it had not before, with its word if the CPU shows that.
    Retired(usize, Address, Option<u32>),
    /// The CPU left a reset that was not its first.
    Restart,
    /// The counts may be wrong from here on. The text ends where the time belongs.
    Doubt(String),
    /// The same, for counts that depend on the context or the mode.
    DoubtOfContext(String),
}

/// Something that a file showed.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub seen: Seen,
    /// How many clocks the CPU had run before it.
    pub after: u64,
    time: u64,
}

/// What one playing showed beside the counts. It may reach past the end of a count.
#[derive(Clone)]
pub(crate) struct Playback {
    feed: Arc<Feed>,
    pub notes: Arc<[Note]>,
    /// The tap had to guess what was in the pipeline at the start.
    pub joined_late: bool,
}

impl std::fmt::Debug for Playback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.notes.fmt(f)
    }
}

impl Playback {
    fn read(from: &mut impl Read, feed: Arc<Feed>, fed: Fed) -> io::Result<Self> {
        let mut word = || {
            let mut bytes = [0; 8];
            from.read_exact(&mut bytes).map(|()| u64::from_ne_bytes(bytes))
        };
        let (fields, name, mut notes) = (&feed.fields, &feed.name, Vec::new());
        loop {
            let [kind, value, after, time, pc] = [word()?, word()?, word()?, word()?, word()?];
            let unknown = |path: &str| format!("a count may depend on `{path}`, which is X or Z at");
            let seen = match kind {
                RETIRED => Seen::Retired(
                    (value >> 32) as usize,
                    Address(pc).min(Address::TOP),
                    fields.words[0].map(|_| value as u32),
                ),
                UNKNOWN => Seen::Doubt(unknown(&fields.inputs[value as usize].path)),
                UNKNOWN_CONTEXT => Seen::DoubtOfContext(unknown(&fields.inputs[value as usize].path)),
                flag::RESTARTS => Seen::Restart,
                flag::RESET_UNKNOWN => Seen::Doubt(unknown(&fields.reset_path)),
                flag::CLOCK_UNKNOWN => Seen::Doubt(format!(
                    "clocks are missing, as after $dumpoff: `{}` is X or Z from",
                    fields.clock_path
                )),
                flag::PAUSED => Seen::Doubt(format!(
                    "clocks may be missing, because the dump was off or the clock is gated: `{}` pauses at",
                    fields.clock_path
                )),
                flag::CHAIN_BREAKS => Seen::Doubt(format!(
                    "the file may lack clocks, a reset or a trap, or `{}` may not be the CPU's clock: \
                    an instruction does not follow from the one before it at",
                    fields.clock_path
                )),
                _ => {
                    let cause = |flaw| Some(format!("{name} {flaw}").split("; ").next()?.to_owned());
                    let seen = fed.flaw.and_then(cause).map(|cause| Seen::Doubt(cause + " after"));
                    notes.extend(seen.map(|seen| Note { seen, after, time }));
                    return Ok(Self { feed, notes: notes.into(), joined_late: fed.joined_late });
                }
            };
            notes.push(Note { seen, after, time });
        }
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.feed.name
    }

    /// What was taken for the clock and the reset.
    pub fn pace(&self) -> String {
        self.feed.fields.pace()
    }

    /// What was known before the file was played.
    pub fn warnings(&self) -> &[String] {
        &self.feed.warnings
    }

    pub fn moment(&self, note: &Note) -> String {
        self.feed.dump.moment(note.time)
    }
}
