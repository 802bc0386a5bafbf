//! Telling a store from one that was restored to an earlier state, and went another way from there.

use ridgetree_store::Snapshot;
use serde::{Deserialize, Serialize};

use crate::{Result, error::damaged_store};

/// A commit. The default one lies before any, and is in every history.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub last_change: u64,
    pub mark: u64,
}

impl Commit {
    pub fn latest(snapshot: &dyn Snapshot) -> Result<Self> {
        let last_change = snapshot.state().last_change;
        let mark = snapshot.mark(last_change)?.ok_or_else(|| damaged_store("a commit is missing"))?;
        Ok(Self { last_change, mark })
    }

    /// Whether the snapshot has this commit, and so all before it.
    pub fn is_in(self, snapshot: &dyn Snapshot) -> Result<bool> {
        Ok(self == Self::default() || snapshot.mark(self.last_change)? == Some(self.mark))
    }
}
