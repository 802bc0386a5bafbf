//! Minutiae as singularities of the ridge phase: a loop around one crosses one more ridge going than coming back.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ridgetree_simd::{math, vectorized};
use ridgetree_template::{Minutia, MinutiaKind};

use crate::{
    confidence::Ridges,
    flow::Flow,
    gabor::Response,
    plane::{combine, combine_into},
    resample::SCALE,
};

/// The phase that a typical ridge wave gains in a pixel. Taking it out keeps each step of a loop well under pi.
const CARRIER: f32 = TAU / 4.6;

/// Nearer to the outline than this, a ridge ends because the finger does.
const MIN_DEPTH: f32 = 1.0;

/// Two minutiae that face each other this closely are a break in one ridge.
const BREAK_LENGTH: f32 = 3.0;
/// Up to this distance they may be a break.
const DOUBTFUL_LENGTH: f32 = 15.0;

const MIN_QUALITY: f32 = 0.08;

/// A rolled finger has about this many.
const MOST: usize = 128;

struct Singularity {
    x: f32,
    y: f32,
    direction: f32,
}

/// `origin` is the working pixel at which the planes start.
pub fn find(ridges: &Ridges, origin: [usize; 2]) -> Vec<Minutia> {
    let (response, all) = (ridges.sharp, singularities(ridges));
    let judged = all.iter().filter_map(|point| {
        let facing = nearest_facing(&all, point);
        let quality = (facing >= BREAK_LENGTH).then(|| ridges.confidence([point.x, point.y], facing))?;
        (quality > MIN_QUALITY).then_some((point, quality))
    });
    let mut found: Vec<_> = judged.collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));

    let minutia = |&(point, quality): &(&Singularity, f32)| {
        let (x, y) = (SCALE * (origin[0] as f32 + point.x), SCALE * (origin[1] as f32 + point.y));
        Minutia::new(x, y, point.direction, quality, kind(response, point))
    };
    found.iter().take(MOST).map(minutia).collect()
}

/// Row by row from the top.
fn singularities(&Ridges { sharp: response, flow, mask, .. }: &Ridges) -> Vec<Singularity> {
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
                found.push(Singularity { x: centre_x, y: centre_y, direction });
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

/// The distance to the nearest singularity that faces this one, up to [`DOUBTFUL_LENGTH`].
fn nearest_facing(found: &[Singularity], point: &Singularity) -> f32 {
    let first = found.partition_point(|other| other.y < point.y - DOUBTFUL_LENGTH);
    let near = found[first..].iter().take_while(|other| other.y <= point.y + DOUBTFUL_LENGTH);
    let facing = near.filter(|other| math::wrap(other.direction - point.direction).abs() > 0.5 * PI);
    let squares = facing.map(|other| (other.x - point.x).powi(2) + (other.y - point.y).powi(2));
    squares.fold(DOUBTFUL_LENGTH.powi(2), f32::min).sqrt()
}

/// The extra line ahead of a minutia is ink at an ending, and a valley at a bifurcation.
fn kind(response: &Response, point: &Singularity) -> MinutiaKind {
    const LOOK: f32 = 2.5;
    let (sin, cos) = math::sin_cos(point.direction);
    let ink = |distance: f32| response.re.between(point.x + distance * cos, point.y + distance * sin);
    if ink(LOOK) > ink(-LOOK) { MinutiaKind::Ending } else { MinutiaKind::Bifurcation }
}
