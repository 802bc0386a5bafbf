//! From a decoder's samples to one byte of grey a pixel.

use image::{DynamicImage, GrayImage, metadata::Orientation};

use super::Dpi;

/// A decoded picture, with the resolution that its file states.
pub struct Grey {
    pub size: [usize; 2],
    pub pixels: Vec<u8>,
    pub dpi: Option<Dpi>,
}

impl Grey {
    /// For a picture of which only the header is read.
    pub fn stand_in() -> Self {
        Self { size: [1; 2], pixels: vec![0], dpi: None }
    }

    /// Applies a TIFF or Exif orientation. A mirrored print would match nothing.
    pub fn oriented(self, code: Option<u32>) -> Self {
        const FIRST_THAT_SWAPS_AXES: u8 = 5;
        let orientation = code.and_then(|code| Orientation::from_exif(code.try_into().ok()?));
        let Some(orientation) = orientation.filter(|_| self.pixels.len() == self.size[0] * self.size[1]) else {
            return self;
        };
        let [width, height] = self.size.map(|side| side as u32);
        let mut picture = DynamicImage::from(GrayImage::from_raw(width, height, self.pixels).unwrap_or_default());
        picture.apply_orientation(orientation);
        let swaps_axes = orientation.to_exif() >= FIRST_THAT_SWAPS_AXES;
        Self {
            size: [picture.width(), picture.height()].map(|side| side as usize),
            dpi: self.dpi.map(|[across, down]| if swaps_axes { [down, across] } else { [across, down] }),
            pixels: picture.into_bytes(),
        }
    }
}

/// The samples of a pixel.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Grey = 1,
    GreyAlpha,
    Rgb,
    Rgba,
}

impl Channels {
    pub fn from_count(count: usize) -> Option<Self> {
        [Self::Grey, Self::GreyAlpha, Self::Rgb, Self::Rgba].get(count.wrapping_sub(1)).copied()
    }

    /// What is transparent is paper. Grey samples are passed on without a copy.
    pub fn to_grey(self, samples: Vec<u8>) -> Vec<u8> {
        let on_paper = |grey: u8, alpha: u8| 255 - (u16::from(255 - grey) * u16::from(alpha) / 255) as u8;
        match self {
            Self::Grey => samples,
            Self::GreyAlpha => samples.as_chunks().0.iter().map(|&[grey, alpha]| on_paper(grey, alpha)).collect(),
            Self::Rgb => samples.as_chunks().0.iter().map(|&rgb| luma(rgb)).collect(),
            Self::Rgba => {
                samples.as_chunks().0.iter().map(|&[r, g, b, alpha]| on_paper(luma([r, g, b]), alpha)).collect()
            }
        }
    }

    /// Keeps the top 8 of the bits in use, since sensors put 10 or 12 bits in a 16-bit sample.
    pub fn deep_to_grey(self, samples: &[u16]) -> Vec<u8> {
        let colours = if self as usize >= 3 { 3 } else { 1 };
        let pixels = || samples.chunks_exact(self as usize);
        let values = pixels().flat_map(|pixel| &pixel[..colours]);
        let (low, high) = values.fold((u16::MAX, 0), |(low, high), &sample| (low.min(sample), high.max(sample)));
        // A sensor's offset, or 12 bits counted down from white, would leave the ridges a few greys.
        let black = if high.saturating_sub(low) < high / 4 { low } else { 0 };
        let shift = 8u32.saturating_sub((high - black).leading_zeros());
        let narrow = |(channel, &sample): (usize, &u16)| {
            (if channel < colours { (sample - black) >> shift } else { sample >> 8 }) as u8
        };
        self.to_grey(pixels().flat_map(|pixel| pixel.iter().enumerate().map(narrow)).collect())
    }
}

/// The weights of ITU-R BT.601, in 256ths.
pub fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue) + 128) >> 8) as u8
}

/// Samples of up to 16 bits, packed from each byte's high bit.
pub fn unpack(bytes: &[u8], bits: usize) -> impl Iterator<Item = u16> {
    (0..bytes.len() * 8 / bits).map(move |index| {
        let (byte, bit) = (index * bits / 8, index * bits % 8);
        let window = (byte..byte + 3).fold(0, |window, at| window << 8 | u32::from(*bytes.get(at).unwrap_or(&0)));
        (window >> (24 - bit - bits) & ((1 << bits) - 1)) as u16
    })
}

/// Stretches a sample of under 8 bits to the whole range.
pub fn widen(value: u16, bits: usize) -> u8 {
    (value * 255 / ((1 << bits) - 1)) as u8
}
