//! Adds up the hits on a print that agree on how it lies over the probe.

use ridgetree_simd::{LANES, Lanes, lanes, math, padded, vectorized};
use ridgetree_template::Points;

use super::{
    keep_best,
    scan::{Hit, Hits, UNITS, retain},
    sketch::Tag,
};

/// What a hit at the bar is worth beside a heavier one that agrees with it, in nats.
const AGREEMENT: f32 = 3.0;

/// The share of its weight over the bar that it adds too. Triangles share corners, so it is not all.
const SECOND_WEIGHT: f32 = 0.7;

/// Two hits with the same anchor share at least that corner, and count for this share.
const SAME_ANCHOR: f32 = 0.6;

/// Two hits agree within this many radians, and within this many pixels plus a share of the distance between them.
const MAX_TURN: f32 = 0.55;
const MAX_SHIFT: f32 = 18.0;
const MAX_STRETCH: f32 = 0.22;

/// Hits that are sorted and paired, for each lead that is wanted.
const HITS_EACH: f32 = 12.0;

/// A hit is paired with this many of its print's on either side. Few strangers have more, and a mate needs no more.
const WINDOW: usize = 8;

/// About how many hits are paired at a time.
const PIECE: usize = 512;

/// A print with a pose.
#[derive(Clone, Copy)]
pub struct Lead {
    pub segment: u32,
    /// The hit that the others support best.
    pub hit: Hit,
    /// In nats over the bar.
    pub votes: f32,
}

/// The `count` best leads, one for a print.
pub fn leads(probe: &Points, Hits { mut by_segment, bar }: Hits, count: usize) -> Vec<Lead> {
    let all = by_segment.iter().map(Vec::len).sum::<usize>();
    let share = HITS_EACH * count as f32 / all as f32;
    let mut leads = Vec::new();
    for (segment, hits) in by_segment.iter_mut().enumerate() {
        if share < 1.0 {
            keep_crowded(hits, bar, (share * hits.len() as f32) as usize + WINDOW);
        }
        sort_by_print(hits);
        // A piece at a time, to stay in the nearest cache.
        let mut rest = &hits[..];
        while !rest.is_empty() {
            let last = rest[PIECE.min(rest.len()) - 1].reference.ordinal();
            let piece;
            (piece, rest) = rest.split_at(rest.partition_point(|hit| hit.reference.ordinal() <= last));
            let votes = vectorized! { Poses::new(probe, piece, bar).votes() };
            push_best(piece, &votes, segment as u32, &mut leads);
        }
    }
    keep_best(&mut leads, count, |lead| lead.votes);
    leads
}

/// Adds a lead for each print's best-voted hit, with no branch to mispredict.
fn push_best(hits: &[Hit], votes: &[f32], segment: u32, leads: &mut Vec<Lead>) {
    let (mut best, mut prints, mut top) = (vec![0; hits.len()], 0, 0);
    for (at, (hit, votes)) in hits.iter().zip(votes).enumerate() {
        let is_new = hit.reference.ordinal() != hits[at.saturating_sub(1)].reference.ordinal();
        // Positive floats order as their bits do.
        top = (u64::from(votes.to_bits()) << 32 | at as u64).max(top * u64::from(!is_new));
        prints += usize::from(is_new);
        best[prints] = top as u32 as usize;
    }
    leads.extend(best[..=prints].iter().map(|&at| Lead { segment, hit: hits[at], votes: votes[at] }));
}

/// Keeps about `count` hits: those on the prints that would have the most votes if all their hits agreed.
fn keep_crowded(hits: &mut Vec<Hit>, bar: i8, count: usize) {
    let prints = hits.iter().map(|hit| hit.reference.ordinal() as usize + 1).max().unwrap_or(0);
    let mut totals = vec![0u8; prints];
    for hit in hits.iter() {
        let total = &mut totals[hit.reference.ordinal() as usize];
        *total = total.saturating_add(hit.weight.abs_diff(bar).saturating_add((0.5 * AGREEMENT * UNITS) as u8));
    }
    let mut counts = [0; 256];
    for hit in hits.iter_mut() {
        hit.total = totals[hit.reference.ordinal() as usize];
        counts[usize::from(hit.total)] += 1;
    }
    let mut kept = 0;
    let least = counts.iter().rposition(|more| {
        kept += more;
        kept >= count
    });
    retain(hits, |hit| usize::from(hit.total) >= least.unwrap_or(0));
}

