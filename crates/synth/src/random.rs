//! Seeded draws and noise. They are defined here, to the bit, so that no library's upgrade changes a finger.

use std::f32::consts::{PI, TAU};

use ridgetree_simd::math;

use crate::geometry::{Xy, blend, ramp, xy};

/// What a stream of draws is for. Each has its own, so that drawing a picture never changes a template.
#[derive(Clone, Copy)]
pub enum Purpose {
    Finger,
    Skin,
    Impression,
    Reading,
    Picture,
    PaperMaster,
    PaperSample,
}

/// A SplitMix64 stream.
#[derive(Clone)]
pub struct Random(u64);

/// A normal distribution: its mean and standard deviation.
#[derive(Clone, Copy)]
pub struct Normal(pub f32, pub f32);

/// Draws are held within this many deviations, so that no finger in millions is a freak.
const MAX_DEVIATIONS: f32 = 2.8;

impl Random {
    pub fn new(seed: u64, number: u64) -> Self {
        Self(seed).branch(number)
    }

    /// An independent stream, which depends on nothing but this one's state and the arguments.
    pub fn stream(&self, purpose: Purpose, number: u32) -> Self {
        self.branch((purpose as u64) << 32 | u64::from(number))
    }

    fn branch(&self, label: u64) -> Self {
        Self(Self(self.clone().bits() ^ label).bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// Uniform in [0, 1).
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        blend(low, high, self.fraction())
    }

    /// Uniform between `-limit` and `limit`.
    pub fn within(&mut self, limit: f32) -> f32 {
        self.between(-limit, limit)
    }

    pub fn angle(&mut self) -> f32 {
        self.within(PI)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.fraction() < probability
    }

    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// A point in the box from the origin to `size`.
    pub fn point(&mut self, size: Xy) -> Xy {
        xy(self.fraction() * size.x, self.fraction() * size.y)
    }

    /// A vector whose coordinates are normal about 0.
    pub fn scatter(&mut self, deviation: f32) -> Xy {
        let radius = math::max(-2.0 * math::ln(1.0 - self.fraction()), 0.0).sqrt();
        Xy::towards(TAU * self.fraction()) * (radius * deviation)
    }

    /// Normal about 0, with its tails.
    pub fn error(&mut self, deviation: f32) -> f32 {
        self.scatter(deviation).x
    }

    /// A draw without the distribution's far tails.
    pub fn draw(&mut self, Normal(mean, deviation): Normal) -> f32 {
        mean + deviation * self.error(1.0).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)
    }

    /// A factor about 1 whose logarithm has this deviation.
    pub fn factor(&mut self, deviation: f32) -> f32 {
        math::exp(self.draw(Normal(0.0, deviation)))
    }

    /// A field whose values are unrelated `grain` pixels apart.
    pub fn noise(&mut self, grain: f32, deviation: f32) -> Noise {
        Noise {
            key: self.bits() as u32,
            frame: Xy::towards(self.angle()) * (1.0 / grain),
            shift: self.point(xy(1.0, 1.0)),
            gain: deviation / Noise::NATURAL_DEVIATION,
        }
    }
}

/// A smooth random field about 0: hashed values on a turned lattice, blended between.
#[derive(Clone, Copy)]
pub struct Noise {
    key: u32,
    frame: Xy,
    shift: Xy,
    gain: f32,
}

impl Noise {
    /// The deviation of uniform values in [-1, 1] once they are blended.
    const NATURAL_DEVIATION: f32 = 0.43;

    #[inline(always)]
    pub fn at(&self, point: Xy) -> f32 {
        let at = point * self.frame + self.shift;
        let (column, row) = (math::round_to_int(at.x - 0.5), math::round_to_int(at.y - 0.5));
        let (across, down) = (ramp(at.x - column as f32, 0.0, 1.0), ramp(at.y - row as f32, 0.0, 1.0));
        let upper = blend(self.node(column, row), self.node(column + 1, row), across);
        let lower = blend(self.node(column, row + 1), self.node(column + 1, row + 1), across);
        blend(upper, lower, down) * self.gain
    }

    /// Uniform in [-1, 1], and unrelated from one whole pixel to the next.
    #[inline(always)]
    pub fn white(&self, point: Xy) -> f32 {
        self.node(math::round_to_int(point.x), math::round_to_int(point.y))
    }

    #[inline(always)]
    fn node(&self, column: i32, row: i32) -> f32 {
        let hash = (column as u32).wrapping_mul(0x9e37_79b1) ^ (row as u32).wrapping_mul(0x85eb_ca77) ^ self.key;
        let hash = (hash ^ hash >> 16).wrapping_mul(0x7feb_352d);
        let hash = (hash ^ hash >> 15).wrapping_mul(0x846c_a68b);
        hash as i32 as f32 * (1.0 / i32::MAX as f32)
    }
}
