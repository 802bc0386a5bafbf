use std::{
    io,
    path::{Path, PathBuf},
};

use ridgetree_extract::ExtractError;
use ridgetree_formats::FormatError;
use ridgetree_index::{Damaged, KeypointsError};
use ridgetree_sift::SiftError;
use ridgetree_store::BadName;
use ridgetree_template::{DecodeError, ImageError};

use crate::{Gallery, SearchOptions, VotingMethod};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message holds the whole cause, for people; [`Error::kind`] is for programs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[doc(hidden)]
    #[error("{0:?} is not a gallery")]
    NoGallery(PathBuf),
    #[doc(hidden)]
    #[error("{0:?} is not a gallery and is not empty: a new gallery needs a folder of its own")]
    Occupied(PathBuf),
    #[doc(hidden)]
    #[error("the gallery {0:?} has lost its store: restore it from a backup")]
    StoreMissing(PathBuf),
    #[doc(hidden)]
    #[error("{path:?}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[doc(hidden)]
    #[error(transparent)]
    Store(#[from] ridgetree_store::Error),
    #[doc(hidden)]
    #[error("the gallery cannot be searched now: {0}")]
    Unavailable(String),
    #[doc(hidden)]
    #[error(transparent)]
    IndexDamaged(#[from] Damaged),
    #[doc(hidden)]
    #[error("the index is {missing} prints behind, too many to make up in memory, and cannot be written: {cause}")]
    IndexBehind { missing: u64, cause: Box<Error> },
    #[doc(hidden)]
    #[error("the gallery has an index {0:?} that this ridgetree cannot keep")]
    UnknownIndex(String),
    #[doc(hidden)]
    #[error("the gallery has no {0} index: enroll with `--with {0}` to give it one")]
    NoIndex(VotingMethod),
    #[doc(hidden)]
    #[error("the gallery's {0} index is not the published one, which `--with {0} --published` enrolls")]
    NotPublished(VotingMethod),
    #[doc(hidden)]
    #[error("{0}")]
    Parameter(String),
    #[doc(hidden)]
    #[error("the gallery's sift index cannot take it: {0}")]
    Keypoints(#[from] KeypointsError),
    #[doc(hidden)]
    #[error("this sift index needs a new gallery, since it cannot take the enrolled print {print}: {cause}")]
    EnrolledKeypoints { print: u64, cause: KeypointsError },
    #[doc(hidden)]
    #[error(transparent)]
    Sift(SiftError),
    #[doc(hidden)]
    #[error("{path:?}: {cause}")]
    File { path: PathBuf, cause: Box<Error> },
    #[doc(hidden)]
    #[error(transparent)]
    Format(#[from] FormatError),
    #[doc(hidden)]
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[doc(hidden)]
    #[error("no fingerprint found: the template has neither minutiae nor ridges")]
    EmptyTemplate,
    #[doc(hidden)]
    #[error("the template is over the limit of {} MiB", crate::Print::MAX_TEMPLATE_BYTES >> 20)]
    TemplateTooLarge,
    #[doc(hidden)]
    #[error(transparent)]
    Name(#[from] BadName),
    #[doc(hidden)]
    #[error("no subject {0:?} is enrolled")]
    NoSubject(String),
    #[doc(hidden)]
    #[error("no print {0} is enrolled")]
    NoPrint(u64),
    #[doc(hidden)]
    #[error("the subject {0:?} has no print of that finger position")]
    NoFinger(String),
    #[doc(hidden)]
    #[error("the subject {0:?} exists already: merge the two if they are one person")]
    NameTaken(String),
    #[doc(hidden)]
    #[error("the subject {0:?} would pass the limit of {max} prints", max = Gallery::MAX_PRINTS_A_SUBJECT)]
    TooManyPrints(String),
    #[doc(hidden)]
    #[error("the subject has this print as {finger}: to change that, remove print {print_id} and enroll it again")]
    OtherPosition { print_id: u64, finger: crate::Finger },
    #[doc(hidden)]
    #[error("prints {0} and {1} are one print under two positions: remove the wrong one first")]
    TwoPositions(u64, u64),
    #[doc(hidden)]
    #[error("all but {prints} of the prints were imported; the first refused is of {subject:?}: {cause}")]
    NotImported { prints: u64, subject: String, cause: Box<Error> },
    #[doc(hidden)]
    #[error("the gallery has that name with none of its prints: rename one, or give --join if they are one person")]
    Namesake,
    #[doc(hidden)]
    #[error("a query holds from 1 to {max} prints, not {0}", max = SearchOptions::MAX_PROBES)]
    QuerySize(usize),
    #[doc(hidden)]
    #[error("it was stopped, and the next run goes on from there")]
    Stopped,
    #[doc(hidden)]
    #[error("the gallery has no token {0:?}")]
    NoToken(String),
    #[doc(hidden)]
    #[error("the gallery has had a token {0:?} already, and the audit log must tell them apart: choose another name")]
    TokenNameTaken(String),
    #[doc(hidden)]
    #[error("{0:?} exists already")]
    Exists(PathBuf),
    #[doc(hidden)]
    #[error("line {line}: {cause}")]
    BadExport { line: u64, cause: String },
    #[doc(hidden)]
    #[error("{name} must be {range}")]
    Option { name: &'static str, range: &'static str },
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        Self::Format(error.into())
    }
}

impl From<DecodeError> for Error {
    fn from(error: DecodeError) -> Self {
        Self::Format(error.into())
    }
}

impl From<SiftError> for Error {
    fn from(error: SiftError) -> Self {
        match error {
            SiftError::Extract(error) => Self::Extract(error),
            other => Self::Sift(other),
        }
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}

pub(crate) fn damaged_store(what: impl Into<String>) -> Error {
    ridgetree_store::Error::Damaged(what.into()).into()
}
