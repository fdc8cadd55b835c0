//! Finds the functions that may call each other in a loop of tail calls, as a state machine's or an interpreter's do.

use super::image::Image;
use super::tables;
use crate::isa::{Decoded, Flow, Value};
use crate::program::{Function, Program};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use statsmod_spec::Address;
use std::collections::{HashMap, HashSet};

/// The first address of each of `functions` that is in such a loop. A jump through a register, unless it is a `switch`, may
/// reach any function whose address the program takes.
pub(crate) fn in_tail_loops(program: &Program, functions: &[&Function], pc_align: u64) -> HashSet<Address> {
    let image = Image::new(program, pc_align);
    let starts: HashMap<Address, u32> = functions.iter().map(|function| function.range.start).zip(0..).collect();
    let (anywhere, mut jumps) = (functions.len() as u32, Vec::new());
    for (from, function) in (0..).zip(functions) {
        let code = image.decode(&function.range).unwrap_or_default();
        let switches = tables::find(&image, &code);
        for (at, instruction) in code.iter().enumerate() {
            let to = match instruction.flow {
                Flow::Jump(to) | Flow::Branch(to) => starts.get(&to).copied(),
                Flow::Indirect { links: false, .. } if switches.get(&at).is_none_or(|it| it.is_empty()) => {
                    Some(anywhere)
                }
                _ => None,
            };
            jumps.extend(to.map(|to| (from, to)));
        }
    }
    if jumps.iter().any(|(_, to)| *to == anywhere) {
        let stored = program.segments.iter().flat_map(|segment| {
            let span = segment.span();
            (span.start.0.next_multiple_of(4)..span.end.0).step_by(4).filter_map(|at| image.word(Address(at)))
        });
        let code = program.functions().iter().filter_map(|function| image.decode(&function.range));
        let taken = stored.chain(code.flat_map(|code| constants(&code)));
        let by_low_half: HashMap<u32, u32> = starts.iter().map(|(start, at)| (start.0 as u32, *at)).collect();
        jumps.extend(taken.filter_map(|low| Some((anywhere, *by_low_half.get(&low)?))));
    }
    let start = |node: &NodeIndex| functions.get(node.index()).map(|function| function.range.start);
    let groups = kosaraju_scc(&DiGraph::<(), ()>::from_edges(jumps));
    let groups = groups.iter().map(|group| group.iter().filter_map(start).collect::<Vec<_>>());
    groups.filter(|group| group.len() > 1).flatten().collect()
}

/// The numbers that `code` puts together from an upper and a lower part.
fn constants(code: &[Decoded]) -> Vec<u32> {
    let mut upper = [0; 32];
    let writes = code.iter().filter_map(|instruction| instruction.writes);
    writes
        .filter_map(|(register, value)| match value {
            Value::Constant(value) => {
                upper[register] = value;
                None
            }
            Value::Offset(from, by) => Some(upper[from].wrapping_add(by)),
            _ => None,
        })
        .collect()
}
