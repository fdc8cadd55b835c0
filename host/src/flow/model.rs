//! The simulated board: the generated Verilog, compiled by Verilator and kept in the cache.

use super::cache::cached;
use super::{FlowError, Observer, Tool, cpu, elaborate, scratch, training, while_trying, yosys};
use crate::files::{self, MIB};
use statsmod_hdl::{Reach, Target};
use statsmod_spec::Design;
use statsmod_spec::design::{CpuKind, Phy, Sensor};
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use tokio::process::{Child, Command};

/// Registers and RAMs start at 0, as in an FPGA. A CPU's lint is not ours to fix.
const FLAGS: &str = "--cc --exe -O3 --x-assign 0 --x-initial 0 --no-timing -Wno-fatal -Wno-lint -Wno-style \
    --prefix Vtop --Mdir objects -o model";

/// Compiles Verilog and a C++ harness, each a file name and its contents, and gives the program's
/// path in the cache. The harness sees the module `top` as the class `Vtop`.
pub async fn verilate(
    top: &str,
    sources: &[(&str, Vec<u8>)],
    more_flags: &[&str],
    observe: Observer<'_>,
) -> Result<PathBuf, FlowError> {
    compile(top, sources, more_flags, None, observe).await
}

/// With `training` it compiles twice, and runs the first program on that input in between.
async fn compile(
    top: &str,
    sources: &[(&str, Vec<u8>)],
    more_flags: &[&str],
    training: Option<Vec<u8>>,
    observe: Observer<'_>,
) -> Result<PathBuf, FlowError> {
    let mut arguments: Vec<&str> = FLAGS.split_whitespace().chain(["--top-module", top]).collect();
    arguments.extend(
        more_flags.iter().copied().chain(sources.iter().map(|(name, _)| *name).filter(|name| !name.ends_with(".h"))),
    );
    let make = async {
        for tool in [Tool::VERILATOR, Tool::MAKE, Tool::CXX] {
            tool.find()?;
        }
        observe("Building the simulated board with Verilator (once for each design)");
        let folder = scratch(sources)?;
        Tool::VERILATOR.run(folder.path(), &arguments).await?;
        let objects = folder.path().join("objects");
        let jobs = format!("-j{}", std::thread::available_parallelism().map_or(1, usize::from));
        let make = async |flags: &[&str]| {
            Tool::MAKE.run(&objects, &[&["-B", "-f", "Vtop.mk", &jobs, "OPT_GLOBAL=-O1"], flags].concat()).await
        };
        if let Some(input) = &training {
            make(&["OPT_FAST=-O2 -fprofile-generate", "USER_LDFLAGS=-fprofile-generate"]).await?;
            files::write(&objects.join("input"), input)?;
            let input = std::fs::File::open(objects.join("input")).map_err(while_trying("train the model"))?;
            let mut run = Command::new(objects.join("model"));
            run.stdin(input).kill_on_drop(true).output().await.map_err(while_trying("train the model"))?;
        }
        make(&[if training.is_some() { "OPT_FAST=-O2 -fprofile-use" } else { "OPT_FAST=-O2" }]).await?;
        Ok(files::read(&objects.join("model"), 1024 * MIB)?)
    };
    cached("model", &arguments.join(" "), sources, make).await
}

/// An event's name has been checked to hold only letters, digits and `_`.
fn sensor_setup(design: &Design, sensor: Sensor) -> String {
    format!(
        "const uint64_t CLOCK_HZ = {};\nconst unsigned SENSOR_ADDRESS = {};\nconst double SHUNT_OHMS = {}e-6;\n\
        const char* const EVENT_NAMES[] = {{\"{}\"}};\n",
        design.clock_hz,
        sensor.address,
        sensor.shunt_microohms,
        design.events().join("\", \"")
    )
}

/// How a simulated board runs.
#[derive(Clone, Debug, Default)]
pub struct SimOptions {
    /// Drive the UART's pins bit by bit. Otherwise bytes are handed to the link whole.
    pub uart_pins: bool,
    /// Write each clock's traffic on the CPU's bus to this file, as `docs/architecture.md` describes.
    pub bus_trace: Option<PathBuf>,
}

/// What a simulated PHY is plugged into. `phy.h` says what travels on it.
#[derive(Clone, Copy)]
pub(super) struct Cable {
    pub socket: RawFd,
    pub megabits: u32,
    pub clock_hz: u64,
}

