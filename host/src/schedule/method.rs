//! What is settled before the first pass: the counters, the events, and what can share a pass with the rows.

use super::{Choice, Plan, Question, metrics, modes, parts, recording, rotation};
use crate::atlas::Atlas;
use crate::pass::{Bounds, ModeSettings};
use crate::program::{Function, Program};
use crate::request::{By, Engine, Refusal};
use crate::rtos::Following;
use crate::structure::{Cut, has_lines, waiting_loops};
use crate::windows::Windows;
use statsmod_spec::events::SLEEP;
use statsmod_spec::{Address, Description, EventId};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Functions with more code than this are not worth analysing until it is known which of them run.
const SMALL: u64 = 64 << 10;

pub(crate) struct Method<'a> {
    pub board: &'a Description,
    pub program: &'a Program,
    pub question: Question,
    pub following: Following,
    pub engine: Engine,
    pub choice: Choice,
    /// For rows that are addresses. A profile by context has other modes in its [`Method::plan`].
    pub modes: ModeSettings,
    /// That of the rows, were they whole functions.
    pub plan: Plan,
    /// The pieces to cut functions into.
    pub finer: Option<By>,
    /// Those of all the functions, unless it is better to learn first which of them run.
    pub cut: Option<Arc<Cut>>,
    /// The names of data addresses, if those are the rows.
    pub atlas: Option<Atlas>,
    pub windows: Windows,
    /// The loops that only wait, if [`Method::plan`] counts them aside.
    pub waits: Option<Vec<Function>>,
}

pub(super) fn ranges(rows: &[Function]) -> Vec<Range<Address>> {
    rows.iter().map(|row| row.range.clone()).collect()
}

fn windows(
    question: &Question,
    board: &Description,
    program: &Program,
    atlas: Option<&Atlas>,
) -> Result<Windows, Refusal> {
    if !board.wide {
        return Ok(Windows::default());
    }
    let places = question.places().into_iter().map(|(_, at)| at).chain(question.clones.iter().copied());
    let needed: Vec<Range<Address>> = (ranges(&question.functions).into_iter().chain(ranges(&question.follow)))
        .chain(places.map(|at| at..Address(at.0 + 1)))
        .chain(atlas.iter().flat_map(|atlas| atlas.named()))
        .collect();
    Windows::covering(&needed, &[ranges(program.functions()), board.ram()].concat()).ok_or_else(|| {
        let cure = "pick fewer with --functions or --range, and give each symbol its size";
        Refusal::lacks("the room for all these addresses, as every design has four windows of 1 GiB", cure)
    })
}

impl<'a> Method<'a> {
    pub fn new(question: Question, board: &'a Description, program: &'a Program) -> Result<Self, Refusal> {
        let following = Following::new(&question.request, board, program)?;
        parts::check(&question, &following, board, program)?;
        let (request, by_context) = (&question.request, question.is_by_context());
        let engine = request.engine.unwrap_or(if board.table.is_some() { Engine::Table } else { Engine::Pool });
        let choice = metrics::choose_for(&question, board, program)?;
        let of_rows = modes::choose(&question, board, program, by_context)?;
        let has_code = !question.functions.is_empty() || !question.follow.is_empty();
        let modes =
            if by_context && has_code { modes::choose(&question, board, program, false)? } else { of_rows.clone() };
        let atlas =
            (request.by == By::Data).then(|| Atlas::new(request, board, program, question.part.hart)).transpose()?;
        if request.coverage {
            Cut::new(program, &[], By::Line, board.pc_align).map_err(Refusal::BadValue)?;
        }
        let annotation = || if has_lines(program) { By::Line } else { By::Block };
        let finer = Some(request.by)
            .filter(|by| by.cuts_functions())
            .or_else(|| (request.annotate || request.coverage).then(annotation));

        // Whatever is worked out from the rows needs whole counts, and so takes passes in place of turns.
        let may_rotate =
            engine == Engine::Table && !request.calls && finer.is_none() && of_rows.apart.is_empty() && atlas.is_none();
        let should_rotate = request.rotate || board.groups > 1 && !question.reruns_on(board);
        let rows = if by_context { Vec::new() } else { ranges(&question.functions) };
        let rotates = choice.events.len() > board.lanes && may_rotate && should_rotate;
        // Without the clocks asleep, those would pass for work or for spinning.
        let has_clocks = board.event("cycles").is_some_and(|cycles| choice.events.contains(&cycles))
            && board.event(SLEEP).is_none_or(|sleep| choice.events.contains(&sleep));
        // They would take the one pass that call paths have on a board that cannot run the program again.
        let has_room = !rotates && engine == Engine::Table && (question.reruns_on(board) || !request.calls);
        let waits =
            (board.harts > 1 && has_clocks && has_room && !by_context && request.takes_all() && atlas.is_none())
                .then(|| waiting_loops(program, &question.functions));
        let plan = if rotates {
            Plan { sorting: of_rows, ..rotation::plan(board, &rows, &choice)? }
        } else {
            let asides = ranges(waits.as_deref().unwrap_or_default());
            Plan::sorted(board, engine, &[&rows[..], &asides].concat(), &choice.events, of_rows)
                .setting_aside(asides.len())
        };
        let windows = windows(&question, board, program, atlas.as_ref())?;
        let mut method = Self {
            board,
            program,
            question,
            following,
            engine,
            choice,
            modes,
            plan,
            finer,
            cut: None,
            atlas,
            windows,
            waits,
        };
        method.cut = finer.map(|by| method.cut_all(by)).transpose()?.flatten().map(Arc::new);
        Ok(method)
    }

