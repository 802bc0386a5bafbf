//! The directions in which the gradients round a peak mostly point (Lowe, section 5).

use std::f32::consts::TAU;

use ridgetree_simd::{LANES, math, with_simd};

use crate::{patch::Patch, peaks::Peak, pyramid::Octave};

const BINS: usize = 36;

/// The standard deviation of the window, in scales.
const WINDOW: f32 = 1.5;

/// Where the window is cut off, in its standard deviations.
const REACH: f32 = 3.0;

/// A direction this strong beside the strongest makes a keypoint of its own.
const RIVAL: f32 = 0.8;

/// Neighbouring pixels mostly share a bin, and would wait for each other's sums in a single histogram.
const COPIES: usize = 4;

/// The peak's orientations, in radians.
pub fn dominant(octave: &Octave, peak: &Peak, patch: &mut Patch) -> impl Iterator<Item = f32> + use<> {
    let raw = histogram(octave, peak, patch);
    let at = |bins: &[f32; BINS], bin: usize, step: isize| bins[(bin + BINS).wrapping_add_signed(step) % BINS];
    let smooth: [f32; BINS] = std::array::from_fn(|bin| {
        6.0 * raw[bin] + 4.0 * (at(&raw, bin, -1) + at(&raw, bin, 1)) + at(&raw, bin, -2) + at(&raw, bin, 2)
    });
    let enough = RIVAL * smooth.into_iter().fold(0.0, math::max);
    (0..BINS).filter(move |&bin| smooth[bin] >= enough).filter_map(move |bin| {
        let (before, top, after) = (at(&smooth, bin, -1), smooth[bin], at(&smooth, bin, 1));
        let vertex = 0.5 * (before - after) / (before - 2.0 * top + after);
        (top > before && top >= after).then_some((bin as f32 + vertex) * (TAU / BINS as f32))
    })
}

fn histogram(octave: &Octave, peak: &Peak, patch: &mut Patch) -> [f32; BINS] {
    let sigma = WINDOW * peak.scale;
    let (radius, falloff) = (REACH * sigma + 0.5, -0.5 / (sigma * sigma));
    // A power of two, so that a mask stands in for the bounds check.
    let mut copies = [[0.0; BINS.next_power_of_two()]; COPIES];
    with_simd!(simd => {
        patch.gather(simd, octave, peak, radius, 1, #[inline(always)] |_| [-radius, radius]);
        let [xs, ys, slopes_x, slopes_y] = patch.lists();
        for (((x, y), dx), dy) in xs.iter().zip(ys).zip(slopes_x).zip(slopes_y) {
            let (mut bins, mut weights) = ([0; LANES], [0.0; LANES]);
            for lane in 0..LANES {
                let (x, y, dx, dy) = (x[lane], y[lane], dx[lane], dy[lane]);
                let bin = math::round_to_int(math::atan2(dy, dx) * (BINS as f32 / TAU));
                bins[lane] = if bin < 0 { bin + BINS as i32 } else { bin };
                weights[lane] = (dx * dx + dy * dy).sqrt() * math::exp((x * x + y * y) * falloff);
            }
            for lane in 0..LANES {
                copies[lane % COPIES][bins[lane] as usize % BINS.next_power_of_two()] += weights[lane];
            }
        }
    });
    std::array::from_fn(|bin| copies.iter().map(|copy| copy[bin]).sum())
}
