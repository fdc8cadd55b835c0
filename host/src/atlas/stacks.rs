//! Where a program's stacks and its heap are, and how deep each stack gets.
//!
//! The table counts each new stack pointer in slices of the stacks. The lowest slice that has any is cut again, until it is a word.

use super::{area, slices, span};
use crate::program::{Function, elf};
use statsmod_spec::Description;
use std::collections::BTreeMap;
use std::ops::Range;

/// What link scripts call these places. Some mean the start or the end the other way round.
const TOPS: [&str; 10] = [
    "__stack_top",
    "_stack_top",
    "__stack",
    "__StackTop",
    "_estack",
    "_fstack",
    "_stack_start",
    "_sp",
    "__stack_end",
    "_stack_end",
];
const BOTTOMS: [&str; 5] = ["__stack_bottom", "_stack_bottom", "__StackLimit", "_sstack", "__stack_start"];
const SIZES: [&str; 3] = ["__stack_size", "_stack_size", "_stack_len"];
const HEAPS: [(&str, &str); 4] =
    [("__heap_start", "__heap_end"), ("_heap_start", "_heap_end"), ("_sheap", "_eheap"), ("__HeapBase", "__HeapLimit")];
const WORD: u64 = 4;
/// A smaller variable is no stack, whatever its name.
const SMALLEST: u64 = 128;
/// How many tasks the name of a stack lists.
const NAMED: usize = 3;

type Sections<'a> = [(&'a str, Range<u64>, elf::SectionKind)];

fn section(sections: &Sections, name: &str) -> Option<Range<u64>> {
    sections.iter().find(|section| section.0 == name).map(|section| section.1.clone())
}

pub(super) fn heap(file: &[u8], sections: &Sections) -> Option<Range<u64>> {
    let between = |(start, end): &(&str, &str)| Some(elf::symbol_value(file, start)?..elf::symbol_value(file, end)?);
    HEAPS.iter().filter_map(between).chain(section(sections, ".heap")).find(|heap| !heap.is_empty())
}

/// The addresses that one stack may use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Room {
    pub name: String,
    pub range: Range<u64>,
    pub is_a_tasks: bool,
    /// It is a variable, and keeps that row.
    pub is_variable: bool,
    /// Nothing marks its end, so a heap may grow into it from below.
    pub is_shared: bool,
    /// Its top is only that of the RAM.
    pub is_guessed: bool,
}

impl Room {
    pub(super) fn main(
        file: &[u8],
        sections: &Sections,
        heap: Option<&Range<u64>>,
        board: &Description,
    ) -> Option<Self> {
        let values = |names: &'static [&str]| names.iter().filter_map(|name| elf::symbol_value(file, name));
        let (own, last) = (section(sections, ".stack"), sections.iter().map(|section| section.1.end).max()?);
        let marks = || values(&TOPS).chain(values(&BOTTOMS));
        let marked =
            values(&TOPS).next().and(marks().max()).filter(|top| own.as_ref().is_none_or(|own| own.start != *top));
        let marked = marked.or(own.as_ref().map(|own| own.end));
        let ram = board.ram().into_iter().find(|ram| ram.start.0 < last && last < ram.end.0);
        let top = marked.or(ram.map(|ram| ram.end.0))?;
        let bottoms = (own.filter(|own| own.end == top).map(|own| own.start).into_iter())
            .chain(marks().min())
            .chain(values(&SIZES).filter_map(|size| top.checked_sub(size)));
        let bottom = bottoms.filter(|_| marked.is_some()).find(|bottom| *bottom < top);
        let ends = sections.iter().map(|section| &section.1).chain(heap).map(|range| range.end);
        let start = bottom.or(ends.filter(|end| *end < top).max())?;
        Some(Self {
            name: "(stack)".into(),
            range: start..top,
            is_shared: bottom.is_none() && heap.is_none_or(|heap| heap.end != start),
            is_guessed: marked.is_none(),
            ..Self::default()
        })
    }

    /// The part of one of so many `harts`. Hart 0 has the top one.
    pub(super) fn share(self, hart: u64, harts: u64) -> Self {
        let size = (self.range.end - self.range.start) / harts;
        let top = self.range.end - hart * size;
        Self { range: top - size..top, ..self }
    }

