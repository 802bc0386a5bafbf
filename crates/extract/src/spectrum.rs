//! Power spectra of overlapping windows, at the frequencies that ridges can have.
//!
//! Only a fifth of a window's frequencies are wanted and the window is separable, so direct sums along columns and
//! then rows, with one window in each lane, beat an FFT for each window.

use std::f32::consts::TAU;

use ridgetree_simd::{LANES, Lanes, lanes, math, padded, vectorized};

use crate::{plane::Plane, smooth::gaussian};

/// Pixels from one window to the next.
pub const STEP: usize = 4;

/// A window spans five ridges.
const WINDOW: usize = 24;
const WINDOW_SIGMA: f32 = 4.5;
const RADIUS: usize = WINDOW / 2 - 1;

/// From a child's fine ridges to a thumb's widest.
const PERIODS: std::ops::Range<f32> = 2.7..8.5;
const TOP_HARMONIC: usize = (WINDOW as f32 / PERIODS.start) as usize;

/// One frequency of the spectra.
pub struct Wave {
    /// Cycles a pixel.
    pub frequency: f32,
    /// Cosine and sine of twice the wave's angle, which are the same for opposite directions.
    pub axis: [f32; 2],
}

pub struct Spectra {
    pub waves: Vec<Wave>,
    /// Where each group of [`LANES`] windows starts: column and row.
    groups: Vec<[usize; 2]>,
    /// For each group, the power of each wave.
    power: Vec<Lanes>,
    /// 1 for the windows that count.
    wanted: Plane,
}

impl Spectra {
    /// `wanted` has a pixel for each window.
    pub fn measure(ink: &Plane, wanted: Plane) -> Self {
        let harmonics = harmonics();
        let taps: Vec<Taps> = (0..=TOP_HARMONIC).map(Taps::new).collect();
        let (source, phase_width) = by_column_phase(ink, padded(wanted.width));
        let stride = STEP * phase_width;
        let mut columns = vec![0.0; 2 * taps.len() * stride];
        let (mut groups, mut power) = (Vec::new(), Vec::new());
        power.reserve(wanted.height * wanted.width.div_ceil(LANES) * 2 * harmonics.len());

        vectorized! {
            for row in 0..wanted.height {
                for x in (0..stride).step_by(LANES) {
                    let folded = Folded::new(&source, |t| (row * STEP + t) * stride + x);
                    for (taps, parts) in taps.iter().zip(columns.chunks_exact_mut(2 * stride)) {
                        let (cos, sin) = folded.transform(taps);
                        parts[x..x + LANES].copy_from_slice(&cos);
                        parts[stride + x..][..LANES].copy_from_slice(&sin);
                    }
                }
                for (group, windows) in wanted.row(row).chunks(LANES).enumerate() {
                    if windows.iter().all(|&wanted| wanted == 0.0) {
                        continue;
                    }
                    groups.push([group * LANES, row]);
                    let at = |t: usize| t % STEP * phase_width + t / STEP + group * LANES;
                    for same_fy in harmonics.chunk_by(|a, b| a[1] == b[1]) {
                        let parts = &columns[2 * same_fy[0][1] * stride..];
                        let (real, imaginary) = (Folded::new(parts, at), Folded::new(&parts[stride..], at));
                        for &[fx, fy] in same_fy {
                            let ((cc, cs), (sc, ss)) = (real.transform(&taps[fx]), imaginary.transform(&taps[fx]));
                            power.push(lanes(|l| (cc[l] - ss[l]).powi(2) + (cs[l] + sc[l]).powi(2)));
                            if fx > 0 && fy > 0 {
                                power.push(lanes(|l| (cc[l] + ss[l]).powi(2) + (cs[l] - sc[l]).powi(2)));
                            }
                        }
                    }
                }
            }
        };
        Self { waves: waves(&harmonics), groups, power, wanted }
    }

