//! How far a run has got, kept in the store with what it found.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::{CALIBRATION_VERSION, Result};

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// What the searches depend on. Under other settings they are made again.
    settings: String,
    /// The other gallery's last change when the run began, and its mark.
    other_history: (u64, Option<u64>),
    /// On each side, the last change whose print needs no search any more.
    pub searched: [u64; 2],
    /// What `searched` was when a run last finished.
    pub reported: [u64; 2],
}

impl Run<'_> {
    pub(super) fn resume(&self) -> Result<Progress> {
        let settings = format!("{CALIBRATION_VERSION} {} {}", self.options.effort, self.options.review_fpir);
        let saved = self.sides[0].store.read()?.settings(&self.key())?.pop();
        let saved = saved.and_then(|(_, text)| serde_json::from_str::<Progress>(&text).ok());

        let other = self.sides[1].store.read()?;
        let last_change = other.state().last_change;
        let other_history = (last_change, other.mark(last_change)?);
        // Searching all of side 0 covers the prints that side 1 has now.
        let fresh = Progress { settings, other_history, searched: [0, last_change], reported: [0; 2] };
        Ok(match saved {
            Some(saved) if other.mark(saved.other_history.0)? != saved.other_history.1 => fresh,
            Some(saved) if self.options.restart || saved.settings != fresh.settings => {
                Progress { reported: saved.reported, ..fresh }
            }
            Some(saved) => Progress { other_history, ..saved },
            None => fresh,
        })
    }

    pub(super) fn save(&self, progress: &Progress, links: &[[u64; 2]]) -> Result<()> {
        let mut transaction = self.sides[0].store.write()?;
        links.iter().try_for_each(|&link| transaction.add_pair(self.list, link))?;
        transaction
            .set(&self.key(), Some(&serde_json::to_string(progress).expect("it holds only text and numbers")))?;
        transaction.commit()?;
        Ok(())
    }

    fn key(&self) -> String {
        format!("dedup.{:016x}", self.list)
    }
}

impl Progress {
    /// The other gallery's last change when this run began.
    pub fn other_end(&self) -> u64 {
        self.other_history.0
    }
}
