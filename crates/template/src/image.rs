use std::{
    fmt,
    ops::{Range, RangeInclusive},
};

/// A grey picture of a print, with its resolution.
#[derive(Clone, PartialEq)]
pub struct Image {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
    dpi: [f32; 2],
}

/// Why pixels cannot be an [`Image`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum ImageError {
    #[error("the image has no pixels")]
    Empty,
    #[error("the image is {width} x {height} pixels, over the limit of {} a side", Image::MAX_SIDE)]
    TooLarge { width: usize, height: usize },
    #[error("{width} x {height} pixels were stated but {found} were given")]
    WrongLength { width: usize, height: usize, found: usize },
    #[error("{0} dpi is outside the usable range of {min} to {max}", min = Image::DPI_RANGE.start(), max = Image::DPI_RANGE.end())]
    Resolution(f32),
}

impl Image {
    /// The most pixels in a row or column. A four-finger slap at 1,000 dpi has 3,200.
    pub const MAX_SIDE: usize = 6_400;

    /// The longest side that is read, in inches: a whole ten-print card.
    pub const MAX_INCHES: f32 = 8.0;

    /// Ridges are not resolved below this range.
    pub const DPI_RANGE: RangeInclusive<f32> = 250.0..=2000.0;

    /// Takes rows from the top, one byte a pixel with 0 for black, and the horizontal and vertical dpi.
    pub fn new(width: usize, height: usize, pixels: Vec<u8>, dpi: [f32; 2]) -> Result<Self, ImageError> {
        Self::check_size(width, height)?;
        if pixels.len() != width * height {
            return Err(ImageError::WrongLength { width, height, found: pixels.len() });
        }
        // Files store pixels a metre or a centimetre, so 250 dpi can come back as 249.99.
        match dpi.into_iter().find(|dpi| !Self::DPI_RANGE.contains(&dpi.round())) {
            Some(dpi) => Err(ImageError::Resolution(dpi)),
            None => Ok(Self { width, height, pixels, dpi }),
        }
    }

    /// Lets a decoder refuse a size before it allocates for it.
    #[doc(hidden)]
    pub fn check_size(width: usize, height: usize) -> Result<(), ImageError> {
        if width == 0 || height == 0 {
            Err(ImageError::Empty)
        } else if width.max(height) > Self::MAX_SIDE {
            Err(ImageError::TooLarge { width, height })
        } else {
            Ok(())
        }
    }

    /// The part in these columns and rows, unless it is empty or reaches outside.
    #[doc(hidden)]
    pub fn crop(&self, columns: Range<usize>, rows: Range<usize>) -> Option<Self> {
        let lines = self.pixels.chunks_exact(self.width).skip(rows.start).take(rows.len());
        let pixels = lines.filter_map(|line| line.get(columns.clone())).flatten().copied().collect();
        Self::new(columns.len(), rows.len(), pixels, self.dpi).ok()
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Pixels in a column.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The rows from the top, with 0 for black.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Horizontal and vertical pixels an inch.
    pub fn dpi(&self) -> [f32; 2] {
        self.dpi
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({} x {} at {:?} dpi)", self.width, self.height, self.dpi)
    }
}
