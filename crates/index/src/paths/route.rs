//! The paths that start at a minutia, and the bins of their steps.

use ridgetree_simd::math;
use ridgetree_template::{Minutia, MinutiaKind, Points};

use super::parameters::{Binning, Feature, MAX_MINUTIAE, MAX_SKIPS, PathParameters, Search};
use crate::bins::Fork;

const FULL_TURN: f32 = 360.0;

/// Enough neighbours to step past every visited and skipped one, and two more that may tie with the last.
const NEIGHBOURS: usize = MAX_MINUTIAE + MAX_SKIPS + 1;

/// Takes a whole path's bins, and what is left of the budget for forks.
type Visit<'a> = &'a mut dyn FnMut(&[Fork], f32);

/// Follows the paths of one print.
pub struct Router<'a> {
    minutiae: &'a [Minutia],
    neighbours: Vec<[u8; NEIGHBOURS]>,
    parameters: &'a PathParameters,
    search: Search,
    path: Vec<u8>,
    forks: Vec<Fork>,
}

impl<'a> Router<'a> {
    pub fn new(minutiae: &'a [Minutia], parameters: &'a PathParameters, search: Search) -> Self {
        Self { minutiae, neighbours: neighbours(minutiae), parameters, search, path: Vec::new(), forks: Vec::new() }
    }

    /// Visits the path from `root` and, when backtracking, those that pass over some nearest neighbours.
    pub fn routes(&mut self, root: u8, visit: Visit) {
        self.path.clear();
        self.path.push(root);
        self.extend(0, 0.0, visit);
    }

    /// `vertical` is the direction of the path's first step, once it has one.
    fn extend(&mut self, skipped: usize, vertical: f32, visit: Visit) {
        let length = self.path.len();
        if length == self.parameters.minutiae {
            return visit(&self.forks, self.search.budget(skipped));
        }
        // A k-plet's minutiae all hang from the first of the k-plet before.
        let (kplet, level) = (self.parameters.kplet, length.saturating_sub(2) / self.parameters.kplet);
        let from = usize::from(self.path[if level == 0 { (length - 1).min(1) } else { 2 + (level - 1) * kplet }]);
        let (binned, mut skips) = (self.forks.len(), skipped);
        for to in self.neighbours[from].into_iter().take(self.minutiae.len() - 1) {
            if self.path.contains(&to) {
                continue;
            }
            let step = Step::new(self.minutiae[from], self.minutiae[usize::from(to)]);
            let vertical = if length == 1 { step.heading } else { vertical };
            for binning in &self.parameters.bins {
                // The first step is the vertical, so it has no angle to it.
                if length > 1 || (self.parameters.first_step && binning.feature != Feature::Angle) {
                    self.forks.push(step.fork(binning, vertical, self.search));
                }
            }
            self.path.push(to);
            self.extend(skips, vertical, visit);
            self.path.pop();
            self.forks.truncate(binned);
            skips += 1;
            if skips > self.search.most_skips() {
                break;
            }
        }
    }
}

/// Each minutia's neighbours, nearest first. Of two equally near, the one whose direction differs less from its own
/// comes first, so the order does not depend on how the print lies.
fn neighbours(minutiae: &[Minutia]) -> Vec<[u8; NEIGHBOURS]> {
    let mut lists = Points::new(minutiae).nearest::<NEIGHBOURS>();
    for (own, list) in minutiae.iter().zip(&mut lists) {
        list[..NEIGHBOURS.min(minutiae.len() - 1)].sort_by_key(|&other| {
            let other = minutiae[usize::from(other)];
            let squared = u64::from(own.x.abs_diff(other.x)).pow(2) + u64::from(own.y.abs_diff(other.y)).pow(2);
            (squared, (other.direction.wrapping_sub(own.direction) as i8).unsigned_abs())
        });
    }
    lists
}

/// From one minutia to another. Angles are in degrees.
struct Step {
    from: Minutia,
    to: Minutia,
    length: f32,
    heading: f32,
}

impl Step {
    fn new(from: Minutia, to: Minutia) -> Self {
        let (dx, dy) = (f32::from(to.x) - f32::from(from.x), f32::from(to.y) - f32::from(from.y));
        Self { from, to, length: (dx * dx + dy * dy).sqrt(), heading: math::atan2(dy, dx).to_degrees() }
    }

    fn fork(&self, binning: &Binning, vertical: f32, search: Search) -> Fork {
        let degrees = |direction: u8| f32::from(direction) * (FULL_TURN / 256.0);
        let circular = |degrees| Fork::on_circle(degrees, &binning.boundaries, FULL_TURN);
        let fork = match binning.feature {
            Feature::Distance => Fork::on_line(self.length, &binning.boundaries),
            Feature::Angle => circular(self.heading - vertical),
            Feature::Bearing => circular(self.heading - degrees(self.from.direction)),
            Feature::Orientation => circular(degrees(self.to.direction.wrapping_sub(self.from.direction))),
            Feature::Kind => Fork::on_line(f32::from(u8::from(self.to.kind == MinutiaKind::Bifurcation)), &[0.5]),
        };
        let margins = if binning.margin > 0.0 { fork.cost / binning.margin } else { f32::INFINITY };
        Fork { cost: search.fork_cost(margins), ..fork }
    }
}
