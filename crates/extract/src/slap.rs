//! Cuts a picture of several fingers, pressed side by side, into one picture each.
//!
//! A fingertip is a patch of ridges that curve, which the joints below it, handwriting and print do not give. The most
//! marked one is taken, the strip that its finger lies in is struck out, and so on. Lengths in this file are inches.

use ridgetree_simd::{math, vectorized};
use ridgetree_template::{DPI, Finger, Image};

use crate::{
    Analysis, analyse,
    plane::{Plane, combine, flag},
    resample::SCALE,
    resolution::corrected_dpi,
    smooth::Edge,
};

/// The maps have a pixel for every 8 working pixels, which is about two ridges.
const HALVINGS: usize = 3;
const PIXEL: f32 = (1 << HALVINGS) as f32 * SCALE / DPI;

/// A rolled finger is narrower than this, so a print of unknown position that is wider shows several.
const WIDEST_FINGER: f32 = 1.7;

/// A place has ridges where the filter explains this share of the texture.
const MIN_CLARITY: f32 = 0.25;

/// Ridges and their curving are judged over about a quarter of a fingertip.
const TIP_SIGMA: f32 = 0.11;

/// What straight ridges count for, where a whole whorl adds 1. An arch curves little.
const STRAIGHT_WEIGHT: f32 = 0.15;

/// A tip under this share of the most marked one is a joint or a stain.
const MIN_TIP_SHARE: f32 = 0.12;

/// The half-width and half-length of the oval that is cut out for a finger.
const REACH: [f32; 2] = [0.46, 0.62];

/// Two fingers' centres are further apart than this, measured across them; and further than this in any direction.
const MIN_GAP: f32 = 0.33;
const MIN_DISTANCE: f32 = 0.55;

type Point = [f32; 2];

/// The pictures of a slap's fingers, or `None` for a picture in which no several fingers can be told.
///
/// `fingers` are those that the picture is said to show, from its left; with none, up to four are looked for. Unless
/// just that many are found in an upright hand, their positions are left unknown, since a wrong one would hide a match.
pub fn split_slap(image: &Image, fingers: &[Finger]) -> Option<Vec<(Finger, Image)>> {
    let inches = [image.width() as f32 / image.dpi()[0], image.height() as f32 / image.dpi()[1]];
    if fingers.len() == 1 || fingers.is_empty() && inches[0].max(inches[1]) < WIDEST_FINGER {
        return None;
    }
    let analysis = analyse(image).ok()?;
    let maps = Maps::new(&analysis);
    let lean = maps.lean();
    let mut tips = maps.tips(lean, if fingers.is_empty() { 4 } else { fingers.len() });
    tips.sort_by(|a, b| turned(*a, lean)[0].total_cmp(&turned(*b, lean)[0]));
    let span = turned(*tips.last()?, lean)[0] - turned(tips[0], lean)[0];
    if tips.len() < 2 || fingers.is_empty() && span + 2.0 * REACH[0] < WIDEST_FINGER {
        return None;
    }
    // The middle and ring fingers reach further than the other two.
    let is_upright = match tips[..] {
        [a, b, c, d] => turned(b, lean)[1] + turned(c, lean)[1] < turned(a, lean)[1] + turned(d, lean)[1],
        _ => true,
    };
    let named = fingers.iter().copied().filter(|_| is_upright && tips.len() == fingers.len());
    let origin = analysis.normalised.origin.map(|at| at as f32 * SCALE / DPI);
    let centres: Vec<Point> = tips.iter().map(|tip| [tip[0] + origin[0], tip[1] + origin[1]]).collect();
    let dpi = corrected_dpi(image, &analysis.template).map_or(image.dpi(), |dpi| [dpi; 2]);
    let pictures = centres.iter().map(|&centre| cut(image, dpi, centre, &centres, lean));
    named
        .chain(std::iter::repeat(Finger::UNKNOWN))
        .zip(pictures)
        .map(|(finger, picture)| Some((finger, picture?)))
        .collect()
}

struct Maps {
    /// 1 where there are ridges.
    ridged: Plane,
    /// How much a place looks like the middle of a fingertip.
    tip: Plane,
}

impl Maps {
    fn new(Analysis { normalised, response, flow, .. }: &Analysis) -> Self {
        let coarse = |plane: Plane| (0..HALVINGS).fold(plane, |plane, _| plane.halved());
        let product = |a: &Plane, b: &Plane| coarse(combine([a, b], |[a, b]| a * b)).blur(0.7, Edge::Repeat);
        let (ink, wave) = (&normalised.ink, &response.re);
        let ridged = combine([&product(ink, wave), &product(ink, ink), &product(wave, wave)], |[shared, ink, wave]| {
            flag(shared * shared > MIN_CLARITY * (ink + 0.03) * (wave + 0.01))
        });
        let around = |plane: &Plane| plane.blur(TIP_SIGMA / PIXEL, Edge::Zero);
        let axis = |part: fn((f32, f32)) -> f32| {
            let parts = coarse(flow.normal.map(|normal| part(math::sin_cos(2.0 * normal))));
            around(&combine([&parts, &ridged], |[part, ridged]| part * ridged))
        };
        let tip = combine([&around(&ridged), &axis(|(sin, _)| sin), &axis(|(_, cos)| cos)], |[share, sin, cos]| {
            share.powi(2) * (STRAIGHT_WEIGHT + 1.0 - (sin * sin + cos * cos).sqrt() / (share + 1e-6))
        });
        Self { ridged, tip }
    }

