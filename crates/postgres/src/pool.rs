//! Connections.

use std::{
    ops::Deref,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use ridgetree_store::{Error, Result};
use tokio_postgres::{
    Config,
    config::{SslMode, TargetSessionAttrs},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Address, Credentials, connection::Connection};

/// For each host of an address, unless its URL says otherwise.
const HOST_PATIENCE: Duration = Duration::from_secs(3);

/// A host that has acknowledged nothing for this long is taken for lost, by the client and by the server.
const LOST_AFTER: Duration = Duration::from_secs(10);

/// Every query goes through an index. A plan is kept for as long as its connection, so one that was made for an empty
/// table must suit a billion rows.
const PLANNING: &str =
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off; SET max_parallel_workers_per_gather = 0";

/// Idle connections. It grows to one for each thread that uses it at once.
pub struct Pool {
    config: Config,
    tls: Option<MakeRustlsConnect>,
    setup: String,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub fn new(address: &Address, Credentials { password, tls }: Credentials) -> Self {
        let mut config = address.config.clone();
        config
            .ssl_mode(if tls.is_some() { SslMode::Require } else { SslMode::Disable })
            // A standby could lack a change that was acknowledged.
            .target_session_attrs(TargetSessionAttrs::ReadWrite)
            .connect_timeout(address.config.get_connect_timeout().copied().unwrap_or(HOST_PATIENCE))
            .tcp_user_timeout(LOST_AFTER)
            .keepalives_idle(LOST_AFTER / 2)
            .keepalives_interval(LOST_AFTER / 10)
            .application_name(address.config.get_application_name().unwrap_or("ridgetree"));
        if let Some(password) = password {
            config.password(password);
        }
        let (schema, lost_after) = (&address.schema, LOST_AFTER.as_millis());
        let setup = format!("SET search_path = \"{schema}\"; SET tcp_user_timeout = {lost_after}; {PLANNING}");
        Self { config, tls: tls.map(MakeRustlsConnect::new), setup, idle: Mutex::default() }
    }

    /// A connection, and what `first` gave on it. An idle one may have died with its server, so `first` may run again
    /// on a new one.
    pub fn lease<T>(&self, first: impl Fn(&Connection) -> Result<T>) -> Result<(Lease<'_>, T)> {
        let leased = |db| first(&db).map(|done| (Lease { pool: self, db: Some(db), undo_at_end: false }, done));
        let idle = self.idle().pop();
        match idle.map(leased) {
            Some(Err(Error::Unavailable(_))) => self.idle().clear(),
            Some(done) => return done,
            None => {}
        }
        let db = Connection::open(&self.config, self.tls.as_ref())?;
        db.run(&self.setup)?;
        leased(db)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection that goes back to its pool, unless it has failed.
pub struct Lease<'a> {
    pub pool: &'a Pool,
    db: Option<Connection>,
    /// Whether a transaction is open.
    pub undo_at_end: bool,
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db.as_ref().expect("it is taken only by drop")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let sound = |db: &Connection| !db.has_failed() && (!self.undo_at_end || db.run("ROLLBACK").is_ok());
        if let Some(db) = self.db.take().filter(sound) {
            self.pool.idle().push(db);
        }
    }
}
