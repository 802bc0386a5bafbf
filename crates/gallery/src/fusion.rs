//! One score for several probes against several prints.
//!
//! Impressions of one finger are more chances at the same evidence, so only the best counts here, and it is marked down by
//! their number. Different fingers are nearly independent evidence, which Fisher's method adds up. The query may hold fingers
//! that the subject never enrolled, so the best finger is tried alone, then the best two, and so on. Every choice that
//! was open is paid for with the union bound, which keeps the result a chance that a stranger scores that high.

use std::f64::consts::LN_10;

use ridgetree_matcher::best_of;

/// Points of score for each unit of natural logarithm.
const POINTS_A_NAT: f64 = 10.0 / LN_10;

/// What each finger after the first is marked down by. One person's fingers share their ridge spacing and often their
/// pattern, so a stranger who is like one of them is somewhat like the others.
const KINSHIP_POINTS: f32 = 3.0;

/// A probe compared with one of a subject's prints.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    /// Which probe, and which print.
    pub prints: [usize; 2],
    /// The same number for all the probes that may be of one finger.
    pub probe_finger: usize,
    /// The same number for all the prints that are known to be of one finger.
    pub print_finger: usize,
    pub score: f32,
}

/// The score of all the pairs that could be compared, or `None` if there are none. It leaves them best first.
pub(crate) fn fuse(pairs: &mut [Pair]) -> Option<f32> {
    pairs.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
    let alone = best_of(pairs.first()?.score, pairs.len());
    let fingers = distinct(pairs, |pair| pair.probe_finger);
    let most = fingers.min(distinct(pairs, |pair| pair.print_finger));
    if most == 1 {
        return Some(alone);
    }

    // No finger speaks twice, on either side.
    let mut chosen: Vec<Pair> = Vec::with_capacity(most);
    for pair in pairs.iter() {
        if !chosen
            .iter()
            .any(|other| other.probe_finger == pair.probe_finger || other.print_finger == pair.print_finger)
        {
            chosen.push(*pair);
        }
    }
    let tries = |finger| pairs.iter().filter(|pair| pair.probe_finger == finger).count();
    let mut scores: Vec<f32> = chosen.iter().map(|pair| best_of(pair.score, tries(pair.probe_finger))).collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));

    scores.iter_mut().skip(1).for_each(|score| *score = (*score - KINSHIP_POINTS).max(0.0));

    let together = (2..=scores.len()).map(|count| best_of(fisher(&scores[..count]), subsets(fingers, count)));
    Some(best_of(together.fold(alone, f32::max), most))
}

fn distinct(pairs: &[Pair], finger: impl Fn(&Pair) -> usize) -> usize {
    let mut fingers: Vec<usize> = pairs.iter().map(finger).collect();
    fingers.sort_unstable();
    fingers.dedup();
    fingers.len()
}

/// The score of the sum of independent scores: the tail of a gamma distribution.
pub(crate) fn fisher(scores: &[f32]) -> f32 {
    let nats = scores.iter().map(|&score| f64::from(score)).sum::<f64>() / POINTS_A_NAT;
    let series = (1..scores.len()).rev().fold(1.0, |later, term| 1.0 + later * nats / term as f64);
    (POINTS_A_NAT * (nats - series.ln())) as f32
}

/// The ways to choose `count` of `fingers`.
pub(crate) fn subsets(fingers: usize, count: usize) -> usize {
    (0..count).map(|taken| (fingers - taken) as f64 / (taken + 1) as f64).product::<f64>().round() as usize
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn fused(pairs: &[(usize, usize, f32)]) -> f32 {
        let pair = |&(probe_finger, print_finger, score)| Pair { prints: [0; 2], probe_finger, print_finger, score };
        fuse(&mut pairs.iter().map(pair).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn one_finger_counts_once_and_two_add_up() {
        assert_eq!(fused(&[(0, 0, 40.0)]), 40.0);
        assert_eq!(fused(&[(0, 0, 40.0), (0, 1, 40.0)]), best_of(40.0, 2));
        assert_eq!(fused(&[(0, 0, 40.0), (1, 0, 40.0)]), best_of(40.0, 2));
        // The sum is 77, or p = 10^-7.7. Its chance is p * (1 - ln p), doubled for having tried one finger and two.
        assert!((fused(&[(0, 0, 40.0), (1, 1, 40.0)]) - 61.26).abs() < 0.01);
        assert_eq!(fused(&[(0, 0, 80.0), (1, 1, 0.0)]), best_of(best_of(80.0, 2), 2));
    }

    #[test]
    fn strangers_pass_a_score_no_more_often_than_it_says() {
        const TRIALS: usize = 20_000;
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for (fingers, positions_known) in [(2, true), (2, false), (4, false), (10, true)] {
            let mut stranger = || {
                let all = (0..fingers).flat_map(|probe| (0..fingers).map(move |print| (probe, print)));
                let compared = all.filter(|(probe, print)| probe == print || !positions_known);
                fused(
                    &compared
                        .map(|(probe, print)| (probe, print, -10.0 * random.random::<f32>().log10()))
                        .collect::<Vec<_>>(),
                )
            };
            let passed = (0..TRIALS).filter(|_| stranger() >= 20.0).count();
            assert!((TRIALS / 5000..=TRIALS / 100).contains(&passed), "{passed} passed with {fingers} fingers");
        }
    }
}
