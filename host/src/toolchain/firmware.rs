//! Builds programs for the reference SoC, from sources that are inside this binary.

use super::{Tool, ToolError, scratch};
use crate::files;
use crate::program::LARGEST_FILE;
use statsmod_spec::description::Isa;
use statsmod_spec::{Description, Design, publish};

const FLAGS: &str = "-O2 -g -ffreestanding -fno-tree-loop-distribute-patterns -nostdlib -static -Wall -Wextra \
    -o program.elf";

/// How to compile for one instruction set.
struct Toolchain {
    compiler: &'static Tool,
    flags: &'static str,
    /// The names and texts of the sources that go into every program.
    runtime: &'static [(&'static str, &'static str)],
    libraries: &'static [&'static str],
}

const RV32: Toolchain = Toolchain {
    compiler: Tool::RISCV_GCC,
    flags: "-march=rv32im -mabi=ilp32",
    runtime: &[("start.S", include_str!("../../../firmware/rv32/start.S"))],
    libraries: &["-lgcc"],
};

const RV64: Toolchain = Toolchain {
    flags: "-march=rv64imac -mabi=lp64 -mcmodel=medany",
    runtime: &[("start.S", include_str!("../../../firmware/rv64/start.S"))],
    ..RV32
};

/// The compiler is meant for Linux, so the flags undo its defaults. Its libgcc is V8+ code, which
/// traps on LEON2.
const SPARC: Toolchain = Toolchain {
    compiler: Tool::SPARC_GCC,
    flags: "-m32 -mcpu=v8 -msoft-float -fno-pie -no-pie -fno-stack-protector -Wl,--build-id=none",
    runtime: &[
        ("start.S", include_str!("../../../firmware/sparc/start.S")),
        ("softfloat.c", include_str!("../../../firmware/sparc/softfloat.c")),
    ],
    libraries: &[],
};

/// Compiles `sources`, each a file name and its text, with our start-up code and link script, for
/// the CPU of `design`, or for RV32 if it has none. Gives the ELF file.
pub async fn build_firmware(
    design: &Design,
    sources: &[(&str, &str)],
    more_flags: &[String],
) -> Result<Vec<u8>, ToolError> {
    build_for(&design.description(), sources, more_flags).await
}

async fn build_for(board: &Description, sources: &[(&str, &str)], more_flags: &[String]) -> Result<Vec<u8>, ToolError> {
    let toolchain = match board.cpu.as_ref().map(|cpu| cpu.isa) {
        Some(Isa::Rv32) | None => RV32,
        Some(Isa::Rv64) => RV64,
        Some(Isa::Sparc) => SPARC,
    };
    let header = publish::c_header_for(board);
    let included =
        [("statsmod.h", header.as_str()), Linpack::CONSOLE, ("link.ld", include_str!("../../../firmware/link.ld"))];
    let compiled = [toolchain.runtime, sources].concat();
    let folder = scratch(&[&included[..], &compiled].concat())?;
    let here = format!("-fdebug-prefix-map={}=.", folder.path().display());
    let mut arguments: Vec<&str> = toolchain.flags.split_whitespace().chain(FLAGS.split_whitespace()).collect();
    // Any CPU that starts in RAM can start a program there, and the first release's can start no other.
    let origin = board.usual_entry();
    let origin = format!("-Wl,--defsym=__origin={}", origin);
    arguments.extend([&here, &origin].map(String::as_str));
    // A name that starts with `-` or `@` must not pass for a flag.
    let spelled = |name: &&str| if name.starts_with(['-', '@']) { format!("./{name}") } else { (*name).to_owned() };
    let units: Vec<String> =
        compiled.iter().map(|(name, _)| name).filter(|name| !name.ends_with(".h")).map(spelled).collect();
    arguments.extend(units.iter().map(String::as_str));
    arguments.extend(more_flags.iter().map(String::as_str));
    // The script sees only the symbols that were defined before it.
    arguments.extend(["-Wl,-T,link.ld"].iter().chain(toolchain.libraries));
    toolchain.compiler.run(folder.path(), &arguments).await?;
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
    /// The name and the text of its source file.
    pub const SOURCE: (&str, &str) = ("linpack.c", include_str!("../../../firmware/linpack/linpack.c"));
    /// The header through which it prints, as any program for our boards may.
    pub(crate) const CONSOLE: (&str, &str) = ("console.h", include_str!("../../../firmware/console.h"));

    /// Compiles it for the CPU of `design`, and gives the ELF file.
    pub async fn build(self, design: &Design) -> Result<Vec<u8>, ToolError> {
        self.build_for(&design.description()).await
    }

    /// As [`Linpack::build`], for a board that has described itself.
    pub async fn build_for(self, board: &Description) -> Result<Vec<u8>, ToolError> {
        // It has no use for a heap or a deep stack, and without them the demo fits 32 KiB.
        let memory = "-Wl,--defsym=__stack_size=4K,--defsym=__heap_size=0".into();
        let flags = [format!("-DORDER={}", self.order), format!("-DREPEATS={}", self.repeats), memory];
        build_for(board, &[Self::SOURCE], &flags).await
    }
}
