//! Draws an impression as an optical sensor sees it: dark where skin meets the glass.

use ridgetree_simd::math;
use ridgetree_template::{DPI, Image};

use crate::{
    geometry::{blend, ramp, xy},
    impression::{Impression, SENSOR},
    plane::Lattice,
    random::{Normal, Random},
    skin::Skin,
};

const PIXELS: Lattice = Lattice { columns: SENSOR[0] as usize, rows: SENSOR[1] as usize, spacing: 1.0 };

// Heights are the skin's, from -1 in a valley to 1 on a ridge.
/// Skin this high just touches the glass, and a moisture of 1 lowers that level by [`MOISTURE_REACH`].
const CONTACT_LEVEL: f32 = -0.12;
const MOISTURE_REACH: f32 = 0.62;
/// The finger curves away from the glass over this many pixels inside the outline, and lifts by this height.
const RIM: f32 = 34.0;
const RIM_LIFT: f32 = 0.55;
/// Within this many pixels of the outline, the last ridge tops lose contact.
const FRINGE: f32 = 12.0;
/// The range of height over which contact goes from none to full.
const SOFTNESS: Normal = Normal(0.62, 0.08);
/// Flakes and droplets, as a height, at two grains in pixels. Dry skin has more.
const ROUGHNESS: Normal = Normal(0.15, 0.025);
const ROUGHNESS_GRAINS: [f32; 2] = [1.7, 3.6];
/// The share of the relief that a smudge hides, and the height by which it lifts dry skin or floods wet skin.
const SMUDGE_BLUR: f32 = 0.7;
const SMUDGE_REACH: f32 = 0.55;

// Grey levels.
const GLASS: Normal = Normal(238.0, 6.0);
const INK: Normal = Normal(38.0, 12.0);
/// Dry skin reflects more: this much at a moisture of -1. Valleys darken as much when wet.
const DRY_PALLOR: f32 = 70.0;
const MOTTLE: f32 = 13.0;
const MOTTLE_GRAIN: f32 = 9.0;
const LIGHTING: f32 = 3.0;
const LIGHTING_GRAIN: f32 = 170.0;
const SENSOR_NOISE: f32 = 4.5;
/// The share of a pixel's light that the optics spill on each neighbour.
const SPILL: f32 = 0.16;

pub fn draw(skin: &Skin, impression: &Impression, random: &mut Random) -> Image {
    let roughness = random.draw(ROUGHNESS);
    let [fine, coarse] = ROUGHNESS_GRAINS.map(|grain| random.noise(grain, roughness));
    let (glass, ink, softness) = (random.draw(GLASS), random.draw(INK), random.draw(SOFTNESS));
    let (mottle, lighting) = (random.noise(MOTTLE_GRAIN, MOTTLE), random.noise(LIGHTING_GRAIN, LIGHTING));

    let [skin_x, skin_y] = PIXELS.map(
        #[inline(always)]
        |pixel| {
            let point = impression.skin_at(pixel);
            [point.x, point.y]
        },
    );
    let [relief, level, light, dark] = PIXELS.map(
        #[inline(always)]
        |pixel| {
            let touch = impression.touch(impression.skin_at(pixel));
            let inside = ramp(touch.depth, -FRINGE, RIM);
            let lift = RIM_LIFT * (1.0 - inside) + 3.0 * ramp(touch.depth, FRINGE / 2.0, -2.0 * FRINGE);
            let flood = MOISTURE_REACH * touch.moisture + SMUDGE_REACH * touch.smudge * ramp(touch.moisture, 0.0, 0.6)
                - SMUDGE_REACH * touch.smudge * ramp(touch.moisture, 0.3, -0.1);
            let rough = (fine.at(pixel) + coarse.at(pixel)) * (1.0 - 0.5 * touch.moisture);
            let light = glass + lighting.at(pixel) - DRY_PALLOR * inside * math::max(touch.moisture + 0.2, 0.0);
            let dark = ink + mottle.at(pixel) + DRY_PALLOR * (math::max(-touch.moisture, 0.0) + 0.6 * (1.0 - inside));
            [1.0 - SMUDGE_BLUR * touch.smudge, CONTACT_LEVEL + lift - flood + rough, light, dark]
        },
    );
    let grey = |node: usize| {
        let height = skin.height(xy(skin_x[node], skin_y[node])) * relief[node];
        blend(light[node], dark[node], ramp(height - level[node], -softness, softness))
    };
    let sharp: Vec<f32> = (0..PIXELS.nodes()).map(grey).collect();
    let blurred = spill(&spill(&sharp, 1), PIXELS.columns);

    let pixels = blurred.into_iter().map(|grey| (grey + random.within(SENSOR_NOISE)) as u8).collect();
    Image::new(PIXELS.columns, PIXELS.rows, pixels, [DPI; 2]).expect("the sensor's size and resolution are valid")
}

/// Blurs along one axis, whose pixels are `stride` apart.
fn spill(greys: &[f32], stride: usize) -> Vec<f32> {
    let mut blurred = greys.to_vec();
    for ((grey, before), after) in blurred[stride..].iter_mut().zip(greys).zip(&greys[2 * stride..]) {
        *grey += SPILL * (before + after - 2.0 * *grey);
    }
    blurred
}
