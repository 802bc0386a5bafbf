//! Listing, renaming, merging and removing.

use std::iter;

use ridgetree_store::{Name, PrintRecord, Snapshot};
use ridgetree_template::{Finger, Template};

use crate::{
    Error, Gallery, Result,
    error::damaged_store,
    indexes::copies_templates,
    query::{compatible, template_of},
};

/// Subjects that a listing reads from one snapshot.
const PAGE_SUBJECTS: usize = 1024;

/// An enrolled person.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// Their name, in Unicode NFC.
    pub name: String,
    /// Their prints, oldest first. There is at least one.
    pub prints: Vec<PrintRecord>,
}

/// What a removal did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Removed {
    /// How many prints went.
    pub prints: usize,
    /// Whether no file holds them any more. If a long read or a failed write was in the way, the next change
    /// finishes the work. In PostgreSQL it is never true.
    pub wiped: bool,
}

/// The id of a subject that must exist.
pub(crate) fn id(snapshot: &dyn Snapshot, name: &str) -> Result<u64> {
    snapshot.subject_id(&Name::new(name)?)?.ok_or_else(|| Error::NoSubject(name.to_owned()))
}

pub(crate) fn subject(snapshot: &dyn Snapshot, id: u64) -> Result<Subject> {
    Ok(Subject { name: snapshot.name(id)?.into(), prints: snapshot.prints_of(id)? })
}

/// Of two prints of the same content, the one that lacks an image or else a position that the other has, or the second.
fn lesser(snapshot: &dyn Snapshot, [a, b]: [PrintRecord; 2]) -> Result<PrintRecord> {
    if !compatible(a.finger, b.finger) {
        return Err(Error::TwoPositions(a.id, b.id));
    }
    let worth = |print: PrintRecord| snapshot.image(print.id).map(|it| (it.is_some(), print.finger != Finger::UNKNOWN));
    Ok(if worth(a)? < worth(b)? { a } else { b })
}

impl Gallery {
    /// Every subject, in order of enrolment. It reads a few at a time, and ends after an error.
    pub fn subjects(&self) -> impl Iterator<Item = Result<Subject>> {
        let (mut after, start) = (Some(0), self.store.read().map(|snapshot| snapshot.state()).ok());
        let mut listed = 0;
        let mut page = move |after| -> Result<Vec<Subject>> {
            let snapshot = self.store.read()?;
            let ids = snapshot.subject_ids(after, PAGE_SUBJECTS)?;
            listed += ids.len() as u64;
            if ids.is_empty() && start.is_some_and(|start| start == snapshot.state() && start.subjects != listed) {
                return Err(damaged_store("some subjects are missing"));
            }
            ids.into_iter().map(|id| subject(&*snapshot, id)).collect()
        };
        let pages = iter::from_fn(move || match page(after.take()?) {
            Ok(subjects) => {
                after = subjects.last().and_then(|last| last.prints.first()).map(|print| print.subject);
                Some(subjects.into_iter().map(Ok).collect())
            }
            Err(error) => Some(vec![Err(error)]),
        });
        pages.flatten()
    }

    /// One subject.
    pub fn subject(&self, name: &str) -> Result<Subject> {
        let snapshot = self.store.read()?;
        subject(&*snapshot, id(&*snapshot, name)?)
    }

    /// The template of an enrolled print.
    pub fn template(&self, print_id: u64) -> Result<Template> {
        let snapshot = self.store.read()?;
        template_of(&*snapshot, &snapshot.print(print_id)?.ok_or(Error::NoPrint(print_id))?)
    }

    /// Removes a subject and all their prints.
    pub fn remove(&self, subject: &str) -> Result<Removed> {
        self.remove_each(&[subject], &[]).remove(0)
    }

    /// Removes one print, and its subject if they have no other.
    pub fn remove_print(&self, print_id: u64) -> Result<Removed> {
        self.remove_each(&[], &[print_id]).remove(0)
    }

    /// Removes these subjects and then these prints, each in a commit of its own, and wipes once for all of them.
    #[doc(hidden)]
    pub fn remove_each(&self, subjects: &[&str], print_ids: &[u64]) -> Vec<Result<Removed>> {
        let of_subject = |name: &&str| self.erase(|snapshot| Ok(snapshot.prints_of(id(snapshot, name)?)?));
        let alone = |&id: &u64| self.erase(|snapshot| Ok(vec![snapshot.print(id)?.ok_or(Error::NoPrint(id))?]));
        let counts: Vec<_> = subjects.iter().map(of_subject).chain(print_ids.iter().map(alone)).collect();
        let wiped = counts.iter().any(Result::is_ok) && self.wipe();
        counts.into_iter().map(|count| count.map(|prints| Removed { prints, wiped })).collect()
    }

    /// Gives a subject a name that no other has.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        let (name, mut transaction) = (Name::new(to)?, self.store.write()?);
        let subject = id(&*transaction, from)?;
        if transaction.subject_id(&name)?.is_some_and(|holder| holder != subject) {
            return Err(Error::NameTaken(name.into()));
        }
        transaction.rename(subject, &name)?;
        transaction.commit()?;
        self.wipe();
        Ok(())
    }

    /// Gives all the prints of the subject `from` to the subject `into`, and removes the first name. Of content
    /// that both have, one print is kept.
    pub fn merge(&self, from: &str, into: &str) -> Result<()> {
        let mut transaction = self.store.write()?;
        let (giver, taker) = (id(&*transaction, from)?, id(&*transaction, into)?);
        if giver == taker {
            return Err(Error::Option { name: "the subjects to merge", range: "two different ones" });
        }
        let (given, held) = (transaction.prints_of(giver)?, transaction.prints_of(taker)?);
        let twins = given.iter().filter_map(|new| Some([*held.iter().find(|old| old.source == new.source)?, *new]));
        let spare = twins.map(|twins| lesser(&*transaction, twins)).collect::<Result<Vec<_>>>()?;
        if given.len() + held.len() - spare.len() > Self::MAX_PRINTS_A_SUBJECT {
            return Err(Error::TooManyPrints(into.to_owned()));
        }
        transaction.merge(giver, taker)?;
        spare.into_iter().try_for_each(|print| transaction.remove_print(&PrintRecord { subject: taker, ..print }))?;
        transaction.commit()?;
        self.wipe();
        Ok(())
    }

    /// Drops removed prints from the indexes now, and shrinks the store if half of its prints were removed. Otherwise
    /// the first change that comes a day after a removal does it.
    pub fn purge(&self) -> Result<()> {
        self.indexes.purge()
    }

    /// Gives how many prints went.
    fn erase(&self, find: impl FnOnce(&dyn Snapshot) -> Result<Vec<PrintRecord>>) -> Result<usize> {
        let mut transaction = self.store.write()?;
        let prints = find(&*transaction)?;
        prints.iter().try_for_each(|print| transaction.remove_print(print))?;
        transaction.commit()?;
        Ok(prints.len())
    }

    /// Whether no file holds what was erased any more. What fails here is done again after the next change.
    fn wipe(&self) -> bool {
        self.prepared.clear();
        let wiped = self.store.wipe().unwrap_or(false);
        let spares_index = || copies_templates(&*self.store.read()?).map(|copies| !copies);
        (self.indexes.tend().is_ok() || spares_index().unwrap_or(false)) && wiped
    }
}
