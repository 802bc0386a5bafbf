//! Everything that speaks for or against one alignment, as the terms of a weighted sum.

use std::ops::Range;

use ridgetree_simd::math;

use crate::{growth::Alignment, layout::Layout, overlap::Overlap};

pub const NAMES: [&str; 29] = [
    "strain",
    "distortion",
    "pairs' confidence",
    "log of pairs",
    "flow apart",
    "area of overlap",
    "constant",
    "fewness",
    "smallness",
    "support",
    "support for each minutia",
    "log of pairs, by side",
    "crowding, by side",
    "overlap's quality",
    "paired share, by side",
    "flow close",
    "flow close, by side",
    "unpaired",
    "period ratio",
    "period correlation",
    "steady at pairs",
    "in phase at pairs",
    "steady bend",
    "even along lines",
    "even over squares",
    "even over squares, by side",
    "even along diagonals",
    "even along long lines",
    "even bend",
];

/// The terms that count when one print or both has minutiae only, and when both have ridge cells.
pub const MINUTIAE_TERMS: Range<usize> = 0..17;
pub const RIDGE_TERMS: Range<usize> = 6..NAMES.len();

/// The terms that tell of the two prints and not of their likeness.
pub const SIZE_TERMS: Range<usize> = 6..9;

pub type Terms = [f32; NAMES.len()];

/// A print with about this many minutiae has so few that most of them can pair up by chance.
const FEW: f32 = 10.0;

/// Likewise for so many square pixels of ridges.
const SMALL: f32 = 10_000.0;

/// Sums over the pairs of an alignment.
#[derive(Default)]
struct Paired {
    confidence: f32,
    crowding: f32,
    steady: f32,
    in_phase: f32,
}

/// Gives `None` when the prints hardly overlap.
pub fn gather(a: &Layout, b: &Layout, alignment: &Alignment) -> Option<Terms> {
    let overlap = Overlap::new(a, b, &alignment.warp(a, b))?;
    let (mut is_paired, mut sums) = ([[false; 256]; 2], Paired::default());
    for [i, j] in alignment.pairs().map(|pair| pair.map(usize::from)) {
        (is_paired[0][i], is_paired[1][j]) = (true, true);
        let [x, y, _] = a.points.get(i);
        let [steady, in_phase] = overlap.phase_around(x, y);
        sums.steady += steady;
        sums.in_phase += in_phase;
        sums.confidence += (a.confidence.as_flattened()[i] * b.confidence.as_flattened()[j]).sqrt();
        sums.crowding += a.crowding.as_flattened()[i] + b.crowding.as_flattened()[j];
    }
    // A minutia counts as far as it is sure and the other print is clear there.
    let mut tally = [0.0; 2];
    for (layout, is_paired, first) in [(a, &is_paired[0], true), (b, &is_paired[1], false)] {
        for (index, confidence) in layout.confidence.as_flattened()[..layout.points.count].iter().enumerate() {
            let [x, y, _] = layout.points.get(index);
            let seen = if first { overlap.under_first(x, y) } else { overlap.over_second(x, y) };
            tally[usize::from(is_paired[index])] += confidence * seen;
        }
    }
    let ([unpaired, paired], ridges, phase) = (tally, &overlap.agreement, &overlap.coherence);
    let (pairs, support) = (alignment.len() as f32, alignment.support);
    // A mean's weight as evidence grows with the root of the area that it was taken over.
    let side = ridges.area.sqrt() / 100.0;
    Some([
        alignment.strain / pairs,
        ridges.distortion,
        sums.confidence,
        math::ln(pairs),
        ridges.flow_apart,
        side * side,
        1.0,
        FEW / (a.points.count.min(b.points.count) as f32 + FEW),
        SMALL / (a.field.area.min(b.field.area) + SMALL),
        support,
        support / ((a.points.count as f32 + FEW) * (b.points.count as f32 + FEW)).sqrt(),
        math::ln(pairs) * side,
        sums.crowding * side,
        ridges.quality,
        paired / (paired + unpaired + 2.0) * side,
        ridges.flow_close,
        ridges.flow_close * side,
        unpaired,
        ridges.period_ratio,
        ridges.period_correlation,
        sums.steady,
        // Whichever of black and white the ridges are.
        sums.in_phase.abs(),
        phase.steady_bend,
        phase.even[0],
        phase.even[1],
        phase.even[1] * side,
        phase.even[2],
        phase.even[3],
        phase.even_bend,
    ])
}
