//! What earlier runs have left in the store, for any process to read while another searches.

use super::{DedupOptions, Duplicates, Run};
use crate::{Gallery, Result};

/// How far the search for duplicates within a gallery has got.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DedupProgress {
    /// How many of the gallery's changes it has been through.
    pub done: u64,
    /// How many there are. It equals `done` when every print has been searched for.
    pub total: u64,
    /// The effort and the review rate of the last run, which the next needs to go on from it.
    pub options: DedupOptions,
}

#[doc(hidden)]
impl Gallery {
    /// How far the last run of [`Gallery::dedup`] has got, in whatever process.
    pub fn dedup_progress(&self) -> Result<DedupProgress> {
        let saved = Run::new(self, None, &DedupOptions::default())?.saved()?;
        let options = saved.map(|saved| saved.options()).unwrap_or_default();
        let [searched, _] = Run::new(self, None, &options)?.resume()?.searched;
        let snapshot = self.store.read()?;
        let total = snapshot.state().last_change;
        // Renames and removals are changes too, but leave nothing to search for.
        let done = if snapshot.prints(searched, 1)?.is_empty() { total } else { searched };
        Ok(DedupProgress { done, total, options })
    }

    /// The pairs that runs have found so far. It searches for nothing, and changes nothing.
    pub fn duplicates(&self, options: &DedupOptions) -> Result<Duplicates> {
        let run = Run::new(self, None, options)?;
        let pairs = run.report([0; 2])?;
        Ok(Duplicates { pairs, certain_threshold: run.certain, review_threshold: run.review, searched: 0 })
    }
}
