//! A finger's own ridges: their phase everywhere, and their minutiae.

use ridgetree_simd::math;
use ridgetree_template::MinutiaKind;

use crate::{
    clusters::{self, Move},
    flow::{Flow, SKIN},
    geometry::{Xy, xy},
    growth::Growth,
    plane::{Lattice, Square, Vectors},
    random::Random,
};

/// Finer than the gap between minutiae. It need not resolve ridges, since the flow gives the phase between nodes.
pub const LATTICE: Lattice = Lattice { columns: 56, rows: 70, spacing: SKIN.x / 56.0 };

/// The longer ridges grow, the more minutiae cancel in pairs, down to those that the flow demands.
/// This is the usual number of rounds, and the deviation of its logarithm between fingers.
const ROUNDS: f32 = 17.0;
const ROUNDS_SPREAD: f32 = 0.5;
/// Minutiae gather where the skin is soft: the deviation of its firmness's logarithm, and the pixels that changes over.
const FIRMNESS_WANDER: f32 = 0.7;
const FIRMNESS_GRAIN: f32 = 50.0;
/// Skin is softer by this much in the logarithm at cores and deltas.
const TURBULENT_SOFTNESS: f32 = 1.3;
const TURBULENT_REACH: f32 = 45.0;

/// A minutia on the skin.
#[derive(Clone, Copy)]
pub struct Landmark {
    pub point: Xy,
    /// A unit vector, towards the side with one ridge more.
    pub direction: Xy,
}

/// The ridges at one point.
pub struct Ripple {
    /// Its angle is the phase, growing along `wave`. Its length means nothing.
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
    moves: Vec<Move>,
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
        let wander = random.noise(FIRMNESS_GRAIN, FIRMNESS_WANDER);
        let [x, y, firmness] = LATTICE.map(
            #[inline(always)]
            |point| {
                let softness = wander.at(point) + TURBULENT_SOFTNESS * flow.turbulence(point, TURBULENT_REACH);
                [seeds_x.white(point), seeds_y.white(point), math::exp(-softness)]
            },
        );
        let waves = waves(flow, LATTICE);
        let mut growth = Growth::new(LATTICE, &waves, Vectors([x, y]));
        for _ in 0..(ROUNDS * random.factor(ROUNDS_SPREAD)) as usize {
            growth.grow(&firmness);
        }
        growth.grow(&vec![1.0; LATTICE.nodes()]);
        // Lengths now dip towards each minutia, which places it between nodes.
        growth.blend();
        let strain = growth.strain();
        let mut ridges =
            Self { waves, strains: strain.waves, phases: growth.phases, moves: Vec::new(), landmarks: Vec::new() };
        ridges.landmarks = strain.windings.into_iter().map(|(node, winding)| ridges.landmark(node, winding)).collect();
        ridges.moves = clusters::gather(&mut ridges.landmarks, random);
        ridges
    }

    #[inline(always)]
    pub fn at(&self, point: Xy) -> Ripple {
        let square = LATTICE.square(point);
        let (corners, mut ripple) = self.corners(&square);
        for (corner, weight) in corners.into_iter().zip(square.weights) {
            ripple.phase = ripple.phase + corner * weight;
        }
        ripple.phase = self.moves.iter().fold(ripple.phase, |phase, moved| moved.bend(phase, point, ripple.wave));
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
        Landmark { point: middle + offset, direction: wave.unit() * xy(0.0, -winding) }
    }

    /// The extra line ahead of a minutia is ink at an ending, and a valley at a bifurcation.
    pub fn kind(&self, landmark: &Landmark) -> MinutiaKind {
        let ahead = self.at(landmark.point + landmark.direction * (0.5 * LATTICE.spacing));
        if ahead.phase.x > 0.0 { MinutiaKind::Ending } else { MinutiaKind::Bifurcation }
    }
}
