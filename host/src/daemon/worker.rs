//! One board: what it is doing, and the thread that takes its queue in order.

use super::job::{Current, Job};
use super::lab::Lab;
use super::rejection::{FULL_DISK, for_users};
use super::wire::{Board, BoardState, RunId, Submission};
use super::{BoardConfig, StoreError, ports};
use crate::device::{Device, DeviceError};
use crate::link::{Endpoint, EndpointError, LinkError};
use crate::toolchain::Observer;
use statsmod_spec::{Description, Design};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

/// How often a real board is greeted while it has no work, so that its state is true.
const ROUND: Duration = Duration::from_secs(1);
/// A real board that takes longer to answer is no longer shown as idle.
const PROMPTLY: Duration = Duration::from_secs(1);
/// A simulator does not go away by itself.
const SIMULATOR_ROUND: Duration = Duration::from_secs(600);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

/// Why a board could not be opened, in words for users.
pub(super) struct Trouble {
    pub why: String,
    /// Another host has its lease.
    in_use: bool,
}

impl From<String> for Trouble {
    fn from(why: String) -> Self {
        Self { why, in_use: false }
    }
}

#[derive(Default)]
pub(super) struct Status {
    /// It is never `Busy`, which `current` tells.
    state: BoardState,
    pub problem: Option<String>,
    /// What it said when it last held the design that runs without a bitfile get.
    pub description: Option<Description>,
    pub current: Option<Current>,
    /// It is known to hold [`BoardConfig::bitstream`].
    holds_own_bitstream: bool,
    /// Where its serial port is, whatever number that has.
    lasting_name: Option<PathBuf>,
}

pub(super) struct Worker {
    pub config: BoardConfig,
    status: Mutex<Status>,
    /// Its queue has grown.
    pub wake: Notify,
}

impl Worker {
    pub fn new(config: BoardConfig) -> Self {
        let simulated = || config.design.clone().unwrap_or_else(crate::toolchain::default_design).description();
        let description = (config.device == Endpoint::Sim).then(simulated);
        Self { config, status: Mutex::new(Status { description, ..Status::default() }), wake: Notify::new() }
    }

    /// Where both are locked, this comes before the store.
    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn describe(&self, queued: u32) -> Board {
        let status = self.status();
        Board {
            name: self.config.name.clone(),
            kind: match self.config.device {
                Endpoint::Sim => "sim",
                Endpoint::Serial(_) => "serial",
                Endpoint::Udp(_) => "udp",
                Endpoint::Litex(_) => "litex",
                Endpoint::Jtag(_) => "jtag",
            },
            state: if status.current.is_some() { BoardState::Busy } else { status.state },
            problem: status.problem.clone(),
            queued,
            running: status.current.as_ref().map(|current| current.id),
            time_limit_s: self.config.time_limit.as_secs(),
            takes_bitfile: self.config.loader.is_some(),
            description: status.description.clone(),
        }
    }

