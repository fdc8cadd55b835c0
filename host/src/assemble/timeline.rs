//! Turns the pool's records into intervals and dumps.

use super::RunError;
use crate::capture::Recorded;
use crate::device::Record;
use crate::pass::Recording;
use crate::profile::{Counts, Profile, Slice, Timeline};
use statsmod_spec::Description;
use std::collections::BTreeMap;

/// Adds the dumps to `profile`, and gives a warning if some were missed.
pub(super) fn add_dumps(board: &Description, profile: &mut Profile, dumps: &(Recording, Recorded)) -> Option<String> {
    let (recording, Recorded { records, missed, .. }) = dumps;
    profile.dumps = records.iter().map(|dump| recording.slice(board, None, dump)).collect();
    profile.dumps_missed = *missed;
    (*missed > 0)
        .then(|| format!("{missed} dumps came too fast and are missing; dump less often, or raise intervals.words"))
}

/// Adds the intervals of `passes`, each of which followed other functions. It gives a warning if some were merged.
pub(super) fn add_intervals(
    board: &Description,
    profile: &mut Profile,
    passes: &[(Recording, Recorded)],
) -> Option<String> {
    let interval = u64::from(passes.first()?.0.interval?.get());
    // Dump markers make records too, at any clock.
    let cuts_of = |(_, recorded): &(Recording, Recorded)| -> BTreeMap<u64, usize> {
        let clocks = recorded.records.iter().enumerate().rev().map(|(at, record)| (record.at.0, at));
        clocks.filter(|(clock, _)| *clock > 0 && clock.is_multiple_of(interval)).collect()
    };
    let (cuts, end) = (passes.iter().map(cuts_of).collect::<Vec<_>>(), passes[0].1.last.at.0);
    // The link may have missed other cuts in each pass.
    let shared: Vec<u64> =
        cuts[0].keys().copied().filter(|clock| cuts.iter().all(|it| it.contains_key(clock))).collect();
    let mut intervals: Vec<Slice> = Vec::new();
    for ((recording, Recorded { records, last, .. }), own) in passes.iter().zip(&cuts) {
        let made = || shared.iter().map(|clock| &records[own[clock]]);
        let ends = made().chain(shared.last().is_none_or(|clock| *clock < end).then_some(last));
        for (at, (before, cut)) in [None].into_iter().chain(made().map(Some)).zip(ends).enumerate() {
            let slice = recording.slice(board, before, cut);
            match intervals.get_mut(at) {
                Some(known) => known.rows.extend(slice.rows),
                None => intervals.push(slice),
            }
        }
    }
    let merged = end.div_ceil(interval).saturating_sub(intervals.len() as u64);
    profile.timeline = Some(Timeline { interval, merged, intervals });
    (merged > 0)
        .then(|| format!("{merged} intervals were merged into the next, as they came too fast; raise --interval"))
}

impl Recording {
    /// The pool's last counts must be the profile's own, which came from other counters.
    pub(super) fn check(&self, board: &Description, profile: &Profile, recorded: &Recorded) -> Result<(), RunError> {
        let whole = self.slice(board, None, &recorded.last);
        let rows = profile.rows.iter().filter_map(|row| Some((&row.counts, whole.rows.get(&row.name)?)));
        for (expected, found) in rows.chain([(&profile.total, &whole.total)]) {
            for (event, &sum) in found.iter().filter(|(event, _)| !profile.sampling.contains_key(*event)) {
                if let Some(&total) = expected.get(event).filter(|total| **total != sum) {
                    return Err(RunError::IntervalsDisagree { event: event.clone(), sum, total });
                }
            }
        }
        Ok(())
    }

    fn slice(&self, board: &Description, before: Option<&Record>, cut: &Record) -> Slice {
        let mut slice = Slice { start: before.map_or(cut.since, |it| it.at).0, end: cut.at.0, ..Slice::default() };
        for (counter, binding) in self.bindings.iter().enumerate() {
            let counts: &mut Counts = match binding.range {
                Some(range @ 1..) => slice.rows.entry(self.followed[range - 1].clone()).or_default(),
                _ => &mut slice.total,
            };
            let count = cut.counts[counter].wrapping_sub(before.map_or(0, |before| before.counts[counter]));
            counts.insert(board.events[binding.event.0].clone(), board.wrap(count));
        }
        slice
    }
}
