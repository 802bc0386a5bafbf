//! Grey closing and opening. On a plane of zeros and ones they are the binary ones.

use ridgetree_simd::{math, vectorized};

use crate::plane::{Plane, combine_into};

/// The neighbourhood that is searched for the brightest or darkest pixel.
#[derive(Clone, Copy)]
pub enum Shape {
    /// 3 pixels across.
    Square,
    /// 7 pixels across, which spans the widest ridge or valley.
    Octagon,
}

impl Plane {
    /// Fills dark features narrower than the shape.
    pub fn closed(&self, shape: Shape) -> Self {
        self.there_and_back(shape, math::max, math::min)
    }

    /// Removes bright features narrower than the shape.
    pub fn opened(&self, shape: Shape) -> Self {
        self.there_and_back(shape, math::min, math::max)
    }

    fn there_and_back(&self, shape: Shape, there: impl Fn(f32, f32) -> f32, back: impl Fn(f32, f32) -> f32) -> Self {
        // Each shape is a sum of three-pixel lines. The margin takes what wraps around from row to row.
        let (margin, lines) = match shape {
            Shape::Square => (2, 2),
            Shape::Octagon => (6, 4),
        };
        let mut plane = self.extended(margin);
        let mut spare = plane.values.clone();
        let steps = &[1, plane.width, plane.width - 1, plane.width + 1][..lines];
        sweep(&mut plane.values, &mut spare, steps, there);
        sweep(&mut plane.values, &mut spare, steps, back);
        plane.crop([margin; 2], self.width, self.height)
    }
}

fn sweep(values: &mut Vec<f32>, spare: &mut Vec<f32>, steps: &[usize], pick: impl Fn(f32, f32) -> f32) {
    for &step in steps {
        let inner = &mut spare[step..values.len() - step];
        vectorized! { combine_into(inner, [values, &values[step..], &values[2 * step..]], |[a, b, c]| pick(pick(a, b), c)) };
        std::mem::swap(values, spare);
    }
}
