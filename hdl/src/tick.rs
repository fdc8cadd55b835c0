//! What a tap says of each clock, which is all that the core sees of a CPU.

use crate::primitives::*;
use statsmod_spec::Description;
use statsmod_spec::design::MOST_LINES;

/// A change in the flow of control. Its bits are the `flow` constants of the register map. The first three come with
/// the last instruction before the jump, as it retires.
#[derive(Nets, Default)]
pub(crate) struct Flow {
    pub calls: Flag,
    /// With `resumes` too, the jump is a return only if it lands after the innermost call.
    pub returns: Flag,
    /// It returns from a trap.
    pub resumes: Flag,
    pub exception: Flag,
    /// The PC is its handler's.
    pub interrupt: Flag,
}

/// How a tick stands among those that one clock of a hart has given.
#[derive(Nets, Default)]
pub(crate) struct Sharing {
    /// An earlier one owns the clock, so no time passes.
    pub follows: Flag,
    /// A later one is to come.
    pub precedes: Flag,
}

impl Sharing {
    pub fn of<const ROLE: char>(design: &Description) -> Packed<ROLE, Self> {
        Packed::new(Self::default()).only_if(design.retire_ports > 1)
    }
}

/// One clock of a hart, or a further instruction that retires in it. A field that a design does not use has no bits.
#[derive(Nets, Default)]
pub(crate) struct Tick {
    /// The CPU is running, so the rest describes this clock.
    pub valid: Flag,
    /// The address that owns this clock.
    pub pc: Field<32>,
    /// Its bits 63:32.
    pub pc_high: Field<32>,
    /// The running task or process.
    pub context_id: Field,
    /// The mode of the instruction at `pc`.
    pub mode: Field<2>,
    /// One bit for each event. They belong to `pc`.
    pub events: Field,
    /// Calls, returns and traps.
    pub flow: Packed<FIELD, Flow>,
    /// A marker, for one clock.
    pub mark: Field<3>,
    /// Stops the count before this clock.
    pub halt: Flag,
    /// One of the `store_size` constants, if a store is made. It need not be that of the instruction at `pc`.
    pub store_size: Field<2>,
    /// In bytes.
    pub store_address: Field<32>,
    /// A byte or a half is in the low bits.
    pub store_data: Field<32>,
    /// The lines that ask for an interrupt.
    pub irq_lines: Field<MOST_LINES>,
    /// With an interrupt in `flow`, 1 more than its line's bit, or 0 if that is not known.
    pub irq_taken: Field<4>,
    /// Interrupts are off.
    pub irq_masked: Flag,
    /// The first byte of the access that this clock's loads, stores, data misses and their stalls belong to.
    pub data_address: Field<32>,
    /// Its bits 63:32.
    pub data_high: Field<32>,
    /// An instruction works out a new stack pointer, and `data_address` is that.
    pub moves_stack: Flag,
    /// Only a core whose ticks come through a gearbox has it.
    pub sharing: Packed<FIELD, Sharing>,
}

/// The parts of a tick that only some designs have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras {
    /// The stores and the interrupts.
    pub tasks: bool,
    pub data: bool,
    /// The upper halves of addresses.
    pub wide: bool,
}

impl Extras {
    pub fn of(design: &Description) -> Self {
        Self { tasks: design.tasks.is_some(), data: design.data.is_some(), wide: design.wide }
    }
}

impl Tick {
    /// Its context and its events are yet to be sized.
    pub fn new(Extras { tasks: with_tasks, data, wide }: Extras) -> Self {
        Self {
            store_size: Field::default().only_if(with_tasks),
            store_address: Field::default().only_if(with_tasks),
            store_data: Field::default().only_if(with_tasks),
            irq_lines: Field::default().only_if(with_tasks),
            irq_taken: Field::default().only_if(with_tasks),
            irq_masked: Flag::default().only_if(with_tasks),
            data_address: Field::default().only_if(data),
            moves_stack: Flag::default().only_if(data),
            pc_high: Field::default().only_if(wide),
            data_high: Field::default().only_if(wide && data),
            sharing: Packed::new(Sharing::default()).only_if(false),
            ..Self::default()
        }
    }

    fn sized(design: &Description) -> Self {
        Self {
            context_id: Field::new(design.context_bits),
            mode: Field::default().only_if(design.contexts.is_some()),
            events: Field::new(design.events.len()),
            flow: Packed::new(Flow::default()).only_if(design.flow),
            mark: Field::default().only_if(design.regions),
            ..Self::new(Extras::of(design))
        }
    }

    /// As one core of `design` takes it, under the names that its ports have.
    pub fn of<const ROLE: char>(design: &Description) -> Bundle<ROLE, Self> {
        Bundle::flat(Self { sharing: Sharing::of(design), ..Self::sized(design) })
    }

    /// Such a tick for each hart.
    pub fn of_harts<const ROLE: char>(design: &Description) -> Vec<Bundle<ROLE, Self>> {
        many(design.harts, |_| Self::of(design).prefixed())
    }

    /// One for each retire port of each hart in turn. If that is only one, it has the fields' own names.
    pub fn all<const ROLE: char>(design: &Description) -> Vec<Bundle<ROLE, Self>> {
        let shape = if design.ticks() == 1 { Bundle::flat } else { Bundle::new };
        many(design.ticks(), |_| shape(Self::sized(design)))
    }

    /// As many, with every field, so that a simulator finds the same ports in any design.
    pub fn whole<const ROLE: char>(design: &Description) -> Vec<Bundle<ROLE, Self>> {
        many(design.ticks(), |_| {
            let (context_id, events) = (Field::new(design.context_bits.max(1)), Field::new(design.events.len()));
            Bundle::new(Self { context_id, events, ..Self::new(Extras { tasks: true, data: true, wide: true }) })
        })
    }
}

/// Where one of [`Tick::all`] comes from.
#[derive(Nets, Default)]
pub(crate) struct Place {
    pub hart: Fixed,
    pub port: Fixed,
}

impl Place {
    pub fn all(design: &Description) -> Vec<Self> {
        let ports = design.retire_ports;
        many(design.ticks(), |at| Self { hart: Fixed::of(at / ports), port: Fixed::of(at % ports) })
    }
}

/// A block that has nothing but the ports for [`Tick::all`].
#[derive(LogicBlock)]
pub(crate) struct Inputs {
    tick: Vec<Bundle<INPUT, Tick>>,
}

impl Inputs {
    pub fn new(design: &Description) -> Self {
        Self { tick: Tick::all(design) }
    }
}

impl Logic for Inputs {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        Verilog::Combinatorial(Vec::new())
    }
}
