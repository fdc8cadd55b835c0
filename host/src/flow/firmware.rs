//! Builds programs for the reference SoC, from sources that are inside this binary.

use super::{FlowError, Tool, scratch};
use crate::files;
use crate::program::LARGEST_FILE;
use statsmod_spec::{Design, publish};

const RV32_FLAGS: &str = "-march=rv32im -mabi=ilp32 -O2 -g -ffreestanding -fno-tree-loop-distribute-patterns \
    -nostdlib -static -Wall -Wextra -T link.ld -o program.elf start.S";

/// Compiles `sources`, each a file name and its text, with our start-up code and link script, for
/// the CPU of `design`. Gives the ELF file.
pub async fn build_firmware(
    design: &Design,
    sources: &[(&str, &str)],
    more_flags: &[String],
) -> Result<Vec<u8>, FlowError> {
    let header = publish::c_header(&design.events());
    let ours = [
        ("statsmod.h", header.as_str()),
        ("console.h", include_str!("../../../firmware/console.h")),
        ("link.ld", include_str!("../../../firmware/link.ld")),
        ("start.S", include_str!("../../../firmware/rv32/start.S")),
    ];
    let folder = scratch(&[&ours, sources].concat())?;
    let here = format!("-fdebug-prefix-map={}=.", folder.path().display());
    let mut arguments: Vec<&str> = RV32_FLAGS.split_whitespace().chain([here.as_str()]).collect();
    arguments
        .extend(sources.iter().map(|(name, _)| *name).chain(more_flags.iter().map(String::as_str)).chain(["-lgcc"]));
    Tool::RISCV_GCC.run(folder.path(), &arguments).await?;
    Ok(files::read(&folder.path().join("program.elf"), LARGEST_FILE)?)
}

/// The size of a Linpack run.
#[derive(Clone, Copy, Debug)]
pub struct Linpack {
    /// The matrix has this many rows and columns.
    pub order: u32,
    /// How often the system is solved.
    pub repeats: u32,
}

impl Linpack {
    /// Compiles it for the CPU of `design`, and gives the ELF file.
    pub async fn build(self, design: &Design) -> Result<Vec<u8>, FlowError> {
        let flags = [format!("-DORDER={}", self.order), format!("-DREPEATS={}", self.repeats)];
        build_firmware(design, &[("linpack.c", include_str!("../../../firmware/linpack/linpack.c"))], &flags).await
    }
}
