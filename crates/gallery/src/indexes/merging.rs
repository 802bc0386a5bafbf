//! Keeps the segments few, and drops removed prints from them.

use std::{ops::Range, sync::Arc};

use ridgetree_index::{Damaged, MAX_PRINTS, MergeError, merge};

use super::{
    Index,
    files::{Coverage, Duty},
    survey::Part,
};
use crate::{Error, Result, error::At, history::Commit};

/// A segment is left alone while it is over this many times as large as all the later ones together. So a million
/// prints lie in at most six segments, nearly all of them in the first.
const GROWTH: usize = 8;

/// A bulk enrolment lets this many segments gather, so that it copies each posting once.
const BULK_SEGMENTS: usize = 64;

/// A smaller segment is made again in a moment, which is not worth a sync at every merge.
const DURABLE_PRINTS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Many more prints are coming.
    Bulk,
    Settled,
}

/// Which neighbours to merge, given each segment's number of prints.
fn plan(prints: &[usize], pace: Pace) -> Vec<Range<usize>> {
    let (mut groups, mut first) = (Vec::new(), 0);
    while first < prints.len() {
        let (mut end, mut later) = (first + 1, 0);
        while end < prints.len() && prints[first] + later + prints[end] <= MAX_PRINTS {
            (end, later) = (end + 1, later + prints[end]);
        }
        if end == first + 1 || prints[first] > GROWTH * later {
            first += 1;
            continue;
        }
        if pace == Pace::Settled || end < prints.len() || end - first >= BULK_SEGMENTS {
            groups.push(first..end);
        }
        first = end;
    }
    groups
}

impl Index {
    /// Merges what is due, unless another thread or process is at it.
    pub(super) fn merge_due(&self, pace: Pace) -> Result<()> {
        if self.due(pace)?.is_empty() {
            return Ok(());
        }
        let Some(_duty) = self.folder.try_take(Duty::Merging)? else { return Ok(()) };
        self.folder.sweep()?;
        self.due(pace)?.into_iter().try_for_each(|parts| self.merge(&parts))
    }

    /// Rewrites each segment that holds a removed print.
    pub(super) fn purge(&self) -> Result<()> {
        self.repairing(|| {
            let _duty = self.folder.take(Duty::Merging)?;
            self.folder.sweep()?;
            for part in self.survey(&[])?.parts {
                let removed = self.store.read()?.removed(part.coverage.changes.clone())?;
                if removed.into_iter().find_map(|id| part.segment.ordinal(id).transpose()).transpose()?.is_some() {
                    self.merge(&[part])?;
                }
            }
            Ok(())
        })?;
        self.forget_view();
        Ok(())
    }

    fn due(&self, pace: Pace) -> Result<Vec<Vec<Arc<Part>>>> {
        let parts = self.survey(&[])?.parts;
        let unbroken = parts.chunk_by(|a, b| a.coverage.changes.end == b.coverage.changes.start);
        let groups = unbroken.flat_map(|parts| {
            let prints: Vec<usize> = parts.iter().map(|part| part.segment.print_count()).collect();
            plan(&prints, pace).into_iter().map(|group| parts[group].to_vec())
        });
        Ok(groups.collect())
    }

    /// Replaces one or more neighbours with one segment.
    fn merge(&self, parts: &[Arc<Part>]) -> Result<()> {
        let changes = parts[0].coverage.changes.start..parts[parts.len() - 1].coverage.changes.end;
        let snapshot = self.store.read()?;
        let (removed, Commit { last_change: as_of, mark }) =
            (snapshot.removed(changes.clone())?, Commit::latest(&*snapshot)?);
        drop(snapshot);

        let (coverage, segments) =
            (Coverage { changes, as_of }, parts.iter().map(|part| &part.segment).collect::<Vec<_>>());
        let durable = segments.iter().map(|segment| segment.print_count()).sum::<usize>() >= DURABLE_PRINTS;
        self.folder.publish(&coverage, durable, |out| {
            match merge(&segments, |id| removed.binary_search(&id).is_err(), &coverage.label(mark), out) {
                Ok(()) => Ok(()),
                Err(MergeError::Write(error)) => Err(error).at(self.folder.path()),
                Err(MergeError::Damaged(_) | MergeError::Incompatible) => Err(Error::IndexDamaged(Damaged)),
            }
        })?;
        parts.iter().filter(|part| part.coverage != coverage).for_each(|part| self.folder.discard(&part.coverage));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds segments of `step` prints, merging as planned. Gives the segments and how often a print was copied.
    fn grow(total: usize, step: usize, pace: Pace) -> (Vec<usize>, f64) {
        let (mut segments, mut copied) = (Vec::new(), 0);
        for added in (step..=total).step_by(step) {
            segments.push(step);
            for group in plan(&segments, if added + step > total { Pace::Settled } else { pace }).into_iter().rev() {
                let prints = segments.drain(group.clone()).sum();
                segments.insert(group.start, prints);
                copied += prints;
            }
            assert!(segments.len() <= added / MAX_PRINTS + if pace == Pace::Bulk { BULK_SEGMENTS + 2 } else { 7 });
        }
        (segments, copied as f64 / total as f64)
    }

    #[test]
    fn a_bulk_enrolment_is_copied_once_into_a_segment_for_each_million() {
        let (segments, copies) = grow(5_000_000, 20_000, Pace::Bulk);
        assert_eq!((segments.len(), copies), (5, 1.0));
    }

    #[test]
    fn single_enrolments_are_copied_a_bounded_number_of_times() {
        let (segments, copies) = grow(2_000_000, 16, Pace::Settled);
        assert!(segments.iter().all(|&prints| prints <= MAX_PRINTS) && copies < 50.0, "{copies} copies");
    }
}
