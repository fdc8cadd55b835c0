//! Turns captures into a profile, and refuses any that contradict each other. It touches no board.

mod calls;
mod data;
mod ending;
mod error;
mod gaps;
mod pieces;
mod playback;
mod realtime;
mod region;
mod rotation;
mod sheet;
mod tally;
mod tasks;
#[cfg(test)]
mod tests;
mod timeline;
mod warnings;

pub use error::{Failure, RunError};

use crate::capture::{Capture, Recorded, Samples};
use crate::device::TaskReading;
use crate::energy;
use crate::pass::{Bounds, Recording, Region};
use crate::profile::{By, ContextMode, FORMAT, Profile, Row, StoredRequest};
use crate::schedule::{Findings, Method, Purpose, Round, Schedule};
use crate::structure::{Cut, inlined_in};
use sheet::Sheet;
use std::collections::HashMap;
use std::sync::Arc;

/// A profile in the making. Give it each round of one [`Schedule`], in order.
#[derive(Default)]
pub struct Assembly {
    findings: Findings,
    failure: Option<Failure>,
    /// Why a waveform's counts may be wrong.
    doubt: Option<String>,
    passes: usize,
    /// Those of them that only looked for tasks and their names.
    asides: usize,
    warnings: Vec<String>,
    /// The program reads a counter that the board cannot reset.
    drifts: bool,
    /// The rows hold counts from before a reset marker, and the pool's records do not.
    predates_a_reset: bool,
    dumps: Option<(Recording, Recorded)>,
    /// One for each pass of the last round that recorded them.
    intervals: Vec<(Recording, Recorded)>,
    samples: Option<Samples>,
    /// What the rows' first pass saw of tasks, and its journal.
    tasks: Option<(TaskReading, Vec<u64>)>,
    /// On one hart of several, why nothing was counted.
    idle: Option<RunError>,
    /// The SoC says that this hart ended the program.
    is_blamed: bool,
    /// A cut, and the counts of its pieces.
    pieces: Option<(Arc<Cut>, Profile)>,
    /// The misses of single cache lines.
    cache_lines: Option<Profile>,
}

impl Assembly {
    /// `drifting` is from [`drifting_counter`](crate::capture::drifting_counter).
    pub fn new(schedule: &Schedule, drifting: Option<&str>) -> Self {
        let cure = if schedule.method.board.revision == 0 { "; build the bitstream again" } else { "" };
        let drift = drifting.map(|counter| {
            format!("the program reads `{counter}`, which this board cannot reset, so its counts may not be repeatable{cure}")
        });
        Self {
            drifts: drift.is_some(),
            warnings: drift.into_iter().chain(schedule.warnings()).collect(),
            ..Self::default()
        }
    }

    /// What [`Schedule::next`] needs to know.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// How often the program has run.
    pub fn passes(&self) -> usize {
        self.passes
    }

    /// Why nothing was counted, if that is no error by itself because other harts are counted too.
    pub(crate) fn take_idleness(&mut self) -> Option<RunError> {
        self.idle.take()
    }

    /// Whether a failure of the program is this hart's.
    pub(crate) fn is_blamed(&self) -> bool {
        self.is_blamed
    }

    /// Those so far.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether a round whose passes have given `captures` so far is worth its next.
    pub fn is_going_well(schedule: &Schedule, captures: &[Capture]) -> bool {
        captures.first().zip(captures.last()).is_none_or(|(first, last)| {
            let repeats = first.read_out.status.elapsed == last.read_out.status.elapsed;
            repeats
                && (schedule.method.question.part.may_be_idle || ending::counted_any(last, &schedule.method))
                && ending::judge(last, &schedule.method).failure.is_none()
        })
    }

    /// Takes the captures of `round`: one for each pass, or fewer if it was given up. If they are an error, or contradict
    /// each other, only a round that adds detail leaves the profile standing.
    pub fn add(
        &mut self,
        schedule: &Schedule,
        round: &Round,
        captures: Result<Vec<Capture>, RunError>,
    ) -> Result<(), RunError> {
        let is_first = self.passes == self.asides || round.purpose == Purpose::RowsInAnyMode;
        let method = &schedule.method;
        let mut trees = captures.iter().flatten().filter_map(|capture| capture.tree.as_ref());
        self.findings.out_of_paths |= trees.any(|tree| tree.full);
        let added = captures.and_then(|captures| match round.purpose {
            Purpose::Search | Purpose::Names => self.add_aside(method, round, &captures),
            Purpose::Scout => self.add_scout(method, round, &captures),
            Purpose::Rows | Purpose::RowsInAnyMode | Purpose::RowsAfterResets => {
                self.add_rows(method, round, captures, is_first)
            }
            Purpose::Dumps | Purpose::Intervals => self.add_recording(round, captures),
            Purpose::Depths | Purpose::Deeper | Purpose::Variables | Purpose::CacheLines => {
                self.add_data(schedule, round, &captures)
            }
            Purpose::Trail => self.add_trail(round, captures),
            _ => self.add_more(method, round, &captures),
        });
        match (added, round.purpose) {
            (Err(_), Purpose::Gaps) => self.findings.failed = true,
            (Err(RunError::Cancelled), _) if !is_first => self.fail(Failure::Interrupted),
            (Err(error), Purpose::Pieces) if !method.question.request.by.cuts_functions() => self.lose_lines(&error),
            (added, _) => added?,
        }
        Ok(())
    }

