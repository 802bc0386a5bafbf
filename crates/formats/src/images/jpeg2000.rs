use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::{
    Dpi, Pictures, from_pixels_a_metre,
    grey::{Channels, Grey},
};
use crate::{FormatError, bytes::Fields, error::Result};

const FORMAT: &str = "JPEG 2000";

/// The largest picture in grey, or a slap at 1,000 dpi in colour. The decoder takes about 16 bytes for each.
const MAX_SAMPLES: usize = ridgetree_template::Image::MAX_SIDE.pow(2);

/// Enough for those in tiles of 64 pixels, and in blocks of 16. Encoders use 1,024 and 64.
const MAX_TILES: usize = 1 << 14;
const MAX_BLOCKS: usize = 1 << 18;

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged(FORMAT, cause);
    // Unless it is strict, the decoder blurs over what a truncated file lacks.
    let image = Image::new(bytes, &DecodeSettings { strict: true, ..Default::default() }).map_err(damaged)?;
    let size = [image.width() as usize, image.height() as usize];
    let dpi = dpi(bytes);
    if !pictures.admit(size, dpi)? {
        return Ok(Grey::stand_in());
    }
    check_structure(bytes)?;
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
    Ok(Grey { size, pixels, dpi })
}

/// The decoder allocates for every channel, tile and block that the headers announce, with no limit.
///
/// It also reads past a header's stated length, so whatever looks like a header counts, wherever it lies. Coded data
/// does so less than once in a terabyte.
fn check_structure(file: &[u8]) -> Result<()> {
    const SIZE: &[u8] = b"\xff\x4f\xff\x51";
    const CODING: &[u8] = b"\xff\x52";
    const CHANNEL_CODING: &[u8] = b"\xff\x53";
    const MAPPING_BYTES: usize = 4;
    let after = |marker: &'static [u8]| {
        let starts = file.iter().enumerate().filter(|&(_, &byte)| byte == 0xff);
        starts.filter_map(move |(at, _)| file[at..].strip_prefix(marker))
    };
    let over = |what| Err(FormatError::unsupported(FORMAT, format_args!("it has too many {what}")));
    let (mut size, mut channels) = ([0; 2], 0);
    for grid in after(SIZE).filter_map(|header| Grid::read(Fields::new(FORMAT, header)).ok()) {
        if grid.tiles > MAX_TILES {
            return over("tiles");
        }
        (size, channels) = ([0, 1].map(|axis| size[axis].max(grid.size[axis])), channels.max(grid.channels));
    }
    let mapped = child(file, b"jp2h").and_then(|header| child(header, b"cmap")).map_or(0, <[u8]>::len) / MAPPING_BYTES;
    if channels.max(mapped) > Channels::Rgba as usize {
        return over("channels");
    } else if size[0].saturating_mul(size[1]).saturating_mul(channels.max(mapped)) > MAX_SAMPLES {
        return over("samples");
    }
    let general = after(CODING).filter_map(|header| match header {
        [_, _, style, 0..=4, 0, 1..=32, _, coding @ ..] => Some((style, coding)),
        _ => None,
    });
    let particular = after(CHANNEL_CODING).filter_map(|header| match header {
        [_, _, 0..=3, style, coding @ ..] => Some((style, coding)),
        _ => None,
    });
    let too_fine = |(&style, coding)| channels * blocks(size, style, coding) > MAX_BLOCKS;
    if general.chain(particular).any(too_fine) { over("code blocks") } else { Ok(()) }
}

/// What a codestream's first header says.
struct Grid {
    size: [usize; 2],
    tiles: usize,
    channels: usize,
}

impl Grid {
    fn read(mut fields: Fields) -> Result<Self> {
        fields.skip(4)?;
        let mut point = || Ok::<_, FormatError>([fields.number(4)?, fields.number(4)?]);
        let (end, start, tile, first_tile) = (point()?, point()?, point()?, point()?);
        let tiles = [0, 1].map(|axis| end[axis].saturating_sub(first_tile[axis]).div_ceil(tile[axis].max(1)));
        let size = [0, 1].map(|axis| end[axis].saturating_sub(start[axis]));
        Ok(Self { size, tiles: tiles[0].saturating_mul(tiles[1]), channels: fields.number(2)? })
    }
}

/// About how many code blocks a coding style cuts a channel into. 0 for bytes that are no coding style.
fn blocks(size: [usize; 2], style: u8, coding: &[u8]) -> usize {
    const HAS_PRECINCTS: u8 = 1;
    let &[levels @ 0..=32, width @ 0..=8, height @ 0..=8, _, 0..=1, ref precincts @ ..] = coding else { return 0 };
    let at_level = |level: u8| {
        let precinct = precincts.get(usize::from(level)).filter(|_| style & HAS_PRECINCTS != 0).unwrap_or(&0xff);
        // All are powers of two. A block lies within a precinct, which is half as large in each band above the first.
        let along = |axis: usize, block: u8, precinct: u8| {
            let block = (block + 2).min(precinct.saturating_sub(level.min(1)));
            (size[axis] as u64 >> (levels - level + block)) as usize + 1
        };
        along(0, width, precinct & 15) * along(1, height, precinct >> 4)
    };
    (0..=levels).map(at_level).sum()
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
