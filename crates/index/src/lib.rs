//! Finds the few prints worth comparing with a probe.
//!
//! Every search method is an inverted file. Its [`Scheme`] files a template under keys; a [`Segment`] holds the
//! postings of up to a million prints, bucket by bucket; and the method's search reads the buckets of a probe's keys.
//!
//! Segments are immutable and can be made again from the templates, so their layout may change in any release.
//! A [`SegmentBuilder`] makes one and [`merge`] joins several. Neither knows of files: a segment is written to any
//! `io::Write` and read from any [`Buffer`].

mod agreement;
mod bins;
pub mod lsh;
pub mod paths;
mod scheme;
mod segment;
pub mod tree;
mod votes;

pub use scheme::{Entries, Scheme};
pub use segment::{
    Bucket, Buffer, Damaged, GROUP_LEN, Group, MAX_PRINTS, MergeError, Reference, Segment, SegmentBuilder, Span, merge,
};
pub use votes::{BadParameter, KeypointsError, VoteError, Votes, VotingScheme};
