//! One touch of a sensor: where the finger lands, how its skin stretches and how well it makes contact.

use ridgetree_simd::math;

use crate::{
    flow::{MIDDLE, SKIN},
    geometry::{Xy, nearness, ramp, xy},
    random::{Noise, Normal, Random},
};

/// The sensor's width and height, in pixels.
pub const SENSOR: [u16; 2] = [384, 480];
pub const SENSOR_SIZE: Xy = xy(SENSOR[0] as f32, SENSOR[1] as f32);

// Lengths are pixels and angles radians.
/// How far the touch is from the sensor's middle.
const PLACEMENT: Normal = Normal(0.0, 12.0);
const ROTATION: Normal = Normal(0.0, 0.16);
/// Which skin is in the middle of the touch, from the pattern's middle: the finger rolls sideways and tips forwards.
const ROLL: Normal = Normal(0.0, 24.0);
const TIP: Normal = Normal(26.0, 38.0);
/// Half the contact's width and height, and the deviation of the logarithm of their common factor and of each.
const CONTACT: Xy = xy(131.0, 181.0);
const CONTACT_SPREAD: f32 = 0.14;
const SHAPE_SPREAD: f32 = 0.06;
/// The contact narrows towards the fingertip by this share.
const TAPER: Normal = Normal(0.13, 0.06);
const OUTLINE_WANDER: f32 = 4.0;
const OUTLINE_GRAIN: f32 = 50.0;
/// No contact comes this near the edge of the modelled skin.
const SKIN_MARGIN: f32 = 14.0;

/// The middle of the touch sticks to the glass, while the skin beyond [`STUCK_REACH`] is dragged and twisted.
const DRAG: f32 = 5.0;
const TORSION: Normal = Normal(0.0, 0.035);
const STUCK_REACH: f32 = 120.0;
/// Even stretch along some axis, as a share.
const STRETCH: f32 = 0.015;
/// Uneven stretch.
const WARP: f32 = 1.3;
const WARP_GRAIN: f32 = 90.0;

/// From dry (-1: thin, broken ridges) to wet (1: ridges that run together), for a whole touch and within it.
const MOISTURE: Normal = Normal(0.0, 0.36);
const MOISTURE_WANDER: f32 = 0.2;
const MOISTURE_GRAIN: f32 = 60.0;
/// Patches that leave no ridges appear where a field of unit deviation passes this level.
const SMUDGE_LEVEL: Normal = Normal(2.0, 0.4);
const SMUDGE_GRAIN: f32 = 42.0;

/// One touch.
#[derive(Clone, Copy)]
pub struct Impression {
    /// The middle of the touch, on the sensor and on the skin.
    on_sensor: Xy,
    on_skin: Xy,
    /// Turns sensor directions into the finger's.
    rotation: Xy,
    drag: Xy,
    torsion: f32,
    stretch: Xy,
    warp: [Noise; 2],
    contact: Xy,
    taper: f32,
    outline: Noise,
    moisture: f32,
    moisture_wander: Noise,
    smudge_level: f32,
    smudges: Noise,
}

/// What happens at one point of the sensor.
pub struct Touch {
    /// Pixels inside the contact's outline; negative outside.
    pub depth: f32,
    /// See [`MOISTURE`].
    pub moisture: f32,
    /// From 0 to 1, where no ridges show.
    pub smudge: f32,
}

impl Impression {
    pub fn draw(random: &mut Random) -> Self {
        let size = random.factor(CONTACT_SPREAD);
        Self {
            on_sensor: SENSOR_SIZE * 0.5 + xy(random.draw(PLACEMENT), random.draw(PLACEMENT)),
            on_skin: MIDDLE + xy(random.draw(ROLL), random.draw(TIP)),
            rotation: Xy::towards(random.draw(ROTATION)),
            drag: random.scatter(DRAG),
            torsion: random.draw(TORSION),
            stretch: random.scatter(STRETCH),
            warp: [random.noise(WARP_GRAIN, WARP), random.noise(WARP_GRAIN, WARP)],
            contact: xy(CONTACT.x * random.factor(SHAPE_SPREAD), CONTACT.y * random.factor(SHAPE_SPREAD)) * size,
            taper: random.draw(TAPER),
            outline: random.noise(OUTLINE_GRAIN, OUTLINE_WANDER),
            moisture: random.draw(MOISTURE),
            moisture_wander: random.noise(MOISTURE_GRAIN, MOISTURE_WANDER),
            smudge_level: random.draw(SMUDGE_LEVEL),
            smudges: random.noise(SMUDGE_GRAIN, 1.0),
        }
    }

    /// The skin that lies on a point of the sensor.
    #[inline(always)]
    pub fn skin_at(&self, pixel: Xy) -> Xy {
        let offset = (pixel - self.on_sensor) * self.rotation;
        let slip = (self.drag + offset * xy(0.0, self.torsion)) * (1.0 - nearness(offset, STUCK_REACH));
        let uneven = xy(self.warp[0].at(offset), self.warp[1].at(offset));
        self.on_skin + offset + slip + offset.conjugate() * self.stretch + uneven
    }

    /// Where a point of the skin lands, and which way a direction there points.
    pub fn land(&self, point: Xy, direction: Xy) -> (Xy, Xy) {
        // The skin stretches little, so each step leaves about a tenth of the error.
        const STEPS: usize = 3;
        let back = self.rotation.conjugate();
        let mut pixel = self.on_sensor + (point - self.on_skin) * back;
        for _ in 0..STEPS {
            pixel = pixel + (point - self.skin_at(pixel)) * back;
        }
        let rigid = direction * back;
        let moved = self.skin_at(pixel + rigid) - self.skin_at(pixel);
        (pixel, rigid + (direction - moved) * back)
    }

    /// Whether a point of the skin is near enough to the contact to be worth landing.
    pub fn may_touch(&self, point: Xy) -> bool {
        self.depth(point) > -3.0 * OUTLINE_WANDER
    }

    /// The contact at a point of the skin.
    #[inline(always)]
    pub fn touch(&self, point: Xy) -> Touch {
        Touch {
            depth: self.depth(point) + self.outline.at(point),
            moisture: self.moisture + self.moisture_wander.at(point),
            smudge: ramp(self.smudges.at(point) - self.smudge_level, -0.5, 0.5),
        }
    }

    /// Pixels inside the smooth outline: an egg, a little squarer than an ellipse.
    #[inline(always)]
    fn depth(&self, point: Xy) -> f32 {
        const SQUARENESS: f32 = 0.45;
        let offset = point - self.on_skin;
        let y = offset.y / self.contact.y;
        let x = offset.x / self.contact.x * (1.0 - self.taper * y);
        let squared = x * x + y * y;
        let radius = (squared - SQUARENESS * x * x * y * y / (squared + f32::EPSILON)).sqrt();
        let to_edge = math::min(math::min(point.x, SKIN.x - point.x), math::min(point.y, SKIN.y - point.y));
        math::min((1.0 - radius) * self.contact.x, to_edge - SKIN_MARGIN)
    }
}
