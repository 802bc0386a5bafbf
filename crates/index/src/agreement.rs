//! The pose check of the voting methods: how many of a print's votes ask for the same turn and shift of the probe.

use ridgetree_simd::{math, vectorized};

/// The cosine of the most that two agreeing votes' turns differ: 20 degrees.
const MIN_COSINE: f32 = 0.94;

/// How far a point may be from where another vote puts it, in pixels: about a ridge period.
const SLACK: f32 = 10.0;

/// And for each pixel between the two, since skin stretches and a single vote measures the turn roughly.
const STRETCH: f32 = 0.15;

/// The most votes whose pose is tried. Any vote of a large group finds that group, so this only bounds the time.
const MAX_TRIALS: usize = 256;

/// A minutia or keypoint: x, y and its direction in radians.
pub type Point = [f32; 3];

/// The votes for one print.
#[derive(Default)]
pub struct Agreement {
    voters: Vec<u32>,
    /// The x and y in the probe, those in the print, and the sine and cosine of the turn between them.
    columns: [Vec<f32>; 6],
    agrees: Vec<u8>,
}

impl Agreement {
    /// Adds that a voter, at `probe`, takes itself for the print's point at `print`. A voter's claims come together.
    pub fn claim(&mut self, voter: u32, probe: Point, print: Point) {
        let (sin, cos) = math::sin_cos(print[2] - probe[2]);
        self.voters.push(voter);
        for (column, value) in self.columns.iter_mut().zip([probe[0], probe[1], print[0], print[1], sin, cos]) {
            column.push(value);
        }
    }

    /// The most voters that agree with one claim. It leaves room for the next print's.
    pub fn settle(&mut self) -> u32 {
        let count = self.voters.len();
        self.agrees.resize(count, 0);
        let [probe_x, probe_y, print_x, print_y, sines, cosines] = self.columns.each_ref().map(|all| &all[..count]);
        let (agrees, mut most) = (&mut self.agrees[..count], 0);
        vectorized! {
            for trial in (0..count).step_by(count.div_ceil(MAX_TRIALS).max(1)) {
                let (sin, cos) = (sines[trial], cosines[trial]);
                let (from, to) = ([probe_x[trial], probe_y[trial]], [print_x[trial], print_y[trial]]);
                for other in 0..count {
                    let (x, y) = (probe_x[other] - from[0], probe_y[other] - from[1]);
                    let off_x = print_x[other] - to[0] - (x * cos - y * sin);
                    let off_y = print_y[other] - to[1] - (x * sin + y * cos);
                    let allowed = SLACK * SLACK + STRETCH * STRETCH * (x * x + y * y);
                    let turned_alike = sin * sines[other] + cos * cosines[other] >= MIN_COSINE;
                    agrees[other] = u8::from(turned_alike & (off_x * off_x + off_y * off_y <= allowed));
                }
                if agrees.iter().map(|&agrees| u32::from(agrees)).sum::<u32>() > most {
                    most = most.max(distinct(&self.voters, agrees));
                }
            }
        }
        self.voters.clear();
        self.columns.iter_mut().for_each(Vec::clear);
        most
    }
}

fn distinct(voters: &[u32], agrees: &[u8]) -> u32 {
    let mut last = None;
    voters.iter().zip(agrees).filter(|&(&voter, &agrees)| agrees != 0 && last.replace(voter) != Some(voter)).count()
        as u32
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn only_votes_for_one_pose_count_and_each_voter_once() {
        let moved = |[x, y, radians]: Point| [300.0 - y, x + 20.0, radians + FRAC_PI_2];
        let mut agreement = Agreement::default();
        for (voter, point) in (0..).zip([[10.0, 10.0, 0.0], [90.0, 30.0, 2.0], [40.0, 120.0, 5.5]]) {
            agreement.claim(voter, point, moved(point));
            agreement.claim(voter, point, moved([point[0] + 2.0, point[1], point[2]]));
        }
        agreement.claim(3, [60.0, 60.0, 1.0], moved([60.0, 60.0, 2.0]));
        agreement.claim(4, [60.0, 60.0, 1.0], moved([110.0, 60.0, 1.0]));
        assert_eq!(agreement.settle(), 3);
        assert_eq!(agreement.settle(), 0);
    }
}
