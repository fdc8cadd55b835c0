//! What comes in while the program runs: its progress, its console, and the rings of records and samples.

use super::Samples;
use crate::device::{Device, DeviceError, Record, RecordCursor};
use crate::pass::Pass;
use statsmod_spec::{Address, Cycles};
use std::time::Duration;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// A pass keeps no more records than this. Later intervals merge into one, and later dumps are missed.
pub const MOST_RECORDS: usize = 200_000;
/// Nor more of the journal's. What comes later is a gap.
const MOST_CHANGES: usize = 1 << 23;
/// Polls start fast, for short programs, and slow down to this.
const SLOWEST_POLL: Duration = Duration::from_millis(20);
/// On the CPU's own bus the pauses double from the first of these, for a count whose end cannot be foreseen.
const QUIET_POLLS: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(8));
/// A program that has run this long may be waiting for a device that is not there, so the user is told at once.
const LONG_RUN: Cycles = Cycles(1 << 22);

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
    /// Something that the user should know, which leaves the counts right. The profile keeps it too.
    Warning(String),
}

/// What came in while the program ran.
#[derive(Clone, Debug, Default)]
pub(crate) struct Streams {
    pub recorded: Option<Recorded>,
    pub samples: Option<Samples>,
    pub journal: Vec<u64>,
    /// The bytes that the console lost.
    pub unprinted: u64,
    /// On a link that shares the CPU's bus, how many polls found the count still going.
    pub intrusions: Option<u64>,
}

/// What the pool recorded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recorded {
    pub records: Vec<Record>,
    /// The counters when the count ended.
    pub last: Record,
    pub missed: u64,
}

pub(crate) const NOTHING: &str = "which is neither RAM nor a peripheral";

pub(crate) fn read_astray(address: Address) -> String {
    format!("the program read {address}, {NOTHING}, and always reads 0; see the memory map in docs/registers.md")
}

/// One core's streams, while it counts.
#[derive(Default)]
pub(super) struct Gathering {
    streams: Streams,
    /// The offset of the console's next byte.
    console: Option<u32>,
    cursor: Option<RecordCursor>,
    /// How many of the journal's records have been taken.
    journal: Option<u32>,
    records: Vec<Record>,
    may_be_polling: bool,
    is_over: bool,
    /// How long the count lasts, if only its limit can end it.
    lasts: Option<Duration>,
}

