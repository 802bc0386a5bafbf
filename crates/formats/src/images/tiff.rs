//! TIFF, with every page.

use std::io::Cursor;

use ridgetree_template::Image;
use tiff::{
    ColorType, TiffError,
    decoder::{ChunkType, Decoder, DecodingResult, Limits, ifd::Value},
    tags::{ByteOrder, CompressionMethod, PhotometricInterpretation, Tag},
};
use zune_jpeg::{JpegDecoder, zune_core::bytestream::ZCursor};

use super::{
    CENTIMETRES_AN_INCH, Dpi, Pictures,
    grey::{self, Channels, Grey},
};
use crate::{FormatError, MAX_VIEWS, error::Result};

const FORMAT: &str = "TIFF";

pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

fn failure(error: TiffError) -> FormatError {
    match error {
        TiffError::UnsupportedError(what) => FormatError::unsupported(FORMAT, what),
        cause => FormatError::damaged(FORMAT, cause),
    }
}

fn open(bytes: &[u8]) -> Result<Tiff<'_>> {
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    Ok(Decoder::new(Cursor::new(bytes)).map_err(failure)?.with_limits(limits))
}

fn number(tiff: &mut Tiff, tag: Tag) -> Option<u32> {
    tiff.find_tag_unsigned(tag).ok()?
}

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Vec<Grey>> {
    /// The bits of `NewSubfileType` that mark a thumbnail or a mask.
    const NOT_A_PAGE: u32 = 0b101;
    let patched = without_palettes(bytes)?;
    let mut tiff = open(patched.as_deref().unwrap_or(bytes))?;
    let mut pages = Vec::new();
    loop {
        let size = <[u32; 2]>::from(tiff.dimensions().map_err(failure)?).map(|side| side as usize);
        let dpi = dpi(&mut tiff);
        if pictures.admit(size, dpi)? && number(&mut tiff, Tag::NewSubfileType).unwrap_or(0) & NOT_A_PAGE == 0 {
            check_jpeg_frames(&mut tiff, bytes)?;
            let pixels = pixels(&mut tiff, size, patched.is_some())?;
            let orientation = number(&mut tiff, Tag::Orientation);
            pages.push(Grey { size, pixels, dpi }.oriented(orientation));
        }
        if !tiff.more_images() {
            return Ok(pages);
        }
        tiff.next_image().map_err(failure)?;
    }
}

/// Each strip or tile of a JPEG page states a size of its own, which the decoder allocates for unchecked.
fn check_jpeg_frames(tiff: &mut Tiff, file: &[u8]) -> Result<()> {
    /// A frame may be padded to whole blocks.
    const BLOCK: usize = 16;
    if number(tiff, Tag::Compression) != Some(CompressionMethod::ModernJPEG.to_u16().into()) {
        return Ok(());
    }
    let misfit = || FormatError::damaged(FORMAT, "a JPEG strip or tile does not fit its page");
    let room = <[u32; 2]>::from(tiff.chunk_dimensions()).map(|side| (side as usize).next_multiple_of(BLOCK));
    let tables = tiff.get_tag_u8_vec(Tag::JPEGTables).ok();
    let [offsets, lengths] = match tiff.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    }
    .map(|tag| tiff.get_tag_u64_vec(tag).map_err(failure));
    let mut unread = file.len();
    for (offset, length) in offsets?.into_iter().zip(lengths?) {
        let chunk = file.get(offset as usize..).and_then(|rest| rest.get(..length as usize)).ok_or_else(misfit)?;
        unread = unread.checked_sub(chunk.len()).ok_or_else(misfit)?;
        // Shared tables are a stream of their own: their end marker and the chunk's start marker go.
        let stream = match &tables {
            Some(tables) => [&tables[..tables.len().saturating_sub(2)], chunk.get(2..).unwrap_or_default()].concat(),
            None => chunk.to_vec(),
        };
        let mut decoder = JpegDecoder::new(ZCursor::new(stream));
        decoder.decode_headers().map_err(|cause| FormatError::damaged(FORMAT, cause))?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        Image::check_size(width, height).ok().filter(|()| width <= room[0] && height <= room[1]).ok_or_else(misfit)?;
    }
    Ok(())
}

