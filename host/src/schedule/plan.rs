//! Cuts the wanted counts into passes that fit a core.
//!
//! Rows may overlap, so they are first cut into pieces that do not. Each group of pieces is counted
//! together with everything outside it, which lets the run check the group against the totals.

use crate::pass::{Batch, Binding, ModeSettings, Setup};
use crate::request::{Engine, Mode};
use statsmod_spec::{Address, Description, EventId};
use std::ops::Range;

/// How some rows and events are shared out among passes.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Ranges that ascend and do not overlap.
    pub pieces: Vec<Range<Address>>,
    /// The pieces that make up each row.
    pub rows: Vec<Range<usize>>,
    /// And those of each further range, which lies inside a row.
    pub(crate) asides: Vec<Range<usize>>,
    /// In the order to run them.
    pub passes: Vec<Batch>,
    /// What every pass does with modes and contexts.
    pub sorting: ModeSettings,
}

impl Plan {
    /// Plans to count `events` in each of `rows`, on an `engine` that `board` has.
    pub fn new(board: &Description, engine: Engine, rows: &[Range<Address>], events: &[EventId]) -> Self {
        Self::sorted(board, engine, rows, events, ModeSettings::default())
    }

    /// As [`Plan::new`], and leaves the table's first rows to the modes that `sorting` sets apart.
    pub fn sorted(
        board: &Description,
        engine: Engine,
        rows: &[Range<Address>],
        events: &[EventId],
        sorting: ModeSettings,
    ) -> Self {
        let kept = if sorting.apart.is_empty() { 0 } else { Mode::ALL.len() };
        // No PC lies between two multiples of the alignment, so rounding up moves no instruction.
        let align = |address: Address| Address(address.0.next_multiple_of(board.pc_align));
        let rows: Vec<Range<Address>> = rows.iter().map(|row| align(row.start)..align(row.end)).collect();
        let pieces = cut(&rows);
        let position = |address: Address| pieces.partition_point(|piece| piece.start < address);
        let lane_sets = events.chunks(board.lanes).map(|wanted| {
            let lanes = if board.has_crossbar() { wanted.to_vec() } else { (0..board.lanes).map(EventId).collect() };
            (wanted, lanes)
        });
        let passes = lane_sets.flat_map(|(wanted, lanes)| {
            let setups = match engine {
                Engine::Table => {
                    table_setups(&pieces, board.table.expect("the board has a table").rows - kept, board.end())
                }
                Engine::Pool => pool_setups(pieces.len(), board.pool.expect("the board has a pool"), wanted),
            };
            setups.into_iter().map(move |(group, setup)| Batch { lanes: lanes.clone(), group, setup })
        });
        Self {
            passes: passes.collect(),
            rows: rows.iter().map(|row| position(row.start)..position(row.end)).collect(),
            asides: Vec::new(),
            pieces,
            sorting,
        }
    }

    /// Makes [`Plan::asides`] of its last `count` rows.
    pub(super) fn setting_aside(mut self, count: usize) -> Self {
        self.asides = self.rows.split_off(self.rows.len() - count);
        self
    }

    /// One pass of the table in which `groups` of events take turns, if it has rows enough for each.
    pub fn rotating(board: &Description, rows: &[Range<Address>], groups: Vec<Vec<EventId>>) -> Option<Self> {
        let mut plan = Self::new(board, Engine::Table, rows, &groups[0]);
        let [Batch { setup, .. }] = plan.passes.as_mut_slice() else { return None };
        let Setup::Table { starts, pieces } = setup.clone() else { return None };
        let fits = pieces.len() * groups.len() <= board.table?.rows;
        *setup = Setup::Rotation { starts, pieces, groups };
        fits.then_some(plan)
    }

    /// Whether its events take turns.
    pub fn rotates(&self) -> bool {
        matches!(self.passes[0].setup, Setup::Rotation { .. })
    }

    /// Whether a call tree can name its nodes by the table's rows: each address is in one, and all are there at once.
    pub(super) fn suits_calls(&self) -> bool {
        let is_whole =
            |batch: &Batch| matches!(batch.setup, Setup::Table { .. }) && batch.group.len() == self.pieces.len();
        !self.overlaps() && self.asides.is_empty() && self.sorting.apart.is_empty() && self.passes.iter().all(is_whole)
    }

    /// Whether some address is in two rows.
    pub fn overlaps(&self) -> bool {
        self.rows.iter().map(Range::len).sum::<usize>() > self.pieces.len()
    }
}

