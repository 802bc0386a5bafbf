//! Minutiae: records of type 9, with a block of INCITS 378, standard or FBI fields.

use std::ops::Range;

use ridgetree_template::{DPI, MinutiaKind, Template};

use super::{
    FORMAT,
    tagged::{Record, Row},
};
use crate::{
    FormatError, MAX_MINUTIAE, Position,
    error::Result,
    images::density,
    records::{Mark, Origin, template},
};

/// The standard and FBI blocks count hundredths of a millimetre.
const UNITS_AN_INCH: [f32; 2] = [2540.0; 2];

/// The fields of a block.
struct Block {
    position: usize,
    minutiae: usize,
}

const INCITS: Block = Block { position: 134, minutiae: 137 };
const STANDARD: Block = Block { position: 6, minutiae: 12 };
const FBI: Block = Block { position: 14, minutiae: 23 };

/// Gives `None` for a record with none of those blocks, or of a palm.
pub fn read(record: &Record, dpi: Option<f32>) -> Result<Option<(Position, Template)>> {
    const SIZE: usize = 128;
    const UNIT: usize = 130;
    const DENSITY: usize = 131;
    let has = |block: &Block| record.rows(block.minutiae).next().is_some();
    let marks = |block: &Block, mark: fn(Row) -> Option<Mark>| {
        let marks: Option<Vec<Mark>> = record.rows(block.minutiae).take(MAX_MINUTIAE + 1).map(mark).collect();
        marks.ok_or_else(|| FormatError::damaged(FORMAT, format_args!("field 9.{:03} is unreadable", block.minutiae)))
    };
    let (block, template) = if has(&INCITS) {
        let stated = record.number(UNIT).zip(record.pair(DENSITY)).and_then(|(unit, pixels)| density(unit, pixels));
        let dpi = dpi.map(|dpi| [dpi; 2]).or(stated).unwrap_or([DPI; 2]);
        (INCITS, template(&marks(&INCITS, incits_mark)?, Origin::TopLeft, record.pair(SIZE), dpi)?)
    } else if has(&STANDARD) {
        let turned_round = |row: Row| packed_mark(row).map(|mark| Mark { degrees: mark.degrees + 180.0, ..mark });
        (STANDARD, template(&marks(&STANDARD, turned_round)?, Origin::BottomLeft, None, UNITS_AN_INCH)?)
    } else if has(&FBI) {
        (FBI, template(&marks(&FBI, packed_mark)?, Origin::TopLeft, None, UNITS_AN_INCH)?)
    } else {
        return Ok(None);
    };
    let is_certain = record.rows(block.position).count() == 1;
    let position = Position::from_code(record.number(block.position).filter(|_| is_certain).unwrap_or(0));
    Ok(position.map(|position| (Position::One(position.finger()), template)))
}

/// An index, x, y, the angle in units of 2 degrees, the type and the quality.
fn incits_mark(row: Row) -> Option<Mark> {
    let number = |item| row.number::<u16>(item).map(f32::from);
    let kind = MinutiaKind::from_code(row.number(4).unwrap_or(0));
    Some(Mark { at: [number(1)?, number(2)?], degrees: 2.0 * number(3)?, quality: row.number(5).unwrap_or(0), kind })
}

/// An index, `XXXXYYYYTTT`, the quality and the type. A palm's coordinates have five digits.
fn packed_mark(row: Row) -> Option<Mark> {
    let packed = row.text(1).filter(|packed| matches!(packed.len(), 11 | 13))?;
    let digits = (packed.len() - 3) / 2;
    let number = |range: Range<usize>| packed.get(range)?.parse::<u32>().ok().map(|number| number as f32);
    let kind = match row.text(3) {
        Some("A") => MinutiaKind::Ending,
        Some("B") => MinutiaKind::Bifurcation,
        _ => MinutiaKind::Other,
    };
    // 0 means marked by hand and 1 not measured. Confidence falls from 2 to 63.
    let quality = match row.number(2) {
        Some(doubt @ 2..=63usize) => 100 - (doubt - 2) * 99 / 61,
        _ => 0,
    };
    Some(Mark {
        at: [number(0..digits)?, number(digits..2 * digits)?],
        degrees: number(2 * digits..packed.len())?,
        quality,
        kind,
    })
}
