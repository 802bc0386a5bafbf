//! BMP, and PGM with the other Netpbm formats.

use std::io::Cursor;

use image::{
    ImageDecoder, ImageResult,
    codecs::{bmp::BmpDecoder, pnm::PnmDecoder},
};

use super::{
    Dpi, Pictures, from_pixels_a_metre,
    grey::{Channels, Grey},
};
use crate::{FormatError, error::Result};

pub fn decode_bmp(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    // Every header of 40 bytes or more has the pixels a metre in the same place.
    let field = |at: usize| bytes.get(at..)?.first_chunk().map(|&field| i32::from_le_bytes(field) as f32);
    let density = field(38).zip(field(42)).filter(|_| field(14) >= Some(40.0));
    let dpi = density.map(|density| from_pixels_a_metre(density.into()));
    decode("BMP", BmpDecoder::new(Cursor::new(bytes)), dpi, pictures)
}

pub fn decode_pnm(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    decode("PGM", PnmDecoder::new(Cursor::new(bytes)), None, pictures)
}

fn decode(
    format: &'static str,
    decoder: ImageResult<impl ImageDecoder>,
    dpi: Option<Dpi>,
    pictures: &mut Pictures,
) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged(format, cause);
    let decoder = decoder.map_err(damaged)?;
    let size = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
    if !pictures.admit(size, dpi)? {
        return Ok(Grey::stand_in());
    }
    let colour = decoder.color_type();
    let channels = Channels::from_count(colour.channel_count().into()).unwrap_or(Channels::Grey);
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples).map_err(damaged)?;
    let pixels = if colour.bytes_per_pixel() == colour.channel_count() {
        channels.to_grey(samples)
    } else {
        channels.deep_to_grey(&bytemuck::pod_collect_to_vec(&samples))
    };
    Ok(Grey { size, pixels, dpi })
}
