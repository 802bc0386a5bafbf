//! Compares two prints ridge for ridge. Where they are of one finger, the difference of their phases changes only as
//! slowly as skin stretches, whatever the warp has missed.
//!
//! A difference is *steady* if it is the same in the next cell, and *even* if it changes by as much on either side.
//! Straight and regular ridges are even by themselves, and so agree with any others like them: they are *plain*.
//! A phase here is a 16-bit number that goes round with it, so that sums need no trigonometry.

use std::f32::consts::{PI, TAU};

use ridgetree_simd::{
    LANES, Lanes,
    fearless_simd::{i16x16, i32x8, prelude::*},
    math, padded,
};

use crate::field::{Field, Wave};

/// Units of phase in a radian.
const UNITS: f32 = 65536.0 / TAU;

/// The radians at which a difference stops counting as steady, and as even over one and two cells.
const STEADY_TOLERANCE: f32 = 1.0;
const EVEN_TOLERANCES: [f32; REACH] = [1.7, 1.7];
const SQUARE_TOLERANCE: f32 = 1.5;

/// And at which a print's own phase stops counting as plain.
const PLAIN_TOLERANCE: f32 = 1.1;

/// Up to this many radians a difference is the measurement's own, and counts in full.
const NOISE: f32 = 0.3;

/// The radians at which the angle between the two flows stops counting as steady.
const FLOW_TOLERANCE: f32 = 0.17;

/// The furthest that a cell is compared with others, in cells.
const REACH: usize = 2;

/// A weight or a factor of 1.
const ONE: i16 = 12;

/// The cells' worth of weight that draws a mean towards chance.
const DOUBT: f32 = 4.0;

/// A cell's normal has this many codes in a half turn.
const NORMALS: i16 = 64;

/// From one cell to the next, ridges that turn by more codes than this count as no more curved.
const MOST_BEND: i16 = 7;

/// Agreement above chance. A *mean* is taken over the overlap; a *surety* is a mean times the root of its cells.
#[derive(Default)]
pub struct Coherence {
    /// Sureties of evenness along rows and columns, over one and two cells.
    pub even: [f32; REACH],
    /// That of each print's own phase over two cells, the higher first.
    pub plain: [f32; 2],
    /// That over squares two cells wide.
    pub even_squares: f32,
    /// That along diagonals, where ridges curve sharply. Curved ridges seldom agree by chance.
    pub even_bends: f32,
    /// The mean evenness over two cells, far from the pairs.
    pub even_far: f32,
    /// The mean steadiness where ridges curve.
    pub steady_bends: f32,
    /// The mean steadiness of the angle between the flows.
    pub steady_flow: f32,
    /// The surety that the difference is zero near the pairs, or half a turn where one print is a negative.
    pub in_phase: f32,
    /// The mean square of the curvature that both prints have.
    pub bends: f32,
}

/// How [`LANES`] cells of the first print lie on the second.
pub struct Landing<'a> {
    /// Each cell, and the one that it lands on.
    pub waves: [&'a [Wave; LANES]; 2],
    /// Radians that the second print's phase is ahead.
    pub phase: Lanes,
    /// Radians between the flows.
    pub turn: Lanes,
    /// From 0 to 1: the cells' quality, and whether they are near the pairs or far from them.
    pub weight: Lanes,
    pub near: Lanes,
    pub far: Lanes,
}

#[derive(Clone, Copy)]
enum Plane {
    /// The difference, and the first print's own. Both change sign with the first print's normal.
    Phase,
    FirstPhase,
    Turn,
    FirstNormal,
    SecondNormal,
    Weight,
    Near,
    Far,
}

const PLANES: usize = Plane::Far as usize + 1;

/// The [`Landing`]s of the first print's grid.
pub struct Differences {
    values: Vec<i16>,
    /// Of a plane.
    length: usize,
    /// Zeros at each end of a plane, for reading the rows above and below.
    margin: usize,
    columns: usize,
}

impl Differences {
    pub fn new(a: &Field) -> Self {
        let margin = padded(REACH * (a.columns + 1));
        let length = a.waves.len() + 2 * margin;
        Self { values: vec![0; PLANES * length], length, margin, columns: a.columns }
    }

    /// Takes the first print's cells from `first` on.
    #[inline(always)]
    pub fn set(&mut self, first: usize, landing: &Landing) {
        let mut values = [[0; LANES]; PLANES];
        let [phase, first_phase, turn, first_normal, second_normal, weight, near, far] = &mut values;
        let share = |share: f32| math::round_to_int(share * f32::from(ONE)) as i16;
        for lane in 0..LANES {
            phase[lane] = math::round_to_int(landing.phase[lane] * UNITS) as i16;
            first_phase[lane] = math::round_to_int(landing.waves[0][lane].phase() * UNITS) as i16;
            turn[lane] = math::round_to_int(landing.turn[lane] * UNITS) as i16;
            first_normal[lane] = i16::from(landing.waves[0][lane].normal() >> 2);
            second_normal[lane] = i16::from(landing.waves[1][lane].normal() >> 2);
            weight[lane] = share(landing.weight[lane]);
            near[lane] = share(landing.near[lane]);
            far[lane] = share(landing.far[lane]);
        }
        for (plane, values) in values.iter().enumerate() {
            self.values[plane * self.length + self.margin + first..][..LANES].copy_from_slice(values);
        }
    }

