//! One run on its board, from its bitfile to its stored ending.

use super::StoreError;
use super::lab::Lab;
use super::rejection::{FULL_DISK, for_users};
use super::store::Ending;
use super::wire::{RunId, RunProgress, RunState, Submission, Upload, WaveformFiles};
use super::worker::Worker;
use crate::device::{Device, DeviceError};
use crate::profile::Profile;
use crate::program::Program;
use crate::request::in_keys;
use crate::run::{Failure, Progress, RunError};
use crate::structure;
use crate::wave::WaveError;
use futures_util::FutureExt;
use statsmod_spec::Design;
use std::fs::File;
use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::time::Duration;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub(super) const DAEMON_STOPPED: &str = "the daemon stopped during this run; run it again";
/// A run that has been told to stop has this long to read its counts out.
const GRACE: Duration = Duration::from_secs(15);
const LONGEST_CONSOLE: usize = 4 << 20;
const MOST_WARNINGS: usize = 200;
/// openFPGALoader goes by the ending. Its other formats are scripts for the cable, or are written to flash.
const BITFILE_ENDINGS: [&str; 4] = ["bit", "bin", "fs", "rbf"];

/// Our own spelling of the ending of a bitfile's name, if it is one that may be loaded.
pub(super) fn bitfile_ending(upload: &Upload) -> Result<&'static str, String> {
    let given = upload.name.rsplit('.').next().unwrap_or_default();
    let known = BITFILE_ENDINGS.into_iter().find(|ending| ending.eq_ignore_ascii_case(given));
    known.ok_or(format!("{} is not a bitfile; give a .{} file", upload.name, BITFILE_ENDINGS.join(" or .")))
}

/// What others may see of the run in hand, and do to it.
pub(super) struct Current {
    pub id: RunId,
    progress: RunProgress,
    pub warnings: Vec<String>,
    cancel: CancellationToken,
    /// Why it was told to stop. With no reason, the daemon is stopping.
    reason: Option<(RunState, String)>,
}

impl Current {
    pub fn new(id: RunId, cancel: CancellationToken) -> Self {
        let progress = RunProgress { step: "Reading the program".into(), ..RunProgress::default() };
        Self { id, progress, warnings: Vec::new(), cancel, reason: None }
    }

    pub fn progress(&self) -> RunProgress {
        RunProgress { stopping: self.cancel.is_cancelled(), ..self.progress.clone() }
    }

    pub fn stop(&mut self, state: RunState, why: String) {
        self.reason.get_or_insert((state, why));
        self.cancel.cancel();
    }

    fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => self.warnings.push("further warnings are left out".into()),
            _ => {}
        }
    }
}

/// What a run came to.
enum Outcome {
    Whole(Profile),
    Failed(String, Option<Profile>),
    Stopped(Option<Profile>),
}

pub(super) struct Job<'a> {
    pub lab: &'a Lab,
    pub worker: &'a Worker,
    pub id: RunId,
    pub request: &'a Submission,
    pub cancel: CancellationToken,
}

