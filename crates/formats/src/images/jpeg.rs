//! JPEG: baseline, progressive and lossless.

use std::borrow::Cow;

use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::{
    Dpi, Pictures, density,
    exif::Exif,
    grey::{Channels, Grey},
};
use crate::{FormatError, bytes::Fields, error::Result};

const FORMAT: &str = "JPEG";

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged(FORMAT, cause);
    let bytes = with_standard_tables(bytes);
    // Unless it is strict, the decoder fills what a truncated file lacks with grey.
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
    decoder.decode_headers().map_err(damaged)?;
    let size = decoder.dimensions().unwrap_or_default().into();
    let exif = Exif::read(decoder.exif().map(Vec::as_slice));
    let dpi = jfif_dpi(&bytes).or_else(|| exif.dpi());
    if !pictures.admit(size, dpi)? {
        return Ok(Grey::stand_in());
    }
    let has_luma = matches!(decoder.input_colorspace(), Some(ColorSpace::Luma | ColorSpace::YCbCr));
    let (space, channels) =
        if has_luma { (ColorSpace::Luma, Channels::Grey) } else { (ColorSpace::RGB, Channels::Rgb) };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let pixels = channels.to_grey(decoder.decode().map_err(damaged)?);
    Ok(Grey { size, pixels, dpi }.oriented(exif.orientation()))
}

/// A JFIF segment comes first, with its unit and densities after its name and version.
fn jfif_dpi(bytes: &[u8]) -> Option<Dpi> {
    let mut fields = Fields::new(FORMAT, bytes.get(6..)?.strip_prefix(b"JFIF\0")?);
    density(fields.skip(2).ok()?.number(1).ok()?, fields.pair().ok()?)
}

/// NBIS, which wrote most lossless fingerprint files, marks their Huffman tables with class 1, where the standard has 0.
fn with_standard_tables(bytes: &[u8]) -> Cow<'_, [u8]> {
    const LOSSLESS_FRAME: u8 = 0xc3;
    const HUFFMAN_TABLE: u8 = 0xc4;
    const SCAN: u8 = 0xda;
    let (mut bytes, mut at, mut lossless) = (Cow::Borrowed(bytes), 2, false);
    while let Some(&[0xff, marker, high, low, class]) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match marker {
            LOSSLESS_FRAME => lossless = true,
            HUFFMAN_TABLE if lossless && class >> 4 == 1 => bytes.to_mut()[at + 4] = class & 0x0f,
            SCAN => break,
            _ => {}
        }
        at += 2 + usize::from(u16::from_be_bytes([high, low]));
    }
    bytes
}
