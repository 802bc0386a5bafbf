//! Everything that speaks for or against one alignment, as the terms of a weighted sum.

use crate::{growth::Alignment, layout::Layout, overlap::Overlap};

/// The terms' names. The first [`MINUTIAE_TERMS`] need no measured ridges.
pub const NAMES: [&str; 34] = [
    "constant",
    "pairs",
    "support",
    "root of support",
    "strain",
    "log of minutiae counts",
    "support for each minutia",
    "pairs' confidence",
    "mean confidence",
    "side of overlap",
    "area of overlap",
    "distortion",
    "overlap's quality",
    "unpaired",
    "paired",
    "paired share",
    "flow close",
    "flow close, by side",
    "flow apart",
    "flow apart, by side",
    "period ratio",
    "period close",
    "period close, by side",
    "period correlation",
    "period correlation, by side",
    "in phase",
    "in phase, by side",
    "steady",
    "steady, by side",
    "very steady",
    "very steady, by side",
    "widely steady",
    "widely steady, by side",
    "very widely steady, by side",
];

pub const MINUTIAE_TERMS: usize = 20;

pub type Terms = [f32; NAMES.len()];

/// Gives `None` when the prints hardly overlap.
pub fn gather(a: &Layout, b: &Layout, alignment: &Alignment) -> Option<Terms> {
    let overlap = Overlap::new(a, b, &alignment.warp(a, b))?;
    let mut is_paired = [[false; 256]; 2];
    let mut confidence = 0.0;
    for [i, j] in alignment.pairs().map(|pair| pair.map(usize::from)) {
        (is_paired[0][i], is_paired[1][j]) = (true, true);
        confidence += (a.confidence.as_flattened()[i] * b.confidence.as_flattened()[j]).sqrt();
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
    let ([unpaired, paired], ridges) = (tally, &overlap.agreement);
    let (pairs, support) = (alignment.len() as f32, alignment.support);
    let counts = (a.points.count * b.points.count + 1) as f32;
    // A mean's weight as evidence grows with the root of the area that it was taken over.
    let side = ridges.area.sqrt() / 100.0;
    Some([
        1.0,
        pairs,
        support,
        support.sqrt(),
        alignment.strain / pairs,
        ridgetree_simd::math::ln(counts),
        support / counts.sqrt(),
        confidence,
        confidence / (pairs + 1.0),
        side,
        side * side,
        ridges.distortion,
        ridges.quality,
        unpaired,
        paired,
        paired / (paired + unpaired + 2.0),
        ridges.flow_close,
        ridges.flow_close * side,
        ridges.flow_apart,
        ridges.flow_apart * side,
        ridges.period_ratio,
        ridges.period_close,
        ridges.period_close * side,
        ridges.period_correlation,
        ridges.period_correlation * side,
        ridges.in_phase,
        ridges.in_phase * side,
        ridges.steady[0],
        ridges.steady[0] * side,
        ridges.steady[1],
        ridges.steady[1] * side,
        ridges.steady[2],
        ridges.steady[2] * side,
        ridges.steady[3] * side,
    ])
}
