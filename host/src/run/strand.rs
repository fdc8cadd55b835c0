//! One hart's way from its question to its profile. The harts of a board go theirs in step, as each run of the program counts all.

use crate::assemble::{Assembly, RunError};
use crate::capture::{Capture, Progress};
use crate::pass::Pass;
use crate::profile::Profile;
use crate::program::Program;
use crate::request::Refusal;
use crate::schedule::{Purpose, Question, Round, Schedule};
use statsmod_spec::Description;

pub(super) struct Strand<'a> {
    pub schedule: Schedule<'a>,
    assembly: Assembly,
    /// The round in hand, and the captures of its first passes.
    round: Option<(Round, Vec<Capture>)>,
    /// Those of passes that shared an earlier run, on a board with several cores.
    ready: Vec<(Pass, Capture)>,
    /// How many passes were foreseen at the start.
    least: usize,
    /// The pass in hand has just been run.
    has_run: bool,
}

impl<'a> Strand<'a> {
    /// One for each hart of `board`, or why that cannot answer.
    pub fn all(question: Question, board: &'a Description, program: &'a Program) -> Result<Vec<Self>, Refusal> {
        let strand = |question: Question| {
            let own = program.of_hart(question.part.hart);
            let schedule = Schedule::of(question, board, own)?;
            let least = schedule.forecast().passes;
            Ok(Self { schedule, assembly: Assembly::default(), round: None, ready: Vec::new(), least, has_run: false })
        };
        question.for_harts(board, program)?.into_iter().map(strand).collect()
    }

    pub fn is_counted(&self) -> bool {
        !self.schedule.method.question.part.is_left_out
    }

    /// Call it before the first run.
    pub fn begin(&mut self, drifting: Option<&str>) {
        self.assembly = Assembly::new(&self.schedule, drifting);
    }

    /// Goes on as far as its captures reach, and gives the passes that it wants of the next run. With none it is done.
    pub fn advance(&mut self, cores: usize, observe: &mut (dyn FnMut(Progress) + Send)) -> Result<Vec<Pass>, RunError> {
        while self.is_counted() {
            let Some((round, captures)) = &mut self.round else {
                let Some(round) = self.schedule.next(self.assembly.findings())? else { break };
                self.assembly.warnings().iter().cloned().map(Progress::Warning).for_each(&mut *observe);
                self.round = Some((round, Vec::new()));
                continue;
            };
            let is_going_well = round.purpose == Purpose::Names || Assembly::is_going_well(&self.schedule, captures);
            let Some(pass) = round.passes.get(captures.len()).filter(|_| is_going_well) else {
                self.close(None)?;
                continue;
            };
            let is_an_aside = !pass.loads && matches!(round.purpose, Purpose::Scout | Purpose::Search | Purpose::Names);
            let place = |pass: &Pass| self.ready.iter().position(|(counted, _)| counted == pass);
            // A pass that has just been run was announced before that.
            if !is_an_aside && !self.schedule.method.question.part.is_further && !self.has_run {
                let done = self.assembly.passes();
                observe(Progress::Pass {
                    number: done + captures.len() + 1,
                    of: self.least.max(done + round.passes.len()),
                });
            }
            let Some(place) = place(pass) else {
                let wanted = round.passes[captures.len()..].iter().cloned().chain(self.schedule.foreseen());
                return Ok(wanted
                    .filter(|pass| place(pass).is_none())
                    .take(if pass.loads { cores } else { 1 })
                    .collect());
            };
            self.has_run = false;
            captures.push(self.ready.remove(place).1);
        }
        Ok(Vec::new())
    }

    /// Takes what a run gave for the passes that it `wanted`. With no capture, the run was cancelled.
    pub fn take(&mut self, wanted: Vec<Pass>, captures: Result<Vec<Capture>, RunError>) -> Result<(), RunError> {
        match captures {
            Ok(captures) if !captures.is_empty() => {
                self.has_run = true;
                self.ready.extend(wanted.into_iter().zip(captures));
                Ok(())
            }
            other => self.close(other.err()),
        }
    }

    fn close(&mut self, error: Option<RunError>) -> Result<(), RunError> {
        let Some((round, captures)) = self.round.take() else { return Ok(()) };
        self.assembly.add(&self.schedule, &round, error.map_or(Ok(captures), Err))
    }

    /// The profile of all that are counted.
    pub fn finish(all: Vec<Self>) -> Result<Profile, RunError> {
        let (mut parts, mut failures, mut idle) = (Vec::new(), Vec::new(), Vec::new());
        for Self { schedule, mut assembly, .. } in all.into_iter().filter(Self::is_counted) {
            let is_blamed = assembly.is_blamed();
            idle.push(assembly.take_idleness());
            let profile = match assembly.finish(&schedule) {
                Err(RunError::Partial(failure, profile)) => {
                    failures.push((is_blamed, failure, profile.partial.clone()));
                    *profile
                }
                result => result?,
            };
            let (harts, hart) = (schedule.method.board.harts, schedule.method.question.part.hart);
            parts.push(if harts > 1 { profile.of_hart(hart as u32) } else { profile });
        }
        if let Some(mut errors) = idle.into_iter().collect::<Option<Vec<RunError>>>() {
            return Err(errors.swap_remove(0));
        }
        // The program fails as a whole, and only one hart's account of that is to the point.
        let Some((_, failure, why)) = failures.into_iter().min_by_key(|(is_blamed, ..)| !is_blamed) else {
            return Ok(Profile::of_harts(parts));
        };
        parts.iter_mut().for_each(|part| (part.exact, part.partial) = (false, why.clone()));
        Err(RunError::Partial(failure, Box::new(Profile::of_harts(parts))))
    }
}
