//! The model of elastic skin: a rigid motion plus a displacement that is a Gaussian process.

use ridgetree_simd::{LANES, lanes, math};

use crate::field::Field;

/// Variance in square pixels of the shift, since the seed's own position is uncertain.
pub const SHIFT: f32 = 9.0;

/// Variance of stretch, shear and the error in rotation.
pub const STRETCH: f32 = 0.025;

/// Variance in square pixels of local bending.
pub const BEND: f32 = 100.0;

/// Pixels over which the skin bends as one.
const BEND_LENGTH: f32 = 75.0;

/// Variance in square pixels of a minutia's measured position.
pub const NOISE: f32 = 11.0;

/// How much of a point's bending is shared at this squared distance.
#[inline(always)]
pub fn shared_bend(squared: f32) -> f32 {
    math::exp(squared * (-0.5 / (BEND_LENGTH * BEND_LENGTH)))
}

/// A point of the first print that pulls the skin around it.
pub struct Pin {
    pub at: [f32; 2],
    pub pull: [f32; 2],
}

/// A map from the first print onto the second.
pub struct Warp {
    /// For x and for y: the value at the origin, then the slopes along x and y.
    affine: [[f32; 3]; 2],
    pins: Vec<Pin>,
}

impl Warp {
    /// Turns by `rotation` about `from`, which lands on `to`, and adds what the pins pull.
    pub fn new(from: [f32; 2], to: [f32; 2], rotation: f32, pins: Vec<Pin>) -> Self {
        let (sin, cos) = math::sin_cos(rotation);
        let mut affine = [[to[0], cos, -sin], [to[1], sin, cos]];
        for (axis, [value, along_x, along_y]) in affine.iter_mut().enumerate() {
            for Pin { at, pull } in &pins {
                *value += SHIFT * pull[axis];
                *along_x += STRETCH * pull[axis] * (at[0] - from[0]);
                *along_y += STRETCH * pull[axis] * (at[1] - from[1]);
            }
            *value -= *along_x * from[0] + *along_y * from[1];
        }
        Self { affine, pins }
    }

    /// Where each cell of `field` lands, written to `xs` and `ys` in the order of its cells. Both need [`LANES`] to spare.
    #[inline(always)]
    pub fn map_cells(&self, field: &Field, xs: &mut [f32], ys: &mut [f32]) {
        let pixels =
            |axis: usize, first: usize| lanes(|lane| field.origin[axis] + field.spacing * (first + lane) as i32 as f32);
        // The bell curve is a product of one along x and one along y.
        let mut bells = Vec::with_capacity(self.pins.len());
        // From the right, so that what spills past a row's end is overwritten by the next row's start.
        for first_column in (0..field.columns).step_by(LANES).rev() {
            let x = pixels(0, first_column);
            for first_row in (0..field.rows).step_by(LANES) {
                let y = pixels(1, first_row);
                bells.clear();
                for Pin { at, pull } in &self.pins {
                    let across = lanes(|lane| BEND * shared_bend((x[lane] - at[0]).powi(2)));
                    let down = lanes(|lane| shared_bend((y[lane] - at[1]).powi(2)));
                    bells.push((lanes(|lane| across[lane] * pull[0]), lanes(|lane| across[lane] * pull[1]), down));
                }
                for row in 0..LANES.min(field.rows - first_row) {
                    let linear = |[value, along_x, along_y]: [f32; 3]| {
                        lanes(|lane| value + along_y * y[row] + along_x * x[lane])
                    };
                    let (mut to_x, mut to_y) = (linear(self.affine[0]), linear(self.affine[1]));
                    for (pull_x, pull_y, down) in &bells {
                        to_x = lanes(|lane| to_x[lane] + down[row] * pull_x[lane]);
                        to_y = lanes(|lane| to_y[lane] + down[row] * pull_y[lane]);
                    }
                    let start = (first_row + row) * field.columns + first_column;
                    xs[start..start + LANES].copy_from_slice(&to_x);
                    ys[start..start + LANES].copy_from_slice(&to_y);
                }
            }
        }
    }
}