    /// The angle of the fingers from the vertical: the direction in which the patches of ridges change least.
    fn lean(&self) -> f32 {
        let patches = self.ridged.blur(TIP_SIGMA / PIXEL, Edge::Repeat);
        let (mut sin, mut cos) = (0.0, 0.0);
        for y in 1..patches.height {
            for x in 1..patches.width {
                let (dx, dy) =
                    (patches.at(x + 1, y) - patches.at(x - 1, y), patches.at(x, y + 1) - patches.at(x, y - 1));
                (sin, cos) = (sin + 2.0 * dx * dy, cos + dx * dx - dy * dy);
            }
        }
        0.5 * f32::atan2(sin, cos)
    }

    fn tips(&self, lean: f32, most: usize) -> Vec<Point> {
        let mut places: Vec<(Point, f32)> = pixels(&self.tip).collect();
        let least = MIN_TIP_SHARE * places.iter().map(|place| place.1).fold(0.0, f32::max);
        let mut tips = Vec::new();
        while tips.len() < most
            && let Some(&(peak, _)) = places.iter().filter(|place| place.1 > least).max_by(|a, b| a.1.total_cmp(&b.1))
        {
            let centre = self.centred(peak, lean);
            tips.push(centre);
            places.retain(|&(place, _)| {
                let [across, along] = turned(offset(place, centre), lean);
                place != peak && across.abs() > MIN_GAP && across.hypot(along) > MIN_DISTANCE
            });
        }
        tips
    }

    /// A core may lie well to one side of its finger, so this moves to the middle of the ridges around it.
    fn centred(&self, start: Point, lean: f32) -> Point {
        const STEPS: usize = 3;
        (0..STEPS).fold(start, |centre, _| {
            let near = pixels(&self.ridged).filter(|&(place, ridged)| ridged > 0.0 && oval(place, centre, lean) < 0.6);
            let ([x, y], count) =
                near.fold((centre, 1.0), |([x, y], count), (place, _)| ([x + place[0], y + place[1]], count + 1.0));
            [x / count, y / count]
        })
    }
}

fn pixels(map: &Plane) -> impl Iterator<Item = (Point, f32)> {
    map.values
        .iter()
        .enumerate()
        .map(|(at, &value)| ([at % map.width, at / map.width].map(|at| at as f32 * PIXEL), value))
}

fn offset(point: Point, from: Point) -> Point {
    [point[0] - from[0], point[1] - from[1]]
}

/// Across the fingers, and along them towards the palm of an upright hand.
#[inline(always)]
fn turned([x, y]: Point, lean: f32) -> Point {
    let (sin, cos) = math::sin_cos(lean);
    [x * cos + y * sin, y * cos - x * sin]
}

/// Under 1 within the reach of a finger.
#[inline(always)]
fn oval(point: Point, centre: Point, lean: f32) -> f32 {
    let [across, along] = turned(offset(point, centre), lean);
    (across / REACH[0]).powi(2) + (along / REACH[1]).powi(2)
}

/// What lies within a finger's reach and nearer to it than to the others, on the level of the empty background.
fn cut(image: &Image, dpi: [f32; 2], centre: Point, all: &[Point], lean: f32) -> Option<Image> {
    let span = |axis: usize, side: usize| {
        ((centre[axis] - REACH[1]) * dpi[axis]) as usize..(((centre[axis] + REACH[1]) * dpi[axis]) as usize).min(side)
    };
    let (columns, rows, background) = (span(0, image.width()), span(1, image.height()), commonest(image.pixels()));
    let mut pixels = Vec::with_capacity(columns.len() * rows.len());
    let xs: Vec<f32> = columns.clone().map(|x| x as f32 / dpi[0]).collect();
    let mut nearest = vec![0.0; xs.len()];
    for row in rows.clone() {
        let (y, shown) = (row as f32 / dpi[1], image.pixels().get(row * image.width()..)?.get(columns.clone())?);
        nearest.fill(1f32.next_down());
        vectorized! {
            for &finger in all {
                nearest.iter_mut().zip(&xs).for_each(|(least, &x)| *least = math::min(*least, oval([x, y], finger, lean)));
            }
            let kept = |((&x, &least), &pixel)| if oval([x, y], centre, lean) <= least { pixel } else { background };
            pixels.extend(xs.iter().zip(&nearest).zip(shown).map(kept));
        };
    }
    Image::new(columns.len(), rows.len(), pixels, dpi).ok()
}

fn commonest(pixels: &[u8]) -> u8 {
    /// Prime, so that the samples fall in no pattern.
    const STRIDE: usize = 61;
    let mut counts = [0u32; 256];
    pixels.iter().step_by(STRIDE).for_each(|&pixel| counts[usize::from(pixel)] += 1);
    (0..=u8::MAX).max_by_key(|&level| counts[usize::from(level)]).unwrap_or(u8::MAX)
}
