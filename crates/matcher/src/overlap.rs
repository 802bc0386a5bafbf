//! Compares the ridges of two prints wherever an alignment lays one over the other.

use std::ops::Range;

use ridgetree_simd::{LANES, Lanes, lanes, math, sum, with_simd};

use crate::{
    coherence::{Coherence, Differences, Landing},
    field::{Field, Wave},
    growth::Alignment,
    layout::Layout,
    phase::phases_at,
};

/// Less overlap than this, in weighted square pixels, is no evidence.
const MIN_AREA: f32 = 200.0;

/// Cells are near a pair within this many pixels, and come to be far from all pairs over this range.
const NEAR: f32 = 36.0;
const FAR: Range<f32> = 30.0..80.0;

/// Periods that differ by more than this share count as no further apart.
const MOST_PERIOD_APART: f32 = 0.2;

/// Radians a pixel for a period of 9 pixels.
const TYPICAL_WAVE_NUMBER: f32 = 0.7;

/// How well the ridges agree. All but `area` are means over the overlap, weighted by both prints' quality.
#[derive(Default)]
pub struct Agreement {
    /// In square pixels.
    pub area: f32,
    /// The mean weight.
    pub quality: f32,
    /// The share whose flow is within about 6 degrees.
    pub flow_close: f32,
    /// The share that is near a pair, and whose flow is more than about 20 degrees apart.
    pub flow_apart: f32,
    /// The warp's departure from a rigid motion.
    pub distortion: f32,
    /// The correlation of the periods.
    pub period_correlation: f32,
    /// The share by which they differ.
    pub period_apart: f32,
}

/// The first print's cells as they lie on the second.
pub struct Overlap<'a> {
    fields: [&'a Field; 2],
    /// Where the paired minutiae are in each print.
    pub pins: [Vec<[f32; 2]>; 2],
    /// At each cell of each print, the other's weight.
    cover: [Vec<f32>; 2],
    pub agreement: Agreement,
    /// All zero unless both prints have ridge cells.
    pub coherence: Coherence,
}

/// Sums over the overlap, one in each lane.
#[derive(Default)]
struct Totals {
    cells: Lanes,
    weight: Lanes,
    flow_close: Lanes,
    flow_apart: Lanes,
    distortion: Lanes,
    period_apart: Lanes,
    /// Of both wave numbers: each, each squared, and their product.
    moments: [Lanes; 5],
}

impl<'a> Overlap<'a> {
    pub fn new(a: &'a Layout, b: &'a Layout, alignment: &Alignment) -> Option<Self> {
        let (warp, pins) = (alignment.warp(a), [alignment.places(0, a), alignment.places(1, b)]);
        let mut differences = (a.has_ridges && b.has_ridges).then(|| Differences::new(&a.field));
        let fields @ [a, _] = [&a.field, &b.field];
        let cover = fields.map(|field| vec![0.0; field.waves.len() + 1]);
        let mut this = Self { fields, pins, cover, agreement: Agreement::default(), coherence: Coherence::default() };
        let [mut xs, mut ys] = [(); 2].map(|()| vec![0.0; a.waves.len() + a.columns + LANES]);
        let mut totals = Totals::default();
        with_simd!(simd => {
            warp.map_cells(a, &mut xs, &mut ys);
            for (group, waves) in a.waves.as_chunks().0.iter().enumerate() {
                this.compare_group(group * LANES, waves, [&xs, &ys], &mut totals, differences.as_mut());
            }
            let weight = sum(totals.weight);
            if weight * a.spacing * a.spacing < MIN_AREA {
                return None;
            }
            this.agreement = totals.means(weight, a.spacing);
            if let Some(differences) = &differences {
                this.coherence = differences.coherence(simd);
            }
            Some(this)
        })
    }

    /// The other print's weight at points of one of the two.
    #[inline(always)]
    pub fn seen(&self, side: usize, [xs, ys]: [&Lanes; 2]) -> Lanes {
        let mut cells = [0; LANES];
        for lane in 0..LANES {
            cells[lane] = self.fields[side].nearest(xs[lane], ys[lane]);
        }
        // A stretched or coarser grid skips cells of the second print.
        let cover = &self.cover[side];
        lanes(|lane| math::max(cover[cells[lane] as usize], cover[cells[lane] as usize + side]))
    }

