use std::f32::consts::{PI, TAU};

use ridgetree_simd::{LANES, Lanes, math};

/// The ridges around one point, as a plane wave in 16 bits.
///
/// At an offset `d` from the point, the ink is `cos(phase + 2 pi (normal . d) / period)`: phase 0 is the middle of a
/// ridge. The normal lies in [0, pi), and the phase changes sign when the normal is turned round.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cell(pub u16);

impl Cell {
    /// A point outside the finger, or one where no ridges can be told.
    pub const EMPTY: Self = Self(0);

    /// The quality of clear ridges.
    pub const MAX_QUALITY: u8 = 3;

    /// The period of code 0, in pixels. Each further code adds [`Cell::PERIOD_STEP`] to its logarithm, up to 14.8 px.
    pub const MIN_PERIOD: f32 = 6.0;

    /// About what can be measured: 6%.
    pub const PERIOD_STEP: f32 = 0.06;

    /// Rounds a measured wave. `normal` is any angle across the ridges, with `phase` growing along it.
    pub fn new(normal: f32, period: f32, phase: f32, quality: u8) -> Self {
        if quality == 0 {
            return Self::EMPTY;
        }
        let normal = (normal * (64.0 / PI)).round() as i32;
        let phase = if normal & 64 == 0 { phase } else { -phase };
        let phase = (phase * (16.0 / TAU)).round() as i32;
        let period = ((period / Self::MIN_PERIOD).ln() / Self::PERIOD_STEP + 0.5).clamp(0.0, 15.0) as u16;
        let quality = u16::from(quality.min(Self::MAX_QUALITY));
        Self((normal & 63) as u16 | period << 6 | ((phase & 15) as u16) << 10 | quality << 14)
    }

    /// The normal in 64ths of a half turn.
    #[inline(always)]
    pub fn normal_code(self) -> u8 {
        (self.0 & 63) as u8
    }

    /// The angle across the ridges, in [0, pi).
    #[inline(always)]
    pub fn normal(self) -> f32 {
        f32::from(self.normal_code()) * (PI / 64.0)
    }

    /// The period's code, from 0 to 15.
    #[inline(always)]
    pub fn period_code(self) -> u8 {
        (self.0 >> 6 & 15) as u8
    }

    /// Pixels from one ridge to the next.
    pub fn period(self) -> f32 {
        Self::MIN_PERIOD * (f32::from(self.period_code()) * Self::PERIOD_STEP).exp()
    }

    /// The phase in [0, 2 pi).
    #[inline(always)]
    pub fn phase(self) -> f32 {
        f32::from(self.0 >> 10 & 15) * (TAU / 16.0)
    }

    /// From 0 (empty) to [`Cell::MAX_QUALITY`].
    #[inline(always)]
    pub fn quality(self) -> u8 {
        (self.0 >> 14) as u8
    }
}

/// [`Cell`]s on a square grid, cut down to the box that holds the finger.
#[derive(Clone, PartialEq, Eq)]
pub struct RidgeGrid {
    origin: [u16; 2],
    spacing: u8,
    columns: usize,
    cells: Vec<Cell>,
}

impl RidgeGrid {
    /// The spacing that the extractor uses, in pixels.
    pub const SPACING: u8 = 12;

    /// The spacings that a grid may have.
    pub const SPACINGS: std::ops::RangeInclusive<u8> = 8..=32;

    /// The most cells in a row or column.
    pub const MAX_SIDE: usize = 255;

