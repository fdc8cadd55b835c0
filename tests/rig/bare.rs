//! The CPU and a RAM with no statsmod hardware, from `tests/fixtures/bare.v`.

use super::{Desk, block_on, fixture};
use statsmod::flow::{self, VEXRISCV};
use std::path::PathBuf;

pub fn cpu_verilog() -> Vec<u8> {
    block_on(VEXRISCV.verilog(&|_| {})).unwrap()
}

/// It is compiled with the simulated board's flags, but with no training run.
pub fn build(cpu: Vec<u8>, wait_states: usize) -> PathBuf {
    let sources = [("bare.v", fixture("bare.v").into()), ("cpu.v", cpu), ("bare.cpp", fixture("bare.cpp").into())];
    block_on(flow::verilate("bare", &sources, &[&format!("-GWAIT_STATES={wait_states}")], &|_| {})).unwrap()
}

/// Writes the image that it runs.
pub fn load(desk: &Desk, program: &str) {
    desk.shell(&format!(
        "riscv64-unknown-elf-objcopy -O binary {program} image; od -An -v -tx4 -w4 image > program.hex"
    ));
}
