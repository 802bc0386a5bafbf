//! The scale space: octaves of ever more blurred copies of the picture (Lowe, section 3).

use ridgetree_simd::{LANES, vectorized};

use crate::{
    Picture,
    blur::{BLOCK, blur},
};

/// Scales searched in each octave.
pub const LAYERS: usize = 3;

/// A layer's peaks are compared with the differences above and below it, which takes three more blurs.
pub const LEVELS: usize = LAYERS + 3;

/// The blur of an octave's first level, in its own pixels.
const BASE_SIGMA: f32 = 1.6;

/// The blur that a picture is taken to come with.
const PICTURE_SIGMA: f32 = 0.5;

/// A smaller octave has no pixel that is far enough from its edges.
const MIN_SIDE: usize = 2 * crate::peaks::MARGIN + 1;

/// The blur at a level, or between two, in the octave's pixels.
pub fn sigma(level: f32) -> f32 {
    BASE_SIGMA * (level / LAYERS as f32).exp2()
}

/// The picture at one size and [`LEVELS`] blurs, with black at 0 and white at 1.
pub struct Octave {
    pub width: usize,
    pub height: usize,
    /// Floats from one row to the next.
    pub stride: usize,
    /// The picture's pixels in one of this octave's.
    pub step: f32,
    /// Where this octave's first pixel lies in the picture, on both axes.
    origin: f32,
    /// All levels, from the first float that starts a cache line.
    storage: Vec<f32>,
    start: usize,
}

impl Octave {
    fn blank(width: usize, height: usize, step: f32, origin: f32) -> Self {
        let stride = width.next_multiple_of(BLOCK);
        let storage = vec![0.0; LEVELS * stride * height + 2 * LANES];
        let start = storage.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES);
        Self { width, height, stride, step, origin, storage, start }
    }

    /// A level's rows, and whatever follows them, so that a vector may be read from any pixel.
    #[inline(always)]
    pub fn level(&self, level: usize) -> &[f32] {
        &self.storage[self.start + level * self.stride * self.height..]
    }

    /// The picture's coordinates of a point of this octave.
    pub fn place(&self, position: [f32; 2]) -> [f32; 2] {
        position.map(|pixels| pixels * self.step + self.origin)
    }

    fn levels_mut(&mut self) -> [&mut [f32]; LEVELS] {
        let mut levels = self.storage[self.start..].chunks_exact_mut(self.stride * self.height);
        std::array::from_fn(|_| levels.next().expect("the storage holds every level"))
    }

    fn first(picture: Picture, doubled: bool) -> Self {
        let zoom = if doubled { 2 } else { 1 };
        let step = 1.0 / zoom as f32;
        let mut octave = Self::blank(picture.width * zoom, picture.height * zoom, step, 0.5 * (step - 1.0));
        let (size, stride) = ([octave.width, octave.height], octave.stride);
        let [base, sharp, ..] = octave.levels_mut();
        if doubled {
            double(picture, sharp, stride)
        } else {
            copy(picture, sharp, stride)
        }
        blur(sharp, base, size, stride, (BASE_SIGMA.powi(2) - (PICTURE_SIGMA / step).powi(2)).sqrt());
        octave.blurred()
    }

    /// Every second pixel of the level with twice the first's blur.
    fn next(&self) -> Self {
        let mut octave = Self::blank(self.width / 2, self.height / 2, self.step * 2.0, self.origin);
        let (width, stride) = (octave.width, octave.stride);
        let [base, ..] = octave.levels_mut();
        vectorized! {
            for (row, source) in base.chunks_exact_mut(stride).zip(self.level(LAYERS).chunks_exact(2 * self.stride)) {
                for (pixel, pair) in row[..width].iter_mut().zip(source.as_chunks::<2>().0) {
                    *pixel = pair[0];
                }
            }
        }
        octave.blurred()
    }

    fn blurred(mut self) -> Self {
        let (size, stride) = ([self.width, self.height], self.stride);
        let [mut previous, rest @ ..] = self.levels_mut();
        for (below, level) in rest.into_iter().enumerate() {
            let added = (sigma(below as f32 + 1.0).powi(2) - sigma(below as f32).powi(2)).sqrt();
            blur(previous, level, size, stride, added);
            previous = level;
        }
        self
    }
}

/// The octaves that can hold a keypoint of at most `max_scale` pixels.
pub fn build(picture: Picture, doubled: bool, max_scale: f32) -> Vec<Octave> {
    let first = (picture.width.min(picture.height) >= MIN_SIDE).then(|| Octave::first(picture, doubled));
    let next = |octave: &Octave| {
        let wanted = octave.width.min(octave.height) / 2 >= MIN_SIDE && sigma(0.5) * octave.step * 2.0 <= max_scale;
        wanted.then(|| octave.next())
    };
    std::iter::successors(first, next).collect()
}

fn copy(picture: Picture, target: &mut [f32], stride: usize) {
    vectorized! {
        for (row, source) in target.chunks_exact_mut(stride).zip(picture.pixels.chunks_exact(picture.width)) {
            for (pixel, &grey) in row.iter_mut().zip(source) {
                *pixel = f32::from(grey) * (1.0 / 255.0);
            }
        }
    }
}

/// Linear interpolation at quarter pixels, which blurs every new pixel alike.
fn double(picture: Picture, target: &mut [f32], stride: usize) {
    let Picture { width, height, pixels } = picture;
    let mut line = vec![0.0; width + 2];
    vectorized! {
        for (y, row) in target.chunks_exact_mut(stride).enumerate() {
            let other = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(height - 1) };
            let (near, far) = (&pixels[y / 2 * width..][..width], &pixels[other * width..][..width]);
            for ((value, &near), &far) in line[1..].iter_mut().zip(near).zip(far) {
                *value = (3.0 * f32::from(near) + f32::from(far)) * (1.0 / (16.0 * 255.0));
            }
            (line[0], line[width + 1]) = (line[1], line[width]);
            for (pair, around) in row.as_chunks_mut::<2>().0.iter_mut().zip(line.windows(3)) {
                *pair = [3.0 * around[1] + around[0], 3.0 * around[1] + around[2]];
            }
        }
    }
}
