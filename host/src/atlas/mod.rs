//! Names every address that a program can load from or store to.

mod split;
mod stacks;

pub(crate) use stacks::{Room, StackPointers};

use crate::program::elf::{self, SectionKind};
use crate::program::{Function, Program, demangle};
use crate::request::{Refusal, Request};
use statsmod_spec::registers::{NO_ACCESS, memory_map};
use statsmod_spec::{Address, Description};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// The rest of the address space has a row for each part of this size.
const SEGMENT: u64 = 1 << 28;

/// Some addresses, with the name of their row. Only a variable has a symbol.
fn area(name: impl Into<String>, range: Range<u64>) -> Function {
    Function { name: name.into(), symbol: None, range: Address(range.start)..Address(range.end.min(Address::TOP.0)) }
}

fn span(area: &Function) -> Range<u64> {
    area.range.start.0..area.range.end.0
}

/// Areas may overlap. An address belongs to the first that has it.
pub(crate) struct Atlas {
    /// The user's ranges, and the parts of a variable that is split.
    chosen: Vec<Function>,
    /// The smallest first.
    variables: Vec<Function>,
    /// The stack that the program starts on.
    main: Option<Room>,
    rest: Vec<Function>,
}

impl Atlas {
    pub fn new(request: &Request, board: &Description, program: &Program, hart: usize) -> Result<Self, Refusal> {
        let file = program.debug_elf().ok_or_else(|| {
            Refusal::BadValue(format!(
                "--by data needs the variables of {}; give its ELF file with --symbols",
                program.name
            ))
        })?;
        let (sections, variables) = (elf::areas(file), variables(file, board.end()));
        let mut chosen = if request.ranges.is_empty() { Vec::new() } else { program.select(&[], &request.ranges)? };
        if let Some(wanted) = &request.split {
            chosen.extend(split::parts(wanted, &variables, file, board.dcache)?);
        }
        let heap = stacks::heap(file, &sections);
        let whole = Room::main(file, &sections, heap.as_ref(), board);
        let harts = program.built_for_harts();
        // The depth is that of the hart's own share, and the row is of all the shares.
        let (shared, main) = match whole {
            Some(whole) if harts > 1 && hart < harts => {
                (whole.rows(None), Some(whole.share(hart as u64, harts as u64)))
            }
            whole => (Vec::new(), whole),
        };
        let kind = |(_, range, kind): &(&str, Range<u64>, SectionKind)| match kind {
            SectionKind::Text => area("(code)", range.clone()),
            SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => area("(read-only data)", range.clone()),
            _ => area("(data with no name)", range.clone()),
        };
        let segments = (0..Address::END.0).step_by(SEGMENT as usize).filter(|_| !board.wide);
        let flushes = board.dcache.filter(|_| !board.wide);
        let rest = (heap.map(|heap| area("(heap)", heap)).into_iter())
            .chain(shared)
            .chain(sections.iter().map(kind))
            .chain(peripherals(board))
            .chain(flushes.map(|_| area("(cache flushes)", NO_ACCESS.into()..Address::END.0)))
            .chain(segments.map(|start| area(format!("(elsewhere from {start:#010x})"), start..start + SEGMENT)))
            .chain(board.wide.then(|| area("(elsewhere)", 0..Address::TOP.0)));
        Ok(Self { chosen, variables, main, rest: rest.collect() })
    }

    /// The addresses that have a name.
    pub fn named(&self) -> impl Iterator<Item = Range<Address>> {
        let stack = self.main.iter().flat_map(|main| main.rows(None)).map(|area| area.range);
        let areas = self.chosen.iter().chain(&self.variables).chain(&self.rest).map(|area| area.range.clone());
        areas.chain(stack).filter(|range| *range != (Address(0)..Address::TOP))
    }

    /// Every stack, in order of address: the main one, those of `tasks`, and any variable whose name says that it may be one.
    pub fn stacks(&self, tasks: Vec<(String, Range<u64>)>) -> Vec<Room> {
        Room::all(self.main.clone(), tasks, &self.variables)
    }

    /// Whether the rows depend on how deep the main stack gets.
    pub fn awaits_depth(&self) -> bool {
        self.main.as_ref().is_some_and(|main| main.is_shared)
    }

