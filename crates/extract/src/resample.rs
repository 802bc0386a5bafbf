//! Between the image's own resolution, the working one and the template's.

use ridgetree_simd::vectorized;
use ridgetree_template::{DPI, Image};

use crate::{plane::Plane, smooth::gaussian};

/// Template pixels to a working pixel. Working pixel `x` is centred on template pixel `2 x`.
pub const SCALE: f32 = 2.0;

/// In working pixels: enough smoothing to keep pores from folding into the ridge band.
const SIGMA: f32 = 0.39;

/// The image's width and height at 500 dpi.
pub fn template_size(image: &Image) -> [usize; 2] {
    let sides = [image.width(), image.height()];
    [0, 1].map(|axis| ((sides[axis] as f32 * DPI / image.dpi()[axis]).round() as usize).max(1))
}

/// The image's darkness at 250 dpi, from 0 to 255.
pub fn to_working_scale(image: &Image) -> Plane {
    let [width, height] = template_size(image).map(|side| side.div_ceil(2));
    let across = Taps::new(image.width(), width, image.dpi()[0]);
    let down = Taps::new(image.height(), height, image.dpi()[1]);
    let mut out = Plane::filled(width, height, 255.0);
    let mut line = vec![0.0; image.width()];
    vectorized! {
        for (y, (first, weights)) in down.iter().enumerate() {
            line.fill(0.0);
            for (row, weight) in image.pixels().chunks_exact(image.width()).skip(first).zip(weights) {
                for (sum, &pixel) in line.iter_mut().zip(row) {
                    *sum += weight * f32::from(pixel);
                }
            }
            for (out, (first, weights)) in out.row_mut(y).iter_mut().zip(across.iter()) {
                *out -= line[first..].iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>();
            }
        }
    };
    out
}

/// For each output along one axis, its first input and the weights from there on.
struct Taps {
    firsts: Vec<usize>,
    weights: Vec<f32>,
    count: usize,
}

impl Taps {
    fn new(inputs: usize, outputs: usize, dpi: f32) -> Self {
        let ratio = dpi / DPI;
        let sigma = SIGMA * SCALE * ratio;
        let count = ((5.0 * sigma) as usize | 1).max(3).min(inputs);
        let (mut firsts, mut weights) = (Vec::with_capacity(outputs), Vec::with_capacity(outputs * count));
        for output in 0..outputs {
            let centre = (output as f32 * SCALE + 0.5) * ratio - 0.5;
            let first = ((centre + 0.5) as usize).saturating_sub(count / 2).min(inputs - count);
            let bell = (first..first + count).map(|input| gaussian(input as f32 - centre, sigma));
            let total: f32 = bell.clone().sum();
            firsts.push(first);
            weights.extend(bell.map(|weight| weight / total));
        }
        Self { firsts, weights, count }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.firsts.iter().copied().zip(self.weights.chunks_exact(self.count))
    }
}

/// A working plane that starts at `origin`, as a picture of `size` at 500 dpi with zero around it.
pub fn to_template_scale(plane: &Plane, origin: [usize; 2], [width, height]: [usize; 2]) -> Vec<f32> {
    // Cubic, because ridges are too fine at the working scale for linear interpolation.
    let midway = |a: f32, b: f32, c: f32, d: f32| (9.0 * (b + c) - (a + d)) / 16.0;
    let source = plane.extended(2);
    let mut picture = vec![0.0; width * height];
    let mut line = vec![0.0; source.width];
    for (y, out) in picture.chunks_exact_mut(width).skip(2 * origin[1]).take(2 * plane.height).enumerate() {
        let [a, b, c, d] = [1, 2, 3, 4].map(|below| source.row(y / 2 + below));
        for (x, value) in line.iter_mut().enumerate() {
            *value = if y % 2 == 0 { b[x] } else { midway(a[x], b[x], c[x], d[x]) };
        }
        for (pair, near) in out[2 * origin[0]..].chunks_mut(2).zip(line[1..].windows(4)) {
            pair.copy_from_slice(&[near[1], midway(near[0], near[1], near[2], near[3])][..pair.len()]);
        }
    }
    picture
}
