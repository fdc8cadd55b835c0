//! Zeroes the CPU state that reset leaves alone, so that no pass can see an earlier one.

use crate::device::{Device, DeviceError};
use crate::program::{Program, Segment};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use statsmod_spec::registers::memory_map;
use std::time::Duration;
use tokio::time::Instant;

/// A scrub takes some thousands of clocks. One that hangs has still zeroed the registers.
const LONGEST: Duration = Duration::from_secs(1);

const MTVEC: u32 = 0x305;
/// `mepc`, `mcause`, `mscratch` and `mtval`.
const RV32_CSRS: [u32; 4] = [0x341, 0x342, 0x340, 0x343];
/// `satp`, `stvec`, `sepc`, `scause`, `sscratch` and `stval`.
const SUPERVISOR_CSRS: [u32; 6] = [0x180, 0x105, 0x141, 0x142, 0x140, 0x143];

/// The registers go first, for a CPU that halts at any CSR. One that lacks only some traps to the end.
fn rv32(has_mmu: bool) -> Vec<u8> {
    let csrs: Vec<u32> = RV32_CSRS.into_iter().chain(SUPERVISOR_CSRS.into_iter().filter(|_| has_mmu)).collect();
    let addi_ra = |value: u32| value << 20 | 0x8093;
    let write_csr = |csr: u32, register: u32| csr << 20 | register << 15 | 0x1073;
    let (auipc_ra, lui_ra, spin) = (0x97, (memory_map::EXIT & !0xfff) | 0xb7, 0x6f);
    let store_zero_at_ra = 0xa023;
    let to_the_end = 4 * (3 + csrs.len() as u32);
    let words = ((1..32).map(|register| register << 7 | 0x13))
        .chain([auipc_ra, addi_ra(to_the_end), write_csr(MTVEC, 1)])
        .chain(csrs.into_iter().map(|csr| write_csr(csr, 0)))
        .chain([write_csr(MTVEC, 0), lui_ra, addi_ra(memory_map::EXIT & 0xfff), store_zero_at_ra, spin]);
    words.flat_map(u32::to_le_bytes).collect()
}

/// Leaves the SoC held, with `program` in an otherwise empty RAM.
pub(super) async fn load(device: &mut Device, program: &Program) -> Result<(), DeviceError> {
    run(device, program.isa).await?;
    device.load(&program.loaded().segments).await
}

async fn run(device: &mut Device, isa: Isa) -> Result<(), DeviceError> {
    let bytes = match isa {
        Isa::Rv32 => rv32(device.description().soc.is_some_and(|soc| soc.mmu)),
        Isa::Sparc => return Ok(()),
    };
    let address = Address(device.description().soc.and_then(|soc| soc.fixed_entry).unwrap_or(memory_map::RAM).into());
    device.load(&[Segment { address, bytes }]).await?;
    device.start(address).await?;
    let began = Instant::now();
    while device.soc_status().await?.ending.is_none() && began.elapsed() < LONGEST {
        tokio::task::yield_now().await;
    }
    device.hold().await
}
