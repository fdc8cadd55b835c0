//! What bare machine code shows of itself: whose it is, and where its functions start.

use super::{Decoded, Flow, Slot, decode, decode_one, rv32, sparc};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;

/// An instruction set, with the alignment that says whether it is compressed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Machine {
    pub isa: Isa,
    pub align: u64,
}

impl Machine {
    /// The machine whose return instruction is the commonest in `parts`.
    pub fn guess<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let (mut plain, mut compressed, mut sparc, mut halves) = (0, 0_usize, 0, 0);
        // How many more times `ra` is saved on the stack as a doubleword than as a word.
        let mut wider = 0_isize;
        for code in parts {
            halves += code.len() / 2;
            for rest in (0..code.len()).step_by(2).map(|at| &code[at..]) {
                let (half, word) = (rest.first_chunk().copied(), rest.first_chunk().copied());
                plain += usize::from(word.map(u32::from_le_bytes) == Some(rv32::RET));
                compressed += usize::from(half.map(u16::from_le_bytes) == Some(rv32::C_RET as u16));
                let saves = |long: u32, short: u16| {
                    word.is_some_and(|word| u32::from_le_bytes(word) & 0x01ff_f07f == long)
                        || half.is_some_and(|half| u16::from_le_bytes(half) & 0xe07f == short)
                };
                wider += isize::from(saves(0x0011_3023, 0xe006)) - isize::from(saves(0x0011_2023, 0xc006));
                sparc += usize::from(word.is_some_and(|word| sparc::RETURNS.contains(&u32::from_be_bytes(word))));
            }
        }
        // Data holds any 16 bits by chance.
        let compressed = compressed.saturating_sub(halves >> 13);
        let riscv = if wider > (halves >> 10) as isize { Isa::Rv64 } else { Isa::Rv32 };
        let votes = [(compressed, riscv, 2), (plain, riscv, 4), (sparc, Isa::Sparc, 4)];
        let best = votes.into_iter().max_by_key(|(count, ..)| *count).filter(|(count, ..)| *count > 0);
        best.map(|(_, isa, align)| Self { isa, align })
    }

    /// The targets of the direct calls in `bytes`, which run at `start` and may hold data too.
    pub fn calls(self, start: Address, bytes: &[u8]) -> Vec<Address> {
        let code = decode(self.isa, self.align == 2, start, bytes);
        let last_return = code.iter().rposition(|it| it.size == 2 && it.bits == rv32::C_RET);
        let is_call = |at: usize| code.get(at).is_some_and(|it| it.bits >> 30 == 1);
        let is_code = |(at, it): &(usize, &Decoded)| match self.isa {
            // A pointer into RAM looks like a call, but no call has another in its delay slot.
            Isa::Sparc => is_call(*at) && !is_call(at.wrapping_sub(1)) && !is_call(at + 1),
            // Data is full of what looks like `c.jal`, so one counts only if a return follows it.
            Isa::Rv32 | Isa::Rv64 => it.calls() && rv32::links_to_ra(it) && (it.size == 4 || Some(*at) < last_return),
        };
        // A call of the next instruction or the one after only reads the PC.
        let target = |(_, it): (usize, &Decoded)| it.target().filter(|to| to.0.wrapping_sub(it.address.0) > 8);
        code.iter().enumerate().filter(is_code).filter_map(target).collect()
    }

    /// Whether a function could start after these 8 bytes: they end in a jump, a call that may not return, or padding.
    pub fn ends_flow(self, before: &[u8]) -> bool {
        let at = |offset: usize, compressed| decode_one(self.isa, compressed, Address(0), &before[offset..]);
        let leaves = |it: Decoded| it.transfers() && !matches!(it.flow, Flow::Branch(_));
        match self.isa {
            Isa::Sparc => {
                let (first, last) = (at(0, false), at(4, false));
                leaves(first) || leaves(last) && last.slot == Slot::Never || sparc::is_filler(&last)
            }
            Isa::Rv32 | Isa::Rv64 => {
                let ends = |it: Decoded| it.size > 1 && (leaves(it) || rv32::is_filler(&it));
                ends(at(4, false)) || self.align == 2 && ends(at(6, true))
            }
        }
    }
}
