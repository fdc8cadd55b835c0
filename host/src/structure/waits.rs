//! Finds the loops that only wait, as for a lock, a flag or a time.
//!
//! Such a loop stores nothing, calls nothing, and passes no register from one trip to the next. So nothing but another hart, a
//! device or the clock can end it.

use super::tables::position;
use crate::isa::{self, Decoded, Flow, Operands};
use crate::program::{Function, Program};
use statsmod_spec::Address;
use std::ops::Range;

/// In instructions. Code without optimisation takes a third of these.
const LONGEST: usize = 24;

/// Those in `functions`, each under its function's name. They ascend, and do not overlap.
pub(crate) fn waiting_loops(program: &Program, functions: &[Function]) -> Vec<Function> {
    let mut loops: Vec<Function> = Vec::new();
    for function in functions.iter().filter(|it| it.symbol.is_some() && program.isa.is_riscv()) {
        let bytes = program.code_at(function.range.clone()).unwrap_or_default();
        let code = isa::decode(program.isa, program.instruction_align < 4, function.range.start, bytes);
        let found = (0..code.len()).filter_map(|last| waiting_loop(&code, last));
        loops.extend(found.map(|range| Function { range, ..function.clone() }));
    }
    loops.sort_by_key(|it| it.range.start);
    loops.dedup_by(|next, last| {
        let overlaps = next.range.start < last.range.end;
        last.range.end = if overlaps { last.range.end.max(next.range.end) } else { last.range.end };
        overlaps
    });
    loops
}

/// The one that the instruction at `last` closes.
fn waiting_loop(code: &[Decoded], last: usize) -> Option<Range<Address>> {
    let (Flow::Branch(start) | Flow::Jump(start)) = code[last].flow else { return None };
    let body = code.get(position(code, start)?..=last).filter(|body| (1..=LONGEST).contains(&body.len()))?;
    let (mut inherited, mut written, mut reached) = (0, 0, 1_u32);
    for (at, instruction) in body.iter().enumerate() {
        let Operands { reads, writes } = Operands::of_harmless(instruction)?;
        (inherited, written) = (inherited | reads & !written, written | writes);
        let onward = (!matches!(instruction.flow, Flow::Jump(_))).then_some(at + 1);
        let next = onward.into_iter().chain(instruction.target().and_then(|target| position(body, target)));
        let is_reached = reached >> at & 1;
        next.for_each(|next| reached |= is_reached << next);
    }
    let comes_round = reached >> (body.len() - 1) & 1 == 1;
    (comes_round && inherited & written == 0).then_some(start..code[last].end())
}
