//! Reads a print's ridges between its cells.

use std::{borrow::Cow, f32::consts::TAU};

use ridgetree_simd::{LANES, Lanes, lanes, math, vectorized};
use ridgetree_template::{Cell, RidgeGrid};

use crate::field::{Field, Wave};

/// The same ridges at the usual spacing, which the weights were fitted to: finer cells would agree more by chance.
/// A grid that would grow too large for that stays as it is.
pub fn respaced(grid: &RidgeGrid) -> Cow<'_, RidgeGrid> {
    let (spacing, usual) = (usize::from(grid.spacing()), usize::from(RidgeGrid::SPACING));
    let [columns, rows] = [grid.columns(), grid.rows()].map(|cells| ((cells - 1) * spacing).div_ceil(usual) + 1);
    if spacing == usual || columns.max(rows) > RidgeGrid::MAX_SIDE {
        return Cow::Borrowed(grid);
    }
    let (field, mut cells) = (Field::new(Some(grid)), Vec::with_capacity(columns * rows + LANES));
    vectorized! {
        for first in (0..columns * rows).step_by(LANES) {
            let pixel = |axis: usize, place: usize| f32::from(grid.origin()[axis]) + (place * usual) as f32;
            let (xs, ys) = (lanes(|l| pixel(0, (first + l) % columns)), lanes(|l| pixel(1, (first + l) / columns)));
            let nearest = grid.at_each(&xs, &ys);
            let vectors = vectors_at(&field, [&xs, &ys]);
            let (phases, [across, down]) = (phases_at(&field, [&xs, &ys], &vectors), vectors);
            let normals = lanes(#[inline(always)] |lane| math::atan2(down[lane], across[lane]));
            let periods = lanes(|lane| TAU / (across[lane].powi(2) + down[lane].powi(2)).sqrt());
            cells.extend((0..LANES).map(|l| Cell::new(normals[l], periods[l], phases[l], nearest[l].quality())));
        }
    };
    RidgeGrid::new(grid.origin(), RidgeGrid::SPACING, columns, &cells[..columns * rows])
        .map_or(Cow::Borrowed(grid), Cow::Owned)
}

/// The wave vector at each point, along x and along y.
#[inline(always)]
fn vectors_at(field: &Field, points: [&Lanes; 2]) -> [Lanes; 2] {
    let ([mut xs, mut ys], mut total) = ([[0.0; LANES]; 2], [1e-6; LANES]);
    let around = Corners::new(field, points);
    for corner in 0..4 {
        for lane in 0..LANES {
            let (wave, _, share) = around.get(corner, lane);
            let [x, y] = wave.vector();
            let signed = if xs[lane] * x + ys[lane] * y < 0.0 { -share } else { share };
            (xs[lane], ys[lane], total[lane]) = (xs[lane] + signed * x, ys[lane] + signed * y, total[lane] + share);
        }
    }
    [lanes(|lane| xs[lane] / total[lane]), lanes(|lane| ys[lane] / total[lane])]
}

/// The phase of `b` at each point, along a normal on the side of the one given. Each of the four cells around a point
/// carries its wave there.
#[inline(always)]
pub fn phases_at(b: &Field, points: [&Lanes; 2], normals: &[Lanes; 2]) -> Lanes {
    let (around, mut mean, mut total) = (Corners::new(b, points), [0.0; LANES], [1e-6; LANES]);
    for corner in 0..4 {
        for lane in 0..LANES {
            let (wave, [dx, dy], share) = around.get(corner, lane);
            let [kx, ky] = wave.vector();
            let phase = wave.phase() + b.spacing * (kx * dx + ky * dy);
            let phase = if normals[0][lane] * kx + normals[1][lane] * ky < 0.0 { -phase } else { phase };
            total[lane] += share;
            mean[lane] += share / total[lane] * math::wrap(phase - mean[lane]);
        }
    }
    mean
}

/// The four cells around each of some points, and how far the point is from the first of them, in cells.
struct Corners {
    waves: [[Wave; LANES]; 4],
    across: Lanes,
    down: Lanes,
}

impl Corners {
    #[inline(always)]
    fn new(b: &Field, [xs, ys]: [&Lanes; 2]) -> Self {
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
        Self { waves: corners, across, down }
    }

    /// A cell, the way from it to the point, and its share of the point.
    #[inline(always)]
    fn get(&self, corner: usize, lane: usize) -> (Wave, [f32; 2], f32) {
        let wave = self.waves[corner][lane];
        let (dx, dy) = (self.across[lane] - (corner & 1) as f32, self.down[lane] - (corner >> 1) as f32);
        (wave, [dx, dy], if wave.is_filled() { (1.0 - dx.abs()) * (1.0 - dy.abs()) } else { 0.0 })
    }
}
