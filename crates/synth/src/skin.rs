//! The relief of a finger's skin, fine enough to draw: ridges, pores and creases. Every impression shares it.

use ridgetree_simd::math;

use crate::{
    flow::{Flow, SKIN},
    geometry::{Xy, blend, ramp, xy},
    growth::Growth,
    plane::{Lattice, Vectors},
    random::{Normal, Random},
    ridges::{self, Ridges},
};

/// Six nodes or more to a ridge.
const LATTICE: Lattice = Lattice { columns: 320, rows: 400, spacing: SKIN.x / 320.0 };
/// Enough further growth to round off the tight turns at cores and deltas, and too little to move a minutia.
const ROUNDS: usize = 14;
/// Where the phase's length is under about this, at a minutia, the relief flattens.
const FLAT_LENGTH: f32 = 0.12;

// Lengths are pixels, and heights run from -1 in a valley to 1 on a ridge.
/// Ridges swell and narrow along their length, and wobble from side to side (in radians of phase).
const BEADING: f32 = 0.15;
const BEADING_GRAIN: f32 = 4.5;
const WOBBLE: f32 = 0.22;
const WOBBLE_GRAIN: f32 = 11.0;

/// Pores lie along the middle of the ridges, one to a square of this side at most.
const PORE_GAP: f32 = 11.0;
const PORE_RADIUS: Normal = Normal(1.25, 0.2);
const PORE_DEPTH: Normal = Normal(0.85, 0.25);

/// Most fingers have a few fine creases and some have many: the usual number, and the deviation of its logarithm.
const CREASES: f32 = 5.0;
const CREASES_SPREAD: f32 = 0.7;
const CREASE_LENGTH: Normal = Normal(90.0, 30.0);
const CREASE_RADIUS: Normal = Normal(1.5, 0.35);
/// Radians that a crease bends in each pixel of its length.
const CREASE_BEND: f32 = 0.035;
/// Creases mostly run across the finger, within about this many radians.
const CREASE_SLANT: f32 = 0.45;
const JOINT_RADIUS: f32 = 4.0;
/// The joint's crease lies this far below where the ridges level out.
const JOINT_DROP: f32 = 12.0;

/// A height at every point of the skin.
pub struct Skin {
    heights: Vec<f32>,
}

impl Skin {
    pub fn new(flow: &Flow, ridges: &Ridges, random: &mut Random) -> Self {
        let waves = ridges::waves(flow, LATTICE);
        let phases = refine(ridges, &waves);
        let (beading, wobble) = (random.noise(BEADING_GRAIN, BEADING), random.noise(WOBBLE_GRAIN, WOBBLE));
        let [mut heights, shifts] = LATTICE.map(
            #[inline(always)]
            |point| [beading.at(point), wobble.at(point)],
        );
        for (node, (height, shift)) in heights.iter_mut().zip(shifts).enumerate() {
            // Scaled by a part of the wave vector, the shift changes sign with the phase and leaves no seam.
            let phase = phases.at(node) * Xy::towards(shift * 2.0 * waves.at(node).y);
            *height += phase.x / (phase.squared() + FLAT_LENGTH * FLAT_LENGTH).sqrt();
        }
        let mut skin = Self { heights };
        skin.open_pores(ridges, random);
        skin.fold(flow, random);
        skin
    }

    #[inline(always)]
    pub fn height(&self, point: Xy) -> f32 {
        LATTICE.interpolate(&self.heights, point)
    }

    fn open_pores(&mut self, ridges: &Ridges, random: &mut Random) {
        let plots =
            Lattice { columns: (SKIN.x / PORE_GAP) as usize, rows: (SKIN.y / PORE_GAP) as usize, spacing: PORE_GAP };
        for plot in 0..plots.nodes() {
            let near = plots.point(plot) + random.point(xy(PORE_GAP, PORE_GAP));
            let ripple = ridges.at(near);
            let on_ridge = near - ripple.wave.unit() * (ripple.phase.angle() / ripple.wave.length().max(0.5));
            let depth = random.draw(PORE_DEPTH);
            self.dent(on_ridge, random.draw(PORE_RADIUS), |height, share| height - depth * share);
        }
    }

    fn fold(&mut self, flow: &Flow, random: &mut Random) {
        for _ in 0..(CREASES * random.factor(CREASES_SPREAD)) as usize {
            let heading = if random.chance(0.7) { random.error(CREASE_SLANT) } else { random.angle() };
            let (middle, length) = (random.point(SKIN), random.draw(CREASE_LENGTH));
            self.crease(middle, heading, length, random.draw(CREASE_RADIUS), random);
        }
        self.crease(xy(SKIN.x / 2.0, flow.crease() + JOINT_DROP), 0.0, SKIN.x, JOINT_RADIUS, random);
    }

    /// A groove that fades towards both ends.
    fn crease(&mut self, middle: Xy, heading: f32, length: f32, radius: f32, random: &mut Random) {
        let (mut point, mut bend) = (middle - Xy::towards(heading) * (length / 2.0), 0.0);
        for step in 0..length as usize {
            let strength = ramp((step as f32).min(length - step as f32), 0.0, length / 3.0);
            self.dent(point, radius * blend(0.6, 1.0, strength), |height, share| {
                blend(height, -1.2, 0.55 * share * strength)
            });
            bend = 0.98 * bend + random.error(CREASE_BEND);
            point = point + Xy::towards(heading + bend);
        }
    }

    /// Changes the heights round a point, by a share that falls from 1 as a Gaussian.
    fn dent(&mut self, centre: Xy, radius: f32, change: impl Fn(f32, f32) -> f32) {
        let span = |middle: f32, nodes: usize| {
            let [from, to] = [-2.5, 2.5].map(|side| ((middle + side * radius) / LATTICE.spacing + 1.0) as usize);
            from..to.min(nodes)
        };
        for row in span(centre.y, LATTICE.rows) {
            for node in span(centre.x, LATTICE.columns).map(|column| row * LATTICE.columns + column) {
                let share = math::exp(-0.5 * (LATTICE.point(node) - centre).squared() / (radius * radius));
                self.heights[node] = change(self.heights[node], share);
            }
        }
    }
}

/// The ridges' phases on the fine lattice.
fn refine(ridges: &Ridges, waves: &Vectors) -> Vectors {
    let mut phases = Vectors::zeros(LATTICE.nodes());
    for node in 0..LATTICE.nodes() {
        let ripple = ridges.at(LATTICE.point(node));
        phases.set(node, ripple.phase.unit().mirrored(ripple.wave.agreement(waves.at(node))));
    }
    let mut growth = Growth::new(LATTICE, waves, phases);
    (0..ROUNDS).for_each(|_| growth.blend());
    growth.phases
}
