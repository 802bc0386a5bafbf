//! Pictures of what was found in prints.
//!
//! [`findings`] and [`pairs`] lay [`Panel`]s out on a [`Canvas`] and mark them. A drawing shows the ridges, so it is as
//! sensitive as the print. Lengths are pixels of the picture.

mod canvas;
mod ridges;

use ridgetree_matcher::{Prepared, paired_minutiae};
use ridgetree_template::{Image, Minutia, MinutiaKind, Template};

pub use self::canvas::Canvas;
use self::{
    canvas::{Colour, Point, blend},
    ridges::Waves,
};

/// What [`findings`] draws.
pub const LEGEND: &str = "red: ending, blue: bifurcation, strokes: ridge flow, green to orange: clear to poor ridges, \
                          faded: outside the finger";

const PAPER: Colour = [255; 3];
const ENDING: Colour = [230, 20, 30];
const BIFURCATION: Colour = [0, 70, 255];
const UNTYPED: Colour = [170, 0, 200];
const UNPAIRED: Colour = [110; 3];
const REDRAWN: Colour = [40, 50, 70];
const FLOW: Colour = [0, 90, 60];
/// By a cell's quality, with their opacities.
const TINTS: [(Colour, f32); 4] = [(PAPER, 0.55), ([255, 130, 0], 0.25), ([235, 220, 0], 0.22), ([0, 200, 80], 0.12)];
/// Neighbouring pairs get different colours.
const PAIRS: [Colour; 6] = [ENDING, BIFURCATION, [0, 160, 60], [255, 130, 0], UNTYPED, [0, 170, 190]];

const MARK_RADIUS: f32 = 10.0;
const MARK_TAIL: f32 = 28.0;
const MARK_WIDTH: f32 = 4.0;
/// A mark has a wider one in the paper's colour beneath it, which sets it off from the ridges.
const HALO_WIDTH: f32 = 8.0;
const LINK_WIDTH: f32 = 1.5;
const GAP: f32 = 16.0;

/// Prints are enlarged this much, or as far as fits the width.
const ZOOM: f32 = 2.0;
const MAX_SIDE: f32 = 4000.0;
/// A card's rolled fingers make a row for each hand.
const COLUMNS: usize = 5;

/// A print to draw.
#[derive(Clone, Copy)]
pub struct Panel<'a> {
    /// What was found in it.
    pub template: &'a Template,
    /// Without one the ridges are drawn again from the template, if it has them.
    pub image: Option<&'a Image>,
}

/// Where a panel lies.
#[derive(Clone, Copy)]
struct Frame {
    corner: Point,
    zoom: f32,
}

impl Frame {
    fn place(self, [x, y]: Point) -> Point {
        [self.corner[0] + self.zoom * x, self.corner[1] + self.zoom * y]
    }

    fn of(self, minutia: &Minutia) -> Point {
        self.place([minutia.x.into(), minutia.y.into()])
    }
}

/// Each print with its mask, quality, flow and minutiae.
pub fn findings(panels: &[Panel]) -> Canvas {
    let (mut canvas, frames) = lay_out(panels, true);
    for (Panel { template, .. }, frame) in panels.iter().zip(frames) {
        if let Some(grid) = template.ridges() {
            let (origin, spacing) = (grid.origin().map(f32::from), f32::from(grid.spacing()));
            for (at, cell) in grid.cells().iter().enumerate().filter(|(_, cell)| cell.quality() > 0) {
                let (x, y) = (
                    origin[0] + spacing * (at % grid.columns()) as f32,
                    origin[1] + spacing * (at / grid.columns()) as f32,
                );
                let (sin, cos) = cell.normal().sin_cos();
                let end = |length: f32| frame.place([x - length * sin, y + length * cos]);
                canvas.line(end(-0.3 * spacing), end(0.3 * spacing), 1.5, FLOW);
            }
        }
        for minutia in template.minutiae() {
            let colour = match minutia.kind {
                MinutiaKind::Ending => ENDING,
                MinutiaKind::Bifurcation => BIFURCATION,
                MinutiaKind::Other => UNTYPED,
            };
            mark(&mut canvas, frame, minutia, colour);
        }
    }
    canvas
}