fn pixels(tiff: &mut Tiff, [width, _]: [usize; 2], has_palettes: bool) -> Result<Vec<u8>> {
    // The decoder ignores this tag, and would mirror each run of eight pixels.
    if number(tiff, Tag::FillOrder) == Some(2) {
        return Err(FormatError::unsupported(FORMAT, "the bits of each byte are in reverse order (FillOrder 2)"));
    }
    let colour = tiff.colortype().map_err(failure)?;
    let unsupported = || FormatError::unsupported(FORMAT, format_args!("pixels of type {colour:?}"));
    // Of separate planes the decoder gives the first, and any one colour shows the ridges.
    let planar = number(tiff, Tag::PlanarConfiguration) == Some(2);
    let channels =
        Channels::from_count(if planar { 1 } else { colour.num_samples().into() }).ok_or_else(unsupported)?;
    let palette = tiff.get_tag_u16_vec(Tag::ColorMap).ok().filter(|_| has_palettes);
    let bits = usize::from(colour.bit_depth());
    let unpacked = |samples: &[u8]| -> Vec<u16> {
        samples.chunks((width * bits).div_ceil(8)).flat_map(|row| grey::unpack(row, bits).take(width)).collect()
    };
    Ok(match (tiff.read_image().map_err(failure)?, colour, palette) {
        (DecodingResult::U8(indexes), ColorType::Gray(1..=8), Some(palette)) => {
            let count = palette.len() / 3;
            let entry = |index| grey::luma([0, 1, 2].map(|channel| (palette[channel * count + index] >> 8) as u8));
            let greys: Vec<u8> = (0..count).map(entry).collect();
            unpacked(&indexes).into_iter().map(|index| *greys.get(usize::from(index)).unwrap_or(&0)).collect()
        }
        (DecodingResult::U8(samples), ColorType::Gray(1..8), _) => {
            unpacked(&samples).into_iter().map(|value| grey::widen(value, bits)).collect()
        }
        (DecodingResult::U8(samples), ColorType::YCbCr(8), _) => {
            samples.into_iter().step_by(channels as usize).collect()
        }
        (DecodingResult::U8(samples), ColorType::CMYK(8), _) if !planar => {
            let paper = |&[c, m, y, k]: &[u8; 4]| 255 - grey::luma([c, m, y]).saturating_add(k);
            samples.as_chunks().0.iter().map(paper).collect()
        }
        (DecodingResult::U8(samples), ..) if bits == 8 => channels.to_grey(samples),
        (DecodingResult::U16(samples), ..) if bits == 16 => channels.deep_to_grey(&samples),
        (DecodingResult::I16(samples), ColorType::Gray(16), _) => stretched(&samples),
        (DecodingResult::I32(samples), ColorType::Gray(32), _) => stretched(&samples),
        (DecodingResult::F32(samples), ColorType::Gray(32), _) => stretched(&samples),
        _ => return Err(unsupported()),
    })
}

/// Signed and floating-point samples have no set range.
fn stretched<T: Copy + Into<f64>>(samples: &[T]) -> Vec<u8> {
    let values = || samples.iter().map(|&sample| sample.into());
    let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    values().map(|value| (255.0 * (value - low) / (high - low) + 0.5) as u8).collect()
}

fn dpi(tiff: &mut Tiff) -> Option<Dpi> {
    let units_an_inch = match number(tiff, Tag::ResolutionUnit) {
        None | Some(2) => 1.0,
        Some(3) => CENTIMETRES_AN_INCH,
        Some(_) => return None,
    };
    let mut along = |axis| match tiff.get_tag(axis).ok()? {
        Value::Rational(pixels, units) => Some((pixels as f32 / units as f32 * units_an_inch).round()),
        _ => None,
    };
    Some([along(Tag::XResolution)?, along(Tag::YResolution)?])
}

/// The decoder refuses palette pages. This copy of a file that has any calls them grey, so their indexes are decoded.
fn without_palettes(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    const ENTRY_BYTES: usize = 12;
    const SHORT: u16 = 3;
    let mut tiff = open(bytes)?;
    let encode = if tiff.byte_order() == ByteOrder::BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
    let key = [Tag::PhotometricInterpretation.to_u16(), SHORT].map(encode);
    let mut patched: Option<Vec<u8>> = None;
    for _ in 0..MAX_VIEWS {
        if number(&mut tiff, Tag::PhotometricInterpretation)
            == Some(PhotometricInterpretation::RGBPalette.to_u16().into())
        {
            let entries = tiff.ifd_pointer().map_or(0, |directory| directory.0 as usize + 2);
            let entries = patched.get_or_insert_with(|| bytes.to_vec()).get_mut(entries..).unwrap_or_default();
            if let Some(entry) =
                entries.chunks_exact_mut(ENTRY_BYTES).find(|entry| entry.starts_with(key.as_flattened()))
            {
                entry[8..10].copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
            }
        }
        if !tiff.more_images() {
            break;
        }
        tiff.next_image().map_err(failure)?;
    }
    Ok(patched)
}
