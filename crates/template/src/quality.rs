use crate::{Cell, Template};

/// Clear ridges over a 250 px square identify as surely as any larger print.
const AMPLE_AREA: f32 = 250.0 * 250.0;

/// Likewise for this many sound minutiae.
const AMPLE_MINUTIAE: f32 = 30.0;

impl Template {
    /// How much evidence the print holds, from 0 to 100: its clear ridge area and its minutiae.
    pub fn quality(&self) -> u8 {
        let share = match self.ridges() {
            Some(grid) => {
                let clear: f32 = grid.cells().iter().map(|cell| f32::from(cell.quality()).powi(2)).sum();
                let area = clear * (f32::from(grid.spacing()) / f32::from(Cell::MAX_QUALITY)).powi(2);
                let minutiae: f32 = self.minutiae().iter().map(|minutia| minutia.confidence()).sum();
                ((area / AMPLE_AREA).min(1.0) * (minutiae / AMPLE_MINUTIAE).min(1.0)).sqrt()
            }
            // Other extractors' qualities share no scale, and without ridges it takes twice the minutiae.
            None => (self.minutiae().len() as f32 / (2.0 * AMPLE_MINUTIAE)).min(1.0),
        };
        (100.0 * share).round() as u8
    }
}
