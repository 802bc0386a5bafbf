use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::{
    Dpi, Pictures, from_pixels_a_metre,
    grey::{Channels, Grey},
};
use crate::{FormatError, bytes::Fields, error::Result};

const FORMAT: &str = "JPEG 2000";

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged(FORMAT, cause);
    // Unless it is strict, the decoder blurs over what a truncated file lacks.
    let image = Image::new(bytes, &DecodeSettings { strict: true, ..Default::default() }).map_err(damaged)?;
    let size = [image.width() as usize, image.height() as usize];
    pictures.admit(size)?;
    let count = usize::from(image.color_space().num_channels()) + usize::from(image.has_alpha());
    let channels = Channels::from_count(count);
    let channels = channels.ok_or_else(|| FormatError::unsupported(FORMAT, format_args!("{count} channels")))?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(damaged)?;
    let pixels = match decoded.components() {
        [deep] if deep.bit_depth() > 8 => {
            Channels::Grey.deep_to_grey(&deep.samples().iter().map(|&sample| (sample + 0.5) as u16).collect::<Vec<_>>())
        }
        _ => channels.to_grey(decoded.data_u8().map_err(|cause| FormatError::damaged(FORMAT, cause))?),
    };
    Ok(Grey { size, pixels, dpi: dpi(bytes) })
}

/// The capture resolution, or else the display resolution: fractions of pixels a metre, the vertical one first.
fn dpi(file: &[u8]) -> Option<Dpi> {
    let boxes = child(child(file, b"jp2h")?, b"res ")?;
    let mut fields = Fields::new(FORMAT, child(boxes, b"resc").or_else(|| child(boxes, b"resd"))?);
    let fractions = [fields.pair().ok()?, fields.pair().ok()?];
    let exponents = fields.take(2).ok()?;
    let along = |axis: usize| {
        let [numerator, denominator] = fractions[axis].map(|part| part as f32);
        numerator / denominator * 10f32.powi(i32::from(exponents[axis] as i8))
    };
    Some(from_pixels_a_metre([along(1), along(0)]))
}

/// The content of the first box of a type.
fn child<'a>(boxes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    let mut fields = Fields::new(FORMAT, boxes);
    std::iter::from_fn(|| fields.block().ok()).find_map(|block| block.rest.strip_prefix(kind))
}
