use std::f32::consts::TAU;

/// A point where a ridge ends or forks.
///
/// Lengths are pixels at 500 dpi. Angles start at the right and turn clockwise, which is against ISO's and ANSI's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Minutia {
    /// Pixels from the left.
    pub x: u16,
    /// Pixels from the top.
    pub y: u16,
    /// In 256ths of a turn. It points to the side that has one ridge more: along an ending's ridge, between a
    /// bifurcation's branches.
    pub direction: u8,
    /// From 0 to [`Minutia::MAX_QUALITY`].
    pub quality: u8,
    /// Pressure turns one kind into the other, so a match never requires them to agree.
    pub kind: MinutiaKind,
}

/// Whether the ridge ends or forks, numbered as in ISO 19794-2.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MinutiaKind {
    /// Not determined.
    #[default]
    Other = 0,
    /// A ridge ends.
    Ending = 1,
    /// A ridge forks.
    Bifurcation = 2,
}

impl MinutiaKind {
    /// The kind with this two-bit number.
    #[doc(hidden)]
    pub fn from_code(code: u8) -> Self {
        match code {
            1 => Self::Ending,
            2 => Self::Bifurcation,
            _ => Self::Other,
        }
    }
}

impl Minutia {
    /// The quality of a minutia in perfectly clear ridges.
    pub const MAX_QUALITY: u8 = 63;

    /// Rounds a measured minutia, whose `quality` is between 0 and 1.
    pub fn new(x: f32, y: f32, radians: f32, quality: f32, kind: MinutiaKind) -> Self {
        Self {
            x: (x + 0.5) as u16,
            y: (y + 0.5) as u16,
            direction: (radians * (256.0 / TAU)).round() as i32 as u8,
            quality: (quality.clamp(0.0, 1.0) * f32::from(Self::MAX_QUALITY) + 0.5) as u8,
            kind,
        }
    }

    /// The direction in [0, 2 pi).
    #[inline(always)]
    pub fn radians(&self) -> f32 {
        f32::from(self.direction) * (TAU / 256.0)
    }

    /// The quality between 0 and 1.
    #[inline(always)]
    pub fn confidence(&self) -> f32 {
        f32::from(self.quality) / f32::from(Self::MAX_QUALITY)
    }
}
