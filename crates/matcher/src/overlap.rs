//! Compares the ridges of two prints wherever a warp lays one over the other.

use ridgetree_simd::{LANES, Lanes, lanes, math, padded, sum, vectorized};

use crate::{
    field::{Field, Wave},
    layout::Layout,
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
    /// The share whose period, once warped, is within about 6%.
    pub period_close: f32,
    /// The correlation of the periods.
    pub period_correlation: f32,
    /// The size of the logarithm of their ratio.
    pub period_ratio: f32,
    /// The cosine of the difference in phase, whichever of black and white the ridges are.
    pub in_phase: f32,
    /// How steady that difference is among neighbouring cells, then its cube; the same over a wider patch.
    pub steady: [f32; 4],
}

/// The first print's cells as they lie on the second.
pub struct Overlap<'a> {
    a: &'a Field,
    b: &'a Field,
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The first print's weight at each cell of the second.
    cover: Vec<f32>,
    pub agreement: Agreement,
}

/// Sums over the overlap, one in each lane.
#[derive(Default)]
struct Totals {
    cells: Lanes,
    weight: Lanes,
    flow_close: Lanes,
    flow_apart: Lanes,
    distortion: Lanes,
    period_close: Lanes,
    /// Of both wave numbers: each, each squared, and their product.
    moments: [Lanes; 5],
}

impl<'a> Overlap<'a> {
    pub fn new(a: &'a Layout, b: &'a Layout, warp: &Warp) -> Option<Self> {
        let with_phase = a.has_ridges && b.has_ridges;
        let (a, b) = (&a.field, &b.field);
        let length = a.waves.len() + a.columns + LANES;
        let (xs, ys, cover) = (vec![0.0; length], vec![0.0; length], vec![0.0; b.waves.len()]);
        let mut this = Self { a, b, xs, ys, cover, agreement: Agreement::default() };
        let mut differences = PhaseDifferences::new(a, with_phase);
        let mut totals = Totals::default();
        vectorized! {
            warp.map_cells(a, &mut this.xs, &mut this.ys);
            for (group, waves) in a.waves.as_chunks().0.iter().enumerate() {
                this.compare_group(group * LANES, waves, &mut totals, differences.as_mut());
            }
            let weight = sum(totals.weight);
            if weight * a.spacing * a.spacing < MIN_AREA {
                return None;
            }
            this.agreement = totals.means(weight, a.spacing);
            if let Some(differences) = &differences {
                (this.agreement.in_phase, this.agreement.steady) = differences.coherence(weight);
            }
            Some(this)
        }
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
    fn compare_group(
        &mut self,
        first: usize,
        waves: &[Wave; LANES],
        totals: &mut Totals,
        differences: Option<&mut PhaseDifferences>,
    ) {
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
            let warped = 0.5 * (own + moved.sqrt() / growth);
            let gap = 2.0 * (warped - other) / (warped + other);
            (normals[0][lane], normals[1][lane]) = (nx, ny);

            totals.cells[lane] += if weight > 0.0 { 1.0 } else { 0.0 };
            totals.weight[lane] += weight;
            totals.flow_close[lane] += weight * 0.012 / (0.012 + sine2);
            totals.flow_apart[lane] += weight * sine2 / (sine2 + 0.12);
            totals.distortion[lane] += weight * ((xx - yy).powi(2) + (xy + yx).powi(2) + (growth - 1.0).powi(2));
            totals.period_close[lane] += weight * 0.004 / (0.004 + gap * gap);
            // About a typical wave number, which keeps the variances from drowning in rounding.
            let (own, other) = (own - TYPICAL_WAVE_NUMBER, other - TYPICAL_WAVE_NUMBER);
            totals.moments[0][lane] += weight * own;
            totals.moments[1][lane] += weight * other;
            totals.moments[2][lane] += weight * own * own;
            totals.moments[3][lane] += weight * other * other;
            totals.moments[4][lane] += weight * own * other;
        }
        if let Some(differences) = differences {
            differences.set(first, waves, &weights, &phase_differences(b, waves, [&xs, &ys], &normals));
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
            period_close: mean(self.period_close),
            period_correlation: (ab - a * b) / ((aa - a * a + 2e-4) * (bb - b * b + 2e-4)).sqrt(),
            period_ratio: math::ln((a + TYPICAL_WAVE_NUMBER) / (b + TYPICAL_WAVE_NUMBER)).abs(),
            ..Agreement::default()
        }
    }
}

