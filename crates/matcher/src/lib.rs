//! Compares two templates and says how unlikely their likeness is between different fingers.
//!
//! 1. `seeds`: minutiae are paired by their surroundings, which do not depend on the pose.
//! 2. `growth`: each good pair grows into an alignment, under a warp that models elastic skin.
//!    `flow_search` aligns a print that has hardly any minutiae.
//! 3. `overlap`, `coherence`, `pairing`: the best alignments' ridges and minutiae are compared where the prints overlap.
//! 4. `evidence`, `model`: a fitted sum of it all is turned into a false match rate.
//!
//! A score is -10 log10 of the chance that two different fingers score that high.

mod chance;
mod coherence;
mod evidence;
mod field;
pub mod fit;
mod flow_search;
#[rustfmt::skip]
mod fitted;
mod growth;
mod layout;
mod model;
mod overlap;
mod pairing;
mod phase;
mod seeds;
mod surroundings;
mod warp;

pub use chance::{best_of, threshold};
pub use layout::Layout;
use ridgetree_template::Template;

use crate::{
    evidence::Terms,
    growth::{Alignment, Grower},
    model::Model,
    seeds::Likeness,
    surroundings::Surroundings,
};

/// Identifies the weights and the calibration. Scores of one version can be compared with each other.
pub const CALIBRATION_VERSION: u32 = fitted::VERSION;

/// The seeds that are grown into alignments, and the alignments whose ridges are compared: for a print of one minutia,
/// then the least and the most. A small print's seeds say less and cost less, so it gets more of them.
const SEEDS: [usize; 3] = [300, 8, 30];
const FINALISTS: [usize; 3] = [85, 2, 10];

/// Past this many minutiae a print offers so many false seeds that it gets up to twice as many tries.
const ROLLED: usize = 64;

/// A print with fewer minutiae may well have no true one, so it is aligned by its flow too.
const ENOUGH_MINUTIAE: usize = 4;

/// For each finalist, an alignment may fall short of the best one's promise by this share. Others hardly ever win.
const LEEWAY: f32 = 0.1;

/// A template with everything worked out that does not depend on the other one.
pub struct Prepared {
    layout: Layout,
    surroundings: Surroundings,
}

impl Prepared {
    /// Worth keeping when a template is compared many times.
    pub fn new(template: &Template) -> Self {
        Layout::new(template).into()
    }

    /// The part that [`estimate`] needs.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}

impl From<Layout> for Prepared {
    fn from(layout: Layout) -> Self {
        Self { surroundings: Surroundings::new(&layout), layout }
    }
}

/// The score of two prints, at any rotation. It is the same in both directions.
pub fn compare(a: &Prepared, b: &Prepared) -> f32 {
    Model::fitted(&a.layout, &b.layout).score(&finalists(a, b))
}

/// The minutiae that [`compare`]'s best alignment pairs up: an index into `a`'s and one into `b`'s.
pub fn paired_minutiae(a: &Prepared, b: &Prepared) -> Vec<[usize; 2]> {
    let swapped = !a.layout.goes_before(&b.layout);
    let (a, b) = if swapped { (b, a) } else { (a, b) };
    let model = Model::fitted(&a.layout, &b.layout);
    let score = |alignment: &Alignment| model.score(evidence::gather(&a.layout, &b.layout, alignment).as_slice());
    let best = alignments(a, b).into_iter().max_by(|x, y| score(x).total_cmp(&score(y)));
    let in_order = |[i, j]: growth::Pair| if swapped { [j, i] } else { [i, j] }.map(usize::from);
    best.map_or(Vec::new(), |alignment| alignment.pairs().map(in_order).collect())
}

/// About what [`compare`] would give if minutia `pair[0]` of `a` is minutia `pair[1]` of `b`, for a tenth of the work.
pub fn estimate(a: &Layout, b: &Layout, pair: [usize; 2]) -> f32 {
    if pair[0] >= a.points.count || pair[1] >= b.points.count {
        return 0.0;
    }
    let (a, b, [i, j]) = if a.goes_before(b) { (a, b, pair) } else { (b, a, [pair[1], pair[0]]) };
    let alignment = Grower::new(a, b).grow([i as u8, j as u8]);
    Model::fitted(a, b).score(evidence::gather(a, b, &alignment).as_slice())
}

/// The evidence for each of the most promising alignments.
fn finalists(a: &Prepared, b: &Prepared) -> Vec<Terms> {
    let (a, b) = if a.layout.goes_before(&b.layout) { (a, b) } else { (b, a) };
    alignments(a, b).iter().filter_map(|alignment| evidence::gather(&a.layout, &b.layout, alignment)).collect()
}

/// The most promising ways to lay `a` over `b`.
fn alignments(a: &Prepared, b: &Prepared) -> Vec<Alignment> {
    let [seeds, finalists] =
        [SEEDS, FINALISTS].map(|[work, least, most]| (work / a.layout.points.count.max(1)).clamp(least, most));
    let [seeds, finalists] =
        [seeds, finalists].map(|count| count * b.layout.points.count.clamp(ROLLED, 2 * ROLLED) / ROLLED);
    let likeness = Likeness::new(&a.surroundings, &b.surroundings);
    let mut grower = Grower::new(&a.layout, &b.layout);

    let mut grown: Vec<(f32, Alignment)> = Vec::with_capacity(seeds);
    for seed in likeness.seeds() {
        // A pair that two alignments hold already would only give a third like them.
        if grown.iter().filter(|(_, alignment)| alignment.holds(seed)).count() < 2 {
            let alignment = grower.grow(seed);
            grown.push((likeness.promise(&alignment), alignment));
            if grown.len() == seeds {
                break;
            }
        }
    }
    grown.sort_by(|x, y| y.0.total_cmp(&x.0));

    let mut distinct: Vec<Alignment> = Vec::with_capacity(finalists);
    let bar = grown.first().map_or(0.0, |(promise, _)| promise * (1.0 - LEEWAY * finalists as f32));
    for (_, alignment) in grown.into_iter().take_while(|(promise, _)| *promise >= bar) {
        if distinct.len() < finalists && !distinct.iter().any(|better| alignment.repeats(better)) {
            distinct.push(alignment);
        }
    }
    if a.layout.has_ridges && b.layout.has_ridges && a.layout.points.count < ENOUGH_MINUTIAE {
        distinct.extend(flow_search::alignments(&a.layout.field, &b.layout.field));
    }
    distinct
}
