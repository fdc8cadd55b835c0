//! The simulated board: the generated Verilog, compiled by Verilator and kept in the cache.

use super::{shape, training};
use crate::toolchain::sources::{Kind, SourceFile, Sources};
use crate::toolchain::{Observer, ToolError, remembered, verilator, while_trying, yosys};
use statsmod_hdl::{Reach, Target};
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, Phy, Sensor};
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use tokio::process::{Child, Command};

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

pub(super) fn stopped(ended: std::io::Result<ExitStatus>) -> ToolError {
    let how = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
    ToolError::Unsuitable(format!("the simulator stopped ({how}); start it again"))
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
    pub const HARNESS: &str = concat!(include_str!("pipes.h"), include_str!("board.cpp"));

    /// Builds `design` as one model, just as an FPGA would hold it, unless the cache has that.
    pub async fn build(design: &Design, observe: Observer<'_>) -> Result<Self, ToolError> {
        Self::of(design, false, observe).await
    }

    /// Builds `design` with its core apart from its CPU, unless the cache has that. It gives the same counts faster,
    /// and has several cores, so that one run serves for many passes.
    pub async fn split(design: &Design, observe: Observer<'_>) -> Result<Self, ToolError> {
        Self::of(design, true, observe).await
    }

    async fn of(design: &Design, is_split: bool, observe: Observer<'_>) -> Result<Self, ToolError> {
        let (Some(cpu), Some(_), Some(uart)) = (&design.cpu, design.soc, design.uart) else {
            let name = &design.name;
            return Err(ToolError::Unsuitable(format!(
                "the design `{name}` has no CPU in the reference SoC to simulate; see docs/adding-a-cpu.md"
            )));
        };
        let recipe = format!("{is_split} {:?}", Design { text: String::new(), path: PathBuf::new(), ..design.clone() });
        let sources = Sources::gather(design, cpu, observe).await?;
        let program =
            remembered(&recipe, &sources.named(), Self::compile(design, cpu, &sources, is_split, observe)).await?;
        Ok(Self { program, clocks_per_bit: uart.clocks_per_bit(design.clock_hz) })
    }

    async fn compile(
        design: &Design,
        cpu: &Cpu,
        own: &Sources,
        is_split: bool,
        observe: Observer<'_>,
    ) -> Result<PathBuf, ToolError> {
        let wiring = yosys::wiring(design, observe).await?;
        let hardware = if is_split {
            statsmod_hdl::generate_split(design, &wiring)
        } else {
            statsmod_hdl::generate_wired(design, &wiring, Target::Simulator)
        };
        let wrapper = hardware.cpu.as_ref().expect("a SoC has a CPU");
        let (mut flags, mut shelved) = (vec!["-DSTATSMOD_FAST_RAM"], Vec::new());
        let hookup = ("hookup.v".into(), wrapper.verilog(Reach::Simulator).into());
        // Verilator runs source faster than a netlist, but it may read a user's source or names otherwise than Yosys has.
        let cpu_files: Vec<(String, Vec<u8>)> = if !cpu.is_flattened() {
            let as_synthesised = |file: &SourceFile| (file.name.clone(), Self::without_simulator_code(&file.text));
            shelved.extend(own.of(&[Kind::Other]).map(as_synthesised));
            flags.extend(["-y", Sources::LIBRARY]);
            own.of(&[Kind::Verilog, Kind::SystemVerilog]).map(as_synthesised).chain([hookup]).collect()
        } else if cpu.kind == CpuKind::Custom || own.files.iter().any(|file| file.kind != Kind::Verilog) {
            vec![("cpu.v".into(), yosys::flatten(design, &hardware, wrapper, observe).await?.text.into())]
        } else {
            let unmarked = |file: &SourceFile| (file.name.clone(), Self::without_public_marks(file.text.as_bytes()));
            own.of(&[Kind::Verilog]).map(unmarked).chain([hookup]).collect()
        };
        let mut sources: Vec<(String, Vec<u8>)> =
            hardware.files.iter().map(|file| (file.name.clone(), file.text.clone().into())).chain(cpu_files).collect();
        sources.push(("board.cpp".into(), Self::HARNESS.into()));
        let (mut apart, description) = (Vec::new(), design.description());
        let fast_edges = format!("-DSTATSMOD_FAST_EDGES={}", description.retire_ports);
        if is_split {
            sources.extend(shape::headers(&description));
            flags.extend(["-CFLAGS", "-DSTATSMOD_SPLIT"]);
            apart.push(shape::cores(&hardware.files[0].text));
        } else if description.retire_ports > 1 {
            flags.extend(["-CFLAGS", &fast_edges]);
        } else if design.calls.is_some() && description.harts == 1 {
            flags.extend(["-CFLAGS", "-DSTATSMOD_CALLS"]);
        }
        if let Some(ethernet) = design.ethernet {
            sources.push(("phy.h".into(), include_str!("phy.h").into()));
            flags.extend(["-CFLAGS", if ethernet.phy == Phy::Mii { "-DSTATSMOD_MII" } else { "-DSTATSMOD_RGMII" }]);
        }
        if let Some(sensor) = design.sensor {
            sources.extend([
                ("sensor.h".into(), include_str!("sensor.h").into()),
                ("sensor_setup.h".into(), sensor_setup(design, sensor).into()),
            ]);
            flags.extend(["-CFLAGS", "-DSTATSMOD_SENSOR"]);
        }
        // The training run has no cable, so it would teach the compiler that the MAC is cold.
        let training = (cpu.kind == CpuKind::Vexriscv && design.ethernet.is_none())
            .then(|| training::input(design, if is_split && design.calls.is_some() { 2 } else { 1 }));
        verilator::Build { top: hardware.top, sources, shelved, flags, apart, training }.run(observe).await
    }

    /// A comment that marks a signal as public makes Verilator work its logic out three times a
    /// clock, in case the harness has written to it. Ours never does.
    pub fn without_public_marks(verilog: &[u8]) -> Vec<u8> {
        String::from_utf8_lossy(verilog).replace("/* verilator public */", "").into()
    }

    /// Synthesis passes over what stands between `translate_off` and `translate_on`, and Verilator does not.
    pub fn without_simulator_code(verilog: &str) -> Vec<u8> {
        let unsynthesised =
            regex::Regex::new(r"//\s*\w+\s+translate_off(?s:.*?)translate_on").expect("it is a constant");
        Self::without_public_marks(unsynthesised.replace_all(verilog, "").as_bytes())
    }

    /// Starts it with the UART's bytes on `input` and `output`. It ends when `input` does.
    pub(crate) fn spawn(&self, options: &SimOptions, input: Stdio, output: Stdio) -> Result<Child, ToolError> {
        self.spawn_with_cable(options, None, input, output)
    }

    pub(super) fn spawn_with_cable(
        &self,
        options: &SimOptions,
        cable: Option<Cable>,
        input: Stdio,
        output: Stdio,
    ) -> Result<Child, ToolError> {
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
