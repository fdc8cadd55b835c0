//! Finds the jump tables of `switch` statements and computed `goto`s.
//!
//! It follows one path to each instruction, and tracks the addresses that registers hold on it.
//! A wrong answer cannot make a trip count wrong, because the counts would then not balance.

use super::code::{Decoded, Flow, Slot, Value};
use super::image::Image;
use statsmod_spec::Address;
use std::collections::{BTreeMap, BTreeSet};

const GP: usize = 3;

#[derive(Clone, Copy)]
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

/// For each jump whose table was found, its targets. All are positions in `code`.
pub(super) fn find(image: &Image, code: &[Decoded]) -> BTreeMap<usize, BTreeSet<usize>> {
    // Nothing marks a table's end but the next one's start, so the first walk looks for starts.
    let mut starts = BTreeSet::new();
    walk(image, code, &mut starts);
    walk(image, code, &mut starts)
}

fn walk(image: &Image, code: &[Decoded], starts: &mut BTreeSet<u32>) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut first = [Held::Unknown; 32];
    first[GP] = image.global_pointer.map_or(Held::Unknown, Held::Address);
    let (mut found, mut seen, mut paths) = (BTreeMap::new(), vec![false; code.len()], vec![(0, first)]);
    while let Some((at, mut registers)) = paths.pop() {
        if at >= code.len() || std::mem::replace(&mut seen[at], true) {
            continue;
        }
        let instruction = &code[at];
        let mut targets = BTreeSet::new();
        if let Flow::Indirect { base, offset: by, links: false } = instruction.flow
            && let Held::Entry { table, base } = offset(registers[base], by)
        {
            starts.insert(table);
            let places = (table..=u32::MAX).step_by(4).take_while(|place| *place == table || !starts.contains(place));
            let target = |place| position(code, Address(image.word(place)?.wrapping_add(base).into()));
            targets.extend(places.map_while(target));
            found.extend((!targets.is_empty()).then(|| (at, targets.clone())));
        }
        if let Flow::Branch(target) | Flow::Jump(target) = instruction.flow {
            targets.extend(position(code, target));
        }
        execute(instruction, &mut registers);
        let slot = code.get(at + 1).filter(|_| instruction.slot != Slot::Never);
        let mut taken = registers;
        slot.inspect(|slot| execute(slot, &mut taken));
        paths.extend(targets.into_iter().map(|target| (target, taken)));
        let goes_on = match instruction.flow {
            Flow::Jump(_) | Flow::Return | Flow::Indirect { links: false, .. } => false,
            Flow::Call(target) => !image.dead_ends.contains(&target),
            _ => true,
        };
        if goes_on {
            let registers = if instruction.slot == Slot::Always { taken } else { registers };
            paths.push((at + 1 + usize::from(slot.is_some()), registers));
        }
    }
    found
}
