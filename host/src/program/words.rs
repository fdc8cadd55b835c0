//! Holds the instructions that a CPU retired against the program's own.

use super::Program;
use statsmod_spec::Address;
use statsmod_spec::description::Isa;

impl Program {
    /// The instruction at `pc`, if that is in a function whose code is known. A compressed one is in the low half.
    pub(crate) fn word_at(&self, pc: Address) -> Option<u32> {
        self.function_at(pc).and(self.any_word_at(pc))
    }

    /// As [`Program::word_at`], in a function or not.
    pub(crate) fn any_word_at(&self, pc: Address) -> Option<u32> {
        let bytes = |count: u64| self.code_at(pc..Address(pc.0.saturating_add(count)));
        Some(match self.isa {
            Isa::Sparc => u32::from_be_bytes(bytes(4)?.try_into().ok()?),
            _ if bytes(2)?[0] & 3 != 3 => u16::from_le_bytes(bytes(2)?.try_into().ok()?).into(),
            _ => u32::from_le_bytes(bytes(4)?.try_into().ok()?),
        })
    }

    /// The program's word at `pc`, if a CPU that retired `shown` there cannot have been running it.
    pub(crate) fn contradicts(&self, pc: Address, shown: u32) -> Option<u32> {
        self.word_at(pc).filter(|own| !self.is_same_word(*own, shown))
    }

    /// Whether a CPU that runs the program's `own` word may show `shown`. Some show a compressed one expanded.
    fn is_same_word(&self, own: u32, shown: u32) -> bool {
        let is_compressed = self.isa.is_riscv() && own & 3 != 3 && self.instruction_align < 4;
        match (is_compressed, shown & 3 == 3) {
            (true, true) => crate::isa::expanded(own, self.isa == Isa::Rv64).is_none_or(|long| long == shown),
            (true, false) => shown & 0xffff == own,
            (false, _) => shown == own,
        }
    }
}
