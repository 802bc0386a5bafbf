//! Further prints to learn from, made out of a real one.

use std::f32::consts::PI;

use ridgetree_template::{Cell, Minutia, RidgeGrid, Template};

/// The template turned over from left to right: as real as the print, and of a finger that nobody has.
pub fn mirrored(template: &Template) -> Template {
    let right = template.size()[0];
    let minutia =
        |&m: &Minutia| Minutia { x: right.saturating_sub(m.x), direction: 128u8.wrapping_sub(m.direction), ..m };
    let grid = |grid: &RidgeGrid| {
        let cell = |cell: &Cell| Cell::new(PI - cell.normal(), cell.period(), cell.phase(), cell.quality());
        let cells: Vec<Cell> = grid.cells().chunks(grid.columns()).flat_map(|row| row.iter().rev().map(cell)).collect();
        let last = usize::from(grid.origin()[0]) + (grid.columns() - 1) * usize::from(grid.spacing());
        RidgeGrid::new(
            [usize::from(right).saturating_sub(last) as u16, grid.origin()[1]],
            grid.spacing(),
            grid.columns(),
            &cells,
        )
    };
    let minutiae = template.minutiae().iter().map(minutia).collect();
    Template::new(template.size(), template.extractor(), minutiae, template.ridges().and_then(grid))
}

/// Its minutiae alone, as a standard record holds them.
pub fn bare(template: &Template) -> Template {
    Template::new(template.size(), Template::FOREIGN, template.minutiae().to_vec(), None)
}
