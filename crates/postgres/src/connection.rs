//! One connection, driven by the thread that uses it.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    iter,
    time::{Duration, Instant},
};

use futures_util::future::try_join;
use ridgetree_store::{Error, Result};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{
    Client, Config, NoTls, Statement,
    error::SqlState,
    types::{FromSql, ToSql},
};
use tokio_postgres_rustls::MakeRustlsConnect;

/// A server that takes longer over one statement is given up. Nearly all read a few pages through an index.
const PATIENCE: Duration = Duration::from_secs(45);

/// For reaching the primary among all the hosts of an address.
const CONNECT_PATIENCE: Duration = Duration::from_secs(15);

pub type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

pub struct Connection {
    client: Client,
    /// Taken only by drop.
    runtime: Option<Runtime>,
    statements: RefCell<HashMap<&'static str, Statement>>,
    /// After any failure it is used no more: the server would take a later `COMMIT` for a `ROLLBACK`, with no error.
    failed: Cell<bool>,
    last_used: Cell<Instant>,
}

impl Connection {
    pub fn open(config: &Config, tls: Option<&MakeRustlsConnect>) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let connect = async {
            match tls {
                Some(tls) => config.connect(tls.clone()).await.map(|(client, io)| (client, tokio::spawn(io))),
                None => config.connect(NoTls).await.map(|(client, io)| (client, tokio::spawn(io))),
            }
        };
        let (client, _) = within(&runtime, CONNECT_PATIENCE, connect)?;
        let last_used = Cell::new(Instant::now());
        Ok(Self { client, runtime: Some(runtime), statements: RefCell::default(), failed: Cell::new(false), last_used })
    }

    pub fn has_failed(&self) -> bool {
        self.failed.get()
    }

    pub fn idle_time(&self) -> Duration {
        self.last_used.get().elapsed()
    }

    /// Runs statements that have no parameters.
    pub fn run(&self, sql: &str) -> Result<()> {
        self.wait(PATIENCE, self.client.batch_execute(sql))
    }

    pub fn all(&self, sql: &'static str, params: Params) -> Result<Vec<Row>> {
        self.all_within(PATIENCE, sql, params)
    }

    pub fn all_within(&self, patience: Duration, sql: &'static str, params: Params) -> Result<Vec<Row>> {
        let statement = self.prepared(sql)?;
        Ok(self.wait(patience, self.client.query(&statement, params))?.into_iter().map(Row).collect())
    }

    pub fn one(&self, sql: &'static str, params: Params) -> Result<Row> {
        self.all(sql, params)?.pop().ok_or_else(malformed)
    }

    /// Runs `first` and then a query for one row, in one round trip.
    pub fn one_after(&self, first: &str, sql: &'static str) -> Result<Row> {
        let statement = self.prepared(sql)?;
        // Requests are sent in the order in which they are first polled.
        let both = try_join(self.client.batch_execute(first), self.client.query(&statement, &[]));
        self.wait(PATIENCE, both)?.1.pop().map(Row).ok_or_else(malformed)
    }

    fn prepared(&self, sql: &'static str) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.wait(PATIENCE, self.client.prepare(sql))?;
        self.statements.borrow_mut().insert(sql, statement.clone());
        Ok(statement)
    }

    fn wait<T>(&self, patience: Duration, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        let runtime = self.runtime.as_ref().filter(|_| !self.failed.get());
        let runtime = runtime.ok_or_else(|| Error::Unavailable("its connection has failed".into()))?;
        let done = within(runtime, patience, work);
        self.failed.set(done.is_err());
        self.last_used.set(Instant::now());
        done
    }
}

impl Drop for Connection {
    /// A plain drop of the runtime would panic in an asynchronous task, where a server may drop its gallery.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn within<T>(
    runtime: &Runtime,
    patience: Duration,
    work: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    match runtime.block_on(async { tokio::time::timeout(patience, work).await }) {
        Ok(done) => done.map_err(classify),
        Err(_) => Err(Error::Unavailable(format!("PostgreSQL gave no answer in {} seconds", patience.as_secs()))),
    }
}

fn classify(error: tokio_postgres::Error) -> Error {
    let Some(refusal) = error.as_db_error() else {
        return Error::Unavailable(format!("PostgreSQL: {}", causes(&error)));
    };
    // Its detail is left out, since that can quote a row.
    let (code, message) = (refusal.code(), format!("PostgreSQL: {}", refusal.message()));
    match *code {
        SqlState::LOCK_NOT_AVAILABLE => Error::Busy,
        SqlState::READ_ONLY_SQL_TRANSACTION => Error::ReadOnly,
        SqlState::DATA_CORRUPTED | SqlState::INDEX_CORRUPTED => Error::Damaged(message),
        SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT | SqlState::TOO_MANY_CONNECTIONS => Error::Unavailable(message),
        // The classes of a lost connection, and of a server that is starting or stopping.
        _ if ["08", "57"].iter().any(|class| code.code().starts_with(class)) => Error::Unavailable(message),
        _ => Error::Backend(message.into()),
    }
}

/// An error's message, followed by those of its causes.
pub fn causes(error: &dyn std::error::Error) -> String {
    iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn malformed() -> Error {
    Error::Damaged("a record is missing or malformed".into())
}

/// A row whose columns give an error, not a panic, if they are not as expected.
pub struct Row(tokio_postgres::Row);

impl Row {
    pub fn get<'a, T: FromSql<'a>>(&'a self, column: usize) -> Result<T> {
        self.0.try_get(column).map_err(|_| malformed())
    }

    pub fn number(&self, column: usize) -> Result<u64> {
        self.get::<i64>(column)?.try_into().map_err(|_| malformed())
    }

    /// Whether a column holds this checksum.
    pub fn has(&self, column: usize, checksum: u32) -> bool {
        self.number(column).is_ok_and(|found| found == u64::from(checksum))
    }
}

/// A number as the server takes it. No id reaches the largest, so that stands for any above it.
pub fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
