//! A finger's own ridges: their phase everywhere, and their minutiae.

use ridgetree_simd::math;
use ridgetree_template::MinutiaKind;

use crate::{
    flow::{Flow, SKIN},
    geometry::{Xy, xy},
    growth::{FULL_PACE, Growth},
    plane::{Lattice, Square, Vectors},
    random::Random,
};

/// Finer than the gap between minutiae. It need not resolve ridges, since the flow gives the phase between nodes.
pub const LATTICE: Lattice = Lattice { columns: 64, rows: 80, spacing: SKIN.x / 64.0 };

/// The longer ridges grow, the more minutiae cancel in pairs, down to those that the flow demands.
const ROUNDS: usize = 24;
/// The usual pace as a share of the full one, and the deviation of its logarithm between fingers and over one finger.
const PACE: f32 = 0.9;
const PACE_SPREAD: f32 = 0.35;
const PACE_WANDER: f32 = 0.6;
const PACE_GRAIN: f32 = 45.0;
/// Growth is slower by this much in the logarithm at cores and deltas, which leaves more minutiae there.
const TURBULENT_DELAY: f32 = 1.2;
const TURBULENT_REACH: f32 = 45.0;

/// A minutia on the skin.
#[derive(Clone, Copy)]
pub struct Landmark {
    pub point: Xy,
    /// A unit vector, towards the side with one ridge more.
    pub direction: Xy,
    pub kind: MinutiaKind,
}

/// The ridges at one point.
pub struct Ripple {
    /// Its angle is the phase, growing along `wave`. Its length is 1, and falls to 0 at a minutia.
    pub phase: Xy,
    /// The flow's wave vector.
    pub wave: Xy,
    /// What the ridges add to it, as they bend round minutiae.
    pub strain: Xy,
}

/// Ridges grown along a flow.
#[derive(Clone)]
pub struct Ridges {
    waves: Vectors,
    strains: Vectors,
    phases: Vectors,
    pub landmarks: Vec<Landmark>,
}

/// The flow's wave vector at every node.
pub fn waves(flow: &Flow, lattice: Lattice) -> Vectors {
    Vectors(lattice.map(
        #[inline(always)]
        |point| {
            let wave = flow.wave(point);
            [wave.x, wave.y]
        },
    ))
}

impl Ridges {
    pub fn grow(flow: &Flow, random: &mut Random) -> Self {
        let (seeds_x, seeds_y) = (random.noise(1.0, 1.0), random.noise(1.0, 1.0));
        let (pace, wander) = (FULL_PACE * PACE * random.factor(PACE_SPREAD), random.noise(PACE_GRAIN, PACE_WANDER));
        let [x, y, paces] = LATTICE.map(
            #[inline(always)]
            |point| {
                let haste = wander.at(point) - TURBULENT_DELAY * flow.turbulence(point, TURBULENT_REACH);
                [seeds_x.white(point), seeds_y.white(point), math::min(pace * math::exp(haste), FULL_PACE)]
            },
        );
        let waves = waves(flow, LATTICE);
        let mut growth = Growth::new(LATTICE, &waves, Vectors([x, y]));
        for _ in 0..ROUNDS {
            growth.round(&paces, Xy::unit);
        }
        // Without rescaling, lengths dip towards each minutia, which places it between nodes.
        growth.round(&vec![FULL_PACE; LATTICE.nodes()], |blend| blend);
        let strain = growth.strain();
        let mut ridges = Self { waves, strains: strain.waves, phases: growth.phases, landmarks: Vec::new() };
        ridges.landmarks = strain.windings.into_iter().map(|(node, winding)| ridges.landmark(node, winding)).collect();
        ridges
    }

    #[inline(always)]
    pub fn at(&self, point: Xy) -> Ripple {
        let square = LATTICE.square(point);
        let (corners, mut ripple) = self.corners(&square);
        for (corner, weight) in corners.into_iter().zip(square.weights) {
            ripple.phase = ripple.phase + corner * weight;
        }
        ripple
    }

    /// The phase that each corner of a square expects at its point, and the waves there. The first corner sets the sign.
    #[inline(always)]
    fn corners(&self, square: &Square) -> ([Xy; 4], Ripple) {
        let (mut wave, mut strain, mut signs) = (Xy::default(), Xy::default(), [0.0; 4]);
        for (corner, node) in square.nodes.into_iter().enumerate() {
            signs[corner] = self.waves.at(node).agreement(self.waves.at(square.nodes[0]));
            wave = wave + self.waves.at(node) * (signs[corner] * square.weights[corner]);
            strain = strain + self.strains.at(node) * (signs[corner] * square.weights[corner]);
        }
        let mut phases = [Xy::default(); 4];
        for (corner, node) in square.nodes.into_iter().enumerate() {
            let way = square.offset - xy((corner % 2) as f32, (corner / 2) as f32) * LATTICE.spacing;
            let advance = 0.5 * (wave + self.waves.at(node) * signs[corner]).dot(way);
            phases[corner] = self.phases.at(node).mirrored(signs[corner]) * Xy::towards(advance);
        }
        (phases, Ripple { phase: Xy::default(), wave, strain })
    }

    /// The minutia in a square that the phase winds round.
    fn landmark(&self, node: usize, winding: f32) -> Landmark {
        let middle = LATTICE.point(node) + xy(0.5, 0.5) * LATTICE.spacing;
        let ([a, b, c, d], Ripple { wave, .. }) = self.corners(&LATTICE.square(middle));
        // The zero of the plane through the four corners, in half squares from the middle.
        let (mean, across, down) = (a + b + c + d, b + d - a - c, c + d - a - b);
        let zero = xy(down.cross(mean), mean.cross(across)) * (1.0 / across.cross(down));
        let offset = xy(math::clamp(zero.x, -1.0, 1.0), math::clamp(zero.y, -1.0, 1.0)) * (0.5 * LATTICE.spacing);
        let (point, direction) = (middle + offset, wave.unit() * xy(0.0, -winding));
        let ahead = self.at(point + direction * (0.5 * LATTICE.spacing));
        let kind = if ahead.phase.x > 0.0 { MinutiaKind::Ending } else { MinutiaKind::Bifurcation };
        Landmark { point, direction, kind }
    }
}
