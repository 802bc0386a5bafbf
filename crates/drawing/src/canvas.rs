//! A colour picture with smooth lines and rings.

use std::io;

use ridgetree_formats::encode_png;
use tiny_skia::{Color, LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

pub type Colour = [u8; 3];
pub type Point = [f32; 2];

/// What viewers assume. A drawing is no print, so it claims no scanner's resolution.
const SCREEN_DPI: f32 = 96.0;

/// A drawing.
pub struct Canvas(Pixmap);

impl Canvas {
    pub(crate) fn new(size: [usize; 2], [red, green, blue]: Colour) -> Self {
        let [width, height] = size.map(|side| side.clamp(1, u16::MAX.into()) as u32);
        let mut pixels = Pixmap::new(width, height).expect("the sides are in range");
        pixels.fill(Color::from_rgba8(red, green, blue, u8::MAX));
        Self(pixels)
    }

    /// Stretches a picture of `size` pixels over a box. It asks for each of those pixels at most once.
    pub(crate) fn stretch(&mut self, [from, to]: [Point; 2], size: [usize; 2], pixel: impl Fn([usize; 2]) -> Colour) {
        let sides = [self.0.width(), self.0.height()].map(|side| side as usize);
        let span = |axis: usize| (from[axis] as usize).min(sides[axis])..(to[axis].ceil() as usize).min(sides[axis]);
        let source = |axis: usize, at: usize| {
            let share = (at as f32 - from[axis]) / (to[axis] - from[axis]);
            ((share * size[axis] as f32 + 0.25) as usize).min(size[axis].saturating_sub(1))
        };
        let columns: Vec<usize> = span(0).map(|x| source(0, x)).collect();
        let (mut row, mut last) = (Vec::with_capacity(columns.len()), None);
        for y in span(1) {
            let down = source(1, y);
            if last.replace(down) != Some(down) {
                row.clear();
                for run in columns.chunk_by(|a, b| a == b) {
                    let [red, green, blue] = pixel([run[0], down]);
                    row.extend(run.iter().map(|_| [red, green, blue, u8::MAX]));
                }
            }
            self.0.data_mut().as_chunks_mut().0[y * sides[0]..][span(0)].copy_from_slice(&row);
        }
    }

    pub(crate) fn line(&mut self, [ax, ay]: Point, [bx, by]: Point, width: f32, colour: Colour) {
        let mut path = PathBuilder::new();
        path.move_to(ax, ay);
        path.line_to(bx, by);
        self.stroke(path, width, colour);
    }

    pub(crate) fn ring(&mut self, [x, y]: Point, radius: f32, width: f32, colour: Colour) {
        let mut path = PathBuilder::new();
        path.push_circle(x, y, radius);
        self.stroke(path, width, colour);
    }

    fn stroke(&mut self, path: PathBuilder, width: f32, [red, green, blue]: Colour) {
        let Some(path) = path.finish() else { return };
        let (mut paint, stroke) = (Paint::default(), Stroke { width, line_cap: LineCap::Round, ..Stroke::default() });
        paint.set_color_rgba8(red, green, blue, u8::MAX);
        // The library's whole numbers are the corners of pixels, and ours their centres.
        self.0.stroke_path(&path, &paint, &stroke, Transform::from_translate(0.5, 0.5), None);
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> io::Result<Vec<u8>> {
        let colours: Vec<Colour> =
            self.0.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
        encode_png(colours.as_flattened(), [self.0.width(), self.0.height()].map(|side| side as usize), [SCREEN_DPI; 2])
    }
}

/// One colour with another over it, at an opacity from 0 to 1.
pub fn blend(below: Colour, (above, opacity): (Colour, f32)) -> Colour {
    let weight = (256.0 * opacity) as u16;
    std::array::from_fn(|at| ((u16::from(below[at]) * (256 - weight) + u16::from(above[at]) * weight) >> 8) as u8)
}