    fn fail(&mut self, failure: Failure) {
        (self.findings.failed, self.findings.interrupted) = (true, failure == Failure::Interrupted);
        self.failure = Some(failure);
    }

    /// The functions' counts stand, whatever becomes of their annotation.
    fn lose_lines(&mut self, error: &RunError) {
        self.warnings.push(format!("the lines are not counted: {error}"));
    }

    fn add_aside(&mut self, method: &Method, round: &Round, captures: &[Capture]) -> Result<(), RunError> {
        if captures.len() < round.passes.len() || captures.iter().any(|it| it.read_out.status.stop.is_none()) {
            return Err(RunError::Cancelled);
        }
        for (pass, capture) in round.passes.iter().zip(captures) {
            match capture.tasks.as_ref().filter(|_| round.purpose == Purpose::Search) {
                Some(reading) => tasks::enrol(&mut self.findings.roster, reading),
                None => tasks::remember(&mut self.findings.roster, method, pass, capture),
            }
            (self.passes, self.asides) = (self.passes + usize::from(pass.loads), self.asides + usize::from(pass.loads));
        }
        Ok(())
    }

    fn add_scout(&mut self, method: &Method, round: &Round, captures: &[Capture]) -> Result<(), RunError> {
        let sheet = Sheet::new(method, round, captures, 0)?;
        self.findings.profile = Some(sheet.profile);
        if sheet.failure == Some(Failure::Interrupted) { Err(RunError::Cancelled) } else { Ok(()) }
    }

    fn add_rows(
        &mut self,
        method: &Method,
        round: &Round,
        mut captures: Vec<Capture>,
        is_first: bool,
    ) -> Result<(), RunError> {
        let (first, request) = (captures.first().ok_or(RunError::Cancelled)?, &method.question.request);
        if let Some(playback) = first.playback.as_ref().filter(|_| round.purpose == Purpose::Rows) {
            let (doubt, warnings) = playback::judge(playback, &first.read_out.status, method)?;
            self.doubt = doubt;
            self.warnings.extend(warnings);
        }
        let (verdict, seen) = (ending::judge(first, method), first.read_out.region);
        let part = method.question.part;
        self.is_blamed = first.read_out.soc.is_some_and(|soc| soc.hart == part.hart);
        if is_first && !ending::counted_any(first, method) && part.may_be_idle {
            self.idle = Some(ending::nothing_counted(first, verdict.failure.clone(), method));
        } else if is_first && !ending::counted_any(first, method) {
            // A function that never runs in these modes is asked for the time that they take from it.
            let is_a_function =
                matches!(method.question.region, Some(Region { bounds: Bounds::Inside(_), skip: 0, .. }));
            let may_look_again =
                round.purpose == Purpose::Rows && method.reruns() && first.read_out.status.stop.is_some();
            if !(is_a_function && !request.modes.is_empty() && may_look_again) {
                return Err(ending::nothing_counted(first, verdict.failure, method));
            }
            (self.findings.never_opened, self.passes) = (true, self.asides + 1);
            return Ok(());
        }
        let Sheet { mut profile, failure, passes } = Sheet::new(method, round, &captures, self.passes)?;
        if !request.modes.is_empty() && failure.is_none() && profile.total.get("cycles") == Some(&0) {
            let never_ran = RunError::Impossible("nothing was counted, because that mode never ran".into());
            self.idle = Some(if part.may_be_idle { never_ran } else { return Err(never_ran) });
        }
        if is_first {
            self.warnings.extend(verdict.warnings.into_iter().chain(warnings::of_contexts(method, &profile)));
            self.findings.late_resets = seen.reset_late.then_some(seen.resets);
        }
        self.predates_a_reset = is_first && seen.reset_late;
        if let Some(cut) = &round.cut {
            let pieces = profile;
            profile = cut.by_function(&pieces);
            profile.derive_metrics();
            self.pieces = Some((cut.clone(), pieces));
        }
        if method.data_in_place() {
            self.findings.variables = Some(profile.clone());
        }
        (self.findings.profile, self.passes) = (Some(profile), self.passes + passes);
        failure.into_iter().for_each(|failure| self.fail(failure));
        let Capture { streams: first, tasks: reading, .. } = captures.swap_remove(0);
        reading.iter().for_each(|reading| tasks::enrol(&mut self.findings.roster, reading));
        self.tasks = reading.map(|reading| (reading, first.journal));
        self.samples = first.samples;
        self.keep(round, [first.recorded]);
        Ok(())
    }

