//! The five classes of finger, and where each has its cores and deltas.

use std::f32::consts::FRAC_PI_2;

use crate::{
    geometry::{Xy, xy},
    random::{Normal, Random},
};

/// The overall shape of a finger's ridges.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// Ridges cross the finger in a wave, with no core or delta.
    Arch,
    /// A core stands right above a delta.
    TentedArch,
    /// Ridges enter from the left of the picture, turn round a core and go back.
    LeftLoop,
    /// The same, from the right.
    RightLoop,
    /// Ridges circle two cores, between two deltas.
    Whorl,
}

/// The share of each class among people's fingers.
const SHARES: [(Pattern, f32); 5] = [
    (Pattern::Arch, 0.037),
    (Pattern::TentedArch, 0.029),
    (Pattern::LeftLoop, 0.338),
    (Pattern::RightLoop, 0.317),
    (Pattern::Whorl, 0.279),
];

// Lengths are pixels and angles radians.
/// How far a loop's delta lies to the side of its core, and below it, at the usual size.
const LOOP_DELTA: [Normal; 2] = [Normal(75.0, 19.0), Normal(101.0, 20.0)];
/// The size of a loop, which sets its ridge count, as a share of the usual.
const LOOP_SIZE: Normal = Normal(1.0, 0.27);
/// How far a loop leans from upright.
const LOOP_LEAN: Normal = Normal(0.42, 0.2);
/// As [`LOOP_DELTA`], from the middle of a whorl.
const WHORL_DELTA: [Normal; 2] = [Normal(145.0, 26.0), Normal(96.0, 26.0)];
/// The usual distance between a whorl's cores: near 0 it is round, and far apart it is two loops.
const WHORL_LENGTH: f32 = 46.0;
const WHORL_LENGTH_SPREAD: f32 = 0.45;
const WHORL_LEAN: Normal = Normal(0.0, 0.45);
/// How far a whorl's ridges are from closing on themselves.
const WHORL_SPIRAL: Normal = Normal(0.0, 0.22);
const TENT_HEIGHT: Normal = Normal(75.0, 15.0);
const TENT_LEAN: Normal = Normal(0.0, 0.12);
/// An arch is a tent whose core and delta have melted together, over this share of its height. A half just does it.
const ARCH_SOFTNESS: Normal = Normal(0.8, 0.1);

/// A core and the delta that goes with it, measured from the pattern's middle with y upwards.
#[derive(Clone, Copy)]
pub struct Loop {
    pub core: Xy,
    pub delta: Xy,
    /// The angle at which the innermost ridge leaves the core.
    pub opening: f32,
    /// Pixels over which the core and delta are blurred.
    pub softness: f32,
}

impl Pattern {
    pub(crate) fn draw(random: &mut Random) -> Self {
        let mut left = random.fraction();
        let reached = |&(_, share): &(Self, f32)| {
            left -= share;
            left < 0.0
        };
        SHARES.into_iter().find(reached).map_or(Self::Whorl, |(pattern, _)| pattern)
    }

    /// One loop, or a whorl's two.
    pub(crate) fn loops(self, random: &mut Random) -> (Loop, Option<Loop>) {
        let delta = |random: &mut Random, [aside, below]: [Normal; 2], side: f32| {
            xy(side * random.draw(aside), -random.draw(below))
        };
        match self {
            Self::Arch | Self::TentedArch => {
                let (height, opening) = (random.draw(TENT_HEIGHT), random.draw(TENT_LEAN) - FRAC_PI_2);
                let softness = if self == Self::Arch { height * random.draw(ARCH_SOFTNESS) } else { 0.0 };
                let delta = Xy::towards(-2.0 * FRAC_PI_2 - opening) * height;
                (Loop { core: Xy::default(), delta, opening, softness }, None)
            }
            Self::LeftLoop | Self::RightLoop => {
                let side = if self == Self::LeftLoop { 1.0 } else { -1.0 };
                let delta = delta(random, LOOP_DELTA, side) * random.draw(LOOP_SIZE);
                let opening = -FRAC_PI_2 - side * random.draw(LOOP_LEAN);
                (Loop { core: Xy::default(), delta, opening, softness: 0.0 }, None)
            }
            Self::Whorl => {
                let (lean, spiral) = (random.draw(WHORL_LEAN), random.draw(WHORL_SPIRAL));
                let upper = Xy::towards(lean + FRAC_PI_2) * (0.5 * WHORL_LENGTH * random.factor(WHORL_LENGTH_SPREAD));
                let mut half = |side: f32| Loop {
                    core: upper * side,
                    delta: delta(random, WHORL_DELTA, side),
                    opening: lean + spiral - side * FRAC_PI_2,
                    softness: 0.0,
                };
                (half(1.0), Some(half(-1.0)))
            }
        }
    }
}
