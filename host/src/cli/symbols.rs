//! `statsmod symbols`.

use crate::input::Input;
use crate::terminal::{Terminal, print};
use anyhow::Result;
use statsmod::profile::Row;
use statsmod::program::Function;
use statsmod::report::printable;
use std::fmt::Write;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Start, end, size and name
    Table,
    /// An object with a profile's `rows`, without counts
    Json,
}

#[derive(clap::Args)]
#[command(mut_arg("program", |file| file.value_name("FILE").help("An ELF file, a linker's map or nm's output; or a program with --symbols")))]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// What to print
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl Arguments {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let functions = self.input.functions(terminal)?;
        print(&match self.format {
            Format::Table => functions.iter().fold(String::new(), add_line),
            Format::Json => {
                let rows: Vec<Row> = functions.iter().map(Row::from).collect();
                serde_json::to_string_pretty(&std::collections::BTreeMap::from([("rows", rows)]))? + "\n"
            }
        })
    }
}

fn add_line(mut text: String, Function { name, range, .. }: &Function) -> String {
    let _ = writeln!(text, "{}..{} {:>8}  {}", range.start, range.end, range.end.0 - range.start.0, printable(name));
    text
}
