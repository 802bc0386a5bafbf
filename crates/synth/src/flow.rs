//! Which way the ridges run at each point of a finger, and how far apart.
//!
//! Twice the ridges' angle is the argument of a rational function of position. Its factors are arcs over the fingertip,
//! a half turn for each core, a half turn back for each delta, and their mirror images in the joint's crease, which
//! keep the ridges level there.

use std::f32::consts::TAU;

use ridgetree_simd::math;

use crate::{
    geometry::{Xy, nearness, ramp, xy},
    pattern::{Loop, Pattern},
    random::{Noise, Normal, Random},
};

/// The skin that is modelled, in pixels.
pub const SKIN: Xy = xy(448.0, 560.0);
/// Where the pattern's middle lies on it.
pub const MIDDLE: Xy = xy(224.0, 280.0);

/// From the pattern's middle down to where the ridges are level, and the least that leaves room under a delta.
const CREASE_DEPTH: Normal = Normal(242.0, 32.0);
const DELTA_CLEARANCE: f32 = 55.0;
/// The arcs over the fingertip meet the crease this far to each side.
const ARC_REACH: Normal = Normal(225.0, 28.0);
/// The pattern is off the finger's axis by this much.
const OFF_AXIS: Normal = Normal(0.0, 16.0);
/// The whole pattern is drawn out along the finger by this factor.
const ELONGATION: Normal = Normal(1.14, 0.11);
/// A bare core makes parabolas. Real ridges turn a half circle and leave side by side: this many radians more.
const HAIRPIN: Normal = Normal(0.46, 0.11);
const CORE_REACH: f32 = 170.0;
/// Each finger's own departure from the model, in radians, and the pixels over which it changes.
const WANDER: f32 = 0.03;
const WANDER_GRAIN: f32 = 110.0;

/// The usual ridge period in pixels, and the deviation of its logarithm between fingers and over one finger.
const PERIOD: f32 = 9.2;
const PERIOD_SPREAD: f32 = 0.105;
const PERIOD_WANDER: f32 = 0.06;
const PERIOD_GRAIN: f32 = 105.0;
/// Ridges widen towards the crease, by this much in the logarithm.
const WIDENING: Normal = Normal(0.13, 0.07);
/// They are narrower by this much within about this many pixels of the pattern's middle.
const CROWDING: Normal = Normal(0.06, 0.06);
const CROWDING_REACH: f32 = 90.0;

/// A [`Loop`] measured from the middle of the crease.
#[derive(Clone, Copy, Default)]
struct Turn {
    core: Xy,
    delta: Xy,
    softness: f32,
    /// Points out of the loop, with the length of the hairpin correction.
    hairpin: Xy,
    /// Radians added near the core, so that the loop opens the way it should.
    twist: f32,
}

/// Keeps a product of a dozen lengths within a float's range.
const SHRINK: f32 = 1e-4;

impl Turn {
    /// Its part of [`Flow::doubled`].
    #[inline(always)]
    fn factor(&self, at: Xy) -> Xy {
        let pair = (at - self.core) * (at - self.delta).conjugate() + xy(self.softness * self.softness, 0.0);
        let mirror = (at - self.core.conjugate()) * (at - self.delta.conjugate()).conjugate();
        (pair * SHRINK) * (mirror * SHRINK)
    }

    /// The radians that its hairpin and twist add to the ridges' angle.
    #[inline(always)]
    fn correction(&self, at: Xy) -> f32 {
        let offset = at - self.core;
        (offset.unit().cross(self.hairpin) + self.twist) * nearness(offset, CORE_REACH)
    }

    #[inline(always)]
    fn nearness(&self, at: Xy, reach: f32) -> f32 {
        math::max(nearness(at - self.core, reach), nearness(at - self.delta, reach))
    }
}

/// A finger's ridge orientation and period.
#[derive(Clone, Copy)]
pub struct Flow {
    /// The middle of the crease, on the skin.
    origin: Xy,
    elongation: f32,
    arc_reach: f32,
    /// A finger with one loop has a second that does nothing, so that all take the same vector path.
    turns: [Turn; 2],
    wander: Noise,
    wavenumber: f32,
    widening: f32,
    crowding: f32,
    period_wander: Noise,
}

