//! What shapes the tree, and how it is searched.

use serde::{Deserialize, Serialize};

use crate::BadParameter;

/// Real impressions hardly ever share a longer path.
pub(super) const MAX_MINUTIAE: usize = 12;

/// These bound a search's time: the paths from a root grow as the depth to the power of the skips.
pub(super) const MAX_SKIPS: usize = 3;
const MAX_FEATURES: usize = 5;

/// The parameters of a [`PathTree`](super::PathTree). The last two, and the margins, may differ between searches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathParameters {
    /// The paper's N: the minutiae in a path. The first two fix the vertical, and each further one is a level.
    pub minutiae: usize,
    /// How many nearest neighbours of one minutia are taken before the path moves on to the nearest of them.
    pub kplet: usize,
    /// Whether the step between the first two minutiae is binned too.
    pub first_step: bool,
    /// What is measured of each step.
    pub bins: Vec<Binning>,
    /// Which branches a probe follows.
    pub search: Search,
    /// Whether a print counts only those of its votes that agree on one turn and shift.
    pub pose_check: bool,
}

/// One feature's bins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binning {
    /// What is measured.
    pub feature: Feature,
    /// In ascending order: pixels for a distance, degrees from 0 to 360 for an angle, none for the kind.
    pub boundaries: Vec<f32>,
    /// How far across a boundary the value may lie in another impression, in the same unit.
    pub margin: f32,
}

/// Something measured of the step from one minutia to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// Its length.
    Distance,
    /// Its angle to the path's first step.
    Angle,
    /// The difference between the two minutiae's directions.
    Orientation,
    /// Its angle to the direction of the minutia that it leaves.
    Bearing,
    /// Whether the minutia that it reaches is a bifurcation.
    Kind,
}

/// Which branches a probe follows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Whether it also takes the bin across a boundary, wherever a value is within its margin of one.
    pub multiple: bool,
    /// What one path may spend on backtracking to further branches. Crossing a boundary costs the square of the
    /// distance to it, in margins, less 1 if the first margin is free.
    pub max_cost: f32,
    /// The cost of passing over a nearest neighbour, as one that the enrolled print may lack.
    pub skip_cost: f32,
}

impl Search {
    /// The paper's single-path mode.
    pub const SINGLE: Self = Self { multiple: false, max_cost: 0.0, skip_cost: 1.0 };

    /// The paper's multiple-path mode.
    pub const MULTIPLE: Self = Self { multiple: true, ..Self::SINGLE };

    pub(super) fn most_skips(self) -> usize {
        (self.max_cost / self.skip_cost) as usize
    }

    /// What a path may spend on forks after so many skips.
    pub(super) fn budget(self, skips: usize) -> f32 {
        (self.max_cost - skips as f32 * self.skip_cost).max(0.0)
    }

    /// The cost of crossing a boundary that is so many margins away.
    pub(super) fn fork_cost(self, margins: f32) -> f32 {
        // A value on the boundary itself must not make a single path fork.
        if self.multiple { (margins * margins - 1.0).max(0.0) } else { (margins * margins).max(f32::MIN_POSITIVE) }
    }
}

impl Binning {
    /// Equal bins of an angle, with the first boundary at `first` degrees.
    pub fn even(feature: Feature, bins: u8, first: f32, margin: f32) -> Self {
        let boundaries = (0..bins).map(|bin| first + f32::from(bin) * 360.0 / f32::from(bins)).collect();
        Self { feature, boundaries, margin }
    }

    fn check(&self) -> Result<(), BadParameter> {
        let name = format!("{:?}", self.feature).to_lowercase();
        let (counts, limit) = match self.feature {
            Feature::Distance => (1..=255, 1_000.0),
            Feature::Angle | Feature::Orientation | Feature::Bearing => (2..=255, 360.0),
            Feature::Kind => (0..=0, 1.0),
        };
        BadParameter::unless_within(&format!("the number of {name} boundaries"), self.boundaries.len(), counts)?;
        BadParameter::unless_within(&format!("the {name} margin"), self.margin, 0.0..=limit)?;
        let within = self.boundaries.iter().all(|boundary| (0.0..limit).contains(boundary));
        (within && self.boundaries.is_sorted_by(|a, b| a < b))
            .then_some(())
            .ok_or_else(|| BadParameter(format!("the {name} boundaries must ascend, from 0 to under {limit}")))
    }
}

impl Default for PathParameters {
    /// The paper's bins and depth, with both of the extensions that it proposes.
    fn default() -> Self {
        let search = Search { max_cost: 2.0, ..Search::MULTIPLE };
        Self { kplet: 2, first_step: true, search, pose_check: true, ..Self::published() }
    }
}

impl PathParameters {
    /// The paper's tree and its multiple-path search, with nothing added.
    pub fn published() -> Self {
        let bins = vec![
            Binning { feature: Feature::Distance, boundaries: vec![30.0], margin: 6.0 },
            Binning::even(Feature::Angle, 8, 0.0, 4.5),
            Binning::even(Feature::Orientation, 8, 0.0, 4.5),
        ];
        Self { minutiae: 6, kplet: 1, first_step: false, bins, search: Search::MULTIPLE, pose_check: false }
    }

    pub(super) fn check(&self) -> Result<(), BadParameter> {
        BadParameter::unless_within("the number of minutiae in a path", self.minutiae, 3..=MAX_MINUTIAE)?;
        BadParameter::unless_within("the k-plet size", self.kplet, 1..=self.minutiae - 2)?;
        BadParameter::unless_within("the number of features", self.bins.len(), 1..=MAX_FEATURES)?;
        BadParameter::unless_within("the cost limit", self.search.max_cost, 0.0..=100.0)?;
        BadParameter::unless_within("the cost of a skip", self.search.skip_cost, 0.01..=1_000.0)?;
        BadParameter::unless_within("the cost limit over the cost of a skip", self.search.most_skips(), 0..=MAX_SKIPS)?;
        self.bins.iter().try_for_each(Binning::check)
    }
}
