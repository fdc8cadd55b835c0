//! What the passes of one round come to.

use super::calls::TreeBuilder;
use super::tally::Tally;
use super::{Failure, RunError, ending, gaps, region, rotation};
use crate::capture::Capture;
use crate::profile::{Origin, Profile, Wait};
use crate::program::Function;
use crate::request::Mode;
use crate::schedule::{Method, Round};
use statsmod_spec::events::SLEEP;

/// A profile of a round's own rows.
pub(super) struct Sheet {
    pub profile: Profile,
    pub failure: Option<Failure>,
    /// How many of the captures went into it.
    pub passes: usize,
}

impl Sheet {
    /// `earlier` passes came before the first of `captures`. Gives [`RunError::Cancelled`] if there is none.
    pub fn new(method: &Method, round: &Round, captures: &[Capture], earlier: usize) -> Result<Self, RunError> {
        let (Method { board, program, question, .. }, Round { plan, choice, .. }) = (method, round);
        let first = captures.first().ok_or(RunError::Cancelled)?;
        let mut tally = Tally::new(board, plan, &choice.events, earlier);
        let mut tree = first.tree.as_ref().map(|_| TreeBuilder::new(board, round));
        let (mut passes, mut failure) = (0, None);
        for (pass, capture) in round.passes.iter().zip(captures) {
            // A later pass that was interrupted stopped at another point than the first.
            if passes > 0 && capture.read_out.status.stop.is_none() {
                break;
            }
            (passes, failure) = (passes + 1, ending::judge(capture, method).failure);
            if !plan.rotates() {
                tally.add(&pass.batch, capture)?;
            }
            if let Some((tree, reading)) = tree.as_mut().zip(capture.tree.as_ref()) {
                tree.add(&pass.batch, reading, earlier + passes)?;
            }
        }
        let failure = failure.or((passes < round.passes.len()).then_some(Failure::Interrupted));

        let waits = waits(method, round, &tally);
        let mut profile = if plan.rotates() {
            rotation::estimate(board, round, &first.read_out)?
        } else {
            tally.into_profile(&round.rows)?
        };
        let context = round.passes[0].triggers.context;
        profile.origin = Origin { context, ..origin(method, ending::judge(first, method).exit_status) };
        (profile.overlapping, profile.waits) = (plan.overlaps(), waits);
        if !plan.sorting.by_context && round.passes[0].data.is_none() {
            profile.unnamed = gaps::in_gaps(board, &plan.passes[0], first, program, &profile);
        }
        tree.inspect(|tree| tree.add_to(&mut profile, program));
        profile.region = round.passes[0].region.map(|it| region::figures(it, question, first, program));
        if !plan.rotates() {
            choice.add_metrics_to(&mut profile);
        }
        Ok(Self { profile, failure, passes })
    }
}

fn origin(Method { board, program, question, engine, .. }: &Method, exit_status: Option<i32>) -> Origin {
    Origin {
        program: Some(program.name.clone()),
        design: Some(board.name.clone()),
        cpu: board.cpu.as_ref().map(|cpu| cpu.name.clone()),
        clock_hz: Some(board.clock_hz),
        engine: Some(*engine),
        modes: Mode::ALL.into_iter().filter(|mode| question.request.modes.contains(mode)).collect(),
        exit_status,
        ..Origin::default()
    }
}

/// The loops that only wait, if `round` counted them.
fn waits(Method { board, waits, .. }: &Method, round: &Round, tally: &Tally) -> Option<Vec<Wait>> {
    let loops = waits.as_ref().filter(|loops| loops.len() == round.plan.asides.len() && round.cut.is_none())?;
    let counts = |event: &str| tally.asides(board.event(event).filter(|it| round.choice.events.contains(it))?);
    let asleep = counts(SLEEP).unwrap_or_default().into_iter().chain(std::iter::repeat(0));
    let wait = |((it, cycles), asleep): ((&Function, u64), u64)| Wait {
        function: it.name.clone(),
        range: (it.range.start, it.range.end),
        cycles: cycles.saturating_sub(asleep),
    };
    Some(loops.iter().zip(counts("cycles")?).zip(asleep).map(wait).filter(|wait| wait.cycles > 0).collect())
}
