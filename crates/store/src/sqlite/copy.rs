//! Another store's content, as a file.

use std::path::Path;

use rusqlite::Connection;

use super::{
    PAIRS_SUM, SqliteStore, lay_out, publish,
    read::{name_hash, sum_of_pairs},
    vault::{IMAGES, NAMES, TEMPLATES},
    write::record_commit,
};
use crate::{Ahead, Error, PrintRecord, Removal, Result, Snapshot, setting_checksum};

/// Records that are read at a time.
const PAGE_LEN: usize = 256;

impl SqliteStore {
    /// Writes a snapshot and these of its lists of pairs as a new store, with the same ids. Gives `false` if the name
    /// is taken.
    pub fn write_copy(path: &Path, snapshot: &dyn Snapshot, lists: &[u64]) -> Result<bool> {
        publish(path, |draft| {
            let db = lay_out(draft)?;
            db.execute_batch("BEGIN")?;
            copy_subjects(&db, snapshot)?;
            copy_prints(&db, snapshot)?;
            let mut after = 0;
            while let Some(Removal { change, print, removed_at }) = snapshot.removal_after(after)? {
                db.prepare_cached("INSERT INTO removals VALUES (?, ?, ?)")?.execute([change, print, removed_at])?;
                after = change;
            }
            let mut settings = snapshot.settings("")?;
            for &list in lists {
                let pairs = snapshot.pairs(list)?;
                for &[a, b] in &pairs {
                    db.prepare_cached("INSERT INTO pairs VALUES (?, ?, ?)")?.execute([list, a, b])?;
                }
                settings.push((format!("{PAIRS_SUM}{list}"), sum_of_pairs(&pairs).to_string()));
            }
            for (key, value) in settings {
                db.execute("REPLACE INTO settings VALUES (?, ?, ?)", (&key, &value, setting_checksum(&key, &value)))?;
            }
            if snapshot.state().last_change > 0 {
                record_commit(&db, snapshot.state())?;
            }
            db.execute_batch("COMMIT")?;
            Ok(db)
        })
    }
}

fn copy_subjects(db: &Connection, snapshot: &dyn Snapshot) -> Result<()> {
    let mut after = 0;
    while let page @ [.., last] = &snapshot.subject_ids(after, PAGE_LEN)?[..] {
        for &id in page {
            let name = snapshot.name(id)?;
            NAMES.put(db, id, name.as_str().as_bytes())?;
            let row = (id, name_hash(&name), snapshot.prints_of(id)?.len());
            db.prepare_cached("INSERT INTO subjects VALUES (?1, ?1, ?2, ?3)")?.execute(row)?;
        }
        after = *last;
    }
    Ok(())
}

fn copy_prints(db: &Connection, snapshot: &dyn Snapshot) -> Result<()> {
    let mut after = 0;
    while let page @ [.., last] = &snapshot.prints(after, PAGE_LEN)?[..] {
        snapshot.prefetch(Ahead::Prints(&page.iter().map(|print| print.id).collect::<Vec<_>>()))?;
        for print @ &PrintRecord { id, subject, finger, enrolled_at, source } in page {
            let row = (id, subject, finger.code(), enrolled_at, source, print.checksum());
            db.prepare_cached("INSERT INTO prints VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
            let lost = || Error::Damaged(format!("the template of print {id} is missing"));
            TEMPLATES.put(db, id, &snapshot.template(id)?.ok_or_else(lost)?.to_bytes())?;
            snapshot.image(id)?.map_or(Ok(()), |image| IMAGES.put(db, id, &image))?;
        }
        after = last.id;
    }
    Ok(())
}
