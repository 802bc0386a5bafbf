//! Accepting connections until a stop.

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use tokio::{
    net::{TcpListener, TcpSocket},
    sync::{Semaphore, watch},
    time::{self, Instant},
};
use tokio_rustls::TlsAcceptor;

use crate::{Config, Error, Transport, app::App, connection::Connection, gate::Client, log, signals::Signals, tls};

/// Further ones wait in the system's backlog, which is as long again.
const MAX_CONNECTIONS: u32 = 4096;

/// Descriptors that connections may never take from the gallery and the audit log.
const RESERVED_FILES: u32 = 512;

/// A failed accept usually means that the system is short of something.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
    signals: Signals,
}

impl Listener {
    pub fn bind(config: &Config) -> Result<Self, Error> {
        let address = config.listen;
        let tls = match &config.transport {
            Transport::Loopback if !address.ip().to_canonical().is_loopback() => return Err(Error::Exposed(address)),
            Transport::Loopback | Transport::Proxy => None,
            Transport::Tls { certificate, key } => Some(tls::acceptor(certificate, key)?),
        };
        let listen = || {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // On Unix this only lets a restart have the port at once; on Windows it would let others share it.
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            socket.listen(MAX_CONNECTIONS)
        };
        let socket = listen().map_err(|cause| Error::Listen { address, cause })?;
        Ok(Self { address: socket.local_addr()?, socket, tls, signals: Signals::new()? })
    }

    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("{}://{address}", if self.tls.is_some() { "https" } else { "http" })
    }

    /// Returns after a stop, with the time that is left for background work to end in.
    pub async fn serve(self, app: Arc<App>) -> Duration {
        let Self { socket, tls, mut signals, .. } = self;
        let (router, limits) = (app.router(), app.config.limits);
        let (places, (stop, stopping)) = (Arc::new(Semaphore::new(most_connections())), watch::channel(()));
        loop {
            let accept = async { (places.clone().acquire_owned().await, socket.accept().await) };
            let (place, accepted) = tokio::select! {
                () = signals.next() => break,
                accepted = accept => accepted,
            };
            match accepted {
                Ok((stream, peer)) => {
                    let (client, stopping) = (Client(peer.ip().to_canonical()), stopping.clone());
                    let connection = Connection { router: router.clone(), client, timeout: limits.timeout, stopping };
                    let (tls, open) = (tls.clone(), app.metrics.connections.clone());
                    tokio::spawn(async move {
                        open.inc();
                        let _ = connection.serve(stream, tls).await;
                        open.dec();
                        drop(place);
                    });
                }
                Err(cause) => {
                    log(format_args!("cannot accept a connection: {cause}"));
                    time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
        drop((socket, stopping));
        stop.send_replace(());
        app.dedup.stop();
        // A request may use the time limit once for its body and once for its turn.
        let deadline = Instant::now() + 2 * limits.timeout;
        let drained = async {
            stop.closed().await;
            let _ = app.queue.acquire_many(limits.queue.into()).await;
        };
        tokio::select! {
            _ = time::timeout_at(deadline, drained) => deadline.duration_since(Instant::now()),
            () = signals.next() => Duration::ZERO,
        }
    }
}

fn most_connections() -> usize {
    let wanted = u64::from(MAX_CONNECTIONS + RESERVED_FILES);
    let files = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted).min(wanted);
    files.saturating_sub(RESERVED_FILES.into()).max(files / 4) as usize
}
