//! Queries.

use std::{ops::Range, time::Duration};

use ridgetree_store::{
    Ahead, Error, Name, PrintRecord, Removal, Result, Shard, SharedSnapshot, Snapshot, State, checksum,
    setting_checksum,
};
use ridgetree_template::Template;

use crate::{
    cache::{Cache, FURTHER, Print, Subject, print_columns},
    connection::{Params, Row, signed},
    session::Session,
};

/// Templates that are fetched at once for a reader who goes through a listing.
const LISTED_TEMPLATES: usize = 256;

/// For the statements that go through a whole table or a wide range of one.
const LONG_PATIENCE: Duration = Duration::from_secs(3600);

/// The rows that [`Cache::add_subjects`] takes, for the subjects that a clause picks.
macro_rules! subjects {
    ($clause:literal) => {
        concat!(
            "SELECT ",
            print_columns!(),
            ", s.name, s.checksum FROM (SELECT * FROM subjects ",
            $clause,
            " OFFSET 0) s, LATERAL (SELECT * FROM prints WHERE subject = s.id OFFSET 0) p ORDER BY s.id, p.id"
        )
    };
}

/// The template in a row's `column`, unless the next does not hold its checksum.
fn sound_template(id: u64, row: &Row, column: usize) -> Result<Option<&[u8]>> {
    Ok(Some(row.get::<&[u8]>(column)?).filter(|bytes| row.has(column + 1, checksum(&[id], bytes))))
}

fn template(id: u64, sound: Option<&[u8]>) -> Result<Template> {
    let bytes = sound.ok_or_else(|| Error::Damaged(format!("the template of print {id} fails its checksum")))?;
    Template::from_bytes(bytes).map_err(|error| Error::Backend(format!("print {id}: {error}").into()))
}

fn record(id: u64, print: Option<Print>) -> Result<PrintRecord> {
    let record = print.and_then(|print| print.record);
    record.ok_or_else(|| Error::Damaged(format!("the record of print {id} fails its checksum")))
}

impl Session<'_> {
    /// Loads those of `keys` that are not `known` into the cache, with `sql` and `store`.
    fn load<K, P: tokio_postgres::types::ToSql + Sync>(
        &self,
        keys: &[K],
        known: impl Fn(&Cache, &K) -> bool,
        (sql, parameter): (&'static str, impl Fn(&K) -> P),
        store: impl FnOnce(&mut Cache, Vec<&K>, &[Row]) -> Result<()>,
    ) -> Result<()> {
        let mut cache = self.cache.borrow_mut();
        if keys.iter().all(|key| known(&cache, key)) {
            return self.keep_lock();
        }
        cache.make_room();
        let unknown: Vec<&K> = keys.iter().filter(|key| !known(&cache, key)).collect();
        let rows = self.all(sql, &[&unknown.iter().map(|key| parameter(key)).collect::<Vec<_>>()])?;
        store(&mut cache, unknown, &rows)
    }

    fn load_subjects(&self, ids: &[u64]) -> Result<()> {
        let query = (subjects!("WHERE id = ANY($1)"), |&id: &u64| signed(id));
        self.load(
            ids,
            |cache, id| cache.subjects.contains_key(id),
            query,
            |cache, unknown, rows| {
                cache.subjects.extend(unknown.into_iter().map(|&id| (id, None)));
                cache.add_subjects(rows).map(drop)
            },
        )
    }

    fn load_names(&self, names: &[Name]) -> Result<()> {
        let query = (subjects!("WHERE name = ANY($1)"), Name::to_string);
        self.load(
            names,
            |cache, name| cache.names.contains_key(name),
            query,
            |cache, unknown, rows| {
                cache.names.extend(unknown.into_iter().map(|name| (name.clone(), None)));
                cache.add_subjects(rows).map(drop)
            },
        )
    }

    fn load_prints(&self, ids: &[u64]) -> Result<()> {
        let sql =
            concat!("SELECT ", print_columns!(), ", template, template_checksum FROM prints p WHERE id = ANY($1)");
        let known = |cache: &Cache, id: &u64| {
            cache.templates.contains_key(id) || cache.prints.get(id).is_some_and(Option::is_none)
        };
        self.load(ids, known, (sql, |&id: &u64| signed(id)), |cache, unknown, rows| {
            cache.prints.extend(unknown.into_iter().map(|&id| (id, None)));
            rows.iter().try_for_each(|row| {
                let id = cache.add_print(row)?;
                cache.add_template(id, sound_template(id, row, FURTHER)?.map(<[u8]>::to_vec));
                Ok(())
            })
        })
    }

    fn with_subject<T>(&self, id: u64, read: impl FnOnce(&Cache, &Subject) -> Result<T>) -> Result<T> {
        self.load_subjects(&[id])?;
        let cache = self.cache.borrow();
        let subject = cache.subjects.get(&id).and_then(Option::as_ref);
        read(&cache, subject.ok_or_else(|| Error::Damaged(format!("subject {id} is missing")))?)
    }

    fn known_print(&self, id: u64) -> Result<Option<Print>> {
        if !self.cache.borrow().prints.contains_key(&id) {
            self.load_prints(&[id])?;
        }
        self.keep_lock()?;
        Ok(self.cache.borrow().prints.get(&id).copied().flatten())
    }

    /// Runs a query whose rows go into the cache.
    fn page(&self, sql: &'static str, params: Params) -> Result<Vec<Row>> {
        self.cache.borrow_mut().make_room();
        self.all(sql, params)
    }
}

