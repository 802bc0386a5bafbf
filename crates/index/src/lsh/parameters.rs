//! What shapes the hash tables, and how they are searched.

use ridgetree_template::KeypointRecipe;
use serde::{Deserialize, Serialize};

use super::MAX_KEYPOINTS;
use crate::BadParameter;

/// The parameters of a [`SiftLsh`](super::SiftLsh). The last two may differ between searches.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LshParameters {
    /// The keypoints that are filed and searched for. A template may have a larger set that includes them.
    pub keypoints: KeypointRecipe,
    /// The paper's k: the bits in a hash. With 0, every keypoint is compared with every other.
    pub bits: usize,
    /// The paper's l: the number of hash tables.
    pub tables: usize,
    /// Draws the bits.
    pub seed: u64,
    /// How many nearest neighbours each of the probe's keypoints votes for.
    pub neighbours: usize,
    /// Whether a print counts only those of its votes that agree on one turn and shift.
    pub pose_check: bool,
}

impl Default for LshParameters {
    /// Wider descriptors, which differ more between impressions and so take a shorter hash, and a pose check.
    fn default() -> Self {
        Self { keypoints: KeypointRecipe::default(), bits: 160, neighbours: 2, pose_check: true, ..Self::published() }
    }
}

impl LshParameters {
    /// The paper's method, with nothing added.
    pub fn published() -> Self {
        Self {
            keypoints: KeypointRecipe::published(),
            bits: 200,
            tables: 20,
            seed: 0,
            neighbours: 1,
            pose_check: false,
        }
    }

    pub(super) fn check(&self) -> Result<(), BadParameter> {
        BadParameter::unless_within("the number of bits in a hash", self.bits, 0..=4_096)?;
        BadParameter::unless_within("the number of hash tables", self.tables, 1..=256)?;
        BadParameter::unless_within("the number of neighbours", self.neighbours, 1..=256)?;
        let KeypointRecipe { max_count, max_scale, cell_side, .. } = self.keypoints;
        BadParameter::unless_within("the side of a descriptor's cell", cell_side, KeypointRecipe::CELL_SIDES)?;
        BadParameter::unless_within("the number of keypoints", max_count.map_or(1, usize::from), 1..=MAX_KEYPOINTS)?;
        BadParameter::unless_within("the scale limit", max_scale.unwrap_or(1.0), 1.0..=1_000.0)
    }
}
