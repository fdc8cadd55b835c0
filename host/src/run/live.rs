//! Watches a running system, one window after another.

use super::strand::Strand;
use super::{Failure, RunError};
use crate::capture::scrub;
use crate::device::{Device, SocEnding};
use crate::profile::Profile;
use crate::program::Program;
use crate::request::Request;
use crate::schedule::Question;
use statsmod_spec::Cycles;
use std::time::Duration;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Short enough for a simulator to show its first window at once.
const SHORTEST_WINDOW: Cycles = Cycles(100_000);

async fn has_exited(device: &mut Device) -> Result<bool, RunError> {
    Ok(device.description().can_load() && matches!(device.soc_status().await?.ending, Some(SocEnding::Exited(_))))
}

/// Each window is a whole profile. The CPU runs on between two of them, uncounted.
pub struct Live {
    question: Question,
    /// How long a window and its read-out should take, if the request gives no window.
    period: Option<Duration>,
}

impl Live {
    /// Loads and starts `program` if `request` would. Unless its `cycles` fix the window, that follows `period`.
    pub async fn watch(
        device: &mut Device,
        program: &Program,
        request: &Request,
        period: Duration,
    ) -> Result<Self, RunError> {
        Self::begin(Question::new(request, program)?, device, program, period).await
    }

    pub(super) async fn begin(
        mut question: Question,
        device: &mut Device,
        program: &Program,
        period: Duration,
    ) -> Result<Self, RunError> {
        if device.description().replays {
            return Err(RunError::Impossible("a waveform has no present to watch; profile it with --interval".into()));
        }
        let (loads, period) =
            (question.reruns_on(device.description()), question.request.cycles.is_none().then_some(period));
        (question.request.attach, question.is_loaded) = (true, loads);
        question.request.cycles.get_or_insert(SHORTEST_WINDOW);
        Strand::all(question.clone(), device.description(), program)?;
        if loads {
            scrub::load(device, program).await?;
            device.start_program(program).await?;
        }
        Ok(Self { question, period })
    }

    /// The next window, or `None` once the program has exited or `cancel` has been cancelled.
    pub async fn next(
        &mut self,
        device: &mut Device,
        program: &Program,
        cancel: &CancellationToken,
    ) -> Result<Option<Profile>, RunError> {
        let began = Instant::now();
        let profile = match super::answer(self.question.clone(), device, program, &mut |_| {}, cancel).await {
            Err(RunError::Cancelled | RunError::Partial(Failure::Interrupted, _)) => return Ok(None),
            Err(RunError::NotRunning(Some(SocEnding::Exited(_)))) => return Ok(None),
            // It may have exited just before the count began.
            Err(RunError::Impossible(_)) if has_exited(device).await? => return Ok(None),
            result => result?,
        };
        if let Some((period, window)) = self.period.zip(self.question.request.cycles) {
            let fitting = window.0 as f64 * period.div_duration_f64(began.elapsed());
            self.question.request.cycles = Some(Cycles(fitting as u64).max(SHORTEST_WINDOW));
        }
        Ok(Some(profile))
    }
}
