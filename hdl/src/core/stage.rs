//! What the core's blocks pass on, and the keys by which the engines find their rows.

use super::pc_bits;
use crate::primitives::*;
use crate::tick::{Flow, Sharing};
use statsmod_spec::Description;

/// A tick some clocks into the core, once it is known whether it counts.
#[derive(Nets, Default)]
pub(super) struct Stage {
    /// Time passes, though a region or a mode may leave the clock out.
    pub live: Flag,
    pub counted: Flag,
    /// Without the bits that are always 0.
    pub pc: Field,
    pub events: Field,
    /// 0 unless markers are obeyed.
    pub mark: Field<3>,
    pub sharing: Packed<FIELD, Sharing>,
}

impl Stage {
    pub fn of<const ROLE: char>(design: &Description) -> Bundle<ROLE, Self> {
        let (pc, events) = (Field::new(pc_bits(design)), Field::new(design.events.len()));
        let (mark, sharing) = (Field::default().only_if(design.regions), Sharing::of(design));
        Bundle::new(Self { pc, events, mark, sharing, ..Self::default() })
    }
}

/// The tick's instruction is the last of its task.
#[derive(Nets, Default)]
pub(super) struct Switch {
    pub happens: Flag,
    /// That instruction is a plain return, so a trap that is under way stays on the task's stack.
    pub by_return: Flag,
    /// The next task has no stack yet.
    pub to_new: Flag,
    /// The next task's.
    pub slot: Field,
}

impl Switch {
    pub fn of<const ROLE: char>(design: &Description) -> Packed<ROLE, Self> {
        Packed::new(Self { slot: Field::new(slot_bits(design)), ..Self::default() }).only_if(design.tasks.is_some())
    }

    pub fn bits(design: &Description) -> usize {
        design.tasks.map_or(0, |_| 3 + slot_bits(design))
    }
}

/// The width of the number of a task's call stack.
pub(super) fn slot_bits(design: &Description) -> usize {
    design.tasks.map_or(0, |tasks| index_bits(tasks.slots))
}

/// What a return stack needs of a tick.
#[derive(Nets, Default)]
pub(super) struct Footstep {
    pub flow: Packed<FIELD, Flow>,
    pub retires: Flag,
    /// The low bits of the PC, without those that are always 0.
    pub pc: Field<16>,
}

impl Footstep {
    pub const BITS: usize = 22;
}

/// What the table's rows are sorted by.
#[derive(Nets, Default)]
pub(crate) struct RowKey {
    /// Or a data address.
    pub pc: Field,
    /// The group of events whose turn it is. Each has its own rows.
    pub group: Field,
}

impl RowKey {
    pub fn of<const ROLE: char>(design: &Description) -> Packed<ROLE, Self> {
        Packed::new(Self { pc: Field::new(Self::address_bits(design)), group: Field::new(index_bits(design.groups)) })
    }

    pub fn bits(design: &Description) -> usize {
        Self::address_bits(design) + index_bits(design.groups)
    }

    /// A variable may start at any byte.
    pub fn address_bits(design: &Description) -> usize {
        if design.data.is_some() { 32 } else { pc_bits(design) }
    }
}

/// A mode that is set apart. It is the number of a row of the table, or it stands for a PC in the pool.
#[derive(Nets, Default)]
pub(super) struct ModeKey {
    pub mode: Field<2>,
    /// The context, or its slot.
    pub context: Field,
}

impl ModeKey {
    pub fn of<const ROLE: char>(context_bits: usize) -> Packed<ROLE, Self> {
        Packed::new(Self { context: Field::new(context_bits), ..Self::default() })
    }
}
