//! SIFT keypoints and their section of a template, laid out in `docs/formats.md`.

use std::{f32::consts::TAU, fmt, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::{DecodeError, Section, Template, encoding::check_version};

const TAG: [u8; 4] = *b"SIFT";
const VERSION: u8 = 1;
const RECIPE_BYTES: usize = 9;

/// Steps of each stored number in one of its units.
const POSITION_STEPS: f32 = 4.0;
const SCALE_STEPS: f32 = 64.0;
const ANGLE_STEPS: f32 = 65_536.0 / TAU;
const CONTRAST_STEPS: f32 = 65_535.0;

fn steps(value: f32, per_unit: f32) -> u16 {
    (value * per_unit + 0.5) as u16
}

/// Gradient histograms of 4 x 4 cells and 8 directions round a keypoint, with a length of about 512.
pub type Descriptor = [u8; 128];

/// A SIFT keypoint, rounded as it is stored.
#[derive(Clone, PartialEq, Eq)]
pub struct Keypoint {
    /// x, y, scale, angle and contrast.
    fields: [u16; 5],
    /// What surrounds it, in its own frame.
    pub descriptor: Descriptor,
}

impl Keypoint {
    /// The length of [`Keypoint::to_bytes`].
    pub const BYTES: usize = 138;

    /// Rounds a measured keypoint. The units are those of the methods that give each value back.
    pub fn new([x, y]: [f32; 2], scale: f32, radians: f32, contrast: f32, descriptor: Descriptor) -> Self {
        let angle = (radians * ANGLE_STEPS).round() as i32 as u16;
        let [x, y] = [x, y].map(|pixels| steps(pixels, POSITION_STEPS));
        Self { fields: [x, y, steps(scale, SCALE_STEPS), angle, steps(contrast, CONTRAST_STEPS)], descriptor }
    }

    /// Pixels from the centre of the top left pixel.
    pub fn position(&self) -> [f32; 2] {
        [self.fields[0], self.fields[1]].map(|steps| f32::from(steps) / POSITION_STEPS)
    }

    /// The standard deviation, in pixels, of the blur at which it was found.
    pub fn scale(&self) -> f32 {
        f32::from(self.fields[2]) / SCALE_STEPS
    }

    /// The direction in which the image grows lighter, in [0, 2 pi).
    pub fn radians(&self) -> f32 {
        f32::from(self.fields[3]) / ANGLE_STEPS
    }

    /// The size of the difference of Gaussians at its peak, where black to white is 1.
    pub fn contrast(&self) -> f32 {
        f32::from(self.fields[4]) / CONTRAST_STEPS
    }

    /// The stored form: five little-endian numbers, then the descriptor.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let (fields, descriptor) = bytes.split_at_mut(size_of_val(&self.fields));
        fields.copy_from_slice(self.fields.map(u16::to_le_bytes).as_flattened());
        descriptor.copy_from_slice(&self.descriptor);
        bytes
    }

    /// Reads [`Keypoint::to_bytes`].
    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let fields = std::array::from_fn(|field| u16::from_le_bytes([bytes[2 * field], bytes[2 * field + 1]]));
        Self { fields, descriptor: *Self::descriptor_in(bytes) }
    }

    /// The descriptor of a stored keypoint, read in place.
    #[inline(always)]
    pub fn descriptor_in(bytes: &[u8; Self::BYTES]) -> &Descriptor {
        bytes.last_chunk().expect("a keypoint is longer than its descriptor")
    }
}

impl fmt::Debug for Keypoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Keypoint")
    }
}

/// Which enhanced picture of a print the keypoints are found in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeypointSource {
    /// The grey image with its brightness and contrast evened out.
    Grey = 1,
    /// The Gabor filters' output, made steep, with some of the grey image.
    Blended = 2,
    /// The filters' output cut to black ridges on white.
    Binary = 3,
}

