//! A rectangle of floats, and the pixel-by-pixel operations on it.

use ridgetree_simd::vectorized;

#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn filled(width: usize, height: usize, value: f32) -> Self {
        Self { width, height, values: vec![value; width * height] }
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[y * self.width..][..self.width]
    }

    /// The value at a pixel, or at the nearest one for a point past the far edges.
    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y.min(self.height - 1) * self.width + x.min(self.width - 1)]
    }

    /// The value between pixels, by linear interpolation.
    pub fn between(&self, x: f32, y: f32) -> f32 {
        let (left, top) = (x as usize, y as usize);
        let (fx, fy) = (x.max(0.0) - left as f32, y.max(0.0) - top as f32);
        let along = |y| self.at(left, y) * (1.0 - fx) + self.at(left + 1, y) * fx;
        along(top) * (1.0 - fy) + along(top + 1) * fy
    }

    pub fn map(&self, pixel: impl Fn(f32) -> f32) -> Self {
        combine([self], |[value]| pixel(value))
    }

    pub fn crop(&self, [left, top]: [usize; 2], width: usize, height: usize) -> Self {
        let mut values = Vec::with_capacity(width * height);
        (top..top + height).for_each(|y| values.extend_from_slice(&self.row(y)[left..left + width]));
        Self { width, height, values }
    }

    /// A copy that is larger by `margin` on every side, where the edge pixels repeat.
    pub fn extended(&self, margin: usize) -> Self {
        let (width, height) = (self.width + 2 * margin, self.height + 2 * margin);
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            let row = self.row(y.saturating_sub(margin).min(self.height - 1));
            values.resize(values.len() + margin, row[0]);
            values.extend_from_slice(row);
            values.resize(values.len() + margin, row[self.width - 1]);
        }
        Self { width, height, values }
    }

    /// Every `step`th pixel of every `step`th row.
    pub fn sampled(&self, step: usize) -> Self {
        let (width, height) = (self.width.div_ceil(step), self.height.div_ceil(step));
        let mut values = Vec::with_capacity(width * height);
        (0..height).for_each(|y| values.extend(self.row(y * step).iter().step_by(step)));
        Self { width, height, values }
    }
}

/// Computes each pixel from the same pixel of planes of one size.
#[inline(always)]
pub fn combine<const N: usize>(planes: [&Plane; N], pixel: impl Fn([f32; N]) -> f32) -> Plane {
    let mut out = Plane::filled(planes[0].width, planes[0].height, 0.0);
    vectorized! { combine_into(&mut out.values, planes.map(|plane| &plane.values[..]), &pixel) };
    out
}

/// The loop of [`combine`], for a caller that is already vectorised.
#[inline(always)]
pub fn combine_into<const N: usize>(out: &mut [f32], mut inputs: [&[f32]; N], pixel: impl Fn([f32; N]) -> f32) {
    for input in &mut inputs {
        *input = &input[..out.len()];
    }
    for index in 0..out.len() {
        let mut values = [0.0; N];
        for which in 0..N {
            values[which] = inputs[which][index];
        }
        out[index] = pixel(values);
    }
}

/// A yes or no as a pixel.
#[inline(always)]
pub fn flag(yes: bool) -> f32 {
    if yes { 1.0 } else { 0.0 }
}

/// The value that `share` of the values lie under; 0 when there are none.
pub fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by(((count - 1) as f32 * share) as usize, f32::total_cmp).1,
    }
}
