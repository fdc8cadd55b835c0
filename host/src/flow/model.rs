//! The simulated board: the generated Verilog, compiled by Verilator and kept in the cache.

use super::{CpuPackage, FlowError, Observer, Tool, cache_folder, scratch, while_trying};
use crate::files::{self, FileError, MIB};
use sha2::{Digest, Sha256};
use statsmod_hdl::{Reach, Target};
use statsmod_spec::Design;
use std::path::PathBuf;
use std::process::Stdio;
use tokio::process::{Child, Command};

/// Registers and RAMs start at 0, as in an FPGA. A CPU's lint is not ours to fix.
const FLAGS: &str = "--cc --exe --build -j 0 -O3 --x-assign 0 --x-initial 0 --no-timing -Wno-fatal -Wno-lint -Wno-style \
    --prefix Vtop --Mdir objects -o model -MAKEFLAGS OPT_FAST=-O2 -MAKEFLAGS OPT_GLOBAL=-O1";

/// Compiles Verilog and a C++ harness, each a file name and its contents, and gives the program's
/// path in the cache. The harness sees the module `top` as the class `Vtop`.
pub async fn verilate(
    top: &str,
    sources: &[(&str, Vec<u8>)],
    more_flags: &[&str],
    observe: Observer<'_>,
) -> Result<PathBuf, FlowError> {
    let mut arguments: Vec<&str> = FLAGS.split_whitespace().chain(["--top-module", top]).collect();
    arguments.extend(more_flags.iter().copied().chain(sources.iter().map(|(name, _)| *name)));
    let mut hash = Sha256::new_with_prefix(arguments.join(" ") + std::env::consts::ARCH);
    sources.iter().for_each(|(_, contents)| hash.update(Sha256::digest(contents)));
    let path = cache_folder()?.join(format!("model-{}", hex::encode(&hash.finalize()[..12])));
    if path.is_file() {
        return Ok(path);
    }

    // Whoever comes second waits, and then finds the model built.
    let lock = path.with_extension("lock");
    let locking =
        tokio::task::spawn_blocking(|| std::fs::File::create(lock).and_then(|file| file.lock().map(|()| file)));
    let _lock = locking.await.map_err(std::io::Error::from).flatten().map_err(while_trying("lock the cache"))?;
    if !path.is_file() {
        for tool in [Tool::VERILATOR, Tool::MAKE, Tool::CXX] {
            tool.find()?;
        }
        observe("Building the simulated board with Verilator (once for each design)");
        let folder = scratch(sources)?;
        Tool::VERILATOR.run(folder.path(), &arguments).await?;
        let program = files::read(&folder.path().join("objects/model"), 1024 * MIB)?;
        files::replace(&path, &program, 0o777).map_err(|error| FileError::Write(path.clone(), error))?;
    }
    Ok(path)
}

/// How a simulated board runs.
#[derive(Clone, Debug, Default)]
pub struct SimOptions {
    /// Drive the UART's pins bit by bit. Otherwise bytes are handed to the link whole.
    pub uart_pins: bool,
    /// Write each clock's traffic on the CPU's bus to this file, as `docs/architecture.md` describes.
    pub bus_trace: Option<PathBuf>,
}

/// A simulated board that is ready to start.
#[derive(Clone, Debug)]
pub struct Model {
    /// The compiled simulator.
    pub program: PathBuf,
    /// The length of a bit on its UART.
    pub clocks_per_bit: u64,
}

impl Model {
    /// The C++ that drives the SoC's pins.
    pub const HARNESS: &str = include_str!("board.cpp");

    /// Builds the model of `design`, unless the cache has it.
    pub async fn build(design: &Design, observe: Observer<'_>) -> Result<Self, FlowError> {
        let hardware = statsmod_hdl::generate(design, Target::Simulator);
        let (Some(hookup), Some(cpu), Some(uart)) = (&hardware.cpu, &design.cpu, design.uart) else {
            return Err(FlowError::Unsuitable(format!(
                "the design `{}` has no CPU to simulate; add a [cpu] section",
                design.name
            )));
        };
        let mut sources: Vec<(&str, Vec<u8>)> =
            hardware.files.iter().map(|file| (&*file.name, file.text.clone().into())).collect();
        sources.push(("hookup.v", hookup.verilog(Reach::Simulator).into()));
        sources.push(("cpu.v", Self::without_public_marks(&CpuPackage::of(cpu).verilog(observe).await?)));
        sources.push(("board.cpp", Self::HARNESS.into()));
        let program = verilate(hardware.top, &sources, &["-DSTATSMOD_FAST_RAM"], observe).await?;
        Ok(Self { program, clocks_per_bit: uart.clocks_per_bit(design.clock_hz) })
    }

    /// A comment that marks a signal as public makes Verilator work its logic out three times a
    /// clock, in case the harness has written to it. Ours never does.
    pub fn without_public_marks(verilog: &[u8]) -> Vec<u8> {
        String::from_utf8_lossy(verilog).replace("/* verilator public */", "").into()
    }

    /// Starts it with the UART's bytes on `input` and `output`. It ends when `input` does.
    pub(crate) fn spawn(&self, options: &SimOptions, input: Stdio, output: Stdio) -> Result<Child, FlowError> {
        let mut command = Command::new(&self.program);
        command.arg(if options.uart_pins { self.clocks_per_bit } else { 0 }.to_string()).args(&options.bus_trace);
        // In its own group it outlives Ctrl-C for long enough to give up its counts.
        command.stdin(input).stdout(output).process_group(0).kill_on_drop(true);
        command.spawn().map_err(while_trying(format!("start the simulator {}", self.program.display())))
    }
}
