//! The tables of names, templates and images, which must leave no trace when they are removed.
//!
//! SQLite moves rows between pages as a table shrinks or is filled in the middle, and even with `secure_delete` it can
//! leave copies in the pages' unused space. So these tables only grow at the end, nothing indexes their content, and a
//! row is removed by overwriting it with as many zeros. Only a compaction, which copies the table, drops such rows.

use std::ops::Range;

use rusqlite::{Connection, Row};

use crate::{Error, Result};

/// A table of byte strings, each followed by a CRC-32 of its id and itself.
pub struct Vault {
    what: &'static str,
    insert: &'static str,
    select: &'static str,
    erase: &'static str,
    table: &'static str,
}

macro_rules! vault {
    ($table:literal, $what:literal) => {
        Vault {
            what: $what,
            insert: concat!("INSERT INTO ", $table, " VALUES (?, ?)"),
            select: concat!("SELECT id, sealed FROM ", $table, " WHERE id >= ? AND id < ? ORDER BY id"),
            erase: concat!("UPDATE ", $table, " SET sealed = zeroblob(length(sealed)) WHERE id = ?"),
            table: $table,
        }
    };
}

pub const NAMES: Vault = vault!("names", "name");
pub const TEMPLATES: Vault = vault!("templates", "template of print");
pub const IMAGES: Vault = vault!("images", "image of print");

impl Vault {
    /// `id` must be above every id in the table.
    pub fn put(&self, db: &Connection, id: u64, content: &[u8]) -> Result<()> {
        db.prepare_cached(self.insert)?.execute((id, [content, &seal(id, content)].concat()))?;
        Ok(())
    }

    pub fn erase(&self, db: &Connection, id: u64) -> Result<()> {
        db.prepare_cached(self.erase)?.execute([id])?;
        Ok(())
    }

    /// Copies the rows that were not erased into a new table, and has SQLite zero every page of the old one.
    pub fn compact(&self, db: &Connection) -> Result<()> {
        let table = self.table;
        // Dropping the table while it has rows would keep a copy of them in memory, to undo the statement with.
        Ok(db.execute_batch(&format!(
            "ALTER TABLE {table} RENAME TO worn;
             CREATE TABLE {table} (id INTEGER PRIMARY KEY, sealed BLOB NOT NULL) STRICT;
             INSERT OR FAIL INTO {table} SELECT * FROM worn WHERE sealed != zeroblob(length(sealed)) ORDER BY id;
             DELETE FROM worn; DROP TABLE worn"
        ))?)
    }

    pub fn get<T>(&self, db: &Connection, id: u64, decode: impl Fn(u64, &[u8]) -> Result<T>) -> Result<Option<T>> {
        let mut select = db.prepare_cached(self.select)?;
        let mut rows = select.query([id, id + 1])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        self.open(row)?.map(|(id, content)| decode(id, content)).transpose()
    }

    pub fn range<T>(
        &self,
        db: &Connection,
        ids: Range<u64>,
        decode: impl Fn(u64, &[u8]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut select = db.prepare_cached(self.select)?;
        let (mut rows, mut found) = (select.query([ids.start, ids.end])?, Vec::new());
        while let Some(row) = rows.next()? {
            if let Some((id, content)) = self.open(row)? {
                found.push(decode(id, content)?);
            }
        }
        Ok(found)
    }

    /// The id and content of a row, unless it was erased.
    fn open<'a>(&self, row: &'a Row) -> Result<Option<(u64, &'a [u8])>> {
        let (id, sealed) = (row.get(0)?, row.get_ref(1)?.as_blob().unwrap_or_default());
        match sealed.split_last_chunk() {
            Some(_) if sealed.iter().all(|&byte| byte == 0) => Ok(None),
            Some((content, found)) if *found == seal(id, content) => Ok(Some((id, content))),
            _ => Err(Error::Damaged(format!("the {} {id} fails its checksum", self.what))),
        }
    }
}

fn seal(id: u64, content: &[u8]) -> [u8; 4] {
    super::checksum(&[id], content).to_le_bytes()
}
