//! `statsmod profile`.

use crate::board::Board;
use crate::input::Input;
use crate::report::Look;
use crate::terminal::{Terminal, print};
use anyhow::Result;
use statsmod::plan::Engine;
use statsmod::profile::Profile;
use statsmod::program::Program;
use statsmod::run::{self, Options, RunError};
use statsmod::{Cycles, files};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Save the profile here, as JSON
    #[arg(short, long, value_name = "PROFILE.json")]
    output: Option<PathBuf>,
    /// The events to count [default: all that are exact]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    events: Vec<String>,
    /// The metrics to work out. Only their events and --events are counted [default: all whose events are counted]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    metrics: Vec<String>,
    /// The functions to count, with * and ? as wildcards [default: all]
    #[arg(long, value_name = "A,B*", alias = "function")]
    functions: Vec<String>,
    /// Count a range of addresses, end excluded. Ranges may overlap
    #[arg(long, value_name = "[NAME=]START..END")]
    range: Vec<String>,
    /// Start counting with this instruction: a symbol or an address
    #[arg(long, value_name = "WHERE")]
    from: Option<String>,
    /// Stop counting before this instruction
    #[arg(long, value_name = "WHERE")]
    until: Option<String>,
    /// Stop once the CPU has run for this many clocks [default with no loader: one second's worth]
    #[arg(long, value_name = "N", value_parser = cycles, conflicts_with = "max_cycles")]
    cycles: Option<Cycles>,
    /// Fail if the program is still running after this many clocks
    #[arg(long, value_name = "N", value_parser = cycles, default_value_t = run::DEFAULT_MAX_CYCLES)]
    max_cycles: Cycles,
    /// Count only while this context runs
    #[arg(long, value_name = "N")]
    context: Option<u32>,
    /// The counters to use [default: the table, if the board has one]
    #[arg(long)]
    engine: Option<Engine>,
    /// What a row is
    #[arg(long, value_parser = ["function"], default_value = "function")]
    by: String,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    board: Board,
}

/// A whole number, which may be written as `5_000_000` or `5e6`.
fn cycles(text: &str) -> Result<Cycles, String> {
    let value = text.replace('_', "").parse::<f64>().ok();
    let value = value.filter(|value| value.fract() == 0.0 && (1.0..=run::MOST_CYCLES.0 as f64).contains(value));
    value.map(|value| Cycles(value as u64)).ok_or(format!("write a whole number from 1 to {}", run::MOST_CYCLES))
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let program = self.input.program_for(terminal, &self.board)?;
        if let Some(output) = &self.output {
            crate::report::refuse_to_overwrite(output, self.input.paths().chain(&self.board.design))?;
        }
        let locate = |place: &Option<String>| place.as_deref().map(|place| program.locate(place)).transpose();
        let options = Options {
            functions: program.select(&self.functions, &self.range)?,
            events: self.events,
            metrics: self.metrics,
            from: locate(&self.from)?,
            until: locate(&self.until)?,
            window: self.cycles,
            max_cycles: self.max_cycles,
            context: self.context,
            engine: self.engine,
        };
        measure(terminal, &self.board, &program, &options, self.output.as_deref(), &self.look).await.map(drop)
    }
}

/// Runs, saves and prints. A partial profile is saved and printed too, and is then an error.
pub async fn measure(
    terminal: &Terminal,
    board: &Board,
    program: &Program,
    options: &Options,
    output: Option<&Path>,
    look: &Look,
) -> Result<Profile> {
    output.map(files::check_writable).transpose()?;
    if board.is_simulated() {
        // A mistake should not cost the time of a build.
        let design = board.design()?;
        if design.soc.is_some() {
            run::prepare(&design.description(), program, options)?;
        }
    }
    let mut device = board.open(terminal).await?;
    let mut watcher = terminal.watch(program);
    let result =
        run::profile(&mut device, program, options, &mut |progress| watcher.show(progress), terminal.cancel()).await;
    drop(watcher);
    if !matches!(result, Err(RunError::Device(_))) {
        // The counts are safe, and an unreleased lease lapses by itself.
        let _ = device.close().await;
    }
    terminal.settle();
    let (profile, failure) = match result {
        Ok(profile) => (profile, None),
        Err(RunError::Partial(failure, profile)) => (*profile, Some(failure)),
        Err(error) => return Err(error.into()),
    };
    let saved = output.map(|path| profile.write(path)).transpose();
    print(&look.render(&profile, true))?;
    saved?;
    if !profile.overflowed.is_empty() {
        terminal
            .warn("counters overflowed, so the profile is not exact; raise core.counter_bits or count for less time");
    }
    failure.map_or(Ok(profile), |failure| Err(failure.into()))
}
