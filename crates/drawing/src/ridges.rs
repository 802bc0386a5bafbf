//! A print's ridges, drawn again from its template.

use std::f32::consts::TAU;

use ridgetree_simd::math;
use ridgetree_template::RidgeGrid;

use crate::canvas::Point;

/// Turns the waves' soft crests into ridges with edges.
const SHARPNESS: f32 = 1.6;

/// Each cell's plane wave, as its radians a pixel across and down and its phase.
pub struct Waves<'a> {
    grid: &'a RidgeGrid,
    waves: Vec<Option<[f32; 3]>>,
}

impl<'a> Waves<'a> {
    pub fn new(grid: &'a RidgeGrid) -> Self {
        let waves = grid.cells().iter().map(|cell| {
            let ((sin, cos), rate) = (cell.normal().sin_cos(), TAU / cell.period());
            (cell.quality() > 0).then_some([rate * cos, rate * sin, cell.phase()])
        });
        Self { grid, waves: waves.collect() }
    }

    /// From 0 for paper to 1 for a ridge: a blend of the four nearest waves.
    pub fn ink(&self, point: Point) -> f32 {
        let spacing = f32::from(self.grid.spacing());
        let [x, y] = [0, 1].map(|axis| (point[axis] - f32::from(self.grid.origin()[axis])) / spacing);
        // No wave reaches further than a cell before the first, so a cast rounds down wherever it matters.
        let ([left, top], mut sum, mut covered) = ([x, y].map(|at| (at.max(-1.0) + 1.0) as i32 - 1), 0.0, 0.0);
        for [column, row] in [[left, top], [left + 1, top], [left, top + 1], [left + 1, top + 1]] {
            if let Some([across, down, phase]) = self.wave(column, row) {
                let (dx, dy) = (x - column as f32, y - row as f32);
                let weight = (1.0 - dx.abs()).max(0.0) * (1.0 - dy.abs()).max(0.0);
                sum += weight * math::sin_cos(phase + spacing * (across * dx + down * dy)).1;
                covered += weight;
            }
        }
        let ridge = 0.5 + 0.5 * (SHARPNESS * sum / covered.max(f32::EPSILON)).clamp(-1.0, 1.0);
        ridge * (2.0 * covered - 0.5).clamp(0.0, 1.0)
    }

    fn wave(&self, column: i32, row: i32) -> Option<[f32; 3]> {
        let inside = row >= 0 && (0..self.grid.columns() as i32).contains(&column);
        *self.waves.get(inside.then(|| row as usize * self.grid.columns() + column as usize)?)?
    }
}