impl Snapshot for Session<'_> {
    fn state(&self) -> State {
        self.state
    }

    fn mark(&self, change: u64) -> Result<Option<u64>> {
        if let Some(end) = [0, self.began.last_change].iter().position(|&end| end == change) {
            return Ok(Some(self.marks[end]));
        }
        let sql = "SELECT mark FROM commits WHERE last_change >= $1 ORDER BY last_change LIMIT 1";
        Ok(self.numbers(sql, &[&signed(change)])?.pop())
    }

    fn prefetch(&self, ahead: Ahead) -> Result<()> {
        match ahead {
            Ahead::Prints(ids) => self.load_prints(ids),
            Ahead::Subjects(names) => self.load_names(names),
        }
    }

    fn settings(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let setting = |row: &Row| {
            let (key, value): (String, String) = (row.get(0)?, row.get(1)?);
            let sound = row.has(2, setting_checksum(&key, &value));
            sound.then_some((key, value)).ok_or_else(|| Error::Damaged("a setting fails its checksum".into()))
        };
        let sql = "SELECT key, value, checksum FROM settings WHERE key >= $1 AND starts_with(key, $1) ORDER BY key";
        self.all(sql, &[&prefix])?.iter().map(setting).collect()
    }

    fn subject_id(&self, name: &Name) -> Result<Option<u64>> {
        self.load_names(std::slice::from_ref(name))?;
        let id = self.cache.borrow().names.get(name).copied().flatten();
        // Reading the name proves that the row is sound.
        id.map(|id| self.name(id).map(|_| id)).transpose()
    }

    fn name(&self, subject: u64) -> Result<Name> {
        let damaged = || Error::Damaged(format!("the name of subject {subject} fails its checksum"));
        self.with_subject(subject, |_, found| found.name.clone().ok_or_else(damaged))
    }

    fn subject_ids(&self, after: u64, limit: usize) -> Result<Vec<u64>> {
        let rows = self.page(subjects!("WHERE id > $1 ORDER BY id LIMIT $2"), &[&signed(after), &signed(limit)])?;
        let mut cache = self.cache.borrow_mut();
        cache.listed = rows.iter().map(|row| row.number(0)).collect::<Result<_>>()?;
        cache.add_subjects(&rows)
    }

    fn prints_of(&self, subject: u64) -> Result<Vec<PrintRecord>> {
        self.with_subject(subject, |cache, found| {
            found.prints.iter().map(|&id| record(id, cache.prints.get(&id).copied().flatten())).collect()
        })
    }

    fn prints(&self, after: u64, limit: usize) -> Result<Vec<PrintRecord>> {
        let sql = concat!("SELECT ", print_columns!(), " FROM prints p WHERE id > $1 ORDER BY id LIMIT $2");
        let rows = self.page(sql, &[&signed(after), &signed(limit)])?;
        let mut cache = self.cache.borrow_mut();
        rows.iter().map(|row| cache.add_print(row).and_then(|id| record(id, cache.prints[&id]))).collect()
    }

    fn print(&self, id: u64) -> Result<Option<PrintRecord>> {
        self.known_print(id)?.map(|print| record(id, Some(print))).transpose()
    }

    fn template(&self, id: u64) -> Result<Option<Template>> {
        let wanted = {
            let cache = self.cache.borrow();
            let place = (!cache.templates.contains_key(&id)).then(|| cache.listed.iter().position(|&it| it == id));
            let next = |place| cache.listed[place..].iter().copied().take(LISTED_TEMPLATES).collect();
            place.flatten().map_or_else(|| vec![id], next)
        };
        self.load_prints(&wanted)?;
        let found = self.cache.borrow().templates.get(&id).map(|bytes| template(id, bytes.as_deref()));
        match found {
            None if self.removed(id..id.saturating_add(1))?.is_empty() => {
                Err(Error::Damaged(format!("the template of print {id} is missing")))
            }
            found => found.transpose(),
        }
    }

    fn templates(&self, ids: Range<u64>) -> Result<Vec<(u64, Template)>> {
        let read = |row: &Row| row.number(0).and_then(|id| Ok((id, template(id, sound_template(id, row, 1)?)?)));
        let sql = "SELECT id, template, template_checksum FROM prints WHERE id >= $1 AND id < $2 ORDER BY id";
        self.all(sql, &[&signed(ids.start), &signed(ids.end)])?.iter().map(read).collect()
    }

    fn image(&self, id: u64) -> Result<Option<Vec<u8>>> {
        if !self.known_print(id)?.is_some_and(|print| print.has_image) {
            return Ok(None);
        }
        let read = |row: Row| {
            let sound = Some(row.get::<Vec<u8>>(0)?).filter(|image| row.has(1, checksum(&[id], image)));
            sound.ok_or_else(|| Error::Damaged(format!("the image of print {id} fails its checksum")))
        };
        self.all("SELECT image, image_checksum FROM prints WHERE id = $1", &[&signed(id)])?.pop().map(read).transpose()
    }

    fn removal_after(&self, change: u64) -> Result<Option<Removal>> {
        let read = |row: Row| Ok(Removal { change: row.number(0)?, print: row.number(1)?, removed_at: row.number(2)? });
        let sql = "SELECT change, print, removed_at FROM removals WHERE change > $1 ORDER BY change LIMIT 1";
        self.all(sql, &[&signed(change)])?.pop().map(read).transpose()
    }

    fn removed(&self, ids: Range<u64>) -> Result<Vec<u64>> {
        let sql = "SELECT print FROM removals WHERE print >= $1 AND print < $2 ORDER BY print";
        self.numbers(sql, &[&signed(ids.start), &signed(ids.end)])
    }

    fn pairs(&self, list: u64) -> Result<Vec<[u64; 2]>> {
        let rows = self.all("SELECT a, b FROM pairs WHERE list = $1 ORDER BY a, b", &[&signed(list)])?;
        rows.iter().map(|row| Ok([row.number(0)?, row.number(1)?])).collect()
    }

    fn byte_len(&self) -> Result<u64> {
        let sql = "SELECT sum(pg_total_relation_size(c.oid))::bigint FROM pg_class c
            JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema() AND relkind = 'r'";
        self.db.one(sql, &[])?.number(0)
    }

    /// Going through the subjects does not show a print that has none.
    fn structural_faults(&self) -> Result<Vec<String>> {
        let rows = self.db.all_within(LONG_PATIENCE, "SELECT count(*) FROM prints", &[])?;
        let (found, counted) = (rows.first().map_or(Ok(0), |row| row.number(0))?, self.began.prints);
        Ok((found != counted).then(|| format!("it has {found} rows of prints, not {counted}")).into_iter().collect())
    }
}

impl SharedSnapshot for Session<'_> {
    fn touched(&self, shard: Shard, changes: Range<u64>) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT subject FROM (
                SELECT subject FROM prints WHERE id >= $1 AND id < $2
                UNION ALL SELECT subject FROM removals WHERE change >= $1 AND change < $2
                UNION ALL SELECT unnest(ARRAY[giver, taker]) FROM merges WHERE change >= $1 AND change < $2
            ) changed WHERE shard_of(subject, $3) = $4 ORDER BY subject";
        let [count, number] = [shard.count(), shard.number()].map(i32::from);
        self.numbers(sql, &[&signed(changes.start), &signed(changes.end), &count, &number])
    }

    fn takers(&self, after: u64) -> Result<Vec<u64>> {
        if after >= self.state.last_change {
            return Ok(Vec::new());
        }
        self.numbers("SELECT DISTINCT taker FROM merges WHERE change > $1 ORDER BY taker", &[&signed(after)])
    }

    fn existing(&self, subjects: &[u64]) -> Result<Vec<u64>> {
        self.load_subjects(subjects)?;
        let cache = self.cache.borrow();
        Ok(subjects.iter().copied().filter(|id| cache.subjects.get(id).is_some_and(Option::is_some)).collect())
    }
}
