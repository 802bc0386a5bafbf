//! Several impressions of one finger as one larger print.
//!
//! Each impression is laid on the other side's print by itself, so they need not overlap each other. What two of them
//! both match is the same evidence twice, so each counts by the share of its paired minutiae that no better one paired.

use ridgetree_matcher::best_of;

use crate::{
    Result,
    fusion::{Pair, fisher, subsets},
};

/// An impression that scores under this cannot earn what it costs to count it.
const LEAST_SCORE: f32 = 15.0;

/// The most impressions that add up.
const MOST: usize = 5;

/// Each impression counted halves the share of the chances that its sum gets, so all sums together add at most half.
const COUNT_POINTS: f32 = 3.0;

/// The score of the best pair together with those that share its probe or its print; 0 if there are none.
///
/// `pairs` come best first. `paired` gives the minutiae that a pair's alignment joins: the probe's, then the print's.
pub(crate) fn composite(pairs: &[Pair], mut paired: impl FnMut(&Pair) -> Result<Vec<[usize; 2]>>) -> Result<f32> {
    let mut highest = 0f32;
    for side in 0..2 {
        let sharing = || pairs.iter().filter(|pair| pair.prints[side] == pairs[0].prints[side]);
        let counted: Vec<_> = sharing().take_while(|pair| pair.score >= LEAST_SCORE).take(MOST).collect();
        if counted.len() < 2 {
            continue;
        }
        let (mut covered, mut scores) = ([false; 256], Vec::new());
        for pair in counted {
            let minutiae = paired(pair)?;
            let new = minutiae.iter().filter(|minutia| !std::mem::replace(&mut covered[minutia[side]], true)).count();
            scores.push(pair.score * new as f32 / minutiae.len().max(1) as f32);
        }
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        for count in 2..=scores.len() {
            let together = best_of(fisher(&scores[..count]), subsets(sharing().count() - 1, count - 1));
            highest = highest.max(together - COUNT_POINTS * count as f32);
        }
    }
    Ok(best_of(highest, pairs.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One probe against prints that each score 60, and pair ten of its minutiae from the given one on.
    fn of(firsts: &[usize]) -> f32 {
        let pair = |print| Pair { prints: [0, print], probe_finger: 0, print_finger: 0, score: 60.0 };
        let paired = |pair: &Pair| Ok((0..10).map(|at| [firsts[pair.prints[1]] + at, at]).collect());
        composite(&(0..firsts.len()).map(pair).collect::<Vec<_>>(), paired).unwrap()
    }

    #[test]
    fn only_what_is_new_adds_up() {
        assert!(of(&[0]) == 0.0 && of(&[0, 0]) < best_of(60.0, 2));
        assert!(60.0 < of(&[0, 5]) && of(&[0, 5]) < of(&[0, 10]) && of(&[0, 10]) < of(&[0, 10, 20]));
    }
}
