//! Finger images: records of type 4, 13 (latent) and 14.

use ridgetree_template::{DPI, Finger, Image};

use super::{
    FORMAT, ImpressionId,
    tagged::{Record, Row},
};
use crate::{
    Content, FormatError, MAX_VIEWS, Position, View,
    bytes::Fields,
    error::Result,
    images::{Pictures, density, meaningful},
};

/// The fields of types 13 and 14.
const SIZE: usize = 6;
const UNIT: usize = 8;
const DENSITY: usize = 9;
const COMPRESSION: usize = 11;
const BITS: usize = 12;
const POSITION: usize = 13;
const FINGER_OF_JOINTS: usize = 14;
const JOINT_BOXES: usize = 15;
const MISSING_FINGERS: usize = 18;
const FINGER_BOXES: usize = 21;

/// The position of a finger's tip or whole length.
const TIP_OR_JOINTS: u8 = 19;

/// A box narrower than this, about seven ridges, is a mistake and no fingertip.
const MIN_BOX_INCHES: f32 = 0.125;

/// Type 4. Gives `None` for what is no finger.
pub fn binary(mut fields: Fields, header: &Record, pictures: &mut Pictures) -> Result<Option<(ImpressionId, View)>> {
    const PIXELS_A_MILLIMETRE: usize = 12;
    const OTHER_POSSIBLE_POSITIONS: usize = 5;
    const UNUSED: u8 = 255;
    let (id, code, other) = (fields.number(1)?, fields.skip(1)?.u8()?, fields.take(OTHER_POSSIBLE_POSITIONS)?[0]);
    let (is_native, size, is_compressed) = (fields.u8()? == 1, fields.pair()?, fields.u8()? != 0);
    let is_certain = code != UNUSED && matches!(other, UNUSED | 0);
    let Some(position) = Position::from_code(if is_certain { code } else { 0 }) else { return Ok(None) };
    let native = header.number(PIXELS_A_MILLIMETRE).and_then(|pixels: f32| meaningful([(pixels * 25.4).round(); 2]));
    let dpi = if is_native { native } else { Some([DPI; 2]) };
    let image = if is_compressed {
        pictures.embedded(FORMAT, fields.rest, dpi)?
    } else {
        pictures.raw(fields.rest, size, 8, dpi)?
    };
    Ok(Some((Some(id), View { position, content: Content::Image(image) })))
}

/// Types 13 and 14. A record gives a view for each fingertip that it has a box for, or else one.
pub fn tagged(record: &Record, pictures: &mut Pictures) -> Result<Vec<View>> {
    // The record of an amputated finger has no image.
    let (Some(position), Some(data)) = (position(record), record.data().filter(|data| !data.is_empty())) else {
        return Ok(Vec::new());
    };
    let dpi = record.number(UNIT).zip(record.pair(DENSITY)).and_then(|(unit, pixels)| density(unit, pixels));
    let image = if record.text(COMPRESSION).is_none_or(|name| name.eq_ignore_ascii_case("NONE")) {
        let size = record.pair(SIZE).ok_or_else(|| FormatError::damaged(FORMAT, "an image has no size"))?;
        pictures.raw(data, size, record.number::<u8>(BITS).unwrap_or(8).into(), dpi)?
    } else {
        pictures.embedded(FORMAT, data, dpi)?
    };

    let view = |finger, image| View { position: Position::One(finger), content: Content::Image(image) };
    let boxed: Option<Vec<View>> = if matches!(position, Position::Slap(_)) {
        let finger = |row: Row| Some(view(Position::from_code(row.number(0)?)?.finger(), crop(&image, row, 1)?));
        record.rows(FINGER_BOXES).take(5).map(finger).collect()
    } else {
        let tips = record.rows(JOINT_BOXES).filter(|row| row.text(1) == Some("DST")).take(4);
        tips.map(|row| Some(view(position.finger(), crop(&image, row, 2)?))).collect()
    };
    Ok(boxed
        .filter(|views| !views.is_empty())
        .unwrap_or_else(|| vec![View { position, content: Content::Image(image) }]))
}

fn position(record: &Record) -> Option<Position> {
    // Several rows list the fingers that a latent print may be of.
    let only = |field| match record.rows(field).take(MAX_VIEWS).filter_map(|row| row.number(0)).collect::<Vec<u8>>()[..]
    {
        [code, ref others @ ..] if others.iter().all(|&other| other == code) => code,
        _ => 0,
    };
    let code = only(POSITION);
    let mut position = Position::from_code(if code == TIP_OR_JOINTS { only(FINGER_OF_JOINTS) } else { code })?;
    if let Position::Slap(fingers) = &mut position {
        let absent = record.rows(MISSING_FINGERS).filter(|row| matches!(row.text(1), Some("XX" | "UP")));
        for missing in absent.filter_map(|row| Finger::from_code(row.number(0)?)) {
            fingers.retain(|&finger| finger != missing);
        }
    }
    Some(position)
}

/// The box whose left, right, top and bottom are a row's items from `first` on.
fn crop(image: &Image, row: Row, first: usize) -> Option<Image> {
    let edge = |item, side: usize| row.number(first + item).map(|at: usize| at.min(side));
    let (columns, rows) =
        (edge(0, image.width())?..edge(1, image.width())?, edge(2, image.height())?..edge(3, image.height())?);
    if (columns.len().min(rows.len()) as f32) < MIN_BOX_INCHES * image.dpi()[0] {
        return None;
    }
    image.crop(columns, rows)
}
