//! How likely a minutia is to show again in another impression of the finger.
//!
//! A confidence of 0.2 shows again about every other time, and each further 0.1 multiplies the odds by e.

use std::f32::consts::TAU;

use ridgetree_simd::math;

use crate::{flow::Flow, gabor::Response, mask::Mask};

/// The weights of the signs in [`Ridges::confidence`], in the proportions in which they foretell it on real prints.
const BASE: f32 = 0.37;
const CLEAR: f32 = 0.08;
const STRAIGHT: f32 = 0.18;
const SHARP: f32 = 1.25;
const STRONG: f32 = 0.33;
const UNOPPOSED: f32 = 0.009;

/// Within this many pixels of the outline, a ridge may end because the finger does.
const FADE_DEPTH: f32 = 7.0;

const RING_POINTS: usize = 12;

/// What the filters found.
pub struct Ridges<'a> {
    /// The last response, which keeps close minutiae apart.
    pub sharp: &'a Response,
    /// The one before it, whose strength has not been levelled.
    pub bridged: &'a Response,
    pub flow: &'a Flow,
    pub mask: &'a Mask,
}

impl Ridges<'_> {
    /// `facing` is the distance to the nearest minutia that points the other way.
    pub fn confidence(&self, [x, y]: [f32; 2], facing: f32) -> f32 {
        let ring = |radius: f32| {
            (0..RING_POINTS).map(move |step| {
                let (sin, cos) = math::sin_cos(step as f32 * (TAU / RING_POINTS as f32));
                ((x + radius * cos + 0.5) as usize, (y + radius * sin + 0.5) as usize)
            })
        };
        let normal = self.flow.normal.at(x as usize, y as usize);
        // At a core or a delta the filter makes minutiae up.
        let straight: f32 = ring(4.0).map(|(x, y)| math::sin_cos(2.0 * (self.flow.normal.at(x, y) - normal)).1).sum();
        // A true one is a small hole in the response. A wide one could lie anywhere.
        let sharp = ring(3.0).map(|(x, y)| self.sharp.amplitude(x, y)).fold(f32::MAX, f32::min);
        let strong: f32 = ring(7.0).map(|(x, y)| self.bridged.amplitude(x, y)).sum();
        BASE + CLEAR * self.mask.clarity(x, y, FADE_DEPTH)
            + STRAIGHT * straight / RING_POINTS as f32
            + SHARP * sharp
            + STRONG * math::ln(strong / RING_POINTS as f32 + 0.02)
            + UNOPPOSED * facing
    }
}
