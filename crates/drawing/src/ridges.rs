//! A print's ridges, drawn again from its template.

use std::f32::consts::TAU;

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
        let (mut sum, mut covered) = (0.0, 0.0);
        for [column, row] in [[0., 0.], [1., 0.], [0., 1.], [1., 1.]].map(|[i, j]| [x.floor() + i, y.floor() + j]) {
            if let Some([across, down, phase]) = self.wave(column, row) {
                let (dx, dy) = (x - column, y - row);
                let weight = (1.0 - dx.abs()) * (1.0 - dy.abs());
                sum += weight * (phase + spacing * (across * dx + down * dy)).cos();
                covered += weight;
            }
        }
        let ridge = 0.5 + 0.5 * (SHARPNESS * sum / covered.max(f32::EPSILON)).clamp(-1.0, 1.0);
        ridge * (2.0 * covered - 0.5).clamp(0.0, 1.0)
    }

    fn wave(&self, column: f32, row: f32) -> Option<[f32; 3]> {
        let inside = row >= 0.0 && (0.0..self.grid.columns() as f32).contains(&column);
        *self.waves.get(inside.then(|| row as usize * self.grid.columns() + column as usize)?)?
    }
}
