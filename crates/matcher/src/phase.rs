//! Reads a print's phase between its cells.

use ridgetree_simd::{LANES, Lanes, math};

use crate::field::{Field, Wave};

/// The phase of `b` at each point, along a normal on the side of the one given. Each of the four cells around a point
/// carries its wave there.
#[inline(always)]
pub fn phases_at(b: &Field, [xs, ys]: [&Lanes; 2], normals: &[Lanes; 2]) -> Lanes {
    let (mut cells, mut across, mut down) = ([0; LANES], [0.0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        let [column, row] = b.locate(xs[lane], ys[lane]);
        let (left, top) = (math::round(column - 0.499), math::round(row - 0.499));
        (across[lane], down[lane]) = (column - left, row - top);
        cells[lane] = math::round_to_int(top * b.columns as f32 + left);
    }
    let mut corners = [[Wave(0); LANES]; 4];
    for lane in 0..LANES {
        let around = &b.waves[cells[lane] as usize..][..b.columns + 2];
        [corners[0][lane], corners[1][lane]] = [around[0], around[1]];
        [corners[2][lane], corners[3][lane]] = [around[b.columns], around[b.columns + 1]];
    }
    let (mut mean, mut total) = ([0.0; LANES], [1e-6; LANES]);
    for (corner, others) in corners.iter().enumerate() {
        let (column, row) = ((corner & 1) as f32, (corner >> 1) as f32);
        for lane in 0..LANES {
            let (dx, dy, [kx, ky]) = (across[lane] - column, down[lane] - row, others[lane].vector());
            let share = if others[lane].is_filled() { (1.0 - dx.abs()) * (1.0 - dy.abs()) } else { 0.0 };
            let phase = others[lane].phase() + b.spacing * (kx * dx + ky * dy);
            let phase = if normals[0][lane] * kx + normals[1][lane] * ky < 0.0 { -phase } else { phase };
            total[lane] += share;
            mean[lane] += share / total[lane] * math::wrap(phase - mean[lane]);
        }
    }
    mean
}
