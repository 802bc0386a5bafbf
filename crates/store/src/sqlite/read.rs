//! Queries. A damaged page can hide a row as well as change it, so an absence is confirmed from a second table.

use std::ops::Range;

use ridgetree_template::{Finger, Template};
use rusqlite::{Connection, OptionalExtension, Params, Row};

use super::{
    PAIRS_SUM, Session, checksum,
    vault::{IMAGES, NAMES, TEMPLATES},
};
use crate::{Error, Name, PrintRecord, Removal, Result, Snapshot, State, setting_checksum};

pub fn state(db: &Connection) -> Result<State> {
    let sql = "SELECT *, (SELECT ifnull(max(id), 0) FROM prints) FROM commits ORDER BY last_change DESC LIMIT 1";
    let (last_change, mark, subjects, prints, sum, last_print): (_, _, _, _, u32, u64) =
        db.prepare_cached(sql)?.query_row((), |row| row.try_into())?;
    if sum != checksum(&[last_change, mark, subjects, prints], &[]) || last_print > last_change {
        return Err(Error::Damaged("the record of its last commit is wrong".to_owned()));
    }
    Ok(State { last_change, subjects, prints })
}

/// Short, so that a stale copy in an index page says nothing of the name.
pub fn name_hash(name: &Name) -> u32 {
    checksum(&[], name.0.as_bytes())
}

pub fn sum_of_pairs(pairs: &[[u64; 2]]) -> u32 {
    pairs.iter().fold(0, |sum, pair| sum.wrapping_add(checksum(pair, &[])))
}

fn print_record(row: &Row) -> Result<PrintRecord> {
    let (id, subject, finger, enrolled_at, source, sum): (_, _, _, _, _, u32) = row.try_into()?;
    let print = Finger::from_code(finger).map(|finger| PrintRecord { id, subject, finger, enrolled_at, source });
    print
        .filter(|print| print.checksum() == sum)
        .ok_or_else(|| Error::Damaged(format!("the record of print {id} fails its checksum")))
}

fn template(id: u64, bytes: &[u8]) -> Result<Template> {
    Template::from_bytes(bytes).map_err(|error| Error::Backend(format!("print {id}: {error}").into()))
}

impl Session<'_> {
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.db.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }

    fn numbers(&self, sql: &str, params: impl Params) -> Result<Vec<u64>> {
        self.all(sql, params, |row| Ok(row.get(0)?))
    }

    /// A subject's row in the table of names, that name's hash, and the subject's number of prints.
    pub(super) fn subject(&self, id: u64) -> Result<(u64, u32, usize)> {
        let mut select = self.db.prepare_cached("SELECT name, name_hash, prints FROM subjects WHERE id = ?")?;
        let subject = select.query_row([id], |row| row.try_into()).optional()?;
        subject.ok_or_else(|| Error::Damaged(format!("subject {id} is missing")))
    }

    pub(super) fn pairs_sum(&self, list: u64) -> Result<u32> {
        Ok(self.setting(&format!("{PAIRS_SUM}{list}"))?.and_then(|sum| sum.parse().ok()).unwrap_or(0))
    }
}

