//! Accepting connections, and ending them.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    sync::Arc,
    time::Duration,
};

use axum::{Router, http::Request};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
    signal,
    sync::{Semaphore, watch},
    time::{self, Instant},
};
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;

use crate::{
    Config, Error, Transport,
    app::App,
    gate::Client,
    log,
    problem::{self, Problem},
};

/// Further ones wait in the system's backlog, which is as long again.
const MAX_CONNECTIONS: u32 = 4096;

/// Descriptors that connections may never take from the gallery and the audit log.
const RESERVED_FILES: u32 = 512;

/// A connection's buffer, and so the longest head.
const BUFFER_BYTES: usize = 64 << 10;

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
            Transport::Tls { certificate, key } => Some(acceptor(certificate, key)?),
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

fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, Error> {
    let fault = |path: &Path, cause: &dyn ToString| Error::Tls { path: path.to_owned(), cause: cause.to_string() };
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.map_err(|cause| fault(certificate, &cause))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| fault(key, &cause))?;
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it builds with a C compiler alone")]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    Ok(Arc::new(config.map_err(|cause| fault(certificate, &cause))?).into())
}

struct Connection {
    router: Router,
    client: Client,
    timeout: Duration,
    stopping: watch::Receiver<()>,
}

impl Connection {
    async fn serve(mut self, stream: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<()> {
        stream.set_nodelay(true)?;
        // A client that never reads its answer would hold it in memory.
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(self.timeout));
        let stream = Box::pin(stream);
        let Some(tls) = tls else { return self.speak_http(stream).await };
        let stream = tokio::select! {
            stream = time::timeout(self.timeout, tls.accept(stream)) => stream??,
            _ = self.stopping.changed() => return Ok(()),
        };
        self.speak_http(stream).await
    }

    async fn speak_http(mut self, mut stream: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
        let router = TowerToHyperService::new(self.router);
        let service = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(self.client);
            router.call(request)
        });
        let mut connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.timeout)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(&mut stream), service);
        let ended = tokio::select! {
            ended = &mut connection => ended,
            _ = self.stopping.changed() => {
                std::pin::Pin::new(&mut connection).graceful_shutdown();
                (&mut connection).await
            }
        };
        drop(connection);
        // hyper gives up on a late head without a word.
        if ended.is_err_and(|error| error.is_timeout()) {
            let late = Problem::too_slow(format_args!("no request arrived within {:?}", self.timeout));
            let (body, media_type) = (serde_json::to_string(&late)?, problem::MEDIA_TYPE);
            let head = format!("HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-type: {media_type}");
            stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
            stream.shutdown().await?;
        }
        Ok(())
    }
}

/// The requests to stop: Ctrl-C, and a service manager's.
#[cfg(unix)]
struct Signals(signal::unix::Signal, signal::unix::Signal);

#[cfg(windows)]
struct Signals(signal::windows::CtrlC, signal::windows::CtrlClose);

impl Signals {
    #[cfg(unix)]
    fn new() -> io::Result<Self> {
        use signal::unix::{SignalKind, signal};
        Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    #[cfg(windows)]
    fn new() -> io::Result<Self> {
        Ok(Self(signal::windows::ctrl_c()?, signal::windows::ctrl_close()?))
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
