//! Tells a finger from other texture. The ridge filter draws ridges in anything, but only real ones run on from cell to
//! cell; and printed lines, which do, are more regular than any finger.

use std::{
    f32::consts::{FRAC_PI_2, PI},
    ops::Range,
};

use ridgetree_simd::math;
use ridgetree_template::{Cell, RidgeGrid};

/// The side in cells of the patch that the clearest part of a print is judged by.
const PATCH: usize = 7;

/// Noise, photographs and large text stay under a likeness in this range, and the poorest real prints over it. The more
/// of them there is to see, the higher it is.
const LEAST_LIKENESS: Range<f32> = 0.48..1.25;

/// What each minutia a cell takes from the likeness. Noise is full of them.
const DENSITY_COST: f32 = 1.8;

/// Fewer neighbouring cells than in a 60 pixel square are a speck.
const LEAST_EDGES: f32 = 36.0;

/// The likeness granted for want of evidence, times the root of the number of neighbouring cells.
const BENEFIT_OF_DOUBT: f32 = 11.0;

/// A finger's period changes between about three in ten neighbouring cells. With this many, under one in ten is print.
const ENOUGH_FOR_PERIOD: f32 = 210.0;
const LEAST_CHANGE: f32 = 0.1;

/// No finger has this many neighbouring cells, a third of a square centimetre, without a minutia.
const ENOUGH_FOR_MINUTIAE: f32 = 530.0;

/// Over this many cells, a finger's ridges are at most 0.9 parallel. Streaks and lines of text are more.
const ENOUGH_FOR_FLOW: f32 = 530.0;
const MOST_PARALLEL: f32 = 0.97;

/// Whether these cells, with so many minutiae among them, can be of a finger.
pub fn is_finger(grid: &RidgeGrid, minutiae: usize) -> bool {
    let (cells, columns) = (grid.cells(), grid.columns());
    let halfway: Vec<[f32; 2]> = cells.iter().map(|&cell| phase_to_next(cell, grid.spacing())).collect();
    let (mut edges, mut running, mut changing) = (0.0f32, 0.0, 0.0);
    let mut clear = vec![0.0; cells.len()];
    for (index, &cell) in cells.iter().enumerate() {
        for (axis, next) in [index + 1, index + columns].into_iter().enumerate() {
            let Some(&other) = cells.get(next).filter(|_| axis == 1 || next % columns > 0) else { continue };
            let quality = cell.quality().min(other.quality());
            if quality > 0 {
                let sign = if (cell.normal() - other.normal()).abs() > FRAC_PI_2 { -1.0 } else { 1.0 };
                let runs_on =
                    math::sin_cos(sign * (other.phase() - halfway[next][axis]) - cell.phase() - halfway[index][axis]).1;
                (edges, running) = (edges + 1.0, running + runs_on);
                changing += f32::from(cell.period_code() != other.period_code());
                clear[index] += runs_on * f32::from(quality.min(2)) / 4.0;
            }
        }
    }
    let density = minutiae as f32 / cells.iter().filter(|cell| cell.quality() > 0).count() as f32;
    let likeness = running / edges + best_patch(&clear, columns) - DENSITY_COST * density;
    let least = (LEAST_LIKENESS.end - BENEFIT_OF_DOUBT / edges.sqrt()).max(LEAST_LIKENESS.start);
    let printed =
        edges >= ENOUGH_FOR_PERIOD && changing < LEAST_CHANGE * edges || edges >= ENOUGH_FOR_MINUTIAE && minutiae == 0;
    edges >= LEAST_EDGES && likeness > least && !printed && !is_grain(cells)
}

/// Whether a large area runs all one way.
fn is_grain(cells: &[Cell]) -> bool {
    let axes = cells.iter().filter(|cell| cell.quality() > 0).map(|cell| math::sin_cos(2.0 * cell.normal()));
    let (count, sin, cos) =
        axes.fold((0.0, 0.0, 0.0), |(count, sin, cos), axis| (count + 1.0, sin + axis.0, cos + axis.1));
    count >= ENOUGH_FOR_FLOW && f32::hypot(sin, cos) > MOST_PARALLEL * count
}

/// The phase that a cell's wave gains on half of the way to the next cell, along x and along y.
fn phase_to_next(cell: Cell, spacing: u8) -> [f32; 2] {
    let (sin, cos) = math::sin_cos(cell.normal());
    [cos, sin].map(|part| part * PI * f32::from(spacing) / cell.period())
}

/// The highest mean over a square of [`PATCH`] cells.
fn best_patch(values: &[f32], columns: usize) -> f32 {
    let across: Vec<f32> =
        values.chunks(columns).flat_map(|row| (0..columns).map(|x| row[x..].iter().take(PATCH).sum::<f32>())).collect();
    let patches = (0..across.len()).map(|at| across[at..].iter().step_by(columns).take(PATCH).sum::<f32>());
    patches.fold(0.0, f32::max) / (PATCH * PATCH) as f32
}
