//! From a range of changes to segments.

use std::{
    ops::Range,
    panic,
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use ridgetree_index::{Entries, SegmentBuilder};

use super::{
    Index,
    files::{Coverage, Duty},
    survey::Part,
};
use crate::{
    Result,
    error::{At, damaged_store},
};

/// Fewer changes than this get no file: a new process files them in memory in about a millisecond.
pub const TAIL_CHANGES: u64 = 16;

/// The changes that one thread sorts in memory, about 100 MB of the default scheme's postings.
pub const RUN_CHANGES: u64 = 16_384;

/// A scheme with larger entries ends its runs at this size.
const RUN_BYTES: usize = 192 << 20;

/// Enough threads to keep up with the store's one writer, and few enough to bound the memory.
const MAX_THREADS: usize = 4;

/// The changes that are read from one snapshot.
const PAGE_CHANGES: u64 = 256;

/// How many runs may be sorted at once.
pub fn threads() -> usize {
    rayon::current_num_threads().min(MAX_THREADS)
}

impl Index {
    /// Writes segments for the gaps, unless they are only a short tail.
    pub(super) fn catch_up(&self) -> Result<()> {
        if self.survey(&[])?.missing() < TAIL_CHANGES {
            return Ok(());
        }
        let _duty = self.folder.take(Duty::Filing)?;
        let gaps = self.survey(&[])?.gaps();
        let threads = if gaps.iter().any(|gap| gap.end - gap.start > PAGE_CHANGES) { threads() } else { 1 };
        let runs = Mutex::new(gaps.into_iter().flat_map(|gap| {
            let length = (gap.end - gap.start).div_ceil(threads as u64).clamp(PAGE_CHANGES, RUN_CHANGES);
            gap.clone().step_by(length as usize).map(move |start| start..gap.end.min(start + length))
        }));
        let work = || {
            let mut builder = SegmentBuilder::new(&*self.scheme);
            let next = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
            std::iter::from_fn(next).try_for_each(|run| self.file_on_disk(&mut builder, run))
        };
        // Not rayon's threads: while it waited, this one could be handed a search that needs the locks it holds.
        thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            others
                .into_iter()
                .fold(work(), |done, other| done.and(other.join().unwrap_or_else(|p| panic::resume_unwind(p))))
        })
    }

    /// These files are small or soon merged, and cheap to make again, so they are not synced.
    pub(super) fn file_on_disk(&self, builder: &mut SegmentBuilder, changes: Range<u64>) -> Result<()> {
        self.file(builder, changes, |builder, coverage, label| {
            self.folder.publish(&coverage, false, |out| builder.write(label, out).at(self.folder.path()))
        })
    }

    pub(super) fn file_in_memory(&self, changes: Range<u64>, mut add: impl FnMut(Arc<Part>)) -> Result<()> {
        self.file(&mut SegmentBuilder::new(&*self.scheme), changes, |builder, coverage, _| {
            add(Arc::new(Part { coverage, segment: builder.build(), in_memory: true }));
            Ok(())
        })
    }

    /// Reads the prints that the changes added, and hands them over run by run with a coverage and a label.
    fn file(
        &self,
        builder: &mut SegmentBuilder,
        changes: Range<u64>,
        mut deliver: impl FnMut(&SegmentBuilder, Coverage, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut entries, mut run_start) = (Entries::default(), changes.start);
        builder.clear();
        for start in changes.clone().step_by(PAGE_CHANGES as usize) {
            let (end, snapshot) = (changes.end.min(start + PAGE_CHANGES), self.store.scan()?);
            let (templates, as_of) = (snapshot.templates(start..end)?, snapshot.state().last_change);
            let mark = snapshot
                .mark(as_of)?
                .filter(|_| as_of >= end - 1)
                .ok_or_else(|| damaged_store("a commit is missing"))?;
            drop(snapshot);
            for (id, template) in templates {
                entries.clear();
                self.scheme.file(&template, &mut entries);
                builder.add(id, &entries);
            }
            if end == changes.end || builder.byte_len() >= RUN_BYTES || builder.print_count() as u64 >= 2 * RUN_CHANGES
            {
                let coverage = Coverage { changes: run_start..end, as_of };
                deliver(builder, coverage.clone(), &coverage.label(mark))?;
                builder.clear();
                run_start = end;
            }
        }
        Ok(())
    }
}
