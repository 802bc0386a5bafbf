//! Changes.

use std::time::Duration;

use rusqlite::{Connection, Params};

use super::{
    PAIRS_SUM, Session, UNWIPED, checksum,
    read::name_hash,
    vault::{IMAGES, NAMES, TEMPLATES},
};
use crate::{
    Name, NewPrint, Owner, PrintRecord, Result, Snapshot, State, Transaction, new_mark, now, setting_checksum,
};

pub fn record_commit(db: &Connection, State { last_change, subjects, prints }: State) -> Result<()> {
    let mark = new_mark()?;
    let sum = checksum(&[last_change, mark, subjects, prints], &[]);
    db.prepare_cached("INSERT INTO commits VALUES (?, ?, ?, ?, ?)")?.execute((
        last_change,
        mark,
        subjects,
        prints,
        sum,
    ))?;
    Ok(())
}

impl Session<'_> {
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn next_change(&mut self) -> u64 {
        self.state.last_change += 1;
        self.state.last_change
    }

    fn count_prints(&self, subject: u64, more: i64) -> Result<()> {
        self.run("UPDATE subjects SET prints = prints + ? WHERE id = ?", (more, subject))
    }

    fn erase_name(&mut self, subject: u64) -> Result<()> {
        // Reading it first proves that the row is this subject's.
        self.name(subject)?;
        self.erased = true;
        NAMES.erase(&self.db, self.subject(subject)?.0)
    }

    fn remove_subject(&mut self, subject: u64) -> Result<()> {
        self.erase_name(subject)?;
        self.state.subjects -= 1;
        self.run("DELETE FROM subjects WHERE id = ?", [subject])
    }
}

impl Transaction for Session<'_> {
    fn add_print(&mut self, owner: Owner, print: &NewPrint) -> Result<PrintRecord> {
        let id = self.next_change();
        let subject = match owner {
            Owner::Existing(subject) => self.count_prints(subject, 1).map(|()| subject)?,
            Owner::New(name) => {
                NAMES.put(&self.db, id, name.0.as_bytes())?;
                self.run("INSERT INTO subjects VALUES (?1, ?1, ?2, 1)", (id, name_hash(name)))?;
                self.state.subjects += 1;
                id
            }
        };
        let &NewPrint { template, finger, enrolled_at, source, image } = print;
        let record = PrintRecord { id, subject, finger, enrolled_at, source };
        let row = (id, subject, finger.code(), enrolled_at, source, record.checksum());
        self.run("INSERT INTO prints VALUES (?, ?, ?, ?, ?, ?)", row)?;
        TEMPLATES.put(&self.db, id, &template.to_bytes())?;
        image.map_or(Ok(()), |image| IMAGES.put(&self.db, id, image))?;
        self.state.prints += 1;
        Ok(record)
    }

    fn remove_print(&mut self, print: &PrintRecord) -> Result<()> {
        let change = self.next_change();
        self.run("INSERT INTO removals VALUES (?, ?, ?)", [change, print.id, now()])?;
        self.run("DELETE FROM prints WHERE id = ?", [print.id])?;
        TEMPLATES.erase(&self.db, print.id)?;
        IMAGES.erase(&self.db, print.id)?;
        self.erased = true;
        self.state.prints -= 1;
        match self.subject(print.subject)?.2 {
            1 => self.remove_subject(print.subject),
            _ => self.count_prints(print.subject, -1),
        }
    }

    fn rename(&mut self, subject: u64, name: &Name) -> Result<()> {
        self.erase_name(subject)?;
        let change = self.next_change();
        NAMES.put(&self.db, change, name.0.as_bytes())?;
        self.run("UPDATE subjects SET name = ?, name_hash = ? WHERE id = ?", (change, name_hash(name), subject))
    }

    fn merge(&mut self, from: u64, into: u64) -> Result<()> {
        self.next_change();
        let prints = self.prints_of(from)?;
        for print in &prints {
            let sum = PrintRecord { subject: into, ..*print }.checksum();
            self.run("UPDATE prints SET subject = ?, checksum = ? WHERE id = ?", (into, sum, print.id))?;
        }
        self.count_prints(into, prints.len() as i64)?;
        self.remove_subject(from)
    }

    fn set(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => {
                self.run("REPLACE INTO settings VALUES (?, ?, ?)", (key, value, setting_checksum(key, value)))
            }
            None => self.run("DELETE FROM settings WHERE key = ?", [key]),
        }
    }

    fn add_pair(&mut self, list: u64, [a, b]: [u64; 2]) -> Result<()> {
        if self.db.prepare_cached("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?)")?.execute([list, a, b])? == 0 {
            return Ok(());
        }
        let sum = self.pairs_sum(list)?.wrapping_add(checksum(&[a, b], &[]));
        self.set(&format!("{PAIRS_SUM}{list}"), Some(&sum.to_string()))
    }

    fn commit(mut self: Box<Self>) -> Result<State> {
        let (store, state, changed) = (self.store, self.state, self.state != self.began);
        let overdue = !self.erased && self.setting(UNWIPED)?.is_some();
        if self.erased {
            self.set(UNWIPED, Some(&state.last_change.to_string()))?;
        }
        if changed {
            record_commit(&self.db, state)?;
        }
        self.run("COMMIT", ())?;
        drop(self);
        // The commit stands whatever becomes of these, and the next one tries again.
        if changed {
            let _ = store.receipt.raise_to(state.last_change);
        }
        if overdue {
            let _ = store.wipe_within(Duration::ZERO);
        }
        Ok(state)
    }
}
