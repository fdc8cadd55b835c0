//! Zeroes the CPU state that reset leaves alone, so that no pass can see an earlier one, and finds what it cannot zero.

use crate::device::{Device, DeviceError, SocEnding};
use crate::program::{Program, Segment};
use statsmod_spec::registers::memory_map;
use statsmod_spec::{Address, Description};
use std::collections::BTreeSet;
use std::time::Duration;
use tokio::time::Instant;

/// A scrub takes some thousands of clocks, which a large CPU's simulator makes slowly. One that hangs has still zeroed the registers.
fn longest(board: &Description) -> Duration {
    Duration::from_secs(if board.wide || board.ticks() > 1 { 20 } else { 1 })
}

/// That many fit the smallest RAM. Only data that passes for code names more.
const MOST_CSRS: usize = 256;

const MTVEC: u32 = 0x305;
/// `mscratch`, `mtval`, `mcause` and `mepc`. A trap sets the last three.
const TRAP_CSRS: [u32; 4] = [0x340, 0x343, 0x342, 0x341];
/// `satp`, `stvec`, `sepc`, `sscratch`, `scause` and `stval`.
const SUPERVISOR_CSRS: [u32; 6] = [0x180, 0x105, 0x141, 0x140, 0x142, 0x143];
const RA: u32 = 1;
const A0: u32 = 10;

fn is_counter(csr: u32) -> bool {
    matches!(csr, 0xb00..0xba0 | 0xc00..0xc20 | 0xc80..0xca0)
}

fn add_to_ra(value: u32) -> u32 {
    value << 20 | RA << 15 | RA << 7 | 0x13
}

fn write_csr(csr: u32, register: u32) -> u32 {
    csr << 20 | register << 15 | 0x1073
}

/// Ends a program with the value of `register`.
fn exit_with(board: &Description, register: u32) -> Vec<u32> {
    let (lui_ra, store_at_ra, spin) =
        (board.peripheral(memory_map::EXIT) & !0xfff | 0xb7, register << 20 | 0xa023, 0x6f);
    // `slli ra, ra, 32` and `srli ra, ra, 32` undo the sign that RV64's `lui` extends.
    let unsigned = [0x0200_9093, 0x0200_d093].into_iter().filter(|_| board.wide);
    [lui_ra].into_iter().chain(unsigned).chain([add_to_ra(memory_map::EXIT & 0xfff), store_at_ra, spin]).collect()
}

/// The registers go first, for a CPU that halts at any CSR. One that lacks or refuses a CSR traps to the next.
fn riscv(board: &Description, program: &Program) -> Vec<u32> {
    let has_mmu = board.soc.is_some_and(|soc| soc.mmu);
    let is_writable = |csr: &u32| csr >> 10 != 3 && *csr != MTVEC && !is_counter(*csr) && !TRAP_CSRS.contains(csr);
    let used: BTreeSet<u32> = program.with_others().flat_map(|it| it.loaded().csrs()).collect();
    let own = used.into_iter().filter(is_writable).take(MOST_CSRS);
    // The first hart to exit stops all, so each counts `ra` down from 1,000 before it does.
    let pause = [1000 << 20 | RA << 7 | 0x13, add_to_ra(0xfff), 0xfe00_9ee3].into_iter().filter(|_| board.harts > 1);
    let all = SUPERVISOR_CSRS.into_iter().filter(|_| has_mmu).chain(own).chain(TRAP_CSRS);
    let auipc_ra = 0x97;
    ((1..32).map(|register| register << 7 | 0x13))
        .chain(all.flat_map(|csr| [auipc_ra, add_to_ra(16), write_csr(MTVEC, RA), write_csr(csr, 0)]))
        .chain([write_csr(MTVEC, 0)])
        .chain(pause)
        .chain(exit_with(board, 0))
        .collect()
}

/// Leaves the CPU held, with `program` in its memory. In the reference SoC that is otherwise empty.
pub(crate) async fn load(device: &mut Device, program: &Program) -> Result<(), DeviceError> {
    if device.description().loader.is_some() {
        let loaded = device.load_own_system(&program.loaded().segments).await;
        if let Err(DeviceError::Unready { .. }) = loaded {
            // Its own boot code is what sets the RAM up.
            let first = device.description().usual_entry();
            device.start(first).await?;
        }
        return loaded;
    }
    if program.isa.is_riscv() {
        run(device, &riscv(device.description(), program)).await?;
    }
    if device.description().devices.htif {
        let [tohost, fromhost] = program.loaded().htif();
        device.set_htif(tohost, fromhost).await?;
    }
    if device.description().is_ram(Address(0)) {
        // A trap would start such a program again, or run the zeros below it.
        let (loaded, zero) = (program.loaded(), Address(0));
        let is_no_handler = loaded.entry == zero || loaded.any_word_at(zero).is_none_or(|word| word == 0);
        device.set_unhandled(is_no_handler && !loaded.csrs().contains(&MTVEC)).await?;
    }
    device.load(&program.all_segments()).await
}

/// The name of a counter that the program reads, and that does not start each run from the same value. Such a counter
/// also goes on from run to run, so two short runs that read it show that.
pub async fn drifting_counter(device: &mut Device, program: &Program) -> Result<Option<String>, DeviceError> {
    let low_halves: BTreeSet<u32> =
        program.loaded().csrs().into_iter().filter(|csr| is_counter(*csr)).map(|csr| csr & !0x80).collect();
    for csr in low_halves {
        let probe = [&[csr << 20 | A0 << 7 | 0x2073][..], &exit_with(device.description(), A0)].concat();
        if let (Some(first), Some(second)) = (run(device, &probe).await?, run(device, &probe).await?)
            && first != second
        {
            let name = match csr & 0x1f {
                0 => "cycle".into(),
                1 => "time".into(),
                2 => "instret".into(),
                number => format!("hpmcounter{number}"),
            };
            return Ok(Some(if csr < 0xc00 { format!("m{name}") } else { name }));
        }
    }
    Ok(None)
}

/// Runs a few instructions, and gives their exit status if they come to one.
async fn run(device: &mut Device, words: &[u32]) -> Result<Option<i32>, DeviceError> {
    let address = device.description().usual_entry();
    device.load(&[Segment { address, bytes: words.iter().copied().flat_map(u32::to_le_bytes).collect() }]).await?;
    device.start(address).await?;
    let began = Instant::now();
    let ending = loop {
        match device.soc_status().await?.ending {
            None if began.elapsed() < longest(device.description()) => tokio::task::yield_now().await,
            ending => break ending,
        }
    };
    device.hold().await?;
    Ok(if let Some(SocEnding::Exited(status)) = ending { Some(status) } else { None })
}
