//! `statsmod top`.

use crate::board::Board;
use crate::input::Input;
use crate::terminal::{Terminal, print};
use anyhow::Result;
use statsmod::Cycles;
use statsmod::report::{self, Layout};
use statsmod::run::{Live, Options};
use std::time::Duration;

/// The lines of a frame that are not functions.
const TRIMMINGS: usize = 13;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The events to count [default: all that are exact]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    events: Vec<String>,
    /// The functions to count, with * and ? as wildcards [default: all]
    #[arg(long, value_name = "A,B*")]
    functions: Vec<String>,
    /// The clocks in each frame [default: as many as take about a second]
    #[arg(long, value_name = "N", value_parser = crate::when::cycles)]
    cycles: Option<Cycles>,
    /// Stop after this many frames
    #[arg(short = 'n', long, value_name = "N")]
    frames: Option<usize>,
    /// Watch the program that the reference SoC is running already
    #[arg(long)]
    attach: bool,
    /// Count only while this context runs
    #[arg(long, value_name = "N")]
    context: Option<u32>,
    #[command(flatten)]
    board: Board,
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let program = self.input.program_for(terminal, &self.board)?;
        let functions = program.select(&self.functions, &[])?;
        let Self { events, cycles: window, attach, context, .. } = self;
        let options = Options { events, window, attach, context, ..Options::for_functions(functions) };
        let mut device = self.board.open(terminal).await?;
        let watched = async {
            let mut live = Live::start(&mut device, &program, &options, Duration::from_secs(1)).await?;
            terminal.settle();
            for _ in 0..self.frames.unwrap_or(usize::MAX) {
                let Some(profile) = live.next(&mut device, &program, terminal.cancel()).await? else {
                    if !terminal.cancel().is_cancelled() {
                        terminal.say("The program has exited.");
                    }
                    break;
                };
                let screen = console::Term::stdout();
                let size = screen.size_checked();
                let rows = size.map_or(TRIMMINGS + 20, |(rows, _)| rows.into());
                let top = Some(rows.saturating_sub(TRIMMINGS).max(1));
                let layout = Layout { top, ..crate::report::layout(None, true) };
                let frame = report::frame(&profile, layout);
                if size.is_some() {
                    screen.clear_screen()?;
                }
                if !crate::terminal::offer(frame.as_bytes())? {
                    break;
                }
                print(if size.is_some() { "" } else { "\n" })?;
            }
            anyhow::Ok(())
        };
        let result = watched.await;
        if result.is_ok() {
            device.close().await?;
        }
        result
    }
}
