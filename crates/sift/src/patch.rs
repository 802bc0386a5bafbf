//! The gradients round a peak as flat lists, so that short rows waste no lanes in the work that follows.

use std::ops::RangeInclusive;

use ridgetree_simd::{
    LANES,
    fearless_simd::{f32x16, prelude::*},
    lanes, math,
};

use crate::{peaks::Peak, pyramid::Octave};

/// The pixels of one window, and room that is used again for the next.
#[derive(Default)]
pub struct Patch {
    lists: [Vec<f32>; 4],
    count: usize,
}

impl Patch {
    /// Collects every `row_step`th row within `radius` of the peak. `span` takes a row's offset and gives the offsets
    /// wanted in it.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        octave: &Octave,
        peak: &Peak,
        radius: f32,
        row_step: usize,
        span: impl Fn(f32) -> [f32; 2],
    ) {
        let room = (2.0 * radius + 2.0).powi(2) as usize + LANES;
        for list in &mut self.lists {
            list.resize(list.len().max(room), 0.0);
        }
        let [xs, ys, slopes_x, slopes_y] = self.lists.each_mut().map(|list| &mut list[..room]);
        let (pixels, stride, [centre_x, centre_y]) = (octave.level(peak.level), octave.stride, peak.position);
        let ramp = f32x16::load_array(simd, lanes(|lane| lane as f32));
        let mut count = 0;
        for y in inner_pixels(centre_y, [-radius, radius], octave.height).step_by(row_step) {
            let offset_y = y as f32 - centre_y;
            let [left, right] = span(offset_y);
            let columns = inner_pixels(centre_x, [math::max(left, -radius), math::min(right, radius)], octave.width);
            let (mut x, end) = (*columns.start(), *columns.end() + 1);
            while x < end {
                let around = &pixels[(y - 1) * stride + x..][..2 * stride + LANES];
                let (row, kept) = (&around[stride - 1..][..LANES + 2], count..count + LANES);
                (ramp + (x as i32 as f32 - centre_x)).store_slice(&mut xs[kept.clone()]);
                f32x16::splat(simd, offset_y).store_slice(&mut ys[kept.clone()]);
                (f32x16::from_slice(simd, &row[2..]) - f32x16::from_slice(simd, &row[..LANES]))
                    .store_slice(&mut slopes_x[kept.clone()]);
                (f32x16::from_slice(simd, &around[2 * stride..]) - f32x16::from_slice(simd, &around[..LANES]))
                    .store_slice(&mut slopes_y[kept]);
                count += LANES.min(end - x);
                x += LANES;
            }
        }
        // Whole vectors, filled up with pixels that weigh nothing.
        for list in [xs, ys, slopes_x, slopes_y] {
            list[count..count + LANES].fill(0.0);
        }
        self.count = count.next_multiple_of(LANES);
    }

    /// Each pixel's x and y from the peak, and its gradient's x and y.
    #[inline(always)]
    pub fn lists(&self) -> [&[[f32; LANES]]; 4] {
        self.lists.each_ref().map(|list| list[..self.count].as_chunks().0)
    }
}

/// The pixels between two offsets from `centre` that have a neighbour on both sides.
#[inline(always)]
fn inner_pixels(centre: f32, [from, to]: [f32; 2], length: usize) -> RangeInclusive<usize> {
    let last = (length - 2) as i32 as f32;
    let first = math::round_to_int(math::clamp(centre + from + 0.5, 1.0, last + 1.0));
    first as usize..=math::round_to_int(math::clamp(centre + to - 0.5, 0.0, last)) as usize
}
