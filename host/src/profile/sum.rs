//! Makes one hart's profile of several, which is what reports draw.

use super::{
    By, CallTree, Counts, Data, Energy, Listing, Node, Piece, Profile, Region, Row, Slice, Source, Timeline,
    add_counts, is_busy,
};
use indexmap::IndexMap;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

impl Profile {
    /// With its harts added up, name by name. If they ran different programs, a name that several have says whose it is.
    pub fn summed(&self) -> Cow<'_, Self> {
        if self.harts.is_empty() || self.merged {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(self.merge(self.parts(), false))
        }
    }

    /// With each hart's rows and call paths apart, under names that say whose they are.
    pub fn side_by_side(&self) -> Cow<'_, Self> {
        if self.harts.is_empty() || self.merged {
            return Cow::Borrowed(self);
        }
        let apart = |number: u32| Some(self.hart(number)?.renamed(&|name| format!("{name} [hart {number}]")));
        Cow::Owned(self.merge(self.hart_numbers().into_iter().filter_map(apart).collect(), true))
    }

    /// Each hart's profile, under the names that [`Profile::summed`] has.
    pub(crate) fn parts(&self) -> Vec<Self> {
        let mut parts: Vec<Self> = self.harts.iter().filter_map(|own| self.hart(own.origin.hart?)).collect();
        let mut owners: HashMap<String, Option<_>> = HashMap::new();
        for part in &mut parts {
            let program = part.origin.program.clone();
            for name in part.names() {
                owners.entry(name.clone()).or_insert_with(|| Some(program.clone())).take_if(|first| *first != program);
            }
        }
        // These are no program's.
        let modes = self.rows.iter().filter(|row| row.mode.is_some()).map(|row| row.name.as_str());
        for name in modes.chain(["(other)"]) {
            owners.remove(name);
        }
        let told_apart = |part: Self| {
            let program = part.origin.program.clone().unwrap_or_default();
            part.renamed(&|name| {
                if owners.get(name) == Some(&None) { format!("{name} [{program}]") } else { name.into() }
            })
        };
        parts.into_iter().map(told_apart).collect()
    }

    /// Each name by which reports add counts up.
    fn names(&mut self) -> impl Iterator<Item = &mut String> {
        (self.rows.iter_mut())
            .flat_map(|Row { name, frames, .. }| frames.iter_mut().map(|frame| &mut frame.function).chain([name]))
            .chain(self.calls.iter_mut().flat_map(|tree| &mut tree.nodes).map(|node| &mut node.name))
            .chain(self.source.iter_mut().flat_map(|source| &mut source.listings).map(|listing| &mut listing.function))
            .chain(self.data.iter_mut().flat_map(|data| &mut data.stacks).map(|stack| &mut stack.name))
    }

    fn renamed(mut self, new: &dyn Fn(&str) -> String) -> Self {
        self.names().for_each(|name| *name = new(name));
        for slice in self.timeline.iter_mut().flat_map(|timeline| &mut timeline.intervals).chain(&mut self.dumps) {
            slice.rows = slice.rows.drain(..).map(|(name, counts)| (new(&name), counts)).collect();
        }
        self
    }

    /// With `are_apart`, no two of `parts` share a name.
    fn merge(&self, parts: Vec<Self>, are_apart: bool) -> Self {
        let mut sum =
            Self { origin: self.origin.clone(), harts: self.harts.clone(), merged: true, ..Self::outline(&parts) };
        (sum.exact, sum.partial, sum.rows) = (self.exact, self.partial.clone(), rows(&parts));
        sum.derive_metrics();
        let trees: Vec<&CallTree> = parts.iter().filter_map(|part| part.calls.as_ref()).collect();
        if trees.len() == parts.len() {
            let doubts = self.calls.iter().flat_map(|tree| tree.doubts.clone()).collect();
            sum.set_call_tree(CallTree { doubts, nodes: nodes(&trees), edges: Vec::new() });
        }
        let timeline = |intervals| Some(Timeline { intervals, ..parts[0].timeline.clone()? });
        let intervals = slices(&parts, are_apart, |it| it.timeline.as_ref().map_or(&[][..], |it| &it.intervals));
        sum.timeline = intervals.and_then(timeline);
        sum.dumps = slices(&parts, are_apart, |part| &part.dumps).unwrap_or_default();
        for part in parts {
            sum.dumps_missed = sum.dumps_missed.max(part.dumps_missed);
            sum.unnamed.extend(part.unnamed);
            sum.inlined.extend(part.inlined);
            // The harts share the markers' region.
            let is_shared = self.request.iter().any(|request| request.get("markers").is_some());
            let is_known = is_shared && sum.region.is_some();
            add(&mut sum.region, part.region.filter(|_| !is_known), add_region);
            add(&mut sum.source, part.source, add_source);
            add(&mut sum.data, part.data, add_data);
            add(&mut sum.coverage, part.coverage, |sum, more| sum.add(&more));
            add(&mut sum.trail, part.trail, |sum, more| {
                sum.cycles = sum.cycles.saturating_add(more.cycles);
                sum.bursts.extend(more.bursts);
            });
            add(&mut sum.sampled, part.sampled, |sum, more| {
                sum.dropped = sum.dropped.saturating_add(more.dropped);
                (sum.total, sum.other) = (energy(sum.total, more.total), energy(sum.other, more.other));
                sum.total.power_w =
                    sum.total.energy_j.map(|joules| joules / sum.seconds).filter(|watts| watts.is_finite());
            });
        }
        sum
    }
}