/// Two prints side by side, with a line between the minutiae of each pair, and the number of pairs.
pub fn pairs(panels: [Panel; 2]) -> (Canvas, usize) {
    let pairs = paired_minutiae(&Prepared::new(panels[0].template), &Prepared::new(panels[1].template));
    let (mut canvas, frames) = lay_out(&panels, false);
    for (panel, &frame) in panels.iter().zip(&frames) {
        panel.template.minutiae().iter().for_each(|minutia| mark(&mut canvas, frame, minutia, UNPAIRED));
    }
    for (pair, &colour) in pairs.iter().zip(PAIRS.iter().cycle()) {
        let [a, b] = [0, 1].map(|side| {
            let minutia = &panels[side].template.minutiae()[pair[side]];
            mark(&mut canvas, frames[side], minutia, colour);
            frames[side].of(minutia)
        });
        canvas.line(a, b, LINK_WIDTH, colour);
    }
    (canvas, pairs.len())
}

fn mark(canvas: &mut Canvas, frame: Frame, minutia: &Minutia, colour: Colour) {
    let (centre, (sin, cos), size) = (frame.of(minutia), minutia.radians().sin_cos(), (frame.zoom / ZOOM).max(0.5));
    let ahead = |length: f32| [centre[0] + size * length * cos, centre[1] + size * length * sin];
    for (width, colour) in [(HALO_WIDTH, PAPER), (MARK_WIDTH, colour)] {
        canvas.ring(centre, size * MARK_RADIUS, size * width, colour);
        canvas.line(ahead(MARK_RADIUS), ahead(MARK_TAIL), size * width, colour);
    }
}

/// The images in a grid, lightened so that marks stand out, and maybe tinted by their quality.
fn lay_out(panels: &[Panel], is_tinted: bool) -> (Canvas, Vec<Frame>) {
    const INK: f32 = 0.6;
    let counts = [panels.len().min(COLUMNS), panels.len().div_ceil(COLUMNS)].map(|count| count as f32);
    let slot =
        [0, 1].map(|axis| f32::from(panels.iter().map(|panel| panel.template.size()[axis]).max().unwrap_or(0)) + GAP);
    let zoom = ZOOM.min(MAX_SIDE / (slot[0] * counts[0]).max(slot[1] * counts[1]));
    let mut canvas = Canvas::new([0, 1].map(|axis| (zoom * slot[axis] * counts[axis]) as usize + 1), PAPER);
    let frame = |at: usize| {
        let cell = [at % COLUMNS, at / COLUMNS];
        Frame { corner: [0, 1].map(|axis| (zoom * (slot[axis] * cell[axis] as f32 + 0.5 * GAP)).round()), zoom }
    };
    let frames: Vec<Frame> = (0..panels.len()).map(frame).collect();
    for (Panel { template, image }, frame) in panels.iter().zip(&frames) {
        let (size, grid) = (template.size().map(f32::from), template.ridges());
        let corners = [frame.corner, frame.place(size)];
        let finish = |ink, [x, y]: Point| match grid.filter(|_| is_tinted) {
            Some(grid) => blend(blend(PAPER, ink), TINTS[usize::from(grid.at(x, y).quality())]),
            None => blend(PAPER, ink),
        };
        if let Some(image) = image {
            let (width, pixels) = (image.width(), image.pixels());
            let scale = [size[0] / width as f32, size[1] / image.height() as f32];
            canvas.stretch(corners, [width, image.height()], |[x, y]| {
                finish(([pixels[y * width + x]; 3], INK), [scale[0] * x as f32, scale[1] * y as f32])
            });
        } else if let Some(waves) = grid.map(Waves::new) {
            canvas.stretch(corners, template.size().map(usize::from), |pixel| {
                let point = pixel.map(|at| at as f32);
                finish((REDRAWN, INK * waves.ink(point)), point)
            });
        }
    }
    (canvas, frames)
}
