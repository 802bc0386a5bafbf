//! Keeps a replica up to date: it asks which of its subjects a range of changes touched, and copies those as they are.

use std::sync::{PoisonError, atomic::Ordering};

use ridgetree_store::{Ahead, NewPrint, Owner, PrintRecord, SharedSnapshot, Transaction};

use super::{
    Replica, identity,
    message::{Position, bare, encode},
    replica::{LABEL_SETTING, Label, copied_name, copied_source, source_id},
};
use crate::{Error, Result, history::Commit, indexes::purged, query::template_of};

/// A step covers about this many of the shard's own changes, and is one commit of the copy.
const STEP_CHANGES: u64 = 4096;

/// Templates that are fetched at once.
const PAGE_PRINTS: usize = 256;

/// A fault of the store must not be taken for one of the copy.
fn upstream<T>(read: Result<T, impl Into<Error>>) -> Result<T> {
    read.map_err(|error| Error::Unavailable(error.into().to_string()))
}

impl Replica {
    /// Copies what is new, and keeps the index in shape. Call it often, from one thread. `progress` is told how many
    /// changes are done, and of how many.
    pub fn keep_up(&self, mut progress: impl FnMut(u64, u64)) -> Result<()> {
        let mut work = || {
            let mut follower = self.copy.indexes.follower();
            let to_purge = loop {
                let following = self.following.lock().unwrap_or_else(PoisonError::into_inner);
                let source = upstream(self.source.read_shared())?;
                let (Position { through, seen, .. }, to_purge) = (self.step(&*source)?, upstream(purged(&*source))?);
                drop((source, following));
                progress(through, seen.last_change);
                if through == seen.last_change {
                    break to_purge;
                }
                follower.advance(self.copy.store.read()?.state().last_change);
            };
            self.copy.store.wipe()?;
            follower.finish()?;
            self.copy.indexes.follow_purge(to_purge)
        };
        self.heeding_damage(work())
    }

    /// Catches up with a change.
    pub(super) fn reach(&self, change: u64) -> Result<Position> {
        let reached = || Some(self.position()).filter(|position| position.through >= change && !self.is_spoiled());
        loop {
            if let Some(position) = reached() {
                return Ok(position);
            }
            let _following = self.following.lock().unwrap_or_else(PoisonError::into_inner);
            if reached().is_none()
                && self.heeding_damage(self.step(&*upstream(self.source.read_shared())?))?.seen.last_change < change
            {
                return Err(Error::Unavailable("the searcher's store is behind the front's".into()));
            }
        }
    }

    /// Call it while `following` is held.
    fn step(&self, source: &dyn SharedSnapshot) -> Result<Position> {
        let before = self.position();
        if upstream(identity(source))? != self.gallery || !upstream(before.seen.is_in(source))? {
            self.spoiled.store(true, Ordering::Relaxed);
        }
        if self.is_spoiled() {
            return Err(Error::Unavailable("the searcher's copy is damaged, or its store was restored".into()));
        }
        let seen = upstream(Commit::latest(source))?;
        let through = seen.last_change.min(before.through + STEP_CHANGES * u64::from(self.shard.count()));
        let mut position = Position { through, seen, ..before };
        let changes = before.through + 1..through + 1;
        let touched = if changes.is_empty() { Vec::new() } else { upstream(source.touched(self.shard, changes))? };
        if !touched.is_empty() {
            let mut copy = self.copy.store.write()?;
            let start = copy.state().last_change;
            copy_subjects(source, &touched, &mut *copy)?;
            position.prints = copy.state().prints;
            let label = Label { gallery: self.gallery, shard: [self.shard.number(), self.shard.count()], position };
            copy.set(LABEL_SETTING, Some(&encode(&label)))?;
            let erased = copy.removal_after(start)?.is_some();
            copy.commit()?;
            if erased {
                self.copy.prepared.clear();
            }
        }
        *self.position.lock().unwrap_or_else(PoisonError::into_inner) = position;
        Ok(position)
    }
}

/// Gives these subjects the prints in the copy that they have in the source. The subjects ascend.
fn copy_subjects(source: &dyn SharedSnapshot, subjects: &[u64], copy: &mut dyn Transaction) -> Result<()> {
    let (existing, mut missing) = (upstream(source.existing(subjects))?, Vec::new());
    for &subject in subjects {
        let exists = existing.binary_search(&subject).is_ok();
        let wanted = if exists { upstream(source.prints_of(subject))? } else { Vec::new() };
        let held =
            copy.subject_id(&copied_name(subject))?.map(|id| copy.prints_of(id)).transpose()?.unwrap_or_default();
        for gone in held.iter().filter(|held| wanted.iter().all(|print| print.id != source_id(held))) {
            copy.remove_print(gone)?;
        }
        missing.extend(wanted.into_iter().filter(|print| held.iter().all(|held| source_id(held) != print.id)));
    }
    for page in missing.chunks(PAGE_PRINTS) {
        upstream(source.prefetch(Ahead::Prints(&page.iter().map(|print| print.id).collect::<Vec<_>>())))?;
        for print @ &PrintRecord { id, subject, finger, .. } in page {
            let (name, template) = (copied_name(subject), bare(&upstream(template_of(source, print))?));
            let owner = copy.subject_id(&name)?.map_or(Owner::New(&name), Owner::Existing);
            let new = NewPrint { template: &template, finger, enrolled_at: 0, source: copied_source(id), image: None };
            copy.add_print(owner, &new)?;
        }
    }
    Ok(())
}
