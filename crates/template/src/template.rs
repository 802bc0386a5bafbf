use std::{cmp::Reverse, fmt};

use crate::{Minutia, RidgeGrid};

/// What is kept of one print: its minutiae and, if it was made from an image, samples of its ridges.
///
/// It is as sensitive as the image, since the samples redraw the ridges.
#[derive(Clone, PartialEq, Eq)]
pub struct Template {
    size: [u16; 2],
    extractor: u16,
    minutiae: Vec<Minutia>,
    ridges: Option<RidgeGrid>,
    sections: Vec<Section>,
}

/// A further part of a template, carried through storage unread.
#[derive(Clone, PartialEq, Eq)]
pub struct Section {
    /// What the bytes are.
    pub tag: [u8; 4],
    /// The version of their layout.
    pub version: u8,
    /// The content.
    pub bytes: Vec<u8>,
}

impl Template {
    /// The most minutiae kept, as in the ISO and ANSI records.
    pub const MAX_MINUTIAE: usize = 255;

    /// The `extractor` of a template that ridgetree's extractor did not make.
    pub const FOREIGN: u16 = 0;

    /// Another program's minutiae, found in an image of this width and height at 500 dpi. The best
    /// [`Template::MAX_MINUTIAE`] are kept.
    pub fn from_minutiae(size: [u16; 2], minutiae: Vec<Minutia>) -> Self {
        Self::new(size, Self::FOREIGN, minutiae, None)
    }

    /// Takes the image's width and height at 500 dpi, and the version of the extractor that read it.
    ///
    /// The minutiae are put in order, best first, so that the order they came in never changes a score.
    #[doc(hidden)]
    pub fn new(size: [u16; 2], extractor: u16, mut minutiae: Vec<Minutia>, ridges: Option<RidgeGrid>) -> Self {
        for minutia in &mut minutiae {
            minutia.quality = minutia.quality.min(Minutia::MAX_QUALITY);
        }
        minutiae.sort_unstable_by_key(|m| (Reverse(m.quality), m.y, m.x, m.direction, m.kind as u8));
        minutiae.truncate(Self::MAX_MINUTIAE);
        Self { size, extractor, minutiae, ridges, sections: Vec::new() }
    }

    /// The image's width and height at 500 dpi.
    pub fn size(&self) -> [u16; 2] {
        self.size
    }

    /// The version of the extractor that made it, or [`Template::FOREIGN`].
    pub fn extractor(&self) -> u16 {
        self.extractor
    }

    /// The minutiae, best first.
    pub fn minutiae(&self) -> &[Minutia] {
        &self.minutiae
    }

    /// How far to believe a minutia, from 0 to 1.
    #[inline(always)]
    #[doc(hidden)]
    pub fn confidence(&self, minutia: &Minutia) -> f32 {
        /// Other extractors' qualities share no scale, so without ridge cells every minutia has this one.
        const PLAIN: f32 = 0.6;
        if self.ridges.is_some() { minutia.confidence() } else { PLAIN }
    }

    /// The ridge cells. A template read from a standard minutiae record has none.
    #[doc(hidden)]
    pub fn ridges(&self) -> Option<&RidgeGrid> {
        self.ridges.as_ref()
    }

    /// The further sections, in the order they were added.
    #[doc(hidden)]
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Adds a section, in place of any with the same tag. The tags `MINU` and `CELL` are taken.
    #[doc(hidden)]
    pub fn set_section(&mut self, section: Section) {
        self.sections.retain(|kept| kept.tag != section.tag);
        self.sections.push(section);
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ridges = if self.ridges.is_some() { "with" } else { "without" };
        write!(f, "Template({} minutiae, {ridges} ridge cells)", self.minutiae.len())
    }
}
