//! Ports, wires, registers and constants whose width is chosen at run time.

use super::{Block, Logic, Synth, TypeDescriptor, VCDValue, VerilogLiteral, Word, ones, probe::Probe};
use rust_hdl_core::prelude::{Atom, AtomKind, PinConstraint};

/// What a net is. The emitter reads it back from the name of the net's type descriptor.
pub(crate) mod role {
    pub const INPUT: char = 'i';
    pub const OUTPUT: char = 'o';
    pub const WIRE: char = 'w';
    pub const REG: char = 'r';
    pub const PIPE: char = 'p';
    pub const FIXED: char = 'f';
    /// It takes the role of the bundle that holds it.
    pub const FIELD: char = '.';
}
pub(crate) use role::{FIELD, INPUT, OUTPUT, PIPE, REG, WIRE};

/// The width of a net that [`Net::new`] has yet to size. The emitter refuses one that stays so.
pub(crate) const UNSIZED: usize = usize::MAX;

/// A net of zero bits does not exist: it reads as 0, and assignments to it are dropped.
#[derive(Debug)]
pub(crate) struct Net<const ROLE: char, T, const WIDTH: usize> {
    pub next: T,
    /// As `next`, for a value that may be wider than the net. Its upper bits are dropped.
    #[allow(dead_code, reason = "only the emitter reads it, from the kernel's text")]
    pub low: T,
    /// A constant's value, or what a register holds after reset.
    initial: T,
    width: usize,
}

pub(crate) type Input<const WIDTH: usize = UNSIZED> = Net<INPUT, Word, WIDTH>;
pub(crate) type Output<const WIDTH: usize = UNSIZED> = Net<OUTPUT, Word, WIDTH>;
pub(crate) type Wire<const WIDTH: usize = UNSIZED> = Net<WIRE, Word, WIDTH>;
/// A register that reset sets.
pub(crate) type Reg<const WIDTH: usize = UNSIZED> = Net<REG, Word, WIDTH>;
/// A register that reset leaves alone, so that it can pack into a shift register or a RAM.
pub(crate) type Pipe<const WIDTH: usize = UNSIZED> = Net<PIPE, Word, WIDTH>;
/// A value known when the Verilog is generated. The emitter folds it, with any `if` that tests it.
pub(crate) type Fixed = Net<{ role::FIXED }, Word, 64>;

/// Part of a [`Bundle`](super::Bundle) or of a [`Packed`](super::Packed) word.
pub(crate) type Field<const WIDTH: usize = UNSIZED> = Net<FIELD, Word, WIDTH>;
pub(crate) type Flag = Net<FIELD, bool, 1>;

pub(crate) type InputBit = Net<INPUT, bool, 1>;
pub(crate) type OutputBit = Net<OUTPUT, bool, 1>;
pub(crate) type WireBit = Net<WIRE, bool, 1>;
pub(crate) type RegBit = Net<REG, bool, 1>;
pub(crate) type PipeBit = Net<PIPE, bool, 1>;
pub(crate) type FixedBit = Net<{ role::FIXED }, bool, 1>;

/// A register that holds a `LogicState` enum. Reset sets it to the first variant.
pub(crate) type RegOf<T> = Net<REG, T, UNSIZED>;
pub(crate) type WireOf<T> = Net<WIRE, T, UNSIZED>;

impl<const ROLE: char, T: Synth, const WIDTH: usize> Default for Net<ROLE, T, WIDTH> {
    fn default() -> Self {
        let width = if T::BITS < Word::BITS { T::BITS } else { WIDTH };
        Self { next: T::default(), low: T::default(), initial: T::default(), width }
    }
}

impl<const ROLE: char> Net<ROLE, Word, UNSIZED> {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }
}

impl<const ROLE: char, T: Synth, const WIDTH: usize> Net<ROLE, T, WIDTH> {
    /// A constant, or a register that resets to `value`.
    pub fn of(value: impl Into<T>) -> Self {
        Self::default().resetting_to(value)
    }

    pub fn resetting_to(self, value: impl Into<T>) -> Self {
        Self { initial: value.into(), ..self }
    }

    /// With so many more bits.
    pub fn widened(self, bits: usize) -> Self {
        Self { width: self.width + bits, ..self }
    }

    /// Leaves a port out unless `present`.
    pub fn only_if(self, present: bool) -> Self {
        Self { width: if present { self.width } else { 0 }, ..self }
    }
}

/// A type that a net can cut down to its own width.
pub(crate) trait Narrow: Synth {
    fn narrow(self, _width: usize) -> Self {
        self
    }
}

impl Narrow for bool {}

impl Narrow for Word {
    fn narrow(self, width: usize) -> Self {
        self & ones(width)
    }
}

impl<const ROLE: char, T: Narrow, const WIDTH: usize> Net<ROLE, T, WIDTH> {
    /// Rust never clocks a block, so there a register stays at its reset value.
    pub fn val(&self) -> T {
        let stored = matches!(ROLE, role::REG | role::PIPE | role::FIXED);
        if stored { self.initial } else { self.next }.narrow(self.width)
    }
}

impl<const ROLE: char, T: Synth, const WIDTH: usize> Atom for Net<ROLE, T, WIDTH> {
    fn bits(&self) -> usize {
        self.width
    }

    fn connected(&self) -> bool {
        true
    }

    fn changed(&self) -> bool {
        false
    }

    fn kind(&self) -> AtomKind {
        match ROLE {
            role::INPUT => AtomKind::InputParameter,
            role::OUTPUT => AtomKind::OutputParameter,
            role::FIXED => AtomKind::Constant,
            _ => AtomKind::LocalSignal,
        }
    }

    fn descriptor(&self) -> TypeDescriptor {
        TypeDescriptor { name: ROLE.into(), kind: T::descriptor().kind }
    }

    fn vcd(&self) -> VCDValue {
        self.next.vcd()
    }

    fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn verilog(&self) -> VerilogLiteral {
        self.initial.verilog()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}

impl<const ROLE: char, T: Synth, const WIDTH: usize> Logic for Net<ROLE, T, WIDTH> {
    fn update(&mut self) {}
}

impl<const ROLE: char, T: Synth, const WIDTH: usize> Block for Net<ROLE, T, WIDTH> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}
