//! Files a bulk enrolment while it goes on.

use std::{
    ops::Range,
    panic,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use ridgetree_index::SegmentBuilder;

use super::{
    Index, Indexes, Pace,
    filing::{self, RUN_CHANGES},
};
use crate::Result;

/// A slow enrolment is filed this often, so that a search beside it has little to make up.
const RUN_TIME: Duration = Duration::from_secs(5);

/// A run takes a hundred times as long.
const POLL_TIME: Duration = Duration::from_millis(5);

/// Hands each run of commits to a thread of its own. The commits stand whatever becomes of that, and what a thread
/// fails to file is left as a gap, which [`Follower::finish`] tries again and reports.
pub(crate) struct Follower<'a> {
    indexes: &'a Indexes,
    /// The changes that no thread was given yet.
    waiting: Option<Range<u64>>,
    since: Instant,
    running: Vec<JoinHandle<()>>,
    finished: bool,
}

impl Indexes {
    pub fn follower(&self) -> Follower<'_> {
        Follower { indexes: self, waiting: None, since: Instant::now(), running: Vec::new(), finished: false }
    }
}

impl Follower<'_> {
    /// Takes note of a commit. It waits if the threads have fallen behind.
    pub fn advance(&mut self, last_change: u64) {
        let start = self.waiting.as_ref().map_or(1, |waiting| waiting.start);
        let first = self.waiting.replace(start..last_change + 1).is_none();
        if first {
            // One commit is no bulk enrolment, and is spared a thread.
            let filed = self.indexes.default.survey(&[]).ok().and_then(|survey| survey.gaps().pop());
            self.waiting = Some(filed.map_or(last_change + 1, |tail| tail.start)..last_change + 1);
        } else if last_change + 1 - start >= RUN_CHANGES || last_change >= start && self.since.elapsed() >= RUN_TIME {
            self.join_down_to(filing::threads() - 1);
            let (indexes, changes) = (self.indexes.all().unwrap_or_default(), start..last_change + 1);
            let work = move || indexes.iter().for_each(|index| drop(file_run(index, changes.clone())));
            self.running.extend(thread::Builder::new().spawn(work));
            (self.waiting, self.since) = (Some(last_change + 1..last_change + 1), Instant::now());
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.settle()
    }

    fn settle(&mut self) -> Result<()> {
        self.finished = true;
        self.join_down_to(0);
        self.indexes.tend()
    }

    /// Waits for whichever threads end first, since the oldest may be in a long merge.
    fn join_down_to(&mut self, count: usize) {
        while self.running.len() > count {
            match self.running.iter().position(JoinHandle::is_finished) {
                Some(ended) => self.running.remove(ended).join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                None => thread::sleep(POLL_TIME),
            }
        }
    }
}

impl Drop for Follower<'_> {
    fn drop(&mut self) {
        if !self.finished && !thread::panicking() {
            let _ = self.settle();
        }
    }
}

fn file_run(index: &Index, changes: Range<u64>) -> Result<()> {
    // A search in another process may have filed some of them already.
    for gap in index.survey(&[])?.gaps() {
        let unfiled = gap.start.max(changes.start)..gap.end.min(changes.end);
        index.file_on_disk(&mut SegmentBuilder::new(&*index.scheme), unfiled)?;
    }
    index.merge_due(Pace::Bulk)
}
