//! What the index keeps of a whole print: its minutiae, then a few samples of its flow, four bytes each.

use std::f32::consts::TAU;

use ridgetree_simd::{LANES, padded};
use ridgetree_template::{Minutia, RidgeGrid, Template};

/// The fewest flow samples. More fill up the last vector.
const MIN_SAMPLES: f32 = 12.0;

/// A minutia or a sample: 11 bits each of x and y, 8 of direction, and 2 of confidence, which is 0 for a sample.
#[derive(Clone, Copy, Default)]
pub struct Mark(pub u32);

/// Roughly where a triangle's first corner is and where it points: 4 bits each of x, y and direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(pub u16);

impl Mark {
    /// Coordinates go round after so many pixels, which is more than any finger spans.
    pub const PERIOD: i32 = 1 << 11;

    fn new(x: u32, y: u32, direction: u8, confidence: u8) -> Self {
        let period = Self::PERIOD as u32;
        Self((x % period) | (y % period) << 11 | u32::from(direction) << 22 | u32::from(confidence) << 30)
    }

    #[inline(always)]
    pub fn of_minutia(template: &Template, minutia: &Minutia) -> Self {
        Self::new(minutia.x.into(), minutia.y.into(), minutia.direction, 1 + (template.confidence(minutia) * 2.9) as u8)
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

/// Writes whole vectors of marks, with the minutiae in the template's order.
pub fn write(template: &Template, flow: &RidgeGrid, record: &mut Vec<u8>) {
    /// Steps of this share of the cells spread any number of samples evenly.
    const GOLDEN: f32 = 0.618_034;

    let minutiae = template.minutiae();
    let cells: Vec<usize> = (0..flow.cells().len()).filter(|&index| flow.cells()[index].quality() > 0).collect();
    let samples = (0..padded(minutiae.len() + MIN_SAMPLES as usize) - minutiae.len()).map(|sample| {
        let index = cells[((sample as f32 * GOLDEN + 0.3).fract() * cells.len() as f32) as usize % cells.len()];
        let pixel = |axis: usize, cell: usize| u32::from(flow.origin()[axis]) + cell as u32 * u32::from(flow.spacing());
        // A quarter turn from the normal.
        let direction = 2 * flow.cells()[index].normal_code() + 64;
        Mark::new(pixel(0, index % flow.columns()), pixel(1, index / flow.columns()), direction, 0)
    });
    record.extend(
        minutiae
            .iter()
            .map(|minutia| Mark::of_minutia(template, minutia))
            .chain(samples)
            .flat_map(|mark| mark.0.to_le_bytes()),
    );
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
