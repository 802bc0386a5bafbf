//! The template that an extractor would find in an impression, made without its picture.

use std::f32::consts::TAU;

use ridgetree_simd::math;
use ridgetree_template::{Cell, Minutia, MinutiaKind, RidgeGrid, Template};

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

/// Clarity runs from 0 to 1, like an extractor's quality. This is that of a good touch, and its spread.
const CLARITY: f32 = 0.85;
const CLARITY_SPREAD: f32 = 0.06;
/// Clarity lost at a moisture of 1 or -1.
const MOISTURE_LOSS: f32 = 0.35;
/// Clarity is full this many pixels inside the outline.
const RIM: f32 = 14.0;
/// The least clarity for each quality of cell.
const CELL_LEVELS: [f32; 3] = [0.2, 0.45, 0.7];
/// Nothing is reported of a minutia less clear than this.
const MIN_CLARITY: f32 = 0.2;
/// Ridges are less regular round a minutia, which lowers its quality.
const MINUTIA_CLARITY: f32 = 0.9;

// Errors at a clarity of 1, in pixels and radians. They grow as its inverse.
const POSITION_ERROR: f32 = 0.8;
const ERROR_ALONG_RIDGE: f32 = 1.4;
const DIRECTION_ERROR: f32 = 0.05;
const NORMAL_ERROR: f32 = 0.02;
const PERIOD_ERROR: f32 = 0.015;
const PHASE_ERROR: f32 = 0.15;

/// The chance that a minutia is missed, in clear ridges and in none.
const MISSED: [f32; 2] = [0.02, 0.4];
/// Points of the sensor tried for a false minutia, and the chance of one, in clear ridges and in none.
const FALSE_TRIALS: usize = 40;
const FALSE: [f32; 2] = [0.02, 0.6];
/// The share of a minutia's strain on the period that an extractor's wide window still sees.
const STRAIN_SEEN: f32 = 0.5;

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
    blend(clear, unclear, (1.0 - clarity) * (1.0 - clarity))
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
            if !random.chance(chance_at(MISSED, clarity)) {
                found.extend(self.measure(landmark, clarity, random));
            }
        }
        for _ in 0..FALSE_TRIALS {
            let point = self.impression.skin_at(random.point(SENSOR_SIZE));
            let clarity = self.clarity(point);
            if random.chance(chance_at(FALSE, clarity)) {
                let direction = self.ridges.at(point).wave.unit() * xy(0.0, random.sign());
                found.extend(self.measure(&Landmark { point, direction, kind: MinutiaKind::Ending }, clarity, random));
            }
        }
        found
    }

    fn measure(&self, landmark: &Landmark, clarity: f32, random: &mut Random) -> Option<Minutia> {
        let quality = clarity * MINUTIA_CLARITY * random.factor(CLARITY_SPREAD);
        if quality < MIN_CLARITY {
            return None;
        }
        let (pixel, direction) = self.impression.land(landmark.point, landmark.direction);
        let error = random.scatter(POSITION_ERROR) + direction * random.error(ERROR_ALONG_RIDGE);
        let Xy { x, y } = pixel + error * (1.0 / clarity);
        let radians = direction.angle() + random.error(DIRECTION_ERROR / clarity);
        let on_sensor = (0.0..SENSOR_SIZE.x - 1.0).contains(&x) && (0.0..SENSOR_SIZE.y - 1.0).contains(&y);
        on_sensor.then(|| Minutia::new(x, y, radians, quality, landmark.kind))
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
            let quality = CELL_LEVELS.iter().filter(|&&level| clarity >= level).count() as u8;
            if quality == 0 {
                continue;
            }
            let ripple = self.ridges.at(skin(node));
            let across = slope(node, 1, node % CELLS.columns, CELLS.columns);
            let down = slope(node, CELLS.columns, node / CELLS.columns, CELLS.rows);
            let on_sensor = |wave: Xy| xy(wave.dot(across), wave.dot(down));
            let error = random.scatter(1.0 / clarity);
            let normal = on_sensor(ripple.wave + ripple.strain).angle() + NORMAL_ERROR * error.x;
            let period = TAU / on_sensor(ripple.wave + ripple.strain * STRAIN_SEEN).length();
            let phase = ripple.phase.angle() + random.error(PHASE_ERROR / clarity);
            *cell = Cell::new(normal, period * (1.0 + PERIOD_ERROR * error.y), phase, quality);
        }
        RidgeGrid::new([0; 2], RidgeGrid::SPACING, CELLS.columns, &cells)
    }
}