    fn add_recording(&mut self, round: &Round, captures: Vec<Capture>) -> Result<(), RunError> {
        self.passes += captures.len();
        if captures.len() < round.passes.len() || captures.iter().any(|it| it.read_out.status.stop.is_none()) {
            return Err(RunError::Cancelled);
        }
        self.keep(round, captures.into_iter().map(|capture| capture.streams.recorded));
        Ok(())
    }

    fn add_data(&mut self, schedule: &Schedule, round: &Round, captures: &[Capture]) -> Result<(), RunError> {
        let Sheet { profile: more, failure, passes } = Sheet::new(&schedule.method, round, captures, self.passes)?;
        let functions = self.findings.profile.as_ref().filter(|_| failure != Some(Failure::Interrupted));
        let functions = functions.ok_or(RunError::Cancelled)?;
        self.passes += passes;
        if matches!(round.purpose, Purpose::Depths | Purpose::Deeper) {
            let used = more.rows.iter().filter(|row| row.counts[0] > 0);
            self.findings.stack_pointers.add(used.map(|row| row.ranges[0].0.0..row.ranges[0].1.0));
            return Ok(());
        }
        data::check(schedule, functions, &more, self.passes)?;
        *if round.purpose == Purpose::Variables { &mut self.findings.variables } else { &mut self.cache_lines } =
            Some(more);
        Ok(())
    }

    fn add_trail(&mut self, round: &Round, captures: Vec<Capture>) -> Result<(), RunError> {
        let is_whole =
            captures.len() == round.passes.len() && captures.iter().all(|it| it.read_out.status.stop.is_some());
        let profile = self.findings.profile.as_mut().filter(|_| is_whole).ok_or(RunError::Cancelled)?;
        self.passes += captures.len();
        profile.trail = captures.into_iter().filter_map(|capture| capture.trail).reduce(|mut all, more| {
            all.cycles += more.cycles;
            all.bursts.extend(more.bursts);
            all
        });
        Ok(())
    }

    /// Takes what the first passes of `round` recorded.
    fn keep(&mut self, round: &Round, recorded: impl IntoIterator<Item = Option<Recorded>>) {
        let mut all: Vec<_> =
            round.passes.iter().zip(recorded).filter_map(|(pass, it)| pass.recording.clone().zip(it)).collect();
        match all.first() {
            Some((Recording { interval: Some(_), .. }, _)) => self.intervals = all,
            Some((_, dumps)) => {
                self.findings.has_dumps |= !dumps.records.is_empty();
                self.dumps = all.pop();
            }
            None => {}
        }
    }

    /// A round that counts again what the profile has, split in another way.
    fn add_more(&mut self, method: &Method, round: &Round, captures: &[Capture]) -> Result<(), RunError> {
        let Sheet { profile: more, failure, passes } = Sheet::new(method, round, captures, self.passes)?;
        let profile = self.findings.profile.as_mut().filter(|_| failure != Some(Failure::Interrupted));
        let profile = profile.ok_or(RunError::Cancelled)?;
        self.passes += passes;
        let is_narrowed = |row: &&mut Row| {
            row.mode.is_some_and(|mode| round.purpose == Purpose::Within(ContextMode { context: row.context, mode }))
        };
        let narrowed = profile.rows.iter_mut().find(is_narrowed);
        for (event, &expected) in narrowed.as_ref().map_or(&profile.total, |row| &row.counts) {
            match more.total.get(event).filter(|_| !profile.sampling.contains_key(event)) {
                Some(&found) if found != expected => {
                    return Err(RunError::PassesDisagree { pass: self.passes, what: event.clone(), expected, found });
                }
                // A program that fails ends each round after one pass, which may have had other events.
                None if round.purpose != Purpose::Gaps => return Err(RunError::Cancelled),
                _ => {}
            }
        }
        if let Some(row) = narrowed {
            for (event, count) in &mut row.counts {
                *count -= more.other[event];
                profile.other[event] += more.other[event];
            }
            profile.derive_metrics();
        } else if let Some(cut) = &round.cut {
            self.pieces = Some((cut.clone(), more));
        } else if round.purpose == Purpose::Gaps {
            profile.unnamed = gaps::in_slices(&more);
        } else {
            let mut callees: HashMap<String, Row> = more.rows.into_iter().map(|row| (row.name.clone(), row)).collect();
            for (row, callee) in profile.rows.iter_mut().filter_map(|row| callees.remove(&row.name).map(|it| (row, it)))
            {
                (row.inclusive, row.calls) = (callee.inclusive, callee.calls);
            }
            profile.calls = more.calls;
            profile.add_warnings(more.origin.warnings);
        }
        Ok(())
    }

