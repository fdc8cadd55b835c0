//! What must be known of the whole program before one function's flow can be followed.

use crate::isa::{self, Decoded, Flow, Slot};
use crate::program::{Program, elf};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

pub(super) struct Image<'a> {
    pub program: &'a Program,
    /// RISC-V's `gp`, which the linker may use to reach a jump table.
    pub global_pointer: Option<u32>,
    /// Every address that is called, or jumped to from another function.
    pub entries: BTreeSet<Address>,
    /// The starts of the functions that have no way back to their callers.
    pub dead_ends: HashSet<Address>,
    align: u64,
}

impl<'a> Image<'a> {
    /// `pc_align` is the board's, which decides where no ELF file says whether code is compressed.
    pub fn new(program: &'a Program, pc_align: u64) -> Self {
        let file = program.debug_elf();
        let may_be_compressed = program.isa.is_riscv() && file.is_none() && pc_align < 4;
        let mut image = Self {
            program,
            global_pointer: file.and_then(|file| Some(elf::symbol_value(file, "__global_pointer$")? as u32)),
            entries: BTreeSet::new(),
            dead_ends: HashSet::new(),
            align: if may_be_compressed { 2 } else { program.instruction_align },
        };
        for function in program.functions() {
            let Some(code) = image.decode(&function.range) else { continue };
            let leaves = |instruction: &Decoded| instruction.target().filter(|to| !function.range.contains(to));
            let mut returns = runs_on(&code);
            for instruction in &code {
                match instruction.flow {
                    Flow::Call(target) => drop(image.entries.insert(target)),
                    Flow::Return | Flow::Indirect { links: false, .. } => returns = true,
                    _ => {
                        returns |= leaves(instruction).is_some();
                        image.entries.extend(leaves(instruction));
                    }
                }
            }
            if !returns {
                image.dead_ends.insert(function.range.start);
            }
        }
        image
    }

    /// The instructions that start in `range`, if there are any and the program holds them.
    pub fn decode(&self, range: &Range<Address>) -> Option<Vec<Decoded>> {
        let start = Address(range.start.0.next_multiple_of(self.align));
        let bytes = (start < range.end).then(|| self.program.code_at(start..range.end))??;
        Some(isa::decode(self.program.isa, self.align == 2, start, bytes))
    }

    pub fn word(&self, address: Address) -> Option<u32> {
        let bytes = self.program.code_at(address..Address(address.0 + 4))?;
        let bytes = bytes.try_into().ok()?;
        Some(if self.program.isa == Isa::Sparc { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }
}

/// Whether control can pass the last instruction. A compiler ends a function with a call only if
/// that call never returns.
pub(super) fn runs_on(code: &[Decoded]) -> bool {
    let last = match code {
        [.., transfer, _] if transfer.slot != Slot::Never => transfer,
        [.., last] => last,
        [] => return true,
    };
    matches!(last.flow, Flow::Next | Flow::Trap | Flow::Branch(_))
}
