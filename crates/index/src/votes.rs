//! What the two voting methods, [`paths`](crate::paths) and [`lsh`](crate::lsh), have in common.

use std::{cmp::Reverse, collections::BTreeMap};

use ridgetree_template::{DecodeError, Template};

use crate::{Damaged, Scheme, Segment};

/// A search method whose answer is votes for prints.
pub trait VotingScheme: Scheme {
    /// Says why a template could be neither filed nor searched for.
    fn check(&self, _template: &Template) -> Result<(), KeypointsError> {
        Ok(())
    }

    /// Searches segments of this scheme. Prints that are not `live` take no votes and change no other's.
    fn vote(&self, segments: &[&Segment], probe: &Template, live: &dyn Fn(u64) -> bool) -> Result<Votes, VoteError>;
}

/// The votes of one probe or several.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Votes {
    /// The votes of each print that has any, by its id.
    pub prints: BTreeMap<u64, u32>,
    /// The postings in the buckets that were read. A probe reads no bucket twice.
    pub postings_read: u64,
    /// The postings in the index, counted once for each probe.
    pub postings_held: u64,
    /// The distances between descriptors that were worked out.
    pub distances: u64,
}

impl Votes {
    pub(crate) fn over(segments: &[&Segment]) -> Self {
        Self { postings_held: segments.iter().map(|segment| segment.posting_count() as u64).sum(), ..Self::default() }
    }

    /// Adds another probe's votes.
    pub fn add(&mut self, other: &Self) {
        for (&print_id, votes) in &other.prints {
            *self.prints.entry(print_id).or_default() += votes;
        }
        self.postings_read += other.postings_read;
        self.postings_held += other.postings_held;
        self.distances += other.distances;
    }

    /// The share of the index's postings that a probe read, as a mean over the probes.
    pub fn share_read(&self) -> f64 {
        self.postings_read as f64 / self.postings_held.max(1) as f64
    }

    /// Adds up the votes by each print's finger or subject. The most votes come first, and ties are in order of owner.
    pub fn ranked<Owner: Ord>(&self, mut owner: impl FnMut(u64) -> Owner) -> Vec<(Owner, u32)> {
        let mut totals = BTreeMap::new();
        for (&print_id, votes) in &self.prints {
            *totals.entry(owner(print_id)).or_default() += votes;
        }
        let mut ranking: Vec<_> = totals.into_iter().collect();
        ranking.sort_by_key(|&(_, votes)| Reverse(votes));
        ranking
    }
}

/// A method's parameter is outside its range. The text names it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadParameter(pub String);

impl BadParameter {
    pub(crate) fn unless_within<T>(name: &str, value: T, range: std::ops::RangeInclusive<T>) -> Result<(), Self>
    where
        T: PartialOrd + std::fmt::Display,
    {
        let (least, most) = (range.start(), range.end());
        range
            .contains(&value)
            .then_some(())
            .ok_or_else(|| Self(format!("{name} is {value}, not from {least} to {most}")))
    }
}

/// Why a template has no keypoints that an index can use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum KeypointsError {
    #[error("the template has no SIFT keypoints, and only an image can give them")]
    Missing,
    #[error("the template's SIFT keypoints were extracted with other parameters than the index's")]
    OtherRecipe,
    #[error(transparent)]
    Unreadable(#[from] DecodeError),
}

/// Why a search gave no votes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum VoteError {
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error(transparent)]
    Keypoints(#[from] KeypointsError),
}

/// A segment of prints whose ids count up from `first_id`.
#[cfg(test)]
pub(crate) fn segment_of(scheme: &dyn Scheme, prints: &[Template], first_id: u64) -> Segment {
    let mut builder = crate::SegmentBuilder::new(scheme);
    for (id, print) in (first_id..).zip(prints) {
        let mut entries = crate::Entries::default();
        scheme.file(print, &mut entries);
        builder.add(id, &entries);
    }
    builder.build()
}
