//! The generator of the 2010 minutiae tree paper (section IV.D): bare minutiae, with each distortion adjustable.
//!
//! The paper names the distortions but gives no values, and does not say how a master's minutiae are placed. Here
//! they are uniform in position and direction, which makes strangers far easier to tell apart than real ones.

use std::{fmt, ops::RangeInclusive};

use ridgetree_template::{Minutia, MinutiaKind, Template};

use crate::{
    geometry::{Xy, xy},
    random::{Purpose, Random},
};

/// A master's width and height in pixels, and its number of minutiae: those of a flat print at 500 dpi.
const WIDTH: RangeInclusive<f32> = 240.0..=300.0;
const HEIGHT: RangeInclusive<f32> = 300.0..=380.0;
const MINUTIAE: RangeInclusive<f32> = 30.0..=51.0;
/// No two minutiae of a master are nearer than a ridge's period.
const MIN_GAP: f32 = 9.0;
/// Samples lie in the middle of a square this wide, which holds a master at any rotation.
const FRAME: u16 = 640;

/// How a sample differs from its master. [`Distortion::NONE`] leaves it as it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Distortion {
    /// The whole sample turns by up to this many degrees either way.
    pub max_turn_degrees: f32,
    /// The whole sample moves by up to this many pixels along each axis.
    pub max_translation: f32,
    /// The whole sample is scaled along each axis, and sheared, by up to this share.
    pub max_stretch: f32,
    /// Each minutia moves in a random direction by a normal distance with this deviation, in pixels.
    pub shift: f32,
    /// Each minutia turns by a normal angle with this deviation, in degrees.
    pub rotation_degrees: f32,
    /// Each sample draws a probability up to this one, and loses each minutia with it.
    pub max_missing: f32,
    /// Each sample gains false minutiae, up to this share of the master's number.
    pub max_spurious: f32,
}

impl Distortion {
    /// No change at all, as a base for trying one distortion alone.
    pub const NONE: Self = Self {
        max_turn_degrees: 0.0,
        max_translation: 0.0,
        max_stretch: 0.0,
        shift: 0.0,
        rotation_degrees: 0.0,
        max_missing: 0.0,
        max_spurious: 0.0,
    };
}

impl Default for Distortion {
    /// About what separates two good live scans.
    fn default() -> Self {
        Self {
            max_turn_degrees: 15.0,
            max_translation: 30.0,
            max_stretch: 0.02,
            shift: 2.0,
            rotation_degrees: 4.0,
            max_missing: 0.15,
            max_spurious: 0.15,
        }
    }
}

/// A made-up user's true minutiae, from which samples are drawn.
#[derive(Clone)]
pub struct MinutiaeMaster {
    source: Random,
    size: Xy,
    /// Each minutia's offset from the middle, and its direction.
    minutiae: Vec<(Xy, Xy)>,
}

impl MinutiaeMaster {
    /// The master with this number among those of a seed.
    pub fn new(seed: u64, number: u64) -> Self {
        let source = Random::new(seed, number);
        let mut random = source.stream(Purpose::PaperMaster, 0);
        let [width, height, count] =
            [WIDTH, HEIGHT, MINUTIAE].map(|range| random.between(*range.start(), *range.end()));
        let mut master = Self { source, size: xy(width, height), minutiae: Vec::new() };
        while master.minutiae.len() < count as usize {
            let (point, direction) = master.anywhere(&mut random);
            if master.minutiae.iter().all(|&(other, _)| (other - point).length() >= MIN_GAP) {
                master.minutiae.push((point, direction));
            }
        }
        master
    }

    /// The master itself, as a template without ridge cells.
    pub fn template(&self) -> Template {
        self.sample(0, &Distortion::NONE)
    }

    /// The sample with this number, as a template without ridge cells. Minutiae that leave its frame are lost.
    ///
    /// Changing one distortion leaves the others' draws as they were, so a sweep shows that one's effect alone.
    pub fn sample(&self, number: u32, distortion: &Distortion) -> Template {
        let mut random = self.source.stream(Purpose::PaperSample, number);
        let turn = Xy::towards(random.within(distortion.max_turn_degrees.to_radians()));
        let [wider, taller, shear] = [(); 3].map(|()| random.within(distortion.max_stretch));
        let affine = |v: Xy| xy(v.x * (1.0 + wider) + v.y * shear, v.y * (1.0 + taller)) * turn;
        let [x, y] = [(); 2].map(|()| f32::from(FRAME / 2) + random.within(distortion.max_translation));
        let missing = random.fraction() * distortion.max_missing;
        let spurious = (random.fraction() * distortion.max_spurious * self.minutiae.len() as f32).round() as usize;

        let mut minutiae = Vec::new();
        let mut place = |point: Xy, radians: f32| {
            let Xy { x, y } = point + xy(x, y);
            if [x, y].iter().all(|pixel| (0.0..f32::from(FRAME - 1)).contains(pixel)) {
                minutiae.push(Minutia::new(x, y, radians, 1.0, MinutiaKind::Other));
            }
        };
        for &(point, direction) in &self.minutiae {
            let shift = Xy::towards(random.angle()) * random.error(distortion.shift);
            let rotation = random.error(distortion.rotation_degrees.to_radians());
            if !random.chance(missing) {
                place(affine(point) + shift, affine(direction).angle() + rotation);
            }
        }
        for _ in 0..spurious.min(Template::MAX_MINUTIAE) {
            let (point, direction) = self.anywhere(&mut random);
            place(affine(point), direction.angle());
        }
        Template::new([FRAME; 2], Template::FOREIGN, minutiae, None)
    }

    fn anywhere(&self, random: &mut Random) -> (Xy, Xy) {
        (random.point(self.size) - self.size * 0.5, Xy::towards(random.angle()))
    }
}

impl fmt::Debug for MinutiaeMaster {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "MinutiaeMaster({} minutiae)", self.minutiae.len())
    }
}
