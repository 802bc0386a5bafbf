//! Evens out brightness and contrast, and cuts the picture down to where there is texture.

use ridgetree_simd::math;

use crate::{
    cells,
    morphology::Shape,
    plane::{Plane, combine, flag, quantile},
    smooth::Edge,
};

/// Anything coarser than this is shading and not ridges.
const SHADING_SIGMA: f32 = 1.8;

/// Contrast is measured over about one ridge period. In half-size pixels.
const CONTRAST_SIGMA: f32 = 1.2;

/// Texture needs this share of the strongest contrast in the picture, which leaves out sensor noise and ghost prints.
const TEXTURE_SHARE: f32 = 0.15;

/// And at least one grey level of it.
const MIN_CONTRAST: f32 = 1.0;

/// Contrast under this share of the strongest is not lifted in full, or noise would be.
const FLOOR_SHARE: f32 = 0.08;

/// Ink of the local contrast goes into [`squash`] with this size.
const GAIN: f32 = 0.8;

pub struct Normalised {
    /// The working pixel of the whole picture at which these planes start.
    pub origin: [usize; 2],
    /// Between -1 and 1, positive on ridges.
    pub ink: Plane,
    /// 1 where ridges are worth looking for, small gaps included.
    pub textured: Plane,
    /// At half size: the contrast, where 1 is the least that counts as texture.
    pub contrast: Plane,
}

/// Gives `None` for a picture with no texture.
pub fn normalise(darkness: &Plane) -> Option<Normalised> {
    // Closing and opening both follow a step, such as the sensor's edge, and pass on either side of the ridges.
    let (closed, opened) = (darkness.closed(Shape::Octagon), darkness.opened(Shape::Octagon));
    let level = combine([darkness, &closed, &opened], |[value, closed, opened]| value - 0.5 * (closed + opened));
    let band = combine([&level, &level.blur(SHADING_SIGMA, Edge::Repeat)], |[value, shading]| value - shading);
    let contrast = band.map(|value| value * value).halved().blur(CONTRAST_SIGMA, Edge::Repeat).map(f32::sqrt);

    let strong = strong_contrast(&contrast);
    let least = (TEXTURE_SHARE * strong).max(MIN_CONTRAST);
    let textured = contrast.map(|contrast| flag(contrast > least)).closed(Shape::Square);
    let (origin, [width, height]) = bounds(&textured)?;

    let half = |plane: &Plane| plane.crop(origin, width, height);
    let origin = origin.map(|at| 2 * at);
    let band = band.crop(origin, (2 * width).min(band.width - origin[0]), (2 * height).min(band.height - origin[1]));
    let contrast = half(&contrast);
    let floor = FLOOR_SHARE * strong + 0.3;
    let ink = combine([&band, &contrast.doubled(&band)], |[value, contrast]| squash(GAIN * value / (contrast + floor)));
    let textured = half(&textured).doubled(&band).map(|share| flag(share >= 0.5));
    Some(Normalised { origin, ink, textured, contrast: contrast.map(|contrast| contrast / least) })
}

/// The contrast of the clearer ridges: the top twentieth of the picture, or of a fingertip's area in a larger one.
fn strong_contrast(contrast: &Plane) -> f32 {
    const MOST_SAMPLES: f32 = 4_800.0;
    let samples = contrast.sampled(2).values;
    let share = 0.05 * (MOST_SAMPLES / samples.len() as f32).min(1.0);
    quantile(samples, 1.0 - share)
}

/// The origin and size of the half-size box around the texture, starting on a ridge cell.
fn bounds(textured: &Plane) -> Option<([usize; 2], [usize; 2])> {
    const MARGIN: usize = 2;
    let (mut first, mut last) = ([usize::MAX; 2], [0; 2]);
    for y in 0..textured.height {
        let row = textured.row(y);
        if let Some((left, right)) = row.iter().position(|&on| on > 0.0).zip(row.iter().rposition(|&on| on > 0.0)) {
            (first, last) = ([first[0].min(left), first[1].min(y)], [last[0].max(right), y]);
        }
    }
    (first[0] != usize::MAX).then(|| {
        let (step, sides) = (cells::STEP / 2, [textured.width, textured.height]);
        let origin = first.map(|at| at.saturating_sub(MARGIN) / step * step);
        (origin, [0, 1].map(|axis| (last[axis] + 1 + MARGIN).min(sides[axis]) - origin[axis]))
    })
}

/// Close to tanh: keeps a scratch or a letter from outweighing the ridges around it.
#[inline(always)]
fn squash(value: f32) -> f32 {
    let x = math::clamp(value, -3.0, 3.0);
    x * (27.0 + x * x) / (27.0 + 9.0 * x * x)
}
