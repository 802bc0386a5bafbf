//! Compares the ridges of two prints wherever a warp lays one over the other.

use ridgetree_simd::{LANES, Lanes, lanes, math, sum, with_simd};

use crate::{
    field::{Field, Wave},
    layout::Layout,
    phase::{Coherence, PhaseDifferences, phases_at},
    warp::Warp,
};

/// Less overlap than this, in weighted square pixels, is no evidence.
const MIN_AREA: f32 = 200.0;

/// How well the ridges agree. All but `area` are means over the overlap, weighted by both prints' quality.
#[derive(Default)]
pub struct Agreement {
    /// In square pixels.
    pub area: f32,
    /// The mean weight.
    pub quality: f32,
    /// The share whose flow is within about 6 degrees.
    pub flow_close: f32,
    /// The share whose flow is more than about 20 degrees apart.
    pub flow_apart: f32,
    /// The warp's departure from a rigid motion.
    pub distortion: f32,
    /// The correlation of the periods.
    pub period_correlation: f32,
    /// The size of the logarithm of their ratio.
    pub period_ratio: f32,
}

/// The first print's cells as they lie on the second.
pub struct Overlap<'a> {
    a: &'a Field,
    b: &'a Field,
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The first print's weight at each cell of the second.
    cover: Vec<f32>,
    differences: Option<PhaseDifferences>,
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
    /// Of both wave numbers: each, each squared, and their product.
    moments: [Lanes; 5],
}

impl<'a> Overlap<'a> {
    pub fn new(a: &'a Layout, b: &'a Layout, warp: &Warp) -> Option<Self> {
        let with_phase = a.has_ridges && b.has_ridges;
        let (a, b) = (&a.field, &b.field);
        let length = a.waves.len() + a.columns + LANES;
        let (xs, ys, cover) = (vec![0.0; length], vec![0.0; length], vec![0.0; b.waves.len()]);
        let mut this = Self {
            a,
            b,
            xs,
            ys,
            cover,
            differences: with_phase.then(|| PhaseDifferences::new(a)),
            agreement: Agreement::default(),
            coherence: Coherence::default(),
        };
        let mut totals = Totals::default();
        with_simd!(simd => {
            warp.map_cells(a, &mut this.xs, &mut this.ys);
            for (group, waves) in a.waves.as_chunks().0.iter().enumerate() {
                this.compare_group(group * LANES, waves, &mut totals);
            }
            let weight = sum(totals.weight);
            if weight * a.spacing * a.spacing < MIN_AREA {
                return None;
            }
            this.agreement = totals.means(weight, a.spacing);
            if let Some(differences) = &this.differences {
                this.coherence = differences.coherence(simd);
            }
            Some(this)
        })
    }

    /// How steady the difference in phase is around a point of the first print, and how near to zero.
    pub fn phase_around(&self, x: f32, y: f32) -> [f32; 2] {
        self.differences.as_ref().map_or([0.0; 2], |differences| differences.around(self.a.nearest(x, y) as usize))
    }

    /// The second print's weight where a point of the first lands.
    pub fn under_first(&self, x: f32, y: f32) -> f32 {
        let cell = self.a.nearest(x, y) as usize;
        self.b.at(self.xs[cell], self.ys[cell]).weight()
    }

    /// The first print's weight over a point of the second.
    pub fn over_second(&self, x: f32, y: f32) -> f32 {
        // A stretched or coarser grid skips cells.
        self.cover[self.b.nearest(x, y) as usize..].iter().take(2).fold(0.0, |most, &weight| math::max(most, weight))
    }

    #[inline(always)]
    fn compare_group(&mut self, first: usize, waves: &[Wave; LANES], totals: &mut Totals) {
        if waves.iter().fold(0, |any, wave| any | wave.0) >> 24 == 0 {
            return;
        }
        let (a, b) = (self.a, self.b);
        let load = |values: &[f32], step: usize| -> Lanes {
            let values = &values[first + step..][..LANES];
            lanes(|lane| values[lane])
        };
        let (xs, ys) = (load(&self.xs, 0), load(&self.ys, 0));
        let mut cells = [0; LANES];
        for lane in 0..LANES {
            cells[lane] = b.nearest(xs[lane], ys[lane]);
        }
        let own_weights = lanes(|lane| waves[lane].weight());
        let mut others = [Wave(0); LANES];
        for lane in 0..LANES {
            others[lane] = b.waves[cells[lane] as usize];
            self.cover[cells[lane] as usize] = own_weights[lane];
        }
        let weights = lanes(|lane| own_weights[lane] * others[lane].weight());
        if weights.iter().fold(0, |any, weight| any | weight.to_bits()) == 0 {
            return;
        }

        let [right_x, right_y, down_x, down_y] =
            [load(&self.xs, 1), load(&self.ys, 1), load(&self.xs, a.columns), load(&self.ys, a.columns)];
        let mut normals = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let slope = |next: f32, here: f32| math::clamp((next - here) * (1.0 / a.spacing), -4.0, 4.0);
            let (xx, yx) = (slope(right_x[lane], xs[lane]), slope(right_y[lane], ys[lane]));
            let (xy, yy) = (slope(down_x[lane], xs[lane]), slope(down_y[lane], ys[lane]));
            let ([ax, ay], [bx, by], weight) = (waves[lane].vector(), others[lane].vector(), weights[lane]);
            // A normal moves by the inverse transpose of the warp's Jacobian.
            let (nx, ny, growth) = (yy * ax - yx * ay, xx * ay - xy * ax, math::max(xx * yy - xy * yx, 0.1));
            let (moved, other) = (nx * nx + ny * ny + 1e-6, bx * bx + by * by + 1e-6);
            let sine2 = (nx * by - ny * bx).powi(2) / (moved * other);
            let (own, other) = ((ax * ax + ay * ay).sqrt(), other.sqrt());
            (normals[0][lane], normals[1][lane]) = (nx, ny);

            totals.cells[lane] += if weight > 0.0 { 1.0 } else { 0.0 };
            totals.weight[lane] += weight;
            totals.flow_close[lane] += weight * 0.012 / (0.012 + sine2);
            totals.flow_apart[lane] += weight * sine2 / (sine2 + 0.12);
            totals.distortion[lane] += weight * ((xx - yy).powi(2) + (xy + yx).powi(2) + (growth - 1.0).powi(2));
            // About a typical wave number, which keeps the variances from drowning in rounding.
            let (own, other) = (own - TYPICAL_WAVE_NUMBER, other - TYPICAL_WAVE_NUMBER);
            totals.moments[0][lane] += weight * own;
            totals.moments[1][lane] += weight * other;
            totals.moments[2][lane] += weight * own * own;
            totals.moments[3][lane] += weight * other * other;
            totals.moments[4][lane] += weight * own * other;
        }
        if let Some(differences) = &mut self.differences {
            let phases = phases_at(b, [&xs, &ys], &normals);
            differences.set(first, waves, &weights, &lanes(|lane| phases[lane] - waves[lane].phase()));
        }
    }
}

/// Radians a pixel for a period of 9 pixels.
const TYPICAL_WAVE_NUMBER: f32 = 0.7;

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
            period_ratio: math::ln((a + TYPICAL_WAVE_NUMBER) / (b + TYPICAL_WAVE_NUMBER)).abs(),
        }
    }
}
