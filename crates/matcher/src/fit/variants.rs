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

/// What lies within `radius` pixels of the middle of its minutiae, as a small sensor would see it.
pub fn fragment(template: &Template, radius: f32) -> Template {
    let all = template.minutiae();
    let middle = [|m: &Minutia| m.x, |m: &Minutia| m.y]
        .map(|axis| all.iter().map(|m| f32::from(axis(m))).sum::<f32>() / all.len() as f32);
    let within = |x: usize, y: usize| (x as f32 - middle[0]).hypot(y as f32 - middle[1]) < radius;
    let grid = |grid: &RidgeGrid| {
        let pixel = |axis: usize, cell: usize| usize::from(grid.origin()[axis]) + cell * usize::from(grid.spacing());
        let cell = |(at, &cell)| {
            if within(pixel(0, at % grid.columns()), pixel(1, at / grid.columns())) { cell } else { Cell::EMPTY }
        };
        let cells: Vec<Cell> = grid.cells().iter().enumerate().map(cell).collect();
        RidgeGrid::new(grid.origin(), grid.spacing(), grid.columns(), &cells)
    };
    let minutiae = all.iter().copied().filter(|m| within(m.x.into(), m.y.into())).collect();
    Template::new(template.size(), template.extractor(), minutiae, template.ridges().and_then(grid))
}
