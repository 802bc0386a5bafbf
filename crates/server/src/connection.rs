//! One connection, from its handshake to its end.

use std::{io, time::Duration};

use axum::{Router, http::Request};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    sync::watch,
    time,
};
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;

use crate::{
    gate::Client,
    problem::{self, Problem},
};

/// A connection's buffer, and so the longest head.
const BUFFER_BYTES: usize = 64 << 10;

pub struct Connection {
    pub router: Router,
    pub client: Client,
    pub timeout: Duration,
    pub stopping: watch::Receiver<()>,
}

impl Connection {
    pub async fn serve(mut self, stream: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<()> {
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
