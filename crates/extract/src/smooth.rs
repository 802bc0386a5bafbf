//! Gaussian smoothing, and moving between a plane and one of half its size.

use ridgetree_simd::vectorized;

use crate::plane::{Plane, combine_into};

/// What lies beyond a plane's edge.
#[derive(Clone, Copy)]
pub enum Edge {
    Zero,
    Repeat,
}

/// Outputs computed at a time: enough independent sums to hide the latency of an addition.
const RUN: usize = 32;

/// The tails past this many deviations hold under 1% of the weight.
const TAIL: f32 = 2.7;

impl Plane {
    pub fn blur(&self, sigma: f32, edge: Edge) -> Self {
        let mut taps: Vec<f32> = (0..=(TAIL * sigma) as usize).map(|at| gaussian(at as f32, sigma)).collect();
        let total = 2.0 * taps.iter().sum::<f32>() - taps[0];
        taps.iter_mut().for_each(|tap| *tap /= total);
        let (radius, width) = (taps.len() - 1, self.width);

        let mut tall = Vec::with_capacity((self.height + 2 * radius) * width + RUN);
        let beyond = |tall: &mut Vec<f32>, y| match edge {
            Edge::Zero => tall.resize(tall.len() + radius * width, 0.0),
            Edge::Repeat => (0..radius).for_each(|_| tall.extend_from_slice(self.row(y))),
        };
        beyond(&mut tall, 0);
        tall.extend_from_slice(&self.values);
        beyond(&mut tall, self.height - 1);
        tall.resize(tall.len() + RUN, 0.0);

        // A run may spill past its row's end; the margin or the next row overwrites that.
        let span = width.next_multiple_of(RUN);
        let mut line = vec![0.0; span + 2 * radius];
        let mut values = vec![0.0; self.values.len() + RUN];
        vectorized! {
            for y in 0..self.height {
                convolve(&tall[y * width..], width, &taps, &mut line[radius..][..span]);
                let (first, last) = match edge {
                    Edge::Zero => (0.0, 0.0),
                    Edge::Repeat => (line[radius], line[radius + width - 1]),
                };
                line[..radius].fill(first);
                line[radius + width..][..radius].fill(last);
                convolve(&line, 1, &taps, &mut values[y * width..][..span]);
            }
        };
        values.truncate(self.values.len());
        Self { values, ..*self }
    }

    /// Every second pixel, after smoothing by [1 2 1], which adds a half to the variance of a later blur.
    pub fn halved(&self) -> Self {
        let mut out = Self::filled(self.width.div_ceil(2), self.height.div_ceil(2), 0.0);
        let mut line = vec![0.0; self.width + 4];
        vectorized! {
            for y in 0..out.height {
                let rows = [self.row((2 * y).saturating_sub(1)), self.row(2 * y), self.row((2 * y + 1).min(self.height - 1))];
                combine_into(&mut line[1..=self.width], rows, |[above, on, below]| above + on + on + below);
                (line[0], line[self.width + 1]) = (line[1], line[self.width]);
                let pairs = line.as_chunks::<2>().0;
                for ((out, &[left, on]), &[right, _]) in out.row_mut(y).iter_mut().zip(pairs).zip(&pairs[1..]) {
                    *out = (left + on + on + right) * (1.0 / 16.0);
                }
            }
        };
        out
    }

    /// Undoes the change of size of [`Plane::halved`] by linear interpolation, to the size of `like`.
    pub fn doubled(&self, like: &Plane) -> Self {
        let mut out = Self::filled(like.width, like.height, 0.0);
        let (mut line, mut wide) = (vec![0.0; self.width + 1], vec![[0.0; 2]; self.width]);
        vectorized! {
            for y in 0..like.height {
                let rows = [self.row(y / 2), self.row(y.div_ceil(2).min(self.height - 1))];
                combine_into(&mut line[..self.width], rows, |[above, below]| 0.5 * (above + below));
                line[self.width] = line[self.width - 1];
                for ((pair, &on), &next) in wide.iter_mut().zip(&line).zip(&line[1..]) {
                    *pair = [on, 0.5 * (on + next)];
                }
                out.row_mut(y).copy_from_slice(&wide.as_flattened()[..like.width]);
            }
        };
        out
    }
}

/// The unscaled bell curve.
#[inline(always)]
pub fn gaussian(distance: f32, sigma: f32) -> f32 {
    ridgetree_simd::math::exp(-0.5 * (distance / sigma) * (distance / sigma))
}

/// Applies symmetric `taps`, given from the centre outwards, to samples that lie `step` apart.
#[inline(always)]
fn convolve(input: &[f32], step: usize, taps: &[f32], out: &mut [f32]) {
    let centre = (taps.len() - 1) * step;
    for (index, out) in out.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        let at = centre + index * RUN;
        let mut sums = [0.0; RUN];
        for (sum, value) in sums.iter_mut().zip(&input[at..at + RUN]) {
            *sum = taps[0] * value;
        }
        for (distance, tap) in taps.iter().enumerate().skip(1) {
            let (before, after) = (&input[at - distance * step..][..RUN], &input[at + distance * step..][..RUN]);
            for lane in 0..RUN {
                sums[lane] += tap * (before[lane] + after[lane]);
            }
        }
        *out = sums;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_spreads_into_the_bell_curve() {
        let mut point = Plane::filled(45, 21, 0.0);
        point.row_mut(10)[33] = 1.0;
        let spread = point.blur(2.0, Edge::Zero);
        assert!((spread.values.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!((spread.at(35, 10) / spread.at(33, 10) - (-0.5f32).exp()).abs() < 1e-3);
        assert!((spread.at(31, 10) - spread.at(33, 12)).abs() < 1e-7);
    }

    #[test]
    fn halving_and_doubling_keep_a_slope_in_place() {
        let slope = Plane { width: 11, height: 8, values: (0..88).map(|at| (at % 11 + at / 11 * 3) as f32).collect() };
        let back = slope.halved().doubled(&slope);
        assert_eq!((back.at(5, 3), back.at(4, 4)), (slope.at(5, 3), slope.at(4, 4)));
    }
}