    /// The rows, which ascend and do not overlap. Several may have one name.
    pub fn rows(&self, stacks: &[Room], seen: &StackPointers) -> Vec<Function> {
        let stack_rows = |of_tasks: bool| {
            let chosen = stacks.iter().enumerate().filter(move |(_, room)| room.is_a_tasks == of_tasks);
            chosen.flat_map(|(at, room)| room.rows(seen.lowest(&Room::zone(stacks, at))))
        };
        let areas = (self.chosen.iter().cloned().chain(stack_rows(true)).chain(self.variables.iter().cloned()))
            .chain(stack_rows(false))
            .chain(self.rest.iter().cloned());
        let mut rows: BTreeMap<Address, Function> = BTreeMap::new();
        for area in areas.filter(|area| !area.range.is_empty()) {
            let before = rows.range(..area.range.start).next_back().map(|(_, row)| row.range.end);
            let mut next = area.range.start.max(before.unwrap_or_default());
            let taken: Vec<Range<Address>> = rows.range(area.range.clone()).map(|(_, row)| row.range.clone()).collect();
            for taken in taken.into_iter().chain([area.range.end..area.range.end]) {
                rows.extend(
                    (next < taken.start).then(|| (next, Function { range: next..taken.start, ..area.clone() })),
                );
                next = next.max(taken.end);
            }
        }
        rows.into_values().collect()
    }
}

/// Those that have a size. A thread's own are those of the first thread.
fn variables(file: &[u8], end: Address) -> Vec<Function> {
    let base = elf::symbol_value(file, "__tls_base");
    let of_thread = elf::thread_variables(file)
        .into_iter()
        .filter_map(|(name, at)| Some((name, base?.checked_add(at.start)?..base?.checked_add(at.end)?)));
    let mut all: Vec<_> = elf::variables(file)
        .into_iter()
        .chain(of_thread)
        .filter(|(_, range)| !range.is_empty() && range.end <= end.0)
        .collect();
    all.sort_by_key(|(name, range)| (range.end - range.start, range.start, name.len(), *name));
    all.dedup_by(|alias, first| alias.1 == first.1);
    let mut uses: HashMap<String, usize> = HashMap::new();
    all.iter().for_each(|(symbol, _)| *uses.entry(demangle(symbol)).or_default() += 1);
    let variable = |(symbol, range): (&str, Range<u64>)| {
        let name = demangle(symbol);
        let name = if uses[&name] > 1 { format!("{name}@{}", Address(range.start)) } else { name };
        Function { symbol: Some(symbol.into()), ..area(name, range) }
    };
    all.into_iter().map(variable).collect()
}

fn peripherals(board: &Description) -> Vec<Function> {
    let own = [
        ("console", memory_map::CONSOLE, 4),
        ("exit", memory_map::EXIT, 8),
        ("timer", memory_map::TIME_LOW, 16),
        ("markers", memory_map::MARK, 32),
        ("context", memory_map::CONTEXT, 4),
        ("counters", memory_map::COUNTERS, 0xebc),
    ];
    let own = own.into_iter().filter(|_| board.soc.is_some()).flat_map(|(name, start, bytes)| {
        let places =
            board.devices.peripherals.map_or([start, start ^ memory_map::ALIAS], |_| [board.peripheral(start); 2]);
        places.map(|start| (name, Address(start.into())..Address(u64::from(start) + bytes)))
    });
    let all = own.chain(board.devices.spans()).filter(|(_, range)| !board.is_ram(range.start));
    all.map(|(name, range)| area(format!("({})", name.trim_start_matches("devices.")), range.start.0..range.end.0))
        .collect()
}

/// Cuts `whole` at each multiple of `step`.
pub(crate) fn slices(whole: Range<u64>, step: u64) -> impl Iterator<Item = Range<u64>> {
    let starts = (whole.start / step * step..whole.end).step_by(step as usize);
    starts.map(move |start| start.max(whole.start)..whole.end.min(start + step)).filter(|slice| !slice.is_empty())
}

/// The parts of `row` in each line of a cache.
pub(crate) fn lines(row: &Function, line: u32) -> impl Iterator<Item = Function> {
    slices(span(row), line.into()).map(|slice| area(row.name.clone(), slice))
}
