//! Errors sorted by what a caller can do about them.

use crate::{Error, FormatError, StoreError};

/// What sort of [`Error`] one is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file holds no usable print.
    Unreadable,
    /// A name, an option or a query is not allowed.
    Invalid,
    /// There is no such gallery, subject, print or token.
    NotFound,
    /// What the gallery holds rules it out.
    Conflict,
    /// The gallery cannot be changed.
    ReadOnly,
    /// The gallery did not answer. The same call may succeed later.
    Unavailable,
    /// Files could not be read or written, or are damaged or of a newer version.
    Storage,
}

impl Error {
    /// What sort it is.
    pub fn kind(&self) -> ErrorKind {
        use Error::*;
        match self {
            File { cause, .. } => cause.kind(),
            Format(FormatError::Io(_)) => ErrorKind::Storage,
            Format(_) | Extract(_) | Sift(_) | Keypoints(_) | EmptyTemplate | TemplateTooLarge | BadExport { .. } => {
                ErrorKind::Unreadable
            }
            Name(_) | Parameter(_) | Option { .. } | QuerySize(_) | NoIndex(_) | NotPublished(_) => ErrorKind::Invalid,
            NoGallery(_) | NoSubject(_) | NoPrint(_) | NoFinger(_) | NoToken(_) => ErrorKind::NotFound,
            Occupied(_) | Exists(_) | NameTaken(_) | TokenNameTaken(_) | TooManyPrints(_) => ErrorKind::Conflict,
            OtherPosition { .. } | TwoPositions(..) | Namesake | NotImported { .. } | EnrolledKeypoints { .. } => {
                ErrorKind::Conflict
            }
            Store(StoreError::ReadOnly) => ErrorKind::ReadOnly,
            Unavailable(_) | Stopped => ErrorKind::Unavailable,
            Store(StoreError::Busy | StoreError::InDoubt(_) | StoreError::Unavailable(_)) => ErrorKind::Unavailable,
            Store(_) | StoreMissing(_) | Io { .. } | IndexDamaged(_) | IndexBehind { .. } | UnknownIndex(_) => {
                ErrorKind::Storage
            }
        }
    }
}