    /// A run has stretches of plain computing, so each board has a runtime to itself.
    pub fn start(self: &Arc<Self>, lab: Arc<Lab>, stop: CancellationToken) -> JoinHandle<()> {
        let worker = self.clone();
        tokio::task::spawn_blocking(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.expect("a runtime needs only memory");
            runtime.block_on(worker.work(&lab, &stop));
            runtime.shutdown_background();
        })
    }

    async fn work(&self, lab: &Lab, stop: &CancellationToken) {
        let round = if self.config.device == Endpoint::Sim { SIMULATOR_ROUND } else { ROUND };
        let mut retry = FIRST_RETRY;
        while !stop.is_cancelled() {
            let worked = self.take_a_turn(lab, stop).await.unwrap_or_else(|error| {
                tracing::error!(board = self.config.name, %error, "the queue cannot be read or written");
                let why =
                    if error.is_a_full_disk() { FULL_DISK } else { "the daemon's storage failed; its log says why" };
                self.set(BoardState::Offline, Some(why.into()));
                false
            });
            let is_offline = self.status().state == BoardState::Offline;
            if !worked {
                let rest = tokio::time::timeout(if is_offline { retry } else { round }, self.wake.notified());
                stop.run_until_cancelled(rest).await;
            }
            retry = if is_offline { LONGEST_RETRY.min(2 * retry) } else { FIRST_RETRY };
        }
    }

    /// Carries out the next run that can be, and says whether there was one.
    async fn take_a_turn(&self, lab: &Lab, stop: &CancellationToken) -> Result<bool, StoreError> {
        let mut next = lab.store.next(&self.config.name, false)?;
        let mut device = None;
        if next.as_ref().is_none_or(|(_, request)| request.bitfile.is_none()) {
            device = stop.run_until_cancelled(self.reach()).await.flatten();
            if device.is_none() {
                // A blank FPGA does not answer, and a run that programs it need not wait behind those that cannot.
                next = lab.store.next(&self.config.name, true)?.filter(|_| !stop.is_cancelled());
            }
        }
        let worked = next.is_some();
        if let Some((id, request)) = next {
            self.carry_out(lab, id, &request, &mut device, stop).await?;
        }
        if let Some(device) = device {
            // A lease that is not given up lapses by itself.
            let _ = device.close().await;
        }
        Ok(worked)
    }

    async fn carry_out(
        &self,
        lab: &Lab,
        id: RunId,
        request: &Submission,
        device: &mut Option<Device>,
        stop: &CancellationToken,
    ) -> Result<(), StoreError> {
        let cancel = stop.child_token();
        {
            // Whoever cancels holds this lock too, and so finds the run either queued or current.
            let mut status = self.status();
            if !lab.store.begin(id)? {
                return Ok(());
            }
            status.current = Some(Current::new(id, cancel.clone()));
        }
        let saved = Job { lab, worker: self, id, request, cancel }.carry_out(device, stop).await;
        self.status().current = None;
        lab.ended.notify_waiters();
        saved
    }

    /// Opens the board as runs without a bitfile get it, and notes how that went.
    async fn reach(&self) -> Option<Device> {
        let mut opened = tokio::select! {
            opened = self.connect() => opened,
            never = self.doubt() => match never {},
        };
        // A board that has lost its power has lost its bitstream too. One that is in use must be left alone.
        let is_ready = match &opened {
            Ok(_) => self.status().holds_own_bitstream,
            Err(trouble) => trouble.in_use,
        };
        if let Some(bitstream) = self.config.bitstream.as_ref().filter(|_| !is_ready) {
            if let Ok(device) = opened {
                let _ = device.close().await;
            }
            opened = self.load(bitstream).await;
            self.status().holds_own_bitstream = opened.is_ok();
        }
        match opened {
            Ok(device) => {
                self.status().description = Some(device.description().clone());
                if let Endpoint::Serial(port) = &self.config.device
                    && let Some(name) = ports::lasting_name(Path::new(port))
                {
                    self.status().lasting_name.get_or_insert(name);
                }
                self.set(BoardState::Idle, None);
                Some(device)
            }
            Err(trouble) => {
                self.set(BoardState::Offline, Some(trouble.why));
                None
            }
        }
    }

    /// A dead board takes seconds to prove so, and must not look well meanwhile.
    async fn doubt(&self) -> std::convert::Infallible {
        tokio::time::sleep(PROMPTLY).await;
        if self.config.device != Endpoint::Sim && self.status().state == BoardState::Idle {
            self.set(BoardState::Starting, Some("it is slow to answer".into()));
        }
        std::future::pending().await
    }

    /// Notes that a run has lost the board.
    pub fn lose(&self, why: &str) {
        self.set(BoardState::Offline, Some(why.into()));
    }

    /// Where it is now. A serial port that has gone, or is now another adapter's, is looked for under its lasting name.
    fn endpoint(&self) -> Endpoint {
        let Endpoint::Serial(port) = &self.config.device else { return self.config.device.clone() };
        match self.status().lasting_name.as_ref().filter(|name| ports::has_moved(Path::new(port), name)) {
            Some(name) => Endpoint::Serial(name.to_string_lossy().into()),
            None => self.config.device.clone(),
        }
    }

    /// Programs the FPGA, and opens what that makes of it.
    pub async fn load(&self, bitstream: &Path) -> Result<Device, Trouble> {
        let loader = self.config.loader.as_ref().ok_or("the board no longer takes bitfiles".to_owned())?;
        self.status().holds_own_bitstream = false;
        let loaded = tokio::time::timeout(self.config.time_limit, loader.load(bitstream)).await;
        let loaded = loaded.map_err(|_| "openFPGALoader did not end within the board's time limit".to_owned())?;
        loaded.map_err(|error| for_users(&error))?;
        self.connect().await
    }

    async fn connect(&self) -> Result<Device, Trouble> {
        self.open(self.config.design.as_ref(), &|step| self.set(BoardState::Starting, Some(step.into()))).await
    }

    /// A simulator runs `design`.
    pub async fn open(&self, design: Option<&Design>, observe: Observer<'_>) -> Result<Device, Trouble> {
        let link = self.endpoint().connect(design, self.config.baud, observe).await.map_err(|error| match error {
            EndpointError::Flow(error) => for_users(&error),
            EndpointError::Link(error) => error.to_string(),
        })?;
        Device::open(link).await.map_err(|error| Trouble {
            in_use: matches!(error, DeviceError::Link(LinkError::InUse(_))),
            why: error.to_string(),
        })
    }

    fn set(&self, state: BoardState, problem: Option<String>) {
        let mut status = self.status();
        if (status.state, &status.problem) != (state, &problem) {
            tracing::info!(board = self.config.name, ?state, problem, "a board's state changed");
        }
        (status.state, status.problem) = (state, problem);
    }
}
