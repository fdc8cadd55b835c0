//! RV32 and RV64, with their compressed instructions.

use super::{Decoded, Flow, Register, Value, field, signed};
use capstone::Capstone;
use capstone::arch::riscv::{ArchExtraMode, ArchMode};
use capstone::arch::{BuildsCapstone, BuildsCapstoneExtraMode};

const RA: Register = 1;
/// The second link register, which libgcc's division and `-msave-restore` return through.
const T0: Register = 5;
/// `jr t0`, long and compressed.
const JR_T0: [u32; 2] = [0x0002_8067, 0x8282];
const MRET: u32 = 0x3020_0073;
const SRET: u32 = 0x1020_0073;
const ECALL: u32 = 0x0000_0073;
const EBREAK: u32 = 0x0010_0073;
const WFI: u32 = 0x1050_0073;
/// `ret`, long and compressed.
pub(super) const RET: u32 = 0x0000_8067;
pub(super) const C_RET: u32 = 0x8082;
/// PicoRV32's return from an interrupt.
const RETIRQ: u32 = 0x0400_000b;

/// Puts a scattered immediate together. Each part is (its lowest bit, its width, where it goes).
pub(super) fn gather(bits: u32, parts: &[(u32, u32, u32)]) -> u32 {
    parts.iter().map(|&(low, width, to)| field(bits, low, width) << to).sum()
}

fn through(base: Register, offset: u32, links: bool) -> Flow {
    if !links && offset == 0 && matches!(base, RA | T0) { Flow::Return } else { Flow::Indirect { base, offset, links } }
}

/// A jump through `t0` is a return only while `t0` holds what the function's caller, or `ra`, put there.
pub(super) fn follow_t0(instruction: &mut Decoded, holds_link: &mut bool) {
    match instruction.writes {
        Some((T0, value)) => *holds_link = value == Value::Offset(RA, 0),
        _ if JR_T0.contains(&instruction.bits) && !*holds_link => {
            instruction.flow = Flow::Indirect { base: T0, offset: 0, links: false }
        }
        _ => {}
    }
}

/// Whether it jumps through `t0` and is no return.
pub(crate) fn jumps_through_t0(instruction: &Decoded) -> bool {
    JR_T0.contains(&instruction.bits) && instruction.flow != Flow::Return
}

/// The number of the control and status register that it reads or writes.
pub(crate) fn csr_of(&Decoded { size, bits, .. }: &Decoded) -> Option<u32> {
    (size == 4 && bits & 0x7f == 0x73 && field(bits, 12, 2) != 0).then_some(bits >> 20)
}

/// Whether it is `ret`, long or compressed.
pub(crate) fn is_plain_return(instruction: &Decoded) -> bool {
    matches!(instruction.bits, RET | C_RET)
}

/// The base register and the offset of an `sw`.
pub(crate) fn word_store(&Decoded { size, bits, .. }: &Decoded) -> Option<(Register, u32)> {
    (size == 4 && bits & 0x707f == 0x2023)
        .then(|| (field(bits, 15, 5) as Register, signed(gather(bits, &[(7, 5, 0), (25, 7, 5)]), 12)))
}

pub(crate) fn is_wfi(instruction: &Decoded) -> bool {
    instruction.bits == WFI
}

/// Whether a call leaves its return address in `ra`, as a compiler's ordinary calls do.
pub(super) fn links_to_ra(call: &Decoded) -> bool {
    call.size == 2 || field(call.bits, 7, 5) as Register == RA
}

/// Whether a linker or an assembler may have put it between functions: zeros, `nop`, `ebreak` or `unimp`.
pub(super) fn is_filler(instruction: &Decoded) -> bool {
    matches!((instruction.size, instruction.bits), (_, 0) | (2, 1 | 0x9002) | (4, 0x13 | EBREAK | 0xc000_1073))
}

/// Zcmp's `cm.popret` and `cm.popretz` have the words of `c.fsdsp` at offsets of 312 and more. Code with doubles
/// has the matching load too, which a CPU with Zcmp cannot run.
pub(super) fn find_zcmp_returns(code: &mut [Decoded]) {
    let is_short =
        |instruction: &Decoded, mask: u32, word: u32| instruction.size == 2 && instruction.bits & mask == word;
    let uses_doubles =
        |it: &Decoded| is_short(it, 0xe001, 0x2000) || it.size == 4 && it.bits & 0x0600_007f == 0x0200_0053;
    if !code.iter().any(uses_doubles) {
        code.iter_mut().filter(|it| is_short(it, 0xfd03, 0xbc02)).for_each(|it| it.flow = Flow::Return);
    }
}

pub(super) fn long(plain @ Decoded { bits, is_wide, .. }: Decoded) -> Decoded {
    let [rd, rs1, rs2] = [7, 15, 20].map(|low| field(bits, low, 5) as Register);
    let (funct3, funct7, immediate) = (field(bits, 12, 3), bits >> 25, signed(bits >> 20, 12));
    let goes = |flow| Decoded { flow, ..plain };
    let writes = |value| Decoded { writes: Some((rd, value)), ..plain };
    match bits & 0x7f {
        0x63 => {
            let offset = gather(bits, &[(8, 4, 1), (25, 6, 5), (7, 1, 11), (31, 1, 12)]);
            goes(Flow::Branch(plain.relative(signed(offset, 13))))
        }
        0x6f => {
            let offset = gather(bits, &[(21, 10, 1), (20, 1, 11), (12, 8, 12), (31, 1, 20)]);
            let target = plain.relative(signed(offset, 21));
            goes(if rd == 0 { Flow::Jump(target) } else { Flow::Call(target) })
        }
        0x67 => goes(through(rs1, immediate, rd != 0)),
        0x73 if matches!(bits, MRET | SRET) => goes(Flow::Return),
        0x0b if bits == RETIRQ => goes(Flow::Return),
        0x73 if matches!(bits, ECALL | EBREAK) => goes(Flow::Trap),
        0x37 => writes(Value::Constant(bits & !0xfff)),
        0x17 => writes(Value::Constant(plain.relative(bits & !0xfff).0 as u32)),
        0x13 | 0x1b if funct3 == 0 => writes(Value::Offset(rs1, immediate)),
        0x33 if (funct7, funct3) == (0, 0) => writes(Value::Sum(rs1, rs2)),
        // Zba's `sh2add` and `sh3add`, whose first operand is the index.
        0x33 | 0x3b if funct7 == 0x10 && matches!(funct3, 4 | 6) => writes(Value::Sum(0, rs2)),
        0x03 if funct3 == 2 || is_wide && funct3 == 3 => writes(Value::Word(rs1, 0, immediate)),
        0x03 | 0x13 | 0x1b | 0x2f | 0x33 | 0x3b | 0x73 => writes(Value::Other),
        _ => plain,
    }
}

