//! Picture files, each decoded by its own library and brought to 8-bit grey.

mod bitmap;
mod exif;
mod grey;
mod jpeg;
mod jpeg2000;
mod png;
mod tiff;
mod wsq;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ridgetree_template::{DPI, Image, ImageError};

use self::grey::{Channels, Grey};
pub use self::{png::encode_png, tiff::is_tiff};
use crate::{FormatError, MAX_PIXELS, MAX_VIEWS, error::Result};

/// Horizontal and vertical pixels an inch.
pub type Dpi = [f32; 2];

pub const CENTIMETRES_AN_INCH: f32 = 2.54;
const METRES_AN_INCH: f32 = 0.0254;

/// What a file's value means: programs that know no resolution write 0, 1, 72 or 96, which no print could have.
pub fn meaningful(dpi: Dpi) -> Option<Dpi> {
    dpi.iter().all(|dpi| dpi.is_finite() && dpi.round() >= *Image::DPI_RANGE.start()).then_some(dpi)
}

/// The resolution that the standards give as a unit, 1 for inches and 2 for centimetres, and whole pixels to it.
pub fn density(unit: usize, pixels: [usize; 2]) -> Option<Dpi> {
    match unit {
        1 => meaningful(pixels.map(|pixels| pixels as f32)),
        2 => meaningful(pixels.map(|pixels| match pixels {
            98 => 250.0,
            197 => 500.0,
            394 => 1000.0,
            _ => pixels as f32 * CENTIMETRES_AN_INCH,
        })),
        _ => None,
    }
}

/// Whole pixels a metre are fine enough to give back the whole dpi that they were rounded from.
fn from_pixels_a_metre(pixels: [f32; 2]) -> Dpi {
    pixels.map(|pixels| (pixels * METRES_AN_INCH).round())
}

/// Makes the images of one file, within its limits.
pub struct Pictures {
    /// The user's resolution.
    pub dpi: Option<f32>,
    /// The resolution that the record around the current picture states.
    outer: Option<Dpi>,
    headers_only: bool,
    count: usize,
    pixels: usize,
}

impl Pictures {
    pub fn new(dpi: Option<f32>) -> Self {
        Self { dpi, outer: None, headers_only: false, count: 0, pixels: 0 }
    }

    /// Checks the limits and decodes nothing: each picture comes out as one pixel.
    pub fn headers_only(dpi: Option<f32>) -> Self {
        Self { headers_only: true, ..Self::new(dpi) }
    }

    /// Gives `None` for bytes in no picture format. `outer` is the resolution that an enclosing record states.
    pub fn pages(&mut self, bytes: &[u8], outer: Option<Dpi>) -> Result<Option<Vec<Image>>> {
        self.outer = outer;
        // The panics that are known in the libraries are guarded against. Any other must not end a batch or a server.
        catch_unwind(AssertUnwindSafe(|| self.decode(bytes)))
            .unwrap_or_else(|_| Err(FormatError::damaged("image", "its decoder failed")))
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Option<Vec<Image>>> {
        let pages = match bytes {
            [0x89, b'P', b'N', b'G', ..] => vec![png::decode(bytes, self)?],
            _ if is_tiff(bytes) => tiff::decode(bytes, self)?,
            [0xff, 0xd8, 0xff, ..] => vec![jpeg::decode(bytes, self)?],
            [0xff, 0xa0, 0xff, ..] => vec![wsq::decode(bytes, self)?],
            [0xff, 0x4f, 0xff, 0x51, ..] | [0, 0, 0, 12, b'j', b'P', ..] => vec![jpeg2000::decode(bytes, self)?],
            // The last two zeros are the high bytes of the header's length.
            [b'B', b'M', ..] if bytes.get(16..18) == Some(&[0, 0]) => vec![bitmap::decode_bmp(bytes, self)?],
            [b'P', b'1'..=b'7', space, ..] if space.is_ascii_whitespace() => vec![bitmap::decode_pnm(bytes, self)?],
            _ => return Ok(None),
        };
        pages.into_iter().map(|page| self.finish(page)).collect::<Result<_>>().map(Some)
    }

    /// The compressed picture inside a record of `format`.
    pub fn embedded(&mut self, format: &'static str, bytes: &[u8], outer: Option<Dpi>) -> Result<Image> {
        let first = self.pages(bytes, outer)?.into_iter().flatten().next();
        first.ok_or_else(|| FormatError::unsupported(format, "an image's compression is unknown"))
    }

    /// Packed big-endian pixels of `bits` each: grey up to 16, or 24 for colour.
    pub fn raw(&mut self, bytes: &[u8], size: [usize; 2], bits: usize, outer: Option<Dpi>) -> Result<Image> {
        self.outer = outer;
        if !self.admit(size, None)? {
            return self.finish(Grey::stand_in());
        }
        let count = size[0] * size[1];
        let bytes = bytes.get(..(count * bits).div_ceil(8));
        let bytes = bytes.ok_or_else(|| FormatError::damaged("image", "it has fewer pixels than its size"))?;
        let pixels = match bits {
            8 => bytes.to_vec(),
            24 => Channels::Rgb.to_grey(bytes.to_vec()),
            1..8 => grey::unpack(bytes, bits).take(count).map(|value| grey::widen(value, bits)).collect(),
            9..=16 => Channels::Grey.deep_to_grey(&grey::unpack(bytes, bits).take(count).collect::<Vec<_>>()),
            _ => return Err(FormatError::unsupported("image", format_args!("{bits} bits a pixel"))),
        };
        self.finish(Grey { size, pixels, dpi: None })
    }

    /// Each decoder calls this before it allocates, with the picture's own resolution. Says whether to decode it.
    fn admit(&mut self, [width, height]: [usize; 2], own: Option<Dpi>) -> Result<bool> {
        Image::check_size(width, height)?;
        self.count += 1;
        self.pixels += width * height;
        let dpi = self.resolution(own);
        let inches = ((width as f32 / dpi[0]).max(height as f32 / dpi[1]) * DPI).round() / DPI;
        if let Some(dpi) = dpi.into_iter().find(|dpi| !Image::DPI_RANGE.contains(&dpi.round())) {
            Err(ImageError::Resolution(dpi).into())
        } else if inches > Image::MAX_INCHES {
            Err(FormatError::TooWide { inches, dpi: dpi[0] })
        } else if self.count > MAX_VIEWS {
            Err(FormatError::TooManyViews)
        } else if self.pixels > MAX_PIXELS {
            Err(FormatError::TooManyPixels)
        } else {
            Ok(!self.headers_only)
        }
    }

    fn resolution(&self, own: Option<Dpi>) -> Dpi {
        self.dpi.map(|dpi| [dpi; 2]).or(self.outer).or(own.and_then(meaningful)).unwrap_or([DPI; 2])
    }

    fn finish(&self, Grey { size, pixels, dpi }: Grey) -> Result<Image> {
        Ok(Image::new(size[0], size[1], pixels, self.resolution(dpi))?)
    }
}
