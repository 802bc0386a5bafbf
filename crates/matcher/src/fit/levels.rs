//! The calibration: which weighted sum impostors pass how often.

use super::Sample;
use crate::{
    evidence::Terms,
    model::{LEVEL_STEP, best},
};

/// A level is measured only where at least this many impostors pass it.
const MIN_PASSING: f32 = 10.0;

/// The tail's slope is taken over this many of the last measured steps.
const TAIL_STEPS: usize = 4;

/// Past the last measured level, each step is made this much longer than the measured ones, to err on the safe side.
const TAIL_MARGIN: f32 = 1.1;

/// Some strangers are more alike than most, such as two fingers of one person. So the common ones may pass each level
/// only this share as often as it says.
const ALLOWED_SHARE: f32 = 0.7;

/// Levels that hold for every group, and one more that continues the tail.
pub fn calibrate(weights: &Terms, groups: &[Vec<&Sample>]) -> Option<Vec<f32>> {
    let highest = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
    let mut levels = groups.iter().map(|group| measure(weights, group)).reduce(highest)?;
    let &[first, .., last] = levels.last_chunk::<{ TAIL_STEPS + 1 }>()?;
    levels.push(last + TAIL_MARGIN * (last - first) / TAIL_STEPS as f32);
    levels.is_sorted_by(|a, b| a < b).then_some(levels)
}

/// The sums that impostors pass at each step of score, as far as there are enough of them to tell.
fn measure(weights: &Terms, samples: &[&Sample]) -> Vec<f32> {
    let impostors = || samples.iter().filter(|sample| !sample.genuine);
    let mut sums: Vec<f32> = impostors().filter_map(|sample| Some(best(weights, &sample.alignments)?.1)).collect();
    sums.sort_unstable_by(|a, b| b.total_cmp(a));
    let count = impostors().count() as f32;
    let passing = (0..)
        .map(|step| count * if step == 0 { 1.0 } else { ALLOWED_SHARE * 10f32.powf(-0.1 * LEVEL_STEP * step as f32) });
    let measurable = passing.take_while(|&passing| passing >= MIN_PASSING);
    measurable.filter_map(|passing| sums.get(passing as usize).or(sums.last())).copied().collect()
}
