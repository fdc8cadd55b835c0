//! A profile of several harts: how it is put together from theirs, and taken apart again.

use super::{CallTree, Counts, Node, Profile, add_counts};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use statsmod_spec::Address;
use statsmod_spec::design::limits;
use statsmod_spec::events::{CONTENTION, SLEEP};

/// A loop that only waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wait {
    /// The function that holds it.
    pub function: String,
    /// Its addresses, without the second.
    pub range: (Address, Address),
    /// The clocks in it, but for those asleep.
    pub cycles: u64,
}

/// What one hart did with its clocks. A figure that was not counted is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Load {
    /// Its number.
    pub hart: u32,
    /// All that were counted.
    pub cycles: u64,
    /// Those in which it was neither spinning nor asleep.
    pub working: Option<u64>,
    /// Those in its [`Profile::waits`].
    pub spinning: Option<u64>,
    /// Those in `wfi`.
    pub asleep: Option<u64>,
    /// Those of any kind in which it waited for the bus behind another hart.
    pub contended: Option<u64>,
}

impl Load {
    /// How much longer the busiest of `loads` worked than their mean, as a share of that.
    pub fn imbalance(loads: &[Self]) -> Option<f64> {
        let working: Vec<f64> = loads.iter().map(|load| Some(load.working? as f64)).collect::<Option<_>>()?;
        let mean = working.iter().sum::<f64>() / working.len() as f64;
        (mean > 0.0).then(|| working.iter().copied().fold(0.0, f64::max) / mean - 1.0)
    }
}

/// What any of `parts` has, each once.
pub(super) fn union<'a>(parts: &'a [Profile], of: impl Fn(&'a Profile) -> &'a [String]) -> Vec<String> {
    parts.iter().flat_map(of).cloned().collect::<IndexSet<_>>().into_iter().collect()
}

impl Profile {
    /// Marks it, its rows and its call paths as those of `hart`.
    pub(crate) fn of_hart(mut self, hart: u32) -> Self {
        self.origin.hart = Some(hart);
        self.rows.iter_mut().for_each(|row| row.hart = Some(hart));
        self.calls.iter_mut().flat_map(|tree| &mut tree.nodes).for_each(|node| node.hart = Some(hart));
        self
    }

    /// The profile of all of `parts`, which are of one run and each [of a hart](Profile::of_hart). One is left as it is.
    pub(crate) fn of_harts(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut whole = Self::outline(&parts);
        // A warning that is not every hart's says whose it is.
        let exit = parts.iter().find_map(|part| part.origin.exit_status).and_then(super::exit_warning);
        let is_common = |warning: &String| {
            exit.as_ref() == Some(warning) || parts.iter().all(|part| part.origin.warnings.contains(warning))
        };
        let labelled = |(hart, warning): (Option<u32>, &String)| match hart.filter(|_| !is_common(warning)) {
            Some(hart) => format!("on hart {hart}, {warning}"),
            None => warning.clone(),
        };
        whole.origin.warnings.clear();
        whole.add_warnings(
            parts.iter().flat_map(|it| it.origin.warnings.iter().map(|text| (it.origin.hart, text))).map(labelled),
        );
        let cuts = |part: &Self| part.slices().map(|slice| (slice.start, slice.end)).collect::<Vec<_>>();
        if parts.windows(2).any(|pair| cuts(&pair[0]) != cuts(&pair[1])) {
            whole.add_warnings([
                "the harts' intervals differ, so their sum has no timeline; give --hart for one's own".into(),
            ]);
        }
        for part in &mut parts {
            whole.rows.append(&mut part.rows);
            let Some(own) = &mut part.calls else { continue };
            let tree = whole.calls.get_or_insert_default();
            let first = tree.nodes.len();
            tree.nodes
                .extend(own.nodes.drain(..).map(|node| Node { parent: node.parent.map(|at| first + at), ..node }));
            tree.doubts.extend(own.doubts.iter().filter(|it| !tree.doubts.contains(it)).cloned().collect::<Vec<_>>());
            tree.edges.extend(own.edges.iter().cloned());
        }
        whole.calls.iter_mut().for_each(CallTree::join_edges);
        whole.harts = parts;
        whole.derive_metrics();
        whole
    }

    /// How fast its total of `cycles` grows, which is that of all its harts.
    pub(crate) fn cycles_a_second(&self) -> Option<u64> {
        self.origin.clock_hz.map(|hz| hz.saturating_mul(self.harts.len().max(1) as u64))
    }

