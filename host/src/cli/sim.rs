//! `statsmod sim`.

use crate::terminal::Terminal;
use anyhow::Result;
use statsmod::flow::{self, Model, PtyBoard};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The design to simulate [default: the built-in sim.toml]
    #[arg(long)]
    design: Option<PathBuf>,
    /// Where to make the serial port
    #[arg(long, value_name = "PATH", default_value = "statsmod.pty")]
    pty: PathBuf,
    /// Write each clock's traffic on the CPU's bus to this file
    #[arg(long, value_name = "FILE")]
    bus_trace: Option<PathBuf>,
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let design = self.design.as_deref().map_or_else(|| Ok(flow::default_design()), flow::read_design)?;
        if let Some(trace) = &self.bus_trace {
            crate::report::refuse_to_overwrite(trace, &self.design)?;
        }
        let model = terminal.interruptible(Model::build(&design, &|step| terminal.step(step))).await?;
        let mut board = PtyBoard::start(&model, &self.pty, self.bus_trace)?;
        terminal.settle();
        terminal.say(&format!("The board is ready: use --device serial:{}. Ctrl-C stops it.", self.pty.display()));
        terminal.cancel().run_until_cancelled(board.serve()).await.map_or(Ok(()), |error| Err(error.into()))
    }
}
