//! The keypoints of a fingerprint, found in its enhanced picture.

use ridgetree_extract::Enhanced;
use ridgetree_simd::{math, vectorized};
use ridgetree_template::{Image, KeypointRecipe, KeypointSource, Keypoints, Template};

use crate::{Limits, Picture, SiftError, detect};

const MID_GREY: f32 = 127.5;

/// The weights of the filters' output and of the grey image. The first alone is too smooth to have keypoints, and the
/// second alone too noisy for two impressions to share a hash.
const BLEND: [f32; 2] = [3.0, 0.6];

/// The background fades in over this many pixels, so that the outline draws no edge of its own.
const FADE: f32 = 4.0;

/// The template of an image, with keypoints.
pub fn extract(image: &Image, recipe: &KeypointRecipe) -> Result<Template, SiftError> {
    let (mut template, enhanced) = ridgetree_extract::enhance(image)?;
    template.set_keypoints(&keypoints(&enhanced, recipe)?);
    Ok(template)
}

/// The keypoints that a recipe makes of an enhanced print.
pub fn keypoints(print: &Enhanced, recipe: &KeypointRecipe) -> Result<Keypoints, SiftError> {
    let Enhanced { width, height, ref depth, .. } = *print;
    let limits = Limits {
        doubled: recipe.doubled,
        max_scale: recipe.max_scale.unwrap_or(f32::INFINITY),
        max_count: recipe.max_count.map_or(Keypoints::MAX_COUNT, usize::from),
        cell_side: recipe.cell_side,
    };
    let inside = |position: [f32; 2]| {
        let [x, y] = position.map(|pixels| (pixels + 0.5) as usize);
        depth.get(y * width + x).is_some_and(|&depth| depth > f32::from(recipe.border))
    };
    let points = detect(Picture { width, height, pixels: &picture(print, recipe.source) }, limits, inside)?;
    Ok(Keypoints { recipe: *recipe, points })
}

/// The picture that keypoints are found in, as rows from the top: dark ridges, on mid-grey outside the finger.
pub fn picture(print: &Enhanced, source: KeypointSource) -> Vec<u8> {
    let [of_filtered, of_grey] = match source {
        KeypointSource::Grey => [0.0, 1.0],
        KeypointSource::Blended => BLEND,
        KeypointSource::Binary => [f32::MAX, 0.0],
    };
    let mut pixels = vec![0; print.depth.len()];
    vectorized! {
        let inks = print.filtered.iter().zip(&print.normalised);
        for ((pixel, (filtered, grey)), &depth) in pixels.iter_mut().zip(inks).zip(&print.depth) {
            let ink = filtered * of_filtered + grey * of_grey;
            let ink = math::clamp(ink, -1.0, 1.0) * math::clamp(depth / FADE, 0.0, 1.0);
            *pixel = math::round_to_int(MID_GREY - MID_GREY * ink) as u8;
        }
    }
    pixels
}
