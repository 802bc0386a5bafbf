//! A colour picture with smooth lines and rings.

use std::io;

use ridgetree_formats::encode_png;

pub type Colour = [u8; 3];
pub type Point = [f32; 2];

/// What viewers assume. A drawing is no print, so it claims no scanner's resolution.
const SCREEN_DPI: f32 = 96.0;

/// A drawing.
pub struct Canvas {
    size: [usize; 2],
    pixels: Vec<Colour>,
}

impl Canvas {
    pub(crate) fn new(size: [usize; 2], colour: Colour) -> Self {
        Self { size, pixels: vec![colour; size[0] * size[1]] }
    }

    /// Lays a colour over each pixel of a box, with an opacity from 0 to 1.
    pub(crate) fn paint(&mut self, from: Point, to: Point, paint: impl Fn(Point) -> (Colour, f32)) {
        let span = |axis: usize| from[axis] as usize..(to[axis].ceil() as usize).min(self.size[axis]);
        let (columns, rows) = (span(0), span(1));
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let (colour, opacity) = paint([x as f32, y as f32]);
            for (old, new) in self.pixels[y * self.size[0] + x].iter_mut().zip(colour) {
                *old = (f32::from(*old) + opacity.clamp(0.0, 1.0) * (f32::from(new) - f32::from(*old)) + 0.5) as u8;
            }
        }
    }

    pub(crate) fn line(&mut self, [ax, ay]: Point, [bx, by]: Point, width: f32, colour: Colour) {
        let (dx, dy) = (bx - ax, by - ay);
        self.paint([ax.min(bx) - width, ay.min(by) - width], [ax.max(bx) + width, ay.max(by) + width], |[x, y]| {
            let along = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + f32::EPSILON)).clamp(0.0, 1.0);
            (colour, coverage([x - ax - along * dx, y - ay - along * dy], 0.0, width))
        });
    }

    pub(crate) fn ring(&mut self, centre: Point, radius: f32, width: f32, colour: Colour) {
        let corner = |sign: f32| centre.map(|at| at + sign * (radius + width));
        self.paint(corner(-1.0), corner(1.0), |[x, y]| {
            (colour, coverage([x - centre[0], y - centre[1]], radius, width))
        });
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> io::Result<Vec<u8>> {
        encode_png(self.pixels.as_flattened(), self.size, [SCREEN_DPI; 2])
    }
}

/// How much of a pixel at an offset lies in a stroke at a distance.
fn coverage([x, y]: Point, distance: f32, width: f32) -> f32 {
    0.5 * (width + 1.0) - ((x * x + y * y).sqrt() - distance).abs()
}