    #[inline(always)]
    pub fn coherence<S: Simd>(&self, simd: S) -> Coherence {
        let mut even = EVEN_TOLERANCES.map(
            #[inline(always)]
            |tolerance| Mean::new(simd, tolerance, NOISE),
        );
        let (mut even_bends, mut even_far) = (even[0], even[1]);
        let mut plain = [Mean::new(simd, PLAIN_TOLERANCE, NOISE); 2];
        let mut even_squares = Mean::new(simd, SQUARE_TOLERANCE, NOISE);
        let mut steady_bends = Mean::new(simd, STEADY_TOLERANCE, NOISE);
        let (mut steady_flow, mut in_phase) = (Mean::new(simd, FLOW_TOLERANCE, 0.0), Mean::new(simd, PI, 0.0));
        let mut bends = i32x8::splat(simd, 0);
        for at in (self.margin..self.length - self.margin).step_by(LANES) {
            if load(simd, self.row(Plane::Weight, at, 0), 0).simd_eq(i16x16::splat(simd, 0)).all_true() {
                continue;
            }
            let around = Around { simd, differences: self, at, phases: Plane::Phase };
            let around_first = Around { phases: Plane::FirstPhase, ..around };
            let (own, bend) =
                (around.cells([0, 0]), around.bend(Plane::FirstNormal).min(around.bend(Plane::SecondNormal)));
            let (doubled, sharp_bend) = (own.plus(own), (bend * bend) >> 4);
            let first = around_first.cells([0, 0]);
            let first_doubled = first.plus(first);
            for [x, y] in [[1, 0], [0, 1]] {
                let next = around.cells([x, y]);
                steady_bends.add(own.gap(next), bend);
                let turn = Cells { phase: around.load(Plane::Turn, [0, 0]), ..own };
                steady_flow.add(turn.gap(Cells { phase: around.load(Plane::Turn, [x, y]), ..next }), own.weight);
                even[0].add_equally(doubled.gap(around.either_side([x, y])));
                let (sides, first_sides) =
                    (around.either_side([2 * x, 2 * y]), around_first.either_side([2 * x, 2 * y]));
                let over_two = doubled.gap(sides);
                even[1].add_equally(over_two);
                even_far.add(over_two, around.load(Plane::Far, [0, 0]));
                plain[0].add_equally(first_doubled.gap(first_sides));
                plain[1].add_equally(first_doubled.plus(doubled).gap(first_sides.plus(sides)));
            }
            let (falling, rising) = (around.either_side([1, 1]), around.either_side([-1, 1]));
            even_squares.add_equally(falling.gap(rising));
            even_bends.add(doubled.gap(falling), sharp_bend);
            even_bends.add(doubled.gap(rising), sharp_bend);
            in_phase.add(doubled.gap(own), around.load(Plane::Near, [0, 0]));
            bends += own.weight.pairwise_dot_product(sharp_bend);
        }
        let plain = [plain[0].surety(), plain[1].surety()];
        Coherence {
            even: [even[0].surety(), even[1].surety()],
            plain: [plain[0].max(plain[1]), plain[0].min(plain[1])],
            even_squares: even_squares.surety(),
            even_bends: even_bends.surety(),
            even_far: even_far.mean(),
            steady_bends: steady_bends.mean(),
            steady_flow: steady_flow.mean(),
            in_phase: in_phase.surety().abs(),
            bends: bends.reduce_sum() as f32 / f32::from(ONE * ONE) / in_phase.cells(),
        }
    }

    /// What can be reached in one row. Its fixed length spares each load a bounds check.
    #[inline(always)]
    fn row(&self, plane: Plane, at: usize, down: isize) -> &[i16] {
        let first = (plane as usize * self.length + at - REACH).wrapping_add_signed(down * self.columns as isize);
        &self.values[first..first + LANES + 2 * REACH]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[i16], right: isize) -> i16x16<S> {
    i16x16::from_slice(simd, &row[REACH.wrapping_add_signed(right)..][..LANES])
}

/// Cells to the right, and down.
type Step = [isize; 2];

/// The surroundings of [`LANES`] cells.
#[derive(Clone, Copy)]
struct Around<'a, S: Simd> {
    simd: S,
    differences: &'a Differences,
    at: usize,
    /// The plane that its cells' phases come from.
    phases: Plane,
}

