//! A store in one SQLite file, laid out in `schema.sql`.

mod read;
mod vault;
mod write;

use std::{
    fs::File,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Error, Result, Snapshot, State, Store, Transaction};

/// "RTDB", in the header's application id.
const APPLICATION_ID: u32 = 0x5254_4442;

/// A template of about 900 bytes leaves a twentieth of such a page unused, and an eighth of SQLite's usual one.
const PAGE_LEN: u32 = 8 << 10;

/// Longer than any transaction of a bulk enrolment, and than a compaction of millions of prints.
const WRITE_PATIENCE: Duration = Duration::from_secs(300);

/// Longer than any search through an index. Writers wait while a wipe does.
const WIPE_PATIENCE: Duration = Duration::from_secs(2);

/// The log is cut back to 4 MiB after a large transaction. Temporary tables stay in memory, where they cannot leak.
const PRAGMAS: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON";

/// As much as SQLite will map. It reads the rest of a larger file.
const READER_PRAGMAS: &str = "PRAGMA mmap_size = 2147418112";

/// 64 MiB holds a bulk transaction and the index of a few million names.
const WRITER_PRAGMAS: &str = "PRAGMA cache_size = -65536";

/// More than there are statements.
const CACHED_STATEMENTS: usize = 64;

/// Present from a removal's commit until the log is known to be clear of it.
const UNWIPED: &str = "store.unwiped";

/// A [`Store`] in one file that only its owner can read, with a write-ahead log beside it while it is open.
pub struct SqliteStore {
    path: PathBuf,
    readers: Pool,
    writers: Pool,
}

impl SqliteStore {
    /// The version of the layout.
    pub const FORMAT: u32 = 1;

    /// Makes an empty store, unless the file exists. It appears whole or not at all.
    pub fn create(path: &Path) -> Result<()> {
        publish(path, |draft| {
            let (db, format) = (Connection::open(draft)?, Self::FORMAT);
            db.execute_batch(&format!(
                "PRAGMA page_size = {PAGE_LEN}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                 PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format}; {}",
                include_str!("schema.sql")
            ))?;
            write::record_commit(&db, State::default())?;
            Ok(db)
        })
        .map(drop)
    }

    /// Opens a store that exists. It reads the header and nothing more.
    pub fn open(path: &Path) -> Result<Self> {
        let (readers, writers) = (Pool::new(READER_PRAGMAS), Pool::new(WRITER_PRAGMAS));
        let store = Self { path: std::path::absolute(path)?, readers, writers };
        let lease = store.readers.lease(&store.path)?;
        let pragma = |name| lease.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        let (application, format) = (pragma("application_id")? as u32, pragma("user_version")? as u32);
        drop(lease);
        if application != APPLICATION_ID || format == 0 {
            Err(Error::Damaged("its header is not that of a ridgetree store".to_owned()))
        } else if format > Self::FORMAT {
            Err(Error::Newer { found: format, newest: Self::FORMAT })
        } else {
            Ok(store)
        }
    }
}

impl Store for SqliteStore {
    fn read(&self) -> Result<Box<dyn Snapshot + '_>> {
        Ok(Box::new(Session::begin(self, &self.readers, "BEGIN")?))
    }

    fn write(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(Session::begin(self, &self.writers, "BEGIN IMMEDIATE")?))
    }

    fn wipe(&self) -> Result<bool> {
        self.wipe_within(WIPE_PATIENCE)
    }

    fn compact(&self) -> Result<()> {
        let mut session = Session::begin(self, &self.writers, "BEGIN IMMEDIATE")?;
        for vault in [vault::NAMES, vault::TEMPLATES, vault::IMAGES] {
            session.db.execute(vault.drop_erased, ())?;
        }
        session.set(UNWIPED, Some(""))?;
        Box::new(session).commit()?;
        // The copy is as large as the store, so it goes to a file, which SQLite unlinks before it writes to it.
        connect(&self.path, "PRAGMA temp_store = FILE")?.execute_batch("VACUUM")?;
        self.wipe().map(drop)
    }
}

impl SqliteStore {
    fn wipe_within(&self, patience: Duration) -> Result<bool> {
        let Some(before) = self.read()?.settings(UNWIPED)?.pop() else { return Ok(true) };
        let db = self.writers.lease(&self.path)?;
        db.busy_timeout(patience)?;
        let blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", (), |row| row.get::<_, bool>(0));
        db.busy_timeout(WRITE_PATIENCE)?;
        if blocked? {
            return Ok(false);
        }
        // A removal that came after the checkpoint has changed the value, and keeps its reminder.
        db.execute("DELETE FROM settings WHERE key = ? AND value = ?", before)?;
        Ok(true)
    }
}

/// Has `fill` write a database into a private file, and then gives it its name. Gives `false` if the name is taken.
fn publish(path: &Path, fill: impl FnOnce(&Path) -> Result<Connection>) -> Result<bool> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    let db = fill(draft.path())?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    db.close().map_err(|(_, error)| error)?;
    draft.as_file().sync_all()?;
    // Closed before it has its name: closing a database's file drops every lock that the process holds on it.
    match draft.into_temp_path().persist_noclobber(&path) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        result => result.map_err(|failure| failure.error)?,
    }
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(true)
}

fn connect(path: &Path, pragmas: &str) -> Result<Connection> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(WRITE_PATIENCE)?;
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    db.execute_batch(PRAGMAS)?;
    db.execute_batch(pragmas)?;
    Ok(db)
}

/// Idle connections. It grows to one for each thread that uses it at once.
struct Pool {
    pragmas: &'static str,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    fn new(pragmas: &'static str) -> Self {
        Self { pragmas, idle: Mutex::default() }
    }

    fn lease(&self, path: &Path) -> Result<Lease<'_>> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Ok(Lease { pool: self, db: Some(idle.map_or_else(|| connect(path, self.pragmas), Ok)?) })
    }
}

/// A connection that goes back to its pool, with any open transaction undone.
struct Lease<'a> {
    pool: &'a Pool,
    db: Option<Connection>,
}

impl std::ops::Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db.as_ref().expect("it is taken only by drop")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let undone = |db: &Connection| db.prepare_cached("ROLLBACK").and_then(|mut undo| undo.execute(())).is_ok();
        if let Some(db) = self.db.take().filter(|db| db.is_autocommit() || undone(db)) {
            self.pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(db);
        }
    }
}

/// An open transaction, for reading or writing.
struct Session<'a> {
    store: &'a SqliteStore,
    db: Lease<'a>,
    began: State,
    state: State,
    erased: bool,
}

impl<'a> Session<'a> {
    fn begin(store: &'a SqliteStore, pool: &'a Pool, begin: &str) -> Result<Self> {
        let db = pool.lease(&store.path)?;
        db.prepare_cached(begin)?.execute(())?;
        let state = read::state(&db)?;
        Ok(Self { store, db, began: state, state, erased: false })
    }
}

/// A CRC-32 of numbers, as 64-bit little-endian, and then of bytes.
fn checksum(numbers: &[u64], bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    numbers.iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.update(bytes);
    hasher.finalize()
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{IntegralValueOutOfRange, InvalidColumnType, QueryReturnedNoRows};
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DatabaseBusy), _) => Self::Busy,
            (Some(ErrorCode::ReadOnly), _) => Self::ReadOnly,
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _) => Self::Damaged(error.to_string()),
            (_, IntegralValueOutOfRange(..) | InvalidColumnType(..) | QueryReturnedNoRows) => {
                Self::Damaged("a record is missing or malformed".to_owned())
            }
            _ => Self::Backend(error.into()),
        }
    }
}