impl Job<'_> {
    /// `device` is open already, unless the run brings a bitfile. `stop` is the daemon's own.
    pub async fn carry_out(&self, device: &mut Option<Device>, stop: &CancellationToken) -> Result<(), StoreError> {
        tracing::info!(run = self.id.0, board = self.worker.config.name, "a run began");
        let outcome = tokio::select! {
            // One program that trips a fault in statsmod must not take the board from everyone.
            outcome = AssertUnwindSafe(self.count(device)).catch_unwind() => outcome
                .unwrap_or_else(|_| Err("statsmod itself failed; the daemon's log says where".into()))
                .unwrap_or_else(|why| Outcome::Failed(why, None)),
            () = self.watch_the_clock() => Outcome::Stopped(None),
        };
        let mut ending = self.ending(outcome);
        let mut stored = self.lab.store.end(self.id, &ending);
        // The counts are not thrown away for want of room, unless the daemon stops.
        while stored.as_ref().is_err_and(StoreError::is_a_full_disk) && !stop.is_cancelled() {
            self.current(|current| current.progress = RunProgress { step: FULL_DISK.into(), ..Default::default() });
            sleep(Duration::from_secs(1)).await;
            stored = self.lab.store.end(self.id, &ending);
        }
        if let Err(error) = stored {
            tracing::error!(run = self.id.0, %error, "a run's result cannot be stored");
            let error = Some("the daemon could not store the result; its log says why".into());
            ending = Ending { state: RunState::Failed, error, profile: None, ..ending };
            self.lab.store.end(self.id, &ending)?;
        }
        tracing::info!(run = self.id.0, state = ?ending.state, error = ending.error, "a run ended");
        Ok(())
    }

    fn current<T>(&self, change: impl FnOnce(&mut Current) -> T) -> T {
        change(self.worker.status().current.as_mut().expect("a job is its worker's current run"))
    }

    async fn watch_the_clock(&self) {
        let limit = self.worker.config.time_limit;
        if timeout(limit, self.cancel.cancelled()).await.is_err() {
            let why = format!("the run reached its board's time limit of {} s; count for less time", limit.as_secs());
            self.current(|current| current.stop(RunState::TimedOut, why));
        }
        sleep(GRACE).await;
    }

    fn ending(&self, outcome: Outcome) -> Ending {
        let (state, error, mut profile) = match outcome {
            Outcome::Whole(profile) => (RunState::Done, None, Some(profile)),
            Outcome::Failed(why, profile) => (RunState::Failed, Some(in_keys(&why)), profile),
            Outcome::Stopped(profile) => {
                let reason = self.current(|current| current.reason.take());
                let (state, why) = reason.unwrap_or((RunState::Interrupted, DAEMON_STOPPED.into()));
                (state, Some(why), profile)
            }
        };
        let mut warnings = self.current(|current| current.warnings.clone());
        if let Some(profile) = &mut profile {
            let uploads = self.request.sources.iter().filter_map(|id| self.lab.store.upload(id).ok());
            let given: Vec<_> = uploads.map(|it| (it.name.clone(), self.lab.store.upload_path(&it))).collect();
            let by_name = |text: String| {
                given.iter().fold(text, |text, (name, path)| text.replace(&*path.to_string_lossy(), name))
            };
            let of_text: Vec<String> = structure::attach_given_text(profile, &given).into_iter().map(by_name).collect();
            profile.add_warnings(of_text.clone());
            warnings.extend(of_text);
        }
        Ending { state, error, warnings, profile }
    }

    async fn count(&self, device: &mut Option<Device>) -> Result<Outcome, String> {
        if let Some(bitfile) = &self.request.bitfile {
            *device = self.cancel.run_until_cancelled(self.load(bitfile)).await.transpose()?;
        }
        if let Some(files) = &self.request.waveform {
            *device = self.cancel.run_until_cancelled(self.play(files)).await.transpose()?;
        }
        let Some(device) = device else { return Ok(Outcome::Stopped(None)) };
        let turn = self.lab.workroom.acquire().await;
        let program = self.lab.program(self.request, Some(device.description())).map_err(|why| why.to_string())?;
        drop(turn);
        let pick = self.lab.pick(self.request, &program).map_err(|why| why.to_string())?;
        if let Some(pick) = pick.filter(|pick| pick.design.name != device.description().name) {
            let Some(picked) = self.cancel.run_until_cancelled(self.simulate(&pick.design)).await else {
                return Ok(Outcome::Stopped(None));
            };
            *device = picked?;
        }
        self.current(|current| program.warnings().iter().for_each(|warning| current.warn(warning.clone())));
        let mut console = Console::create(self)?;
        let mut observe = |news| self.note(&program, &mut console, news);
        Ok(match self.request.options.run(device, &program, &mut observe, &self.cancel).await {
            Ok(profile) => Outcome::Whole(profile),
            Err(RunError::Partial(Failure::Interrupted, profile)) => Outcome::Stopped(Some(*profile)),
            Err(RunError::Partial(failure, profile)) => Outcome::Failed(failure.to_string(), Some(*profile)),
            Err(RunError::Cancelled) => Outcome::Stopped(None),
            Err(RunError::Device(error @ DeviceError::Link(_))) => {
                self.worker.lose(&error.to_string());
                Outcome::Failed(error.to_string(), None)
            }
            Err(error) => Outcome::Failed(error.to_string(), None),
        })
    }

    async fn load(&self, bitfile: &str) -> Result<Device, String> {
        self.current(|current| current.progress.step = "Loading the bitfile".into());
        let upload = self.lab.store.upload(bitfile).map_err(|error| error.to_string())?;
        let ending = format!(".{}", bitfile_ending(&upload)?);
        let copy = tempfile::Builder::new().prefix("statsmod-").suffix(&ending).tempfile();
        let copy = copy.and_then(|copy| std::fs::copy(self.lab.store.upload_path(&upload), &copy).map(|_| copy));
        let copy = copy.map_err(|error| format!("cannot copy the bitfile: {}", error.kind()))?;
        self.worker.load(copy.path()).await.map_err(|trouble| trouble.why)
    }

    async fn simulate(&self, design: &Design) -> Result<Device, String> {
        let observe = |step: &str| self.current(|current| current.progress.step = format!("{}: {step}", design.name));
        self.worker.open(Some(design), &observe).await.map_err(|trouble| trouble.why)
    }

    async fn play(&self, files: &WaveformFiles) -> Result<Device, String> {
        let waveform = self.lab.waveform(files).map_err(|why| why.to_string())?;
        let observe = |step: &str| self.current(|current| current.progress.step = step.into());
        let player = waveform.start(&observe).await.map_err(|error| match error {
            WaveError::Tool(error) => for_users(&error),
            other => other.to_string(),
        })?;
        Device::playing(player).await.map_err(|error| error.to_string())
    }

    fn note(&self, program: &Program, console: &mut Console, news: Progress) {
        self.current(|current| match news {
            Progress::Pass { number: pass, of: passes } => {
                current.progress =
                    RunProgress { step: "Loading the program".into(), pass, passes, ..Default::default() };
            }
            Progress::Running { elapsed, pc } => {
                let (step, place) = ("Running".into(), program.place(pc));
                current.progress = RunProgress { step, cycles: elapsed.0, place, ..current.progress };
            }
            Progress::Console(bytes) => console.append(&bytes).into_iter().for_each(|why| current.warn(why)),
            Progress::Warning(warning) => current.warn(warning),
        });
    }
}

/// The file that keeps what the program prints, until that is too much.
struct Console {
    file: Option<File>,
    room: usize,
}

impl Console {
    fn create(job: &Job) -> Result<Self, String> {
        let file = File::create(job.lab.store.console_path(job.id));
        Ok(Self {
            file: Some(file.map_err(|error| format!("cannot keep the console: {error}"))?),
            room: LONGEST_CONSOLE,
        })
    }

    /// Gives a warning, once, when it keeps no more.
    fn append(&mut self, bytes: &[u8]) -> Option<String> {
        let kept = &bytes[..bytes.len().min(self.room)];
        self.room -= kept.len();
        let warning = match self.file.as_mut()?.write_all(kept) {
            Err(error) => format!("the rest of the console is not kept: {error}"),
            Ok(()) if kept.len() < bytes.len() => format!("only {} MiB of the console is kept", LONGEST_CONSOLE >> 20),
            Ok(()) => return None,
        };
        self.file = None;
        Some(warning)
    }
}
