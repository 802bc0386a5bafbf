//! Reduced SIFT with locality-sensitive hashing, after Shuai, Zhang and Hao (2008).
//!
//! Each keypoint is filed under one key for each hash table. A probe's keypoint is compared with those that share any
//! of its buckets, and votes for the print of the nearest. A finger's composite set is the keypoints of all its prints,
//! so its votes are theirs added up.

mod hash;
mod nearest;
mod parameters;
#[cfg(test)]
mod tests;

pub use parameters::LshParameters;
use ridgetree_template::{Keypoint, Template};

use self::{hash::UnaryHash, nearest::Nearest};
use crate::{
    BadParameter, Entries, KeypointsError, Scheme, Segment, VoteError, Votes, VotingScheme,
    agreement::{Agreement, Point},
};

/// The most keypoints used of a print, strongest first: what a posting's tag can count.
pub const MAX_KEYPOINTS: usize = 1 << 12;

/// The hash tables of one set of parameters.
#[derive(Debug, Clone)]
pub struct SiftLsh {
    parameters: LshParameters,
    hash: UnaryHash,
}

impl SiftLsh {
    /// Checks the parameters and draws the hash functions.
    pub fn new(parameters: LshParameters) -> Result<Self, BadParameter> {
        parameters.check()?;
        Ok(Self { hash: UnaryHash::new(&parameters), parameters })
    }

    fn keypoints(&self, template: &Template) -> Result<Vec<Keypoint>, KeypointsError> {
        let stored = template.keypoints()?.ok_or(KeypointsError::Missing)?;
        let mut points = stored.reduced_to(&self.parameters.keypoints).ok_or(KeypointsError::OtherRecipe)?.points;
        points.truncate(MAX_KEYPOINTS);
        Ok(points)
    }
}

impl Scheme for SiftLsh {
    /// How the tables are searched is no part of it.
    fn id(&self) -> String {
        let LshParameters { keypoints, bits, tables, seed, .. } = &self.parameters;
        format!("sift 1: {tables} tables of {bits} bits from seed {seed}, {keypoints:?}")
    }

    fn code_len(&self) -> usize {
        0
    }

    /// Files nothing of a template that [`VotingScheme::check`] refuses.
    fn file(&self, template: &Template, entries: &mut Entries) {
        let keypoints = self.keypoints(template).unwrap_or_default();
        for (key, keypoint) in self.hash.keys(&keypoints) {
            entries.push(key, keypoint, &[]);
        }
        entries.record.extend(keypoints.iter().flat_map(Keypoint::to_bytes));
    }
}

impl VotingScheme for SiftLsh {
    fn check(&self, template: &Template) -> Result<(), KeypointsError> {
        self.keypoints(template).map(drop)
    }

    /// Each of the probe's keypoints gives one vote to every print that has one of its nearest neighbours.
    fn vote(&self, segments: &[&Segment], probe: &Template, live: &dyn Fn(u64) -> bool) -> Result<Votes, VoteError> {
        let (keypoints, mut votes) = (self.keypoints(probe)?, Votes::over(segments));
        let mut nearest = Nearest::new(&keypoints, self.hash.keys(&keypoints), self.parameters.neighbours);
        for segment in segments {
            nearest.search(segment, live, &mut votes)?;
        }
        let mut found = nearest.finish();
        found.sort_by_key(|(voter, neighbour)| (neighbour.print_id, *voter));
        let mut agreement = Agreement::default();
        for claims in found.chunk_by(|a, b| a.1.print_id == b.1.print_id) {
            let count = if self.parameters.pose_check {
                for (voter, neighbour) in claims {
                    agreement.claim(*voter as u32, point(&keypoints[*voter]), neighbour.point);
                }
                agreement.settle()
            } else {
                claims.chunk_by(|a, b| a.0 == b.0).count() as u32
            };
            votes.prints.insert(claims[0].1.print_id, count);
        }
        Ok(votes)
    }
}

fn point(keypoint: &Keypoint) -> Point {
    let [x, y] = keypoint.position();
    [x, y, keypoint.radians()]
}
