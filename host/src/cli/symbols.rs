//! `statsmod symbols`.

use crate::terminal::print;
use anyhow::Result;
use statsmod::profile::Row;
use statsmod::program::{Function, Program};
use statsmod::report::printable;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Start, end, size and name
    Table,
    /// An object with a profile's `rows`, without counts
    Json,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// An ELF file
    file: PathBuf,
    /// What to print
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let program = Program::read(&self.file)?;
        let functions = program.require_functions()?;
        print(&match self.format {
            Format::Table => functions.iter().map(line).collect(),
            Format::Json => {
                let rows: Vec<Row> = functions.iter().map(Row::from).collect();
                serde_json::to_string_pretty(&std::collections::BTreeMap::from([("rows", rows)]))? + "\n"
            }
        })
    }
}

fn line(Function { name, range, .. }: &Function) -> String {
    format!("{}..{} {:>8}  {}\n", range.start, range.end, range.end.0 - range.start.0, printable(name))
}
