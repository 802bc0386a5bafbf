//! Changes.

use std::{
    thread,
    time::{Duration, Instant},
};

use ridgetree_store::{
    Error, Name, NewPrint, Owner, PrintRecord, Result, Snapshot, State, Transaction, checksum, new_mark, now,
    setting_checksum,
};

use crate::{
    cache::{Cache, Print, Subject},
    connection::{Connection, Params, signed},
    pool::Pool,
    session::Session,
};

/// New rows are sent once their templates and images reach this size.
const UNSENT_BYTES: usize = 8 << 20;

/// How long a writer that lost its connection during a commit tries to learn the outcome, and how often.
const DOUBT_PATIENCE: Duration = Duration::from_secs(5);
const DOUBT_PAUSE: Duration = Duration::from_millis(200);

/// New subjects and prints, column by column.
#[derive(Default)]
pub struct Unsent {
    subject_numbers: [Vec<i64>; 2],
    names: Vec<String>,
    print_numbers: [Vec<i64>; 6],
    image_checksums: Vec<Option<i64>>,
    sources: Vec<Vec<u8>>,
    templates: Vec<Vec<u8>>,
    images: Vec<Option<Vec<u8>>>,
    bytes: usize,
}

impl Unsent {
    fn add_subject(&mut self, id: u64, name: &Name) {
        push_each(&mut self.subject_numbers, [id, name_checksum(id, name)]);
        self.names.push(name.to_string());
    }

    fn add_print(&mut self, record: &PrintRecord, template: Vec<u8>, image: Option<&[u8]>) {
        let &PrintRecord { id, subject, finger, enrolled_at, source } = record;
        let [own_sum, template_sum] = [record.checksum(), checksum(&[id], &template)].map(u64::from);
        push_each(&mut self.print_numbers, [id, subject, enrolled_at, finger.code().into(), own_sum, template_sum]);
        self.bytes += template.len() + image.map_or(0, <[u8]>::len);
        self.image_checksums.push(image.map(|image| checksum(&[id], image).into()));
        self.sources.push(source.to_vec());
        self.templates.push(template);
        self.images.push(image.map(<[u8]>::to_vec));
    }

    pub fn send(&mut self, db: &Connection) -> Result<()> {
        if self.templates.is_empty() {
            return Ok(());
        }
        let sql = "WITH named AS (
                INSERT INTO subjects (id, checksum, name) SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::text[])
            ) INSERT INTO prints (
                id, subject, enrolled_at, finger, checksum, template_checksum, image_checksum, source, template, image
            ) SELECT * FROM unnest(
                $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[], $9::bigint[], $10::bigint[],
                $11::bytea[], $12::bytea[], $13::bytea[]
            )";
        let Self { subject_numbers: [a, b], names, print_numbers: [c, d, e, f, g, h], .. } = &*self;
        let Self { image_checksums, sources, templates, images, .. } = &*self;
        db.all(sql, &[a, b, names, c, d, e, f, g, h, image_checksums, sources, templates, images])?;
        *self = Self::default();
        Ok(())
    }
}

fn push_each<const N: usize>(columns: &mut [Vec<i64>; N], row: [u64; N]) {
    columns.iter_mut().zip(row).for_each(|(column, number)| column.push(signed(number)));
}

fn name_checksum(subject: u64, name: &Name) -> u64 {
    checksum(&[subject], name.as_str().as_bytes()).into()
}

/// Gives the commit's mark.
pub fn record_commit(db: &Connection, State { last_change, subjects, prints }: State) -> Result<u64> {
    let mark = new_mark()?;
    let commit = [last_change, mark, subjects, prints];
    let ([a, b, c, d], sum) = (commit.map(signed), i64::from(checksum(&commit, &[])));
    db.all("INSERT INTO commits VALUES ($1, $2, $3, $4, $5)", &[&a, &b, &c, &d, &sum])?;
    Ok(mark)
}

/// Whether the commit with this last change and mark stands, if the server comes back in time to say.
fn learn_outcome(pool: &Pool, last_change: u64, mark: u64) -> Option<bool> {
    let look = || {
        // Holding the lock proves that the doubtful transaction has ended. Committing waits for the same disks and
        // standbys as it should have.
        let session = Session::write(pool)?;
        let stands = session.mark(last_change)? == Some(mark);
        Box::new(session).commit().map(|_| stands)
    };
    let began = Instant::now();
    while began.elapsed() < DOUBT_PATIENCE {
        match look() {
            Ok(stands) => return Some(stands),
            Err(_) => thread::sleep(DOUBT_PAUSE),
        }
    }
    None
}

