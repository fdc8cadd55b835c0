//! Turns the core's nodes into a profile's call tree, and finds every reason to doubt it.

use super::RunError;
use crate::device::{CallNode, CallReading, Via};
use crate::pass::{Batch, Pass, TaskSource};
use crate::profile::{CallTree, Counts, Node, Profile, add_counts, is_busy};
use crate::program::{Function, Program, is_cold_part};
use crate::schedule::Round;
use crate::structure::Jumps;
use indexmap::{IndexMap, IndexSet};
use statsmod_spec::Description;
use std::collections::HashMap;

const OTHER: &str = "(other)";
/// All that a process's traps lead to.
const KERNEL: &str = "(kernel)";
/// What was under a root for which the core had no room.
const UNKNOWN: &str = "(unknown)";

pub(super) struct TreeBuilder<'a> {
    board: &'a Description,
    pass: &'a Pass,
    /// By row of the table. The spare rows come first.
    functions: Vec<Option<&'a Function>>,
    /// The first pass's. The others count other events on the same nodes.
    reading: Option<CallReading>,
    counts: Vec<Counts>,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(board: &'a Description, round: &'a Round) -> Self {
        let owners = round.owners();
        let spare = board.table.map_or(0, |table| table.rows) - owners.len();
        Self {
            board,
            pass: &round.passes[0],
            functions: [vec![None; spare], owners].concat(),
            reading: None,
            counts: Vec::new(),
        }
    }

    pub fn add(&mut self, pass: &Batch, reading: &CallReading, number: usize) -> Result<(), RunError> {
        let first = self.reading.get_or_insert_with(|| reading.clone());
        if first.nodes != reading.nodes {
            let [expected, found] = [&*first, reading].map(|it| it.nodes.iter().map(|node| node.entries).sum());
            return Err(RunError::PassesDisagree { pass: number, what: "its calls".into(), expected, found });
        }
        self.counts.resize(reading.nodes.len(), Counts::new());
        for (counts, lanes) in self.counts.iter_mut().zip(&reading.counts) {
            counts.extend(pass.lanes.iter().zip(lanes).map(|(event, n)| (self.board.events[event.0].clone(), *n)));
        }
        Ok(())
    }

    pub fn add_to(&self, profile: &mut Profile, program: &Program) {
        let Some(reading) = &self.reading else { return };
        let (mut tree, places) = self.merge(reading, &profile.events);
        let limits = self.board.calls.unwrap_or_default();
        let fell = "so some counts fell to a caller; raise";
        let doubts = [
            reading.full.then(|| format!("there were more than {}, {fell} calls.paths", limits.contexts)),
            reading.deep.then(|| format!("some were more than {} calls deep, {fell} calls.depth", limits.depth)),
            reading.lost.then(|| "a return fitted no call, as with a switch of tasks".into()),
            self.ambiguous_unwinding(reading, &tree, &places),
            self.unexplained_jump(reading, &tree, &places, program),
            self.false_recursion(reading, program),
        ];
        tree.doubts = doubts.into_iter().flatten().collect();
        if tree.doubts.is_empty() && profile.overflowed.is_empty() {
            tree.doubts.extend(disagreement(&tree, profile));
        }
        let mut placed = Counts::new();
        tree.nodes.iter().for_each(|node| add_counts(&mut placed, &node.counts));
        let rest =
            |(event, total): (&String, &u64)| (event.clone(), total.saturating_sub(*placed.get(event).unwrap_or(&0)));
        let counts: Counts = profile.total.iter().map(rest).collect();
        if reading.full && is_busy(&counts) {
            tree.nodes.push(Node { name: UNKNOWN.into(), counts, ..Node::default() });
        }
        if self.pass.tasks.as_ref().is_some_and(|tasks| tasks.source == TaskSource::Process) {
            // The core enters it again after each return from one of the kernel's own traps.
            let kernel = tree.nodes.iter_mut().filter(|node| node.trap && node.name == OTHER);
            kernel.for_each(|node| (node.name, node.calls) = (KERNEL.into(), 0));
        }
        profile.add_warnings(self.folded(reading));
        profile.set_call_tree(without_idle_paths(tree));
    }

    /// One node for each path of names, and where each of the core's nodes went. A root's task is a number as yet.
    fn merge(&self, reading: &CallReading, events: &[String]) -> (CallTree, Vec<usize>) {
        let (mut nodes, mut places) = (IndexMap::<_, Node>::new(), Vec::<usize>::new());
        for ((node, counts), task) in reading.nodes.iter().zip(&self.counts).zip(&reading.tasks) {
            let name = self.functions[node.row].map_or(OTHER, |function| &function.name);
            let (parent, calls) = match node.via {
                Via::Start => (None, 0),
                Via::Trap => (None, node.entries),
                Via::Jump(parent) if is_cold_part(name) => (Some(places[parent]), 0),
                Via::Call(parent) | Via::Jump(parent) => (Some(places[parent]), node.entries),
            };
            let trap = node.via == Via::Trap;
            let task = (parent.is_none() && self.pass.tasks.is_some()).then(|| task.to_string());
            // Calls among the code that has no row say nothing.
            let within_other = parent.filter(|parent| name == OTHER && nodes[*parent].name == OTHER);
            let at = within_other.unwrap_or_else(|| {
                let entry = nodes.entry((parent, trap, name, task.clone()));
                let at = entry.index();
                entry.or_insert_with(|| Node { name: name.into(), parent, trap, task, ..Node::default() }).calls +=
                    calls;
                at
            });
            let wanted = events.iter().map(|event| (event.clone(), counts[event]));
            add_counts(&mut nodes[at].counts, &wanted.collect());
            places.push(at);
        }
        (CallTree { nodes: nodes.into_values().collect(), ..CallTree::default() }, places)
    }

    /// The core unwinds to the innermost call of the function where a `longjmp` lands.
    fn ambiguous_unwinding(&self, reading: &CallReading, tree: &CallTree, places: &[usize]) -> Option<String> {
        let mut unwound = reading.nodes.iter().zip(places).filter(|(node, _)| node.unwound);
        let (_, at) = unwound.find(|(_, at)| tree.recurs(**at) || tree.nodes[**at].name == OTHER)?;
        Some(format!("a longjmp landed in `{}`, which may have been on the stack more than once", tree.nodes[*at].name))
    }

    fn false_recursion(&self, reading: &CallReading, program: &Program) -> Option<String> {
        let nodes = reading.nodes.iter().filter(|_| self.board.revision == 0);
        let recurs =
            nodes.filter(|node| matches!(node.via, Via::Call(parent) if reading.nodes[parent].row == node.row));
        let misleads = |function: &&Function| {
            Jumps::of(program, &function.range, self.board.pc_align).is_some_and(|jumps| jumps.misleads_old_cores)
        };
        let Function { name, .. } = recurs.filter_map(|node| self.functions[node.row]).find(misleads)?;
        Some(format!("this core takes a linking jump inside `{name}` for a call; build the bitstream again"))
    }

    /// Says which functions stand beside the one that jumped to them.
    fn folded(&self, reading: &CallReading) -> Option<String> {
        let is_folded = |node: &&CallNode| matches!(node.via, Via::Jump(parent) if self.may_loop(node.row) && self.may_loop(reading.nodes[parent].row));
        let functions = reading.nodes.iter().filter(is_folded).filter_map(|node| self.functions[node.row]);
        let names: IndexSet<String> = functions.map(|function| format!("`{}`", function.name)).collect();
        let listed: Vec<String> = names.into_iter().take(4).collect();
        (!listed.is_empty()).then(|| {
            format!("a loop of tail calls through {} is folded, so the function that began it is shown as the caller of all", listed.join(", "))
        })
    }

    fn may_loop(&self, row: usize) -> bool {
        let rows = self.pass.calls.as_deref().unwrap_or_default();
        (row + rows.len()).checked_sub(self.functions.len()).is_some_and(|at| rows[at].may_loop)
    }

    /// The core takes any change of function with no call or return for a tail call. One that the code cannot make
    /// was a switch of tasks, and one through a register into a caller may have been a `__builtin_longjmp`.
    fn unexplained_jump(
        &self,
        reading: &CallReading,
        tree: &CallTree,
        places: &[usize],
        program: &Program,
    ) -> Option<String> {
        let mut known = HashMap::new();
        reading.nodes.iter().zip(places).find_map(|(node, at)| {
            let Via::Jump(parent) = node.via else { return None };
            if self.may_loop(node.row) && self.may_loop(reading.nodes[parent].row) {
                return None;
            }
            let (from, to) = (self.functions[reading.nodes[parent].row], self.functions[node.row]?);
            let explained = from.map_or(!tree.recurs(*at), |from| {
                let jumps =
                    known.entry(&from.name).or_insert_with(|| Jumps::of(program, &from.range, self.board.pc_align));
                jumps.as_ref().is_some_and(|Jumps { targets, indirect, .. }| {
                    let reaches = *indirect || targets.iter().any(|target| to.range.contains(target));
                    targets.contains(&to.range.start) || reaches && !tree.recurs(*at)
                })
            });
            let (from, to) = (from.map_or(OTHER, |from| &from.name), &to.name);
            (!explained).then(|| format!("the program went from `{from}` to `{to}` by what may not be a tail call"))
        })
    }
}

