//! Weighs the minutiae that an alignment pairs against those that it leaves over.

use std::ops::Range;

use ridgetree_simd::{LANES, lanes, math, sum, vectorized};

use crate::{
    growth::{Alignment, Pair},
    layout::Layout,
    overlap::{Overlap, distances},
};

/// Within this many pixels of a pair the warp is sure enough that a minutia should have found its partner.
const NEAR: f32 = 70.0;

/// From a minutia that seldom shows again to one that nearly always does.
const SURE: Range<f32> = 0.15..0.65;

/// Sums over the pairs, and over the other minutiae as far as the other print is clear where they lie.
#[derive(Default)]
pub struct Pairing {
    /// Of each pair's less sure minutia.
    pub confidence: f32,
    pub crowding: f32,
    pub unpaired: f32,
    pub unpaired_sure: f32,
    /// Those that are sure and near a pair.
    pub unpaired_near: f32,
}

impl Pairing {
    pub fn new(a: &Layout, b: &Layout, alignment: &Alignment, overlap: &Overlap) -> Self {
        let mut this = Self::default();
        for [i, j] in alignment.pairs().map(|pair| pair.map(usize::from)) {
            this.confidence += a.confidence.as_flattened()[i].min(b.confidence.as_flattened()[j]);
            this.crowding += a.crowding.as_flattened()[i] + b.crowding.as_flattened()[j];
        }
        vectorized! {
            let [mut all, mut sure, mut near] = [[0.0; LANES]; 3];
            for (side, Layout { points, confidence, .. }) in [a, b].into_iter().enumerate() {
                for ((xs, ys), confidence) in points.x.iter().zip(&points.y).zip(confidence) {
                    let (gaps, seen) = (distances([xs, ys], &overlap.pins[side]), overlap.seen(side, [xs, ys]));
                    // What fills up the last group lies nowhere.
                    let seen = lanes(|l| if (gaps[l] > 0.0) & (xs[l] >= 0.0) { seen[l] } else { 0.0 });
                    for lane in 0..LANES {
                        let share = (confidence[lane] - SURE.start) * (1.0 / (SURE.end - SURE.start));
                        let weight = seen[lane] * math::clamp(share, 0.0, 1.0);
                        all[lane] += seen[lane];
                        sure[lane] += weight;
                        near[lane] += weight * math::max(1.0 - gaps[lane] * (1.0 / NEAR), 0.0);
                    }
                }
            }
            Self { unpaired: sum(all), unpaired_sure: sum(sure), unpaired_near: sum(near), ..this }
        }
    }
}

/// Whether the pairs are of something on the glass: it stays in place, while the rest of the two prints differs. One
/// finger put down twice in the same place would overlap in full.
pub fn is_dirt(a: &Layout, b: &Layout, alignment: &Alignment) -> bool {
    /// Pixels within which a minutia has not moved.
    const STILL: f32 = 3.0;
    let is_still = |&[i, j]: &Pair| a.place(i).iter().zip(b.place(j)).all(|(from, to)| (to - from).abs() <= STILL);
    let (pairs, still) = (alignment.len(), alignment.pairs().filter(is_still).count());
    still > 0 && 6 * still >= pairs && 2 * pairs < a.points.count.min(b.points.count)
}
