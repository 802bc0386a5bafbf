//! Compares two prints ridge for ridge. Where they are of one finger, the difference of their phases changes only as
//! slowly as skin stretches, whatever the warp has missed.

use ridgetree_simd::{LANES, Lanes, lanes, math, padded, sum};

use crate::field::{Field, Wave};

/// What each of a cell's four neighbours weighs in the mean around it.
const NEIGHBOUR_WEIGHT: f32 = 0.5;

/// Added to the weight under that mean, so that a lone cell is not steady.
const DOUBT: f32 = 0.1;

/// Likewise for a mean over the overlap.
const MEAN_DOUBT: f32 = 1.0;

/// From one cell to the next, ridges that turn by more radians than this count as no more curved.
const MOST_BEND: f32 = 0.4;

/// Means over the overlap.
#[derive(Default)]
pub struct Coherence {
    /// Radians that the ridges turn from cell to cell, where the difference is steady too. Curved ridges seldom agree
    /// by chance.
    pub steady_bend: f32,
    /// How evenly the difference changes, from 0 to 1: along rows and columns, over squares of four cells, along
    /// diagonals, and along rows and columns at every other cell.
    pub even: [f32; 4],
    /// That over squares, times the turn of the ridges.
    pub even_bend: f32,
}

/// The planes over the first print's grid.
#[derive(Clone, Copy)]
enum Plane {
    /// Of the difference in phase. The sine changes sign with the normal.
    Cos,
    Sin,
    /// The first print's unit normal.
    NormalX,
    NormalY,
    Weight,
    /// The squared length of the mean difference around a cell, and its cosine.
    Steady,
    InPhase,
}

pub struct PhaseDifferences {
    planes: Vec<f32>,
    columns: usize,
    /// Zeros before each plane, for reading the rows above.
    margin: usize,
    stride: usize,
}

/// The differences in [`LANES`] cells, with their signs turned to match the cells that they are next to.
struct Neighbours {
    cos: Lanes,
    sin: Lanes,
    weight: Lanes,
    /// The sine of the angle between the normals.
    bend: Lanes,
}

impl PhaseDifferences {
    pub fn new(a: &Field) -> Self {
        let margin = padded(2 * a.columns);
        let stride = margin + a.waves.len();
        Self { planes: vec![0.0; (Plane::InPhase as usize + 1) * stride], columns: a.columns, margin, stride }
    }

    /// Takes the cells of the first print from `first` on, which land at `places` in `b` with these `normals`.
    #[inline(always)]
    pub fn measure(
        &mut self,
        first: usize,
        waves: &[Wave; LANES],
        weights: &Lanes,
        b: &Field,
        places: [&Lanes; 2],
        normals: &[Lanes; 2],
    ) {
        let [mut cos, mut sin] = differences(b, waves, places, normals);
        let [mut x, mut y] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let [kx, ky] = waves[lane].vector();
            let scale = 1.0 / (cos[lane] * cos[lane] + sin[lane] * sin[lane] + 1e-6).sqrt();
            (cos[lane], sin[lane]) = (scale * cos[lane], scale * sin[lane]);
            let scale = 1.0 / (kx * kx + ky * ky + 1e-6).sqrt();
            (x[lane], y[lane]) = (scale * kx, scale * ky);
        }
        self.store(Plane::Cos, first, &cos);
        self.store(Plane::Sin, first, &sin);
        self.store(Plane::NormalX, first, &x);
        self.store(Plane::NormalY, first, &y);
        self.store(Plane::Weight, first, weights);
    }

    /// How steady the difference is around a cell, and its cosine there. Comes after [`Self::coherence`].
    pub fn around(&self, cell: usize) -> [f32; 2] {
        [Plane::Steady, Plane::InPhase].map(|plane| self.planes[plane as usize * self.stride + self.margin + cell])
    }

    #[inline(always)]
    pub fn coherence(&mut self) -> Coherence {
        let (mut steady_bend, mut even_bend, mut even) = <(Mean, Mean, [Mean; 4])>::default();
        let down = self.columns as isize;
        for first in (0..self.stride - self.margin).step_by(LANES) {
            if self.load(Plane::Weight, first, 0).iter().fold(0, |any, weight| any | weight.to_bits()) == 0 {
                continue;
            }
            let own = self.neighbours(first, 0);
            let sides = [
                self.neighbours(first, 1),
                self.neighbours(first, -1),
                self.neighbours(first, down),
                self.neighbours(first, -down),
            ];
            let (steady, in_phase, bend) = own.steadiness(&sides);
            self.store(Plane::Steady, first, &steady);
            self.store(Plane::InPhase, first, &in_phase);
            steady_bend.add(&lanes(|l| bend[l] * steady[l].powi(3)), &own.weight);

            let ([right, left, below, above], corner) = (&sides, self.neighbours(first, down + 1));
            let (doubled, [lines, squares, diagonals, long_lines]) = (own.plus(&own), &mut even);
            lines.add_evenness(&doubled, &right.plus(left));
            lines.add_evenness(&doubled, &below.plus(above));
            let (square, weights) = squares.add_evenness(&own.plus(&corner), &right.plus(below));
            even_bend.add(&lanes(|l| square[l] * bend[l]), &weights);
            diagonals.add_evenness(&doubled, &corner.plus(&self.neighbours(first, -down - 1)));
            diagonals.add_evenness(&doubled, &self.neighbours(first, down - 1).plus(&self.neighbours(first, 1 - down)));
            for step in [2, 2 * down] {
                long_lines.add_evenness(&doubled, &self.neighbours(first, step).plus(&self.neighbours(first, -step)));
            }
        }
        Coherence {
            steady_bend: steady_bend.value(),
            even: even.each_ref().map(Mean::value),
            even_bend: even_bend.value(),
        }
    }

    #[inline(always)]
    fn neighbours(&self, first: usize, step: isize) -> Neighbours {
        let (own_x, own_y) = (self.load(Plane::NormalX, first, 0), self.load(Plane::NormalY, first, 0));
        let (x, y, sin) = (
            self.load(Plane::NormalX, first, step),
            self.load(Plane::NormalY, first, step),
            self.load(Plane::Sin, first, step),
        );
        Neighbours {
            cos: self.load(Plane::Cos, first, step),
            sin: lanes(|l| if own_x[l] * x[l] + own_y[l] * y[l] < 0.0 { -sin[l] } else { sin[l] }),
            weight: self.load(Plane::Weight, first, step),
            bend: lanes(|l| math::min((own_x[l] * y[l] - own_y[l] * x[l]).abs(), MOST_BEND)),
        }
    }

    #[inline(always)]
    fn load(&self, plane: Plane, first: usize, step: isize) -> Lanes {
        let values =
            &self.planes[(plane as usize * self.stride + self.margin + first).wrapping_add_signed(step)..][..LANES];
        lanes(|lane| values[lane])
    }

    #[inline(always)]
    fn store(&mut self, plane: Plane, first: usize, values: &Lanes) {
        self.planes[plane as usize * self.stride + self.margin + first..][..LANES].copy_from_slice(values);
    }
}

