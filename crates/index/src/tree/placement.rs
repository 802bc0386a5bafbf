//! Where a sketch lies on the probe: an affine map, fitted by weighted least squares.

use ridgetree_simd::{LANES, Lanes, math, sum};

/// The deviations of what is fitted: the shift in pixels, and each slope.
const SHIFT_SIGMA: f32 = 3.0;
const SLOPE_SIGMA: f32 = 0.1;

/// A map from offsets in the sketch to the probe.
pub struct Placement {
    /// For x and y, the value at the anchor and the slopes.
    pub map: [[f32; 3]; 2],
    /// In radians.
    pub rotation: f32,
}

impl Placement {
    #[inline(always)]
    pub fn rigid([x, y]: [f32; 2], rotation: f32) -> Self {
        let (sin, cos) = math::sin_cos(rotation);
        Self { map: [[x, cos, -sin], [y, sin, cos]], rotation }
    }
}

/// The sums that relate how far marks miss their partners to their offsets.
#[derive(Default)]
pub struct Fit {
    /// Of 1, x, y, x x, x y and y y.
    moments: [Lanes; 6],
    /// For each part of the miss: of it, and of it times x and y.
    pulls: [[Lanes; 3]; 2],
}

impl Fit {
    #[inline(always)]
    pub fn add(&mut self, [x, y]: &[Lanes; 2], miss: &[Lanes; 2], weights: &Lanes) {
        for l in 0..LANES {
            let (wx, wy) = (weights[l] * x[l], weights[l] * y[l]);
            self.moments[0][l] += weights[l];
            self.moments[1][l] += wx;
            self.moments[2][l] += wy;
            self.moments[3][l] += wx * x[l];
            self.moments[4][l] += wx * y[l];
            self.moments[5][l] += wy * y[l];
            for (pulls, miss) in self.pulls.iter_mut().zip(miss) {
                pulls[0][l] += weights[l] * miss[l];
                pulls[1][l] += wx * miss[l];
                pulls[2][l] += wy * miss[l];
            }
        }
    }

    #[inline(always)]
    pub fn improve(&self, placement: &Placement) -> Placement {
        let [weight, x, y, xx, xy, yy] = &self.moments;
        let [weight, x, y, xx, xy, yy] = [sum(*weight), sum(*x), sum(*y), sum(*xx), sum(*xy), sum(*yy)];
        let weight = weight + SHIFT_SIGMA.powi(-2);
        let (x, y, stiffness) = (x / weight, y / weight, SLOPE_SIGMA.powi(-2));
        let (xx, xy, yy) = (xx - weight * x * x + stiffness, xy - weight * x * y, yy - weight * y * y + stiffness);
        let (mut map, scale) = (placement.map, 1.0 / (xx * yy - xy * xy));
        for (map, pulls) in map.iter_mut().zip(&self.pulls) {
            let pull = sum(pulls[0]);
            let (along_x, along_y) = (sum(pulls[1]) - x * pull, sum(pulls[2]) - y * pull);
            let slopes = [scale * (yy * along_x - xy * along_y), scale * (xx * along_y - xy * along_x)];
            *map = [map[0] + pull / weight - slopes[0] * x - slopes[1] * y, map[1] + slopes[0], map[2] + slopes[1]];
        }
        Placement { map, rotation: math::atan2(map[1][1] - map[0][2], map[0][1] + map[1][2]) }
    }
}
