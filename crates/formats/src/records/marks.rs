//! Minutiae in the standards' terms, and their conversion to a template's.

use ridgetree_template::{DPI, Image, ImageError, Minutia, MinutiaKind, Template};

use crate::{FormatError, MAX_MINUTIAE, error::Result, images::Dpi};

/// For a minutia whose record gives no quality: about the middle of what extractors report.
const UNSTATED_QUALITY: f32 = 0.6;

/// Left round the minutiae of a record that states no size, in pixels at 500 dpi.
const MARGIN: f32 = 16.0;

/// A minutia as the standards describe it.
pub struct Mark {
    /// In the record's own units.
    pub at: [f32; 2],
    /// Anticlockwise, pointing along an ending's ridge.
    pub degrees: f32,
    /// From 1 to 100; any other value means that none was measured.
    pub quality: usize,
    pub kind: MinutiaKind,
}

/// Where a record's coordinates start.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    TopLeft,
    BottomLeft,
}

/// `dpi` counts the record's units to an inch, and `size` is its picture's size in them.
pub fn template(marks: &[Mark], origin: Origin, size: Option<[usize; 2]>, dpi: Dpi) -> Result<Template> {
    /// Hundredths of a millimetre, the finest unit in any of the standards.
    const FINEST: f32 = 2540.0;
    if let Some(dpi) = dpi.into_iter().find(|dpi| !(*Image::DPI_RANGE.start()..=FINEST).contains(&dpi.round())) {
        return Err(ImageError::Resolution(dpi).into());
    } else if marks.len() > MAX_MINUTIAE {
        return Err(FormatError::TooManyMinutiae);
    }
    let scale = dpi.map(|dpi| DPI / dpi);
    let size = [0, 1].map(|axis| {
        let reach = marks.iter().map(|mark| mark.at[axis] * scale[axis]).fold(0.0, f32::max);
        let stated = size.map(|size| size[axis] as f32 * scale[axis]);
        stated.filter(|&side| side > reach).unwrap_or(reach + MARGIN).round()
    });
    let minutia = |mark: &Mark| {
        let [x, y] = [0, 1].map(|axis| mark.at[axis] * scale[axis]);
        let y = if origin == Origin::TopLeft { y } else { size[1] - y };
        let (sin, cos) = mark.degrees.to_radians().sin_cos();
        let radians =
            if scale[0] == scale[1] { mark.degrees.to_radians() } else { (sin * scale[1]).atan2(cos * scale[0]) };
        let quality = if (1..=100).contains(&mark.quality) { mark.quality as f32 / 100.0 } else { UNSTATED_QUALITY };
        Minutia::new(x, y, -radians, quality, mark.kind)
    };
    Ok(Template::from_minutiae(size.map(|side| side as u16), marks.iter().map(minutia).collect()))
}

impl From<&Minutia> for Mark {
    fn from(minutia: &Minutia) -> Self {
        Self {
            at: [minutia.x.into(), minutia.y.into()],
            degrees: f32::from(minutia.direction.wrapping_neg()) * (360.0 / 256.0),
            quality: ((100.0 * minutia.confidence()).round() as usize).max(1),
            kind: minutia.kind,
        }
    }
}
