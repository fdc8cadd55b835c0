//! A profile's counts with the places that they belong to, for the viewers that add them up.

use super::ReportError;
use crate::profile::{By, Counts, Frame, Profile, Row, is_busy};
use statsmod_spec::Address;
use std::collections::HashMap;

/// Counts that no other stack shares.
pub(super) struct Stack<'a> {
    /// Innermost first: the place itself, and each call that was inlined to make it.
    pub frames: Vec<Frame>,
    /// Outermost first, as a flame graph stacks them.
    pub path: Vec<&'a str>,
    pub task: Option<&'a str>,
    pub address: Address,
    pub counts: &'a Counts,
    /// In a call tree, the position of its caller's stack, and how often that called it.
    pub caller: Option<(usize, u64)>,
}

/// The positions of stack `at` and of its callers, innermost first.
pub(super) fn chain(stacks: &[Stack], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |at| Some(stacks[*at].caller?.0))
}

/// They add up to the totals. A caller comes before what it calls.
pub(super) fn of(profile: &Profile) -> Result<Vec<Stack<'_>>, ReportError> {
    if profile.overlapping {
        return Err(ReportError::Overlapping);
    }
    let bare = |name: &str| vec![Frame { function: name.into(), ..Frame::default() }];
    if let Some(tree) = &profile.calls {
        let starts = profile.rows.iter().filter_map(|row| Some((&row.name, row.ranges.first()?.0)));
        let starts: HashMap<_, _> = starts.collect();
        let stacks = tree.nodes.iter().enumerate().map(|(at, node)| Stack {
            frames: bare(&node.name),
            path: node.task.iter().chain([&node.name]).map(String::as_str).collect(),
            task: tree.path(at).last().and_then(|root| tree.nodes[root].task.as_deref()),
            address: starts.get(&node.name).copied().unwrap_or_default(),
            counts: &node.counts,
            caller: node.parent.map(|parent| (parent, node.calls)),
        });
        return Ok(stacks.collect());
    }
    let mut stacks = Vec::new();
    // The function and the loops around the row.
    let mut nest: Vec<&str> = Vec::new();
    for Row { name, task, ranges, counts, frames, as_loop, .. } in &profile.rows {
        if profile.by() == By::Loop {
            nest.truncate(as_loop.as_ref().map_or(0, |it| it.depth));
        } else {
            nest = frames.iter().rev().map(|frame| frame.function.as_str()).collect();
        }
        nest.push(name);
        stacks.push(Stack {
            frames: if frames.is_empty() { bare(name) } else { frames.clone() },
            path: nest.clone(),
            task: task.as_deref(),
            address: ranges.first().map(|range| range.0).unwrap_or_default(),
            counts,
            caller: None,
        });
    }
    stacks.push(Stack {
        frames: bare("(other)"),
        path: vec!["(other)"],
        task: None,
        address: Address(0),
        counts: &profile.other,
        caller: None,
    });
    stacks.retain(|stack| is_busy(stack.counts));
    Ok(stacks)
}