impl<S: Simd> Around<'_, S> {
    #[inline(always)]
    fn load(self, plane: Plane, [right, down]: Step) -> i16x16<S> {
        load(self.simd, self.differences.row(plane, self.at, down), right)
    }

    /// The codes that a normal turns by over a step, the long way round where it flips.
    #[inline(always)]
    fn turn(self, normals: Plane, step: Step) -> i16x16<S> {
        (self.load(normals, step) - self.load(normals, [0, 0])).abs()
    }

    /// The cells a step away, with the sign that their phase has from here.
    #[inline(always)]
    fn cells(self, step: Step) -> Cells<S> {
        let flipped = self.turn(Plane::FirstNormal, step).simd_gt(i16x16::splat(self.simd, NORMALS / 2));
        let phase = self.load(self.phases, step);
        Cells { phase: flipped.select(-phase, phase), weight: self.load(Plane::Weight, step) }
    }

    #[inline(always)]
    fn either_side(self, [right, down]: Step) -> Cells<S> {
        self.cells([right, down]).plus(self.cells([-right, -down]))
    }

    /// The codes that a normal turns by, towards each of its four neighbours.
    #[inline(always)]
    fn bend(self, normals: Plane) -> i16x16<S> {
        let (zero, most) = (i16x16::splat(self.simd, 0), i16x16::splat(self.simd, MOST_BEND));
        let mut total = zero;
        for step in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
            let turn = self.turn(normals, step);
            let turn = turn.min(i16x16::splat(self.simd, NORMALS) - turn).min(most);
            total += self.load(Plane::Weight, step).simd_gt(zero).select(turn, zero);
        }
        total
    }
}

#[derive(Clone, Copy)]
struct Cells<S: Simd> {
    phase: i16x16<S>,
    weight: i16x16<S>,
}

impl<S: Simd> Cells<S> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { phase: self.phase + other.phase, weight: self.weight.min(other.weight) }
    }

    #[inline(always)]
    fn gap(self, other: Self) -> Gap<S> {
        Gap { size: ((self.phase - other.phase) >> GAP_SHIFT).abs(), weight: self.weight.min(other.weight) }
    }
}

/// A gap has this many bits fewer than a phase, which keeps the sums over the largest grid within 32 bits.
const GAP_SHIFT: u32 = 7;
const GAP_UNITS: f32 = UNITS / (1 << GAP_SHIFT) as f32;

/// How far apart two differences are.
#[derive(Clone, Copy)]
struct Gap<S: Simd> {
    size: i16x16<S>,
    weight: i16x16<S>,
}

/// How small gaps are: 1 up to `noise`, falling to 0 at the tolerance, less what gaps at random would give.
#[derive(Clone, Copy)]
struct Mean<S: Simd> {
    tolerance: i16,
    full: i16,
    chance: i16,
    total: i32x8<S>,
    weight: i32x8<S>,
}

impl<S: Simd> Mean<S> {
    #[inline(always)]
    fn new(simd: S, tolerance: f32, noise: f32) -> Self {
        let (full, zero) = ((tolerance - noise) * GAP_UNITS, i32x8::splat(simd, 0));
        let (tolerance, chance) = (tolerance * GAP_UNITS, full * (tolerance + noise) / TAU);
        Self {
            tolerance: tolerance as i16,
            full: full as i16,
            chance: (chance + 0.5) as i16,
            total: zero,
            weight: zero,
        }
    }

    #[inline(always)]
    fn add(&mut self, Gap { size, weight }: Gap<S>, factor: i16x16<S>) {
        let splat = |value| i16x16::splat(factor.simd, value);
        let agreement = (splat(self.tolerance) - size).max(splat(0)).min(splat(self.full)) - self.chance;
        self.total += agreement.pairwise_dot_product(weight * factor);
        self.weight += weight.pairwise_dot_product(splat(1));
    }

    /// With the same weight for every cell that has ridges: even faint ones keep their phase.
    #[inline(always)]
    fn add_equally(&mut self, gap: Gap<S>) {
        let one = i16x16::splat(gap.size.simd, ONE);
        self.add(Gap { weight: (gap.weight * one).min(one), ..gap }, one);
    }

    #[inline(always)]
    fn cells(self) -> f32 {
        self.weight.reduce_sum() as f32 / f32::from(ONE) + DOUBT
    }

    #[inline(always)]
    fn mean(self) -> f32 {
        let total: f32 = self.total.to_array().iter().map(|&lane| lane as f32).sum();
        total / f32::from(self.full) / f32::from(ONE * ONE) / self.cells()
    }

    #[inline(always)]
    fn surety(self) -> f32 {
        self.mean() * self.cells().sqrt()
    }
}
