use std::{
    io,
    path::{Path, PathBuf},
};

use ridgetree_extract::ExtractError;
use ridgetree_formats::FormatError;
use ridgetree_index::{Damaged, KeypointsError};
use ridgetree_sift::SiftError;
use ridgetree_store::BadName;

use crate::{Gallery, SearchOptions, VotingMethod};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message holds the whole cause.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum Error {
    #[error("{0:?} is not a gallery")]
    NoGallery(PathBuf),
    #[error("{0:?} is not a gallery and is not empty: a new gallery needs a folder of its own")]
    Occupied(PathBuf),
    #[error("the gallery {0:?} has lost its store: restore it from a backup")]
    StoreMissing(PathBuf),
    #[error("{path:?}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Store(#[from] ridgetree_store::Error),
    #[error("the gallery cannot be searched now: {0}")]
    Unavailable(String),
    #[error(transparent)]
    IndexDamaged(#[from] Damaged),
    #[error("the index is {missing} prints behind, too many to make up in memory, and cannot be written: {cause}")]
    IndexBehind { missing: u64, cause: Box<Error> },
    #[error("the gallery has an index {0:?} that this ridgetree cannot keep")]
    UnknownIndex(String),
    #[error("the gallery has no {0} index: enroll with `--with {0}` to give it one")]
    NoIndex(VotingMethod),
    #[error("the gallery's {0} index is not the published one, which `--with {0} --published` enrolls")]
    NotPublished(VotingMethod),
    #[error("{0}")]
    Parameter(String),
    #[error("the gallery's sift index cannot take it: {0}")]
    Keypoints(#[from] KeypointsError),
    #[error("this sift index needs a new gallery, since it cannot take the enrolled print {print}: {cause}")]
    EnrolledKeypoints { print: u64, cause: KeypointsError },
    #[error(transparent)]
    Sift(SiftError),
    #[error("{path:?}: {cause}")]
    File { path: PathBuf, cause: Box<Error> },
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[error("no fingerprint found: the template has neither minutiae nor ridges")]
    EmptyTemplate,
    #[error("the template is over the limit of {} MiB", crate::Print::MAX_TEMPLATE_BYTES >> 20)]
    TemplateTooLarge,
    #[error(transparent)]
    Name(#[from] BadName),
    #[error("no subject {0:?} is enrolled")]
    NoSubject(String),
    #[error("no print {0} is enrolled")]
    NoPrint(u64),
    #[error("the subject {0:?} has no print of that finger position")]
    NoFinger(String),
    #[error("the subject {0:?} exists already: merge the two if they are one person")]
    NameTaken(String),
    #[error("the subject {0:?} would pass the limit of {max} prints", max = Gallery::MAX_PRINTS_A_SUBJECT)]
    TooManyPrints(String),
    #[error("the subject has this print as {finger}: to change that, remove print {print_id} and enroll it again")]
    OtherPosition { print_id: u64, finger: crate::Finger },
    #[error("prints {0} and {1} are one print under two positions: remove the wrong one first")]
    TwoPositions(u64, u64),
    #[error("all but {prints} of the prints were imported; the first refused is of {subject:?}: {cause}")]
    NotImported { prints: u64, subject: String, cause: Box<Error> },
    #[error("a query holds from 1 to {max} prints, not {0}", max = SearchOptions::MAX_PROBES)]
    QuerySize(usize),
    #[error("it was stopped, and the next run goes on from there")]
    Stopped,
    #[error("the gallery has no token {0:?}")]
    NoToken(String),
    #[error("the gallery has had a token {0:?} already, and the audit log must tell them apart: choose another name")]
    TokenNameTaken(String),
    #[error("{0:?} exists already")]
    Exists(PathBuf),
    #[error("line {line}: {cause}")]
    BadExport { line: u64, cause: String },
    #[error("{name} must be {range}")]
    Option { name: &'static str, range: &'static str },
}

impl Error {
    /// Whether a server that the gallery needs did not answer, or was busy. The same call may succeed later.
    pub fn is_unavailable(&self) -> bool {
        use ridgetree_store::Error::{Busy, InDoubt, Unavailable};
        matches!(self, Self::Unavailable(_) | Self::Store(Busy | InDoubt(_) | Unavailable(_)))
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
