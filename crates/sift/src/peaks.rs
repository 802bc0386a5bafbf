//! Extremes of the difference of Gaussians in position and scale, placed between the samples (Lowe, sections 3.1, 4).

use ridgetree_simd::{
    LANES,
    fearless_simd::{f32x16, prelude::*},
    with_simd,
};

use crate::pyramid::{LAYERS, LEVELS, Octave, sigma};

/// Peaks this near the edge of an octave would be described mostly by what lies outside it.
pub const MARGIN: usize = 5;

/// The weakest peak kept. Differences shrink as the layers come closer, so the usual 0.04 is shared among them.
const MIN_CONTRAST: f32 = 0.04 / LAYERS as f32;

/// A sample under half of [`MIN_CONTRAST`] hardly ever reaches it by interpolation.
const MIN_SAMPLE: f32 = 0.5 * MIN_CONTRAST;

/// Lowe's limit on the ratio of the principal curvatures. Past it a peak slides along its ridge.
const MAX_ELONGATION: f32 = 10.0;

/// How often a peak may move to a neighbouring sample before it is given up.
const MAX_MOVES: usize = 5;

const DIFFERENCES: usize = LEVELS - 1;

/// A keypoint without its orientation, in its octave's pixels.
pub struct Peak {
    pub position: [f32; 2],
    pub scale: f32,
    pub contrast: f32,
    /// The level whose blur is nearest to `scale`.
    pub level: usize,
}

/// The octave's stable peaks, layer by layer and from the top down.
pub fn find(octave: &Octave) -> Vec<Peak> {
    let mut peaks: Vec<_> = extremes(octave).into_iter().filter_map(|sample| refine(octave, sample)).collect();
    // Two samples can move to the same one.
    peaks.sort_unstable_by_key(|&([x, y, layer], _)| [layer, y, x]);
    peaks.dedup_by_key(|(sample, _)| *sample);
    peaks.into_iter().map(|(_, peak)| peak).collect()
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..at + LANES])
}

/// The samples (x, y, layer) that none of their 26 neighbours exceeds. Only three rows of differences exist at a time.
fn extremes(octave: &Octave) -> Vec<[usize; 3]> {
    let (stride, blocks) = (octave.stride, octave.stride / LANES);
    let mut differences = vec![[[[0.0; LANES]; DIFFERENCES]; 3]; blocks];
    // For each layer, the highest and lowest of each column's nine samples, with a vector's room on both sides.
    let line = stride + 2 * LANES;
    let (mut highest, mut lowest) = (vec![0.0; LAYERS * line], vec![0.0; LAYERS * line]);
    let mut found = Vec::new();
    with_simd!(simd => {
        let zero = f32x16::splat(simd, 0.0);
        for newest in MARGIN - 1..=octave.height - MARGIN {
            let (older, middle) = ((newest + 1) % 3, (newest + 2) % 3);
            for (block, rows) in differences.iter_mut().enumerate() {
                let at = newest * stride + block * LANES;
                let (mut high, mut low) = ([zero; DIFFERENCES], [zero; DIFFERENCES]);
                for level in 0..DIFFERENCES {
                    let new = load(simd, octave.level(level + 1), at) - load(simd, octave.level(level), at);
                    let (a, b) = (load(simd, &rows[older][level], 0), load(simd, &rows[middle][level], 0));
                    new.store_slice(&mut rows[newest % 3][level]);
                    (high[level], low[level]) = (new.max(a).max(b), new.min(a).min(b));
                }
                for layer in 0..LAYERS {
                    let at = layer * line + (block + 1) * LANES;
                    high[layer].max(high[layer + 1]).max(high[layer + 2]).store_slice(&mut highest[at..at + LANES]);
                    low[layer].min(low[layer + 1]).min(low[layer + 2]).store_slice(&mut lowest[at..at + LANES]);
                }
            }
            if newest <= MARGIN {
                continue;
            }
            for (block, rows) in differences.iter().enumerate() {
                for layer in 0..LAYERS {
                    let left = layer * line + (block + 1) * LANES - 1;
                    let (high, low) = (&highest[left..left + LANES + 2], &lowest[left..left + LANES + 2]);
                    let high = load(simd, high, 0).max(load(simd, high, 1)).max(load(simd, high, 2)).max(MIN_SAMPLE);
                    let low = load(simd, low, 0).min(load(simd, low, 1)).min(load(simd, low, 2)).min(-MIN_SAMPLE);
                    let value = load(simd, &rows[middle][layer + 1], 0);
                    let mut lanes = (value.simd_ge(high) | value.simd_le(low)).to_bitmask();
                    while lanes != 0 {
                        found.push([block * LANES + lanes.trailing_zeros() as usize, newest - 1, layer + 1]);
                        lanes &= lanes - 1;
                    }
                }
            }
        }
    });
    found
}

