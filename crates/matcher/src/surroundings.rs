//! What lies around each minutia, in its own frame: its neighbours and the ridge flow.
//!
//! Everything is a byte, with one plane for each quantity and the minutiae along it, so that one minutia is compared
//! with 32 or 64 of another print in each instruction.

use std::f32::consts::{PI, TAU};

use ridgetree_simd::{LANES, Lanes, lanes, math, vectorized};

use crate::layout::Layout;

pub const NEIGHBOURS: usize = 10;

/// Radii in pixels, and the number of flow samples on each.
const RINGS: [(f32, usize); 3] = [(22.0, 6), (46.0, 12), (72.0, 14)];
pub const SAMPLES: usize = RINGS[0].1 + RINGS[1].1 + RINGS[2].1;

/// The widest vector of bytes.
const PLANE_ALIGNMENT: usize = 64;

/// Further neighbours move too much to say anything.
const MAX_DISTANCE: f32 = 130.0;

/// The share that each nat of a minutia's telling adds to its seeds' merit.
const APPEAL: f32 = 0.15;

/// Where a missing neighbour lies: out of reach of every real one.
const ABSENT: u8 = 128;

pub struct Surroundings {
    pub count: usize,
    /// The length of a plane.
    pub stride: usize,
    /// For each rank of neighbour, three planes: how far ahead, how far aside, and its relative direction.
    pub neighbours: Vec<u8>,
    /// For each rank, a plane of weights out of 255, which fall with distance.
    pub weights: Vec<u8>,
    /// For each minutia, what evens out the sum of its weights.
    pub balance: Vec<Lanes>,
    /// For each sample, a plane of relative normals in 256ths of a half turn, then one that is 255 where it is known.
    pub flow: Vec<u8>,
    /// For each minutia, the share of the samples whose flow is well off its own. Such flow seldom agrees by chance.
    pub swirl: Vec<Lanes>,
    /// For each minutia, a factor that favours the sure and uncrowded ones as seeds.
    pub appeal: Vec<Lanes>,
}

impl Surroundings {
    pub fn new(layout: &Layout) -> Self {
        let count = layout.points.count;
        let stride = count.next_multiple_of(PLANE_ALIGNMENT);
        let mut this = Self {
            count,
            stride,
            neighbours: vec![0; 3 * NEIGHBOURS * stride],
            weights: vec![0; NEIGHBOURS * stride],
            balance: Vec::with_capacity(layout.points.x.len()),
            flow: vec![0; 2 * SAMPLES * stride],
            swirl: Vec::with_capacity(layout.points.x.len()),
            appeal: layout.telling.iter().map(|nats| lanes(|lane| (1.0 + APPEAL * nats[lane]).max(APPEAL))).collect(),
        };
        let nearest = layout.points.nearest::<NEIGHBOURS>();
        vectorized! {
            for (group, nearest) in nearest.chunks(LANES).enumerate() {
                let direction = &layout.points.direction[group];
                let heading = [lanes(|lane| math::sin_cos(direction[lane]).1), lanes(|lane| math::sin_cos(direction[lane]).0)];
                this.describe_neighbours(layout, group, &heading, nearest);
                this.sample_flow(layout, group, &heading);
            }
        };
        this
    }

    #[inline(always)]
    fn describe_neighbours(
        &mut self,
        layout: &Layout,
        group: usize,
        [cos, sin]: &[Lanes; 2],
        nearest: &[[u8; NEIGHBOURS]],
    ) {
        let points = &layout.points;
        let (xs, ys, directions) = (&points.x[group], &points.y[group], &points.direction[group]);
        let mut total = [1.0; LANES];
        for rank in 0..NEIGHBOURS {
            let [mut x, mut y, mut direction] = [[1e6; LANES], [0.0; LANES], [0.0; LANES]];
            if rank + 1 < points.count {
                for (lane, list) in nearest.iter().enumerate() {
                    [x[lane], y[lane], direction[lane]] = points.get(list[rank].into());
                }
            }
            let [mut ahead, mut aside, mut turn, mut weight] = [[0; LANES]; 4];
            for lane in 0..LANES {
                let (dx, dy) = (x[lane] - xs[lane], y[lane] - ys[lane]);
                let distance = (dx * dx + dy * dy).sqrt();
                let near = distance < MAX_DISTANCE;
                // Errors grow with distance, so distance is compressed until one tolerance fits all.
                let scale = 215.0 / (distance + 110.0);
                ahead[lane] =
                    if near { math::round_to_int(scale * (dx * cos[lane] + dy * sin[lane])) as u8 } else { ABSENT };
                aside[lane] =
                    if near { math::round_to_int(scale * (dy * cos[lane] - dx * sin[lane])) as u8 } else { ABSENT };
                turn[lane] = math::round_to_int((direction[lane] - directions[lane]) * (256.0 / TAU)) as u8;
                let share = if near { 1.0 / (1.0 + (distance / 80.0).powi(2)) } else { 0.0 };
                weight[lane] = math::round_to_int(255.0 * share) as u8;
                total[lane] += share;
            }
            for (plane, values) in [ahead, aside, turn].iter().enumerate() {
                self.neighbours[(3 * rank + plane) * self.stride + group * LANES..][..LANES].copy_from_slice(values);
            }
            self.weights[rank * self.stride + group * LANES..][..LANES].copy_from_slice(&weight);
        }
        self.balance.push(lanes(|lane| 1.0 / total[lane].sqrt().sqrt()));
    }

    #[inline(always)]
    fn sample_flow(&mut self, layout: &Layout, group: usize, [cos, sin]: &[Lanes; 2]) {
        let (points, field) = (&layout.points, &layout.field);
        let (xs, ys, directions) = (&points.x[group], &points.y[group], &points.direction[group]);
        let mut swirl = [0.0; LANES];
        let mut planes = self.flow.chunks_exact_mut(2 * self.stride);
        for (radius, samples) in RINGS {
            for (sample, planes) in planes.by_ref().take(samples).enumerate() {
                let (aside, ahead) = math::sin_cos(TAU * sample as f32 / samples as f32);
                let (mut cells, mut own) = ([0; LANES], [0; LANES]);
                for lane in 0..LANES {
                    let x = xs[lane] + radius * (ahead * cos[lane] - aside * sin[lane]);
                    cells[lane] = field.nearest(x, ys[lane] + radius * (ahead * sin[lane] + aside * cos[lane]));
                    own[lane] = math::round_to_int(directions[lane] * (256.0 / PI)) as u8;
                }
                let (mut normals, mut known) = ([0; LANES], [0; LANES]);
                for lane in 0..LANES {
                    let wave = field.waves[cells[lane] as usize];
                    normals[lane] = wave.normal().wrapping_sub(own[lane]);
                    known[lane] = if wave.is_filled() { 255 } else { 0 };
                    swirl[lane] += f32::from(normals[lane].abs_diff(128).min(64) & known[lane]);
                }
                planes[group * LANES..][..LANES].copy_from_slice(&normals);
                planes[self.stride + group * LANES..][..LANES].copy_from_slice(&known);
            }
        }
        self.swirl.push(lanes(|lane| swirl[lane] / (64.0 * SAMPLES as f32)));
    }
}