    /// For each window, the mean of `value(wave)` under the weight `weight(wave's index, power, context)`, where
    /// `context` holds the window's pixels of the given planes. Windows that do not count give zero.
    #[inline(always)]
    pub fn mean<const C: usize, const V: usize>(
        &self,
        context: [&Plane; C],
        weight: impl Fn(usize, f32, [f32; C]) -> f32,
        value: impl Fn(&Wave) -> [f32; V],
    ) -> [Plane; V] {
        let mut means = [(); V].map(|()| Plane::filled(self.wanted.width, self.wanted.height, 0.0));
        vectorized! {
            for (&[column, row], power) in self.groups.iter().zip(self.power.chunks_exact(self.waves.len())) {
                let context = context.map(|plane| lanes(|lane| plane.at(column + lane, row)));
                let (mut total, mut sums) = ([1e-9; LANES], [[0.0; LANES]; V]);
                for (index, (wave, power)) in self.waves.iter().zip(power).enumerate() {
                    let weights = lanes(#[inline(always)] |lane| weight(index, power[lane], std::array::from_fn(|c| context[c][lane])));
                    total = lanes(|lane| total[lane] + weights[lane]);
                    for (sum, value) in sums.iter_mut().zip(value(wave)) {
                        *sum = lanes(|lane| sum[lane] + weights[lane] * value);
                    }
                }
                for (mean, sum) in means.iter_mut().zip(&sums) {
                    let outputs = mean.row_mut(row)[column..].iter_mut().zip(&self.wanted.row(row)[column..]);
                    for ((out, wanted), (sum, total)) in outputs.zip(sum.iter().zip(total)) {
                        *out = wanted * sum / total;
                    }
                }
            }
        };
        means
    }
}

/// The cycles a window (across, down) in the ridge band, in one quadrant, ordered by the second.
fn harmonics() -> Vec<[usize; 2]> {
    let all = (0..=TOP_HARMONIC).flat_map(|fy| (0..=TOP_HARMONIC).map(move |fx| [fx, fy]));
    all.filter(|&[fx, fy]| PERIODS.contains(&(WINDOW as f32 / ((fx * fx + fy * fy) as f32).sqrt()))).collect()
}

/// Each harmonic, then its mirror image unless it lies on an axis.
fn waves(harmonics: &[[usize; 2]]) -> Vec<Wave> {
    let mut waves = Vec::new();
    for &[fx, fy] in harmonics {
        let (x, y) = (fx as f32, fy as f32);
        let squared = x * x + y * y;
        for sign in &[1.0, -1.0][..if fx > 0 && fy > 0 { 2 } else { 1 }] {
            let axis = [(x * x - y * y) / squared, sign * 2.0 * x * y / squared];
            waves.push(Wave { frequency: squared.sqrt() / WINDOW as f32, axis });
        }
    }
    waves
}

/// The ink with a margin of zeros, each row sorted by column modulo [`STEP`], so that the same pixel of neighbouring
/// windows is contiguous. Also gives the length of one such part of a row.
fn by_column_phase(ink: &Plane, windows: usize) -> (Vec<f32>, usize) {
    let phase_width = (windows + WINDOW / STEP).next_multiple_of(LANES / STEP);
    let mut sorted = vec![0.0; (ink.height + WINDOW) * STEP * phase_width];
    for (y, out) in sorted.chunks_exact_mut(STEP * phase_width).skip(RADIUS).take(ink.height).enumerate() {
        for (x, &value) in (RADIUS..).zip(ink.row(y)) {
            out[x % STEP * phase_width + x / STEP] = value;
        }
    }
    (sorted, phase_width)
}

/// The windowed cosine and sine of one harmonic, from the centre outwards.
struct Taps([(f32, f32); RADIUS + 1]);

impl Taps {
    fn new(harmonic: usize) -> Self {
        Self(std::array::from_fn(|t| {
            let (sin, cos) = math::sin_cos(TAU * (harmonic * t) as f32 / WINDOW as f32);
            // Folding counts the centre twice.
            let window = gaussian(t as f32, WINDOW_SIGMA) * if t == 0 { 0.5 } else { 1.0 };
            (window * cos, window * sin)
        }))
    }
}

/// Sums and differences of the samples on either side of a window's centre, which halve the work.
struct Folded([(Lanes, Lanes); RADIUS + 1]);

impl Folded {
    /// `at(t)` is where the lanes of the window's sample `t` start.
    #[inline(always)]
    fn new(values: &[f32], at: impl Fn(usize) -> usize) -> Self {
        let mut folded = [([0.0; LANES], [0.0; LANES]); RADIUS + 1];
        for (t, pair) in folded.iter_mut().enumerate() {
            let (after, before) = (&values[at(RADIUS + t)..][..LANES], &values[at(RADIUS - t)..][..LANES]);
            *pair = (lanes(|lane| after[lane] + before[lane]), lanes(|lane| after[lane] - before[lane]));
        }
        Self(folded)
    }

    #[inline(always)]
    fn transform(&self, taps: &Taps) -> (Lanes, Lanes) {
        let (mut cos, mut sin) = ([0.0; LANES], [0.0; LANES]);
        for ((even, odd), (cos_tap, sin_tap)) in self.0.iter().zip(&taps.0) {
            cos = lanes(|lane| cos[lane] + cos_tap * even[lane]);
            sin = lanes(|lane| sin[lane] + sin_tap * odd[lane]);
        }
        (cos, sin)
    }
}
