//! From evidence to a score.

use std::borrow::Cow;

use crate::{
    evidence::{SMALL, Terms},
    fitted,
    layout::Layout,
};

/// Points of score from one level of the calibration to the next.
pub const LEVEL_STEP: f32 = 5.0;

/// The weights and calibration for one kind of comparison.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) weights: Terms,
    /// The weighted sums that impostors pass with scores of 0, 5, 10 and so on. Past the last, the last step repeats.
    pub(crate) levels: Cow<'static, [f32]>,
}

impl Model {
    pub(crate) fn fitted(a: &Layout, b: &Layout) -> &'static Self {
        match a.has_ridges && b.has_ridges {
            true if a.field.area.max(b.field.area) < SMALL => &fitted::SMALL_RIDGES,
            true => &fitted::RIDGES,
            false => &fitted::MINUTIAE,
        }
    }

    /// The score of the best alignment; 0 when there is none.
    pub(crate) fn score(&self, alignments: &[Terms]) -> f32 {
        let Some((_, sum)) = best(&self.weights, alignments) else { return 0.0 };
        let below = self.levels.partition_point(|&level| level < sum).clamp(1, self.levels.len() - 1) - 1;
        let (low, high) = (self.levels[below], self.levels[below + 1]);
        (LEVEL_STEP * (below as f32 + (sum - low) / (high - low))).max(0.0)
    }
}

/// The alignment with the highest weighted sum, and that sum.
pub fn best<'a>(weights: &Terms, alignments: &'a [Terms]) -> Option<(&'a Terms, f32)> {
    let weigh = |terms: &Terms| terms.iter().zip(weights).map(|(term, weight)| term * weight).sum::<f32>();
    alignments.iter().map(|terms| (terms, weigh(terms))).max_by(|a, b| a.1.total_cmp(&b.1))
}
