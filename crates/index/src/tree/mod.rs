//! The default index: a minutiae tree whose paths are triangles of near neighbours.
//!
//! A triangle's `shape` is six numbers that do not depend on the pose. Each is one level of the tree, and the leaf is
//! a bucket of postings. A search narrows the gallery in four steps, each dearer than the last and given fewer prints:
//!
//! 1. `branches` picks the leaves that are likeliest to hold the mate for the postings they cost.
//! 2. `scan` weighs every posting there by its finer shape and the ridge flow around it, and keeps the best as hits.
//! 3. `poses` adds up the hits on a print that agree on one pose.
//! 4. `chart` lays the `sketch` of each well-voted print over the probe.
//!
//! Every weight is the logarithm of a likelihood ratio between the mate and a stranger, in nats.

mod branches;
mod chart;
mod kplets;
mod noise;
mod placement;
mod poses;
mod scan;
mod shape;
mod sketch;

use ridgetree_template::{Points, Template};

use crate::{Damaged, Entries, Scheme, Segment};

/// Triangles filed for each minutia, and for a whole print: what its share of memory allows.
const FILED_EACH: f32 = 9.0;
const FILED_MOST: f32 = 360.0;

/// A probe tries more, since its neighbours are not quite the mate's.
const TRIED_EACH: f32 = 30.0;
const TRIED_MOST: f32 = 1000.0;

/// The [`Scheme`] of the default index.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tree;

impl Scheme for Tree {
    fn id(&self) -> String {
        "tree 1".to_owned()
    }

    fn code_len(&self) -> usize {
        shape::CODE_LEN
    }

    fn file(&self, template: &Template, entries: &mut Entries) {
        let (minutiae, Some(flow)) = (template.minutiae(), template.flow()) else { return };
        let points = Points::new(minutiae);
        let triangles = kplets::choose(&points, (FILED_EACH * minutiae.len() as f32).min(FILED_MOST) as usize);
        let corners: Vec<_> = triangles.iter().map(|triangle| shape::filed_order(&points, triangle.corners)).collect();
        let marks: Vec<_> = minutiae.iter().map(|minutia| sketch::Mark::new(template, minutia)).collect();
        shape::describe(
            &points,
            &flow,
            template.ridges().is_some(),
            &corners,
            #[inline(always)]
            |corners, shapes| {
                let (keys, codes) = shapes.encode();
                for (lane, corners) in corners.iter().enumerate() {
                    let tag = marks[usize::from(corners[0])].tag();
                    entries.push(keys[lane].into(), tag.0, &codes[lane].to_le_bytes()[..shape::CODE_LEN]);
                }
            },
        );
        sketch::write(&marks, &mut entries.record);
    }
}

/// How much each step of a search may do.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Leaves whose size is looked up.
    pub leaves: usize,
    /// Postings that are read.
    pub postings: usize,
    /// Postings that are kept as votes.
    pub hits: usize,
    /// Poses that are checked against a sketch.
    pub checks: usize,
    /// Prints that are returned.
    pub candidates: usize,
}

/// A print that is worth comparing with the probe.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    /// The id that it was added under.
    pub print_id: u64,
    /// A minutia of the probe and one of the print that seem to be the same.
    pub pair: [usize; 2],
    /// Ranks the candidates of one probe. It is no score.
    pub merit: f32,
}

/// What a search found, and the work that it took.
#[derive(Debug, Clone, Default)]
pub struct Shortlist {
    /// The likeliest first, each print once.
    pub candidates: Vec<Candidate>,
    /// The postings that were read.
    pub postings_read: usize,
}

/// Searches segments of the [`Tree`] scheme.
pub fn search(segments: &[&Segment], probe: &Template, budget: Budget) -> Result<Shortlist, Damaged> {
    let Some(flow) = probe.flow() else { return Ok(Shortlist::default()) };
    let points = Points::new(probe.minutiae());
    let triangles = kplets::choose(&points, (TRIED_EACH * points.count as f32).min(TRIED_MOST) as usize);
    let paths = branches::paths(probe, &points, &flow, &triangles);
    let leaves = branches::choose_leaves(segments, &paths, budget)?;
    let hits = scan::scan(segments, &paths, &leaves, budget.hits)?;
    let leads = poses::leads(&points, hits, budget.checks);
    let candidates = chart::Chart::new(&points, &flow).best_of(segments, &leads, budget.candidates)?;
    Ok(Shortlist { candidates, postings_read: leaves.postings })
}

/// Keeps the `count` items of the highest merit, in no order.
fn keep_best<T>(items: &mut Vec<T>, count: usize, merit: impl Fn(&T) -> f32) {
    if count < items.len() {
        items.select_nth_unstable_by(count, |a, b| merit(b).total_cmp(&merit(a)));
        items.truncate(count);
    }
}
