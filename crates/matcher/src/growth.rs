//! Grows one pair of minutiae into an alignment.
//!
//! The warp predicts where each minutia of the first print lies in the second, and how surely. The pair that is
//! likeliest under that prediction joins, which tightens the warp around it, until no pair beats chance.

use std::f32::consts::TAU;

use ridgetree_simd::{
    LANES, Lanes,
    fearless_simd::{i16x16, prelude::*},
    lanes, math, sum, with_simd,
};

use crate::{
    layout::Layout,
    warp::{self, Pin, Warp},
};

/// A minutia of the first print and one of the second.
pub type Pair = [u8; 2];

/// Partners kept for each minutia: those nearest to where the seed alone would put it.
const PARTNERS: usize = 3;

/// Partners lie within this many pixels, plus this share of the distance from the seed.
const GATE: f32 = 24.0;
const GATE_STRETCH: f32 = 0.36;

/// And point the same way within this many radians.
const MAX_TURN: f32 = 0.7;

/// The deviation in radians between the directions of a true pair.
const TURN_SIGMA: f32 = 0.3;

/// Square pixels for each minutia of a stranger.
const AREA_EACH: f32 = 1100.0;

/// A pair joins when the logarithm of its likelihood ratio is above this.
const MIN_SUPPORT: f32 = 0.05;

/// Units in a radian of [`Layout::coarse`].
const TURN_UNITS: f32 = 65536.0 / TAU;

const RULED_OUT: f32 = -1e9;

/// One pair of an alignment, with what the warp learned from it.
struct Link {
    pair: Pair,
    pull: [f32; 2],
}

pub struct Alignment {
    /// The seed comes first.
    links: Vec<Link>,
    /// The point of each print that they are turned about.
    pivot: [[f32; 2]; 2],
    rotation: f32,
    /// The summed log-likelihood ratios of the pairs.
    pub support: f32,
}

impl Alignment {
    /// One with no pairs.
    pub fn rigid(pivot: [[f32; 2]; 2], rotation: f32) -> Self {
        Self { links: Vec::new(), pivot, rotation, support: 0.0 }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.links.iter().map(|link| link.pair)
    }

    pub fn holds(&self, pair: Pair) -> bool {
        self.pairs().any(|held| held == pair)
    }

    /// Whether most of its pairs are in `other` too.
    pub fn repeats(&self, other: &Self) -> bool {
        10 * self.pairs().filter(|&pair| other.holds(pair)).count() > 7 * self.len()
    }

    /// Where the pairs are in one of the two prints.
    pub fn places(&self, side: usize, layout: &Layout) -> Vec<[f32; 2]> {
        self.pairs().map(|pair| layout.place(pair[side])).collect()
    }

    pub fn warp(&self, a: &Layout) -> Warp {
        let pins = self.links.iter().map(|link| Pin { at: a.place(link.pair[0]), pull: link.pull }).collect();
        Warp::new(self.pivot[0], self.pivot[1], self.rotation, pins)
    }
}

/// The state of [`LANES`] minutiae of the first print.
#[derive(Clone, Default)]
struct Group {
    /// The position relative to the seed.
    offset: [Lanes; 2],
    /// Where the warp puts it, and the variance of that.
    predicted: [Lanes; 2],
    variance: Lanes,
    partners: [Partners; PARTNERS],
}

#[derive(Clone, Default)]
struct Partners {
    index: [i32; LANES],
    place: [Lanes; 2],
    /// The part of the log-likelihood ratio that does not depend on the warp.
    prior: Lanes,
}

/// Keeps its buffers from one seed to the next.
pub struct Grower<'a> {
    a: &'a Layout,
    b: &'a Layout,
    groups: Vec<Group>,
    /// The Cholesky factor of the covariance: for each link, a value for every minutia of the first print.
    factor: Vec<Lanes>,
}

impl<'a> Grower<'a> {
    pub fn new(a: &'a Layout, b: &'a Layout) -> Self {
        let groups = a.points.x.len();
        Self { a, b, groups: vec![Group::default(); groups], factor: Vec::with_capacity(16 * groups) }
    }

    pub fn grow(&mut self, seed: Pair) -> Alignment {
        self.factor.clear();
        with_simd!(simd => {
            let rotation = self.start(simd, seed);
            let mut alignment = Alignment::rigid([self.a.place(seed[0]), self.b.place(seed[1])], rotation);
            alignment.links.reserve(16);
            let mut next = Some((seed, 0.0));
            while let Some((pair, support)) = next {
                let pull = self.learn(pair);
                alignment.links.push(Link { pair, pull });
                alignment.support += support;
                next = self.likeliest(pair);
            }
            self.solve(&mut alignment.links);
            alignment
        })
    }

