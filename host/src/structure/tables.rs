//! Finds the jump tables of `switch` statements and computed `goto`s.
//!
//! It tracks the addresses that registers hold along one path to each instruction, and along another for each
//! further table that can be in a register there.
//! A wrong answer cannot make a trip count wrong, because a table's edges get counts only where those balance.

use super::image::Image;
use crate::isa::{Decoded, Flow, Slot, Value};
use statsmod_spec::Address;
use std::collections::{BTreeMap, BTreeSet};

const GP: usize = 3;
/// An instruction is not reached again once this many tables have been in its registers.
const MOST_TABLES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Held {
    Unknown,
    Address(u32),
    /// This address plus an index.
    Indexed(u32),
    /// One of a table's words, plus `base`.
    Entry {
        table: u32,
        base: u32,
    },
}

type Registers = [Held; 32];

fn sum(a: Held, b: Held) -> Held {
    match (a, b) {
        (Held::Entry { table, base }, Held::Address(more)) | (Held::Address(more), Held::Entry { table, base }) => {
            Held::Entry { table, base: base.wrapping_add(more) }
        }
        (Held::Address(at), _) | (_, Held::Address(at)) => Held::Indexed(at),
        _ => Held::Unknown,
    }
}

fn offset(held: Held, by: u32) -> Held {
    match held {
        Held::Unknown => held,
        Held::Address(at) => Held::Address(at.wrapping_add(by)),
        Held::Indexed(at) => Held::Indexed(at.wrapping_add(by)),
        Held::Entry { table, base } => Held::Entry { table, base: base.wrapping_add(by) },
    }
}

fn execute(instruction: &Decoded, registers: &mut Registers) {
    let Some((register, value)) = instruction.writes.filter(|(register, _)| *register != 0) else { return };
    registers[register] = match value {
        Value::Constant(value) => Held::Address(value),
        Value::Offset(from, by) => offset(registers[from], by),
        Value::Sum(a, b) => sum(registers[a], registers[b]),
        Value::Word(a, b, by) => {
            match offset(if b == 0 { registers[a] } else { sum(registers[a], registers[b]) }, by) {
                Held::Indexed(table) => Held::Entry { table, base: 0 },
                _ => Held::Unknown,
            }
        }
        Value::Other => Held::Unknown,
    };
}

/// The position in `code` of the instruction at `address`.
pub(super) fn position(code: &[Decoded], address: Address) -> Option<usize> {
    code.binary_search_by_key(&address, |instruction| instruction.address).ok()
}

/// For each jump whose table was found, its targets. All are positions in `code`. A tail call through a
/// table of functions has none.
pub(super) fn find(image: &Image, code: &[Decoded]) -> BTreeMap<usize, BTreeSet<usize>> {
    if !code.iter().any(|instruction| matches!(instruction.flow, Flow::Indirect { links: false, .. })) {
        return BTreeMap::new();
    }
    // Nothing marks a table's end but the next one's start, so the first walk looks for starts.
    let first = Walk::new(image, code, BTreeSet::new()).run();
    Walk::new(image, code, first.starts).run().found
}

struct Walk<'a> {
    image: &'a Image<'a>,
    code: &'a [Decoded],
    /// Those of the tables that some jump is known to go through.
    starts: BTreeSet<u32>,
    /// Every table of this function's labels that has been in a register, with what is added to its words.
    held: BTreeMap<u32, u32>,
    found: BTreeMap<usize, BTreeSet<usize>>,
    /// The jumps that are not in `found`, each with its registers.
    lost: BTreeMap<usize, Registers>,
    /// By instruction, once it has been reached: the registers that had to do with a table there.
    seen: Vec<Option<BTreeSet<(usize, Held)>>>,
    paths: Vec<(usize, Registers)>,
}

impl<'a> Walk<'a> {
    fn new(image: &'a Image, code: &'a [Decoded], starts: BTreeSet<u32>) -> Self {
        let mut first = [Held::Unknown; 32];
        first[GP] = image.global_pointer.map_or(Held::Unknown, Held::Address);
        let (held, found, lost) = Default::default();
        Self { image, code, starts, held, found, lost, seen: vec![None; code.len()], paths: vec![(0, first)] }
    }

