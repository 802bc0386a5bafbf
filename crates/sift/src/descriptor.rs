//! Histograms of the gradients in 4 x 4 cells that turn with the keypoint (Lowe, section 6).
//!
//! Each pixel is shared among two rows, two columns and two directions. Instead of eight scattered sums, it makes one
//! sum of an eight-lane vector, in the slot of the first of those bins. The slots are shared out once, at the end.

use std::f32::consts::TAU;

use ridgetree_simd::{
    LANES,
    fearless_simd::{f32x8, prelude::*},
    math, with_simd,
};
use ridgetree_template::Descriptor;

use crate::{patch::Patch, peaks::Peak, pyramid::Octave};

const CELLS: usize = 4;
const DIRECTIONS: usize = 8;

/// Cells of at least this many scales are sampled on every second row. The blur leaves nothing finer than that.
const WIDE_CELL: f32 = 6.0;

/// Pixels count up to half a cell outside the grid, so they fall between five pairs of cells.
const GAPS: usize = CELLS + 1;

/// From the keypoint to the last pixel that counts, in cells.
const HALF_SIDE: f32 = GAPS as f32 / 2.0;

/// The window's exponent for each squared cell of distance. Its standard deviation is half of the grid.
const FALLOFF: f32 = -2.0 / (CELLS * CELLS) as f32;

/// No bin may hold more of the unit vector, so that a few strong edges do not decide a distance.
const MAX_SHARE: f32 = 0.2;

/// The stored vector's length, which puts the largest values near 255.
const LENGTH: f32 = 512.0;

/// A byte indexes the slots, with no bounds check.
const SLOTS: usize = 256;

/// Sixteen pixels' slots and weights, and how far each lies towards the next row, column and direction.
#[derive(Clone, Default)]
struct Shares {
    slot: [u8; LANES],
    weight: [f32; LANES],
    towards: [[f32; LANES]; 3],
}

/// Room that is used again for each keypoint.
pub struct Describer {
    cell_side: f32,
    shares: Vec<Shares>,
}

impl Describer {
    /// Takes a cell's side, in scales.
    pub fn new(cell_side: f32) -> Self {
        Self { cell_side, shares: Vec::new() }
    }

    /// The descriptor of a peak that is turned by `radians`.
    pub fn describe(&mut self, octave: &Octave, peak: &Peak, radians: f32, patch: &mut Patch) -> Descriptor {
        let (sin, cos) = math::sin_cos(radians);
        let (cell, row_step) = (self.cell_side * peak.scale, if self.cell_side >= WIDE_CELL { 2 } else { 1 });
        let half = HALF_SIDE * cell;
        let (over_sin, over_cos) = (reciprocal(sin), reciprocal(cos));
        let (reach_along, reach_across) = (half * over_cos.abs(), half * over_sin.abs());
        with_simd!(simd => {
            // A row crosses the turned square where it is between both pairs of its sides.
            patch.gather(simd, octave, peak, half * (sin.abs() + cos.abs()), row_step, #[inline(always)] |y| {
                let (along, across) = (-y * sin * over_cos, y * cos * over_sin);
                [
                    math::max(along - reach_along, across - reach_across),
                    math::min(along + reach_along, across + reach_across),
                ]
            });
            self.share(patch, radians, sin / cell, cos / cell);
            normalise(spread(&self.accumulate(simd)))
        })
    }

    #[inline(always)]
    fn share(&mut self, patch: &Patch, radians: f32, sin: f32, cos: f32) {
        let [xs, ys, slopes_x, slopes_y] = patch.lists();
        self.shares.resize(xs.len(), Shares::default());
        for ((((out, x), y), dx), dy) in self.shares.iter_mut().zip(xs).zip(ys).zip(slopes_x).zip(slopes_y) {
            let (mut shares, mut slots) = (Shares::default(), [0; LANES]);
            for lane in 0..LANES {
                let (x, y, dx, dy) = (x[lane], y[lane], dx[lane], dy[lane]);
                let (along, across) = (x * cos + y * sin, y * cos - x * sin);
                let (row, to_row) = split(across + HALF_SIDE);
                let (column, to_column) = split(along + HALF_SIDE);
                let (direction, to_direction) = split((math::atan2(dy, dx) - radians) * (DIRECTIONS as f32 / TAU));
                let window = window(along * along + across * across);
                let gap = row * GAPS as i32 + column;
                let inside = math::max(along.abs(), across.abs()) < HALF_SIDE - 1e-3;
                slots[lane] = gap * DIRECTIONS as i32 + (direction & (DIRECTIONS as i32 - 1));
                shares.weight[lane] = if inside { (dx * dx + dy * dy).sqrt() * window } else { 0.0 };
                shares.towards[0][lane] = to_row;
                shares.towards[1][lane] = to_column;
                shares.towards[2][lane] = to_direction;
            }
            for (byte, slot) in shares.slot.iter_mut().zip(slots) {
                *byte = slot as u8;
            }
            *out = shares;
        }
    }

    /// Lane 4r + 2c + d of a slot sums what goes r rows, c columns and d directions on.
    #[inline(always)]
    fn accumulate<S: Simd>(&self, simd: S) -> [[f32; 8]; SLOTS] {
        let stay = [
            f32x8::load_array(simd, [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]),
            f32x8::load_array(simd, [1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]),
            f32x8::load_array(simd, [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0]),
        ];
        let mut slots = [f32x8::splat(simd, 0.0); SLOTS];
        for Shares { slot, weight, towards } in &self.shares {
            for (half, slot) in slot.as_chunks().0.iter().enumerate() {
                // With the slots in a register, no load waits to learn the address of the store before it.
                let packed = u64::from_le_bytes(*slot);
                // Out of order, because neighbouring pixels mostly share a slot and would wait for each other.
                for byte in [0, 4, 2, 6, 1, 5, 3, 7] {
                    let lane = 8 * half + byte;
                    let (row, column, direction) = (towards[0][lane], towards[1][lane], towards[2][lane]);
                    let signed = (stay[0] - row) * (stay[1] - column) * ((stay[2] - direction) * weight[lane]);
                    slots[usize::from((packed >> (8 * byte)) as u8)] += signed;
                }
            }
        }
        // Each lane's terms all have one sign.
        let mut sums = [[0.0; 8]; SLOTS];
        for (sum, slot) in sums.iter_mut().zip(&slots) {
            *sum = slot.abs().to_array();
        }
        sums
    }
}