fn add<T>(sum: &mut Option<T>, more: Option<T>, add: impl FnOnce(&mut T, T)) {
    match (sum.as_mut(), more) {
        (Some(sum), Some(more)) => add(sum, more),
        (None, more) => *sum = more,
        _ => {}
    }
}

fn both(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a?.checked_add(b?)
}

/// The harts' samples are of the same readings, so their margins add up.
fn energy(a: Energy, b: Energy) -> Energy {
    let sum = |of: fn(Energy) -> Option<f64>| Some(of(a)? + of(b)?);
    let seconds = |it: Energy| {
        it.power_w.filter(|watts| *watts != 0.0).zip(it.energy_j).map_or(0.0, |(watts, joules)| joules / watts)
    };
    let energy_j = sum(|it| it.energy_j);
    let power_w = energy_j.map(|joules| joules / (seconds(a) + seconds(b))).filter(|watts| watts.is_finite());
    Energy { samples: both(a.samples, b.samples), energy_j, energy_margin_j: sum(|it| it.energy_margin_j), power_w }
}

/// A function keeps its loops behind it.
fn rows(parts: &[Profile]) -> Vec<Row> {
    let mut families: IndexMap<&str, IndexMap<&str, Row>> = IndexMap::new();
    for family in parts.iter().flat_map(Profile::families) {
        let known = families.entry(&family[0].name).or_default();
        for row in family {
            known.entry(&row.name).and_modify(|sum| add_row(sum, row)).or_insert_with(|| row.clone());
        }
    }
    families.into_values().flat_map(IndexMap::into_values).collect()
}

fn add_row(sum: &mut Row, more: &Row) {
    if sum.counts.values().all(|count| *count == 0) {
        sum.ranges.clone_from(&more.ranges);
    }
    add_counts(&mut sum.counts, &more.counts);
    (sum.hart, sum.energy) = (None, energy(sum.energy, more.energy));
    if let Some((sum, more)) = sum.as_loop.as_mut().zip(more.as_loop.as_ref()) {
        add_counts(&mut sum.whole, &more.whole);
        (sum.entries, sum.iterations) = (both(sum.entries, more.entries), both(sum.iterations, more.iterations));
        sum.mean_trips =
            sum.iterations.zip(sum.entries.filter(|it| *it > 0)).map(|(trips, entries)| trips as f64 / entries as f64);
        sum.unknown = sum.unknown.take().or(more.unknown.clone());
    }
}

fn nodes(trees: &[&CallTree]) -> Vec<Node> {
    let mut paths: IndexMap<(Option<usize>, &str, bool), Node> = IndexMap::new();
    for tree in trees {
        let mut places = Vec::new();
        for node in &tree.nodes {
            let parent = node.parent.map(|parent: usize| places[parent]);
            let entry = paths.entry((parent, &node.name, node.trap));
            places.push(entry.index());
            let sum =
                entry.or_insert_with(|| Node { parent, hart: None, calls: 0, counts: Counts::new(), ..node.clone() });
            sum.calls = sum.calls.saturating_add(node.calls);
            add_counts(&mut sum.counts, &node.counts);
        }
    }
    paths.into_values().collect()
}

