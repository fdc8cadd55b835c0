//! The arguments that name a program and its symbols.

use crate::terminal::Terminal;
use anyhow::Result;
use statsmod::program::Program;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Input {
    /// An ELF file
    program: PathBuf,
    /// Take symbols from this unstripped copy of the program
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
}

impl Input {
    /// Reads the program, and shows its warnings.
    pub fn program(&self, terminal: &Terminal) -> Result<Program> {
        let mut program = Program::read(&self.program)?;
        if let Some(symbols) = &self.symbols {
            program = program.with_symbols_of(Program::read(symbols)?)?;
        }
        program.warnings().iter().for_each(|warning| terminal.warn(warning));
        Ok(program)
    }

    /// The files that it reads, which no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.program).chain(&self.symbols)
    }
}