impl Flow {
    pub fn draw(pattern: Pattern, random: &mut Random) -> Self {
        let (first, second) = pattern.loops(random);
        let lowest = second.map_or(first.delta.y, |second| second.delta.y.min(first.delta.y));
        let middle = xy(random.draw(OFF_AXIS), random.draw(CREASE_DEPTH).max(DELTA_CLEARANCE - lowest));
        let hairpin = if pattern == Pattern::Arch { 0.0 } else { random.draw(HAIRPIN) };
        let turn = |Loop { core, delta, opening, softness }| Turn {
            core: core + middle,
            delta: delta + middle,
            softness,
            hairpin: Xy::towards(opening) * hairpin,
            twist: 0.0,
        };
        let idle = Turn { core: xy(0.0, -SKIN.y), delta: xy(0.0, -SKIN.y), ..Turn::default() };
        let elongation = random.draw(ELONGATION);
        let mut flow = Self {
            origin: MIDDLE - xy(middle.x, -middle.y * elongation),
            elongation,
            arc_reach: random.draw(ARC_REACH),
            turns: [turn(first), second.map_or(idle, turn)],
            wander: random.noise(WANDER_GRAIN, WANDER),
            wavenumber: TAU / (PERIOD * random.factor(PERIOD_SPREAD)),
            widening: random.draw(WIDENING),
            crowding: random.draw(CROWDING),
            period_wander: random.noise(PERIOD_GRAIN, PERIOD_WANDER),
        };
        if pattern != Pattern::Arch {
            flow.aim(first.opening, second.map(|second| second.opening));
        }
        flow
    }

    /// Twists the flow round the cores until the loops open at these angles. Two cores share the twist.
    fn aim(&mut self, first: f32, second: Option<f32>) {
        // Just right of a core, twice the ridges' angle is the angle at which its loop opens.
        let miss = |turn: Turn, opening| math::wrap(opening - self.doubled(turn.core + xy(0.5, 0.0)).angle());
        match second {
            None => self.turns[0].twist = miss(self.turns[0], first) / 2.0,
            Some(second) => {
                let twist = (miss(self.turns[0], first) + miss(self.turns[1], second)) / 8.0;
                self.turns.iter_mut().for_each(|turn| turn.twist = twist);
            }
        }
    }

    /// A complex number at twice the ridges' angle, for a point measured upwards from the crease.
    #[inline(always)]
    fn doubled(&self, at: Xy) -> Xy {
        let arcs = (at * at - xy(self.arc_reach * self.arc_reach, 0.0)) * SHRINK;
        arcs * arcs * self.turns[0].factor(at) * self.turns[1].factor(at)
    }

    /// A point of the skin, measured upwards from the crease before the pattern was drawn out.
    #[inline(always)]
    fn place(&self, point: Xy) -> Xy {
        xy(point.x - self.origin.x, math::max(self.origin.y - point.y, 0.0) * (1.0 / self.elongation))
    }

    /// The wave vector at a point of the skin: across the ridges, in radians of phase a pixel. Its sign means nothing.
    #[inline(always)]
    pub fn wave(&self, point: Xy) -> Xy {
        let at = self.place(point);
        let correction = self.turns[0].correction(at) + self.turns[1].correction(at);
        let raised = ramp(at.y, 0.0, self.turns[0].core.y);
        let along = Xy::towards(0.5 * self.doubled(at).angle() + correction * raised + self.wander.at(point));
        let crowding = self.crowding * nearness(point - MIDDLE, CROWDING_REACH);
        let stretch = self.widening * (1.0 - raised) - crowding + self.period_wander.at(point);
        xy(along.y * self.elongation, along.x).unit() * (self.wavenumber * math::exp(-stretch))
    }

    /// Near 1 at a core or delta, and near 0 beyond `reach` pixels from all.
    #[inline(always)]
    pub fn turbulence(&self, point: Xy, reach: f32) -> f32 {
        let at = self.place(point);
        math::max(self.turns[0].nearness(at, reach), self.turns[1].nearness(at, reach))
    }

    /// The y of the joint's crease, on the skin.
    pub fn crease(&self) -> f32 {
        self.origin.y
    }
}
