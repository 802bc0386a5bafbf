//! What a session has read ahead. Damage is kept too, and is an error only for whoever asks for that record.

use std::collections::HashMap;

use ridgetree_store::{Name, PrintRecord, Result, checksum};
use ridgetree_template::Finger;

use crate::connection::Row;

/// About 10 MB of records, which is several of the largest batch.
const MAX_RECORDS: usize = 65_536;

const MAX_TEMPLATE_BYTES: usize = 16 << 20;

/// The columns that [`Cache::add_print`] reads, of `prints p`.
macro_rules! print_columns {
    () => {
        "p.id, p.subject, p.finger, p.enrolled_at, p.source, p.checksum, p.image_checksum IS NOT NULL"
    };
}
pub(crate) use print_columns;

/// The first column after those.
pub const FURTHER: usize = 7;

/// In each map, `None` is a record that is known not to exist.
#[derive(Default)]
pub struct Cache {
    pub names: HashMap<Name, Option<u64>>,
    pub subjects: HashMap<u64, Option<Subject>>,
    pub prints: HashMap<u64, Option<Print>>,
    /// Here `None` is a damaged one.
    pub templates: HashMap<u64, Option<Vec<u8>>>,
    /// The prints of the page of subjects that was listed last, in its order.
    pub listed: Vec<u64>,
    template_bytes: usize,
}

pub struct Subject {
    /// `None` if it is damaged.
    pub name: Option<Name>,
    /// Each of them is in the cache.
    pub prints: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Print {
    /// `None` if it is damaged.
    pub record: Option<PrintRecord>,
    pub has_image: bool,
}

impl Cache {
    /// Forgets what is too much. Call it before a load, so that what is loaded stays.
    pub fn make_room(&mut self) {
        if self.names.len().max(self.subjects.len()).max(self.prints.len()) > MAX_RECORDS {
            *self = Self::default();
        } else if self.template_bytes > MAX_TEMPLATE_BYTES {
            self.templates.clear();
            self.template_bytes = 0;
        }
    }

    /// Gives the print's id.
    pub fn add_print(&mut self, row: &Row) -> Result<u64> {
        let (id, subject, enrolled_at) = (row.number(0)?, row.number(1)?, row.number(3)?);
        let finger = u8::try_from(row.get::<i16>(2)?).ok().and_then(Finger::from_code);
        let record = finger
            .zip(row.get::<&[u8]>(4)?.try_into().ok())
            .map(|(finger, source)| PrintRecord { id, subject, finger, enrolled_at, source })
            .filter(|record| row.has(5, record.checksum()));
        self.prints.insert(id, Some(Print { record, has_image: row.get(6)? }));
        Ok(id)
    }

    pub fn add_template(&mut self, id: u64, bytes: Option<Vec<u8>>) {
        self.template_bytes += bytes.as_ref().map_or(0, Vec::len);
        self.templates.insert(id, bytes);
    }

    /// Takes rows of a print, a name and its checksum, in order of subject and print. Gives the subjects' ids.
    pub fn add_subjects(&mut self, rows: &[Row]) -> Result<Vec<u64>> {
        let mut ids = Vec::new();
        for rows in rows.chunk_by(|a, b| a.number(1).ok() == b.number(1).ok()) {
            let (id, text) = (rows[0].number(1)?, rows[0].get::<&str>(FURTHER)?);
            let name = Name::new(text).ok();
            self.names.extend(name.clone().map(|name| (name, Some(id))));
            let name = name.filter(|_| rows[0].has(FURTHER + 1, checksum(&[id], text.as_bytes())));
            let prints = rows.iter().map(|row| self.add_print(row)).collect::<Result<_>>()?;
            self.subjects.insert(id, Some(Subject { name, prints }));
            ids.push(id);
        }
        Ok(ids)
    }
}
