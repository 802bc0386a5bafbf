//! Where the finger is, and how clear its ridges are. These planes are at half size.

use ridgetree_simd::math;

use crate::{
    contrast::Normalised,
    gabor::Response,
    morphology::Shape,
    plane::{Plane, combine, flag},
    smooth::Edge,
};

/// The finger is where the filter explains at least this share of the texture.
const MIN_CLARITY: f32 = 0.09;

/// And where the contrast is at least this share of the least that counts as texture.
const EDGE_CONTRAST: f32 = 0.8;

/// Added to the texture's energy, so that next to none is not clear however well it is explained.
const NOISE_ENERGY: f32 = 0.03;

/// Energies are measured over about one ridge period, and clarity is then smoothed within the finger.
const ENERGY_SIGMA: f32 = 1.45;
const CLARITY_SIGMA: f32 = 2.0;

/// A patch under this share of the largest one is dirt or another finger's edge.
const MIN_PATCH_SHARE: f32 = 0.25;

/// A hole under this many half-size pixels, two ridge cells, is a core or a scar and belongs to the finger.
const MAX_HOLE: usize = 38;

/// Ridges are bold at this many times the least contrast: over a third of the strongest.
const BOLD_CONTRAST: f32 = 2.4;

/// So many bold pixels, a square of 8 mm, identify by themselves.
const AMPLE_BOLD: f32 = 1600.0;

/// Faint ridges are then kept where this share of the pixels within about this many are bold.
const BOLD_SHARE: f32 = 0.05;
const BOLD_SIGMA: f32 = 3.5;

pub struct Mask {
    /// Working pixels to the nearest point outside the finger.
    depth: Plane,
    /// The share of the texture that the ridge filter explains.
    clarity: Plane,
}

impl Mask {
    /// Gives `None` where no part of the picture is ridges.
    pub fn find(print: &Normalised, response: &Response) -> Option<Self> {
        let energy = |plane: Plane| plane.halved().blur(ENERGY_SIGMA, Edge::Zero);
        let explained = energy(combine([&response.re, &response.im], |[re, im]| 2.0 * (re * re + im * im)));
        let total = energy(print.ink.map(|ink| ink * ink));
        let textured = print.textured.sampled(2);
        let clarity = combine([&explained, &total, &textured], |[explained, total, textured]| {
            textured * math::min(explained / (total + NOISE_ENERGY), 1.0)
        });
        let ridged =
            combine([&clarity.blur(1.25, Edge::Zero), &print.contrast, &textured], |[clarity, contrast, textured]| {
                textured * flag(clarity > MIN_CLARITY && contrast > EDGE_CONTRAST)
            });

        let mut inside = without_ghosts(ridged, &print.contrast).closed(Shape::Square).opened(Shape::Square);
        let patches = regions(&inside, 1.0);
        let largest = patches.iter().map(Vec::len).max()?;
        for &pixel in patches.iter().filter(|patch| (patch.len() as f32) < MIN_PATCH_SHARE * largest as f32).flatten() {
            inside.values[pixel] = 0.0;
        }
        for &pixel in regions(&inside, 0.0).iter().filter(|hole| hole.len() < MAX_HOLE).flatten() {
            inside.values[pixel] = 1.0;
        }

        let within = combine([&clarity, &inside], |[clarity, inside]| clarity * inside).blur(CLARITY_SIGMA, Edge::Zero);
        let clarity =
            combine([&within, &inside.blur(CLARITY_SIGMA, Edge::Zero)], |[sum, weight]| sum / (weight + 1e-6));
        Some(Self { depth: depth(&inside), clarity })
    }

    /// At a point given in working pixels.
    pub fn depth(&self, x: f32, y: f32) -> f32 {
        self.depth.between(0.5 * x, 0.5 * y)
    }

    /// At a point given in working pixels. It fades out over the last `fade` pixels of the finger.
    pub fn clarity(&self, x: f32, y: f32, fade: f32) -> f32 {
        self.clarity.between(0.5 * x, 0.5 * y) * (self.depth(x, y) / fade).min(1.0)
    }

    pub fn fine_depth(&self, like: &Plane) -> Plane {
        self.depth.doubled(like)
    }
}

/// Where enough ridges are bold, faint ones far from them may be what another finger left on the glass.
fn without_ghosts(ridged: Plane, contrast: &Plane) -> Plane {
    let bold = combine([&ridged, contrast], |[ridged, contrast]| ridged * flag(contrast > BOLD_CONTRAST));
    if bold.values.iter().sum::<f32>() < AMPLE_BOLD {
        return ridged;
    }
    combine([&ridged, &bold.blur(BOLD_SIGMA, Edge::Zero)], |[ridged, bold]| ridged * flag(bold > BOLD_SHARE))
}

/// The connected patches of pixels that hold `value`.
fn regions(plane: &Plane, value: f32) -> Vec<Vec<usize>> {
    let width = plane.width;
    let mut open: Vec<bool> = plane.values.iter().map(|&pixel| pixel == value).collect();
    let (mut regions, mut seeds) = (Vec::new(), Vec::new());
    let mut start = 0;
    while let Some(skipped) = open[start..].iter().position(|&open| open) {
        start += skipped;
        let mut region = Vec::new();
        seeds.push(start);
        // A whole run of a row at a time, seeding each run that touches it above and below.
        while let Some(seed) = seeds.pop() {
            if !open[seed] {
                continue;
            }
            let row = seed - seed % width;
            let left = seed - open[row..seed].iter().rev().take_while(|&&open| open).count();
            let right = seed + open[seed..row + width].iter().take_while(|&&open| open).count();
            open[left..right].fill(false);
            region.extend(left..right);
            for first in
                [left.checked_sub(width), Some(left + width).filter(|&at| at < open.len())].into_iter().flatten()
            {
                let mut at = first;
                for run in open[first..first + right - left].chunk_by(|a, b| a == b) {
                    seeds.extend(run[0].then_some(at));
                    at += run.len();
                }
            }
        }
        regions.push(region);
    }
    regions
}

/// The chamfer distance to the outside, in working pixels; the picture's edge counts as outside.
fn depth(inside: &Plane) -> Plane {
    const STRAIGHT: f32 = 2.0;
    const DIAGONAL: f32 = 2.8;
    let stride = inside.width + 2;
    let mut plane = Plane::filled(stride, inside.height + 2, 0.0);
    for y in 0..inside.height {
        plane.row_mut(y + 1)[1..].iter_mut().zip(inside.row(y)).for_each(|(depth, inside)| *depth = inside * 1e4);
    }
    // Down and to the right, then the same on the plane turned upside down.
    for _ in 0..2 {
        for y in 1..=inside.height {
            let (above, row) = plane.values[(y - 1) * stride..].split_at_mut(stride);
            for (depth, above) in row[1..].iter_mut().zip(above.windows(3)) {
                *depth = math::min(*depth, math::min(above[1] + STRAIGHT, math::min(above[0], above[2]) + DIAGONAL));
            }
            for x in 1..stride {
                row[x] = math::min(row[x], row[x - 1] + STRAIGHT);
            }
        }
        plane.values.reverse();
    }
    // The outline runs halfway between the last pixel inside and the first outside.
    plane.crop([1, 1], inside.width, inside.height).map(|depth| math::max(depth - 0.5, 0.0))
}
