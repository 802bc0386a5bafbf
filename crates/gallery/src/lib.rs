//! Fingerprint identification: given a print, say who it belongs to.
//!
//! A [`Print`] is [`read`] from a file, or made from an [`Image`] or a [`Template`].
//! A [`Gallery`] is a folder of prints, each enrolled under a
//! subject's name. [`Gallery::identify`] searches it, [`Gallery::verify`] checks one subject, and [`compare`] needs no
//! gallery at all.
//!
//! A score is -10 log10 of the chance that a stranger scores that high: 40 is 1 in 10,000. It depends on the query and
//! the subject alone, never on who else is enrolled.
//!
//! A gallery may be shared by threads and by processes. Each call sees whatever was acknowledged before it began.
//!
//! What this reference shows is kept from release to release. Whatever is `#[doc(hidden)]` is for the project's own
//! command line, server and Python package, and may change in any release, as may every `ridgetree-*` crate. So end
//! options with `..Default::default()`, which leaves room for new ones.

mod browsing;
mod cascade;
mod check;
mod composite;
mod decision;
mod dedup;
mod enroll;
mod error;
mod error_kind;
mod exhaustive;
mod fusion;
mod gallery;
mod history;
mod identify;
mod images;
mod indexes;
mod named;
mod portable;
mod print;
mod query;
mod reading;
#[doc(hidden)]
pub mod report;
mod searchable;
#[doc(hidden)]
pub mod shards;
mod subjects;
mod tokens;
mod unique;
mod verify;
mod voting;
mod voting_index;

pub use check::Checked;
pub use decision::Outcome;
pub use dedup::{Band, DedupOptions, DuplicatePair, Duplicates};
pub use enroll::{EnrollOptions, Enrolled, Enroller};
pub use error::{Error, Result};
pub use error_kind::ErrorKind;
pub use gallery::{Gallery, IndexInfo, Info};
pub use identify::{Candidate, Identification, Method, SearchOptions};
pub use images::Reextracted;
pub use portable::{Archive, ImportOptions, Transferred};
pub use print::{Extractor, Print};
pub use reading::{Decoded, ReadOptions, read};
pub use ridgetree_formats::{Position, TemplateFormat, UnknownPosition};
pub use ridgetree_store::PrintRecord;
pub use ridgetree_template::{DecodeError, Finger, Image, ImageError, Minutia, MinutiaKind, Template, UnknownFinger};
pub use subjects::{Removed, Subject};
pub use verify::{DEFAULT_FMR, Verification, compare, verify};
pub use voting_index::{VotingIndex, VotingMethod};
#[doc(hidden)]
pub use {
    browsing::{Page, likest},
    dedup::DedupProgress,
    ridgetree_extract::{DpiDoubt, ExtractError, Flaw, extract},
    ridgetree_formats::FormatError,
    ridgetree_matcher::CALIBRATION_VERSION,
    ridgetree_store::Error as StoreError,
    tokens::{Secret, Token, TokenScope},
};

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
