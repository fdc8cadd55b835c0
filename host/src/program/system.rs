//! What a RISC-V program asks of its CPU, besides computing.

use super::{Function, Program};
use crate::isa::{self, Decoded};
use statsmod_spec::Address;
use std::collections::BTreeSet;

/// Instructions beyond RV32IM that some CPUs have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extension {
    Compressed,
    /// `lr` and `sc`.
    Reservations,
    /// The rest of the A extension.
    AtomicOperations,
}

impl Extension {
    /// That of an instruction's word, if it is an atomic one.
    pub(crate) fn of_atomic(word: u32) -> Option<Self> {
        (word & 0x607f == 0x202f).then_some(if word >> 28 == 1 { Self::Reservations } else { Self::AtomicOperations })
    }
}

impl Program {
    /// Those that it has instructions of. With no symbols, data could pass for an atomic one, so none is looked for.
    pub(crate) fn extensions(&self) -> BTreeSet<Extension> {
        let code = self.riscv_instructions().take_while(|_| !self.functions.is_empty());
        let atomics = code.filter_map(|instruction| Extension::of_atomic(instruction.bits));
        atomics.chain((self.instruction_align < 4).then_some(Extension::Compressed)).collect()
    }

    /// The addresses of its variables `tohost` and `fromhost`.
    pub(crate) fn htif(&self) -> [Option<Address>; 2] {
        ["tohost", "fromhost"].map(|name| super::elf::symbol_value(self.debug_elf()?, name).map(Address))
    }

    /// Whether one of its functions computes in floating point.
    pub(crate) fn uses_floats(&self) -> bool {
        let mut code = self.riscv_instructions().take_while(|_| !self.functions.is_empty());
        code.any(|instruction| instruction.size == 4 && instruction.bits & 0x7f == 0x53)
    }

    /// Whether it has a `wfi`.
    pub(crate) fn may_sleep(&self) -> bool {
        self.riscv_instructions().any(|instruction| isa::is_wfi(&instruction))
    }

    /// The control and status registers that it reads or writes.
    pub(crate) fn csrs(&self) -> BTreeSet<u32> {
        self.riscv_instructions().filter_map(|instruction| isa::csr_of(&instruction)).collect()
    }

    fn riscv_instructions(&self) -> impl Iterator<Item = Decoded> {
        let code = self.code().into_iter().filter(|_| self.isa.is_riscv());
        code.flat_map(|bytes| isa::each_alone(self.isa, self.instruction_align < 4, Address(0), bytes))
    }

    /// The bytes of its functions, or all that it loads if it names none.
    fn code(&self) -> Vec<&[u8]> {
        let code = |function: &Function| {
            let (bytes, length) =
                (self.code_from(function.range.start)?, function.range.end.0 - function.range.start.0);
            Some(&bytes[..bytes.len().min(length as usize)])
        };
        match self.functions.iter().map(code).collect::<Option<Vec<_>>>() {
            Some(functions) if !functions.is_empty() => functions,
            _ => self.segments.iter().map(|segment| segment.bytes.as_slice()).collect(),
        }
    }
}