    pub fn reruns(&self) -> bool {
        self.question.reruns_on(self.board)
    }

    /// It leaves out the same modes as the rows do, and sets none apart.
    pub fn counted_modes(&self) -> ModeSettings {
        ModeSettings { left_out: self.modes.left_out.clone(), ..ModeSettings::default() }
    }

    pub fn plan_for(&self, rows: &[Function], engine: Engine, events: &[EventId], modes: &ModeSettings) -> Plan {
        Plan::sorted(self.board, engine, &ranges(rows), events, modes.clone())
    }

    fn passes_for(&self, rows: &[Function]) -> usize {
        self.plan_for(rows, self.engine, &self.choice.events, &self.modes).passes.len()
    }

    /// Gives `None` if the pieces of all the functions take more passes than the functions do.
    fn cut_all(&self, by: By) -> Result<Option<Cut>, Refusal> {
        let functions = &self.question.functions;
        // Rows by context do not say which functions ran.
        let can_wait = self.reruns() && !self.question.is_by_context();
        let is_large = functions.iter().map(|it| it.range.end.0 - it.range.start.0).sum::<u64>() > SMALL;
        // Even then, missing line numbers should not cost a run.
        let mut cut = self.cut(if can_wait && is_large { &[] } else { functions }, by)?;
        let (least, needed) = (self.passes_for(functions), self.passes_for(&cut.pieces()));
        if can_wait && (is_large || needed > least) {
            return Ok(None);
        }
        cut.sharpen(true, |pieces| self.passes_for(&pieces) <= least.max(needed));
        Ok(Some(cut))
    }

    /// Cuts `functions`, and as many of the first as cost no further pass into single instructions.
    pub fn cut_these(&self, functions: &[Function], by: By) -> Result<Cut, Refusal> {
        let mut cut = self.cut(functions, by)?;
        let least = self.passes_for(&cut.pieces());
        cut.sharpen(false, |pieces| self.passes_for(&pieces) <= least);
        Ok(cut)
    }

    fn cut(&self, functions: &[Function], by: By) -> Result<Cut, Refusal> {
        let mut cut = Cut::new(self.program, functions, by, self.board.pc_align).map_err(Refusal::BadValue)?;
        if self.question.request.coverage {
            cut.sharpen(false, |_| true);
        }
        Ok(cut)
    }

    /// The cut whose pieces are counted in place of the functions, which are then their sums.
    pub fn cut_in_place(&self) -> Option<&Arc<Cut>> {
        let Question { request, .. } = &self.question;
        let is_wanted = request.by.cuts_functions() || !self.reruns() && !self.question.is_by_context();
        self.cut.as_ref().filter(|_| is_wanted && !self.calls_ride() && self.atlas.is_none())
    }

    /// Whether the call paths are counted beside the rows.
    pub fn calls_ride(&self) -> bool {
        self.question.request.calls && self.plan.suits_calls() && !self.program.has_kernel() && !self.data_in_place()
    }

    /// The rows of a call tree of its own. Of two that overlap, a range gives way to a function. A kernel's calls are not followed.
    pub fn rows_for_calls(&self) -> Vec<Function> {
        let mut rows: Vec<&Function> = self
            .question
            .functions
            .iter()
            .filter(|row| !row.range.is_empty() && !self.program.is_in_its_kernel(row))
            .collect();
        rows.sort_by_key(|row| row.symbol.is_none());
        let mut kept: BTreeMap<Address, &Function> = BTreeMap::new();
        for row in rows {
            if kept.range(..row.range.end).next_back().is_none_or(|(_, before)| before.range.end <= row.range.start) {
                kept.insert(row.range.start, row);
            }
        }
        kept.into_values().cloned().collect()
    }

    pub fn records_dumps(&self) -> bool {
        self.question.bounds() == Some(Bounds::Markers) && self.board.intervals.is_some()
    }

    /// Before revision 1 the pool knows no modes, so beside rows for them it follows nothing.
    pub fn follows_hottest(&self) -> bool {
        self.question.follow.is_empty() && (self.plan.sorting.apart.is_empty() || self.board.revision > 0)
    }

    /// Whether the pool waits for a profile to name the hottest functions, and can then run the program again.
    pub fn awaits_hottest(&self) -> bool {
        self.reruns() && self.follows_hottest() && recording::room(self.board) > 0
    }

    /// Whether it is to follow more functions than it can at once. A profile then tells which of them ran.
    pub fn follows_in_turns(&self) -> bool {
        self.question.follow.len() > recording::room(self.board)
    }

    /// Whether the pool can record beside the rows. It cannot while it counts them, or sees contexts in place of PCs.
    pub fn pool_is_free(&self) -> bool {
        self.engine == Engine::Table && (!self.question.is_by_context() || self.question.follow.is_empty())
    }

    /// Whether the intervals are recorded beside the rows.
    pub fn intervals_ride(&self) -> bool {
        self.pool_is_free() && !self.records_dumps() && !self.awaits_hottest() && !self.follows_in_turns()
    }
}
