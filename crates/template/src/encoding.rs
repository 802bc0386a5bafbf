//! The native encoding, laid out in `docs/formats.md`.

use crate::{Cell, Minutia, MinutiaKind, RidgeGrid, Section, Template, ridges::filled_span};

const MAGIC: [u8; 4] = *b"RTPL";
const VERSION: u8 = 1;
const MINUTIAE: [u8; 4] = *b"MINU";
const CELLS: [u8; 4] = *b"CELL";
const SECTION_VERSION: u8 = 1;
const MAX_SECTIONS: usize = 32;

/// Why bytes are not a native template.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum DecodeError {
    #[error("not a ridgetree template")]
    NotATemplate,
    #[error("the template's {part} has version {version}, which needs a newer ridgetree")]
    Newer { part: &'static str, version: u8 },
    #[error("the template is truncated or damaged: its checksum is wrong")]
    Checksum,
    #[error("the template is malformed: {0}")]
    Malformed(&'static str),
}

impl Template {
    /// The usual extension of a file that holds [`Template::to_bytes`].
    pub const EXTENSION: &str = "rtt";

    /// Whether the bytes start as a native template does.
    pub fn is_encoded(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// The native encoding, which ends with a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(1024);
        out.extend(MAGIC);
        out.push(VERSION);
        out.extend([self.extractor(), self.size()[0], self.size()[1]].into_iter().flat_map(u16::to_le_bytes));
        put_section(&mut out, MINUTIAE, SECTION_VERSION, &encode_minutiae(self.minutiae()));
        if let Some(grid) = self.ridges() {
            put_section(&mut out, CELLS, SECTION_VERSION, &encode_cells(grid));
        }
        for section in self.sections() {
            put_section(&mut out, section.tag, section.version, &section.bytes);
        }
        out.extend(crc32fast::hash(&out).to_le_bytes());
        out
    }

    /// Reads [`Template::to_bytes`], keeping the sections that it does not know.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        if !Self::is_encoded(bytes) {
            return Err(DecodeError::NotATemplate);
        }
        let (body, checksum) = bytes.split_last_chunk().ok_or(DecodeError::Checksum)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(DecodeError::Checksum);
        }
        let mut input = Reader(body);
        let [_, _, _, _, version] = input.array()?;
        check_version("format", version, VERSION)?;
        let (extractor, size) = (input.u16()?, [input.u16()?, input.u16()?]);

        let (mut minutiae, mut ridges, mut others, mut tags) = (None, None, Vec::new(), Vec::new());
        while !input.0.is_empty() {
            let (tag, [version]) = (input.array()?, input.array()?);
            let length = u32::from_le_bytes(input.array()?);
            let content = input.take(length as usize)?;
            if tags.contains(&tag) || tags.len() == MAX_SECTIONS {
                return Err(DecodeError::Malformed("a section is repeated, or there are too many"));
            }
            tags.push(tag);
            match tag {
                MINUTIAE => minutiae = Some(decode_minutiae(version, content)?),
                CELLS => ridges = Some(decode_cells(version, content)?),
                _ => others.push(Section { tag, version, bytes: content.to_vec() }),
            }
        }
        // It is always written, so a template of the most sections without it could be stored but not read back.
        let minutiae = minutiae.ok_or(DecodeError::Malformed("it has no minutiae section"))?;
        let mut template = Self::new(size, extractor, minutiae, ridges);
        others.into_iter().for_each(|section| template.set_section(section));
        Ok(template)
    }
}

pub(crate) fn check_version(part: &'static str, version: u8, newest: u8) -> Result<(), DecodeError> {
    match version {
        0 => Err(DecodeError::Malformed("a version is 0")),
        _ if version > newest => Err(DecodeError::Newer { part, version }),
        _ => Ok(()),
    }
}

fn put_section(out: &mut Vec<u8>, tag: [u8; 4], version: u8, content: &[u8]) {
    out.extend(tag);
    out.push(version);
    out.extend((content.len() as u32).to_le_bytes());
    out.extend(content);
}

fn encode_minutiae(minutiae: &[Minutia]) -> Vec<u8> {
    let encode = |m: &Minutia| {
        let ([x0, x1], [y0, y1]) = (m.x.to_le_bytes(), m.y.to_le_bytes());
        [x0, x1, y0, y1, m.direction, m.quality | (m.kind as u8) << 6]
    };
    minutiae.iter().flat_map(encode).collect()
}

fn decode_minutiae(version: u8, content: &[u8]) -> Result<Vec<Minutia>, DecodeError> {
    check_version("minutiae section", version, SECTION_VERSION)?;
    let (records, rest) = content.as_chunks();
    if !rest.is_empty() || records.len() > Template::MAX_MINUTIAE {
        return Err(DecodeError::Malformed("the minutiae section has the wrong length"));
    }
    let decode = |&[x0, x1, y0, y1, direction, last]: &[u8; 6]| Minutia {
        x: u16::from_le_bytes([x0, x1]),
        y: u16::from_le_bytes([y0, y1]),
        direction,
        quality: last & Minutia::MAX_QUALITY,
        kind: MinutiaKind::from_code(last >> 6),
    };
    Ok(records.iter().map(decode).collect())
}

fn encode_cells(grid: &RidgeGrid) -> Vec<u8> {
    let mut out: Vec<u8> = grid.origin().into_iter().flat_map(u16::to_le_bytes).collect();
    out.extend([grid.spacing(), grid.columns() as u8, grid.rows() as u8]);
    for row in grid.cells().chunks_exact(grid.columns()) {
        let span = filled_span(row).unwrap_or(0..0);
        out.extend([span.start as u8, span.len() as u8]);
        out.extend(row[span].iter().flat_map(|cell| cell.0.to_le_bytes()));
    }
    out
}

