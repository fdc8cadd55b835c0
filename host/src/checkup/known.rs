//! Two RV32E programs whose counts are known by arithmetic. Any RISC-V CPU runs the first.

use crate::program::{Program, ProgramError, Source, Symbols};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;

/// The events that [`Known::counts`] has, in order.
pub(super) const EVENTS: [&str; 5] = ["instructions", "loads", "stores", "branches_taken", "traps"];
/// A program starts with this many `nop`, in a function of this name, so that a CPU which starts later shows by how much.
pub(super) const LEAD_IN: (&str, u64) = ("lead_in", 64);
/// The count ends before this function.
pub(super) const END: &str = "end";
const TRIPS: u64 = 100;

const NOP: u32 = 0x0000_0013;
const RET: u32 = 0x0000_8067;

pub(super) struct Known {
    pub program: Program,
    /// For each function.
    pub counts: Vec<(&'static str, [u64; 5])>,
    /// Each caller and callee, and how many calls there are.
    pub calls: Vec<(&'static str, &'static str, u64)>,
}

/// A function: its name, its instructions and its counts.
type Part<'a> = (&'static str, &'a [u32], [u64; 5]);

fn assemble(
    isa: Isa,
    entry: Address,
    parts: &[Part],
    calls: &[(&'static str, &'static str, u64)],
) -> Result<Known, ProgramError> {
    let (mut bytes, mut listing) = (Vec::new(), String::new());
    for (name, words, _) in parts {
        listing += &format!("{:08x} {:08x} T {name}\n", entry.0 + bytes.len() as u64, 4 * words.len());
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }
    let symbols = Symbols::parse(&Source { name: "its symbols".into(), bytes: listing.into() })?;
    let program = Program::from_image("the known program", isa, entry, bytes).with_symbols(symbols)?;
    Ok(Known { program, counts: parts.iter().map(|(name, _, counts)| (*name, *counts)).collect(), calls: calls.into() })
}

/// Loads, stores, branches and calls. Neighbours differ in what they do, so a signal that is a clock off is in a wrong one.
pub(super) fn plain(isa: Isa, entry: Address) -> Result<Known, ProgramError> {
    let main = [
        0x0000_0417,                        // auipc s0, 0
        0x0000_0493 | (TRIPS as u32) << 20, // li s1, TRIPS
        0x0180_00ef,                        // 1: jal adds
        0x0240_00ef,                        // jal moves
        0x0500_00ef,                        // jal spins
        0xfff4_8493,                        // addi s1, s1, -1
        0xfe04_98e3,                        // bnez s1, 1b
        0x0540_006f,                        // j end
    ];
    let adds = [
        0x0095_0533, // add a0, a0, s1
        0x0035_1593, // slli a1, a0, 3
        0x00b5_4533, // xor a0, a0, a1
        RET,
    ];
    let moves = [
        0x4094_2023, // sw s1, 0x400(s0)
        0x4004_2583, // lw a1, 0x400(s0)
        0x40b4_1223, // sh a1, 0x404(s0)
        0x4044_1603, // lh a2, 0x404(s0)
        0x0000_8313, // mv t1, ra
        0xfddf_f0ef, // jal adds
        0x4004_4683, // lbu a3, 0x400(s0)
        0x40d4_0423, // sb a3, 0x408(s0)
        0x4084_2703, // lw a4, 0x408(s0)
        0x0003_0093, // mv ra, t1
        0x4004_2783, // lw a5, 0x400(s0)
        RET,
    ];
    let spins = [
        0x0030_0613, // li a2, 3
        0xfff6_0613, // 1: addi a2, a2, -1
        0xfe06_1ee3, // bnez a2, 1b
        RET,
    ];
    let parts: [Part; 6] = [
        (LEAD_IN.0, &[NOP; LEAD_IN.1 as usize], [LEAD_IN.1, 0, 0, 0, 0]),
        ("main", &main, [3 + 5 * TRIPS, 0, 0, 4 * TRIPS, 0]),
        ("adds", &adds, [8 * TRIPS, 0, 0, 2 * TRIPS, 0]),
        ("moves", &moves, [12 * TRIPS, 5 * TRIPS, 3 * TRIPS, 2 * TRIPS, 0]),
        ("spins", &spins, [8 * TRIPS, 0, 0, 3 * TRIPS, 0]),
        (END, &SPIN, [0; 5]),
    ];
    let calls = [("main", "adds", TRIPS), ("main", "moves", TRIPS), ("moves", "adds", TRIPS), ("main", "spins", TRIPS)];
    assemble(isa, entry, &parts, &calls)
}

/// nop; j -4
const SPIN: [u32; 2] = [NOP, 0xffdf_f06f];

/// It needs `mtvec`, `mepc`, `ecall` and `mret`. An instruction that traps does not retire.
pub(super) fn trapping(isa: Isa, entry: Address) -> Result<Known, ProgramError> {
    // Some CPUs take only a multiple of 256 as `mtvec`.
    let distance = (entry.0 + 4 * LEAD_IN.1 + 32).next_multiple_of(256) - (entry.0 + 4 * LEAD_IN.1);
    let main = [
        0x0000_0417,                           // auipc s0, 0
        0x0004_0413 | (distance as u32) << 20, // addi s0, s0, handler
        0x3054_1073,                           // csrw mtvec, s0
        0x0000_0493 | (TRIPS as u32) << 20,    // li s1, TRIPS
        0x0000_0073,                           // 1: ecall
        0xfff4_8493,                           // addi s1, s1, -1
        0xfe04_9ce3,                           // bnez s1, 1b
        0x0104_0067,                           // jr 16(s0)
    ];
    let handler = [
        0x3410_2573, // csrr a0, mepc
        0x0045_0513, // addi a0, a0, 4
        0x3415_1073, // csrw mepc, a0
        0x3020_0073, // mret
    ];
    let padded = [&main[..], &vec![NOP; distance as usize / 4 - main.len()]].concat();
    let parts: [Part; 4] = [
        (LEAD_IN.0, &[NOP; LEAD_IN.1 as usize], [LEAD_IN.1, 0, 0, 0, 0]),
        ("main", &padded, [5 + 2 * TRIPS, 0, 0, TRIPS, TRIPS]),
        ("handler", &handler, [4 * TRIPS, 0, 0, 0, 0]),
        (END, &SPIN, [0; 5]),
    ];
    assemble(isa, entry, &parts, &[])
}
