//! What the index keeps of a whole print: its minutiae, four bytes each.

use std::f32::consts::TAU;

use ridgetree_simd::{LANES, padded};
use ridgetree_template::{Minutia, Template};

/// A minutia: 11 bits each of x and y, 8 of direction, and 2 of confidence, which is 0 for a filler.
#[derive(Clone, Copy, Default)]
pub struct Mark(pub u32);

/// Roughly where a triangle's first corner is and where it points: 4 bits each of x, y and direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(pub u16);

impl Mark {
    /// Coordinates go round after so many pixels, which is more than any finger spans.
    const PERIOD: u16 = 1 << 11;

    pub fn new(template: &Template, minutia: &Minutia) -> Self {
        let [x, y] = [minutia.x, minutia.y].map(|pixel| u32::from(pixel % Self::PERIOD));
        let confidence = 1 + (template.confidence(minutia) * 2.9) as u32;
        Self(x | y << 11 | u32::from(minutia.direction) << 22 | confidence << 30)
    }

    /// The offset from another mark, in pixels.
    #[inline(always)]
    pub fn offset_from(self, other: Self) -> [f32; 2] {
        let signed = |shift: u32| ((self.0 >> shift).wrapping_sub(other.0 >> shift) << 21) as i32 >> 21;
        [signed(0) as f32, signed(11) as f32]
    }

    /// In 256ths of a turn.
    #[inline(always)]
    pub fn direction(self) -> i32 {
        (self.0 >> 22 & 255) as i32
    }

    /// From 1 to 3 for a minutia.
    #[inline(always)]
    pub fn confidence(self) -> i32 {
        (self.0 >> 30) as i32
    }

    #[inline(always)]
    pub fn tag(self) -> Tag {
        Tag((self.0 >> 4 & 0xf | self.0 >> 11 & 0xf0 | self.0 >> 18 & 0xf00) as u16)
    }
}

impl Tag {
    /// Its coordinates go round after so many pixels.
    pub const PERIOD: f32 = 256.0;

    /// The x, y and direction in the middle of what it may stand for.
    #[inline(always)]
    pub fn place(self) -> [f32; 3] {
        let share = |shift: u16| (f32::from(self.0 >> shift & 15) + 0.5) / 16.0;
        [share(0) * Self::PERIOD, share(4) * Self::PERIOD, share(8) * TAU]
    }
}

/// Writes a mark for each minutia in the template's order, filled up to whole vectors.
pub fn write(marks: &[Mark], record: &mut Vec<u8>) {
    record.extend(marks.iter().flat_map(|mark| mark.0.to_le_bytes()));
    record.resize(padded(marks.len()) * size_of::<Mark>(), 0);
}

/// The marks of a record.
#[inline(always)]
pub fn read(record: &[u8]) -> impl Iterator<Item = [Mark; LANES]> {
    record.as_chunks::<4>().0.as_chunks::<LANES>().0.iter().map(
        #[inline(always)]
        |group| {
            let mut marks = [Mark(0); LANES];
            for lane in 0..LANES {
                marks[lane] = Mark(u32::from_le_bytes(group[lane]));
            }
            marks
        },
    )
}
