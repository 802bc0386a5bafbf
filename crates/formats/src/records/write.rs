//! Writes a template in the native encoding or as a standard record of one view.

use ridgetree_template::{Finger, Template};

use super::{
    MINUTIAE_MAGIC, Mark,
    read::{ANSI_TURN, ISO_TURN},
    xyt::encode_xyt,
};

/// 500 dpi.
const PIXELS_A_CENTIMETRE: u16 = 197;

/// Coordinates have 14 bits.
const MAX_COORDINATE: u16 = 0x3fff;

/// The id that the registry of biometric vendors keeps for an unknown one.
const UNKNOWN_VENDOR: u16 = 0x0103;

/// A format that a template can be written in. Only the native one keeps the ridge cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateFormat {
    /// [`Template::to_bytes`].
    #[default]
    Native,
    /// ISO/IEC 19794-2:2005.
    Iso2005,
    /// ISO/IEC 19794-2:2011.
    Iso2011,
    /// ANSI INCITS 378-2004.
    Ansi378,
    /// NBIS's text, as `mindtct` writes it by default.
    Xyt,
}

impl TemplateFormat {
    /// Every format. Hidden, since its type changes with each new one.
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Native, Self::Iso2005, Self::Iso2011, Self::Ansi378, Self::Xyt];

    /// The name that users choose it by.
    pub fn name(self) -> &'static str {
        ["native", "iso2005", "iso2011", "ansi378", "xyt"][self as usize]
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        [Template::EXTENSION, "iso", "iso", "ansi", "xyt"][self as usize]
    }

    /// The bytes of a file. The ISO and ANSI records keep the finger's position.
    pub fn encode(self, template: &Template, finger: Finger) -> Vec<u8> {
        let size = template.size().map(|side| side.min(MAX_COORDINATE).to_be_bytes()).concat();
        let resolution = [PIXELS_A_CENTIMETRE.to_be_bytes(); 2].concat();
        let length = |rest: usize| (rest as u32).to_be_bytes();
        // No equipment id, one view, a reserved byte; then the first view of a plain live scan.
        let first_edition = |turn| {
            let view = [1, 0, finger.code(), 0, template.quality()];
            [&[0, 0], &size[..], &resolution, &view, &minutiae(template, turn)].concat()
        };
        match self {
            Self::Native => template.to_bytes(),
            Self::Xyt => encode_xyt(template).into_bytes(),
            Self::Iso2005 => {
                let body = first_edition(ISO_TURN);
                [MINUTIAE_MAGIC, b" 20\0", &length(12 + body.len()), &body].concat()
            }
            Self::Ansi378 => {
                let body = first_edition(ANSI_TURN);
                let product = [UNKNOWN_VENDOR, 0].map(u16::to_be_bytes).concat();
                [MINUTIAE_MAGIC, b" 20\0", &length(14 + body.len())[2..], &product, &body].concat()
            }
            Self::Iso2011 => {
                const UNKNOWN_TIME: [u8; 9] = [0xff; 9];
                const UNKNOWN_DEVICE_AND_NO_QUALITY: [u8; 6] = [0; 6];
                const SIX_BYTE_MINUTIAE: u8 = 6 << 4;
                let view = [
                    &UNKNOWN_TIME[..],
                    &UNKNOWN_DEVICE_AND_NO_QUALITY,
                    &[finger.code(), 0],
                    &resolution,
                    &[0],
                    &size,
                    &[SIX_BYTE_MINUTIAE],
                    &minutiae(template, ISO_TURN),
                ]
                .concat();
                let one_uncertified_view = [0, 1, 0];
                let (whole, own) = (length(19 + view.len()), length(4 + view.len()));
                [MINUTIAE_MAGIC, b"030\0", &whole, &one_uncertified_view, &own, &view].concat()
            }
        }
    }
}

/// The count, the minutiae, and a length of zero for the extended data.
fn minutiae(template: &Template, turn: f32) -> Vec<u8> {
    let encode = |mark: Mark| {
        let [[x0, x1], [y0, y1]] = mark.at.map(|at| (at as u16).min(MAX_COORDINATE).to_be_bytes());
        let angle = (mark.degrees * turn / 360.0).round() % turn;
        [x0 | (mark.kind as u8) << 6, x1, y0, y1, angle as u8, mark.quality as u8]
    };
    // The standards allow any order. Bozorth needs them from left to right, and not all of its callers sort them.
    let mut ordered = template.minutiae().to_vec();
    ordered.sort_by_key(|minutia| (minutia.x, minutia.y));
    let body = ordered.iter().map(Mark::from).flat_map(encode);
    [template.minutiae().len() as u8].into_iter().chain(body).chain([0, 0]).collect()
}