/// Fits a quadratic round a sample, and moves on while its top is nearer to another. Gives the last sample too.
fn refine(octave: &Octave, mut sample: [usize; 3]) -> Option<([usize; 3], Peak)> {
    for _ in 0..MAX_MOVES {
        let [x, y, layer] = sample;
        let inside = |at: usize, length: usize| (MARGIN..length - MARGIN).contains(&at);
        if !inside(x, octave.width) || !inside(y, octave.height) || !(1..=LAYERS).contains(&layer) {
            return None;
        }
        let (value, slope, curvature) = derivatives(octave, sample);
        let offset = solve(curvature, slope)?.map(|step| -step);
        if offset.iter().any(|step| step.abs() >= 0.5) {
            sample = [0, 1, 2].map(|axis| sample[axis].saturating_add_signed(offset[axis].round() as isize));
            continue;
        }
        let contrast = (value + 0.5 * dot(slope, offset)).abs();
        let [[xx, xy, _], [_, yy, _], _] = curvature;
        let round = (xx + yy).powi(2) * MAX_ELONGATION < (MAX_ELONGATION + 1.0).powi(2) * (xx * yy - xy * xy);
        return (contrast >= MIN_CONTRAST && round).then(|| {
            let position = [x as f32 + offset[0], y as f32 + offset[1]];
            (sample, Peak { position, scale: sigma(layer as f32 + offset[2]), contrast, level: layer })
        });
    }
    None
}

/// The difference of Gaussians at a sample, with its first and second derivatives along x, y and the layers.
fn derivatives(octave: &Octave, [x, y, layer]: [usize; 3]) -> (f32, [f32; 3], [[f32; 3]; 3]) {
    let mut cube = [[[0.0; 3]; 3]; 3];
    for (level, plane) in (layer - 1..).zip(&mut cube) {
        for (y, row) in (y - 1..).zip(plane) {
            let at = y * octave.stride + x - 1;
            let (below, above) = (&octave.level(level)[at..at + 3], &octave.level(level + 1)[at..at + 3]);
            *row = [above[0] - below[0], above[1] - below[1], above[2] - below[2]];
        }
    }
    let [below, here, above] = cube;
    let value = here[1][1];
    let slope = [here[1][2] - here[1][0], here[2][1] - here[0][1], above[1][1] - below[1][1]].map(|rise| 0.5 * rise);
    let [xx, yy, ss] =
        [here[1][2] + here[1][0], here[2][1] + here[0][1], above[1][1] + below[1][1]].map(|sum| sum - 2.0 * value);
    let xy = 0.25 * (here[2][2] - here[2][0] - here[0][2] + here[0][0]);
    let xs = 0.25 * (above[1][2] - above[1][0] - below[1][2] + below[1][0]);
    let ys = 0.25 * (above[2][1] - above[0][1] - below[2][1] + below[0][1]);
    (value, slope, [[xx, xy, xs], [xy, yy, ys], [xs, ys, ss]])
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Solves a symmetric system by Cramer's rule, unless it is singular.
fn solve([a, b, c]: [[f32; 3]; 3], right: [f32; 3]) -> Option<[f32; 3]> {
    let cross =
        |u: [f32; 3], v: [f32; 3]| [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    let adjugate = [cross(b, c), cross(c, a), cross(a, b)];
    let determinant = dot(a, adjugate[0]);
    Some(adjugate.map(|row| dot(row, right) / determinant)).filter(|steps| steps.iter().all(|step| step.is_finite()))
}