fn cut(rows: &[Range<Address>]) -> Vec<Range<Address>> {
    let mut edges: Vec<(Address, i64)> =
        rows.iter().filter(|row| !row.is_empty()).flat_map(|row| [(row.start, 1), (row.end, -1)]).collect();
    edges.sort_unstable();
    let (mut pieces, mut depth) = (Vec::new(), 0);
    for pair in edges.windows(2) {
        depth += pair[0].1;
        if depth > 0 && pair[0].0 < pair[1].0 {
            pieces.push(pair[0].0..pair[1].0);
        }
    }
    pieces
}

/// A gap between two pieces takes a row too.
fn table_setups(pieces: &[Range<Address>], rows: usize, end: Address) -> Vec<(Range<usize>, Setup)> {
    let (mut setups, mut next) = (Vec::new(), 0);
    while next < pieces.len() || setups.is_empty() {
        let (first, mut starts, mut owners) = (next, Vec::new(), vec![None]);
        while let Some(piece) = pieces.get(next) {
            let adjoins = starts.last().copied().unwrap_or_default() == piece.start;
            let closes = piece.end < end;
            if owners.len() + usize::from(!adjoins) + usize::from(closes) > rows {
                break;
            }
            if adjoins {
                owners.pop();
            } else {
                starts.push(piece.start);
            }
            owners.push(Some(next));
            if closes {
                starts.push(piece.end);
                owners.push(None);
            }
            next += 1;
        }
        setups.push((first..next, Setup::Table { starts, pieces: owners }));
    }
    setups
}

fn pool_setups(pieces: usize, pool: statsmod_spec::design::Pool, events: &[EventId]) -> Vec<(Range<usize>, Setup)> {
    let groups = (0..pieces.max(1)).step_by(pool.ranges).map(|first| first..pieces.min(first + pool.ranges));
    groups
        .flat_map(|group| {
            let ranges = || (0..group.len()).map(Some).chain([None]);
            let pairs: Vec<Binding> =
                events.iter().flat_map(|&event| ranges().map(move |range| Binding { range, event })).collect();
            pairs
                .chunks(pool.counters)
                .map(|bindings| (group.clone(), Setup::Pool(bindings.into())))
                .collect::<Vec<_>>()
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use statsmod_spec::Design;

    fn plan(design: &str, engine: Engine, rows: &[(u64, u64)], events: usize) -> Plan {
        let rows: Vec<_> = rows.iter().map(|(start, end)| Address(*start)..Address(*end)).collect();
        let events: Vec<_> = (0..events).map(EventId).collect();
        Plan::new(&Design::parse(design).unwrap().description(), engine, &rows, &events)
    }

    #[test]
    fn adjoining_functions_fill_all_but_the_two_outer_rows() {
        let rows = |count: u64| (1..=count).map(|n| (8 * n, 8 * n + 8)).collect::<Vec<_>>();
        assert_eq!(plan("", Engine::Table, &rows(1022), 16).passes.len(), 1);
        assert_eq!(plan("", Engine::Table, &rows(1023), 16).passes.len(), 2);
        assert_eq!(plan("[core]\nlanes = 6", Engine::Table, &rows(1023), 16).passes.len(), 6);
    }

    #[test]
    fn the_ends_of_the_address_space_need_no_outer_row() {
        let plan = plan("[table]\nrows = 4", Engine::Table, &[(0, 8), (8, 16), (32, 1 << 32)], 1);
        let starts = [8, 16, 32].map(Address).into();
        assert_eq!(plan.passes[0].setup, Setup::Table { starts, pieces: vec![Some(0), Some(1), None, Some(2)] });
    }

    #[test]
    fn a_pool_counts_each_group_and_its_outside() {
        let plan = plan("[pool]\nranges = 2\ncounters = 4", Engine::Pool, &[(0, 4), (4, 8), (12, 16)], 4);
        assert_eq!(plan.passes.len(), 3 * 4 / 4 + 2 * 4 / 4);
    }

    #[test]
    fn a_rows_pieces_hold_just_its_own_instructions() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let rows: Vec<_> =
                (0..5).map(|_| random.u64(0..40)).map(|start| (start, start + 1 + start * 7 % 13)).collect();
            let plan = plan("[core]\npc_align = 4", Engine::Table, &rows, 1);
            for ((start, end), pieces) in rows.iter().zip(&plan.rows) {
                for pc in (0..60).step_by(4) {
                    let hits = plan.pieces[pieces.clone()].iter().filter(|piece| piece.contains(&Address(pc))).count();
                    assert_eq!(hits, usize::from((*start..*end).contains(&pc)));
                }
            }
        }
    }
}
