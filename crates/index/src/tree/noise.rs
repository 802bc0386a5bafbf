//! How a triangle differs between two impressions of a finger, measured on real prints.

use std::f32::consts::TAU;

use ridgetree_simd::{Lanes, lanes, math};

use super::shape::{self, LEVELS, SAMPLES, STEPS, UNKNOWN};

/// Deviations in pixels: of the longest side at the typical length, and of the apex along and across it.
const LENGTH_SIGMA: f32 = 4.5;
const ALONG_SIGMA: f32 = 3.6;
const ACROSS_SIGMA: f32 = 3.1;

/// In radians: of one direction to an exact axis, and of one to another.
const AXIS_SIGMA: f32 = 0.075;
const TURN_SIGMA: f32 = 0.1;

/// Other extractors' directions are this much noisier than those read from the ridge flow.
const FOREIGN_DIRECTIONS: f32 = 1.5;

/// The deviation of a flow sample and of a period, in codes.
const BEND_SIGMA: f32 = 1.8;
const PERIOD_SIGMA: f32 = 1.1;

/// The period codes that most strangers have, as a count.
const PERIOD_SPREAD: f32 = 7.0;

/// The share of a mate's samples that are no better than a stranger's.
const WILD_SAMPLES: f32 = 0.12;

/// The samples repeat some of what the directions and each other say.
const SAMPLE_WEIGHT: f32 = 1.4;

/// Each level's deviation in steps, for a longest side of `length` pixels.
pub fn deviations(length: f32, measured: bool) -> [f32; LEVELS] {
    let stretch = 0.7 + 0.3 * length / shape::TYPICAL_LENGTH;
    let directions = if measured { 1.0 } else { FOREIGN_DIRECTIONS };
    let axis = (AXIS_SIGMA * directions).hypot(ACROSS_SIGMA / length.max(10.0));
    let turn = TURN_SIGMA * directions * shape::TURN_BINS / TAU;
    let (along, across) = (stretch * ALONG_SIGMA / shape::ALONG_BIN, stretch * ACROSS_SIGMA / shape::ACROSS_BIN);
    [LENGTH_SIGMA / shape::LENGTH_BIN, along, across, axis * shape::AXIS_BINS / TAU, turn, turn]
        .map(|bins| bins * STEPS as f32)
}

/// The chance that an error is under so many deviations. The logistic curve has the heavy tails that real errors do.
#[inline(always)]
pub fn below(deviations: f32) -> f32 {
    1.0 / (1.0 + math::exp(-1.7 * deviations))
}

/// The weight of each code of a sample, given the probe's.
pub fn sample_weights(sample: usize, own: i32) -> Lanes {
    let (sigma, codes) =
        if sample < SAMPLES - 1 { (BEND_SIGMA, UNKNOWN as f32) } else { (PERIOD_SIGMA, PERIOD_SPREAD) };
    lanes(|code| {
        let error = (code as i32 - own).abs() as f32;
        let chance = below((0.5 - error) / sigma) - below((-0.5 - error) / sigma);
        let known = own != UNKNOWN && code as i32 != UNKNOWN;
        if known { SAMPLE_WEIGHT * math::ln(WILD_SAMPLES + (1.0 - WILD_SAMPLES) * chance * codes) } else { 0.0 }
    })
}