/// The cosine and sine, not yet of unit length, of `b`'s phase at each point less the wave's own. Each of the four
/// cells around a point carries its wave there.
#[inline(always)]
fn phase_differences(b: &Field, waves: &[Wave; LANES], [xs, ys]: [&Lanes; 2], normals: &[Lanes; 2]) -> [Lanes; 2] {
    let (mut cells, mut across, mut down) = ([0; LANES], [0.0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        let [column, row] = b.locate(xs[lane], ys[lane]);
        let (left, top) = (math::round(column - 0.499), math::round(row - 0.499));
        (across[lane], down[lane]) = (column - left, row - top);
        cells[lane] = math::round_to_int(top * b.columns as f32 + left);
    }
    let mut corners = [[Wave(0); LANES]; 4];
    for lane in 0..LANES {
        let around = &b.waves[cells[lane] as usize..][..b.columns + 2];
        [corners[0][lane], corners[1][lane]] = [around[0], around[1]];
        [corners[2][lane], corners[3][lane]] = [around[b.columns], around[b.columns + 1]];
    }
    let [mut cos, mut sin] = [[0.0; LANES]; 2];
    for (corner, others) in corners.iter().enumerate() {
        let (column, row) = ((corner & 1) as f32, (corner >> 1) as f32);
        for lane in 0..LANES {
            let (dx, dy, [kx, ky]) = (across[lane] - column, down[lane] - row, others[lane].vector());
            let share = if others[lane].is_filled() { (1.0 - dx.abs()) * (1.0 - dy.abs()) } else { 0.0 };
            let phase = others[lane].phase() + b.spacing * (kx * dx + ky * dy);
            let phase = if normals[0][lane] * kx + normals[1][lane] * ky < 0.0 { -phase } else { phase };
            let difference = math::sin_cos(phase - waves[lane].phase());
            cos[lane] += share * difference.1;
            sin[lane] += share * difference.0;
        }
    }
    [cos, sin]
}

/// Over the first print's grid, four planes: the cosine of the difference in phase, its sine times the normal's x and
/// y, and the weight. The sine changes sign with the normal, so only in this form can neighbours be added up.
struct PhaseDifferences {
    planes: Vec<f32>,
    columns: usize,
    /// Zeros before each plane, for reading the row above.
    margin: usize,
    stride: usize,
}

impl PhaseDifferences {
    fn new(a: &Field, wanted: bool) -> Option<Self> {
        let margin = padded(a.columns + 1);
        let stride = margin + a.waves.len();
        wanted.then(|| Self { planes: vec![0.0; 4 * stride + margin], columns: a.columns, margin, stride })
    }

    #[inline(always)]
    fn set(&mut self, first: usize, waves: &[Wave; LANES], weights: &Lanes, [cos, sin]: &[Lanes; 2]) {
        let mut parts = [[0.0; LANES], [0.0; LANES], [0.0; LANES], *weights];
        for lane in 0..LANES {
            let [kx, ky] = waves[lane].vector();
            let scale = weights[lane] / (cos[lane] * cos[lane] + sin[lane] * sin[lane] + 1e-6).sqrt();
            let along = scale * sin[lane] / (kx * kx + ky * ky + 1e-6).sqrt();
            [parts[0][lane], parts[1][lane], parts[2][lane]] = [scale * cos[lane], along * kx, along * ky];
        }
        for (plane, part) in parts.iter().enumerate() {
            self.planes[plane * self.stride + self.margin + first..][..LANES].copy_from_slice(part);
        }
    }

    /// [`Agreement::in_phase`] and [`Agreement::steady`].
    #[inline(always)]
    fn coherence(&self, weight: f32) -> (f32, [f32; 4]) {
        let mut in_phase = [0.0; LANES];
        for cos in self.planes[..self.stride].as_chunks::<LANES>().0 {
            in_phase = lanes(|lane| in_phase[lane] + cos[lane]);
        }
        let near = self.smoothed(&self.planes, 0.45);
        let wide = self.smoothed(&self.smoothed(&near, 1.0), 1.0);
        let ([a, b], [c, d]) = (self.steadiness(&near), self.steadiness(&wide));
        ((sum(in_phase) / weight).abs(), [a / weight, b / weight, c / weight, d / weight])
    }

    /// Adds `side` times the neighbours on either hand, across and then down. The grid's border keeps rows apart.
    #[inline(always)]
    fn smoothed(&self, planes: &[f32], side: f32) -> Vec<f32> {
        let (mut across, mut out) = (vec![0.0; planes.len()], vec![0.0; planes.len()]);
        let spread = |input: &[f32], out: &mut [f32], step: usize| {
            for (((out, before), on), after) in
                out[step..].iter_mut().zip(input).zip(&input[step..]).zip(&input[2 * step..])
            {
                *out = on + side * (before + after);
            }
        };
        spread(planes, &mut across, 1);
        spread(&across, &mut out, self.columns);
        out
    }

    /// The weighted sums of the squared length of the mean difference, and of that cubed.
    #[inline(always)]
    fn steadiness(&self, smoothed: &[f32]) -> [f32; 2] {
        let plane = |planes, index: usize| <[f32]>::as_chunks::<LANES>(planes).0[index * self.stride / LANES..].iter();
        let means = plane(smoothed, 0).zip(plane(smoothed, 1)).zip(plane(smoothed, 2)).zip(plane(smoothed, 3));
        let [mut plain, mut cubed] = [[0.0; LANES]; 2];
        for ((((cos, x), y), total), weights) in means.zip(plane(&self.planes[..], 3)) {
            for lane in 0..LANES {
                let steady = (cos[lane].powi(2) + x[lane].powi(2) + y[lane].powi(2)) / (total[lane].powi(2) + 1e-9);
                plain[lane] += weights[lane] * steady;
                cubed[lane] += weights[lane] * steady * steady * steady;
            }
        }
        [sum(plain), sum(cubed)]
    }
}
