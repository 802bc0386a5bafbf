//! Scores as probabilities.

/// The score of a set of comparisons, given the best of them: each was a further chance for a stranger.
pub fn best_of(score: f32, comparisons: usize) -> f32 {
    if comparisons <= 1 {
        return score;
    }
    // The union bound, which holds however alike the prints of a set are.
    (score - 10.0 * (comparisons as f32).log10()).max(0.0)
}

/// The score that a stranger reaches with any of `subjects` in at most `fpir` of searches.
pub fn threshold(fpir: f64, subjects: u64) -> f32 {
    (-10.0 * (fpir / subjects.max(1) as f64).log10()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_chances_cost_ten_points_a_decade() {
        assert_eq!((threshold(0.001, 1), threshold(0.001, 1_000_000)), (30.0, 90.0));
        assert_eq!((best_of(50.0, 1), best_of(50.0, 10), best_of(5.0, 10)), (50.0, 40.0, 0.0));
    }
}
