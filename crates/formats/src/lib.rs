//! Fingerprint files: bytes to images and templates, and templates back to bytes.
//!
//! [`decode`] tells a file's format from its content and gives its [`View`]s: one for a picture or a plain template,
//! several for a ten-print card, a multi-page TIFF or a record of several fingers. Pictures come out grey, with their
//! resolution; standard minutiae records come out as templates at 500 dpi. Sizes are checked against the limits before
//! anything is allocated for them.

mod bytes;
mod error;
mod file;
mod images;
mod nist;
mod position;
mod records;

pub use error::FormatError;
pub use file::{MAX_FILE_BYTES, read_file};
pub use images::encode_png;
pub use position::{Position, UnknownPosition};
pub use records::TemplateFormat;
use ridgetree_template::{Image, Template};

use crate::images::Pictures;

/// The most views in a file. A card with every finger rolled and plain has 14.
pub const MAX_VIEWS: usize = 64;

/// The most minutiae in a record: twice what `mindtct` can write. The best [`Template::MAX_MINUTIAE`] are kept.
pub const MAX_MINUTIAE: usize = 2_000;

/// The most pixels in all of a file's images. A ten-print card at 1,000 dpi has about 50 million.
pub const MAX_PIXELS: usize = 128 << 20;

/// One impression in a file.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// The finger or fingers, as far as the file says.
    pub position: Position,
    /// The impression itself.
    pub content: Content,
}

/// What a file holds of an impression.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// A picture.
    Image(Image),
    /// A native template, or the minutiae of a standard record.
    Template(Template),
    /// A picture with the minutiae that an examiner or another program found in it.
    Marked(Image, Template),
}

/// What the user knows and the file may not say.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct DecodeOptions {
    /// The resolution, in place of the file's own.
    pub dpi: Option<f32>,
    /// The width and height of a headerless dump of one byte a pixel. A file of that length is read as one.
    pub raw: Option<[usize; 2]>,
}

/// Reads the impressions in a file. There is at least one.
pub fn decode(bytes: &[u8], options: &DecodeOptions) -> Result<Vec<View>, FormatError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FormatError::FileTooLarge);
    }
    // A file of several pictures is refused before the first is decoded, and not after the last that fits.
    if bytes.starts_with(records::IMAGE_MAGIC) || nist::is_transaction(bytes) || images::is_tiff(bytes) {
        views(bytes, options, Pictures::headers_only(options.dpi))?;
    }
    let views = views(bytes, options, Pictures::new(options.dpi))?;
    match views.len() {
        0 => Err(FormatError::NoFingerprint),
        1..=MAX_VIEWS => Ok(views),
        _ => Err(FormatError::TooManyViews),
    }
}

fn views(bytes: &[u8], options: &DecodeOptions, mut pictures: Pictures) -> Result<Vec<View>, FormatError> {
    let single = |content| vec![View { position: Position::default(), content }];
    Ok(if bytes.is_empty() {
        return Err(FormatError::Empty);
    } else if let Some(size) = options.raw.filter(|[width, height]| width.checked_mul(*height) == Some(bytes.len())) {
        single(Content::Image(pictures.raw(bytes, size, 8, None)?))
    } else if Template::is_encoded(bytes) {
        single(Content::Template(Template::from_bytes(bytes)?))
    } else if bytes.starts_with(records::MINUTIAE_MAGIC) {
        records::decode_minutiae(bytes, options.dpi)?
    } else if bytes.starts_with(records::IMAGE_MAGIC) {
        records::decode_images(bytes, &mut pictures)?
    } else if nist::is_transaction(bytes) {
        nist::decode(bytes, &mut pictures)?
    } else if let Some(pages) = pictures.pages(bytes, None)? {
        pages.into_iter().map(Content::Image).flat_map(single).collect()
    } else if let Some(template) = records::decode_xyt(bytes, options.dpi)? {
        single(Content::Template(template))
    } else {
        return Err(options
            .raw
            .map_or(FormatError::Unknown, |size| FormatError::RawLength { size, found: bytes.len() }));
    })
}