    /// The sums of `parts` and what is known of their run, with no rows.
    pub(super) fn outline(parts: &[Self]) -> Self {
        let first = &parts[0];
        let is_common = |event: &&String| parts.iter().all(|part| part.events.contains(event));
        let events: Vec<String> = first.events.iter().filter(is_common).cloned().collect();
        let sum = |of: fn(&Self) -> &Counts| {
            let mut sum = Counts::new();
            parts.iter().for_each(|part| add_counts(&mut sum, of(part)));
            sum.retain(|event, _| events.contains(event));
            sum
        };
        let mut whole = Self {
            format: first.format,
            exact: parts.iter().all(|part| part.exact),
            partial: parts.iter().find_map(|part| part.partial.clone()),
            overflowed: union(parts, |part| &part.overflowed),
            estimated: union(parts, |part| &part.estimated),
            sampling: first.sampling.clone(),
            overlapping: parts.iter().any(|part| part.overlapping),
            passes: parts.iter().map(|part| part.passes).max().unwrap_or(0),
            origin: super::Origin { hart: None, ..first.origin.clone() },
            request: first.request.clone(),
            total: sum(|part| &part.total),
            other: sum(|part| &part.other),
            metrics: first.metrics.clone(),
            events,
            ..Self::default()
        };
        whole.derive_metrics();
        whole
    }

    /// The numbers of the harts that it has apart.
    pub fn hart_numbers(&self) -> Vec<u32> {
        let apart = self.harts.iter().filter(|_| !self.merged);
        [self].into_iter().chain(apart).filter_map(|profile| profile.origin.hart).collect()
    }

    /// The profile of one of them. That of a CPU with one hart is hart 0's.
    pub fn hart(&self, number: u32) -> Option<Self> {
        if self.harts.is_empty() {
            return (self.origin.hart.unwrap_or(0) == number).then(|| self.clone());
        }
        let mut own = self.harts.iter().find(|it| it.origin.hart == Some(number) && !self.merged)?.clone();
        own.rows = self.rows.iter().filter(|row| row.hart == Some(number)).cloned().collect();
        if let Some((tree, all)) = own.calls.as_mut().zip(self.calls.as_ref()) {
            let first = all.nodes.iter().position(|node| node.hart == Some(number)).unwrap_or(0);
            let nodes = all.nodes[first..].iter().take_while(|node| node.hart == Some(number));
            tree.nodes =
                nodes.map(|it| Node { parent: it.parent.and_then(|at| at.checked_sub(first)), ..it.clone() }).collect();
        }
        Some(own)
    }

    /// For each hart, if `cycles` were counted.
    pub fn loads(&self) -> Vec<Load> {
        let load = |own: &Self| {
            let (cycles, count) = (*own.total.get("cycles")?, |event: &str| own.total.get(event).copied());
            let spinning =
                own.waits.as_ref().map(|waits| waits.iter().fold(0, |sum: u64, it| sum.saturating_add(it.cycles)));
            let working =
                spinning.map(|spinning| cycles.saturating_sub(spinning).saturating_sub(count(SLEEP).unwrap_or(0)));
            Some(Load {
                hart: own.origin.hart?,
                cycles,
                working,
                spinning,
                asleep: count(SLEEP),
                contended: count(CONTENTION),
            })
        };
        [self].into_iter().chain(&self.harts).filter_map(load).collect()
    }

    pub(super) fn check_harts(&self) -> Result<(), String> {
        let numbers: IndexSet<u32> =
            self.harts.iter().filter_map(|own| own.origin.hart.filter(|_| own.harts.is_empty())).collect();
        if numbers.len() != self.harts.len() || numbers.len() > *limits::HARTS.end() {
            return Err("its harts do not each have a number of their own".into());
        }
        if self.harts.is_empty() || self.merged {
            return Ok(());
        }
        if !self.rows.iter().all(|row| row.hart.is_some_and(|hart| numbers.contains(&hart))) {
            return Err("one of its rows is of no hart that it has".into());
        }
        let Self { total, events, exact, .. } = Self::outline(&self.harts);
        if (total, events) != (self.total.clone(), self.events.clone()) || self.exact && !exact {
            return Err("its harts do not add up to its total".into());
        }
        let check = |number: u32| {
            self.hart(number).map_or(Ok(()), |own| own.check().map_err(|why| format!("on hart {number}, {why}")))
        };
        numbers.into_iter().try_for_each(check)
    }
}

impl CallTree {
    fn join_edges(&mut self) {
        let mut joined: IndexMap<(String, String), super::Edge> = IndexMap::new();
        for edge in self.edges.drain(..) {
            let key = (edge.caller.clone(), edge.callee.clone());
            joined.entry(key).and_modify(|sum| sum.calls += edge.calls).or_insert(edge);
        }
        self.edges = joined.into_values().collect();
    }
}
