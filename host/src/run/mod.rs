//! The one path from a request to a profile: schedule a round, capture its passes, assemble them, and ask for more.

mod live;
mod released;
mod strand;
mod witness;

pub use crate::assemble::{Failure, RunError};
pub use crate::capture::Progress;
pub use live::Live;
#[doc(hidden)]
pub use released::*;

use crate::capture::{self, Capture};
use crate::device::Device;
use crate::pass::Pass;
use crate::profile::Profile;
use crate::program::Program;
use crate::request::Request;
use crate::schedule::{Forecast, Question};
use statsmod_spec::Description;
use std::collections::HashSet;
use strand::Strand;
use tokio_util::sync::CancellationToken;

impl Request {
    /// Checks it against `board`, and counts the passes, without touching the board.
    pub fn forecast(&self, board: &Description, program: &Program) -> Result<Forecast, RunError> {
        let strands = Strand::all(Question::new(self, program)?, board, program)?;
        let forecasts = strands.iter().filter(|strand| strand.is_counted()).map(|strand| strand.schedule.forecast());
        Ok(forecasts.max_by_key(|forecast| forecast.passes).expect("some hart is counted"))
    }

    /// Profiles `program`. Where there is a loader it is loaded and run once for each pass, and a waveform is played as
    /// often. On any other system it must be running already, and the counts must fit one pass. There the count lasts
    /// one second unless the request says when it ends.
    ///
    /// Cancelling `cancel` ends the run with [`RunError::Partial`].
    pub async fn run(
        &self,
        device: &mut Device,
        program: &Program,
        observe: &mut (dyn FnMut(Progress) + Send),
        cancel: &CancellationToken,
    ) -> Result<Profile, RunError> {
        answer(Question::new(self, program)?, device, program, observe, cancel).await
    }
}

pub(crate) async fn answer(
    question: Question,
    device: &mut Device,
    program: &Program,
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<Profile, RunError> {
    let board = device.description().clone();
    if question.request.attach && board.can_load() {
        let soc = device.soc_status().await?;
        if !soc.running || soc.ending.is_some() {
            return Err(RunError::NotRunning(soc.ending));
        }
    }
    let reruns = question.reruns_on(&board);
    let is_attached = !reruns && !board.replays && !question.is_loaded;
    let mut strands = Strand::all(question, &board, program)?;
    let drifting = match reruns && board.soc.is_some() {
        true => capture::drifting_counter(device, program).await?,
        false => None,
    };
    if is_attached {
        witness::check(device, program).await?;
    }
    strands.iter_mut().for_each(|strand| strand.begin(drifting.as_deref()));

    // Whoever read the program has its warnings already.
    let mut told: HashSet<String> = program.warnings().iter().cloned().collect();
    let observe = &mut |news| {
        if !matches!(&news, Progress::Warning(warning) if !told.insert(warning.clone())) {
            observe(news);
        }
    };
    while run_once(device, program, &mut strands, observe, cancel).await? {}
    let result = Strand::finish(strands);
    if is_attached && matches!(result, Ok(_) | Err(RunError::Partial(..))) {
        // The counts are safe, so a link that fails now must not lose them.
        if let Err(stale @ RunError::Impossible(_)) = witness::check(device, program).await {
            return Err(stale);
        }
    }
    let warnings = match &result {
        Ok(profile) => &profile.origin.warnings[..],
        Err(RunError::Partial(_, profile)) => &profile.origin.warnings[..],
        Err(_) => &[],
    };
    warnings.iter().cloned().map(Progress::Warning).for_each(observe);
    result
}

/// Runs the program for the passes that the harts want next, and gives false if they want none.
///
/// A board with several cores counts later passes in the same run.
async fn run_once(
    device: &mut Device,
    program: &Program,
    strands: &mut [Strand<'_>],
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<bool, RunError> {
    let (cores, harts) = (device.description().cores, strands.len());
    let wanted = strands.iter_mut().map(|strand| strand.advance(cores, observe)).collect::<Result<Vec<_>, _>>()?;
    let Some(most) = wanted.iter().map(Vec::len).max().filter(|most| *most > 0) else { return Ok(false) };
    let pass = |at: usize| {
        wanted[at % harts].get(at / harts).cloned().unwrap_or_else(|| strands[at % harts].schedule.idle_pass())
    };
    let passes: Vec<Pass> = (0..most * harts).map(pass).collect();
    let mut own: Vec<Vec<Capture>> = vec![Vec::new(); harts];
    let mut error = None;
    match capture::run(device, program, &passes, observe, cancel).await {
        Ok(mut captures) => {
            // A region that has had its times on one hart has halted the others too, while the program runs on.
            for together in captures.chunks_mut(harts).filter(|all| all.iter().any(|it| it.read_out.region.done)) {
                together.iter_mut().for_each(|capture| capture.read_out.region.done = true);
            }
            captures.into_iter().enumerate().for_each(|(at, capture)| own[at % harts].push(capture));
        }
        Err(failed) => error = Some(failed.into()),
    }
    for ((strand, wanted), captures) in
        strands.iter_mut().zip(wanted).zip(own).filter(|((_, wanted), _)| !wanted.is_empty())
    {
        strand.take(wanted, error.take().map_or(Ok(captures), Err))?;
    }
    Ok(true)
}
