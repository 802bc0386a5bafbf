//! Everything that speaks for or against one alignment, as the terms of a weighted sum.

use std::ops::Range;

use ridgetree_simd::math;

use crate::{
    growth::Alignment,
    layout::Layout,
    overlap::Overlap,
    pairing::{Pairing, is_dirt},
};

pub const NAMES: [&str; 38] = [
    "distortion",
    "pairs' confidence",
    "log of pairs, by side",
    "flow close, by side",
    "support for each minutia",
    "support over side",
    "paired share, by side",
    "crowding over side",
    "unpaired over area",
    "unpaired near pairs, over area",
    "sure unpaired for each pair",
    "overlap's quality",
    "flow apart near pairs, by side",
    "constant",
    "fewness",
    "smallness",
    "log of areas",
    "log of minutiae",
    "coarseness",
    "coarseness, by side",
    "prints' quality",
    "prints' quality, by side",
    "side",
    "aligned by flow",
    "period apart",
    "period correlation",
    "period correlation, by side",
    "even over one cell",
    "even over two cells",
    "plainer print",
    "less plain print",
    "even over squares",
    "even at bends",
    "even far from pairs",
    "steady at bends",
    "steady flow",
    "in phase near pairs",
    "bends",
];

/// The terms that count when one print or both has minutiae only, and when both have ridge cells.
pub const MINUTIAE_TERMS: Range<usize> = 0..18;
pub const RIDGE_TERMS: Range<usize> = 5..NAMES.len();

/// The terms that tell of the two prints and not of their likeness.
pub const SIZE_TERMS: Range<usize> = 13..24;

pub type Terms = [f32; NAMES.len()];

/// A print with about this many minutiae has so few that most of them can pair up by chance.
const FEW: f32 = 10.0;

/// Likewise for so many square pixels of ridges.
pub const SMALL: f32 = 10_000.0;

/// What is taken over an overlap is divided by its side plus this many pixels, so that a sliver says little.
const LEAST_SIDE: f32 = 50.0;

/// Unpaired minutiae far from the pairs excuse those near them, since they tell of a noisy print. They do so only up to
/// what real prints have, over the area and for each pair, or a template could gain by being packed with them.
const MOST_UNPAIRED: [f32; 2] = [7.0, 2.5];

/// Gives `None` when the prints hardly overlap, or only the sensor's dirt does.
pub fn gather(a: &Layout, b: &Layout, alignment: &Alignment) -> Option<Terms> {
    let overlap = Overlap::new(a, b, alignment).filter(|_| !is_dirt(a, b, alignment))?;
    let (minutiae, ridges, phase) = (Pairing::new(a, b, alignment, &overlap), &overlap.agreement, &overlap.coherence);
    let (pairs, support) = (alignment.len() as f32, alignment.support);
    let counts = (a.points.count as f32 + FEW) * (b.points.count as f32 + FEW);
    // A mean's weight as evidence grows with the root of the area that it was taken over. In 100 pixels.
    let (side, room) = (ridges.area.sqrt() / 100.0, (ridges.area.sqrt() + LEAST_SIDE) / 100.0);
    let coarseness = a.field.coarseness + b.field.coarseness;
    Some([
        ridges.distortion,
        minutiae.confidence / room,
        math::ln(pairs.max(1.0)) * side,
        ridges.flow_close * side,
        support / counts.sqrt(),
        support / room,
        side * minutiae.confidence / (minutiae.confidence + minutiae.unpaired_sure + 1.0),
        minutiae.crowding / room,
        (minutiae.unpaired / (room * room)).min(MOST_UNPAIRED[0]),
        minutiae.unpaired_near / (room * room),
        (minutiae.unpaired_sure / (pairs + 2.0)).min(MOST_UNPAIRED[1]),
        ridges.quality,
        ridges.flow_apart * side,
        1.0,
        FEW / (a.points.count.min(b.points.count) as f32 + FEW),
        SMALL / (a.field.area.min(b.field.area) + SMALL),
        math::ln(a.field.area * b.field.area / (SMALL * SMALL)),
        math::ln(counts / (FEW * FEW)),
        coarseness,
        coarseness * side,
        a.field.quality + b.field.quality,
        (a.field.quality + b.field.quality) * side,
        side,
        f32::from(pairs == 0.0),
        ridges.period_apart,
        ridges.period_correlation,
        ridges.period_correlation * side,
        phase.even[0],
        phase.even[1],
        phase.plain[0],
        phase.plain[1],
        phase.even_squares,
        phase.even_bends,
        phase.even_far,
        phase.steady_bends,
        phase.steady_flow,
        phase.in_phase,
        phase.bends,
    ])
}
