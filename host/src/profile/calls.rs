//! A profile's call tree, and what follows from it.

use super::{Counts, Profile, add_counts};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use statsmod_spec::design::limits;

/// The counts of one call path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The row at the end of the path, or `(other)`.
    pub name: String,
    /// The position of its caller, which comes before it. A root has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// It is the root of a trap or an interrupt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trap: bool,
    /// For a root, the name of its task, if tasks were followed. A trap belongs to the task that it interrupts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// On a CPU with several, the hart that ran it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hart: Option<u32>,
    /// How often it was called, tail calls and traps included.
    pub calls: u64,
    /// Without those of the nodes under it.
    pub counts: Counts,
}

/// All the calls from one function to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// The function that calls.
    pub caller: String,
    /// The function that is called.
    pub callee: String,
    /// How often.
    pub calls: u64,
}

/// Every call path that ran. The nodes add up to the totals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallTree {
    /// Why some counts may be under the wrong path. The rows' own counts are right all the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// The paths.
    pub nodes: Vec<Node>,
    /// The same calls, added up by function.
    #[serde(default)]
    pub edges: Vec<Edge>,
}

impl CallTree {
    /// The positions of node `at` and of its callers, innermost first.
    pub fn path(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.nodes[*at].parent)
    }

    /// Whether the function of node `at` is also one of its callers.
    pub fn recurs(&self, at: usize) -> bool {
        self.path(at).skip(1).any(|above| self.nodes[above].name == self.nodes[at].name)
    }

    /// Each node's counts with those of the nodes under it.
    pub fn inclusive(&self) -> Vec<Counts> {
        let mut sums: Vec<Counts> = self.nodes.iter().map(|node| node.counts.clone()).collect();
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let (above, rest) = sums.split_at_mut(at);
            node.parent.inspect(|parent| add_counts(&mut above[*parent], &rest[0]));
        }
        sums
    }

    pub(super) fn check(&self, profile: &Profile) -> Result<(), String> {
        if self.nodes.len() > (limits::CONTEXTS.end() + 1) * profile.harts.len().max(1) {
            return Err(format!("it has {} call paths, which is more than any core counts", self.nodes.len()));
        }
        if profile.exact && !self.doubts.is_empty() {
            return Err("it is marked exact, and its call paths are in doubt".into());
        }
        let mut sum = Counts::new();
        for (at, node) in self.nodes.iter().enumerate() {
            if node.parent >= Some(at) || !profile.events.iter().all(|event| node.counts.contains_key(event)) {
                return Err(format!("node {at} of its call tree comes before its parent, or lacks a count"));
            }
            add_counts(&mut sum, &node.counts);
        }
        match profile.events.iter().find(|event| profile.exact && sum.get(*event) != profile.total.get(*event)) {
            Some(event) => Err(format!("its call paths do not add up to its total of {event}")),
            None => Ok(()),
        }
    }
}

impl Profile {
    /// Takes `tree`, and works out its edges and each row's inclusive counts and calls.
    pub fn set_call_tree(&mut self, mut tree: CallTree) {
        let zeros: Counts = self.events.iter().map(|event| (event.clone(), 0)).collect();
        let (mut functions, mut edges) = (IndexMap::new(), IndexMap::new());
        for (at, (node, whole)) in tree.nodes.iter().zip(tree.inclusive()).enumerate() {
            let (inclusive, calls) = functions.entry(&node.name).or_insert_with(|| (zeros.clone(), 0));
            *calls += node.calls;
            // An outer call of the same function holds this one already.
            if !tree.recurs(at) {
                add_counts(inclusive, &whole);
            }
            if let Some(parent) = node.parent.filter(|_| node.calls > 0) {
                *edges.entry((&tree.nodes[parent].name, &node.name)).or_default() += node.calls;
            }
        }
        for row in &mut self.rows {
            let (inclusive, calls) = functions.get(&row.name).cloned().unwrap_or((zeros.clone(), 0));
            (row.inclusive, row.calls) = (inclusive, Some(calls));
        }
        let edge = |((caller, callee), calls): ((&String, &String), u64)| Edge {
            caller: caller.clone(),
            callee: callee.clone(),
            calls,
        };
        tree.edges = edges.into_iter().map(edge).collect();
        self.calls = Some(tree);
    }
}
