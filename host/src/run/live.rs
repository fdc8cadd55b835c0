//! Watches a running system, one window after another.

use super::{Failure, Options, RunError, scrub};
use crate::device::{Device, SocEnding};
use crate::profile::Profile;
use crate::program::Program;
use statsmod_spec::Cycles;
use std::time::Duration;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Short enough for a simulator to show its first window at once.
const SHORTEST_WINDOW: Cycles = Cycles(100_000);

/// Each window is a whole profile. The CPU runs on between two of them, uncounted.
pub struct Live {
    options: Options,
    /// How long a window and its read-out should take, if the options give no window.
    period: Option<Duration>,
}

impl Live {
    /// Loads and starts `program` if `options` would. Unless they fix the window, it follows `period`.
    pub async fn start(
        device: &mut Device,
        program: &Program,
        options: &Options,
        period: Duration,
    ) -> Result<Self, RunError> {
        let watching = Options { attach: true, window: options.window.or(Some(SHORTEST_WINDOW)), ..options.clone() };
        super::prepare(device.description(), program, &watching)?;
        if options.reruns_on(device.description()) {
            scrub::load(device, program).await?;
            device.start(program.loaded().entry).await?;
        }
        Ok(Self { options: watching, period: options.window.is_none().then_some(period) })
    }

    /// The next window, or `None` once the program has exited or `cancel` has been cancelled.
    pub async fn next(
        &mut self,
        device: &mut Device,
        program: &Program,
        cancel: &CancellationToken,
    ) -> Result<Option<Profile>, RunError> {
        let began = Instant::now();
        let profile = match super::profile(device, program, &self.options, &mut |_| {}, cancel).await {
            Err(RunError::Cancelled | RunError::Partial(Failure::Interrupted, _)) => return Ok(None),
            Err(RunError::NotRunning(Some(SocEnding::Exited(_)))) => return Ok(None),
            result => result?,
        };
        if let Some((period, window)) = self.period.zip(self.options.window) {
            let fitting = window.0 as f64 * period.div_duration_f64(began.elapsed());
            self.options.window = Some(Cycles(fitting as u64).max(SHORTEST_WINDOW));
        }
        Ok(Some(profile))
    }
}