fn decode_cells(version: u8, content: &[u8]) -> Result<RidgeGrid, DecodeError> {
    const INVALID: DecodeError = DecodeError::Malformed("the ridge cells do not form a grid");
    check_version("ridge section", version, SECTION_VERSION)?;
    let mut input = Reader(content);
    let origin = [input.u16()?, input.u16()?];
    let [spacing, columns, rows] = input.array()?;
    let columns = usize::from(columns);
    let mut cells = vec![Cell::EMPTY; columns * usize::from(rows)];
    for row in cells.chunks_exact_mut(columns.max(1)) {
        let [start, count] = input.array()?.map(usize::from);
        let span = row.get_mut(start..start + count).ok_or(INVALID)?;
        for (cell, bytes) in span.iter_mut().zip(input.take(2 * count)?.as_chunks().0) {
            *cell = Cell(u16::from_le_bytes(*bytes));
        }
    }
    RidgeGrid::new(origin, spacing, columns, &cells).filter(|_| input.0.is_empty()).ok_or(INVALID)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    const SHORT: DecodeError = DecodeError::Malformed("a field runs past its section's end");

    fn take(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.0.split_off(..count).ok_or(Self::SHORT)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        self.take(N)?.try_into().map_err(|_| Self::SHORT)
    }

    fn u16(&mut self) -> Result<u16, DecodeError> {
        self.array().map(u16::from_le_bytes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn templates() -> impl Strategy<Value = Template> {
        let minutia = any::<(u16, u16, u8, u8, u8)>().prop_map(|(x, y, direction, quality, kind)| Minutia {
            x,
            y,
            direction,
            quality,
            kind: MinutiaKind::from_code(kind & 3),
        });
        (vec(minutia, 0..300), vec(any::<u16>().prop_map(Cell), 35), any::<bool>(), vec(any::<u8>(), 0..9)).prop_map(
            |(minutiae, cells, ridged, bytes)| {
                let ridges = RidgeGrid::new([3, 9], 16, 7, &cells).filter(|_| ridged);
                let mut template = Template::new([300, 400], 1, minutiae, ridges);
                template.set_section(Section { tag: *b"NEXT", version: 9, bytes });
                template
            },
        )
    }

    fn reseal(bytes: &mut Vec<u8>) {
        bytes.truncate(bytes.len() - 4);
        bytes.extend(crc32fast::hash(bytes).to_le_bytes());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn round_trips_with_unknown_sections(template in templates()) {
            prop_assert_eq!(Template::from_bytes(&template.to_bytes()), Ok(template));
        }

        #[test]
        fn damage_is_refused(template in templates(), at: prop::sample::Index, flip in 1u8..) {
            let mut bytes = template.to_bytes();
            let at = at.index(bytes.len());
            prop_assert!(Template::from_bytes(&bytes[..at]).is_err());
            bytes[at] ^= flip;
            prop_assert!(Template::from_bytes(&bytes).is_err());
            // With a right checksum over wrong content, whatever is accepted is a sound template.
            reseal(&mut bytes);
            if let Ok(other) = Template::from_bytes(&bytes) {
                prop_assert_eq!(Template::from_bytes(&other.to_bytes()), Ok(other));
            }
        }
    }

    /// Written from `docs/formats.md`, with zlib's checksum. Every release must read it so.
    const VERSION_1: &[u8] = b"RTPL\x01\x02\0\x2c\x01\x90\x01\
        MINU\x01\x0c\0\0\0\x02\x01\x28\0\x40\xbf\x07\0\x09\x01\xc0\x45\
        CELL\x01\x11\0\0\0\x14\0\x1e\0\x0c\x02\x02\x01\x01\xd0\xd1\0\x02\0\x40\x3f\x80\
        NEXT\x09\x01\0\0\0\x07\
        \x8d\xc2\xbd\x62";

    fn changed(change: impl FnOnce(&mut Vec<u8>)) -> Result<Template, DecodeError> {
        let mut bytes = VERSION_1.to_vec();
        change(&mut bytes);
        reseal(&mut bytes);
        Template::from_bytes(&bytes)
    }

    #[test]
    fn version_1_is_read_and_written_as_documented() {
        use std::f32::consts::PI;
        let minutiae = vec![
            Minutia::new(258.0, 40.0, PI / 2.0, 1.0, MinutiaKind::Bifurcation),
            Minutia { x: 7, y: 265, direction: 192, quality: 5, kind: MinutiaKind::Ending },
        ];
        let cells = [
            Cell::EMPTY,
            Cell::new(PI / 4.0, 9.13, PI / 2.0, 3),
            Cell::new(0.0, 6.0, 0.0, 1),
            Cell::new(PI * 63.0 / 64.0, 6.0, 0.0, 2),
        ];
        let mut template = Template::new([300, 400], 2, minutiae, RidgeGrid::new([20, 30], 12, 2, &cells));
        template.set_section(Section { tag: *b"NEXT", version: 9, bytes: vec![7] });
        assert_eq!(template.to_bytes(), VERSION_1);
        assert_eq!(Template::from_bytes(VERSION_1), Ok(template));
    }

    #[test]
    fn a_newer_format_or_section_is_refused_by_name() {
        for (at, part) in [(4, "format"), (15, "minutiae section"), (36, "ridge section")] {
            assert_eq!(changed(|bytes| bytes[at] = 2), Err(DecodeError::Newer { part, version: 2 }));
            assert!(matches!(changed(|bytes| bytes[at] = 0), Err(DecodeError::Malformed(_))));
        }
    }

    #[test]
    fn the_minutiae_section_is_required() {
        assert!(matches!(changed(|bytes| bytes[11] = b'X'), Err(DecodeError::Malformed(_))));
    }
}