    /// `mapped` is where each cell of the first print lands.
    #[inline(always)]
    fn compare_group(
        &mut self,
        first: usize,
        waves: &[Wave; LANES],
        mapped: [&[f32]; 2],
        totals: &mut Totals,
        differences: Option<&mut Differences>,
    ) {
        if waves.iter().fold(0, |any, wave| any | wave.0) >> 24 == 0 {
            return;
        }
        let [a, b] = self.fields;
        let load = |axis: usize, step: usize| -> Lanes {
            let values = &mapped[axis][first + step..][..LANES];
            lanes(|lane| values[lane])
        };
        let (xs, ys) = (load(0, 0), load(1, 0));
        let mut cells = [0; LANES];
        for lane in 0..LANES {
            cells[lane] = b.nearest(xs[lane], ys[lane]);
        }
        let own_weights = lanes(|lane| waves[lane].weight());
        let mut others = [Wave(0); LANES];
        for lane in 0..LANES {
            others[lane] = b.waves[cells[lane] as usize];
            self.cover[1][cells[lane] as usize] = own_weights[lane];
        }
        let other_weights = lanes(|lane| others[lane].weight());
        self.cover[0][first..first + LANES].copy_from_slice(&other_weights);
        let weights = lanes(|lane| (own_weights[lane] * other_weights[lane]).sqrt());
        if weights.iter().fold(0, |any, weight| any | weight.to_bits()) == 0 {
            return;
        }

        let [right_x, right_y, down_x, down_y] = [load(0, 1), load(1, 1), load(0, a.columns), load(1, a.columns)];
        let gaps = distances([&xs, &ys], &self.pins[1]);
        let near = lanes(|lane| math::max(1.0 - gaps[lane] * (1.0 / NEAR), 0.0));
        let (mut normals, mut turn, per_pixel) = ([[0.0; LANES]; 2], [0.0; LANES], 1.0 / a.spacing);
        for lane in 0..LANES {
            let slope = |next: f32, here: f32| math::clamp((next - here) * per_pixel, -4.0, 4.0);
            let (xx, yx) = (slope(right_x[lane], xs[lane]), slope(right_y[lane], ys[lane]));
            let (xy, yy) = (slope(down_x[lane], xs[lane]), slope(down_y[lane], ys[lane]));
            let ([ax, ay], [bx, by], weight) = (waves[lane].vector(), others[lane].vector(), weights[lane]);
            // A normal moves by the inverse transpose of the warp's Jacobian.
            let (nx, ny, growth) = (yy * ax - yx * ay, xx * ay - xy * ax, math::max(xx * yy - xy * yx, 0.1));
            let (moved, other) = (nx * nx + ny * ny + 1e-6, bx * bx + by * by + 1e-6);
            let sine = (nx * by - ny * bx) / (moved * other);
            let sine2 = sine * (nx * by - ny * bx);
            let (own, other) = ((ax * ax + ay * ay).sqrt(), other.sqrt());
            (normals[0][lane], normals[1][lane], turn[lane]) = (nx, ny, sine * (nx * bx + ny * by));

            totals.cells[lane] += if weight > 0.0 { 1.0 } else { 0.0 };
            totals.weight[lane] += weight;
            totals.flow_close[lane] += weight * 0.012 / (0.012 + sine2);
            totals.flow_apart[lane] += weight * near[lane] * sine2 / (sine2 + 0.12);
            totals.distortion[lane] += weight * ((xx - yy).powi(2) + (xy + yx).powi(2) + (growth - 1.0).powi(2));
            totals.period_apart[lane] +=
                weight * math::min(2.0 * (own - other).abs() / (own + other), MOST_PERIOD_APART);
            // About a typical wave number, which keeps the variances from drowning in rounding.
            let (own, other) = (own - TYPICAL_WAVE_NUMBER, other - TYPICAL_WAVE_NUMBER);
            totals.moments[0][lane] += weight * own;
            totals.moments[1][lane] += weight * other;
            totals.moments[2][lane] += weight * own * own;
            totals.moments[3][lane] += weight * other * other;
            totals.moments[4][lane] += weight * own * other;
        }
        if let Some(differences) = differences {
            let phases = phases_at(b, [&xs, &ys], &normals);
            let phase = lanes(|lane| phases[lane] - waves[lane].phase());
            let far = lanes(|lane| math::clamp((gaps[lane] - FAR.start) * (1.0 / (FAR.end - FAR.start)), 0.0, 1.0));
            differences.set(first, &Landing { waves: [waves, &others], phase, turn, weight: weights, near, far });
        }
    }
}

/// How far each point is from the nearest of `pins`.
#[inline(always)]
pub fn distances([xs, ys]: [&Lanes; 2], pins: &[[f32; 2]]) -> Lanes {
    let mut least = [f32::MAX; LANES];
    for [x, y] in pins {
        least = lanes(|lane| math::min(least[lane], (xs[lane] - x).powi(2) + (ys[lane] - y).powi(2)));
    }
    lanes(|lane| least[lane].sqrt())
}

impl Totals {
    #[inline(always)]
    fn means(&self, weight: f32, spacing: f32) -> Agreement {
        let mean = |total: Lanes| sum(total) / weight;
        let [a, b, aa, bb, ab] = self.moments.map(mean);
        Agreement {
            area: weight * spacing * spacing,
            quality: weight / sum(self.cells),
            flow_close: mean(self.flow_close),
            flow_apart: mean(self.flow_apart),
            distortion: mean(self.distortion).sqrt(),
            period_correlation: (ab - a * b) / ((aa - a * a + 2e-4) * (bb - b * b + 2e-4)).sqrt(),
            period_apart: mean(self.period_apart),
        }
    }
}
