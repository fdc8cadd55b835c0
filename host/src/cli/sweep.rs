//! `statsmod sweep`.

use crate::terminal::{Terminal, print};
use anyhow::{Context, Result, ensure};
use statsmod::files;
use statsmod::sweep::Sweep;
use std::path::PathBuf;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What to vary, in TOML
    file: PathBuf,
    /// The folder for each point's profile, sweep.csv and sweep.svg [default: the file's name, ending in .sweep]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let sweep = Sweep::read(&self.file)?;
        let folder = self.output.unwrap_or_else(|| self.file.with_extension("sweep"));
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let results = sweep.run(&folder, &|step| terminal.step(step), terminal.cancel()).await;
        terminal.settle();
        files::write(&folder.join("sweep.csv"), results.to_csv().as_bytes())?;
        files::write(&folder.join("sweep.svg"), results.to_svg().as_bytes())?;
        print(&match self.format {
            Format::Table => results.to_table(crate::report::layout(None, true)),
            Format::Csv => results.to_csv(),
        })?;
        terminal.say(&format!("The profiles, sweep.csv and the plot sweep.svg are in {}.", folder.display()));
        let (ended, all) = (results.outcomes.len(), sweep.points().len());
        ensure!(ended == all, "interrupted after {ended} of {all} points; run it again to go on");
        let failed = results.outcomes.iter().filter(|outcome| outcome.result.is_err()).count();
        ensure!(failed == 0, "{failed} of {all} points failed");
        Ok(())
    }
}
