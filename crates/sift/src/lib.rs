//! SIFT keypoints (Lowe, 2004), in full or reduced as Shuai, Zhang and Hao (2008) reduce them for fingerprints.
//!
//! The picture is blurred into a pyramid. Peaks of the differences between its levels become keypoints, each with one
//! or more orientations and a descriptor for each. Peaks are ranked by contrast before any is described, so a reduced
//! set costs only its own descriptors.
//!
//! [`detect`] takes any picture. [`extract`] and [`keypoints`] take a fingerprint, and search its enhanced picture.

mod blur;
mod descriptor;
mod orientation;
mod patch;
mod peaks;
mod print;
mod pyramid;

use ridgetree_extract::ExtractError;
use ridgetree_template::{Keypoint, KeypointRecipe};

pub use crate::print::{extract, keypoints, picture};
use crate::{descriptor::Describer, patch::Patch};

/// The most pixels searched, which take about 500 MB once doubled. A rolled print has 600,000.
pub const MAX_PIXELS: usize = 4 << 20;

/// Why keypoints cannot be found.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SiftError {
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[error("the image is {width} x {height} pixels at 500 dpi, over SIFT's limit of {MAX_PIXELS} in all")]
    TooLarge { width: usize, height: usize },
    #[error("{width} x {height} pixels were stated but {found} were given")]
    WrongLength { width: usize, height: usize, found: usize },
}

/// A grey picture.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// Pixels in a row.
    pub width: usize,
    /// Pixels in a column.
    pub height: usize,
    /// The rows from the top, with 0 for black.
    pub pixels: &'a [u8],
}

/// Which keypoints are looked for. The default is Lowe's full set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// Whether the picture is first doubled, which adds the scales under 1.8 pixels at four times the cost.
    pub doubled: bool,
    /// The largest scale kept, in pixels.
    pub max_scale: f32,
    /// The most keypoints kept: those of the highest contrast.
    pub max_count: usize,
    /// The side of a descriptor's cell, in scales, within [`KeypointRecipe::CELL_SIDES`].
    pub cell_side: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            doubled: true,
            max_scale: f32::INFINITY,
            max_count: usize::MAX,
            cell_side: KeypointRecipe::LOWES_CELL_SIDE,
        }
    }
}

/// The keypoints of any picture at the positions that `keep` accepts, highest contrast first.
pub fn detect(picture: Picture, limits: Limits, keep: impl Fn([f32; 2]) -> bool) -> Result<Vec<Keypoint>, SiftError> {
    let Picture { width, height, pixels } = picture;
    if width.saturating_mul(height) > MAX_PIXELS {
        return Err(SiftError::TooLarge { width, height });
    } else if pixels.len() != width * height {
        return Err(SiftError::WrongLength { width, height, found: pixels.len() });
    }
    let octaves = pyramid::build(picture, limits.doubled, limits.max_scale);
    let mut peaks: Vec<_> =
        octaves.iter().flat_map(|octave| peaks::find(octave).into_iter().map(move |peak| (octave, peak))).collect();
    peaks.retain(|(octave, peak)| peak.scale * octave.step <= limits.max_scale && keep(octave.place(peak.position)));
    // Left in the order found, neighbours share cache lines. Ranking first pays only when it spares descriptors.
    let ranked = peaks.len().saturating_mul(2) > limits.max_count;
    if ranked {
        peaks.sort_by(|a, b| b.1.contrast.total_cmp(&a.1.contrast));
    }

    let cell_side = limits.cell_side.clamp(*KeypointRecipe::CELL_SIDES.start(), *KeypointRecipe::CELL_SIDES.end());
    let (mut patch, mut describer, mut keypoints) = (Patch::default(), Describer::new(cell_side.into()), Vec::new());
    for (octave, peak) in peaks {
        if ranked && keypoints.len() >= limits.max_count {
            break;
        }
        let (position, scale) = (octave.place(peak.position), peak.scale * octave.step);
        for radians in orientation::dominant(octave, &peak, &mut patch) {
            let descriptor = describer.describe(octave, &peak, radians, &mut patch);
            keypoints.push(Keypoint::new(position, scale, radians, peak.contrast, descriptor));
        }
    }
    keypoints.sort_by_cached_key(|keypoint| std::cmp::Reverse(keypoint.contrast().to_bits()));
    keypoints.truncate(limits.max_count);
    Ok(keypoints)
}