/// The tree and the rows have separate counters, so each function's nodes must add up to its row.
fn disagreement(tree: &CallTree, profile: &Profile) -> Option<String> {
    let mut sums: HashMap<&str, Counts> = HashMap::new();
    tree.nodes.iter().for_each(|node| add_counts(sums.entry(&node.name).or_default(), &node.counts));
    let mut rows = profile.rows.iter().map(|row| (row.name.as_str(), &row.counts)).chain([(OTHER, &profile.other)]);
    rows.find_map(|(name, counts)| {
        let sum = |event: &str| sums.get(name).map_or(0, |sum| sum[event]);
        let (event, count) = counts.iter().find(|(event, count)| sum(event) != **count)?;
        Some(format!("those of `{name}` add up to {} {event}, and its row has {count}", sum(event)))
    })
}

/// Outside a region the core follows calls and counts nothing.
fn without_idle_paths(tree: CallTree) -> CallTree {
    let (mut nodes, mut places) = (Vec::new(), Vec::new());
    let mut kept: Vec<bool> =
        tree.nodes.iter().map(|node| node.calls > 0 || node.counts.values().any(|n| *n > 0)).collect();
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            kept[parent] |= kept[at];
        }
    }
    for (node, is_kept) in tree.nodes.iter().zip(kept) {
        places.push(nodes.len());
        if is_kept {
            nodes.push(Node { parent: node.parent.map(|parent| places[parent]), ..node.clone() });
        }
    }
    CallTree { nodes, ..tree }
}
