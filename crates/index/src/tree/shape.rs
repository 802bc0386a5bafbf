//! A triangle in its own frame, whose axis is the longest side: the numbers that its key and code are made of.

use std::f32::consts::{PI, TAU};

use ridgetree_simd::{LANES, Lanes, lanes, math, vectorized};
use ridgetree_template::{Cell, Points, RidgeGrid};

/// The length of the longest side, the apex along it and across it, the first corner's direction to the axis, and the
/// other two's to the first's.
pub const LEVELS: usize = 6;

/// A bin has four steps. The key holds each level's bin, and the code its step.
pub const STEPS: i32 = 4;

/// The samples of the flow around the triangle, and then the ridge period inside it.
pub const SAMPLES: usize = 5;

/// Two bits for each step, then four for each sample.
pub const CODE_LEN: usize = (2 * LEVELS + 4 * SAMPLES) / 8;

/// A sample outside the finger.
pub const UNKNOWN: i32 = 15;

/// Pixels in a bin of the first three levels, for a triangle of [`TYPICAL_LENGTH`]: about four deviations.
pub const LENGTH_BIN: f32 = 18.0;
pub const ALONG_BIN: f32 = 15.0;
pub const ACROSS_BIN: f32 = 13.0;
pub const TYPICAL_LENGTH: f32 = 70.0;

/// The error in a length is that of its ends plus the skin's stretch: it grows as the length plus this many pixels.
const STRETCH_OFFSET: f32 = 110.0;

/// Bins in a turn, for the last three levels.
pub const AXIS_BINS: f32 = 16.0;
pub const TURN_BINS: f32 = 14.0;

/// Pixels from the triangle to its flow samples.
const SAMPLE_DISTANCE: f32 = 42.0;

/// Half of all samples are within this many radians of their corner's direction. Codes are finest there.
const TYPICAL_BEND: f32 = 0.3;

/// The shapes of [`LANES`] triangles.
pub struct Shapes {
    /// In steps. A step's middle is at a half.
    pub levels: [Lanes; LEVELS],
    pub samples: [[i32; LANES]; SAMPLES],
    /// Of the longest side, in pixels.
    pub length: Lanes,
}

/// The sides opposite each corner, squared.
#[inline(always)]
pub fn squared_sides(points: &Points, corners: [u8; 3]) -> [f32; 3] {
    let [a, b, c] = corners.map(|index| points.get(index.into()));
    let squared = |p: [f32; 3], q: [f32; 3]| (p[0] - q[0]).powi(2) + (p[1] - q[1]).powi(2);
    [squared(b, c), squared(a, c), squared(a, b)]
}

/// The end of the longest side that is nearer to the apex, its other end, and the apex.
#[inline(always)]
pub fn filed_order(points: &Points, corners: [u8; 3]) -> [u8; 3] {
    // Positive floats order as their bits do, so a corner can ride in the lowest byte.
    let sides = squared_sides(points, corners);
    let [a, b, c] = [0, 1, 2].map(|at| sides[at].to_bits() & !0xff | u32::from(corners[at]));
    let (shortest, longest) = (a.min(b).min(c), a.max(b).max(c));
    [a ^ b ^ c ^ shortest ^ longest, shortest, longest].map(|side| side as u8)
}

/// Calls `take` with each group of triangles and their shapes. `measured` says whether the flow's periods are real.
#[inline(always)]
pub fn describe(
    points: &Points,
    flow: &RidgeGrid,
    measured: bool,
    triangles: &[[u8; 3]],
    mut take: impl FnMut(&[[u8; 3]], &Shapes),
) {
    vectorized! {
        for group in triangles.chunks(LANES) {
            let mut corners = [[[0.0; LANES]; 3]; 3];
            for (lane, triangle) in group.iter().enumerate() {
                for ([x, y, direction], &index) in corners.iter_mut().zip(triangle) {
                    [x[lane], y[lane], direction[lane]] = points.get(index.into());
                }
            }
            take(group, &Shapes::new(&corners, flow, measured));
        }
    }
}