/// Polls the cores, one for each of `all`, until they have stopped.
pub(super) async fn gather(
    device: &mut Device,
    mut all: Vec<&mut Gathering>,
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<(), DeviceError> {
    // Further cores on such a link are other harts', which stop with the first.
    if let (true, [first, ..]) = (device.shares_bus(), &mut all[..]) {
        device.select(0);
        first.wait_quietly(device, observe, cancel).await?;
    }
    let mut pause = Duration::from_millis(1);
    loop {
        let mut one_runs = false;
        for (core, gathering) in all.iter_mut().enumerate().filter(|(_, gathering)| !gathering.is_over) {
            // A poll makes a simulator's CPU wait for the core, so one with no ring is left alone until its turn.
            if !one_runs || gathering.has_ring() {
                device.select(core);
                if gathering.poll(device, observe, cancel).await? {
                    pause = Duration::from_millis(1);
                }
                one_runs |= !gathering.is_over;
            }
        }
        if !one_runs {
            return Ok(());
        }
        sleep(pause).await;
        pause = SLOWEST_POLL.min(pause * 2);
    }
}

impl Gathering {
    /// Switches on the rings that `pass` uses.
    pub async fn new(device: &mut Device, pass: &Pass) -> Result<Self, DeviceError> {
        let (mut gathering, has_soc) = (Self::default(), device.description().soc.is_some());
        if let Some(recording) = &pass.recording {
            device.set_pool(&recording.ranges, &recording.bindings).await?;
            gathering.cursor = Some(device.record(recording.bindings.len(), recording.interval).await?);
        }
        if let Some(sampling) = pass.sampling {
            device.sample(sampling).await?;
            gathering.streams.samples = Some(Samples::new(device.is_simulated().await?));
        }
        gathering.journal = pass.tasks.as_ref().and_then(|tasks| tasks.journal).map(|_| 0);
        if pass.reads_console && device.description().console_ring().is_some() {
            (gathering.console, gathering.may_be_polling) = (Some(device.console_end().await?), has_soc);
        }
        let is_timed = pass.triggers.until.is_none() && pass.region.is_none_or(|region| region.times.is_none());
        let seconds = pass.triggers.limit.map(|limit| limit.0 as f64 / device.description().clock_hz as f64);
        gathering.lasts = seconds.filter(|_| is_timed).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(gathering)
    }

    fn has_ring(&self) -> bool {
        self.cursor.is_some() || self.journal.is_some() || self.streams.samples.is_some() || self.console.is_some()
    }

    /// Polls as seldom as it can, and not before a count of known length is over.
    async fn wait_quietly(
        &mut self,
        device: &mut Device,
        observe: &mut (dyn FnMut(Progress) + Send),
        cancel: &CancellationToken,
    ) -> Result<(), DeviceError> {
        // The margin is for the two clocks' difference, and for the start of the CPU.
        let mut pause = self.lasts.map_or(QUIET_POLLS.0, |lasts| lasts.mul_f64(1.01) + SLOWEST_POLL);
        for polls in 0.. {
            cancel.run_until_cancelled(sleep(pause)).await;
            self.streams.intrusions = Some(polls);
            self.poll(device, observe, cancel).await?;
            if self.is_over {
                break;
            }
            pause = (2 * pause).clamp(QUIET_POLLS.0, QUIET_POLLS.1);
        }
        Ok(())
    }

    /// Relays the console and empties the rings. Gives whether they are filling.
    async fn poll(
        &mut self,
        device: &mut Device,
        observe: &mut (dyn FnMut(Progress) + Send),
        cancel: &CancellationToken,
    ) -> Result<bool, DeviceError> {
        let status = device.core_status().await?;
        observe(Progress::Running { elapsed: status.elapsed, pc: status.last_pc });
        self.is_over = !status.armed || cancel.is_cancelled();
        if self.is_over {
            device.stop().await?;
        }
        if status.elapsed >= LONG_RUN && std::mem::take(&mut self.may_be_polling) {
            device.stray_read().await?.into_iter().for_each(|at| observe(Progress::Warning(read_astray(at))));
        }
        if let Some(offset) = &mut self.console {
            let console = device.console(offset).await?;
            self.streams.unprinted += u64::from(console.dropped);
            if !console.text.is_empty() {
                observe(Progress::Console(console.text));
            }
        }
        let before = self.records.len();
        if let Some(cursor) = self.cursor.as_mut().filter(|_| self.is_over || before < MOST_RECORDS) {
            self.records.extend(device.records(cursor).await?);
        }
        let mut is_busy = self.records.len() > before;
        if let Some(samples) = &mut self.streams.samples {
            let more = device.samples(&mut samples.taken).await?;
            is_busy |= more.len() > 1;
            samples.extend(more);
        }
        if let Some(taken) = self.journal.as_mut().filter(|_| self.is_over || self.streams.journal.len() < MOST_CHANGES)
        {
            let more = device.journal(taken).await?;
            is_busy |= device.description().tasks.is_some_and(|tasks| more.len() > tasks.words / 8);
            self.streams.journal.extend(more);
        }
        Ok(is_busy)
    }

    /// Reads what a stopped core still holds.
    pub async fn finish(self, device: &mut Device) -> Result<Streams, DeviceError> {
        let Self { mut streams, cursor, mut records, .. } = self;
        if let Some(samples) = &mut streams.samples {
            samples.dropped += device.dropped_samples().await?;
        }
        if let Some(cursor) = cursor {
            let (last, missed) = device.last_record(cursor).await?;
            let surplus = records.split_off(records.len().min(MOST_RECORDS)).len() as u64;
            streams.recorded = Some(Recorded { records, last, missed: missed + surplus });
        }
        Ok(streams)
    }
}