/// How a print's keypoints are found and reduced. Descriptors from different recipes are not comparable.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeypointRecipe {
    /// The picture that is searched.
    pub source: KeypointSource,
    /// Whether the picture is first doubled, as Lowe does. That adds the scales under 1.8 pixels.
    pub doubled: bool,
    /// The largest scale kept, in pixels. It is stored in 64ths.
    pub max_scale: Option<f32>,
    /// The most keypoints kept: those of the highest contrast.
    pub max_count: Option<u16>,
    /// Keypoints within this many pixels of the foreground's edge are dropped.
    pub border: u16,
    /// The side of each of a descriptor's 4 x 4 cells, in scales.
    pub cell_side: u8,
}

impl Default for KeypointRecipe {
    /// Lowe's descriptor spans three ridges, which look alike in any finger. This one spans about eight.
    fn default() -> Self {
        Self { cell_side: 10, ..Self::published() }
    }
}

impl KeypointRecipe {
    /// The usual [`KeypointRecipe::cell_side`].
    pub const LOWES_CELL_SIDE: u8 = 3;

    /// Under this range a cell has too few pixels, and over it a descriptor covers most of a print.
    pub const CELL_SIDES: RangeInclusive<u8> = 2..=16;

    /// The reduced SIFT of Shuai, Zhang and Hao (2008).
    pub fn published() -> Self {
        Self {
            source: KeypointSource::Blended,
            doubled: true,
            max_scale: Some(3.0),
            max_count: Some(200),
            border: 12,
            cell_side: Self::LOWES_CELL_SIDE,
        }
    }

    /// The same without the limits on scale and number.
    pub fn full(self) -> Self {
        Self { max_scale: None, max_count: None, ..self }
    }

    /// Whether its keypoints include all of those that `narrower` makes.
    fn covers(&self, narrower: &Self) -> bool {
        let scale = |recipe: &Self| recipe.max_scale.map_or(u16::MAX, |scale| steps(scale, SCALE_STEPS));
        let within_limits = match self.max_count {
            None => scale(narrower) <= scale(self),
            Some(count) => scale(narrower) == scale(self) && narrower.max_count.is_some_and(|fewer| fewer <= count),
        };
        within_limits && self.full() == narrower.full()
    }

    fn to_bytes(self) -> [u8; RECIPE_BYTES] {
        let max_scale = self.max_scale.map_or(0, |scale| steps(scale, SCALE_STEPS));
        let [[s0, s1], [c0, c1], [b0, b1]] =
            [max_scale, self.max_count.unwrap_or(0), self.border].map(u16::to_le_bytes);
        [self.source as u8, u8::from(self.doubled), s0, s1, c0, c1, b0, b1, self.cell_side]
    }

    fn from_bytes([source, doubled, s0, s1, c0, c1, b0, b1, cell_side]: [u8; RECIPE_BYTES]) -> Option<Self> {
        let limit = |bytes| Some(u16::from_le_bytes(bytes)).filter(|&limit| limit > 0);
        let sources = [KeypointSource::Grey, KeypointSource::Blended, KeypointSource::Binary];
        Some(Self {
            source: sources.into_iter().find(|&known| known as u8 == source)?,
            doubled: (doubled <= 1).then_some(doubled == 1)?,
            max_scale: limit([s0, s1]).map(|steps| f32::from(steps) / SCALE_STEPS),
            max_count: limit([c0, c1]),
            border: u16::from_le_bytes([b0, b1]),
            cell_side,
        })
    }
}

/// A print's keypoints.
#[derive(Debug, Clone, PartialEq)]
pub struct Keypoints {
    /// How they were made.
    pub recipe: KeypointRecipe,
    /// Highest contrast first.
    pub points: Vec<Keypoint>,
}

impl Keypoints {
    /// The most keypoints in a template. Full SIFT finds a few thousand in a plain print.
    pub const MAX_COUNT: usize = u16::MAX as usize;

    /// The keypoints that `recipe` makes of the same print, if all of them are among these.
    pub fn reduced_to(mut self, recipe: &KeypointRecipe) -> Option<Self> {
        let max_scale = recipe.max_scale.map_or(u16::MAX, |scale| steps(scale, SCALE_STEPS));
        self.points.retain(|keypoint| keypoint.fields[2] <= max_scale);
        self.points.truncate(recipe.max_count.map_or(usize::MAX, usize::from));
        self.recipe.covers(recipe).then_some(Self { recipe: *recipe, points: self.points })
    }
}

