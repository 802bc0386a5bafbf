use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder, PixelDimensions, Transformations, Unit};
use ridgetree_template::Image;

use super::{
    METRES_AN_INCH, Pictures,
    exif::Exif,
    from_pixels_a_metre,
    grey::{Channels, Grey},
    meaningful,
};
use crate::{FormatError, error::Result};

const FORMAT: &str = "PNG";

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged(FORMAT, cause);
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = [header.width as usize, header.height as usize];
    Image::check_size(size[0], size[1])?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let density = reader.info().pixel_dims.filter(|density| density.unit == Unit::Meter);
    let dpi = density.map(|density| from_pixels_a_metre([density.xppu as f32, density.yppu as f32]));
    let exif = Exif::read(reader.info().exif_metadata.as_deref());
    let dpi = dpi.and_then(meaningful).or_else(|| exif.dpi());
    if !pictures.admit(size, dpi)? {
        return Ok(Grey::stand_in());
    }
    // The decoder panics on a part of a colour.
    if reader.info().palette.as_ref().is_some_and(|palette| !palette.len().is_multiple_of(3)) {
        return Err(FormatError::damaged(FORMAT, "its palette has the wrong length"));
    }
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    samples.truncate(frame.buffer_size());
    let channels = Channels::from_count(frame.color_type.samples()).unwrap_or(Channels::Grey);
    let pixels = if frame.bit_depth == BitDepth::Sixteen {
        channels.deep_to_grey(&samples.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect::<Vec<_>>())
    } else {
        channels.to_grey(samples)
    };
    Ok(Grey { size: [frame.width as usize, frame.height as usize], pixels, dpi }.oriented(exif.orientation()))
}

/// A PNG file that states its resolution. `samples` has one byte a pixel for grey, or three for colour.
pub fn encode_png(samples: &[u8], [width, height]: [usize; 2], dpi: [f32; 2]) -> std::io::Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut encoder = Encoder::new(&mut out, width as u32, height as u32);
    encoder.set_color(if samples.len() == width * height { ColorType::Grayscale } else { ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    let [xppu, yppu] = dpi.map(|dpi| (dpi / METRES_AN_INCH).round() as u32);
    encoder.set_pixel_dims(Some(PixelDimensions { xppu, yppu, unit: Unit::Meter }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(samples)?;
    writer.finish()?;
    Ok(out)
}