impl Neighbours {
    /// The sum of two differences.
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self {
            cos: lanes(|l| self.cos[l] * other.cos[l] - self.sin[l] * other.sin[l]),
            sin: lanes(|l| self.cos[l] * other.sin[l] + self.sin[l] * other.cos[l]),
            weight: lanes(|l| math::min(self.weight[l], other.weight[l])),
            bend: self.bend,
        }
    }

    /// Of the mean difference with the `sides`, the squared length and the cosine; then the mean turn to them.
    #[inline(always)]
    fn steadiness(&self, sides: &[Self; 4]) -> (Lanes, Lanes, Lanes) {
        let (mut cos, mut sin) = (lanes(|l| self.weight[l] * self.cos[l]), lanes(|l| self.weight[l] * self.sin[l]));
        let (mut weight, mut bend) = (self.weight, [0.0; LANES]);
        for side in sides {
            for l in 0..LANES {
                let share = NEIGHBOUR_WEIGHT * side.weight[l];
                (cos[l], sin[l]) = (cos[l] + share * side.cos[l], sin[l] + share * side.sin[l]);
                (weight[l], bend[l]) = (weight[l] + share, bend[l] + share * side.bend[l]);
            }
        }
        let scale = lanes(|l| 1.0 / (weight[l] + DOUBT));
        let steady = lanes(|l| (cos[l] * cos[l] + sin[l] * sin[l]) * scale[l] * scale[l]);
        (steady, lanes(|l| cos[l] * scale[l]), lanes(|l| bend[l] * scale[l]))
    }
}

/// A weighted mean, drawn towards zero while it has little under it.
#[derive(Default)]
struct Mean {
    total: Lanes,
    weight: Lanes,
}

impl Mean {
    #[inline(always)]
    fn add(&mut self, values: &Lanes, weights: &Lanes) {
        self.total = lanes(|l| self.total[l] + weights[l] * values[l]);
        self.weight = lanes(|l| self.weight[l] + weights[l]);
    }

    #[inline(always)]
    fn value(&self) -> f32 {
        sum(self.total) / (sum(self.weight) + MEAN_DOUBT)
    }

    /// Takes two sums of differences about the same middle. They are equal if the difference changes evenly.
    #[inline(always)]
    fn add_evenness(&mut self, a: &Neighbours, b: &Neighbours) -> (Lanes, Lanes) {
        let even = lanes(|l| (0.5 + 0.5 * (a.cos[l] * b.cos[l] + a.sin[l] * b.sin[l])).powi(6));
        let weights = lanes(|l| math::min(a.weight[l], b.weight[l]));
        self.add(&even, &weights);
        (even, weights)
    }
}

/// The cosine and sine, not yet of unit length, of `b`'s phase at each point less the wave's own. Each of the four
/// cells around a point carries its wave there.
#[inline(always)]
fn differences(b: &Field, waves: &[Wave; LANES], [xs, ys]: [&Lanes; 2], normals: &[Lanes; 2]) -> [Lanes; 2] {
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