/// A radix sort on the two halves of the ordinal.
fn sort_by_print(hits: &mut Vec<Hit>) {
    const BITS: u32 = crate::Reference::ORDINAL_BITS / 2;
    let mut sorted = hits.clone();
    for shift in [0, BITS] {
        let digit = |hit: &Hit| (hit.reference.ordinal() >> shift) as usize % (1 << BITS);
        let mut starts = [0; 1 << BITS];
        hits.iter().for_each(|hit| starts[digit(hit)] += 1);
        starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
        for hit in hits.iter() {
            sorted[starts[digit(hit)]] = *hit;
            starts[digit(hit)] += 1;
        }
        std::mem::swap(hits, &mut sorted);
    }
}

/// The pose that each hit implies, in columns that have [`WINDOW`] and a vector to spare.
struct Poses {
    print: Vec<f32>,
    /// The anchor in the probe, and in the print.
    from: [Vec<f32>; 2],
    to: [Vec<f32>; 2],
    /// The cosine and sine of the rotation.
    turn: [Vec<f32>; 2],
    /// In nats over the bar.
    weight: Vec<f32>,
}

impl Poses {
    #[inline(always)]
    fn new(probe: &Points, hits: &[Hit], bar: i8) -> Self {
        let length = padded(hits.len()) + WINDOW;
        let [mut print, mut from_x, mut from_y, mut to_x, mut to_y, mut cos, mut sin, mut weight] =
            [(); 8].map(|()| vec![-1.0; length]);
        for (at, hit) in hits.iter().enumerate() {
            let (from, to) = (probe.get(hit.anchor.into()), Tag(hit.reference.tag()).place());
            (from_x[at], from_y[at], to_x[at], to_y[at], sin[at]) = (from[0], from[1], to[0], to[1], to[2] - from[2]);
            (print[at], weight[at]) = (hit.reference.ordinal() as f32, f32::from(hit.weight.abs_diff(bar)) / UNITS);
        }
        for (sin, cos) in sin.iter_mut().zip(&mut cos) {
            (*sin, *cos) = math::sin_cos(*sin);
        }
        Self { print, from: [from_x, from_y], to: [to_x, to_y], turn: [cos, sin], weight }
    }

    /// For each hit, its weight plus what the hits that agree with it add.
    #[inline(always)]
    fn votes(&self) -> Vec<f32> {
        let mut votes = self.weight.clone();
        // One distance in the list at a time, so that each vector compares sixteen pairs.
        for lag in 1..=WINDOW {
            let mut later = vec![0.0; votes.len()];
            for first in (0..votes.len() - WINDOW).step_by(LANES) {
                let shares = self.agreement(first, first + lag);
                let (own, other) = (load(&self.weight, first), load(&self.weight, first + lag));
                let worth = |weights: &Lanes| lanes(|l| shares[l] * (AGREEMENT + SECOND_WEIGHT * weights[l]));
                votes[first..][..LANES].iter_mut().zip(worth(&other)).for_each(|(votes, more)| *votes += more);
                later[first + lag..][..LANES].copy_from_slice(&worth(&own));
            }
            votes.iter_mut().zip(later).for_each(|(votes, more)| *votes += more);
        }
        votes
    }

    /// The share that each of two runs of hits counts for beside the other.
    #[inline(always)]
    fn agreement(&self, own: usize, other: usize) -> Lanes {
        let apart = |values: &[f32], sign: f32| {
            let (own, other) = (load(values, own), load(values, other));
            lanes(|l| other[l] + sign * own[l])
        };
        let (print, dx, dy) = (apart(&self.print, -1.0), apart(&self.from[0], -1.0), apart(&self.from[1], -1.0));
        let (to_x, to_y, cos, sin) =
            (apart(&self.to[0], -1.0), apart(&self.to[1], -1.0), apart(&self.turn[0], 1.0), apart(&self.turn[1], 1.0));
        let mut shares = [0.0; LANES];
        for l in 0..LANES {
            // The mean of two rotations is the shorter, the further apart they are.
            let (cos, sin) = (0.5 * cos[l], 0.5 * sin[l]);
            let alike = cos * cos + sin * sin > 1.0 - 0.25 * MAX_TURN * MAX_TURN;
            let miss = |pixels: f32| pixels - Tag::PERIOD * math::round(pixels * (1.0 / Tag::PERIOD));
            let miss = miss(to_x[l] - (cos * dx[l] - sin * dy[l])).powi(2)
                + miss(to_y[l] - (sin * dx[l] + cos * dy[l])).powi(2);
            let distance = (dx[l] * dx[l] + dy[l] * dy[l]).sqrt();
            let agrees = (print[l] == 0.0) & alike & (miss < (MAX_SHIFT + MAX_STRETCH * distance).powi(2));
            shares[l] = if !agrees {
                0.0
            } else if distance > 0.0 {
                1.0
            } else {
                SAME_ANCHOR
            };
        }
        shares
    }
}

#[inline(always)]
fn load(values: &[f32], first: usize) -> Lanes {
    let values = &values[first..][..LANES];
    lanes(|lane| values[lane])
}
