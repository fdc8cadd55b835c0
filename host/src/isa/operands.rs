//! The registers of the RISC-V instructions that a loop may hold if it only waits.

use super::{Decoded, expanded, field, is_wfi};

/// Bit n of a mask is register n.
#[derive(Clone, Copy)]
pub(crate) struct Operands {
    pub reads: u32,
    pub writes: u32,
}

impl Operands {
    /// Gives `None` for one that leaves a mark however often it runs, such as a store, an atomic sum or a call.
    pub fn of_harmless(instruction: &Decoded) -> Option<Self> {
        let bits =
            if instruction.size == 2 { expanded(instruction.bits, instruction.is_wide)? } else { instruction.bits };
        let [rd, rs1, rs2] = [7, 15, 20].map(|low| 1 << field(bits, low, 5) & !1);
        let (reads, writes) = match bits & 0x7f {
            0x03 | 0x13 | 0x1b => (rs1, rd),
            0x33 | 0x3b => (rs1 | rs2, rd),
            // A swap, `lr`, `sc`, OR or AND.
            0x2f if matches!(bits >> 27, 1 | 2 | 3 | 8 | 12) => (rs1 | rs2, rd),
            0x17 | 0x37 => (0, rd),
            0x63 => (rs1 | rs2, 0),
            0x6f if rd == 0 => (0, 0),
            0x0f => (0, 0),
            // `wfi`, or `csrr`.
            0x73 if is_wfi(instruction) || field(bits, 12, 3) == 2 && rs1 == 0 => (0, rd),
            _ => return None,
        };
        Some(Self { reads, writes })
    }
}