/// The Gaussian window within 0.05%, as far as the square's corners: a short series, to the fourth power.
#[inline(always)]
fn window(squared_cells: f32) -> f32 {
    let t = squared_cells * (FALLOFF / 4.0);
    let root = 1.0 + t * (1.0 + t * (0.5 + t * 0.152));
    (root * root) * (root * root)
}

/// 1 / x, kept finite.
fn reciprocal(x: f32) -> f32 {
    1.0 / x.abs().max(1e-4).copysign(x)
}

/// The whole number below, and the rest.
#[inline(always)]
fn split(x: f32) -> (i32, f32) {
    (math::round_to_int(x - 0.5), x - math::round(x - 0.5))
}

#[inline(always)]
fn spread(slots: &[[f32; 8]; SLOTS]) -> [f32; size_of::<Descriptor>()] {
    let mut bins = [0.0; size_of::<Descriptor>()];
    for (cell, directions) in bins.as_chunks_mut::<DIRECTIONS>().0.iter_mut().enumerate() {
        for (rows_on, columns_on) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let gap = (cell / CELLS + 1 - rows_on) * GAPS + cell % CELLS + 1 - columns_on;
            let (slots, lane) = (&slots[gap * DIRECTIONS..][..DIRECTIONS], 4 * rows_on + 2 * columns_on);
            for (direction, bin) in directions.iter_mut().enumerate() {
                *bin += slots[direction][lane] + slots[(direction + DIRECTIONS - 1) % DIRECTIONS][lane + 1];
            }
        }
    }
    bins
}

#[inline(always)]
fn normalise(mut bins: [f32; size_of::<Descriptor>()]) -> Descriptor {
    let most = MAX_SHARE * length(&bins);
    for bin in &mut bins {
        *bin = math::min(*bin, most);
    }
    let gain = LENGTH / math::max(length(&bins), f32::EPSILON);
    let mut descriptor = [0; size_of::<Descriptor>()];
    for (byte, bin) in descriptor.iter_mut().zip(bins) {
        *byte = math::round_to_int(math::min(bin * gain, 255.0)) as u8;
    }
    descriptor
}

#[inline(always)]
fn length(bins: &[f32]) -> f32 {
    let mut squares = [0.0; LANES];
    for chunk in bins.as_chunks::<LANES>().0 {
        for (square, bin) in squares.iter_mut().zip(chunk) {
            *square += bin * bin;
        }
    }
    ridgetree_simd::sum(squares).sqrt()
}
