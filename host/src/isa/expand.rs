//! The long form of a compressed RISC-V instruction, which some CPUs show in its place.

use super::rv32::gather;
use super::{field, signed};

const SP: u32 = 2;

fn i_type(opcode: u32, kind: u32, rd: u32, rs1: u32, immediate: u32) -> u32 {
    immediate << 20 | rs1 << 15 | kind << 12 | rd << 7 | opcode
}

fn store(size: u32, rs1: u32, rs2: u32, offset: u32) -> u32 {
    i_type(0x23, size, offset & 31, rs1, offset & !31 | rs2)
}

/// Gives `None` for one outside the base C extension's integer instructions.
pub(crate) fn expanded(half: u32, is_wide: bool) -> Option<u32> {
    let (rd, rs2, high, low) = (field(half, 7, 5), field(half, 2, 5), 8 + field(half, 7, 3), 8 + field(half, 2, 3));
    let part = |parts: &[(u32, u32, u32)]| gather(half, parts);
    let extended = |parts: &[(u32, u32, u32)], width: u32| signed(part(parts), width);
    let (small, word) = (extended(&[(2, 5, 0), (12, 1, 5)], 6), part(&[(6, 1, 2), (10, 3, 3), (5, 1, 6)]));
    let double = part(&[(10, 3, 3), (5, 2, 6)]);
    Some(match (half & 3, field(half, 13, 3)) {
        (0, 0) => i_type(0x13, 0, low, SP, part(&[(6, 1, 2), (5, 1, 3), (11, 2, 4), (7, 4, 6)])),
        (0, 2) => i_type(0x03, 2, low, high, word),
        (0, 6) => store(2, high, low, word),
        (0, 3) if is_wide => i_type(0x03, 3, low, high, double),
        (0, 7) if is_wide => store(3, high, low, double),
        (1, 1) if is_wide => i_type(0x1b, 0, rd, rd, small),
        (2, 3) if is_wide => i_type(0x03, 3, rd, SP, part(&[(5, 2, 3), (12, 1, 5), (2, 3, 6)])),
        (2, 7) if is_wide => store(3, SP, rs2, part(&[(10, 3, 3), (7, 3, 6)])),
        (1, 0) => i_type(0x13, 0, rd, rd, small),
        (1, kind @ (1 | 5)) => {
            let parts = [(3, 3, 1), (11, 1, 4), (2, 1, 5), (7, 1, 6), (6, 1, 7), (9, 2, 8), (8, 1, 10), (12, 1, 11)];
            let offset = gather(extended(&parts, 12), &[(12, 8, 12), (11, 1, 20), (1, 10, 21), (20, 1, 31)]);
            offset | u32::from(kind == 1) << 7 | 0x6f
        }
        (1, 2) => i_type(0x13, 0, rd, 0, small),
        (1, 3) if rd == SP => {
            i_type(0x13, 0, SP, SP, extended(&[(6, 1, 4), (2, 1, 5), (5, 1, 6), (3, 2, 7), (12, 1, 9)], 10))
        }
        (1, 3) => small << 12 | rd << 7 | 0x37,
        (1, 4) => match (field(half, 10, 3), field(half, 5, 2)) {
            (shift @ (0 | 1 | 4 | 5), _) => i_type(0x13, 5, high, high, (shift & 1) << 10 | small & 63),
            (7, kind @ (0 | 1)) if is_wide => i_type(0x3b, 0, high, high, (1 - kind) << 10 | low),
            (2 | 6, _) => i_type(0x13, 7, high, high, small),
            (3, 0) => i_type(0x33, 0, high, high, 0x400 | low),
            (3, kind) => i_type(0x33, [4, 6, 7][kind as usize - 1], high, high, low),
            _ => return None,
        },
        (1, kind @ (6 | 7)) => {
            let offset = extended(&[(3, 2, 1), (10, 2, 3), (2, 1, 5), (5, 2, 6), (12, 1, 8)], 9);
            gather(offset, &[(11, 1, 7), (1, 4, 8), (5, 6, 25), (12, 1, 31)]) | i_type(0x63, kind & 1, 0, high, 0)
        }
        (2, 0) => i_type(0x13, 1, rd, rd, small & 63),
        (2, 2) => i_type(0x03, 2, rd, SP, part(&[(4, 3, 2), (12, 1, 5), (2, 2, 6)])),
        (2, 4) => match (field(half, 12, 1), rd, rs2) {
            (1, 0, 0) => i_type(0x73, 0, 0, 0, 1),
            (links, _, 0) => i_type(0x67, 0, links, rd, 0),
            (adds, ..) => i_type(0x33, 0, rd, adds * rd, rs2),
        },
        (2, 6) => store(2, SP, rs2, part(&[(9, 4, 2), (7, 2, 6)])),
        _ => return None,
    })
}
