//! Samples the ridges into the template's cells.

use ridgetree_template::{Cell, RidgeGrid};

use crate::{flow::Flow, gabor::Response, mask::Mask, resample::SCALE};

/// Working pixels from one cell to the next.
pub const STEP: usize = RidgeGrid::SPACING as usize / SCALE as usize;

/// The clarity that each step of a cell's quality stands for.
const CLARITY_STEP: f32 = 0.23;

/// The filter's phase is unsure within this many pixels of the outline.
const FADE_DEPTH: f32 = 4.0;

/// `origin` is the working pixel at which the planes start. Gives `None` when no cell has ridges.
pub fn sample(response: &Response, flow: &Flow, mask: &Mask, origin: [usize; 2]) -> Option<RidgeGrid> {
    let (width, height) = (response.re.width, response.re.height);
    // A whole card has more cells across than a grid can hold.
    let step = STEP.max(width.max(height).div_ceil(RidgeGrid::MAX_SIDE));
    let cell = |x: usize, y: usize| {
        let quality = (mask.clarity(x as f32, y as f32, FADE_DEPTH) / CLARITY_STEP + 0.5) as u8;
        Cell::new(flow.normal.at(x, y), SCALE / flow.frequency.at(x, y), response.phase(x, y), quality)
    };
    let cells: Vec<Cell> =
        (0..height).step_by(step).flat_map(|y| (0..width).step_by(step).map(move |x| cell(x, y))).collect();
    RidgeGrid::new(
        origin.map(|at| (at as f32 * SCALE) as u16),
        (step as f32 * SCALE) as u8,
        width.div_ceil(step),
        &cells,
    )
}
