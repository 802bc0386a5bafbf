//! Reads ISO 19794-2:2005 and :2011, and ANSI INCITS 378-2004 and -2009.

use ridgetree_template::{DPI, MinutiaKind};

use super::{Mark, Origin, skip_capture_details, template};
use crate::{
    Content, FormatError, MAX_VIEWS, Position, View,
    bytes::Fields,
    error::Result,
    images::{Dpi, density},
};

pub const MINUTIAE_MAGIC: &[u8] = b"FMR\0";

const FORMAT: &str = "minutiae record";

/// The angle units in a turn.
pub const ISO_TURN: f32 = 256.0;
pub const ANSI_TURN: f32 = 180.0;

/// No record is shorter than its header.
const SHORTEST_RECORD: usize = 24;

/// What precedes a view's minutiae.
struct Header {
    position: u8,
    size: [usize; 2],
    pixels_a_centimetre: [usize; 2],
    turn: f32,
    has_qualities: bool,
}

impl Header {
    fn dpi(&self) -> Option<Dpi> {
        /// A longer side that is a fingertip's at 500 dpi, and at 500 pixels a centimetre no more than 16 mm.
        const SMALL_SIDE: usize = 800;
        // Without ridges, nothing later could notice a record that has dpi where pixels a centimetre belong.
        let is_dpi = self.pixels_a_centimetre == [500; 2] && self.size.iter().all(|&side| side <= SMALL_SIDE);
        density(if is_dpi { 1 } else { 2 }, self.pixels_a_centimetre)
    }
}

struct Views {
    dpi: Option<f32>,
    found: Vec<View>,
}

pub fn decode_minutiae(bytes: &[u8], dpi: Option<f32>) -> Result<Vec<View>> {
    let mut fields = Fields::new(FORMAT, bytes);
    let version = fields.skip(MINUTIAE_MAGIC.len())?.take(4)?;
    let mut views = Views { dpi, found: Vec::new() };
    // ISO and ANSI give their editions the same version numbers, so the layout has to tell them apart.
    match version {
        b" 20\0" | b"020\0" => {
            // ISO has a 32-bit length. ANSI has a 16-bit one, or zero and then a 32-bit one.
            match fields.pair()? {
                [0, high] if high < SHORTEST_RECORD => views.first_edition(*fields.skip(2 + 4)?, ANSI_TURN)?,
                [high, _] if high < SHORTEST_RECORD => views.first_edition(fields, ISO_TURN)?,
                _ => views.first_edition(*fields.skip(2)?, ANSI_TURN)?,
            }
        }
        b"030\0" | b" 30\0" | b"035\0" => {
            if fields.number(4)? > bytes.len() {
                return Err(FormatError::damaged(FORMAT, "it is shorter than its stated length"));
            }
            match representations(fields) {
                Some((blocks, certified)) => {
                    blocks.into_iter().try_for_each(|block| views.iso_2011(block, certified))?
                }
                None => views.ansi_2009(fields)?,
            }
        }
        _ => return Err(FormatError::unsupported(FORMAT, format_args!("version \"{}\"", version.escape_ascii()))),
    }
    if views.found.is_empty() { Err(FormatError::NoMinutiae) } else { Ok(views.found) }
}

/// The views of an ISO 2011 record, and whether they have certificates, if their lengths chain as that edition's do.
fn representations(mut fields: Fields) -> Option<(Vec<Fields>, bool)> {
    let (count, certified) = (fields.number(2).ok()?, fields.u8().ok()?);
    let blocks: Vec<_> = (0..count).map(|_| fields.block().ok()).collect::<Option<_>>()?;
    (count > 0 && certified <= 1 && fields.rest.iter().all(|&padding| padding == 0)).then_some((blocks, certified == 1))
}

impl Views {
    /// ISO 2005 and ANSI 2004 agree from the equipment's id on.
    fn first_edition(&mut self, mut fields: Fields, turn: f32) -> Result<()> {
        let (size, pixels_a_centimetre) = (fields.skip(2)?.pair()?, fields.pair()?);
        let header = |position| Header { position, size, pixels_a_centimetre, turn, has_qualities: true };
        let count = fields.u8()?;
        // The nbis-rs library states no views and writes no view header: only a count, and then the minutiae.
        if let (0, [_, _, minutiae, rest @ ..]) = (count, fields.rest)
            && rest.len() == 6 * usize::from(*minutiae)
        {
            return self.read(fields.skip(2)?, &header(0));
        }
        fields.skip(1)?;
        (0..count).try_for_each(|_| {
            let header = header(fields.u8()?);
            self.read(fields.skip(2)?, &header)
        })
    }

    fn ansi_2009(&mut self, mut fields: Fields) -> Result<()> {
        const PRODUCT_AND_EQUIPMENT: usize = 7;
        const VIEW_IMPRESSION_AND_QUALITY: usize = 7;
        let count = fields.skip(PRODUCT_AND_EQUIPMENT)?.u8()?;
        fields.skip(1)?;
        (0..count).try_for_each(|_| {
            let (position, size) = (fields.u8()?, fields.skip(VIEW_IMPRESSION_AND_QUALITY)?.pair()?);
            let header =
                Header { position, size, pixels_a_centimetre: fields.pair()?, turn: ANSI_TURN, has_qualities: true };
            self.read(&mut fields, &header)
        })
    }

    fn iso_2011(&mut self, mut fields: Fields, certified: bool) -> Result<()> {
        skip_capture_details(&mut fields, certified)?;
        let (position, pixels_a_centimetre, size) = (fields.u8()?, fields.skip(1)?.pair()?, fields.skip(1)?.pair()?);
        let has_qualities = fields.u8()? >> 4 != 5;
        self.read(&mut fields, &Header { position, size, pixels_a_centimetre, turn: ISO_TURN, has_qualities })
    }

    /// Reads a view's minutiae and passes over its extended data.
    fn read(&mut self, fields: &mut Fields, header: &Header) -> Result<()> {
        let (count, width) = (fields.number(1)?, 5 + usize::from(header.has_qualities));
        let mark = |bytes: &[u8]| Mark {
            at: [0, 2].map(|at| f32::from(u16::from_be_bytes([bytes[at] & 0x3f, bytes[at + 1]]))),
            degrees: f32::from(bytes[4]) * 360.0 / header.turn,
            quality: bytes.get(5).copied().unwrap_or(0).into(),
            kind: MinutiaKind::from_code(bytes[0] >> 6),
        };
        let marks: Vec<Mark> = fields.take(count * width)?.chunks_exact(width).map(mark).collect();
        // Some writers leave out the last view's length of extended data.
        if !fields.rest.is_empty() {
            let extended = fields.number(2)?;
            fields.skip(extended)?;
        }
        if self.found.len() == MAX_VIEWS {
            return Err(FormatError::TooManyViews);
        }
        if !marks.is_empty() {
            let dpi = self.dpi.map(|dpi| [dpi; 2]).or(header.dpi()).unwrap_or([DPI; 2]);
            let position = Position::One(Position::from_code(header.position).unwrap_or_default().finger());
            let content = Content::Template(template(&marks, Origin::TopLeft, Some(header.size), dpi)?);
            self.found.push(View { position, content });
        }
        Ok(())
    }
}
