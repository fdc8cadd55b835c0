//! Shares a lab's boards with a team, over HTTP.
//!
//! The [`Store`] is the only truth about runs: a run is acknowledged once it is there, and each
//! board's thread takes its work from there. So a daemon that is killed loses only the run in hand.
//!
//! A [`Submission`](wire::Submission) names uploads by their hashes and boards by their names. Every
//! path, command and design comes from the [`Config`], which only the machine's owner writes.

mod api;
mod client;
mod command;
mod config;
mod job;
mod lab;
mod pages;
mod ports;
mod rejection;
mod store;
pub mod wire;
mod worker;

pub use client::{Client, ClientError};
pub use config::{BoardConfig, Config, Limits, Tls};
pub use store::{Store, StoreError, Token};

use crate::files::FileError;
use crate::toolchain::ToolError;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use hyper_util::rt::TokioTimer;
use lab::Lab;
use statsmod_spec::design::DesignError;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// A client is dropped if it stands still for this long, in the middle of its request or of our answer.
const PATIENCE: Duration = Duration::from_secs(30);

/// Why the daemon cannot start, or has stopped.
#[derive(Debug, thiserror::Error)]
pub enum DaemonError {
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A board's design file is wrong.
    #[error(transparent)]
    Flow(#[from] ToolError),
    /// The lab's file is wrong.
    #[error("{}, {}", .0.display(), .1)]
    Config(PathBuf, DesignError),
    /// The data folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Tokens would cross a network in the clear.
    #[error(
        "{0} is not a loopback address, so it needs TLS; give --tls-cert and --tls-key, or [tls] in the lab's file"
    )]
    NeedsTls(SocketAddr),
    /// The certificate or its key is unusable.
    #[error("cannot use the certificate {} with the key {}: {}; give both as PEM files", .0.certificate.display(), .0.key.display(), .1)]
    Tls(Tls, std::io::Error),
    /// The socket failed.
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, std::io::Error),
}

/// A daemon that holds its socket and its data, and is ready to serve.
pub struct Daemon {
    lab: Arc<Lab>,
    listener: TcpListener,
    address: SocketAddr,
    tls: Option<RustlsConfig>,
}

impl Daemon {
    /// Takes the socket and the folder `data`, and marks the runs that an earlier daemon left unfinished.
    pub async fn bind(config: Config, data: PathBuf) -> Result<Self, DaemonError> {
        let tls = match config.tls.clone() {
            Some(tls) => {
                let read = RustlsConfig::from_pem_file(&tls.certificate, &tls.key).await;
                Some(read.map_err(|error| DaemonError::Tls(tls, error))?)
            }
            None if config.listen.ip().to_canonical().is_loopback() => None,
            None => return Err(DaemonError::NeedsTls(config.listen)),
        };
        let bound = TcpListener::bind(config.listen).and_then(|listener| {
            listener.set_nonblocking(true)?;
            socket2::SockRef::from(&listener).set_tcp_user_timeout(Some(PATIENCE))?;
            Ok((listener.local_addr()?, listener))
        });
        let (address, listener) = bound.map_err(|error| DaemonError::Listen(config.listen, error))?;
        Ok(Self { lab: Arc::new(Lab::new(config, Store::own(data)?)), listener, address, tls })
    }

    /// Where a browser on this machine finds it.
    pub fn url(&self) -> String {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        match self.address {
            any if any.ip().is_unspecified() => format!("{scheme}://localhost:{}/", any.port()),
            address => format!("{scheme}://{address}/"),
        }
    }

    /// Its runs, uploads and tokens.
    pub fn store(&self) -> &Store {
        &self.lab.store
    }

    /// Serves until `stop` is cancelled. Runs in hand then end as interrupted, with their counts so far.
    pub async fn serve(self, stop: &CancellationToken) -> Result<(), DaemonError> {
        tracing::info!(url = self.url(), "listening");
        let Self { lab, listener, address, tls } = self;
        let stop = stop.child_token();
        let _on_drop = stop.clone().drop_guard();
        let workers: Vec<_> = lab.workers.iter().map(|worker| worker.start(lab.clone(), stop.clone())).collect();
        let routes = api::routes(lab).into_make_service_with_connect_info::<SocketAddr>();
        let listen = async {
            let mut server = axum_server::from_tcp(listener)?.first_request_timeout(PATIENCE);
            server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10);
            match tls {
                Some(tls) => server.acceptor(RustlsAcceptor::new(tls)).serve(routes).await,
                None => server.serve(routes).await,
            }
        };
        let ended = stop.run_until_cancelled(listen).await;
        stop.cancel();
        for worker in workers {
            let _ = worker.await;
        }
        tracing::info!("stopped");
        ended.unwrap_or(Ok(())).map_err(|error| DaemonError::Listen(address, error))
    }
}