    /// Lays the seed's minutiae over each other and finds the partners. Gives the rotation.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, [i, j]: Pair) -> f32 {
        let (a, b) = (self.a, self.b);
        let ([from_x, from_y, from], [to_x, to_y, to]) = (a.points.get(i.into()), b.points.get(j.into()));
        let rough = math::wrap(to - from);
        // Two directions alone give the rotation poorly, so the near partners correct it.
        let (mut torque, mut inertia) = ([0.0; LANES], [0.0; LANES]);
        let mut turns = [[[0.0; LANES]; PARTNERS]; 256 / LANES];
        for (index, (group, turns)) in self.groups.iter_mut().zip(&mut turns).enumerate() {
            let (xs, ys) = (&a.points.x[index], &a.points.y[index]);
            group.offset = [lanes(|lane| xs[lane] - from_x), lanes(|lane| ys[lane] - from_y)];
            group.predict([to_x, to_y], rough);
            *turns = group.find_partners(simd, a, index, b, rough);
            let (Group { predicted, partners: [nearest, ..], .. }, turn) = (&*group, &turns[0]);
            for lane in 0..LANES {
                let (px, py) = (predicted[0][lane] - to_x, predicted[1][lane] - to_y);
                let (qx, qy) = (nearest.place[0][lane] - to_x, nearest.place[1][lane] - to_y);
                let squared = px * px + py * py;
                let miss = ((qx - px).powi(2) + (qy - py).powi(2)) / (9.0 + 0.2 * squared.sqrt()).powi(2);
                let fit = math::max(1.0 - miss - 3.5 * turn[lane] * turn[lane], 0.0);
                let weight = if nearest.prior[lane] > RULED_OUT && squared < 110.0 * 110.0 {
                    fit / (1.0 + squared / 6400.0)
                } else {
                    0.0
                };
                torque[lane] += weight * (px * qy - py * qx);
                inertia[lane] += weight * (px * qx + py * qy);
            }
        }
        let correction = sum(torque) / (sum(inertia) + 1000.0);
        for (group, turns) in self.groups.iter_mut().zip(&turns) {
            group.predict([to_x, to_y], rough + correction);
            for (partners, turn) in group.partners.iter_mut().zip(turns) {
                partners.prior = lanes(|lane| partners.prior[lane] + direction_support(turn[lane] - correction));
            }
        }
        rough + correction
    }

    /// Conditions the warp on a pair. Gives how far it was from the prediction, in deviations.
    #[inline(always)]
    fn learn(&mut self, [i, j]: Pair) -> [f32; 2] {
        let (count, own, lane) = (self.groups.len(), usize::from(i) / LANES, usize::from(i) % LANES);
        let Group { offset, predicted, variance, .. } = &self.groups[own];
        let ([x, y, _], (ox, oy)) = (self.b.points.get(j.into()), (offset[0][lane], offset[1][lane]));
        let scale = 1.0 / (math::max(variance[lane], 0.0) + warp::NOISE).sqrt();
        let surprise = [(x - predicted[0][lane]) * scale, (y - predicted[1][lane]) * scale];

        let known = self.factor.len();
        for (index, Group { offset: [xs, ys], predicted, variance, .. }) in self.groups.iter_mut().enumerate() {
            let mut column = lanes(
                #[inline(always)]
                |l| {
                    let bend = warp::shared_bend((xs[l] - ox).powi(2) + (ys[l] - oy).powi(2));
                    warp::SHIFT + warp::STRETCH * (xs[l] * ox + ys[l] * oy) + warp::BEND * bend
                },
            );
            for earlier in self.factor[..known].chunks_exact(count) {
                let (weight, earlier) = (earlier[own][lane], &earlier[index]);
                column = lanes(|l| column[l] - weight * earlier[l]);
            }
            column = lanes(|l| column[l] * scale);
            *predicted = [
                lanes(|l| predicted[0][l] + column[l] * surprise[0]),
                lanes(|l| predicted[1][l] + column[l] * surprise[1]),
            ];
            *variance = lanes(|l| variance[l] - column[l] * column[l]);
            self.factor.push(column);
        }
        // The factor's diagonal includes the noise. This minutia is taken, so nothing else reads its entry.
        self.factor[known + own][lane] = 1.0 / scale;
        surprise
    }

    /// Rules out both minutiae of `taken`, then finds the best pair left and its support.
    #[inline(always)]
    fn likeliest(&mut self, taken: Pair) -> Option<(Pair, f32)> {
        // Positive floats order as their bits do, so the pair can ride in the lowest two bytes.
        let mut best = [0; LANES];
        for (index, Group { predicted, variance, partners, .. }) in self.groups.iter_mut().enumerate() {
            let spread = lanes(|lane| 0.5 / (math::max(variance[lane], 0.0) + warp::NOISE));
            let peak = lanes(|lane| math::ln(spread[lane] * (2.0 * AREA_EACH / TAU)));
            for Partners { index: other, place, prior } in partners {
                for lane in 0..LANES {
                    let own = (index * LANES + lane) as i32;
                    let free = (own != i32::from(taken[0])) & (other[lane] != i32::from(taken[1]));
                    prior[lane] = if free { prior[lane] } else { RULED_OUT };
                    let miss =
                        (place[0][lane] - predicted[0][lane]).powi(2) + (place[1][lane] - predicted[1][lane]).powi(2);
                    let support = math::max(peak[lane] - miss * spread[lane] + prior[lane], 0.0);
                    best[lane] = best[lane].max(support.to_bits() as i32 & !0xffff | own << 8 | other[lane]);
                }
            }
        }
        let best = best.into_iter().fold(0, i32::max) as u32;
        let support = f32::from_bits(best & !0xffff);
        (support > MIN_SUPPORT).then_some(([(best >> 8) as u8, best as u8], support))
    }

    /// Back substitution: turns each link's surprise into its pull on the whole warp.
    #[inline(always)]
    fn solve(&self, links: &mut [Link]) {
        for (index, column) in self.factor.chunks_exact(self.groups.len()).enumerate().rev() {
            let entry = |link: &Link| column.as_flattened()[usize::from(link.pair[0])];
            let mut pull = links[index].pull;
            for later in &links[index + 1..] {
                pull = [pull[0] - entry(later) * later.pull[0], pull[1] - entry(later) * later.pull[1]];
            }
            links[index].pull = pull.map(|pull| pull / entry(&links[index]));
        }
    }
}

