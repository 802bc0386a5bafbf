//! Bins of a measured value, and the walk over the neighbouring bins that it may have had in another impression.

use crate::segment::mix;

/// A value's bin, and the bin across its nearest boundary.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fork {
    pub own: u32,
    pub other: u32,
    /// What it costs to take `other`.
    pub cost: f32,
}

impl Fork {
    /// Bins a value on a line. The boundaries ascend, and each belongs to the bin above it. The cost is the distance
    /// to the nearest.
    pub fn on_line(value: f32, boundaries: &[f32]) -> Self {
        let own = boundaries.partition_point(|&boundary| boundary <= value);
        let down = own.checked_sub(1).map_or(f32::INFINITY, |below| value - boundaries[below]);
        let up = boundaries.get(own).map_or(f32::INFINITY, |above| above - value);
        let own = own as u32;
        if down < up { Self { own, other: own - 1, cost: down } } else { Self { own, other: own + 1, cost: up } }
    }

    /// The same on a circle of this `period`, which two or more boundaries cut into as many bins.
    pub fn on_circle(value: f32, boundaries: &[f32], period: f32) -> Self {
        let (first, bins) = (boundaries[0], boundaries.len() as u32);
        let value = value - period * ((value - first) / period).floor();
        let own = boundaries.partition_point(|&boundary| boundary <= value).max(1) - 1;
        let (down, up) = (value - boundaries[own], boundaries.get(own + 1).unwrap_or(&(first + period)) - value);
        let (own, step, cost) = if down < up { (own as u32, bins - 1, down) } else { (own as u32, 1, up) };
        Self { own, other: (own + step) % bins, cost }
    }
}

/// The key of a leaf of the tree whose levels are bins: a sum, so that changing one level's bin is one step.
pub fn key(forks: &[Fork]) -> u64 {
    forks.iter().enumerate().fold(0, |key, (level, fork)| key.wrapping_add(term(level, fork.own)))
}

/// Mixed, so that two leaves share a key as rarely as two random numbers do. The offset keeps 0 from staying 0.
fn term(level: usize, bin: u32) -> u64 {
    mix(((level as u64) << 32 | u64::from(bin)).wrapping_add(0x9e37_79b9_7f4a_7c15))
}

/// Adds the key and cost of each leaf whose forks cost at most `budget` in all, its own leaf first.
/// Past `most` leaves, the dearest forks are not taken.
pub fn walk(forks: &[Fork], budget: f32, most: usize, leaves: &mut Vec<(u64, f32)>) {
    let first = leaves.len();
    leaves.push((key(forks), 0.0));
    let mut open: Vec<_> = forks.iter().enumerate().filter(|(_, fork)| fork.cost <= budget).collect();
    open.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
    for (level, fork) in open {
        let change = term(level, fork.other).wrapping_sub(term(level, fork.own));
        for leaf in first..leaves.len() {
            let (key, cost) = leaves[leaf];
            if cost + fork.cost <= budget && leaves.len() - first < most {
                leaves.push((key.wrapping_add(change), cost + fork.cost));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fork(own: u32, other: u32, cost: f32) -> Fork {
        Fork { own, other, cost }
    }

    #[test]
    fn a_value_forks_across_its_nearest_boundary() {
        assert_eq!(Fork::on_line(26.0, &[30.0]), fork(0, 1, 4.0));
        assert_eq!(Fork::on_line(30.0, &[30.0, 60.0]), fork(1, 0, 0.0));
        assert_eq!(Fork::on_line(99.0, &[30.0, 60.0]), fork(2, 1, 39.0));
        let thirds = [20.0, 140.0, 260.0];
        assert_eq!(Fork::on_circle(25.0, &thirds, 360.0), fork(0, 2, 5.0));
        assert_eq!(Fork::on_circle(10.0, &thirds, 360.0), fork(2, 0, 10.0));
        assert_eq!(Fork::on_circle(-110.0, &thirds, 360.0), fork(1, 2, 10.0));
    }

    #[test]
    fn a_walk_reaches_every_leaf_within_its_budget() {
        let forks = [fork(0, 1, 2.0), fork(5, 4, 1.0), fork(7, 0, 9.0), fork(3, 2, 1.5)];
        let leaf = |bins: [u32; 4], cost| (key(&bins.map(|bin| fork(bin, 0, 0.0))), cost);
        let expected = [
            leaf([0, 5, 7, 3], 0.0),
            leaf([0, 4, 7, 3], 1.0),
            leaf([0, 5, 7, 2], 1.5),
            leaf([0, 4, 7, 2], 2.5),
            leaf([1, 5, 7, 3], 2.0),
            leaf([1, 4, 7, 3], 3.0),
        ];
        for most in [99, 3] {
            let mut leaves = Vec::new();
            walk(&forks, 3.0, most, &mut leaves);
            assert_eq!(leaves, expected[..most.min(expected.len())]);
        }
    }
}
