//! Zeroes the CPU state that reset leaves alone, so that no pass can see an earlier one.

use crate::device::{Device, DeviceError};
use crate::program::Segment;
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use statsmod_spec::registers::memory_map;
use std::time::{Duration, Instant};

/// A scrub takes some thousands of clocks. One that hangs has still zeroed the registers.
const LONGEST: Duration = Duration::from_secs(1);

/// `mtvec` goes first: a CPU that lacks a later register then traps to 0, and the SoC stops it.
const RV32_CSRS: [u32; 5] = [0x305, 0x341, 0x342, 0x340, 0x343];

fn rv32() -> Vec<u8> {
    let zero_register = |register: u32| register << 7 | 0x13;
    let zero_csr = |csr: u32| csr << 20 | 0x1073;
    let jump_to_zero = 0x67;
    let words = (1..32).map(zero_register).chain(RV32_CSRS.map(zero_csr)).chain([jump_to_zero]);
    words.flat_map(u32::to_le_bytes).collect()
}

pub(super) async fn run(device: &mut Device, isa: Isa) -> Result<(), DeviceError> {
    let bytes = match isa {
        Isa::Rv32 => rv32(),
        Isa::Sparc => return Ok(()),
    };
    let address = Address(memory_map::RAM.into());
    device.load(&[Segment { address, bytes }]).await?;
    device.start(address).await?;
    let began = Instant::now();
    while device.soc_status().await?.ending.is_none() && began.elapsed() < LONGEST {
        tokio::task::yield_now().await;
    }
    device.hold().await
}
