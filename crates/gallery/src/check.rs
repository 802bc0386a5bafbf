//! Verifying everything, and backing it up.

use std::path::Path;

use ridgetree_index::{Damaged, Segment};
use ridgetree_store::{Error as StoreError, Snapshot, State};
use serde::Serialize;

use crate::{Error, Gallery, Result, error::damaged_store, query::template_of};

/// Records that are read at a time.
const PAGE_LEN: usize = 1024;

/// More faults than this say nothing new, and would only fill the memory.
const MAX_FAULTS: usize = 1000;

/// What a check found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// How many subjects were read whole.
    pub subjects: u64,
    /// How many prints they have.
    pub prints: u64,
    /// What is lost or damaged in the store. It is empty when all is well.
    pub faults: Vec<String>,
    /// How many index files were damaged. They were made again, which loses nothing.
    pub rebuilt_segments: usize,
}

impl Gallery {
    /// Reads and verifies every record and every index block, and brings the indexes up to date.
    pub fn check(&self) -> Result<Checked> {
        let mut checked = check_store(&*self.store.scan()?)?;
        if checked.faults.is_empty() {
            for index in self.indexes.all()? {
                checked.rebuilt_segments += index.discard_damaged()?;
                index.search(holds_every_print)?;
            }
            // A read-only gallery is sound without these.
            let _ = (self.store.wipe(), self.indexes.tend());
        }
        Ok(checked)
    }

    /// Checks the store and copies it to a new file, while the gallery stays in use.
    ///
    /// [`Gallery::import`] reads the file. Named `store.db` in an empty folder, it is the gallery as it was.
    pub fn backup(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let taken = || Error::Exists(path.to_owned());
        if path.exists() {
            return Err(taken());
        }
        if let Some(fault) = check_store(&*self.store.scan()?)?.faults.into_iter().next() {
            return Err(damaged_store(fault));
        }
        let written = self
            .store
            .backup(path)
            .map_err(|cause| Error::File { path: path.to_owned(), cause: Box::new(cause.into()) })?;
        written.then_some(()).ok_or_else(taken)
    }
}

fn check_store(snapshot: &dyn Snapshot) -> Result<Checked> {
    let mut checked = Checked { subjects: 0, prints: 0, faults: Vec::new(), rebuilt_segments: 0 };
    let mut after = 0;
    while checked.faults.len() < MAX_FAULTS {
        let page = checked.note("", snapshot.subject_ids(after, PAGE_LEN).map_err(Error::from))?.unwrap_or_default();
        let Some(&last) = page.last() else { break };
        page.into_iter().try_for_each(|subject| checked.read_subject(snapshot, subject))?;
        after = last;
    }
    let State { subjects, prints, .. } = snapshot.state();
    if (checked.subjects, checked.prints) != (subjects, prints) {
        let Checked { subjects: sound_subjects, prints: sound_prints, .. } = checked;
        checked
            .faults
            .push(format!("{sound_subjects} of {subjects} subjects and {sound_prints} of {prints} prints are sound"));
    }
    checked.note("", snapshot.settings("").map_err(Error::from))?;
    let structural = checked.note("", snapshot.structural_faults().map_err(Error::from))?;
    checked.faults.extend(structural.into_iter().flatten());
    Ok(checked)
}

impl Checked {
    fn read_subject(&mut self, snapshot: &dyn Snapshot, subject: u64) -> Result<()> {
        let Some(name) = self.note("", snapshot.name(subject).map_err(Error::from))? else { return Ok(()) };
        let (whose, mut sound) = (format!("subject {:?}: ", name.as_str()), 0);
        let prints = self.note(&whose, snapshot.prints_of(subject).map_err(Error::from))?.unwrap_or_default();
        for print in &prints {
            let read = template_of(snapshot, print).and_then(|_| Ok(snapshot.image(print.id)?));
            sound += usize::from(self.note(&whose, read)?.is_some());
        }
        self.prints += sound as u64;
        self.subjects += u64::from(sound > 0 && sound == prints.len());
        Ok(())
    }

    /// Takes damage down as a fault, and passes any other error on.
    fn note<T>(&mut self, whose: &str, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(Error::Store(StoreError::Damaged(what))) => {
                self.faults.push(format!("{whose}{what}"));
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}

fn holds_every_print(snapshot: &dyn Snapshot, segments: &[&Segment], through: u64) -> Result<()> {
    let mut filed =
        segments.iter().flat_map(|segment| (0..segment.print_count() as u32).map(|at| segment.print_id(at)));
    let mut after = 0;
    loop {
        let page = snapshot.prints(after, PAGE_LEN)?;
        for print in page.iter().filter(|print| print.id <= through) {
            if filed.find(|id| !id.is_ok_and(|id| id < print.id)) != Some(Ok(print.id)) {
                return Err(Damaged.into());
            }
        }
        let Some(last) = page.last() else { return Ok(()) };
        after = last.id;
    }
}
