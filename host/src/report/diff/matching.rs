//! Pairs the rows of two profiles, and joins those between which the compiler has moved code.

use crate::profile::{By, Counts, Profile, is_busy};
use crate::program::written;
use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

/// The name of a group lists so many of its functions.
const NAMED: usize = 3;

/// The rows that are compared as one.
#[derive(Default)]
pub(super) struct Group<'a> {
    pub name: String,
    /// Those of each profile.
    pub sides: [Vec<&'a Counts>; 2],
}

/// A row's name, that of its function as it is written, and its counts in each profile.
type Pair<'a> = (&'a str, &'a str, [Option<&'a Counts>; 2]);

fn stem(name: &str) -> &str {
    name.rsplit_once("@0x").map_or(name, |(stem, _)| stem)
}

/// Rows that share a name are told apart by addresses, which move from build to build. So they are matched in order.
fn pairs(profiles: [&Profile; 2]) -> Vec<Pair<'_>> {
    let mut pairs: IndexMap<(&str, usize), Pair> = IndexMap::new();
    for (side, profile) in profiles.into_iter().enumerate() {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        let rows = profile.rows.iter().map(|row| {
            (row.name.as_str(), row.frames.first().map_or(&row.name, |it| &it.function).as_str(), &row.counts)
        });
        for (name, function, counts) in rows.chain([("(other)", "(other)", &profile.other)]) {
            let pair = pairs
                .entry((stem(name), *uses.entry(stem(name)).and_modify(|count| *count += 1).or_default()))
                .or_default();
            (pair.0, pair.1, pair.2[side]) = (name, written(stem(function)), Some(counts));
        }
    }
    pairs.into_values().collect()
}

/// An inlined call of a static C++ function has only its bare name. This gives the one function that has each such name.
fn full_names<'a>(pairs: &[Pair<'a>]) -> HashMap<&'a str, Option<&'a str>> {
    let mut names = HashMap::new();
    for (_, name, _) in pairs {
        let head = name.trim_start_matches("(anonymous namespace)::").split('(').next().unwrap_or(name);
        let bare = head.rsplit([':', ' ']).next().filter(|_| name.ends_with(')') && !head.is_empty());
        bare.map(|bare| names.entry(bare).or_insert(Some(*name)))
            .into_iter()
            .for_each(|known| *known = known.filter(|it| it == name));
    }
    names
}

/// Each caller with a function that was inlined in it, as they are written.
fn inlinings(profile: &Profile) -> BTreeSet<(&str, &str)> {
    let each = profile.inlined.iter().flat_map(|(caller, callees)| callees.iter().map(move |callee| (caller, callee)));
    each.map(|(caller, callee)| (written(stem(caller)), written(callee))).collect()
}

pub(super) fn groups<'a>(before: &'a Profile, after: &'a Profile) -> Vec<Group<'a>> {
    let mut pairs = pairs([before, after]);
    let full_names = full_names(&pairs);
    let full = |name: &'a str| full_names.get(name).copied().flatten().unwrap_or(name);
    pairs.iter_mut().for_each(|pair| pair.1 = full(pair.1));
    let ran = |at: &usize, side: usize| pairs[*at].2[side].is_some_and(is_busy);
    let mut families: HashMap<&str, Vec<usize>> = HashMap::new();
    if matches!(before.by(), By::Function | By::Inlined | By::Data) {
        (0..pairs.len())
            .filter(|at| ran(at, 0) || ran(at, 1))
            .for_each(|at| families.entry(pairs[at].1).or_default().push(at));
    }
    let mut sets = UnionFind::new(pairs.len());
    let mut join = |members: &[usize]| members.windows(2).for_each(|pair| _ = sets.union(pair[0], pair[1]));
    // A function was cloned or renamed if one of its rows is on one side only.
    families
        .values()
        .filter(|family| family.iter().any(|at| pairs[*at].2.contains(&None)))
        .for_each(|family| join(family));
    let inlined = [before, after].map(inlinings);
    for side in 0..2 {
        for (caller, callee) in inlined[side].difference(&inlined[1 - side]) {
            let Some((callers, callees)) = families.get(caller).zip(families.get(full(callee))) else { continue };
            if callees.iter().any(|at| ran(at, 1 - side) && pairs[*at].2[0] != pairs[*at].2[1]) {
                join(&[&callers[..], callees].concat());
            }
        }
    }

    let mut members: IndexMap<usize, Vec<usize>> = IndexMap::new();
    (0..pairs.len()).for_each(|at| members.entry(sets.find_mut(at)).or_default().push(at));
    let group = |mut members: Vec<usize>| {
        members.sort_by_key(|at| Reverse(pairs[*at].2[1].and_then(|counts| counts.get(after.lead_event()))));
        let names: IndexSet<&str> =
            members.iter().map(|at| if members.len() > 1 { pairs[*at].1 } else { pairs[*at].0 }).collect();
        let more = (names.len() > NAMED).then(|| format!("{} more", names.len() - NAMED));
        Group {
            name: names.iter().copied().take(NAMED).chain(more.as_deref()).collect::<Vec<_>>().join(" + "),
            sides: [0, 1].map(|side| members.iter().filter_map(|at| pairs[*at].2[side]).collect()),
        }
    };
    members.into_values().map(group).collect()
}