impl Shapes {
    #[inline(always)]
    fn new([first, second, apex]: &[[Lanes; 3]; 3], flow: &RidgeGrid, measured: bool) -> Self {
        let mut this =
            Self { levels: [[0.0; LANES]; LEVELS], samples: [[UNKNOWN; LANES]; SAMPLES], length: [0.0; LANES] };
        let [mut cos, mut sin, mut along, mut across] = [[0.0; LANES]; 4];
        let middle = [lanes(|l| 0.5 * (first[0][l] + second[0][l])), lanes(|l| 0.5 * (first[1][l] + second[1][l]))];
        for l in 0..LANES {
            let (dx, dy) = (second[0][l] - first[0][l], second[1][l] - first[1][l]);
            let length = (dx * dx + dy * dy + 1e-3).sqrt();
            (cos[l], sin[l], this.length[l]) = (dx / length, dy / length, length);
            let (ax, ay) = (apex[0][l] - middle[0][l], apex[1][l] - middle[1][l]);
            (along[l], across[l]) = (ax * cos[l] + ay * sin[l], ay * cos[l] - ax * sin[l]);

            let (steps, span) = (STEPS as f32, TYPICAL_LENGTH + STRETCH_OFFSET);
            let turn = |radians: f32, bins: f32| math::wrap(radians) * (steps * bins / TAU);
            this.levels[0][l] = math::ln(1.0 + length * (1.0 / STRETCH_OFFSET)) * (steps * span / LENGTH_BIN);
            this.levels[1][l] = -along[l] * (steps / ALONG_BIN);
            this.levels[2][l] = across[l] * (steps / ACROSS_BIN);
            this.levels[3][l] = turn(first[2][l] - math::atan2(dy, dx), AXIS_BINS);
            // Neighbours are mostly parallel, and that case lies in the middle of a bin.
            this.levels[4][l] = turn(second[2][l] - first[2][l], TURN_BINS) + 0.5 * steps;
            this.levels[5][l] = turn(apex[2][l] - first[2][l], TURN_BINS) + 0.5 * steps;
        }

        let beyond = lanes(|l| 0.5 * this.length[l] + SAMPLE_DISTANCE);
        let (centre, aside) = (lanes(|l| 0.5 * along[l]), lanes(|l| 0.5 * across[l].abs() + SAMPLE_DISTANCE));
        let places = [
            (lanes(|l| -beyond[l]), [0.0; LANES], first),
            (beyond, [0.0; LANES], second),
            (centre, lanes(|l| 0.5 * across[l] + aside[l]), apex),
            (centre, lanes(|l| 0.5 * across[l] - aside[l]), apex),
            (centre, lanes(|l| 0.5 * across[l]), apex),
        ];
        for (index, ((along, across, corner), samples)) in places.iter().zip(&mut this.samples).enumerate() {
            let xs = lanes(|l| middle[0][l] + along[l] * cos[l] - across[l] * sin[l]);
            let cells = flow.at_each(&xs, &lanes(|l| middle[1][l] + along[l] * sin[l] + across[l] * cos[l]));
            for l in 0..LANES {
                let code = if index < SAMPLES - 1 {
                    bend_code(cells[l], corner[2][l])
                } else {
                    period_code(cells[l], measured)
                };
                samples[l] = if cells[l].quality() > 0 { code } else { UNKNOWN };
            }
        }
        this
    }

    /// Each triangle's key and code.
    #[inline(always)]
    pub fn encode(&self) -> ([u32; LANES], [u32; LANES]) {
        let (mut keys, mut codes) = ([0; LANES], [0; LANES]);
        for (level, values) in self.levels.iter().enumerate() {
            for lane in 0..LANES {
                let step = step_of(values[lane]);
                keys[lane] |= key_part(level, step >> 2);
                codes[lane] |= (step as u32 & 3) << (2 * level);
            }
        }
        for (sample, values) in self.samples.iter().enumerate() {
            for lane in 0..LANES {
                codes[lane] |= (values[lane] as u32) << (2 * LEVELS + 4 * sample);
            }
        }
        (keys, codes)
    }
}

#[inline(always)]
pub fn step_of(value: f32) -> i32 {
    math::round_to_int(value - 0.499)
}

/// The bits of a key that name a level's bin. The bins of an angle go round.
#[inline(always)]
pub fn key_part(level: usize, bin: i32) -> u32 {
    let round = match level {
        0..3 => 0,
        3 => AXIS_BINS as i32,
        _ => TURN_BINS as i32,
    };
    let bin = if bin < 0 { bin + round } else { bin };
    (bin as u32 & 31) << (5 * level)
}

/// How the flow has turned from a corner's direction, in codes that strangers use about equally.
#[inline(always)]
fn bend_code(cell: Cell, direction: f32) -> i32 {
    let bend = 0.5 * math::wrap(2.0 * (cell.normal() - direction) - PI);
    let share = bend / (bend.abs() + TYPICAL_BEND) * (1.0 + TYPICAL_BEND / (0.5 * PI));
    math::round_to_int(7.0 + 7.4 * share)
}

#[inline(always)]
fn period_code(cell: Cell, measured: bool) -> i32 {
    if measured { i32::from(cell.period_code()).min(UNKNOWN - 1) } else { UNKNOWN }
}
