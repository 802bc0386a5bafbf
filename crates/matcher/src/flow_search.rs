//! Aligns a print that has too few minutiae, by trying its middle on every ridge cell of the other.

use std::{
    cmp::Reverse,
    f32::consts::{PI, TAU},
};

use ridgetree_simd::{LANES, lanes, math, vectorized};

use crate::{field::Field, growth::Alignment};

/// The flow is compared at so many points, on a ring this many pixels round the middle.
const SAMPLES: usize = 12;
const RADIUS: f32 = 40.0;

/// The poses whose ridges are compared. Flow alone says little, so they are many.
const KEPT: usize = 48;

/// The squared difference of two wave vectors, in radians a pixel, at which they count for half.
const HALF_APART: f32 = 0.008;

/// The rigid motions under which the ridges' direction and period agree best.
pub fn alignments(a: &Field, b: &Field) -> Vec<Alignment> {
    let from = a.pixel(a.rows / 2 * a.columns + a.columns / 2);
    let wave = |[x, y]: [f32; 2]| Some(a.waves[a.nearest(x, y) as usize]).filter(|wave| wave.is_filled());
    let Some([own_x, own_y]) = wave(from).map(|wave| wave.vector()) else { return Vec::new() };
    let sample = |step: usize| {
        let (sin, cos) = math::sin_cos(TAU * step as f32 / SAMPLES as f32);
        Some(([RADIUS * cos, RADIUS * sin], wave([from[0] + RADIUS * cos, from[1] + RADIUS * sin])?.vector()))
    };
    let samples: Vec<_> = (0..SAMPLES).filter_map(sample).collect();

    let mut poses = Vec::new();
    vectorized! {
        for (group, waves) in b.waves.as_chunks::<LANES>().0.iter().enumerate() {
            let [xs, ys] = [0, 1].map(|axis| lanes(|lane| b.pixel(group * LANES + lane)[axis]));
            let turns = lanes(#[inline(always)] |lane| {
                let [x, y] = waves[lane].vector();
                math::atan2(own_x * y - own_y * x, own_x * x + own_y * y)
            });
            // A ridge has no front, so each cell gives two poses.
            for turns in [turns, lanes(|lane| turns[lane] + PI)] {
                let (sin, cos) = (lanes(|lane| math::sin_cos(turns[lane]).0), lanes(|lane| math::sin_cos(turns[lane]).1));
                let turned = |[x, y]: [f32; 2], l: usize| [cos[l] * x - sin[l] * y, sin[l] * x + cos[l] * y];
                let mut agreement = [0.0; LANES];
                for &(offset, vector) in &samples {
                    let mut cells = [0; LANES];
                    for lane in 0..LANES {
                        cells[lane] = b.nearest(xs[lane] + turned(offset, lane)[0], ys[lane] + turned(offset, lane)[1]);
                    }
                    let others = cells.map(|cell| b.waves[cell as usize]);
                    for lane in 0..LANES {
                        let ([ax, ay], [bx, by]) = (turned(vector, lane), others[lane].vector());
                        let apart = ax * ax + ay * ay + bx * bx + by * by - 2.0 * (ax * bx + ay * by).abs();
                        agreement[lane] += HALF_APART / (HALF_APART + apart);
                    }
                }
                let filled = (0..LANES).filter(|&lane| waves[lane].is_filled());
                poses.extend(filled.map(|lane| (agreement[lane], [xs[lane], ys[lane]], turns[lane])));
            }
        }
    };
    // An agreement is positive, so its bits are in its order. Of equals, the first comes first.
    let mut best: Vec<_> = poses.iter().enumerate().map(|(at, pose)| (Reverse(pose.0.to_bits()), at as u32)).collect();
    if best.len() > KEPT {
        best.select_nth_unstable(KEPT);
        best.truncate(KEPT);
    }
    best.sort_unstable();
    best.iter().map(|&(_, at)| poses[at as usize]).map(|(_, to, turn)| Alignment::rigid([from, to], turn)).collect()
}
