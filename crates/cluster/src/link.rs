//! The connection to NATS.

use std::{sync::OnceLock, time::Duration};

use async_nats::{Client, ConnectOptions, ServerAddr};
use ridgetree::{Error, Result};
use ridgetree_postgres::{Encryption, is_loopback};
use rustls::ClientConfig;
use tokio::{
    runtime::{Builder, Runtime},
    sync::OnceCell,
};

use crate::environment::NATS;

/// A server that misses a few of these is taken for lost.
const PING_INTERVAL: Duration = Duration::from_secs(2);

/// The pause before each attempt to reconnect grows by a step, up to the longest.
const RECONNECT_STEP: Duration = Duration::from_millis(20);
const LONGEST_RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// It connects when it is first used, and again by itself whenever the connection is lost.
pub struct Link {
    servers: Vec<ServerAddr>,
    tls: Option<ClientConfig>,
    login: Login,
    runtime: OnceLock<Runtime>,
    client: OnceCell<Client>,
}

enum Login {
    None,
    Token(String),
    User(String, String),
}

impl Link {
    /// As the environment says. That need not name a server until the link is used.
    pub fn new() -> Result<Self> {
        let urls = NATS.text("URL")?.unwrap_or_default();
        if urls.contains('@') {
            return Err(NATS.refuse("URL", "give credentials in the variables for them, not in the URL"));
        }
        let server = |url: &str| url.parse::<ServerAddr>().ok().filter(|it| matches!(it.scheme(), "nats" | "tls"));
        let servers: Option<Vec<_>> =
            urls.split(',').map(str::trim).filter(|url| !url.is_empty()).map(server).collect();
        let servers = servers.ok_or_else(|| NATS.refuse("URL", "write tls://HOST:PORT, or several with commas"))?;
        let encryption = match NATS.text("TLS")?.as_deref() {
            _ if servers.iter().any(|server| server.scheme() == "tls") => Encryption::Required,
            Some("off") => Encryption::Declined,
            Some(_) => return Err(NATS.refuse("TLS", "it can only be off")),
            None if servers.iter().all(|server| is_loopback(server.host())) => Encryption::Optional,
            None => Encryption::Required,
        };
        let login = match (NATS.secret("TOKEN")?, NATS.text("USER")?, NATS.secret("PASSWORD")?) {
            (None, None, None) => Login::None,
            (Some(token), None, None) => Login::Token(token),
            (None, Some(user), Some(password)) => Login::User(user, password),
            _ => return Err(NATS.refuse("USER", "give a user and a password, or a token alone")),
        };
        Ok(Self { servers, tls: NATS.tls(encryption)?, login, runtime: OnceLock::new(), client: OnceCell::new() })
    }

    /// Refuses a link that has no server.
    pub fn require_server(&self) -> Result<(), &'static str> {
        if self.servers.is_empty() { Err("shards are reached through NATS: set RIDGETREE_NATS_URL") } else { Ok(()) }
    }

    /// Its one thread only moves bytes, so that it stays responsive however busy the others are.
    pub fn runtime(&self) -> &Runtime {
        self.runtime.get_or_init(|| {
            let built = Builder::new_multi_thread().worker_threads(1).thread_name("nats").enable_all().build();
            built.expect("a thread can be started")
        })
    }

    pub fn client(&self) -> Result<&Client> {
        self.require_server().map_err(|cause| Error::Unavailable(cause.into()))?;
        let connected =
            self.runtime().block_on(self.client.get_or_try_init(|| self.options().connect(&self.servers[..])));
        connected.map_err(|cause| Error::Unavailable(format!("NATS: {cause}")))
    }

    fn options(&self) -> ConnectOptions {
        let options = ConnectOptions::new().name("ridgetree").ping_interval(PING_INTERVAL).max_reconnects(None);
        let options = options.reconnect_delay_callback(|attempt| {
            RECONNECT_STEP.saturating_mul(attempt.saturating_sub(1) as u32).min(LONGEST_RECONNECT_PAUSE)
        });
        let options = match &self.login {
            Login::None => options,
            Login::Token(token) => options.token(token.clone()),
            Login::User(user, password) => options.user_and_password(user.clone(), password.clone()),
        };
        match &self.tls {
            Some(tls) => options.require_tls(true).tls_client_config(tls.clone()),
            // A server on this machine can tell of others, which would be reached in the clear.
            None => options.ignore_discovered_servers(),
        }
    }
}

impl Drop for Link {
    /// A plain drop of the runtime would panic in an asynchronous task, where a server may drop its gallery.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