impl Group {
    /// The prediction from the seed alone, which lands on `to`.
    #[inline(always)]
    fn predict(&mut self, to: [f32; 2], rotation: f32) {
        let ((sin, cos), [xs, ys]) = (math::sin_cos(rotation), &self.offset);
        self.predicted = [lanes(|l| to[0] + cos * xs[l] - sin * ys[l]), lanes(|l| to[1] + sin * xs[l] + cos * ys[l])];
        self.variance = lanes(|l| warp::SHIFT + warp::BEND + warp::STRETCH * (xs[l] * xs[l] + ys[l] * ys[l]));
    }

    /// Gives how far each partner's direction is from the predicted one.
    #[inline(always)]
    fn find_partners<S: Simd>(
        &mut self,
        simd: S,
        a: &Layout,
        index: usize,
        b: &Layout,
        rotation: f32,
    ) -> [Lanes; PARTNERS] {
        let ([xs, ys], [ox, oy]) = (&self.predicted, &self.offset);
        let expected = lanes(|lane| a.points.direction[index][lane] + rotation);
        let [mut at_x, mut at_y, mut gate, mut heading] = [[0i16; LANES]; 4];
        for lane in 0..LANES {
            let reach = GATE + GATE_STRETCH * (ox[lane] * ox[lane] + oy[lane] * oy[lane]).sqrt();
            // Whole numbers of 16 bits, twice as many to a vector. A distance must fit the key's upper byte.
            (at_x[lane], at_y[lane]) = (math::round_to_int(xs[lane]) as i16, math::round_to_int(ys[lane]) as i16);
            gate[lane] = math::round_to_int(math::min(reach, 126.0)) as i16;
            heading[lane] = math::round_to_int(expected[lane] * TURN_UNITS) as i16;
        }
        let [at_x, at_y, gate, heading] = [at_x, at_y, gate, heading].map(
            #[inline(always)]
            |values| i16x16::from_slice(simd, &values),
        );
        let (none, max_turn) = (i16x16::splat(simd, i16::MAX), i16x16::splat(simd, (MAX_TURN * TURN_UNITS) as i16));
        let mut nearest = [none; PARTNERS];
        for (other, &[x, y, direction]) in b.coarse.iter().enumerate() {
            let (dx, dy) = ((at_x - x).saturating_abs(), (at_y - y).saturating_abs());
            let distance = dx.max(dy).saturating_add(dx.min(dy) >> 1);
            let fits = distance.simd_lt(gate) & (heading - direction).saturating_abs().simd_lt(max_turn);
            let mut key = fits.select(distance << 8 | other as i16, none);
            for slot in &mut nearest {
                (*slot, key) = (slot.min(key), slot.max(key));
            }
        }
        let mut turns = [[0.0; LANES]; PARTNERS];
        let used = LANES.min(a.points.count - index * LANES);
        for ((partners, keys), turn) in self.partners.iter_mut().zip(&nearest).zip(&mut turns) {
            partners.prior = [RULED_OUT; LANES];
            let (mut found, keys) = (keys.simd_lt(none).to_bitmask() & ((1 << used) - 1), keys.to_array());
            while found != 0 {
                let lane = found.trailing_zeros() as usize % LANES;
                found &= found - 1;
                let other = i32::from(keys[lane] & 0xff);
                [partners.place[0][lane], partners.place[1][lane], turn[lane]] = b.points.get(other as usize);
                partners.index[lane] = other;
                partners.prior[lane] = a.telling[index][lane] + b.telling.as_flattened()[other as usize];
            }
            *turn = lanes(|lane| math::wrap(turn[lane] - expected[lane]));
        }
        turns
    }
}

/// The log-likelihood ratio of a difference in direction, with a heavier tail than the normal's.
#[inline(always)]
fn direction_support(turn: f32) -> f32 {
    let squared = turn * turn;
    0.9 - math::min(squared * (0.5 / (TURN_SIGMA * TURN_SIGMA)), 1.5 + 5.0 * squared)
}
