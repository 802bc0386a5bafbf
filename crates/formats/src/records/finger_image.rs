//! Reads ISO 19794-4:2005 and :2011, and ANSI INCITS 381-2004.

use super::skip_capture_details;
use crate::{
    Content, FormatError, Position, View,
    bytes::Fields,
    error::Result,
    images::{Dpi, Pictures, density},
};

pub const IMAGE_MAGIC: &[u8] = b"FIR\0";

const FORMAT: &str = "finger image record";

/// How a view's pixels are stored.
struct Coding {
    dpi: Option<Dpi>,
    bits: usize,
    compression: u8,
}

impl Coding {
    fn read(fields: &mut Fields) -> Result<Self> {
        const SCANNER_RESOLUTION: usize = 4;
        let dpi = density(fields.number(1)?, fields.skip(SCANNER_RESOLUTION)?.pair()?);
        Ok(Self { dpi, bits: fields.number(1)?, compression: fields.u8()? })
    }

    /// Gives `None` for a palm.
    fn view(&self, position: u8, size: [usize; 2], data: &[u8], pictures: &mut Pictures) -> Result<Option<View>> {
        let Some(position) = Position::from_code(position) else { return Ok(None) };
        let image = match self.compression {
            0 => pictures.raw(data, size, self.bits.next_multiple_of(8), self.dpi)?,
            1 => pictures.raw(data, size, self.bits, self.dpi)?,
            _ => pictures.embedded(FORMAT, data, self.dpi)?,
        };
        Ok(Some(View { position, content: Content::Image(image) }))
    }
}

pub fn decode_images(bytes: &[u8], pictures: &mut Pictures) -> Result<Vec<View>> {
    let mut fields = Fields::new(FORMAT, bytes);
    match fields.skip(IMAGE_MAGIC.len())?.take(4)? {
        b"010\0" => first_edition(fields, pictures),
        b"020\0" => second_edition(fields, pictures),
        version => Err(FormatError::unsupported(FORMAT, format_args!("version \"{}\"", version.escape_ascii()))),
    }
}

fn first_edition(mut fields: Fields, pictures: &mut Pictures) -> Result<Vec<View>> {
    const VERSIONED_MAGIC_AND_LENGTH: usize = 14;
    const ANSI_PRODUCT: usize = 4;
    let length = fields.number(6)?.saturating_sub(VERSIONED_MAGIC_AND_LENGTH);
    let record = fields.take(length)?;
    // ANSI's header has one field more than ISO's: only with the right one do the views' lengths reach the end.
    let (coding, blocks) = blocks(record, 0).or_else(|_| blocks(record, ANSI_PRODUCT))?;
    let view = |mut fields: Fields| {
        const VIEWS_QUALITY_AND_IMPRESSION: usize = 4;
        let (position, size) = (fields.u8()?, fields.skip(VIEWS_QUALITY_AND_IMPRESSION)?.pair()?);
        coding.view(position, size, fields.skip(1)?.rest, pictures)
    };
    blocks.into_iter().map(view).filter_map(Result::transpose).collect()
}

fn blocks(record: &[u8], product_bytes: usize) -> Result<(Coding, Vec<Fields<'_>>)> {
    const DEVICE_LEVEL_AND_COUNT: usize = 5;
    let mut fields = Fields::new(FORMAT, record);
    let coding = Coding::read(fields.skip(product_bytes + DEVICE_LEVEL_AND_COUNT)?)?;
    fields.skip(2)?;
    let blocks = std::iter::from_fn(|| (!fields.rest.is_empty()).then(|| fields.block()));
    Ok((coding, blocks.take(u8::MAX.into()).collect::<Result<_>>()?))
}

fn second_edition(mut fields: Fields, pictures: &mut Pictures) -> Result<Vec<View>> {
    let (count, certified) = (fields.skip(4)?.number(2)?, fields.u8()? == 1);
    fields.skip(1)?;
    let view = |_| {
        let mut fields = fields.block()?;
        skip_capture_details(&mut fields, certified)?;
        let (position, coding) = (fields.u8()?, Coding::read(fields.skip(1)?)?);
        let (size, length) = (fields.skip(1)?.pair()?, fields.number(4)?);
        coding.view(position, size, fields.take(length)?, pictures)
    };
    (0..count).map(view).filter_map(Result::transpose).collect()
}