impl Snapshot for Session<'_> {
    fn state(&self) -> State {
        self.state
    }

    fn mark(&self, change: u64) -> Result<Option<u64>> {
        Ok(self
            .numbers("SELECT mark FROM commits WHERE last_change >= ? ORDER BY last_change LIMIT 1", [change])?
            .pop())
    }

    fn settings(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        // All are read, since a damaged key could hide one.
        let mut settings = self.all("SELECT * FROM settings ORDER BY key", (), |row| {
            let (key, value, sum): (String, String, u32) = row.try_into()?;
            let sound = sum == setting_checksum(&key, &value);
            sound.then_some((key, value)).ok_or_else(|| Error::Damaged("a setting fails its checksum".to_owned()))
        })?;
        settings.retain(|(key, _)| key.starts_with(prefix));
        Ok(settings)
    }

    fn subject_id(&self, name: &Name) -> Result<Option<u64>> {
        for id in self.numbers("SELECT id FROM subjects WHERE name_hash = ?", [name_hash(name)])? {
            if self.name(id)? == *name {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn name(&self, subject: u64) -> Result<Name> {
        let (row, hash, _) = self.subject(subject)?;
        let name = NAMES.get(&self.db, row, |_, bytes| Ok(Name(String::from_utf8_lossy(bytes).into_owned())))?;
        name.filter(|name| name_hash(name) == hash)
            .ok_or_else(|| Error::Damaged(format!("the name of subject {subject} is missing")))
    }

    fn subject_ids(&self, after: u64, limit: usize) -> Result<Vec<u64>> {
        let ids = self.numbers("SELECT id FROM subjects WHERE id > ? ORDER BY id LIMIT ?", (after, limit))?;
        // Callers go on from the last id, so they would never end if it did not ascend.
        let ascending = std::iter::once(&after).chain(&ids).is_sorted_by(|a, b| a < b);
        ascending.then_some(ids).ok_or_else(|| Error::Damaged("the subjects are out of order".to_owned()))
    }

    fn prints_of(&self, subject: u64) -> Result<Vec<PrintRecord>> {
        let prints = self.all("SELECT * FROM prints WHERE subject = ? ORDER BY id", [subject], print_record)?;
        let complete = prints.len() == self.subject(subject)?.2;
        complete.then_some(prints).ok_or_else(|| Error::Damaged(format!("a print of subject {subject} is missing")))
    }

    fn prints(&self, after: u64, limit: usize) -> Result<Vec<PrintRecord>> {
        let prints = self.all("SELECT * FROM prints WHERE id > ? ORDER BY id LIMIT ?", (after, limit), print_record)?;
        let ascending = std::iter::once(after).chain(prints.iter().map(|print| print.id)).is_sorted_by(|a, b| a < b);
        ascending.then_some(prints).ok_or_else(|| Error::Damaged("the prints are out of order".to_owned()))
    }

    fn print(&self, id: u64) -> Result<Option<PrintRecord>> {
        if id > self.state.last_change {
            return Ok(None);
        }
        match self.all("SELECT * FROM prints WHERE id = ?", [id], print_record)?.pop() {
            None if TEMPLATES.get(&self.db, id, |_, _| Ok(()))?.is_some() => {
                Err(Error::Damaged(format!("the record of print {id} is missing")))
            }
            print => Ok(print),
        }
    }

    fn template(&self, id: u64) -> Result<Option<Template>> {
        match TEMPLATES.get(&self.db, id, template)? {
            None if self.removed(id..id + 1)?.is_empty() => {
                Err(Error::Damaged(format!("the template of print {id} is missing")))
            }
            template => Ok(template),
        }
    }

    fn templates(&self, ids: Range<u64>) -> Result<Vec<(u64, Template)>> {
        let Range { start, end } = ids;
        let templates = TEMPLATES.range(&self.db, ids, |id, bytes| Ok((id, template(id, bytes)?)))?;
        let expected = self.numbers("SELECT id FROM prints WHERE id >= ? AND id < ? ORDER BY id", [start, end])?;
        if !templates.iter().map(|(id, _)| id).eq(&expected) || !expected.is_sorted_by(|a, b| a < b) {
            return Err(Error::Damaged(format!("a print with an id from {start} to {} is missing", end - 1)));
        }
        Ok(templates)
    }

    fn image(&self, id: u64) -> Result<Option<Vec<u8>>> {
        IMAGES.get(&self.db, id, |_, bytes| Ok(bytes.to_vec()))
    }

    fn removal_after(&self, change: u64) -> Result<Option<Removal>> {
        let read = |row: &Row| Ok(Removal { change: row.get(0)?, print: row.get(1)?, removed_at: row.get(2)? });
        Ok(self.all("SELECT * FROM removals WHERE change > ? ORDER BY change LIMIT 1", [change], read)?.pop())
    }

    fn removed(&self, ids: Range<u64>) -> Result<Vec<u64>> {
        let sql = "SELECT print FROM removals WHERE print >= ? AND print < ?
            AND NOT EXISTS (SELECT * FROM prints WHERE id = print) ORDER BY print";
        self.numbers(sql, [ids.start, ids.end])
    }

    fn pairs(&self, list: u64) -> Result<Vec<[u64; 2]>> {
        let sql = "SELECT a, b FROM pairs WHERE list = ? ORDER BY a, b";
        let pairs = self.all(sql, [list], |row| Ok([row.get(0)?, row.get(1)?]))?;
        let sound = sum_of_pairs(&pairs) == self.pairs_sum(list)?;
        sound.then_some(pairs).ok_or_else(|| Error::Damaged("a list of duplicates fails its checksum".to_owned()))
    }

    fn byte_len(&self) -> Result<u64> {
        Ok(self.db.query_row("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", (), |row| {
            row.get(0)
        })?)
    }

    fn structural_faults(&self) -> Result<Vec<String>> {
        let mut faults = self.all("PRAGMA integrity_check", (), |row| Ok(row.get::<_, String>(0)?))?;
        faults.retain(|fault| fault != "ok");
        for list in self.settings(PAIRS_SUM)?.iter().filter_map(|(key, _)| key[PAIRS_SUM.len()..].parse().ok()) {
            match self.pairs(list) {
                Err(Error::Damaged(fault)) => faults.push(fault),
                read => drop(read?),
            }
        }
        Ok(faults)
    }
}
