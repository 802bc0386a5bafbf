//! What a search reads: segments that cover every change.

use std::{
    sync::{Arc, PoisonError},
    time::SystemTime,
};

use ridgetree_index::Segment;
use ridgetree_store::Snapshot;

use super::{Index, files::Coverage, survey::Part};
use crate::{Error, Result, history::Commit};

/// A search that finds more changes than this unfiled writes their segments, so that the next process need not.
const MEMORY_CHANGES: u64 = 512;

/// Where it cannot write, it makes up at most this many in memory: about a gigabyte.
const READ_ONLY_CHANGES: u64 = 250_000;

#[derive(Default)]
pub struct View {
    parts: Vec<Arc<Part>>,
    latest: Commit,
    stamp: Option<SystemTime>,
    /// Files that were found damaged and could not be deleted.
    shunned: Vec<Coverage>,
}

impl Index {
    /// Runs a search on segments that hold every print acknowledged so far, through the change that it is told.
    /// The snapshot may be later still. If the search meets damage, the segment is rebuilt and it runs again.
    pub fn search<T>(&self, search: impl Fn(&dyn Snapshot, &[&Segment], u64) -> Result<T>) -> Result<T> {
        self.repairing(|| {
            let (view, snapshot) = (self.current_view(), self.store.read()?);
            let fresh = view.latest == Commit::latest(&*snapshot)? && view.stamp == self.folder.stamp();
            let (view, snapshot) = if fresh {
                (view, snapshot)
            } else {
                // A server can be restored to an earlier state under a process that goes on.
                if !view.latest.is_in(&*snapshot)? {
                    self.forget_view();
                }
                let wanted = snapshot.state().last_change;
                drop(snapshot);
                (self.refresh(wanted)?, self.store.read()?)
            };
            let segments = view.parts.iter().map(|part| &part.segment).filter(|segment| segment.print_count() > 0);
            search(&*snapshot, &segments.collect::<Vec<_>>(), view.latest.last_change)
        })
    }

    /// Runs `work` again if it meets a damaged segment, after setting aside all that are.
    pub(super) fn repairing<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        match work() {
            Err(Error::IndexDamaged(_)) => self.discard_damaged().and_then(|_| work()),
            done => done,
        }
    }

    /// Verifies every segment, and says how many failed.
    pub fn discard_damaged(&self) -> Result<usize> {
        let mut view = self.view.lock().unwrap_or_else(PoisonError::into_inner);
        // The files are mapped afresh, since a mapping trusts the blocks that it has verified before.
        let mut damaged = self.survey(&[])?.parts;
        damaged.retain(|part| part.segment.verify().is_err());
        damaged.iter().for_each(|part| self.folder.discard(&part.coverage));
        let mut shunned = self.folder.list()?;
        shunned.retain(|listed| damaged.iter().any(|part| part.coverage == *listed));
        *view = Arc::new(View { shunned, ..View::default() });
        Ok(damaged.len())
    }

    pub(super) fn forget_view(&self) {
        *self.view.lock().unwrap_or_else(PoisonError::into_inner) = Arc::default();
    }

    fn current_view(&self) -> Arc<View> {
        self.view.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn refresh(&self, wanted: u64) -> Result<Arc<View>> {
        let mut view = self.view.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = self.folder.stamp();
        if view.latest.last_change >= wanted && view.stamp == stamp {
            return Ok(view.clone());
        }
        let look = || {
            let mut survey = self.survey(&view.parts)?;
            survey.parts.retain(|part| !view.shunned.contains(&part.coverage));
            for part in view.parts.iter().filter(|part| part.in_memory && part.coverage.width() > MEMORY_CHANGES) {
                if survey.has_room_for(&part.coverage) {
                    survey.insert(part.clone());
                }
            }
            Ok::<_, Error>(survey)
        };
        let mut survey = look()?;
        if survey.missing() > MEMORY_CHANGES {
            let written = self.catch_up();
            if written.is_ok() {
                // A merge that fails leaves the search slower and no less right.
                let _ = self.merge_due(super::Pace::Settled);
            }
            survey = look()?;
            let missing = survey.missing();
            if missing > READ_ONLY_CHANGES {
                let cause = written.err().unwrap_or(Error::IndexDamaged(ridgetree_index::Damaged));
                return Err(Error::IndexBehind { missing, cause: Box::new(cause) });
            }
        }
        for gap in survey.gaps() {
            self.file_in_memory(gap, |part| survey.insert(part))?;
        }
        *view = Arc::new(View { parts: survey.parts, latest: survey.latest, stamp, shunned: view.shunned.clone() });
        Ok(view.clone())
    }
}