    /// The profile. One that is not whole comes as [`RunError::Partial`].
    pub fn finish(mut self, schedule: &Schedule) -> Result<Profile, RunError> {
        let (method @ Method { board, program, question, .. }, request) =
            (&schedule.method, &schedule.method.question.request);
        let mut profile = self.findings.profile.take().ok_or(RunError::Cancelled)?;
        (profile.format, profile.passes, profile.request) = (FORMAT, self.passes, Some(StoredRequest::new(request)));
        let failure = self.failure.as_ref().and_then(|failure| Some(failure.to_string().split("; ").next()?.into()));
        profile.partial = failure.or(self.doubt.take());
        profile.origin.repeatable = (self.drifts || !method.reruns() || method.board.loader.is_some()).then_some(false);
        if self.predates_a_reset {
            self.warnings
                .push("the rows cannot be reset in this run, so they include what came before a reset marker".into());
        }
        for (recording, recorded) in self.dumps.iter().chain(&self.intervals) {
            if self.failure.is_none() && !self.predates_a_reset {
                recording.check(board, &profile, recorded)?;
            }
        }
        self.warnings.extend(self.dumps.as_ref().and_then(|dumps| timeline::add_dumps(board, &mut profile, dumps)));
        self.warnings.extend(timeline::add_intervals(board, &mut profile, &self.intervals));
        if method.atlas.is_none() && !question.part.may_be_idle {
            self.warnings.extend(warnings::of_empty_rows(method, &profile));
        }
        // `top` attaches, and should not read the debug records for each window.
        if request.by == By::Function && !request.attach {
            profile.inlined = inlined_in(program, &profile.hottest(&question.functions));
        }
        if let Some((cut, pieces)) = self.pieces.take() {
            self.warnings.extend_from_slice(cut.warnings());
            match pieces::fold(method, &cut, &pieces, &profile) {
                Err(error) if !request.by.cuts_functions() => self.lose_lines(&error),
                folded => profile = Profile { waits: profile.waits, ..folded? },
            }
        }
        if request.coverage && profile.coverage.is_none() {
            self.warnings.push(
                "there is no coverage, because the functions have no lines or were not counted to the end".into(),
            );
        }
        self.warnings.extend(data::fold(&mut profile, schedule, &self.findings, self.cache_lines.as_ref()));
        if let Some(samples) = &self.samples {
            self.warnings.extend(warnings::of_samples(samples, board, request.power));
            energy::add_samples(&mut profile, board, samples);
        }
        if let Some((reading, journal)) = &self.tasks {
            self.warnings.extend(tasks::add_to(&mut profile, schedule, &self.findings.roster, (reading, journal))?);
            profile.partial = profile.partial.take().or(tasks::abandoned(&profile, method));
            // The rows of a plain profile do not depend on the tasks.
            match tasks::doubt(reading, method) {
                Some(doubt) if request.splits_contexts() || request.inside.is_some() => {
                    profile.partial = profile.partial.or(Some(doubt))
                }
                Some(doubt) => {
                    profile.calls.iter_mut().for_each(|tree| tree.doubts.push(doubt.clone()));
                    self.warnings.push(format!("the tasks may be wrong, because {doubt}"));
                }
                None => {}
            }
        }
        self.warnings.extend(gaps::warning(
            &profile,
            request.takes_all() && !question.is_by_context() && method.atlas.is_none(),
        ));
        profile.add_warnings(program.warnings().iter().cloned().chain(self.warnings));

        let is_inexact = |event: &&String| board.estimates.contains(event) || profile.sampling.contains_key(*event);
        profile.estimated = profile.events.iter().filter(is_inexact).cloned().collect();
        let estimates = !profile.estimated.is_empty() || profile.sampled.iter().any(|it| it.readings > 0);
        let whole_tree = profile.calls.iter().all(|tree| tree.doubts.is_empty());
        profile.exact = profile.partial.is_none() && whole_tree && profile.overflowed.is_empty() && !estimates;
        match self.failure {
            Some(failure) => Err(RunError::Partial(failure, Box::new(profile))),
            None => Ok(profile),
        }
    }
}
