//! The template that an extractor would find in an impression, made without its picture.

use std::f32::consts::TAU;

use ridgetree_simd::math;
use ridgetree_template::{Cell, Minutia, RidgeGrid, Template};

use crate::{
    geometry::{Xy, blend, ramp, xy},
    impression::{Impression, SENSOR, SENSOR_SIZE},
    plane::Lattice,
    random::Random,
    ridges::{Landmark, Ridges},
};

const SPACING: u16 = RidgeGrid::SPACING as u16;
const CELLS: Lattice =
    Lattice { columns: (SENSOR[0] / SPACING) as usize, rows: (SENSOR[1] / SPACING) as usize, spacing: SPACING as f32 };

/// Clarity runs from 0 to 1, like the extractor's. This is that of a usual touch, with the deviation of its logarithm
/// between touches and from one point to the next.
const CLARITY: f32 = 0.6;
const CLARITY_SPREAD: f32 = 0.16;
const CLARITY_NOISE: f32 = 0.14;
/// Clarity lost at a moisture of 1 or -1.
const MOISTURE_LOSS: f32 = 0.2;
/// Clarity is full this many pixels inside the outline.
const RIM: f32 = 24.0;
/// The clarity that each step of a cell's quality stands for.
const CLARITY_STEP: f32 = 0.23;
/// Nothing is reported of a minutia less clear than this.
const MIN_CLARITY: f32 = 0.13;
/// Ridges are less regular round a minutia, which lowers its quality.
const MINUTIA_CLARITY: f32 = 0.8;
/// Two minutiae that face each other within this many pixels read as one unbroken ridge.
const BREAK_LENGTH: f32 = 9.0;

// Errors at a clarity of 1, in pixels and radians. They grow as its inverse.
const POSITION_ERROR: f32 = 0.3;
const ERROR_ALONG_RIDGE: f32 = 0.7;
const DIRECTION_ERROR: f32 = 0.025;
const NORMAL_ERROR: f32 = 0.008;
const PERIOD_ERROR: f32 = 0.006;
const PHASE_ERROR: f32 = 0.1;

/// The chance that a minutia is missed, in clear ridges and in none.
const MISSED: [f32; 2] = [0.0, 0.3];
/// Points of the sensor tried for a false minutia, and the chance of one, in clear ridges and in none.
const FALSE_TRIALS: usize = 64;
const FALSE: [f32; 2] = [0.0, 0.6];
/// The share of the ridges' bending round minutiae that an extractor's wide window still sees.
const STRAIN_SEEN: f32 = 0.35;

pub fn read(ridges: &Ridges, impression: &Impression, random: &mut Random) -> Template {
    let reader = Reader { ridges, impression, clarity: (CLARITY * random.factor(CLARITY_SPREAD)).min(1.0) };
    Template::new(SENSOR, Template::FOREIGN, reader.minutiae(random), reader.cells(random))
}

struct Reader<'a> {
    ridges: &'a Ridges,
    impression: &'a Impression,
    clarity: f32,
}

/// One of the chances above, at a clarity.
fn chance_at([clear, unclear]: [f32; 2], clarity: f32) -> f32 {
    blend(clear, unclear, (1.0 - clarity) * (1.0 - clarity) * (1.0 - clarity))
}

impl Reader<'_> {
    #[inline(always)]
    fn clarity(&self, point: Xy) -> f32 {
        let touch = self.impression.touch(point);
        let inside = self.clarity - MOISTURE_LOSS * touch.moisture * touch.moisture;
        math::max(inside, 0.0) * (1.0 - touch.smudge) * ramp(touch.depth, -RIM / 2.0, RIM)
    }

    fn minutiae(&self, random: &mut Random) -> Vec<Minutia> {
        let mut found = Vec::new();
        for landmark in self.ridges.landmarks.iter().filter(|landmark| self.impression.may_touch(landmark.point)) {
            let clarity = self.clarity(landmark.point);
            if !self.is_break(landmark) && !random.chance(chance_at(MISSED, clarity)) {
                found.extend(self.measure(landmark, clarity, random));
            }
        }
        for _ in 0..FALSE_TRIALS {
            let point = self.impression.skin_at(random.point(SENSOR_SIZE));
            let clarity = self.clarity(point);
            if random.chance(chance_at(FALSE, clarity)) {
                let direction = self.ridges.at(point).wave.unit() * xy(0.0, random.sign());
                found.extend(self.measure(&Landmark { point, direction }, clarity, random));
            }
        }
        found
    }

    fn is_break(&self, landmark: &Landmark) -> bool {
        let near = |other: &&Landmark| (other.point - landmark.point).squared() < BREAK_LENGTH * BREAK_LENGTH;
        self.ridges.landmarks.iter().filter(near).any(|other| other.direction.dot(landmark.direction) < 0.0)
    }

    fn measure(&self, landmark: &Landmark, clarity: f32, random: &mut Random) -> Option<Minutia> {
        let quality = clarity * MINUTIA_CLARITY * random.factor(CLARITY_NOISE);
        if quality < MIN_CLARITY {
            return None;
        }
        let (pixel, direction) = self.impression.land(landmark.point, landmark.direction);
        let error = random.scatter(POSITION_ERROR) + direction * random.error(ERROR_ALONG_RIDGE);
        let Xy { x, y } = pixel + error * (1.0 / clarity);
        let radians = direction.angle() + random.error(DIRECTION_ERROR / clarity);
        let on_sensor = (0.0..SENSOR_SIZE.x - 1.0).contains(&x) && (0.0..SENSOR_SIZE.y - 1.0).contains(&y);
        on_sensor.then(|| Minutia::new(x, y, radians, quality, self.ridges.kind(landmark)))
    }

    fn cells(&self, random: &mut Random) -> Option<RidgeGrid> {
        let [skin_x, skin_y, clarities] = CELLS.map(
            #[inline(always)]
            |node| {
                let point = self.impression.skin_at(node);
                [point.x, point.y, self.clarity(point)]
            },
        );
        let skin = |node: usize| xy(skin_x[node], skin_y[node]);
        // How the skin's point moves with the sensor's, between a node's neighbours along one axis.
        let slope = |node: usize, stride: usize, place: usize, places: usize| {
            let (back, on) = (usize::from(place > 0), usize::from(place + 1 < places));
            (skin(node + on * stride) - skin(node - back * stride)) * (1.0 / ((back + on) as f32 * CELLS.spacing))
        };
        let mut cells = vec![Cell::EMPTY; CELLS.nodes()];
        for (node, (cell, clarity)) in cells.iter_mut().zip(clarities).enumerate() {
            let quality = (clarity * (1.0 + random.within(CLARITY_NOISE)) / CLARITY_STEP + 0.5) as u8;
            if quality == 0 {
                continue;
            }
            let ripple = self.ridges.at(skin(node));
            let across = slope(node, 1, node % CELLS.columns, CELLS.columns);
            let down = slope(node, CELLS.columns, node / CELLS.columns, CELLS.rows);
            let wave = ripple.wave + ripple.strain * STRAIN_SEEN;
            let wave = xy(wave.dot(across), wave.dot(down));
            let error = random.scatter(1.0 / clarity);
            let (normal, period) = (wave.angle() + NORMAL_ERROR * error.x, TAU / wave.length());
            let phase = ripple.phase.angle() + random.error(PHASE_ERROR / clarity);
            *cell = Cell::new(normal, period * (1.0 + PERIOD_ERROR * error.y), phase, quality);
        }
        RidgeGrid::new([0; 2], RidgeGrid::SPACING, CELLS.columns, &cells)
    }
}