impl Template {
    /// Stores keypoints, in place of any that it has. Those past [`Keypoints::MAX_COUNT`] are left out.
    #[doc(hidden)]
    pub fn set_keypoints(&mut self, keypoints: &Keypoints) {
        let mut bytes = keypoints.recipe.to_bytes().to_vec();
        bytes.extend(keypoints.points.iter().take(Keypoints::MAX_COUNT).flat_map(Keypoint::to_bytes));
        self.set_section(Section { tag: TAG, version: VERSION, bytes });
    }

    /// The keypoints, if it was extracted with them.
    #[doc(hidden)]
    pub fn keypoints(&self) -> Result<Option<Keypoints>, DecodeError> {
        const INVALID: DecodeError = DecodeError::Malformed("the SIFT section has a wrong length or recipe");
        let Some(section) = self.sections().iter().find(|section| section.tag == TAG) else { return Ok(None) };
        check_version("SIFT section", section.version, VERSION)?;
        let (recipe, rest) = section.bytes.split_first_chunk().ok_or(INVALID)?;
        let (records, rest) = rest.as_chunks();
        if !rest.is_empty() || records.len() > Keypoints::MAX_COUNT {
            return Err(INVALID);
        }
        let recipe = KeypointRecipe::from_bytes(*recipe).ok_or(INVALID)?;
        Ok(Some(Keypoints { recipe, points: records.iter().map(Keypoint::from_bytes).collect() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> (Template, Keypoints) {
        let recipe = KeypointRecipe {
            source: KeypointSource::Binary,
            doubled: true,
            max_scale: Some(3.0),
            max_count: Some(200),
            border: 12,
            cell_side: 4,
        };
        let keypoints =
            Keypoints { recipe, points: vec![Keypoint::new([100.25, 7.0], 1.5, -TAU / 4.0, 0.2, [9; 128])] };
        let mut template = Template::new([300, 400], 1, Vec::new(), None);
        assert_eq!(template.keypoints(), Ok(None));
        template.set_keypoints(&keypoints);
        (template, keypoints)
    }

    #[test]
    fn the_layout_is_pinned_and_round_trips() {
        let (template, keypoints) = sample();
        let expected = [&[3, 1, 192, 0, 200, 0, 12, 0, 4][..], &[145, 1, 28, 0, 96, 0, 0, 192, 0x33, 0x33], &[9; 128]];
        assert_eq!(template.sections()[0].bytes, expected.concat());
        assert_eq!(Template::from_bytes(&template.to_bytes()).unwrap().keypoints(), Ok(Some(keypoints)));
    }

    #[test]
    fn keypoints_serve_only_recipes_that_they_cover() {
        let reduced = sample().1.recipe;
        let points = [4.0, 1.0, 2.0, 3.0].map(|scale| Keypoint::new([0.0; 2], scale, 0.0, 0.1, [0; 128])).to_vec();
        let full = Keypoints { recipe: reduced.full(), points };
        let two = full.clone().reduced_to(&KeypointRecipe { max_count: Some(2), ..reduced }).unwrap();
        assert_eq!(two.points, full.points[1..3]);
        assert_eq!(two.clone().reduced_to(&reduced), None);
        assert_eq!(two.clone().reduced_to(&KeypointRecipe { max_scale: Some(1.5), ..two.recipe }), None);
        assert_eq!(full.reduced_to(&KeypointRecipe { source: KeypointSource::Grey, ..reduced }), None);
    }

    #[test]
    fn a_wrong_section_is_refused() {
        let changes: [fn(&mut Section); 4] =
            [|s| s.version += 1, |s| s.bytes.truncate(5), |s| s.bytes.push(0), |s| s.bytes[0] = 0];
        for change in changes {
            let (mut template, _) = sample();
            let mut section = template.sections()[0].clone();
            change(&mut section);
            template.set_section(section);
            assert!(template.keypoints().is_err());
        }
    }
}
