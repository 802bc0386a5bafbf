//! Adds up the hits on a print that agree on how it lies over the probe.

use std::f32::consts::TAU;

use ridgetree_simd::math;
use ridgetree_template::Points;

use super::{
    keep_best,
    scan::{Hit, Hits, UNITS, retain},
    sketch::Tag,
};
use crate::MAX_PRINTS;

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
const HITS_EACH: f32 = 8.0;

/// A print's heaviest hits are enough to tell, and pairing all of a mate's would take long.
const MOST_HITS: usize = 16;

/// A print with a pose.
#[derive(Clone, Copy)]
pub struct Lead {
    pub segment: u32,
    /// The heaviest of the hits that agree.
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
            keep_crowded(hits, bar, (share * hits.len() as f32) as usize + MOST_HITS);
        }
        sort_by_print(hits);
        for hits in hits.chunk_by_mut(|a, b| a.reference.ordinal() == b.reference.ordinal()) {
            let (hit, votes) = best_pose(probe, hits, bar);
            leads.push(Lead { segment: segment as u32, hit, votes });
        }
    }
    keep_best(&mut leads, count, |lead| lead.votes);
    leads
}

/// Keeps about `count` hits: those on the prints that would have the most votes if all their hits agreed.
fn keep_crowded(hits: &mut Vec<Hit>, bar: i8, count: usize) {
    let prints = hits.iter().map(|hit| hit.reference.ordinal() as usize + 1).max().unwrap_or(0).min(MAX_PRINTS);
    let mut totals = vec![0u8; prints];
    for hit in hits.iter() {
        let total = &mut totals[hit.reference.ordinal() as usize];
        *total = total.saturating_add(hit.weight.abs_diff(bar).saturating_add((0.5 * AGREEMENT * UNITS) as u8));
    }
    let total = |hit: &Hit| usize::from(totals[hit.reference.ordinal() as usize]);
    let mut counts = [0; 256];
    hits.iter().for_each(|hit| counts[total(hit)] += 1);
    let mut kept = 0;
    let least = counts.iter().rposition(|more| {
        kept += more;
        kept >= count
    });
    retain(hits, |hit| total(hit) >= least.unwrap_or(0));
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

/// The hit that the others support best, with its votes.
fn best_pose(probe: &Points, hits: &mut [Hit], bar: i8) -> (Hit, f32) {
    let nats = |hit: &Hit| f32::from(hit.weight.abs_diff(bar)) / UNITS;
    if hits.len() > MOST_HITS {
        hits.sort_unstable_by_key(|hit| std::cmp::Reverse(hit.weight));
    }
    let hits = &hits[..hits.len().min(MOST_HITS)];
    let [mut from_x, mut from_y, mut to_x, mut to_y, mut rotation, mut worth] = [[0.0; MOST_HITS]; 6];
    for (index, hit) in hits.iter().enumerate() {
        let (from, to) = (probe.get(hit.anchor.into()), Tag(hit.reference.tag()).place());
        (from_x[index], from_y[index], to_x[index], to_y[index]) = (from[0], from[1], to[0], to[1]);
        (rotation[index], worth[index]) = (to[2] - from[2], AGREEMENT + SECOND_WEIGHT * nats(hit));
    }
    let mut best = (hits[0], 0.0);
    for (own, hit) in hits.iter().enumerate() {
        let mut votes = nats(hit) - SAME_ANCHOR * worth[own];
        for other in 0..hits.len() {
            let turn = math::wrap(rotation[other] - rotation[own]);
            let (sin, cos) = math::sin_cos(rotation[own] + 0.5 * turn);
            let (dx, dy) = (from_x[other] - from_x[own], from_y[other] - from_y[own]);
            let miss = |pixels: f32| math::wrap(pixels * (TAU / Tag::PERIOD)) * (Tag::PERIOD / TAU);
            let miss_x = miss(to_x[other] - to_x[own] - (cos * dx - sin * dy));
            let miss_y = miss(to_y[other] - to_y[own] - (sin * dx + cos * dy));
            let distance = (dx * dx + dy * dy).sqrt();
            let agrees = (turn.abs() < MAX_TURN)
                & (miss_x * miss_x + miss_y * miss_y < (MAX_SHIFT + MAX_STRETCH * distance).powi(2));
            votes += if agrees { worth[other] * if distance > 0.0 { 1.0 } else { SAME_ANCHOR } } else { 0.0 };
        }
        if votes > best.1 {
            best = (*hit, votes);
        }
    }
    best
}
