//! The little of each instruction set that shows whose code an image is, and where its functions start.

use statsmod_spec::description::Isa;

const RET: u32 = 0x0000_8067;
const C_RET: u16 = 0x8082;
const SPARC_RETURNS: [u32; 2] = [0x81c3_e008, 0x81c7_e008];

/// An instruction set, with the alignment that says whether it is compressed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Machine {
    pub isa: Isa,
    pub align: u64,
}

fn half(code: &[u8], at: usize) -> Option<u16> {
    code.get(at..)?.first_chunk().map(|bytes| u16::from_le_bytes(*bytes))
}

fn little(code: &[u8], at: usize) -> Option<u32> {
    code.get(at..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes))
}

fn big(code: &[u8], at: usize) -> Option<u32> {
    little(code, at).map(u32::swap_bytes)
}

/// Gathers an immediate from `(lowest bit in the instruction, width, lowest bit in the value)`. The last is its sign.
fn immediate(instruction: u32, fields: &[(u32, u32, u32)]) -> u32 {
    let value =
        fields.iter().fold(0, |value, (from, width, to)| value | (instruction >> from & ((1 << width) - 1)) << to);
    let spare = 31 - fields[fields.len() - 1].2;
    ((value << spare) as i32 >> spare) as u32
}

impl Machine {
    /// The machine whose return instruction is the commonest in `parts`.
    pub fn guess<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let (mut plain, mut compressed, mut sparc, mut halves) = (0, 0_usize, 0, 0);
        for code in parts {
            halves += code.len() / 2;
            for at in (0..code.len()).step_by(2) {
                plain += usize::from(little(code, at) == Some(RET));
                compressed += usize::from(half(code, at) == Some(C_RET));
                sparc += usize::from(big(code, at).is_some_and(|word| SPARC_RETURNS.contains(&word)));
            }
        }
        // Data holds any 16 bits by chance.
        let compressed = compressed.saturating_sub(halves >> 13);
        let votes = [(compressed, Isa::Rv32, 2), (plain, Isa::Rv32, 4), (sparc, Isa::Sparc, 4)];
        let best = votes.into_iter().max_by_key(|(count, ..)| *count).filter(|(count, ..)| *count > 0);
        best.map(|(_, isa, align)| Self { isa, align })
    }

    /// Adds the targets of the direct calls in `code`, which runs at `start`. A call that only reads the PC is none.
    pub fn calls(self, start: u32, code: &[u8], targets: &mut Vec<u32>) {
        let mut call = |at: usize, offset: u32| {
            if offset > 8 {
                targets.push(start.wrapping_add(at as u32).wrapping_add(offset));
            }
        };
        if self.isa == Isa::Sparc {
            let is_call = |at: usize| big(code, at).filter(|word| word >> 30 == 1);
            for at in (0..code.len()).step_by(4) {
                // A pointer into RAM looks like a call, but no call has another in its delay slot.
                let alone = is_call(at.wrapping_sub(4)).is_none() && is_call(at + 4).is_none();
                is_call(at).filter(|_| alone).into_iter().for_each(|word| call(at, word << 2));
            }
            return;
        }
        // Data is full of what looks like c.jal, so one counts only if a return follows it.
        let (mut at, mut unconfirmed) = (0, Vec::new());
        while let Some(low) = half(code, at) {
            if self.align == 2 && low & 3 != 3 {
                if low & 0xe003 == 0x2001 {
                    let fields =
                        [(3, 3, 1), (11, 1, 4), (2, 1, 5), (7, 1, 6), (6, 1, 7), (9, 2, 8), (8, 1, 10), (12, 1, 11)];
                    unconfirmed.push((at, immediate(low.into(), &fields)));
                } else if low == C_RET {
                    unconfirmed.drain(..).for_each(|(at, offset)| call(at, offset));
                }
                at += 2;
                continue;
            }
            match (little(code, at), little(code, at + 4)) {
                // jal ra
                (Some(word), _) if word & 0xfff == 0x0ef => {
                    call(at, immediate(word, &[(21, 10, 1), (20, 1, 11), (12, 8, 12), (31, 1, 20)]));
                }
                // auipc ra, then jalr ra, ra
                (Some(word), Some(next)) if word & 0xfff == 0x097 && next & 0xf_ffff == 0x0_80e7 => {
                    call(at, (word & !0xfff).wrapping_add((next as i32 >> 20) as u32));
                }
                _ => {}
            }
            at += 4;
        }
    }

    /// Whether a function could start after these 8 bytes: they end in a jump, a call that may not return, or padding.
    pub fn ends_flow(self, before: &[u8]) -> bool {
        if self.isa == Isa::Sparc {
            // call, jmpl or rett, ba
            let jumps =
                |word: u32| word >> 30 == 1 || word & 0xc1f0_0000 == 0x81c0_0000 || word & 0xdfc0_0000 == 0x1080_0000;
            // unimp, nop, ba,a, ta
            let stops = |word: u32| matches!(word, 0 | 0x0100_0000) || word >> 22 == 0xc2 || word >> 19 == 0x123a;
            return big(before, 0).is_some_and(jumps) || big(before, 4).is_some_and(stops);
        }
        // jal, jalr; padding, nop, ebreak, mret, unimp
        let long =
            |word: u32| word & 0x77 == 0x67 || matches!(word, 0 | 0x13 | 0x0010_0073 | 0x3020_0073 | 0xc000_1073);
        // c.jr, c.jalr or c.ebreak; c.j or c.jal; padding, c.nop
        let short = |low: u16| low & 0xe07f == 0x8002 || low & 0x6003 == 0x2001 || low <= 1;
        little(before, 4).is_some_and(long) || self.align == 2 && half(before, 6).is_some_and(short)
    }
}