/// There is no sum unless all were cut in the same clocks. It has the functions that were followed on every hart where
/// they may have run, with the events that each has.
fn slices(parts: &[Profile], are_apart: bool, of: fn(&Profile) -> &[Slice]) -> Option<Vec<Slice>> {
    let common = |sum: &mut Counts, more: &Counts| {
        sum.retain(|event, count| more.get(event).inspect(|more| *count = count.saturating_add(**more)).is_some());
    };
    let mut sums = of(parts.first()?).to_vec();
    for own in parts[1..].iter().map(of) {
        sums.iter().map(|it| (it.start, it.end)).eq(own.iter().map(|it| (it.start, it.end))).then_some(())?;
        for (sum, more) in sums.iter_mut().zip(own) {
            common(&mut sum.total, &more.total);
            for (name, more) in &more.rows {
                sum.rows.entry(name.clone()).and_modify(|sum| common(sum, more)).or_insert_with(|| more.clone());
            }
        }
    }
    if are_apart || sums.is_empty() {
        return Some(sums);
    }
    // Only such rows prove that a function never ran on a hart.
    let is_plain = |part: &Profile| {
        part.by() == By::Function && part.has_exact_counts() && part.rows.iter().all(|row| row.mode.is_none())
    };
    let rows = parts.iter().all(is_plain).then_some(parts).into_iter().flatten().flat_map(|part| &part.rows);
    let listed: HashSet<&String> = rows.map(|row| &row.name).collect();
    let ran: Vec<HashSet<&String>> = parts
        .iter()
        .map(|part| part.rows.iter().filter(|row| is_busy(&row.counts)).map(|row| &row.name).collect())
        .collect();
    for (at, sum) in sums.iter_mut().enumerate() {
        sum.rows.retain(|name, _| {
            let mut harts = parts.iter().zip(&ran);
            harts
                .all(|(part, ran)| of(part)[at].rows.contains_key(name) || listed.contains(name) && !ran.contains(name))
        });
    }
    Some(sums)
}

fn add_region(sum: &mut Region, more: Region) {
    sum.min = [(sum.count, sum.min), (more.count, more.min)]
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|it| it.1)
        .min()
        .unwrap_or(0);
    (sum.count, sum.cycles) = (sum.count.saturating_add(more.count), sum.cycles.saturating_add(more.cycles));
    (sum.max, sum.unfinished) = (sum.max.max(more.max), sum.unfinished.saturating_add(more.unfinished));
    (sum.mean, sum.longest_after) = (sum.cycles as f64 / sum.count.max(1) as f64, None);
}

fn add_data(sum: &mut Data, more: Data) {
    for stack in more.stacks {
        match sum.stacks.iter_mut().find(|known| known.name == stack.name) {
            Some(known) => known.used = known.used.max(stack.used),
            None => sum.stacks.push(stack),
        }
    }
    for conflict in more.conflicts {
        match sum.conflicts.iter_mut().find(|known| known.rows == conflict.rows) {
            Some(known) => {
                (known.sets, known.misses) =
                    (known.sets.max(conflict.sets), known.misses.saturating_add(conflict.misses));
            }
            None => sum.conflicts.push(conflict),
        }
    }
    sum.conflicts.sort_by_key(|conflict| std::cmp::Reverse(conflict.misses));
}

fn add_source(sum: &mut Source, more: Source) {
    more.files.into_iter().for_each(|(path, lines)| sum.files.entry(path).or_default().extend(lines));
    let mut listings: IndexMap<String, Vec<Piece>> =
        sum.listings.drain(..).map(|it| (it.function, it.pieces)).collect();
    for Listing { function, pieces } in more.listings {
        let known = listings.entry(function).or_default();
        *known = if known.is_empty() { pieces } else { add_pieces(std::mem::take(known), pieces) };
    }
    sum.listings = listings.into_iter().map(|(function, pieces)| Listing { function, pieces }).collect();
    sum.listings.sort_by_key(|listing| Some(listing.pieces.first()?.instructions.first()?.address));
}

/// Each hart's code is cut finest where it is hottest, so the sum has only the cuts that both have.
fn add_pieces(ours: Vec<Piece>, theirs: Vec<Piece>) -> Vec<Piece> {
    let (mut sums, mut theirs, mut lead) = (Vec::<Piece>::new(), theirs.into_iter(), 0);
    for mut piece in ours {
        let goes_on = lead != 0;
        lead += piece.instructions.len() as isize;
        while let Some(more) = (lead > 0).then(|| theirs.next()).flatten() {
            lead -= more.instructions.len() as isize;
            add_counts(&mut piece.counts, &more.counts);
        }
        match sums.last_mut().filter(|_| goes_on) {
            Some(last) => {
                add_counts(&mut last.counts, &piece.counts);
                last.instructions.extend(piece.instructions);
            }
            None => sums.push(piece),
        }
    }
    sums
}