    /// A table's address or word may pass through the stack, as it does without optimisation. If only one jump is
    /// left without a table, then the tables without a jump are its own.
    fn run(mut self) -> Self {
        loop {
            while let Some((at, registers)) = self.paths.pop() {
                if at < self.code.len() && self.is_news(at, &registers) {
                    self.step(at, registers);
                }
            }
            self.lost.retain(|at, _| !self.found.contains_key(at));
            let Some((&at, &registers)) = self.lost.first_key_value().filter(|_| self.lost.len() == 1) else { break };
            let loose = self.held.iter().filter(|(table, _)| !self.starts.contains(table));
            let targets: BTreeSet<usize> =
                loose.filter_map(|(table, base)| self.read(*table, *base)).flatten().collect();
            let unseen = targets.iter().filter(|target| self.seen[**target].is_none());
            self.paths.extend(unseen.map(|target| (*target, registers)));
            if self.paths.is_empty() {
                self.found.extend((!targets.is_empty()).then_some((at, targets)));
                break;
            }
        }
        self
    }

    /// Whether going on from `at` with these registers can show anything more.
    fn is_news(&mut self, at: usize, registers: &Registers) -> bool {
        let mut is_news = self.seen[at].is_none();
        let seen = self.seen[at].get_or_insert_default();
        for (register, held) in registers.iter().enumerate() {
            let (Held::Address(table) | Held::Indexed(table) | Held::Entry { table, .. }) = *held else { continue };
            let Some(word) = self.image.word(self.code[0].near(table)) else { continue };
            let is_label = |base: &u32| position(self.code, self.code[0].near(word.wrapping_add(*base))) > Some(0);
            if let Some(base) = [0, table].into_iter().find(is_label) {
                self.held.insert(table, base);
                is_news |= seen.len() < MOST_TABLES && seen.insert((register, *held));
            }
        }
        is_news
    }

    fn step(&mut self, at: usize, mut registers: Registers) {
        let (instruction, mut targets) = (&self.code[at], BTreeSet::new());
        match instruction.flow {
            Flow::Indirect { base, offset: by, links: false } => {
                self.lost.insert(at, registers);
                if let Held::Entry { table, base } = offset(registers[base], by) {
                    self.starts.insert(table);
                    if let Some(inside) = self.read(table, base) {
                        self.found.entry(at).or_default().extend(&inside);
                        targets = inside;
                    }
                }
            }
            Flow::Branch(target) | Flow::Jump(target) => targets.extend(position(self.code, target)),
            _ => {}
        }
        execute(instruction, &mut registers);
        let slot = self.code.get(at + 1).filter(|_| instruction.slot != Slot::Never);
        let mut taken = registers;
        slot.inspect(|slot| execute(slot, &mut taken));
        self.paths.extend(targets.into_iter().map(|target| (target, taken)));
        let goes_on = match instruction.flow {
            Flow::Jump(_) | Flow::Return | Flow::Indirect { links: false, .. } => false,
            Flow::Call(target) => !self.image.dead_ends.contains(&target),
            _ => true,
        };
        if goes_on {
            let registers = if instruction.slot == Slot::Always { taken } else { registers };
            self.paths.push((at + 1 + usize::from(slot.is_some()), registers));
        }
    }

    /// The labels of this function in a table. Gives `None` if it holds neither those nor functions.
    fn read(&self, table: u32, base: u32) -> Option<BTreeSet<usize>> {
        let (program, code) = (self.image.program, self.code);
        let word = |place: u32| self.image.word(code[0].near(place));
        // On RV64 a table of whole addresses has their upper halves in between.
        let upper = Some((code[0].address.0 >> 32) as u32).filter(|_| program.isa.address_bits() > 32 && base == 0);
        let step = if upper.is_some() && word(table.wrapping_add(4)) == upper { 8 } else { 4 };
        let places =
            (table..=u32::MAX).step_by(step).take_while(|place| *place == table || !self.starts.contains(place));
        let entries = places.map_while(|place| Some(code[0].near(word(place)?.wrapping_add(base))));
        let symbol = |address| program.function_at(address)?.symbol.as_deref();
        let is_cold = |entry| {
            let part = symbol(entry).zip(symbol(code[0].address)).and_then(|(part, own)| part.strip_prefix(own));
            part.is_some_and(|part| part.starts_with(".cold"))
        };
        // A case that cannot happen has its label after the last instruction.
        let end = code[code.len() - 1].end();
        let is_own = |entry: &Address| position(code, *entry).is_some() || is_cold(*entry) || *entry == end;
        let first = entries.clone().next()?;
        // A table of functions may hold this one, or follow one of its own. A jump to its start is a tail call.
        let positions = entries.take_while(is_own).filter_map(|entry| position(code, entry));
        let labels: BTreeSet<usize> = positions.filter(|at| *at > 0).collect();
        let is_a_function = !is_cold(first) && program.function_at(first).is_some_and(|it| it.range.start == first);
        (is_a_function || !labels.is_empty()).then_some(labels)
    }
}
