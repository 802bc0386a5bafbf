//! The minutiae tree of Mansukhani, Tulyakov and Govindaraju (2010).
//!
//! From each minutia, a path runs on to the nearest neighbour that it has not visited. Each step falls into a bin, and
//! the bins lead down a tree to a leaf that lists the prints with such a path. A probe's paths vote for the prints at
//! the leaves they reach. Only the leaves are stored, each as the bucket of its bins' key.

mod parameters;
mod route;
#[cfg(test)]
mod tests;

pub use parameters::{Binning, Feature, PathParameters, Search};
use ridgetree_template::{Minutia, Template};

use self::route::Router;
use crate::{
    BadParameter, Damaged, Entries, Scheme, Segment, VoteError, Votes, VotingScheme,
    agreement::{Agreement, Point},
    bins,
};

/// The most leaves that one path's bins lead to. Their number doubles with each value near a boundary.
const MAX_LEAVES: usize = 1_024;

/// Look-ups that are under way at once.
const LOOKAHEAD: usize = 12;

/// A record lists each minutia's x, y and direction, for the pose check.
type Stored = [u8; 5];

/// The tree of one set of parameters.
#[derive(Debug, Clone)]
pub struct PathTree {
    parameters: PathParameters,
}

/// A path from the probe's minutia `root` has reached the leaf of a print's path from its minutia `tag`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    ordinal: u32,
    root: u8,
    tag: u16,
}

impl PathTree {
    /// Checks the parameters.
    pub fn new(parameters: PathParameters) -> Result<Self, BadParameter> {
        parameters.check().map(|()| Self { parameters })
    }

    /// Each leaf that the probe reaches, with the root it was reached from.
    fn leaves(&self, probe: &[Minutia]) -> Vec<(u64, u8)> {
        let mut router = Router::new(probe, &self.parameters, self.parameters.search);
        let (mut reached, mut leaves) = (Vec::new(), Vec::new());
        for root in 0..probe.len() as u8 {
            router.routes(root, &mut |forks, budget| bins::walk(forks, budget, MAX_LEAVES, &mut leaves));
            reached.extend(leaves.drain(..).map(|(key, _)| (key, root)));
        }
        reached
    }
}

impl Scheme for PathTree {
    /// How the tree is searched is no part of it.
    fn id(&self) -> String {
        let PathParameters { minutiae, kplet, first_step, bins, .. } = &self.parameters;
        let bins: Vec<_> = bins.iter().map(|binning| (binning.feature, &binning.boundaries)).collect();
        format!("paths 1: {minutiae} minutiae, k-plets of {kplet}, first step {first_step}, {bins:?}")
    }

    fn code_len(&self) -> usize {
        0
    }

    fn file(&self, template: &Template, entries: &mut Entries) {
        let mut router = Router::new(template.minutiae(), &self.parameters, Search::SINGLE);
        for (root, minutia) in template.minutiae().iter().enumerate() {
            router.routes(root as u8, &mut |forks, _| entries.push(bins::key(forks), root as u16, &[]));
            let ([x0, x1], [y0, y1]) = (minutia.x.to_le_bytes(), minutia.y.to_le_bytes());
            let stored: Stored = [x0, x1, y0, y1, minutia.direction];
            entries.record.extend(stored);
        }
    }
}

impl VotingScheme for PathTree {
    /// Each of the probe's minutiae gives one vote to every print that its paths reach.
    fn vote(&self, segments: &[&Segment], probe: &Template, live: &dyn Fn(u64) -> bool) -> Result<Votes, VoteError> {
        let (minutiae, mut votes) = (probe.minutiae(), Votes::over(segments));
        let (leaves, mut hits, mut agreement) = (self.leaves(minutiae), Vec::new(), Agreement::default());
        for segment in segments {
            hits.clear();
            for leaf in occupied(segment, &leaves)?.chunk_by(|a, b| a.0 == b.0) {
                let bucket = segment.bucket(leaf[0].0)?;
                votes.postings_read += bucket.len() as u64;
                for posting in bucket.references() {
                    hits.extend(leaf.iter().map(|&(_, root)| Hit {
                        ordinal: posting.ordinal(),
                        root,
                        tag: posting.tag(),
                    }));
                }
            }
            hits.sort_unstable();
            for hits in hits.chunk_by(|a, b| a.ordinal == b.ordinal) {
                let (ordinal, roots) = (hits[0].ordinal, hits.chunk_by(|a, b| a.root == b.root).count() as u32);
                let print_id = segment.print_id(ordinal)?;
                if !live(print_id) {
                    continue;
                }
                let count = if self.parameters.pose_check && roots > 1 {
                    let (stored, _) = segment.record(ordinal)?.as_chunks();
                    for hit in hits {
                        let (own, theirs) = (minutiae[usize::from(hit.root)], stored.get(usize::from(hit.tag)));
                        let &[x0, x1, y0, y1, direction] = theirs.ok_or(Damaged)?;
                        let [x, y] = [[x0, x1], [y0, y1]].map(u16::from_le_bytes);
                        agreement.claim(hit.root.into(), point(own), point(Minutia { x, y, direction, ..own }));
                    }
                    agreement.settle()
                } else {
                    roots
                };
                votes.prints.insert(print_id, count);
            }
        }
        Ok(votes)
    }
}

/// The leaves that hold postings, in order and each once for a root. They are far fewer than all that were reached.
fn occupied(segment: &Segment, leaves: &[(u64, u8)]) -> Result<Vec<(u64, u8)>, Damaged> {
    let mut found = Vec::new();
    for (place, &leaf) in leaves.iter().enumerate() {
        if let Some(&(later, _)) = leaves.get(place + LOOKAHEAD) {
            segment.expect_key(later);
        }
        if segment.bucket_len(leaf.0)? > 0 {
            found.push(leaf);
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn point(minutia: Minutia) -> Point {
    [minutia.x.into(), minutia.y.into(), minutia.radians()]
}
