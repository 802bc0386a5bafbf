//! Connections.

use std::{
    ops::Deref,
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::beside;
use crate::Result;

/// Longer than any transaction of a bulk enrolment, and than a compaction of millions of prints.
pub const WRITE_PATIENCE: Duration = Duration::from_secs(300);

/// The log is cut back to 4 MiB after a large transaction. Temporary tables stay in memory, where they cannot leak.
const PRAGMAS: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY";

/// More than there are statements.
const CACHED_STATEMENTS: usize = 64;

/// Idle connections. It grows to one for each thread that uses it at once.
pub struct Pool {
    pragmas: &'static str,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub fn readers() -> Self {
        // As much as SQLite will map. It reads the rest of a larger file. A mapped page is parsed at every use,
        // so checking its cells as the others do would double the time of a look-up.
        Self { pragmas: "PRAGMA mmap_size = 2147418112", idle: Mutex::default() }
    }

    pub fn scanners() -> Self {
        Self { pragmas: "PRAGMA cell_size_check = ON", idle: Mutex::default() }
    }

    pub fn writers() -> Self {
        // 64 MiB holds a bulk transaction and the index of a few million names.
        Self { pragmas: "PRAGMA cell_size_check = ON; PRAGMA cache_size = -65536", idle: Mutex::default() }
    }

    /// `path` is absolute, so that SQLite cannot take it for a URI.
    pub fn lease(&self, path: &Path) -> Result<Lease<'_>> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        match idle.map_or_else(|| self.connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE), Ok) {
            Err(error) if cannot_make_log(&error, path) => {
                // With no log nobody has the store open, and the file holds all of it. That may change, so this
                // connection is not kept.
                let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                Ok(Lease { pool: None, db: Some(self.connect(format!("file:{name}?immutable=1").as_ref(), flags)?) })
            }
            db => Ok(Lease { pool: Some(self), db: Some(db?) }),
        }
    }

    fn connect(&self, path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
        let db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        db.busy_timeout(WRITE_PATIENCE)?;
        db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        db.execute_batch(PRAGMAS)?;
        db.execute_batch(self.pragmas)?;
        Ok(db)
    }
}

/// Even a reader makes the log's files, which it cannot do in a read-only folder.
fn cannot_make_log(error: &rusqlite::Error, path: &Path) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
        && beside(path, "-wal").try_exists().is_ok_and(|exists| !exists)
}

/// A connection that goes back to its pool, with any open transaction undone.
pub struct Lease<'a> {
    pool: Option<&'a Pool>,
    db: Option<Connection>,
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db.as_ref().expect("it is taken only by drop")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let undone = |db: &Connection| db.prepare_cached("ROLLBACK").and_then(|mut undo| undo.execute(())).is_ok();
        if let Some((pool, db)) = self.pool.zip(self.db.take().filter(|db| db.is_autocommit() || undone(db))) {
            pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(db);
        }
    }
}
