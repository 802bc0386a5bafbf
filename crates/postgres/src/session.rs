//! An open transaction, for reading or writing.

use std::{cell::RefCell, time::Duration};

use ridgetree_store::{Error, Result, State, checksum};

use crate::{
    PostgresStore,
    cache::Cache,
    connection::{Connection, Params, Row},
    pool::{Lease, Pool},
    write::Unsent,
};

const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// Each statement after the lock sees every earlier commit. The server ends a writer that has gone silent, which frees
/// the lock. A commit waits for the disks of the server and its synchronous standbys, whatever the server's default.
const BEGIN_WRITING: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '10s';
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') <> 'remote_apply';
    SELECT FROM gallery FOR UPDATE";

/// A writer that is at work says so this often, so that it is not taken for a silent one.
const WRITER_PULSE: Duration = Duration::from_secs(1);

const HEAD: &str = "SELECT last_change, mark, subjects, prints, checksum,
    (SELECT mark FROM commits WHERE last_change = 0), (SELECT format FROM gallery)
    FROM commits ORDER BY last_change DESC LIMIT 1";

pub struct Session<'a> {
    pub db: Lease<'a>,
    pub began: State,
    pub state: State,
    /// The marks of the first commit, and of the last before this session.
    pub marks: [u64; 2],
    pub cache: RefCell<Cache>,
    pub unsent: RefCell<Unsent>,
    writing: bool,
}

impl<'a> Session<'a> {
    pub fn read(pool: &'a Pool) -> Result<Self> {
        Self::begin(pool, false)
    }

    pub fn write(pool: &'a Pool) -> Result<Self> {
        Self::begin(pool, true)
    }

    fn begin(pool: &'a Pool, writing: bool) -> Result<Self> {
        let begin = if writing { BEGIN_WRITING } else { BEGIN_READING };
        let (mut db, head) = pool.lease(|db: &Connection| db.one_after(begin, HEAD))?;
        db.undo_at_end = true;
        let format = head.get::<i32>(6)?.cast_unsigned();
        if format > PostgresStore::FORMAT {
            return Err(Error::Newer { found: format, newest: PostgresStore::FORMAT });
        }
        let commit @ [last_change, mark, subjects, prints] =
            [head.number(0)?, head.number(1)?, head.number(2)?, head.number(3)?];
        if !head.has(4, checksum(&commit, &[])) {
            return Err(Error::Damaged("the record of its last commit is wrong".into()));
        }
        let (state, marks) = (State { last_change, subjects, prints }, [head.number(5)?, mark]);
        Ok(Self { db, began: state, state, marks, cache: RefCell::default(), unsent: RefCell::default(), writing })
    }

    /// Runs a statement, which sees all of this session's changes.
    pub fn all(&self, sql: &'static str, params: Params) -> Result<Vec<Row>> {
        self.unsent.borrow_mut().send(&self.db)?;
        self.db.all(sql, params)
    }

    pub fn numbers(&self, sql: &'static str, params: Params) -> Result<Vec<u64>> {
        self.all(sql, params)?.iter().map(|row| row.number(0)).collect()
    }

    /// For calls that may not need the server.
    pub fn keep_lock(&self) -> Result<()> {
        if self.writing && self.db.idle_time() > WRITER_PULSE { self.db.run("SELECT") } else { Ok(()) }
    }
}