    /// Takes rows of `columns` cells, the first of which samples the pixel at `origin`.
    ///
    /// Gives `None` when every cell is empty, or the grid is beyond the limits above or the range of a coordinate.
    pub fn new(origin: [u16; 2], spacing: u8, columns: usize, cells: &[Cell]) -> Option<Self> {
        if columns == 0 || !cells.len().is_multiple_of(columns) || !Self::SPACINGS.contains(&spacing) {
            return None;
        }
        let (mut left, mut right, mut top, mut bottom) = (usize::MAX, 0, usize::MAX, 0);
        for (y, row) in cells.chunks_exact(columns).enumerate() {
            if let Some(span) = filled_span(row) {
                (left, right, top, bottom) = (left.min(span.start), right.max(span.end), top.min(y), y + 1);
            }
        }
        if bottom == 0 || (right - left).max(bottom - top) > Self::MAX_SIDE {
            return None;
        }
        let pixel = |axis: usize, cell| u16::try_from(usize::from(origin[axis]) + cell * usize::from(spacing)).ok();
        let mut kept = Vec::with_capacity((right - left) * (bottom - top));
        for row in cells.chunks_exact(columns).take(bottom).skip(top) {
            kept.extend(row[left..right].iter().map(|&cell| if cell.quality() == 0 { Cell::EMPTY } else { cell }));
        }
        Some(Self { origin: [pixel(0, left)?, pixel(1, top)?], spacing, columns: right - left, cells: kept })
    }

    /// The pixel that the first cell samples.
    pub fn origin(&self) -> [u16; 2] {
        self.origin
    }

    /// Pixels from one cell to the next.
    pub fn spacing(&self) -> u8 {
        self.spacing
    }

    /// Cells in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Cells in a column.
    pub fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    /// The rows from the top.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The cell nearest to a point; empty outside the grid.
    #[inline(always)]
    pub fn at(&self, x: f32, y: f32) -> Cell {
        let scale = 1.0 / f32::from(self.spacing);
        let column = (x - f32::from(self.origin[0])) * scale + 0.5;
        let row = (y - f32::from(self.origin[1])) * scale + 0.5;
        if !(0.0..self.columns as f32).contains(&column) || !(0.0..Self::MAX_SIDE as f32).contains(&row) {
            return Cell::EMPTY;
        }
        self.cells.get(row as usize * self.columns + column as usize).copied().unwrap_or(Cell::EMPTY)
    }

    /// As [`RidgeGrid::at`], for vector code.
    #[inline(always)]
    pub fn at_each(&self, xs: &Lanes, ys: &Lanes) -> [Cell; LANES] {
        let (columns, mut places) = (self.columns as f32, [0; LANES]);
        for lane in 0..LANES {
            let cell = |pixel: f32, axis: usize| {
                math::round((pixel - f32::from(self.origin[axis])) * (1.0 / f32::from(self.spacing)))
            };
            let (column, row) = (cell(xs[lane], 0), cell(ys[lane], 1));
            let place = if (column >= 0.0) & (column < columns) { row * columns + column } else { -1.0 };
            places[lane] = math::round_to_int(place) as u32;
        }
        let mut cells = [Cell::EMPTY; LANES];
        for lane in 0..LANES {
            cells[lane] = *self.cells.get(places[lane] as usize).unwrap_or(&Cell::EMPTY);
        }
        cells
    }
}

/// From a row's first filled cell to its last.
pub(crate) fn filled_span(row: &[Cell]) -> Option<std::ops::Range<usize>> {
    let filled = |cell: &Cell| cell.quality() > 0;
    Some(row.iter().position(filled)?..row.iter().rposition(filled)? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turning_the_normal_round_negates_the_phase() {
        for step in 0..100 {
            let normal = step as f32 * 0.0317;
            assert_eq!(Cell::new(normal, 9.0, 1.2, 2), Cell::new(normal + PI, 9.0, -1.2, 2));
        }
        let cell = Cell::new(1.0, 9.0, 2.0, 3);
        assert!((cell.normal() - 1.0).abs() < 0.03 && (cell.period() - 9.0).abs() < 0.3);
        assert!((cell.phase() - 2.0).abs() < 0.2);
    }

    #[test]
    fn a_grid_is_cut_to_its_filled_cells() {
        let mut cells = [Cell::EMPTY; 12];
        cells[6] = Cell::new(1.0, 9.0, 2.0, 3);
        let grid = RidgeGrid::new([4, 4], 16, 4, &cells).unwrap();
        assert_eq!((grid.origin(), grid.columns(), grid.rows()), ([36, 20], 1, 1));
        assert_eq!((grid.at(30.0, 25.0), grid.at(20.0, 20.0)), (cells[6], Cell::EMPTY));
    }
}
