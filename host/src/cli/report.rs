//! `statsmod report`, and the flags that shape any report.

use crate::terminal::print;
use anyhow::{Result, bail};
use statsmod::files;
use statsmod::profile::Profile;
use statsmod::report::{self, Format, Layout};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Look {
    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// List functions in which nothing happened
    #[arg(long)]
    all: bool,
    /// List only the N hottest functions
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The table's width [default: $COLUMNS, the terminal's, or 120]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(30..))]
    width: Option<u16>,
}

impl Look {
    pub fn render(&self, profile: &Profile, to_stdout: bool) -> String {
        let terminal = console::Term::stdout().size_checked().filter(|_| to_stdout).map(|(_, columns)| columns);
        let width =
            self.width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).or(terminal).filter(|width| *width > 0);
        let layout = Layout {
            width: width.map_or(Layout::default().width, usize::from),
            colour: to_stdout && console::colors_enabled(),
            idle_rows: self.all,
            top: self.top,
        };
        report::render(profile, self.format, layout)
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A file from `statsmod profile -o`
    profile: PathBuf,
    /// Write here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    look: Look,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let text = self.look.render(&Profile::read(&self.profile)?, self.output.is_none());
        let Some(output) = &self.output else { return print(&text) };
        refuse_to_overwrite(output, [&self.profile])?;
        Ok(files::write(output, text.as_bytes())?)
    }
}

pub fn refuse_to_overwrite<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if let Ok(target) = output.canonicalize()
        && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        bail!("{} is an input, and would be lost; give the output another name", output.display());
    }
    Ok(())
}