    /// Tasks that used the same memory one after another share a stack.
    pub(super) fn all(main: Option<Self>, mut tasks: Vec<(String, Range<u64>)>, variables: &[Function]) -> Vec<Self> {
        tasks.sort_by_key(|(_, range)| range.start);
        let mut joined: Vec<(Vec<String>, Range<u64>)> = Vec::new();
        for (name, range) in tasks {
            match joined.last_mut().filter(|(_, last)| range.start < last.end) {
                Some((names, last)) => {
                    names.push(name);
                    last.end = last.end.max(range.end);
                }
                None => joined.push((vec![name], range)),
            }
        }
        let of_task = |(names, range): (Vec<String>, Range<u64>)| {
            let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
            let name = format!("(stack of {}{more})", names[..names.len().min(NAMED)].join(", "));
            Self { name, range, is_a_tasks: true, ..Self::default() }
        };
        let mut rooms: Vec<Self> = joined.into_iter().map(of_task).collect();
        // Tasks may have their stacks in the heap that it shares.
        let highest = |main: &Self| rooms.iter().map(|it| it.range.end).filter(|end| main.range.contains(end)).max();
        let main = main.map(|main| Self { range: highest(&main).unwrap_or(main.range.start)..main.range.end, ..main });
        let named = variables
            .iter()
            .filter(|it| it.name.to_lowercase().contains("stack") && span(it).count() as u64 >= SMALLEST);
        let named =
            named.map(|it| Self { name: it.name.clone(), range: span(it), is_variable: true, ..Self::default() });
        for room in main.into_iter().chain(named) {
            let is_free = rooms.iter().all(|it| it.range.end <= room.range.start || room.range.end <= it.range.start);
            rooms.extend(is_free.then_some(room));
        }
        rooms.sort_by_key(|room| room.range.start);
        rooms
    }

    /// The stack pointers that belong to stack `at`: those down to the next stack, and that of its top.
    pub fn zone(all: &[Self], at: usize) -> Range<u64> {
        let above = |room: &Self| room.range.end / WORD * WORD + WORD;
        // Start-up code may set the stack pointer to 0 with the other registers.
        at.checked_sub(1).map_or(WORD, |below| above(&all[below]))..above(&all[at])
    }

    pub(super) fn rows(&self, lowest: Option<Range<u64>>) -> Vec<Function> {
        let Range { start, end } = self.range;
        match lowest.map(|lowest| lowest.start.clamp(start, end)) {
            _ if self.is_variable => Vec::new(),
            Some(lowest) if self.is_shared => vec![area("(heap)", start..lowest), area(&self.name, lowest..end)],
            None if self.is_shared => vec![area("(stack and heap)", start..end)],
            _ => vec![area(&self.name, start..end)],
        }
    }
}

/// The slices in which a stack pointer has been seen: each one's end, by its start.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackPointers(BTreeMap<u64, u64>);

impl StackPointers {
    /// Takes the slices that a round found in use. They replace any that they were cut from.
    pub fn add(&mut self, used: impl Iterator<Item = Range<u64>>) {
        for slice in used {
            let wider = self.0.range(..=slice.start).next_back().filter(|(_, end)| slice.end <= **end);
            if let Some((&start, _)) = wider {
                self.0.remove(&start);
            }
            self.0.insert(slice.start, slice.end);
        }
    }

    pub(super) fn lowest(&self, zone: &Range<u64>) -> Option<Range<u64>> {
        self.0.range(zone.start..zone.end.max(zone.start)).next().map(|(start, end)| *start..*end)
    }

    /// The lowest stack pointer of stack `at`, once that is known to the word.
    pub fn deepest(&self, stacks: &[Room], at: usize) -> Option<u64> {
        self.lowest(&Room::zone(stacks, at)).filter(|slice| slice.end - slice.start <= WORD).map(|slice| slice.start)
    }

    /// The first slices to count, in a table of so many `rows`. Half of them look for an overflow.
    pub fn first_slices(stacks: &[Room], rows: usize) -> Vec<Function> {
        let halves = (0..stacks.len()).flat_map(|at| {
            let zone = Room::zone(stacks, at);
            let bottom = (stacks[at].range.start / WORD * WORD).max(zone.start);
            [zone.start..bottom, bottom..zone.end]
        });
        cut(halves.filter(|half| !half.is_empty()).collect(), rows)
    }

    /// The further ones. There are none once every depth is known.
    pub fn next_slices(&self, stacks: &[Room], rows: usize) -> Vec<Function> {
        let lowest = (0..stacks.len()).filter_map(|at| self.lowest(&Room::zone(stacks, at)));
        cut(lowest.filter(|slice| slice.end - slice.start > WORD).collect(), rows)
    }
}

fn cut(ranges: Vec<Range<u64>>, rows: usize) -> Vec<Function> {
    // A range may start within a slice, and the gap after it takes a row.
    let each = (rows.saturating_sub(2) / ranges.len().max(1)).saturating_sub(2).max(4) as u64;
    let step = |range: &Range<u64>| (range.end - range.start).div_ceil(each).next_multiple_of(WORD);
    ranges.iter().flat_map(|range| slices(range.clone(), step(range))).map(|slice| area("", slice)).collect()
}
