//! Minutiae as singularities of the ridge phase: a loop around one crosses one more ridge going than coming back.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ridgetree_simd::{math, vectorized};
use ridgetree_template::{Minutia, MinutiaKind};

use crate::{
    flow::Flow,
    gabor::Response,
    mask::Mask,
    plane::{combine, combine_into},
    resample::SCALE,
};

/// The phase that a typical ridge wave gains in a pixel. Taking it out keeps each step of a loop well under pi.
const CARRIER: f32 = TAU / 4.6;

/// Nearer to the outline than this, a ridge ends because the finger does.
const MIN_DEPTH: f32 = 2.0;
/// And nearer than this it may.
const FADE_DEPTH: f32 = 7.0;

/// Two minutiae that face each other this closely are a break in one ridge.
const BREAK_LENGTH: f32 = 3.5;
/// Up to this distance they may be.
const DOUBTFUL_LENGTH: f32 = 7.0;
const DOUBTFUL_WEIGHT: f32 = 0.7;

const MIN_QUALITY: f32 = 0.13;

/// A rolled finger has about this many.
const MOST: usize = 128;

struct Singularity {
    x: f32,
    y: f32,
    direction: f32,
    quality: f32,
}

/// `origin` is the working pixel at which the planes start.
pub fn find(response: &Response, flow: &Flow, mask: &Mask, origin: [usize; 2]) -> Vec<Minutia> {
    let mut found = singularities(response, flow, mask);
    let weights: Vec<f32> = (0..found.len()).map(|index| break_weight(&found, index)).collect();
    found.iter_mut().zip(weights).for_each(|(point, weight)| point.quality *= weight);
    found.retain(|point| point.quality > MIN_QUALITY);
    found.sort_by(|a, b| b.quality.total_cmp(&a.quality));

    let minutia = |point: &Singularity| {
        let (x, y) = (SCALE * (origin[0] as f32 + point.x), SCALE * (origin[1] as f32 + point.y));
        Minutia::new(x, y, point.direction, point.quality, kind(response, point))
    };
    found.iter().take(MOST).map(minutia).collect()
}

/// Row by row from the top.
fn singularities(response: &Response, flow: &Flow, mask: &Mask) -> Vec<Singularity> {
    let phase = combine(
        [&response.re, &response.im],
        #[inline(always)]
        |[re, im]| math::atan2(im, re),
    );
    let mut turns = vec![0.0; phase.width - 1];
    let mut found = Vec::new();
    for y in 0..phase.height - 1 {
        let (top, bottom, upper, lower) = (phase.row(y), phase.row(y + 1), flow.normal.row(y), flow.normal.row(y + 1));
        let corners = [top, &top[1..], &bottom[1..], bottom, upper, &upper[1..], &lower[1..], lower];
        vectorized! { combine_into(&mut turns, corners, winding) };
        for (x, &turn) in turns.iter().enumerate().filter(|&(_, &turn)| turn != 0.0) {
            let (centre_x, centre_y) = (x as f32 + 0.5, y as f32 + 0.5);
            if mask.depth(centre_x, centre_y) > MIN_DEPTH {
                let direction = mean_normal(flow, x, y) - turn * FRAC_PI_2;
                let quality = mask.clarity(centre_x, centre_y, FADE_DEPTH);
                found.push(Singularity { x: centre_x, y: centre_y, direction, quality });
            }
        }
    }
    found
}

/// The whole turns of the phase around four pixels, clockwise from the top left; then come their normals.
#[inline(always)]
fn winding([p0, p1, p2, p3, n0, n1, n2, n3]: [f32; 8]) -> f32 {
    let along_first = |phase: f32, normal: f32| if (normal - n0).abs() > FRAC_PI_2 { -phase } else { phase };
    let (sin, cos) = math::sin_cos(n0);
    let (kx, ky) = (CARRIER * cos, CARRIER * sin);
    let (p1, p2, p3) = (along_first(p1, n1) - kx, along_first(p2, n2) - kx - ky, along_first(p3, n3) - ky);
    let total = math::wrap(p1 - p0) + math::wrap(p2 - p1) + math::wrap(p3 - p2) + math::wrap(p0 - p3);
    math::round(total * (1.0 / TAU))
}

/// The normal averaged around a pixel's lower right corner, on the side of that pixel's own.
fn mean_normal(flow: &Flow, x: usize, y: usize) -> f32 {
    let own = flow.normal.at(x, y);
    let around = [(0, 0), (0, 3), (3, 0), (3, 3)]
        .map(|(dx, dy)| flow.normal.at((x + dx).saturating_sub(1), (y + dy).saturating_sub(1)));
    own + around.iter().map(|normal| 0.5 * math::wrap(2.0 * (normal - own))).sum::<f32>() / 4.0
}

/// How far to believe a singularity, given any that faces it.
fn break_weight(found: &[Singularity], index: usize) -> f32 {
    let point = &found[index];
    let first = found.partition_point(|other| other.y < point.y - DOUBTFUL_LENGTH);
    let near = found[first..].iter().take_while(|other| other.y <= point.y + DOUBTFUL_LENGTH);
    let facing = near.filter(|other| math::wrap(other.direction - point.direction).abs() > 0.5 * PI);
    match facing.map(|other| (other.x - point.x).powi(2) + (other.y - point.y).powi(2)).fold(f32::MAX, f32::min).sqrt()
    {
        ..BREAK_LENGTH => 0.0,
        BREAK_LENGTH..DOUBTFUL_LENGTH => DOUBTFUL_WEIGHT,
        _ => 1.0,
    }
}

/// The extra line ahead of a minutia is ink at an ending, and a valley at a bifurcation.
fn kind(response: &Response, point: &Singularity) -> MinutiaKind {
    const LOOK: f32 = 2.5;
    let (sin, cos) = math::sin_cos(point.direction);
    let ink = |distance: f32| response.re.between(point.x + distance * cos, point.y + distance * sin);
    if ink(LOOK) > ink(-LOOK) { MinutiaKind::Ending } else { MinutiaKind::Bifurcation }
}
