//! `statsmod serve`.

use crate::terminal::{Terminal, print};
use anyhow::{Context, Result};
use statsmod::daemon::{Config, Daemon, Tls};
use std::net::SocketAddr;
use std::path::PathBuf;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub struct Data {
    /// The folder for runs, uploads and tokens [default: statsmod, in the user's data folder]
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

impl Data {
    pub fn folder(self) -> Result<PathBuf> {
        self.data.or_else(|| Some(dirs::data_dir()?.join("statsmod"))).context("there is no home folder; give --data")
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The lab's file, which lists its boards [default: one simulated board]
    #[arg(long, value_name = "LAB.toml")]
    config: Option<PathBuf>,
    /// Any address but loopback needs TLS [default: the file's, or 127.0.0.1:7364]
    #[arg(long, value_name = "ADDR:PORT", value_parser = Config::address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    data: Data,
    /// The certificate chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// What the JSON log on standard error holds: off, error, warn, info, or debug for every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

impl Arguments {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let mut config = self.config.as_deref().map_or_else(|| Ok(Config::default()), Config::read)?;
        config.listen = self.listen.unwrap_or(config.listen);
        config.tls = self.tls_cert.zip(self.tls_key).map(|(certificate, key)| Tls { certificate, key }).or(config.tls);
        let log = tracing_subscriber::fmt::layer().json().flatten_event(true).with_writer(std::io::stderr);
        tracing_subscriber::registry().with(log).with(Targets::new().with_target("statsmod", self.log)).init();
        let (stop, daemon) = (terminal.cancel(), Daemon::bind(config, self.data.folder()?).await?);
        // A lab that is set up has its output in a journal, where no secret belongs.
        let is_set_up = self.config.is_some() && !daemon.store().tokens()?.is_empty();
        let login = if is_set_up { String::new() } else { format!("#token={}", daemon.store().add_start_token()?) };
        print(&format!("{}{login}\n", daemon.url()))?;
        Ok(daemon.serve(stop).await?)
    }
}
