use super::{Pictures, grey::Grey};
use crate::{FormatError, error::Result};

const START_OF_BLOCK: u8 = 0xa3;
const HUFFMAN_TABLES: u8 = 0xa6;
const LONGEST_CODE: usize = 16;

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged("WSQ", cause);
    let header = wsq_codec::read_info(bytes).map_err(damaged)?;
    let dpi = header.ppi.map(|ppi| [ppi as f32; 2]);
    if !pictures.admit([header.width, header.height], dpi)? {
        return Ok(Grey::stand_in());
    }
    let image = wsq_codec::decode(&without_reserved_codes(bytes)).map_err(damaged)?;
    Ok(Grey { size: [image.width, image.height], pixels: image.pixels, dpi: image.ppi.map(|ppi| [ppi as f32; 2]) })
}

/// The code of all ones is never used, but some encoders list it, NIST's own among them, and the decoder refuses that.
fn without_reserved_codes(bytes: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(bytes.len()), bytes);
    out.extend(rest.split_off(..2).unwrap_or_default());
    while let Some(&[0xff, marker, high, low]) = rest.first_chunk()
        && let length @ 2.. = usize::from(u16::from_be_bytes([high, low]))
        && let Some(segment) = rest.split_off(..2 + length)
    {
        match (marker == HUFFMAN_TABLES).then(|| trimmed_tables(&segment[4..])).flatten() {
            Some(tables) => out.extend([&segment[..2], &(2 + tables.len() as u16).to_be_bytes(), &tables].concat()),
            None => out.extend(segment),
        }
        if marker == START_OF_BLOCK {
            let coded = rest.windows(2).position(|pair| pair[0] == 0xff && pair[1] != 0).unwrap_or(0);
            out.extend(rest.split_off(..coded).unwrap_or_default());
        }
    }
    out.extend(rest);
    out
}

/// Each table is an id, the number of codes of each length, and their symbols.
fn trimmed_tables(mut tables: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    while let Some(&id) = tables.split_off_first() {
        let mut counts = tables.split_off(..LONGEST_CODE)?.to_vec();
        let mut symbols = tables.split_off(..counts.iter().map(|&count| usize::from(count)).sum())?;
        if counts.iter().fold(0, |used, &count| 2 * used + usize::from(count)) == 1 << LONGEST_CODE {
            *counts.iter_mut().rfind(|count| **count > 0)? -= 1;
            symbols.split_off_last();
        }
        out.extend([&[id], &counts[..], symbols].concat());
    }
    Some(out)
}
