//! NBIS's minutiae as text: x, y, degrees and an optional quality on each line.

use ridgetree_template::{DPI, MinutiaKind, Template};

use super::{Mark, Origin, template};
use crate::{FormatError, MAX_MINUTIAE, error::Result};

/// Ample for four numbers in aligned columns.
const MAX_LINE_BYTES: usize = 200;

/// Neighbouring minutiae often point the same way, but this many hardly ever all point into one half of the circle.
const ENOUGH_TO_TELL_UNITS: usize = 32;

/// `mindtct` knows 32 directions. This is the step between them in units of 2 degrees.
const M1_STEP: f32 = 180.0 / 32.0;

/// Gives `None` for bytes that do not start with such a line.
pub fn decode_xyt(bytes: &[u8], dpi: Option<f32>) -> Result<Option<Template>> {
    let Ok(text) = str::from_utf8(bytes) else { return Ok(None) };
    let mut marks = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    for (index, line) in lines.take(MAX_MINUTIAE + 1) {
        match Some(line).filter(|line| line.len() <= MAX_LINE_BYTES).and_then(mark) {
            Some(mark) => marks.push(mark),
            None if marks.is_empty() => break,
            None => {
                return Err(FormatError::damaged("xyt", format_args!("line {} is not x, y and an angle", index + 1)));
            }
        }
    }
    if marks.is_empty() {
        return Ok(None);
    }
    // By default y runs up and angles point away from the ridge. `mindtct -m1` follows ANSI 378, in units of 2 degrees.
    let is_m1 = is_in_double_degrees(&marks);
    for mark in &mut marks {
        mark.degrees += if is_m1 { mark.degrees } else { 180.0 };
    }
    let origin = if is_m1 { Origin::TopLeft } else { Origin::BottomLeft };
    template(&marks, origin, None, [dpi.unwrap_or(DPI); 2]).map(Some)
}

fn is_in_double_degrees(marks: &[Mark]) -> bool {
    let step = |mark: &Mark| (mark.degrees / M1_STEP).round();
    let is_on_a_step = |mark: &Mark| (mark.degrees - step(mark) * M1_STEP).abs() < 1.0;
    // In whole degrees, its directions fall on the even steps alone.
    let has_m1_steps = marks.iter().all(is_on_a_step) && marks.iter().any(|mark| step(mark) % 2.0 == 1.0);
    marks.iter().all(|mark| (0.0..180.0).contains(&mark.degrees))
        && (has_m1_steps || marks.len() >= ENOUGH_TO_TELL_UNITS)
}

fn mark(line: &str) -> Option<Mark> {
    let numbers: Vec<i16> = line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (&[x @ 0..=i16::MAX, y @ 0..=i16::MAX, degrees @ -360..=360], quality @ ([] | [_])) =
        numbers.split_first_chunk()?
    else {
        return None;
    };
    let quality = quality.first().map_or(0, |&quality| quality.clamp(1, 100) as usize);
    Some(Mark { at: [x.into(), y.into()], degrees: degrees.into(), quality, kind: MinutiaKind::Other })
}

pub fn encode_xyt(template: &Template) -> String {
    let line = |Mark { at: [x, y], degrees, quality, .. }| {
        let up = (f32::from(template.size()[1]) - y).max(0.0);
        format!("{x} {up} {} {quality}\n", (degrees + 180.0).round() % 360.0)
    };
    template.minutiae().iter().map(Mark::from).map(line).collect()
}
