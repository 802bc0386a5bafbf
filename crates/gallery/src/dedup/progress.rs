//! How far a run has got, kept in the store with what it found.

use serde::{Deserialize, Serialize};

use super::{DedupOptions, Run};
use crate::{CALIBRATION_VERSION, Result};

/// What the searches depend on. Under other settings they are made again.
#[derive(PartialEq, Serialize, Deserialize)]
struct Settings {
    calibration: u32,
    effort: f32,
    /// As text, since the JSON parser may round the last digit another way.
    review_fpir: String,
}

/// A run starts again where this cannot be read, which loses only time.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    settings: Settings,
    /// The other gallery's last change when the run began, and its mark.
    other_history: (u64, Option<u64>),
    /// On each side, the last change whose print needs no search any more.
    pub searched: [u64; 2],
    /// What `searched` was when a run last finished.
    pub reported: [u64; 2],
}

impl Run<'_> {
    pub(super) fn resume(&self) -> Result<Progress> {
        let (effort, review_fpir) = (self.options.effort, self.options.review_fpir.to_string());
        let (settings, saved) = (Settings { calibration: CALIBRATION_VERSION, effort, review_fpir }, self.saved()?);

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

    pub(super) fn saved(&self) -> Result<Option<Progress>> {
        Ok(self.sides[0].store.read()?.setting(&self.key())?.and_then(|text| serde_json::from_str(&text).ok()))
    }

    fn key(&self) -> String {
        format!("dedup.{:016x}", self.list)
    }
}

impl Progress {
    /// The options under which a run goes on from here.
    pub fn options(&self) -> DedupOptions {
        let (Settings { effort, review_fpir, .. }, usual) = (&self.settings, DedupOptions::default());
        DedupOptions { effort: *effort, review_fpir: review_fpir.parse().unwrap_or(usual.review_fpir), ..usual }
    }

    /// The other gallery's last change when this run began.
    pub fn other_end(&self) -> u64 {
        self.other_history.0
    }
}
