//! What holds a print's quality down, in terms that the person at the sensor can act on.

use std::fmt;

use ridgetree_template::{Image, Template};

use crate::tones::Tones;

/// Grey levels between ridge and valley, under which noise and rounding take over.
const MIN_CONTRAST: f32 = 20.0;

/// A patch of fewer cells, a square of 9 mm, is too small however it was pressed.
const MIN_CELLS: usize = 220;

/// Cells of at least this quality are clear.
const CLEAR: u8 = 2;

/// A smudge is at least this share of the way from a valley's level to a ridge's.
const SMUDGE_INK: f32 = 0.55;

/// The main reason that a print is not better.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// Too little of the finger shows.
    TooSmall,
    /// The ridges are pale or broken.
    TooFaint,
    /// The ridges run together.
    Smudged,
}

impl Flaw {
    /// Takes a template with the image that it was extracted from.
    pub fn of(image: &Image, template: &Template) -> Self {
        let tones = Tones::measure(image, template);
        let [(dark, _), (light, _)] = tones.lines();
        let (ridge, valley) = if tones.are_inverted() { (light, dark) } else { (dark, light) };
        let is_inky = |level: &f32| (level - valley) / (ridge - valley) > SMUDGE_INK;
        let blurred = tones.ridged.iter().filter(|(_, quality)| *quality < CLEAR).map(|([a, b], _)| 0.5 * (a + b));
        let clear = tones.ridged.len() - blurred.clone().count();
        let unclear = blurred.chain(tones.holes.iter().copied());
        let faint = unclear.clone().filter(|level| !is_inky(level)).count();
        let smudged = unclear.chain(tones.surroundings.iter().copied()).filter(is_inky).count();
        if light - dark < MIN_CONTRAST {
            Self::TooFaint
        } else if clear + faint + smudged < MIN_CELLS || 2 * faint.max(smudged) < clear {
            Self::TooSmall
        } else if smudged > faint {
            Self::Smudged
        } else {
            Self::TooFaint
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::TooSmall => "too small: lay more of the finger flat",
            Self::TooFaint => "too faint: press harder or moisten the finger",
            Self::Smudged => "smudged: press more lightly, or dry the finger",
        })
    }
}