pub(super) fn stopped(ended: std::io::Result<ExitStatus>) -> FlowError {
    let how = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
    FlowError::Unsuitable(format!("the simulator stopped ({how}); start it again"))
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
        let (Some(cpu), Some(_), Some(uart)) = (&design.cpu, design.soc, design.uart) else {
            let name = &design.name;
            return Err(FlowError::Unsuitable(format!(
                "the design `{name}` has no CPU in the reference SoC to simulate; see docs/adding-a-cpu.md"
            )));
        };
        let hardware = elaborate(design, Target::Simulator, observe).await?;
        let hookup = hardware.cpu.as_ref().expect("a SoC has a CPU");
        // Verilator runs source faster than a netlist, but only Yosys can vouch for a user's names.
        let cpu_files = if cpu.kind == CpuKind::Custom {
            vec![("cpu.v".into(), yosys::flatten(design, &hardware, hookup, observe).await?.text.into())]
        } else {
            let files = cpu::sources(design, cpu, observe).await?.into_iter().filter(|(name, _)| name.ends_with(".v"));
            let files =
                files.enumerate().map(|(at, (_, text))| (format!("cpu{at}.v"), Self::without_public_marks(&text)));
            files
                .chain([("hookup.v".into(), hookup.verilog(Reach::Simulator).into())])
                .collect::<Vec<(String, Vec<u8>)>>()
        };
        let mut sources: Vec<(&str, Vec<u8>)> =
            hardware.files.iter().map(|file| (&*file.name, file.text.clone().into())).collect();
        sources.extend(cpu_files.iter().map(|(name, text)| (name.as_str(), text.clone())));
        sources.push(("board.cpp", Self::HARNESS.into()));
        let mut flags = vec!["-DSTATSMOD_FAST_RAM"];
        flags.extend(design.calls.iter().flat_map(|_| ["-CFLAGS", "-DSTATSMOD_CALLS"]));
        if let Some(ethernet) = design.ethernet {
            sources.push(("phy.h", include_str!("phy.h").into()));
            flags.extend(["-CFLAGS", if ethernet.phy == Phy::Mii { "-DSTATSMOD_MII" } else { "-DSTATSMOD_RGMII" }]);
        }
        if let Some(sensor) = design.sensor {
            sources.extend([
                ("sensor.h", include_str!("sensor.h").into()),
                ("sensor_setup.h", sensor_setup(design, sensor).into()),
            ]);
            flags.extend(["-CFLAGS", "-DSTATSMOD_SENSOR"]);
        }
        // The training run has no cable, so it would teach the compiler that the MAC is cold.
        let training = (cpu.kind == CpuKind::Vexriscv && design.ethernet.is_none()).then(training::input);
        let program = compile(hardware.top, &sources, &flags, training, observe).await?;
        Ok(Self { program, clocks_per_bit: uart.clocks_per_bit(design.clock_hz) })
    }

    /// A comment that marks a signal as public makes Verilator work its logic out three times a
    /// clock, in case the harness has written to it. Ours never does.
    pub fn without_public_marks(verilog: &[u8]) -> Vec<u8> {
        String::from_utf8_lossy(verilog).replace("/* verilator public */", "").into()
    }

    /// Starts it with the UART's bytes on `input` and `output`. It ends when `input` does.
    pub(crate) fn spawn(&self, options: &SimOptions, input: Stdio, output: Stdio) -> Result<Child, FlowError> {
        self.spawn_with_cable(options, None, input, output)
    }

    pub(super) fn spawn_with_cable(
        &self,
        options: &SimOptions,
        cable: Option<Cable>,
        input: Stdio,
        output: Stdio,
    ) -> Result<Child, FlowError> {
        let mut command = Command::new(&self.program);
        if let Some(Cable { socket, megabits, clock_hz }) = cable {
            command.arg("--cable").args([socket.to_string(), megabits.to_string(), clock_hz.to_string()]);
        }
        command.arg(if options.uart_pins { self.clocks_per_bit } else { 0 }.to_string()).args(&options.bus_trace);
        // In its own group it outlives Ctrl-C for long enough to give up its counts.
        command.stdin(input).stdout(output).process_group(0).kill_on_drop(true);
        command.spawn().map_err(while_trying(format!("start the simulator {}", self.program.display())))
    }
}
