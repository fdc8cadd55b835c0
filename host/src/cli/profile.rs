//! `statsmod profile`.

use crate::board::Board;
use crate::input::Input;
use crate::report::Look;
use crate::terminal::{Terminal, offer};
use crate::when::When;
use anyhow::Result;
use statsmod::plan::Engine;
use statsmod::profile::{By, Profile};
use statsmod::program::Program;
use statsmod::run::{Options, RunError};
use statsmod::{files, source};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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
    /// Also count for each call path
    #[arg(long)]
    calls: bool,
    /// Let events that do not fit the lanes take turns in one run, which gives estimates
    #[arg(long)]
    rotate: bool,
    /// Count in the program that the reference SoC is running already
    #[arg(long)]
    attach: bool,
    /// The counters to use [default: the table, if the board has one]
    #[arg(long)]
    engine: Option<Engine>,
    /// What a row is
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    by: By,
    /// Where to look for source files that have moved since the program was built
    #[arg(long, value_name = "DIR")]
    source_dir: Vec<PathBuf>,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    board: Board,
    #[command(flatten)]
    when: When,
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let program = self.input.program_for(terminal, &self.board)?;
        if let Some(output) = &self.output {
            crate::report::refuse_to_overwrite(output, self.input.paths().chain(&self.board.design))?;
        }
        let functions = program.select(&self.functions, &self.range)?;
        let Self { events, metrics, engine, calls, rotate, attach, .. } = self;
        let options = Options { events, metrics, engine, calls, rotate, attach, ..Options::for_functions(functions) };
        let options = self.when.apply(&program, options)?;
        let built = self.input.paths().filter_map(|path| path.metadata().ok()?.modified().ok()).max();
        let rows = Rows { by: self.by, source_folders: self.source_dir, built, calls_if_able: false };
        measure(terminal, &self.board, &program, &options, &rows, self.output.as_deref(), &self.look).await.map(drop)
    }
}

/// What a row is, and what is needed to show its source.
#[derive(Default)]
pub struct Rows {
    pub by: By,
    pub source_folders: Vec<PathBuf>,
    pub built: Option<SystemTime>,
    /// Follow calls if the board turns out to have that part.
    pub calls_if_able: bool,
}

/// Runs, saves and prints. A partial profile is saved and printed too, and is then an error.
pub async fn measure(
    terminal: &Terminal,
    board: &Board,
    program: &Program,
    options: &Options,
    rows: &Rows,
    output: Option<&Path>,
    look: &Look,
) -> Result<Profile> {
    output.map(files::check_writable).transpose()?;
    look.check(
        options.interval.is_some() || options.obeys_markers(),
        rows.by != By::Function,
        options.calls || rows.calls_if_able,
    )?;
    if board.is_simulated() {
        // A mistake should not cost the time of a build.
        let design = board.design()?;
        if design.soc.is_some() {
            source::prepare(&design.description(), program, options, rows.by)?;
        }
    }
    let mut device = board.open(terminal).await?;
    let with_calls = Options { calls: true, ..options.clone() };
    let is_able = rows.calls_if_able && source::prepare(device.description(), program, &with_calls, rows.by).is_ok();
    let options = if is_able { &with_calls } else { options };
    let mut watcher = terminal.watch(program);
    let result = source::profile(
        &mut device,
        program,
        options,
        rows.by,
        &mut |progress| watcher.show(progress),
        terminal.cancel(),
    )
    .await;
    drop(watcher);
    if !matches!(result, Err(RunError::Device(_))) {
        // The counts are safe, and an unreleased lease lapses by itself.
        let _ = device.close().await;
    }
    terminal.settle();
    let (mut profile, failure) = match result {
        Ok(profile) => (profile, None),
        Err(RunError::Partial(failure, profile)) => (*profile, Some(failure)),
        Err(error) => return Err(error.into()),
    };
    source::attach_text(&mut profile, &rows.source_folders, rows.built).iter().for_each(|it| terminal.warn(it));
    let saved = output.map(|path| profile.write(path)).transpose();
    offer(&look.render(&profile, true)?)?;
    saved?;
    if !profile.overflowed.is_empty() {
        terminal
            .warn("counters overflowed, so the profile is not exact; raise core.counter_bits or count for less time");
    }
    failure.map_or(Ok(profile), |failure| Err(failure.into()))
}
