//! A gallery over HTTP, with its web page.
//!
//! The `listener` accepts connections, and `browsers` turns away what another site's page sends. A request under `/v1` then
//! passes the `gate`, which gives it a place in the queue, checks its token, reads its body and audits its end. What
//! comes through is a `Call`. The `routes` turn each call into one of the library's, on a blocking thread.
//!
//! A server keeps nothing that another server of the same gallery would need.

mod app;
mod audit;
mod body;
mod browsers;
mod call;
mod committer;
mod config;
mod connection;
mod dedup_job;
mod form;
mod gate;
mod lane;
mod listener;
mod metrics;
mod openapi;
mod page;
mod problem;
mod routes;
mod signals;
mod tls;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc};

use app::App;
pub use config::{Config, Limits, Sample, Transport};
use listener::Listener;
use ridgetree::Gallery;
use tokio::runtime::{self, Runtime};

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "other machines can reach {0}, so prints and tokens need TLS: give --tls-cert and --tls-key, or --behind-proxy if a proxy provides it"
    )]
    Exposed(SocketAddr),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("{path:?} cannot be used for TLS: {cause}")]
    Tls { path: PathBuf, cause: String },
    #[error("the audit log {path:?} cannot be written: {cause}")]
    Audit { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    System(#[from] io::Error),
}

/// A server that has its address, and answers once it is [run](Server::run).
pub struct Server {
    listener: Listener,
    runtime: Runtime,
    config: Config,
}

impl Server {
    /// Checks the settings and takes the address. From here on, SIGINT and SIGTERM ask for a graceful stop.
    pub fn bind(config: Config) -> Result<Self, Error> {
        // Moving bytes is a small part of the work.
        let threads = config.threads.div_ceil(4);
        let runtime = runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
        let listener = runtime.block_on(async { Listener::bind(&config) })?;
        audit::prepare(&config.audit_log).map_err(|cause| Error::Audit { path: config.audit_log.clone(), cause })?;
        Ok(Self { listener, runtime, config })
    }

    /// Where a client on this machine reaches it.
    pub fn url(&self) -> String {
        self.listener.url()
    }

    /// Answers until a signal comes, and then finishes the requests under way. A second signal ends the wait.
    /// `gallery_name` stands for the gallery in the audit log.
    pub fn run(self, gallery: &Arc<Gallery>, gallery_name: String) {
        let Self { listener, runtime, config } = self;
        let app = Arc::new(App::new(gallery.clone(), gallery_name, config));
        let patience = runtime.block_on(listener.serve(app));
        runtime.shutdown_timeout(patience);
    }
}

/// Tells the operator of a fault. No request's content goes here.
fn log(message: impl std::fmt::Display) {
    use io::Write;
    let _ = writeln!(io::stderr(), "ridgetree: {}", message.to_string().replace(char::is_control, " "));
}
