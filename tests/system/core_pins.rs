//! The `statsmod` module in Verilator, driven at its pins through `tests/fixtures/core.cpp`.

use crate::rig::{Background, block_on, fixture};
use statsmod::{Description, Design, flow};
use statsmod_spec::registers::{command, core_reg, status};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub valid: bool,
    pub pc: u32,
    pub events: u64,
    pub halt: bool,
}

pub struct Access {
    /// How many samples the core had taken when it began and when it ended.
    pub between: (usize, usize),
    pub clocks: u64,
    pub value: u64,
}

pub struct CorePins {
    pub design: Description,
    /// Every sample that has been queued.
    pub samples: Vec<Sample>,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
    _process: Background,
}

impl CorePins {
    pub fn new(design: &str) -> Self {
        let design = Design::parse(design).unwrap();
        let verilog = statsmod_hdl::generate(&design, statsmod_hdl::Target::Board).files.remove(0).text;
        let sources = [("statsmod.v", verilog.into()), ("core.cpp", fixture("core.cpp").into())];
        let flags = ["-DSTATSMOD_POISON_COLLISIONS", "--x-initial", "unique", "--x-assign", "unique"];
        let program = block_on(flow::verilate("statsmod", &sources, &flags, &|_| {})).unwrap();
        let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (BufWriter::new(child.stdin.take().unwrap()), BufReader::new(child.stdout.take().unwrap()));
        let mut pins =
            Self { design: design.description(), samples: Vec::new(), input, output, _process: Background(child) };
        pins.reset();
        pins
    }

    pub fn queue(&mut self, samples: impl IntoIterator<Item = Sample>) {
        for sample in samples {
            let Sample { valid, pc, events, halt } = sample;
            writeln!(self.input, "s {} {pc:x} {events:x} {}", u8::from(valid), u8::from(halt)).unwrap();
            self.samples.push(sample);
        }
    }

    pub fn pass(&mut self, clocks: usize) {
        writeln!(self.input, "t {clocks:x}").unwrap();
    }

    pub fn access(&mut self, write: bool, address: u32, data: u32) -> Access {
        writeln!(self.input, "a {} {address:x} {data:x}", u8::from(write)).unwrap();
        self.input.flush().unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let numbers: Vec<u64> =
            line.split_whitespace().map(|number| u64::from_str_radix(number, 16).unwrap()).collect();
        assert!(numbers[2] <= 262, "{address:#x} took {} clocks", numbers[2]);
        Access { between: (numbers[0] as usize, numbers[1] as usize), clocks: numbers[2], value: numbers[3] }
    }

    pub fn read(&mut self, address: u32) -> u64 {
        self.access(false, address, 0).value
    }

    pub fn write(&mut self, address: u32, data: u32) {
        self.access(true, address, data);
    }

    /// Lets the queued samples run out.
    pub fn drain(&mut self) {
        let taken = self.access(false, core_reg::IDENTITY, 0).between.1;
        self.pass(self.samples.len() - taken + 4);
    }

    fn wait_while_busy(&mut self) {
        while self.read(core_reg::STATUS) & u64::from(status::BUSY) != 0 {
            self.pass(16);
        }
    }

    pub fn reset(&mut self) {
        writeln!(self.input, "r").unwrap();
        self.wait_while_busy();
    }

    pub fn command(&mut self, code: u32) {
        self.write(core_reg::COMMAND, code);
        if matches!(code, command::CLEAR | command::STOP) {
            self.wait_while_busy();
        }
    }
}