impl Session<'_> {
    fn next_change(&mut self) -> u64 {
        self.state.last_change += 1;
        self.state.last_change
    }

    /// Runs a statement that changes rows which the cache may hold. Gives how many rows it returned.
    fn alter(&mut self, sql: &'static str, params: Params) -> Result<usize> {
        *self.cache.get_mut() = Cache::default();
        Ok(self.all(sql, params)?.len())
    }

    fn remove_if_empty(&mut self, subject: u64) -> Result<()> {
        let sql =
            "DELETE FROM subjects WHERE id = $1 AND NOT EXISTS (SELECT FROM prints WHERE subject = $1) RETURNING id";
        self.state.subjects -= self.alter(sql, &[&signed(subject)])? as u64;
        Ok(())
    }
}

impl Transaction for Session<'_> {
    fn add_print(&mut self, owner: Owner, print: &NewPrint) -> Result<PrintRecord> {
        let id = self.next_change();
        let (cache, unsent) = (self.cache.get_mut(), self.unsent.get_mut());
        let subject = match owner {
            Owner::Existing(subject) => subject,
            Owner::New(name) => {
                unsent.add_subject(id, name);
                cache.names.insert(name.clone(), Some(id));
                cache.subjects.insert(id, Some(Subject { name: Some(name.clone()), prints: Vec::new() }));
                self.state.subjects += 1;
                id
            }
        };
        let &NewPrint { template, finger, enrolled_at, source, image } = print;
        let record = PrintRecord { id, subject, finger, enrolled_at, source };
        unsent.add_print(&record, template.to_bytes(), image);
        cache.prints.insert(id, Some(Print { record: Some(record), has_image: image.is_some() }));
        if let Some(Some(known)) = cache.subjects.get_mut(&subject) {
            known.prints.push(id);
        }
        self.state.prints += 1;
        if unsent.bytes > UNSENT_BYTES {
            unsent.send(&self.db)?;
        }
        self.keep_lock().map(|()| record)
    }

    fn remove_print(&mut self, print: &PrintRecord) -> Result<()> {
        let [change, id, now] = [self.next_change(), print.id, now()].map(signed);
        let sql = "WITH gone AS (DELETE FROM prints WHERE id = $2 RETURNING id, subject)
            INSERT INTO removals SELECT $1, id, subject, $3 FROM gone RETURNING print";
        self.state.prints -= self.alter(sql, &[&change, &id, &now])? as u64;
        self.remove_if_empty(print.subject)
    }

    fn rename(&mut self, subject: u64, name: &Name) -> Result<()> {
        self.next_change();
        let [id, sum] = [subject, name_checksum(subject, name)].map(signed);
        self.alter("UPDATE subjects SET name = $2, checksum = $3 WHERE id = $1", &[&id, &name.as_str(), &sum]).map(drop)
    }

    fn merge(&mut self, from: u64, into: u64) -> Result<()> {
        let [change, giver, taker] = [self.next_change(), from, into].map(signed);
        let moved =
            |print: PrintRecord| (signed(print.id), i64::from(PrintRecord { subject: into, ..print }.checksum()));
        let (ids, sums): (Vec<_>, Vec<_>) = self.prints_of(from)?.into_iter().map(moved).unzip();
        let sql = "WITH noted AS (INSERT INTO merges VALUES ($1, $2, $3))
            UPDATE prints SET subject = $3, checksum = ($5::bigint[])[array_position($4::bigint[], id)]
            WHERE subject = $2";
        self.alter(sql, &[&change, &giver, &taker, &ids, &sums])?;
        self.remove_if_empty(from)
    }

    fn set(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        let Some(value) = value else { return self.all("DELETE FROM settings WHERE key = $1", &[&key]).map(drop) };
        let sql = "INSERT INTO settings VALUES ($1, $2, $3) ON CONFLICT (key) DO UPDATE SET value = $2, checksum = $3";
        self.all(sql, &[&key, &value, &i64::from(setting_checksum(key, value))]).map(drop)
    }

    fn add_pair(&mut self, list: u64, [a, b]: [u64; 2]) -> Result<()> {
        let [list, a, b] = [list, a, b].map(signed);
        self.all("INSERT INTO pairs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", &[&list, &a, &b]).map(drop)
    }

    fn commit(mut self: Box<Self>) -> Result<State> {
        let (pool, state) = (self.db.pool, self.state);
        self.unsent.get_mut().send(&self.db)?;
        let mark = (state != self.began).then(|| record_commit(&self.db, state)).transpose()?;
        let committed = self.db.run("COMMIT");
        self.db.undo_at_end = false;
        drop(self);
        let Err(error) = committed else { return Ok(state) };
        match (mark.and_then(|mark| learn_outcome(pool, state.last_change, mark)), error) {
            (Some(true), _) => Ok(state),
            (Some(false), error) => Err(error),
            (None, Error::Unavailable(cause)) => Err(Error::InDoubt(cause)),
            (None, error) => Err(Error::InDoubt(error.to_string())),
        }
    }
}
