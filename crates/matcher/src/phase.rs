//! Compares two prints ridge for ridge. Where they are of one finger, the difference of their phases changes only as
//! slowly as skin stretches, whatever the warp has missed.
//!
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

/// The radians at which a first difference stops counting as steady, and a second one as even.
const STEADY_TOLERANCE: f32 = 1.15;
const EVEN_TOLERANCE: f32 = 1.7;

/// Up to this many radians a difference is the measurement's own, and counts in full.
const NOISE: f32 = 0.3;

/// The weight of a cell that is clear in both prints: the product of their qualities.
const FULL_WEIGHT: f32 = 9.0;

/// The cells' worth of weight that draws a mean around one cell towards zero.
const DOUBT: f32 = 0.1;

/// A cell's normal has this many codes in a half turn.
const NORMALS: i16 = 64;

/// From one cell to the next, ridges that turn by more codes than this count as no more curved.
const MOST_BEND: i16 = 8;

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

/// Planes over the first print's grid.
pub struct PhaseDifferences {
    /// It changes sign with the normal.
    difference: Vec<i16>,
    normal: Vec<i16>,
    weight: Vec<i16>,
    columns: usize,
    /// Zeros at each end, for reading the rows above and below.
    margin: usize,
}

impl PhaseDifferences {
    pub fn new(a: &Field) -> Self {
        let margin = padded(2 * a.columns);
        let [difference, normal, weight] = [(); 3].map(|()| vec![0; a.waves.len() + 2 * margin]);
        Self { difference, normal, weight, columns: a.columns, margin }
    }

    /// Takes the first print's cells from `first` on, with how far the second print's phase is ahead of theirs.
    #[inline(always)]
    pub fn set(&mut self, first: usize, waves: &[Wave; LANES], weights: &Lanes, radians: &Lanes) {
        let [mut difference, mut normal, mut weight] = [[0; LANES]; 3];
        for lane in 0..LANES {
            difference[lane] = math::round_to_int(radians[lane] * UNITS) as i16;
            normal[lane] = i16::from(waves[lane].normal() >> 2);
            weight[lane] = math::round_to_int(weights[lane] * FULL_WEIGHT) as i16;
        }
        let cells = self.margin + first..self.margin + first + LANES;
        self.difference[cells.clone()].copy_from_slice(&difference);
        self.normal[cells.clone()].copy_from_slice(&normal);
        self.weight[cells].copy_from_slice(&weight);
    }

    /// How steady the difference is around a cell, from 0 to 1, and how near to zero, from -1 to 1.
    pub fn around(&self, cell: usize) -> [f32; 2] {
        let own = self.margin + cell;
        let size = |phase: i16| f32::from(phase.unsigned_abs()) / UNITS;
        let (mut total, mut steady, mut in_phase) = (DOUBT * FULL_WEIGHT, 0.0, 0.0);
        for side in [own - 1, own + 1, own - self.columns, own + self.columns] {
            let flipped = (self.normal[side] - self.normal[own]).abs() > NORMALS / 2;
            let difference = if flipped { self.difference[side].wrapping_neg() } else { self.difference[side] };
            let weight = f32::from(self.weight[side].min(self.weight[own]));
            total += weight;
            steady += weight
                * math::clamp(
                    (STEADY_TOLERANCE - size(difference.wrapping_sub(self.difference[own])))
                        / (STEADY_TOLERANCE - NOISE),
                    0.0,
                    1.0,
                );
            in_phase += weight * (1.0 - (size(difference) + size(self.difference[own])) / PI);
        }
        [steady / total, in_phase / total]
    }

    #[inline(always)]
    pub fn coherence<S: Simd>(&self, simd: S) -> Coherence {
        let [mut steady_bend, mut even_bend] = [Mean::new(simd, STEADY_TOLERANCE), Mean::new(simd, EVEN_TOLERANCE)];
        let [mut lines, mut squares, mut diagonals, mut long_lines] = [Mean::new(simd, EVEN_TOLERANCE); 4];
        let (down, one) = (self.columns, i16x16::splat(simd, 1));
        for at in (self.margin..self.weight.len() - self.margin).step_by(LANES) {
            let own = self.cells(simd, at, at);
            if own.weight.simd_eq(i16x16::splat(simd, 0)).all_true() {
                continue;
            }
            let (right, below) = (self.cells(simd, at, at + 1), self.cells(simd, at, at + down));
            let (corner, doubled) = (self.cells(simd, at, at + down + 1), own.plus(own));
            let (left, above) = (self.cells(simd, at, at - 1), self.cells(simd, at, at - down));
            let (across, along) = (own.gap(right).mean(own.gap(left)), own.gap(below).mean(own.gap(above)));
            let (square, bend) = (own.plus(corner).gap(right.plus(below)), right.bend + below.bend);
            steady_bend.add(across.mean(along), right.bend + below.bend + left.bend + above.bend);
            squares.add(square, one);
            even_bend.add(square, bend);
            lines.add(doubled.gap(right.plus(left)), one);
            lines.add(doubled.gap(below.plus(above)), one);
            diagonals.add(doubled.gap(corner.plus(self.cells(simd, at, at - down - 1))), one);
            for (mean, step) in [(&mut diagonals, down - 1), (&mut long_lines, 2)] {
                mean.add(doubled.gap(self.cells(simd, at, at + step).plus(self.cells(simd, at, at - step))), one);
            }
            long_lines
                .add(doubled.gap(self.cells(simd, at, at + 2 * down).plus(self.cells(simd, at, at - 2 * down))), one);
        }
        let radians = PI / f32::from(NORMALS);
        Coherence {
            steady_bend: 0.25 * radians * steady_bend.value(),
            even: [lines.value(), squares.value(), diagonals.value(), long_lines.value()],
            even_bend: 0.5 * radians * even_bend.value(),
        }
    }

