//! `statsmod profile --server`: the same run, on a daemon's board.

use crate::board::Board;
use crate::input::Input;
use crate::profile::Measured;
use crate::terminal::{Terminal, Watcher};
use anyhow::{Result, anyhow, ensure};
use statsmod::Address;
use statsmod::daemon::wire::{Run, RunId, Submission, WaveformFiles};
use statsmod::daemon::{Client, ClientError};
use statsmod::request::{Request, in_flags};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(100);
/// A queued run outlives a restart of the daemon, so its client waits this long for one.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(next_help_heading = "Daemon")]
pub struct Remote {
    /// Run on a board of `statsmod serve`. The token is $STATSMOD_TOKEN, or the one in a log-in URL
    #[arg(long, value_name = "URL", conflicts_with = "baud")]
    pub server: Option<String>,
    /// The daemon's name for the board [default: its first]
    #[arg(long = "board", value_name = "NAME", requires = "server")]
    board_name: Option<String>,
    /// What the lab's history calls the run
    #[arg(long = "name", value_name = "TEXT", requires = "server", hide_short_help = true)]
    run_name: Option<String>,
    /// Have the daemon load this into the FPGA first
    #[arg(long, value_name = "FILE", requires = "server")]
    bitfile: Option<PathBuf>,
    /// Send a source file too, for the web lab's annotated view
    #[arg(long, value_name = "FILE", requires = "server")]
    send_source: Vec<PathBuf>,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE", requires = "server")]
    server_ca: Option<PathBuf>,
}

impl Remote {
    /// The files that it reads, which no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.bitfile.iter().chain(&self.send_source).chain(&self.server_ca)
    }

    pub async fn measure(
        &self,
        terminal: &Terminal,
        server: &str,
        input: &Input,
        board: &Board,
        options: Request,
    ) -> Result<Measured> {
        if board.waveform().is_none() && (board.device.is_some() || board.design.is_some() || board.scope.is_some()) {
            let why =
                "with --server, --device, --design and --scope are only for a waveform; pick a board with --board\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, why).exit();
        }
        let client = Client::new(server, std::env::var("STATSMOD_TOKEN").ok().as_deref(), self.server_ca.as_deref())?;
        let is_high = input.load_address.is_some_and(|at| at >= Address::END);
        ensure!(!is_high, "a daemon takes --load-address only below 4 GiB; give it the ELF file");
        let request = terminal.interruptible(self.upload(&client, input, board, options)).await?;
        let queued = terminal
            .interruptible(client.submit(&request))
            .await
            .map_err(|error| anyhow!(in_flags(&error.to_string())))?;
        terminal.say(&format!("Run {} on `{}`: {}", queued.id, queued.board, client.page(queued.id)));
        let mut follower = Follower { client: &client, id: queued.id, console: 0, warnings: 0, waiting: None };
        let run = follower.until_the_end(terminal, terminal.watch(&queued.program)).await?;
        let failure = run.error.map(|error| anyhow!(in_flags(&error)));
        match (run.result, failure) {
            (None, Some(failure)) => Err(failure),
            (_, failure) => Ok((client.profile(run.id).await?, failure)),
        }
    }

    async fn upload(
        &self,
        client: &Client,
        input: &Input,
        board: &Board,
        options: Request,
    ) -> Result<Submission, ClientError> {
        let send = async |path: &Option<PathBuf>| match path {
            Some(path) => client.upload(path).await.map(|upload| Some(upload.id)),
            None => Ok(None),
        };
        let send_all = async |paths: &[PathBuf]| -> Result<Vec<String>, ClientError> {
            let mut ids = Vec::new();
            for path in paths {
                ids.push(client.upload(path).await?.id);
            }
            Ok(ids)
        };
        let symbols = send_all(&input.symbols).await?.join(",");
        let [load_address, entry] = [input.load_address, input.entry_address()].map(|at| at?.0.try_into().ok());
        let mut waveform = None;
        if let Some(file) = send(&board.waveform().cloned()).await? {
            let files = waveform.insert(WaveformFiles::default());
            (files.file, files.design, files.scope) = (file, send(&board.design).await?, board.scope.clone());
        }
        let mut hart_programs = BTreeMap::new();
        for (hart, path) in &input.hart_program {
            hart_programs.insert(*hart, client.upload(path).await?.id);
        }
        Ok(Submission {
            hart_programs,
            board: self.board_name.clone(),
            program: client.upload(&input.program).await?.id,
            symbols: Some(symbols).filter(|ids| !ids.is_empty()),
            boot: send(&input.boot).await?,
            kernel: send(&input.kernel).await?,
            bitfile: send(&self.bitfile).await?,
            waveform,
            sources: send_all(&self.send_source).await?,
            isa: input.isa,
            load_address,
            entry,
            entry_name: input.entry.clone().filter(|_| entry.is_none()),
            name: self.run_name.clone(),
            options,
        })
    }
}

/// Shows a run's news, each piece once.
struct Follower<'a> {
    client: &'a Client,
    id: RunId,
    console: usize,
    warnings: usize,
    waiting: Option<String>,
}

impl Follower<'_> {
    async fn until_the_end(&mut self, terminal: &Terminal, mut watcher: Watcher<'_>) -> Result<Run, ClientError> {
        let mut heard = Instant::now();
        loop {
            let is_cancelled = terminal.cancel().is_cancelled();
            match self.look(&mut watcher, is_cancelled).await {
                Ok(run) if run.state.has_ended() => return Ok(run),
                Ok(_) => heard = Instant::now(),
                Err(ClientError::Unreachable(..)) if !is_cancelled && heard.elapsed() < LONGEST_SILENCE => {
                    watcher.status("Waiting for the daemon to come back");
                }
                Err(error) => return Err(error),
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn look(&mut self, watcher: &mut Watcher<'_>, cancel: bool) -> Result<Run, ClientError> {
        let run = if cancel { self.client.cancel(self.id).await? } else { self.client.run(self.id).await? };
        let printed = self.client.console(self.id, self.console).await?;
        self.console += printed.len();
        watcher.console(&printed);
        run.warnings.iter().skip(self.warnings).for_each(|warning| watcher.warn(warning));
        self.warnings = self.warnings.max(run.warnings.len());
        if let Some(why) = run.waiting.as_ref().filter(|_| run.waiting != self.waiting) {
            watcher.say(&format!("Waiting for `{}`: {why}", run.board));
        }
        self.waiting.clone_from(&run.waiting);
        match (&run.progress, run.position) {
            (Some(progress), _) if progress.place.is_empty() => watcher.status(&progress.step),
            (Some(progress), _) => {
                watcher.pass(progress.pass, progress.passes);
                watcher.running(progress.cycles, &progress.place);
            }
            (None, Some(ahead)) => watcher.status(&format!("Queued, with {ahead} ahead")),
            (None, None) => {}
        }
        Ok(run)
    }
}
