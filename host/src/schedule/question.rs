//! A request whose names have been looked up in a program.

use crate::pass::{Bounds, Region, Sampling, Triggers};
use crate::program::{Function, Program, names_in};
use crate::request::{By, DEFAULT_MAX_CYCLES, MOST_CYCLES, Refusal, Request};
use statsmod_spec::{Address, Cycles, Description};
use std::num::NonZeroU32;

/// Its fields take the place of the request's names.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub request: Request,
    /// They may overlap. A profile by context has them only if it needs them.
    pub functions: Vec<Function>,
    pub follow: Vec<Function>,
    pub from: Option<Address>,
    pub until: Option<Address>,
    pub region: Option<Region>,
    /// See [`Pass::clones`](crate::pass::Pass::clones).
    pub clones: Vec<Address>,
    pub part: Part,
    /// It attaches to a program that this host has just loaded, so that need not be checked.
    pub is_loaded: bool,
}

/// What one hart has to do with the count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Part {
    pub hart: usize,
    /// It only starts or stops the others.
    pub is_left_out: bool,
    /// Another starts it.
    pub follows: bool,
    /// Another is counted before it, and reads the console.
    pub is_further: bool,
    /// Others are counted too, so the region or the mode need never run on this one.
    pub may_be_idle: bool,
}

/// `request` without the names that only other harts' programs have, and whether that leaves `own` nothing to count.
fn narrowed(request: &Request, own: &Program, all: &Program) -> (Request, bool) {
    let is_elsewhere = |has: &dyn Fn(&Program) -> bool| !has(own) && all.with_others().any(has);
    let place = |place: &Option<String>| place.clone().filter(|name| !is_elsewhere(&|it| it.locate(name).is_ok()));
    let patterns = |patterns: &[String]| -> Vec<String> {
        let is_known = |it: &Program, pattern: &str| it.select(&[pattern.into()], &[]).is_ok();
        let split = |whole: &String| match all.with_others().any(|it| is_known(it, whole)) {
            true => vec![whole.clone()],
            false => names_in(whole).into_iter().map(String::from).collect(),
        };
        patterns.iter().flat_map(split).filter(|pattern| !is_elsewhere(&|it| is_known(it, pattern))).collect()
    };
    if all.with_others().count() == 1 {
        return (request.clone(), false);
    }
    let (from, until, inside) = (place(&request.from), place(&request.until), place(&request.inside));
    let (functions, follow) = (patterns(&request.functions), patterns(&request.follow));
    let names = Request { from, until, inside, functions, follow, ..request.clone() };
    let lacks_region = names.inside != request.inside
        || request.repeats() && request.inside.is_none() && (names.from.is_none() || names.until.is_none());
    let is_empty = lacks_region || names.takes_all() && !request.takes_all();
    (names, is_empty)
}

impl Question {
    pub fn new(request: &Request, program: &Program) -> Result<Self, Refusal> {
        Self::among(request, program, program)
    }

    /// For `program`, which is that of one of the harts of `all`.
    fn among(asked: &Request, program: &Program, all: &Program) -> Result<Self, Refusal> {
        asked.check()?;
        let (request, is_left_out) = &narrowed(asked, program, all);
        let needs_functions =
            request.by != By::Context || !request.takes_all() || request.calls || request.annotate || request.coverage;
        let ranges = if request.by == By::Data { &[][..] } else { &request.ranges };
        let functions = if needs_functions { program.select(&request.functions, ranges)? } else { Vec::new() };
        let follow = if request.follow.is_empty() { Vec::new() } else { program.select(&request.follow, &[])? };
        let locate = |place: &Option<String>| place.as_deref().map(|place| program.locate(place)).transpose();
        let (mut from, mut until, skip) = (locate(&request.from)?, locate(&request.until)?, request.skip.unwrap_or(0));
        let entries = request.inside.as_deref().map(|name| program.entries(name)).transpose()?.unwrap_or_default();
        let region = match (entries.first().copied(), from.zip(until).filter(|_| request.repeats())) {
            (Some(entry), _) => Some(Region { bounds: Bounds::Inside(entry), skip, times: request.times }),
            (None, Some((start, end))) => {
                (from, until) = (None, None);
                let times = request.times.or((!request.every).then_some(NonZeroU32::MIN));
                Some(Region { bounds: Bounds::Between(start, end), skip, times })
            }
            (None, None) => request.markers.then_some(Region { bounds: Bounds::Markers, skip: 0, times: None }),
        };
        let clones = entries.into_iter().skip(1).collect();
        let part = Part { is_left_out: *is_left_out, ..Part::default() };
        Ok(Self { request: asked.clone(), functions, follow, from, until, region, clones, part, is_loaded: false })
    }