    /// The cells from `at` on, as those from `own` on see them.
    #[inline(always)]
    fn cells<S: Simd>(&self, simd: S, own: usize, at: usize) -> Cells<S> {
        let difference = i16x16::from_slice(simd, &self.difference[at..at + LANES]);
        let turn = (i16x16::from_slice(simd, &self.normal[at..at + LANES])
            - i16x16::from_slice(simd, &self.normal[own..own + LANES]))
        .abs();
        Cells {
            difference: turn.simd_gt(i16x16::splat(simd, NORMALS / 2)).select(-difference, difference),
            weight: i16x16::from_slice(simd, &self.weight[at..at + LANES]),
            bend: turn.min(i16x16::splat(simd, NORMALS) - turn).min(i16x16::splat(simd, MOST_BEND)),
        }
    }
}

#[derive(Clone, Copy)]
struct Cells<S: Simd> {
    difference: i16x16<S>,
    weight: i16x16<S>,
    bend: i16x16<S>,
}

impl<S: Simd> Cells<S> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { difference: self.difference + other.difference, weight: self.weight.min(other.weight), ..self }
    }

    #[inline(always)]
    fn gap(self, other: Self) -> Gap<S> {
        Gap { size: ((self.difference - other.difference) >> 8).abs(), weight: self.weight.min(other.weight) }
    }
}

/// How far apart two differences are, in 256ths of a turn.
#[derive(Clone, Copy)]
struct Gap<S: Simd> {
    size: i16x16<S>,
    weight: i16x16<S>,
}

impl<S: Simd> Gap<S> {
    #[inline(always)]
    fn mean(self, other: Self) -> Self {
        Self { size: (self.size + other.size) >> 1, weight: self.weight.min(other.weight) }
    }
}

/// The weighted mean of how small gaps are, drawn towards zero while it has little under it.
#[derive(Clone, Copy)]
struct Mean<S: Simd> {
    /// In 256ths of a turn.
    tolerance: i16,
    full: i16,
    total: i32x8<S>,
    weight: i32x8<S>,
}

impl<S: Simd> Mean<S> {
    #[inline(always)]
    fn new(simd: S, radians: f32) -> Self {
        Self {
            tolerance: (radians * (256.0 / TAU)) as i16,
            full: ((radians - NOISE) * (256.0 / TAU)) as i16,
            total: i32x8::splat(simd, 0),
            weight: i32x8::splat(simd, 0),
        }
    }

    #[inline(always)]
    fn add(&mut self, Gap { size, weight }: Gap<S>, factor: i16x16<S>) {
        let splat = |value| i16x16::splat(factor.simd, value);
        let agreement = (splat(self.tolerance) - size).max(splat(0)).min(splat(self.full));
        self.total += agreement.pairwise_dot_product(weight * factor);
        self.weight += weight.pairwise_dot_product(splat(1));
    }

    #[inline(always)]
    fn value(self) -> f32 {
        self.total.reduce_sum() as f32 / f32::from(self.full) / (self.weight.reduce_sum() as f32 + FULL_WEIGHT)
    }
}

/// The phase of `b` at each point, along a normal on the side of the one given. Each of the four cells around a point
/// carries its wave there.
#[inline(always)]
pub fn phases_at(b: &Field, [xs, ys]: [&Lanes; 2], normals: &[Lanes; 2]) -> Lanes {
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
    let (mut mean, mut total) = ([0.0; LANES], [1e-6; LANES]);
    for (corner, others) in corners.iter().enumerate() {
        let (column, row) = ((corner & 1) as f32, (corner >> 1) as f32);
        for lane in 0..LANES {
            let (dx, dy, [kx, ky]) = (across[lane] - column, down[lane] - row, others[lane].vector());
            let share = if others[lane].is_filled() { (1.0 - dx.abs()) * (1.0 - dy.abs()) } else { 0.0 };
            let phase = others[lane].phase() + b.spacing * (kx * dx + ky * dy);
            let phase = if normals[0][lane] * kx + normals[1][lane] * ky < 0.0 { -phase } else { phase };
            total[lane] += share;
            mean[lane] += share / total[lane] * math::wrap(phase - mean[lane]);
        }
    }
    mean
}
