//! A gallery's [`Store`] in PostgreSQL: one schema, laid out in `schema.sql`.
//!
//! A snapshot is a read-only transaction at `REPEATABLE READ`. A writer locks the one row of the table `gallery`, and
//! numbers its changes on from the last commit. Round trips are what costs, so a session reads ahead into a cache of
//! its own, and holds new rows back until it next needs the server.
//!
//! Every call blocks. As with any blocking client, it must not be made from an asynchronous task.

mod address;
mod cache;
mod connection;
mod pool;
mod read;
mod session;
mod write;

use std::path::Path;

pub use address::{Address, Encryption, is_loopback};
use pool::Pool;
use ridgetree_store::{Error, Result, SharedSnapshot, SharedStore, Snapshot, SqliteStore, State, Store, Transaction};
use session::Session;

/// How to prove who each side is.
#[derive(Default)]
pub struct Credentials {
    /// The user's password.
    pub password: Option<String>,
    /// With this, a server that does not offer TLS is refused.
    pub tls: Option<rustls::ClientConfig>,
}

/// What a schema holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Nothing, or it does not exist.
    Nothing,
    /// A store.
    Store,
    /// Other tables.
    Other,
}

/// A [`SharedStore`] in PostgreSQL. It has a connection for each thread that uses it at once, and replaces those that
/// break.
pub struct PostgresStore {
    pool: Pool,
    schema: String,
}

impl PostgresStore {
    /// The version of the layout.
    pub const FORMAT: u32 = 1;

    /// It connects when it is first used.
    pub fn new(address: &Address, credentials: Credentials) -> Self {
        Self { pool: Pool::new(address, credentials), schema: address.schema.clone() }
    }

    /// What is at the address.
    pub fn content(&self) -> Result<Content> {
        self.pool.lease(|db| self.look(db)).map(|(_, content)| content)
    }

    /// Makes an empty store, unless the schema holds anything. It appears whole or not at all.
    pub fn create(&self) -> Result<()> {
        // Makers take turns. The key's first half is "RTDB".
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1381254210, 0)";
        let (mut db, ()) = self.pool.lease(|db| db.run(begin))?;
        db.undo_at_end = true;
        if self.look(&db)? != Content::Nothing {
            return Ok(());
        }
        let sql = "SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII'), current_schema() IS NULL";
        let facts = db.one(sql, &[])?;
        if !facts.get::<bool>(0)? {
            return Err(Error::Backend("the database's encoding cannot hold every name: make it with UTF8".into()));
        } else if facts.get(1)? {
            db.run(&format!("CREATE SCHEMA \"{}\"", self.schema))?;
        }
        db.run(include_str!("schema.sql"))?;
        write::record_commit(&db, State::default())?;
        db.run("COMMIT")?;
        db.undo_at_end = false;
        Ok(())
    }

    fn look(&self, db: &connection::Connection) -> Result<Content> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE relname = 'gallery_has_one_row')
            FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1";
        let counts = db.one(sql, &[&self.schema])?;
        Ok(match [counts.number(0)?, counts.number(1)?] {
            [0, _] => Content::Nothing,
            [_, 0] => Content::Other,
            _ => Content::Store,
        })
    }
}

impl Store for PostgresStore {
    fn read(&self) -> Result<Box<dyn Snapshot + '_>> {
        Ok(Box::new(Session::read(&self.pool)?))
    }

    fn scan(&self) -> Result<Box<dyn Snapshot + '_>> {
        self.read()
    }

    fn write(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(Session::write(&self.pool)?))
    }

    /// The server's dead rows, log and backups are out of a client's reach, so it never says that they are clear.
    fn wipe(&self) -> Result<bool> {
        Ok(false)
    }

    /// The server's own vacuum uses the space again.
    fn compact(&self) -> Result<()> {
        Ok(())
    }

    fn backup(&self, path: &Path) -> Result<bool> {
        let session = Session::read(&self.pool)?;
        SqliteStore::write_copy(path, &session, &session.numbers("SELECT DISTINCT list FROM pairs", &[])?)
    }
}

impl SharedStore for PostgresStore {
    fn read_shared(&self) -> Result<Box<dyn SharedSnapshot + '_>> {
        Ok(Box::new(Session::read(&self.pool)?))
    }

    fn format(&self) -> u32 {
        Self::FORMAT
    }
}