    /// It, which is hart 0's, for each hart of `board`.
    pub fn for_harts(self, board: &Description, program: &Program) -> Result<Vec<Self>, Refusal> {
        if board.harts == 1 {
            return Ok(vec![self]);
        }
        let Request { hart: only, trigger_hart, .. } = self.request;
        let is_other = |chosen: Option<u32>, hart: usize| chosen.is_some_and(|chosen| chosen as usize != hart);
        let of_hart = |hart: usize| {
            let own = program.of_hart(hart);
            let mut question =
                if std::ptr::eq(own, program) { self.clone() } else { Self::among(&self.request, own, program)? };
            if is_other(trigger_hart, hart)
                || question.part.is_left_out && self.request.repeats() && self.request.inside.is_none()
            {
                (question.from, question.until) = (None, None);
            }
            question.part =
                Part { hart, is_left_out: question.part.is_left_out || is_other(only, hart), ..Part::default() };
            question.region.take_if(|_| question.part.is_left_out);
            Ok(question)
        };
        let mut all = (0..board.harts).map(of_hart).collect::<Result<Vec<Self>, Refusal>>()?;
        let counted: Vec<usize> = all.iter().filter(|it| !it.part.is_left_out).map(|it| it.part.hart).collect();
        let has_start = all.iter().any(|it| it.from.is_some());
        let is_plain = !self.request.repeats() || self.request.inside.is_some();
        let is_unseen = is_plain
            && (self.request.from.is_some() != has_start
                || self.request.until.is_some() != all.iter().any(|it| it.until.is_some()));
        let is_there = |hart: &u32| (*hart as usize) < board.harts;
        if (counted.is_empty() || is_unseen) && only.iter().chain(&trigger_hart).all(is_there) {
            return Err(Refusal::BadValue(
                "that hart's program lacks a name that was given; choose another hart".into(),
            ));
        }
        for Self { part, from, .. } in &mut all {
            part.follows = has_start && from.is_none();
            (part.is_further, part.may_be_idle) = (counted.first() != Some(&part.hart), counted.len() > 1);
        }
        Ok(all)
    }

    /// The instructions that start or stop something, each with its flag.
    pub fn places(&self) -> Vec<(&'static str, Address)> {
        let of_region = match self.bounds() {
            Some(Bounds::Between(from, until)) => vec![("--from", from), ("--until", until)],
            Some(Bounds::Inside(entry)) => vec![("--inside", entry)],
            Some(Bounds::Markers) | None => Vec::new(),
        };
        let plain = [("--from", self.from), ("--until", self.until)];
        plain.into_iter().filter_map(|(flag, at)| Some((flag, at?))).chain(of_region).collect()
    }

    /// Whether each pass runs the program, or plays its waveform, from the start.
    pub fn reruns_on(&self, board: &Description) -> bool {
        board.replays || board.can_load() && !self.request.attach
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.region.map(|region| region.bounds)
    }

    pub fn is_by_context(&self) -> bool {
        self.request.by == By::Context
    }

    /// After how many clocks the count ends as a success. The user's own system has no end that we can see, so
    /// its count lasts a second.
    pub fn window(&self, board: &Description) -> Option<Cycles> {
        let exits = self.reruns_on(board) && board.loader.is_none();
        let stops = self.until.is_some() || self.request.until.is_some() && !self.request.repeats();
        let ends = exits || stops || self.request.times.is_some() || self.region.is_some_and(|it| it.times.is_some());
        match self.request.cycles {
            Some(cycles) => Some(cycles).filter(|_| self.request.max_cycles.is_none_or(|most| cycles <= most)),
            None => (!ends).then_some(Cycles(board.clock_hz)),
        }
    }

    pub fn triggers(&self, board: &Description) -> Triggers {
        // A waveform is sure to end.
        let most = if board.replays { MOST_CYCLES } else { DEFAULT_MAX_CYCLES };
        let limit = self.window(board).or(self.request.max_cycles).unwrap_or(most);
        let (limit, context) = (Some(limit.clamp(Cycles(1), MOST_CYCLES)), self.request.context);
        Triggers { from: self.from, until: self.until, limit, context }
    }

    pub fn sampling(&self) -> Option<Sampling> {
        let Request { power, sample, seed, .. } = self.request;
        (power || sample.is_some()).then(|| Sampling { power, period: sample.map_or(0, u32::from), seed })
    }
}

impl Request {
    /// Checks what can be checked with no board: its options against each other, and its names against `program`.
    pub fn check_names(&self, program: &Program) -> Result<(), Refusal> {
        Question::new(self, program).map(drop)
    }
}
