//! Ridge cells in the form that vector code reads.

use std::{f32::consts::TAU, sync::LazyLock};

use ridgetree_simd::{math, padded};
use ridgetree_template::{Cell, RidgeGrid};

/// Nine pixels.
const TYPICAL_PERIOD_CODE: f32 = 7.0;

/// A cell as four bytes: the wave vector's x and y, the phase, then the normal's code and the quality.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wave(pub u32);

impl Wave {
    /// Steps in one radian a pixel. The shortest period just fits a signed byte.
    const SCALE: f32 = 120.0;

    /// Radians of phase a pixel, along x and y.
    #[inline(always)]
    pub fn vector(self) -> [f32; 2] {
        let signed = |shift: u32| ((self.0 << shift) as i32 >> 24) as f32 * (1.0 / Self::SCALE);
        [signed(24), signed(16)]
    }

    #[inline(always)]
    pub fn phase(self) -> f32 {
        (self.0 >> 16 & 0xff) as i32 as f32 * (TAU / 16.0)
    }

    /// The normal in 256ths of a half turn.
    #[inline(always)]
    pub fn normal(self) -> u8 {
        (self.0 >> 24) as u8 & !3
    }

    /// From 0 for an empty cell to 1.
    #[inline(always)]
    pub fn weight(self) -> f32 {
        (self.0 >> 24 & 3) as i32 as f32 * (1.0 / 3.0)
    }

    #[inline(always)]
    pub fn is_filled(self) -> bool {
        self.0 >> 24 & 3 != 0
    }
}

/// A grid with a border of empty cells, so that a cell's neighbours and any point held within it can be read.
pub struct Field {
    /// The pixel of the first cell.
    pub origin: [f32; 2],
    pub spacing: f32,
    pub columns: usize,
    pub rows: usize,
    /// Row by row, filled up to whole vectors.
    pub waves: Vec<Wave>,
    /// The sum of the cells' weights, in square pixels.
    pub area: f32,
    /// The mean weight of the filled cells, and the logarithm of their mean period over a typical one.
    pub quality: f32,
    pub coarseness: f32,
}

impl Field {
    pub fn new(grid: Option<&RidgeGrid>) -> Self {
        /// The wave vector for each code of normal and period, which are a cell's low ten bits.
        static VECTORS: LazyLock<[u16; 1024]> = LazyLock::new(|| {
            std::array::from_fn(|code| {
                let cell = Cell(code as u16);
                let (sin, cos) = math::sin_cos(cell.normal());
                u16::from_le_bytes(
                    [cos, sin].map(|part| math::round_to_int(part * TAU / cell.period() * Wave::SCALE) as u8),
                )
            })
        });
        let Some(grid) = grid else {
            return Self {
                origin: [0.0; 2],
                spacing: 1.0,
                columns: 2,
                rows: 2,
                waves: vec![Wave(0); padded(4)],
                area: 0.0,
                quality: 0.0,
                coarseness: 0.0,
            };
        };
        let (columns, rows, spacing) = (grid.columns() + 2, grid.rows() + 2, f32::from(grid.spacing()));
        let mut waves = vec![Wave(0); padded(columns * rows)];
        let (vectors, [mut filled, mut quality, mut periods]) = (&*VECTORS, [0; 3]);
        for (cells, waves) in grid.cells().chunks_exact(grid.columns()).zip(waves.chunks_mut(columns).skip(1)) {
            for (cell, wave) in cells.iter().zip(&mut waves[1..]) {
                let high = u32::from(cell.0 >> 10 & 15) | u32::from(cell.normal_code() << 2 | cell.quality()) << 8;
                *wave = Wave(u32::from(vectors[usize::from(cell.0 & 1023)]) | high << 16);
                filled += u32::from(cell.quality() > 0);
                quality += u32::from(cell.quality());
                periods += u32::from(cell.quality() * cell.period_code());
            }
        }
        let origin = grid.origin().map(|pixel| f32::from(pixel) - spacing);
        let coarseness = (periods as f32 / quality as f32 - TYPICAL_PERIOD_CODE) * Cell::PERIOD_STEP;
        let weight = quality as f32 / f32::from(Cell::MAX_QUALITY);
        let (area, quality) = (weight * spacing * spacing, weight / filled as f32);
        Self { origin, spacing, columns, rows, waves, area, quality, coarseness }
    }

    /// The pixel that a cell samples.
    #[inline(always)]
    pub fn pixel(&self, cell: usize) -> [f32; 2] {
        let place = [cell % self.columns, cell / self.columns];
        [0, 1].map(|axis| self.origin[axis] + self.spacing * place[axis] as f32)
    }

    /// A pixel in units of cells, held within the border.
    #[inline(always)]
    pub fn locate(&self, x: f32, y: f32) -> [f32; 2] {
        // Short of the last cell, so that the next one exists.
        let within = |pixel: f32, origin: f32, cells: usize| {
            math::clamp((pixel - origin) * (1.0 / self.spacing), 0.0, cells as f32 - 1.01)
        };
        [within(x, self.origin[0], self.columns), within(y, self.origin[1], self.rows)]
    }

    /// The index of the cell nearest to a pixel.
    #[inline(always)]
    pub fn nearest(&self, x: f32, y: f32) -> i32 {
        let [column, row] = self.locate(x, y);
        math::round_to_int(math::round(row) * self.columns as f32 + math::round(column))
    }
}
