//! Draws minutiae into clusters.
//!
//! Growth keeps minutiae of one direction about 20 px apart, yet real ones often lie side by side. Without such pairs,
//! an index would find a real print's keys rarer among made-up strangers than they are among people.

use crate::{
    geometry::{Xy, ramp, xy},
    random::Random,
    ridges::Landmark,
};

/// The chance that a minutia joins its nearest neighbour of the same direction, if one is within this many pixels.
const JOINING: f32 = 0.18;
const REACH: f32 = 50.0;
/// The least cosine between two directions that are the same.
const PARALLEL: f32 = 0.6;
/// Pixels between the two afterwards.
const GAP: [f32; 2] = [7.0, 25.0];
/// A move bends the ridges within this many times its length.
const BEND_REACH: f32 = 1.6;

/// A minutia's move from where it grew.
#[derive(Clone, Copy)]
pub struct Move {
    middle: Xy,
    /// From the middle to the new place.
    half: Xy,
    direction: Xy,
}

/// Moves some minutiae towards others.
pub fn gather(landmarks: &mut [Landmark], random: &mut Random) -> Vec<Move> {
    let (mut moves, mut settled) = (Vec::new(), vec![false; landmarks.len()]);
    for mover in 0..landmarks.len() {
        if settled[mover] || !random.chance(JOINING) {
            continue;
        }
        let Landmark { point, direction } = landmarks[mover];
        let distances = landmarks.iter().map(|other| (other.point - point).squared()).enumerate();
        let near = distances.filter(|&(other, squared)| {
            squared < REACH * REACH && other != mover && landmarks[other].direction.dot(direction) > PARALLEL
        });
        let Some((host, squared)) = near.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        let length = squared.sqrt() - random.between(GAP[0], GAP[1]);
        if length > 0.0 {
            let half = (landmarks[host].point - point).unit() * (0.5 * length);
            moves.push(Move { middle: point + half, half, direction });
            landmarks[mover].point = point + half * 2.0;
            settled[host] = true;
        }
    }
    moves
}

impl Move {
    /// The phase at a point after the move: unwound round the old place, and wound round the new one.
    #[inline(always)]
    pub fn bend(&self, phase: Xy, point: Xy, wave: Xy) -> Xy {
        let offset = point - self.middle;
        let reach = 4.0 * BEND_REACH * BEND_REACH * self.half.squared();
        if offset.squared() >= reach {
            return phase;
        }
        let winding = 1f32.copysign(self.direction.cross(wave));
        let turn = ((offset - self.half) * (offset + self.half).conjugate()).unit().mirrored(winding);
        // Outside the circle through both places the turn is under a right angle, so it fades with no new winding.
        let faded = ramp(offset.squared(), self.half.squared(), reach);
        phase * (turn * (1.0 - faded) + xy(faded, 0.0)).unit()
    }
}
