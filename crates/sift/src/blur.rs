//! Gaussian blur, a row at a time, so that what lies between the two passes stays in the first cache.

use ridgetree_simd::{
    LANES,
    fearless_simd::{f32x16, prelude::*},
    with_simd,
};

/// Floats summed at a time, and so the multiple that rows are padded to. Two vectors hide the adder's latency.
pub const BLOCK: usize = 2 * LANES;

/// Where the kernel is cut off. Past 3.5 standard deviations lies 0.05% of its weight.
const REACH: f32 = 3.5;

/// A weight, and the starts of the two runs of pixels that it applies to.
type Tap = (f32, [usize; 2]);

/// Blurs rows that start `stride` apart. The picture is mirrored at its edges.
pub fn blur(source: &[f32], target: &mut [f32], [width, height]: [usize; 2], stride: usize, sigma: f32) {
    let weights = half_kernel(sigma);
    let radius = weights.len() - 1;
    let margin = radius.next_multiple_of(LANES);
    let across: Vec<Tap> = weights.iter().enumerate().map(|(k, &weight)| (weight, [margin - k, margin + k])).collect();
    let mut down = across.clone();
    let mut line = vec![0.0; stride + 2 * margin];
    let edges: Vec<[usize; 2]> = (1..=radius as isize)
        .flat_map(|k| [-k, width as isize - 1 + k])
        .map(|x| [margin.wrapping_add_signed(x), margin + mirror(x, width)])
        .collect();
    with_simd!(simd => {
        for (y, row) in target.chunks_exact_mut(stride).take(height).enumerate() {
            for (k, tap) in down.iter_mut().enumerate() {
                tap.1 = [mirror(y as isize - k as isize, height) * stride, mirror((y + k) as isize, height) * stride];
            }
            convolve(simd, source, &down, &mut line[margin..margin + stride]);
            for &[outside, inside] in &edges {
                line[outside] = line[inside];
            }
            convolve(simd, &line, &across, row);
        }
    });
}

/// The weights from the centre outwards. The centre's is halved, since every tap is applied twice.
fn half_kernel(sigma: f32) -> Vec<f32> {
    let radius = (REACH * sigma).round() as usize;
    let mut weights: Vec<f32> = (0..=radius).map(|k| (-0.5 * (k as f32 / sigma).powi(2)).exp()).collect();
    weights[0] *= 0.5;
    let total = 2.0 * weights.iter().sum::<f32>();
    weights.iter().map(|weight| weight / total).collect()
}

#[inline(always)]
fn mirror(at: isize, length: usize) -> usize {
    let last = length as isize - 1;
    (last - (last - at.abs()).abs()).max(0) as usize
}

#[inline(always)]
fn convolve<S: Simd>(simd: S, source: &[f32], taps: &[Tap], target: &mut [f32]) {
    for (block, out) in target.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let source = &source[block * BLOCK..];
        let (mut low, mut high) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for &(weight, [before, after]) in taps {
            let (a, b) = (&source[before..before + BLOCK], &source[after..after + BLOCK]);
            low += (f32x16::from_slice(simd, &a[..LANES]) + f32x16::from_slice(simd, &b[..LANES])) * weight;
            high += (f32x16::from_slice(simd, &a[LANES..]) + f32x16::from_slice(simd, &b[LANES..])) * weight;
        }
        low.store_slice(&mut out[..LANES]);
        high.store_slice(&mut out[LANES..]);
    }
}