pub(super) fn short(plain @ Decoded { bits, is_wide, .. }: Decoded) -> Decoded {
    let [rd, rs2] = [7, 2].map(|low| field(bits, low, 5) as Register);
    let [upper, lower] = [7, 2].map(|low| 8 + field(bits, low, 3) as Register);
    let immediate = signed(gather(bits, &[(2, 5, 0), (12, 1, 5)]), 6);
    let goes = |flow| Decoded { flow, ..plain };
    let writes = |register, value| Decoded { writes: Some((register, value)), ..plain };
    match (bits & 3, bits >> 13) {
        (0, 0) if bits == 0 => goes(Flow::Trap),
        (0, 0) => writes(lower, Value::Other),
        (0, 2) => writes(lower, Value::Word(upper, 0, gather(bits, &[(6, 1, 2), (10, 3, 3), (5, 1, 6)]))),
        (0, 3) if is_wide => writes(lower, Value::Word(upper, 0, gather(bits, &[(10, 3, 3), (5, 2, 6)]))),
        (2, 3) if is_wide => writes(rd, Value::Other),
        (1, kind @ (0 | 1)) if kind == 0 || is_wide => writes(rd, Value::Offset(rd, immediate)),
        (1, kind @ (1 | 5)) => {
            let parts = [(3, 3, 1), (11, 1, 4), (2, 1, 5), (7, 1, 6), (6, 1, 7), (9, 2, 8), (8, 1, 10), (12, 1, 11)];
            let target = plain.relative(signed(gather(bits, &parts), 12));
            goes(if kind == 1 { Flow::Call(target) } else { Flow::Jump(target) })
        }
        (1, 3) if rd != 2 => writes(rd, Value::Constant(immediate << 12)),
        (1, 2 | 3) | (2, 0 | 2) => writes(rd, Value::Other),
        (1, 4) => writes(upper, Value::Other),
        (1, 6 | 7) => {
            let offset = gather(bits, &[(3, 2, 1), (10, 2, 3), (2, 1, 5), (5, 2, 6), (12, 1, 8)]);
            goes(Flow::Branch(plain.relative(signed(offset, 9))))
        }
        (2, 4) => match (field(bits, 12, 1) == 1, rd, rs2) {
            (_, 0, 0) => goes(Flow::Trap),
            (links, _, 0) => goes(through(rd, 0, links)),
            (false, ..) => writes(rd, Value::Offset(rs2, 0)),
            (true, ..) => writes(rd, Value::Sum(rd, rs2)),
        },
        _ => plain,
    }
}

pub(super) fn disassembler(is_wide: bool) -> Capstone {
    let mode = if is_wide { ArchMode::RiscV64 } else { ArchMode::RiscV32 };
    let builder = Capstone::new().riscv().mode(mode).extra_mode([ArchExtraMode::RiscVC].into_iter());
    builder.build().expect("Capstone is built with RISC-V")
}

fn popret_text(bits: u32, is_wide: bool) -> String {
    // The list is `ra` and then the saved registers. The last code stands for two more of them.
    let saved = match field(bits, 4, 4) {
        15 => 12,
        list => list.saturating_sub(4),
    };
    let list = match saved {
        0 => String::new(),
        1 => ", s0".into(),
        _ => format!(", s0-s{}", saved - 1),
    };
    let frame = ((4 << u32::from(is_wide)) * (saved + 1)).next_multiple_of(16) + 16 * field(bits, 2, 2);
    format!("cm.popret{} {{ra{list}}}, {frame}", if field(bits, 9, 1) == 0 { "z" } else { "" })
}

pub(super) fn text(capstone: &Capstone, instruction: &Decoded) -> Option<String> {
    match (instruction.flow, instruction.size, instruction.bits) {
        (Flow::Return, 4, RETIRQ) => return Some("retirq".into()),
        (Flow::Return, 2, bits @ 0xbc02..) => return Some(popret_text(bits, instruction.is_wide)),
        _ => {}
    }
    let bytes = &instruction.bits.to_le_bytes()[..instruction.size];
    let found = capstone.disasm_count(bytes, instruction.address.0, 1).ok()?;
    let found = found.first().filter(|found| found.len() == instruction.size)?;
    let (mnemonic, mut operands) = (found.mnemonic()?, found.op_str()?.to_owned());
    // Capstone ends a direct transfer with its distance, which a reader cannot look up.
    if let Some(target) = instruction.target().filter(|_| instruction.bits & 0x7f != 0x67) {
        operands.truncate(operands.rfind(' ').map_or(0, |space| space + 1));
        operands += &target.to_string();
    }
    Some(format!("{mnemonic} {operands}").trim_end().into())
}
