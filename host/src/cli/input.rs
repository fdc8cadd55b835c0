//! The arguments that name a program and its symbols.

use crate::board::Board;
use crate::terminal::Terminal;
use anyhow::Result;
use statsmod::program::{Function, Placement, Program, Source, Symbols, parse_address};
use statsmod_spec::description::Isa;
use statsmod_spec::{Address, Description};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Program")]
pub struct Input {
    /// An ELF file, a raw binary, S-records or Intel HEX
    pub program: PathBuf,
    /// Take symbols from this ELF file, linker's map or nm listing. Repeat it for other code, such as a ROM
    #[arg(long, value_name = "FILE")]
    pub symbols: Vec<PathBuf>,
    /// A raw binary's instruction set: rv32, rv64 or sparc [default: what its code shows]
    #[arg(long, value_parser = isa)]
    pub isa: Option<Isa>,
    /// Where a raw binary's first byte goes [default: from the symbols, or the start of RAM]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub load_address: Option<Address>,
    /// The first instruction: an address or a symbol [default: the file's own, or _start, or the first byte]
    #[arg(long, value_name = "WHERE")]
    pub entry: Option<String>,
    /// Load and start this ELF file, which in turn runs the program, such as a whole Linux system
    #[arg(long, value_name = "FILE")]
    pub boot: Option<PathBuf>,
    /// Also count the functions of the program's kernel: vmlinux, or System.map
    #[arg(long, value_name = "FILE")]
    pub kernel: Option<PathBuf>,
    /// Have hart N run this ELF file, in place of the program
    #[arg(long, value_name = "N=FILE", value_parser = of_hart, hide_short_help = true)]
    pub hart_program: Vec<(usize, PathBuf)>,
}

pub fn of_hart(text: &str) -> Result<(usize, PathBuf), &'static str> {
    let parts = text.split_once('=').and_then(|(hart, path)| Some((hart.trim().parse().ok()?, path.into())));
    parts.ok_or("write a hart's number, `=` and a file, such as 1=second.elf")
}

fn isa(text: &str) -> Result<Isa, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "rv32" => Ok(Isa::Rv32),
        "sparc" => Ok(Isa::Sparc),
        "rv64" => Ok(Isa::Rv64),
        _ => Err("write rv32, rv64 or sparc"),
    }
}

fn address(text: &str) -> Result<Address, &'static str> {
    parse_address(text).filter(|address| *address < Address::TOP).ok_or("write a number, such as 0x40000000")
}

impl Input {
    /// Reads the program, and shows its warnings.
    pub fn program(&self, terminal: &Terminal) -> Result<Program> {
        self.read(terminal, None)
    }

    /// As [`Input::program`], but the board's design supplies what a raw binary and its symbols leave open.
    pub fn program_for(&self, terminal: &Terminal, board: &Board) -> Result<Program> {
        let known = board.is_simulated() || board.design.is_some();
        self.read(terminal, known.then(|| board.design()).transpose()?.map(|design| design.description()))
    }

    /// The program's functions. A file of symbols will do in place of the program.
    pub fn functions(&self, terminal: &Terminal) -> Result<Vec<Function>> {
        if !self.symbols.is_empty() || self.kernel.is_some() {
            return Ok(self.program(terminal)?.require_functions()?.into());
        }
        let symbols = Symbols::read(&self.program)?;
        symbols.warnings().iter().for_each(|warning| terminal.warn(warning));
        Ok(symbols.into_functions())
    }

    /// `--entry`, unless that is a symbol.
    pub fn entry_address(&self) -> Option<Address> {
        self.entry.as_deref().filter(|text| !text.starts_with('_')).and_then(|text| address(text).ok())
    }

    /// The files that it reads, which no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.program)
            .chain(&self.symbols)
            .chain(&self.boot)
            .chain(&self.kernel)
            .chain(self.hart_program.iter().map(|(_, path)| path))
    }

    fn read(&self, terminal: &Terminal, board: Option<Description>) -> Result<Program> {
        let source = Source::read(&self.program)?;
        let symbols = self.symbols.iter().map(|path| Symbols::read(path)).collect::<Result<_, _>>()?;
        let placement =
            Placement { isa: self.isa, load_address: self.load_address, entry: self.entry_address(), board };
        let mut program = Program::assemble_all(&source, symbols, &placement)?;
        program = std::iter::once(&self.program).chain(&self.symbols).fold(program, |it, path| it.found_at(path));
        if let Some(symbol) = self.entry.as_ref().filter(|_| placement.entry.is_none()) {
            program = program.starting_at(symbol)?;
        }
        if let Some(system) = &self.boot {
            program = program.booted_by(Program::read(system)?);
        }
        if let Some(kernel) = &self.kernel {
            program = program.with_kernel(&Symbols::read(kernel)?)?;
        }
        for (hart, path) in &self.hart_program {
            program = program.with_hart(*hart, Program::read(path)?)?;
        }
        program.warnings().iter().for_each(|warning| terminal.warn(warning));
        Ok(program)
    }
}
