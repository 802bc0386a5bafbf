use std::{fmt::Display, io};

use ridgetree_template::{DecodeError, Image, ImageError};

use crate::{MAX_FILE_BYTES, MAX_MINUTIAE, MAX_PIXELS, MAX_VIEWS};

/// Why a file gave no impression. The message is the cause; the caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum FormatError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    #[error("not an image or a fingerprint template in a known format")]
    Unknown,
    #[error("a raw image of {} x {} pixels was stated, but the file has {found} bytes", size[0], size[1])]
    RawLength { size: [usize; 2], found: usize },
    #[error("the {format} data is truncated or damaged: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("unsupported {format} data: {what}")]
    Unsupported { format: &'static str, what: String },
    #[error("no fingerprint found: the file has no finger image or minutiae record")]
    NoFingerprint,
    #[error("no fingerprint found: the template has no minutiae")]
    NoMinutiae,
    #[error("the file has more than the limit of {MAX_VIEWS} images or templates")]
    TooManyViews,
    #[error("the template has more than the limit of {MAX_MINUTIAE} minutiae")]
    TooManyMinutiae,
    #[error("the image is {inches:.1} inches across at {dpi:.0} dpi, over the limit of {}", Image::MAX_INCHES)]
    TooWide { inches: f32, dpi: f32 },
    #[error("the file's images together are over the limit of {MAX_PIXELS} pixels")]
    TooManyPixels,
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error(transparent)]
    Template(#[from] DecodeError),
}

pub(crate) type Result<T> = std::result::Result<T, FormatError>;

impl FormatError {
    pub(crate) fn damaged(format: &'static str, cause: impl Display) -> Self {
        Self::Damaged { format, cause: cause.to_string().trim().to_owned() }
    }

    pub(crate) fn unsupported(format: &'static str, what: impl Display) -> Self {
        Self::Unsupported { format, what: what.to_string() }
    }
}
