//! RVFI says where each instruction goes, so it shows by itself when a file is not one whole run, clock by clock.

use statsmod_wave::{Field, Sample};

/// A CPU need not know where a system instruction or one of its maker's goes.
const MAY_STRAY: [u64; 5] = [0x73, 0x0b, 0x2b, 0x5b, 0x7b];

/// One hart's instructions.
#[derive(Clone)]
pub(super) struct Chain {
    /// The fields of [`Chain::SIGNALS`] for each channel.
    channels: Vec<[Field; 6]>,
    next: Option<u64>,
}

impl Chain {
    pub const SIGNALS: [&str; 6] = ["valid", "pc_rdata", "pc_wdata", "insn", "trap", "intr"];

    pub fn new(channels: Vec<[Field; 6]>) -> Self {
        Self { channels, next: None }
    }

    /// Whether an instruction retires that the one before did not lead to.
    pub fn breaks(&mut self, sample: &Sample, is_held: bool) -> bool {
        (0..self.channels.len()).fold(false, |breaks, at| self.breaks_at(self.channels[at], sample, is_held) | breaks)
    }

    fn breaks_at(&mut self, fields: [Field; 6], sample: &Sample, is_held: bool) -> bool {
        if !is_held && fields[0].of(sample.values) == 0 {
            return false;
        }
        let is_known = !is_held && fields.iter().all(|field| field.of(sample.unknown) == 0);
        let [_, pc, next, word, trap, interrupt] = fields.map(|field| field.of(sample.values));
        let is_sure = is_known && trap == 0 && !MAY_STRAY.contains(&(word & 0x7f));
        // Some CPUs leave the low bit of a `jalr`'s sum set.
        let expected = std::mem::replace(&mut self.next, is_sure.then_some(next & !1));
        is_known && interrupt == 0 && expected.is_some_and(|expected| expected != pc)
    }
}
