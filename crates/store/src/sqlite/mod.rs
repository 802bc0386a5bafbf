//! A store in one SQLite file, laid out in `schema.sql`.

mod copy;
mod pool;
mod read;
mod receipt;
mod vault;
mod write;

use std::{
    fs::File,
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use pool::{Lease, Pool, WRITE_PATIENCE};
use receipt::Receipt;
use rusqlite::{Connection, ErrorCode, types::ValueRef};

use crate::{Error, Result, Snapshot, State, Store, Transaction, checksum, draft_of};

/// "RTDB", in the header's application id.
const APPLICATION_ID: u32 = 0x5254_4442;

/// Templates of about 900 bytes leave a fourteenth of such a page unused, half the share in SQLite's usual one.
const PAGE_LEN: u32 = 8 << 10;

/// Longer than any search through an index. Writers wait while a wipe does.
const WIPE_PATIENCE: Duration = Duration::from_secs(2);

/// Between a wipe's attempts while another connection makes a checkpoint.
const WIPE_PAUSE: Duration = Duration::from_millis(2);

/// Present from a removal's commit until the log is known to be clear of it.
const UNWIPED: &str = "store.unwiped";

/// Followed by a list's number. The value is the sum of its pairs' checksums, which shows a changed or a hidden one.
const PAIRS_SUM: &str = "store.pairs.";

/// A [`Store`] in one file that only its owner can read, with a write-ahead log beside it while it is open.
pub struct SqliteStore {
    path: PathBuf,
    receipt: Receipt,
    readers: Pool,
    scanners: Pool,
    writers: Pool,
}

impl SqliteStore {
    /// The version of the layout.
    pub const FORMAT: u32 = 1;

    /// Makes an empty store, unless the file exists. It appears whole or not at all.
    pub fn create(path: &Path) -> Result<()> {
        publish(path, lay_out).map(drop)
    }

    /// Whether a file starts with these bytes as a store does.
    pub fn is_header(bytes: &[u8]) -> bool {
        bytes.starts_with(b"SQLite format 3\0")
    }

    /// Opens a store that exists. It reads the header and the last commit, and nothing more.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let store = Self {
            receipt: Receipt::of(&path),
            path,
            readers: Pool::readers(),
            scanners: Pool::scanners(),
            writers: Pool::writers(),
        };
        store.check_receipt().map(|()| store)
    }
}

impl Store for SqliteStore {
    fn read(&self) -> Result<Box<dyn Snapshot + '_>> {
        Ok(Box::new(Session::begin(self, self.readers.lease(&self.path)?, "BEGIN")?))
    }

    fn scan(&self) -> Result<Box<dyn Snapshot + '_>> {
        Ok(Box::new(Session::begin(self, self.scanners.lease(&self.path)?, "BEGIN")?))
    }

    fn write(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(Session::begin(self, self.writers.lease(&self.path)?, "BEGIN IMMEDIATE")?))
    }

    fn wipe(&self) -> Result<bool> {
        self.wipe_within(WIPE_PATIENCE)
    }

    fn compact(&self) -> Result<()> {
        let mut session = Session::begin(self, self.writers.lease(&self.path)?, "BEGIN IMMEDIATE")?;
        let count =
            |table| session.db.query_row(&format!("SELECT count(*) FROM {table}"), (), |row| row.get::<_, u64>(0));
        // Each print that was ever added has a template's row, until a compaction.
        let (removed, live) = (count("removals")?, session.state.prints);
        if removed < live.max(1) || count("templates")? < (2 * live).max(1) {
            return Ok(());
        }
        [vault::NAMES, vault::TEMPLATES, vault::IMAGES].iter().try_for_each(|vault| vault.compact(&session.db))?;
        session.db.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
        session.erased = true;
        Box::new(session).commit()?;
        self.wipe().map(drop)
    }

    fn backup(&self, path: &Path) -> Result<bool> {
        publish(path, |draft| {
            let name = ValueRef::Text(draft.as_os_str().as_encoded_bytes());
            self.scanners.lease(&self.path)?.execute("VACUUM INTO ?", [name])?;
            Ok(Connection::open(draft)?)
        })
    }
}

impl SqliteStore {
    fn check_receipt(&self) -> Result<()> {
        // In this order, or another process's commit could come between the two.
        let (acknowledged, held) = (self.receipt.last_change(), self.read()?.state().last_change);
        if held >= acknowledged {
            return Ok(());
        }
        Err(Error::Damaged(format!(
            "changes {} to {acknowledged} were acknowledged and are gone, so its log was damaged or left behind, or it \
             is an older copy. To go on without them, delete {:?}",
            held + 1,
            self.receipt.path()
        )))
    }

    fn wipe_within(&self, patience: Duration) -> Result<bool> {
        let Some(before) = self.read()?.setting(UNWIPED)? else { return Ok(true) };
        let (db, began) = (self.writers.lease(&self.path)?, Instant::now());
        // SQLite waits for readers and writers, but gives up at once if another connection is making a checkpoint.
        loop {
            db.busy_timeout(patience.saturating_sub(began.elapsed()))?;
            let blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", (), |row| row.get::<_, bool>(0));
            db.busy_timeout(WRITE_PATIENCE)?;
            if !blocked? {
                break;
            } else if began.elapsed() >= patience {
                return Ok(false);
            }
            thread::sleep(WIPE_PAUSE);
        }
        // A removal that came after the checkpoint has changed the value, and keeps its reminder.
        db.execute("DELETE FROM settings WHERE key = ? AND value = ?", (UNWIPED, before))?;
        Ok(true)
    }
}

/// The name of a file that goes with the store.
fn beside(store: &Path, suffix: &str) -> PathBuf {
    let mut name = store.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Makes an empty store of a draft.
fn lay_out(draft: &Path) -> Result<Connection> {
    let (db, format) = (Connection::open(draft)?, SqliteStore::FORMAT);
    // Without `secure_delete`, a table that outgrows its first page leaves a copy of those rows there for ever.
    db.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_LEN}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = ON;
         PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format}; {}",
        include_str!("schema.sql")
    ))?;
    write::record_commit(&db, State::default())?;
    Ok(db)
}

/// Has `fill` write a database into a private file, and then gives it its name. Gives `false` if the name is taken.
fn publish(path: &Path, fill: impl FnOnce(&Path) -> Result<Connection>) -> Result<bool> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let draft = draft_of(&path)?;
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

/// An open transaction, for reading or writing.
struct Session<'a> {
    store: &'a SqliteStore,
    db: Lease<'a>,
    began: State,
    state: State,
    erased: bool,
}

impl<'a> Session<'a> {
    fn begin(store: &'a SqliteStore, db: Lease<'a>, begin: &str) -> Result<Self> {
        db.prepare_cached(begin)?.execute(())?;
        check_header(&db)?;
        let state = read::state(&db)?;
        Ok(Self { store, db, began: state, state, erased: false })
    }
}

/// Each transaction does this, since a newer ridgetree may raise the format of a store that this one has open.
fn check_header(db: &Connection) -> Result<()> {
    let field = |pragma| db.prepare_cached(pragma)?.query_row((), |row| row.get(0)).map(i32::cast_unsigned);
    match (field("PRAGMA application_id")?, field("PRAGMA user_version")?) {
        (APPLICATION_ID, 1..=SqliteStore::FORMAT) => Ok(()),
        (APPLICATION_ID, found @ 1..) => Err(Error::Newer { found, newest: SqliteStore::FORMAT }),
        _ => Err(Error::Damaged("its header is not that of a ridgetree store".to_owned())),
    }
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
