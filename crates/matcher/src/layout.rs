//! A template's minutiae and cells, ready for vector code.

use ridgetree_simd::{LANES, Lanes, lanes, math, vectorized};
use ridgetree_template::{Points, Template};

use crate::{field::Field, phase::respaced};

/// The radius in pixels within which minutiae count as crowding each other.
const CROWD_RADIUS: f32 = 44.0;

/// The crowding around a typical minutia, itself included.
const TYPICAL_CROWD: f32 = 2.4;

/// What a minutia's crowding takes from the logarithm of its pairs' likelihood ratio, and what its confidence adds.
const CROWDING_WEIGHT: f32 = 0.8;
const CONFIDENCE_WEIGHT: f32 = 1.5;
const TYPICAL_CONFIDENCE: f32 = 0.45;

/// The cheap half of a [`Prepared`](crate::Prepared) template: enough to check an alignment, not to find one.
pub struct Layout {
    pub(crate) points: Points,
    /// Each minutia's x, y and direction as 16 bits that go round.
    pub(crate) coarse: Vec<[i16; 3]>,
    pub(crate) confidence: Vec<Lanes>,
    /// The logarithm of how much more crowded each minutia is than usual. Crowded ones pair up by chance.
    pub(crate) crowding: Vec<Lanes>,
    /// How much more than usual a pair with each minutia says, in nats.
    pub(crate) telling: Vec<Lanes>,
    pub(crate) field: Field,
    /// Whether `field` was measured. If not, only its normals mean anything.
    pub(crate) has_ridges: bool,
}

impl Layout {
    /// Takes a few microseconds.
    pub fn new(template: &Template) -> Self {
        let (minutiae, has_ridges) = (template.minutiae(), template.ridges().is_some());
        let points = Points::new(minutiae);
        let (confidence, crowding) = (Points::column(minutiae, 0.0, |m| template.confidence(m)), crowding(&points));
        let telling = |(confidence, crowding): (&Lanes, &Lanes)| {
            lanes(|l| CONFIDENCE_WEIGHT * (confidence[l] - TYPICAL_CONFIDENCE) - CROWDING_WEIGHT * crowding[l])
        };
        Self {
            telling: confidence.iter().zip(&crowding).map(telling).collect(),
            confidence,
            crowding,
            points,
            coarse: minutiae.iter().map(|m| [m.x, m.y, u16::from(m.direction) << 8].map(u16::cast_signed)).collect(),
            field: Field::new(template.ridges().map(respaced).or_else(|| template.flow()).as_deref()),
            has_ridges,
        }
    }

    pub(crate) fn place(&self, minutia: u8) -> [f32; 2] {
        let [x, y, _] = self.points.get(minutia.into());
        [x, y]
    }

    /// A total order. The first of two prints is always the one laid over the other, which makes scores symmetric;
    /// it is the smaller, which saves work.
    pub(crate) fn goes_before(&self, other: &Self) -> bool {
        let content = |layout: &Self| {
            let Self { points, confidence, field, .. } = layout;
            let values =
                [&points.x, &points.y, &points.direction, confidence].map(|column| column.as_flattened().to_vec());
            (layout.has_ridges, values, field.origin, field.spacing, field.columns, field.waves.clone())
        };
        let (size, other_size) = ((self.field.area, self.points.count), (other.field.area, other.points.count));
        if size == other_size { content(self) <= content(other) } else { size < other_size }
    }
}

fn crowding(points: &Points) -> Vec<Lanes> {
    let mut crowding = vec![[0.0; LANES]; points.x.len()];
    vectorized! {
        for ((out, xs), ys) in crowding.iter_mut().zip(&points.x).zip(&points.y) {
            let mut crowd = [0.0; LANES];
            for other in 0..points.count {
                let [x, y, _] = points.get(other);
                let squared = lanes(|lane| (xs[lane] - x).powi(2) + (ys[lane] - y).powi(2));
                crowd = lanes(|lane| crowd[lane] + math::max(1.0 - squared[lane] * CROWD_RADIUS.powi(-2), 0.0));
            }
            *out = lanes(|lane| math::ln((crowd[lane] + 1.0) / (TYPICAL_CROWD + 1.0)));
        }
    };
    crowding
}
