//! The grey levels under a template's cells, which tell white ridges from black ones.
//!
//! Lengths in this file are template pixels.

use std::f32::consts::TAU;

use ridgetree_simd::math;
use ridgetree_template::{Cell, Image, Minutia, MinutiaKind, Template};

/// A level is the mean of samples at these distances along a line, which evens out pores and noise.
const ALONG: [f32; 3] = [-4.0, 0.0, 4.0];

/// How much it counts, beside the surroundings, that ink varies more over a print than the gaps between it do.
const VARIATION_WEIGHT: f32 = 0.3;

/// Surroundings of only a few cells count for less than half.
const FEW_CELLS: f32 = 14.0;

#[derive(Default)]
pub struct Tones {
    /// For each cell with ridges: the level on the dark line, that on the light line, and its quality.
    pub ridged: Vec<([f32; 2], u8)>,
    /// The level of each empty cell that touches one with ridges.
    pub surroundings: Vec<f32>,
    /// The level of each empty cell that has ridges to its left and right.
    pub holes: Vec<f32>,
}

impl Tones {
    pub fn measure(image: &Image, template: &Template) -> Self {
        let mut tones = Self::default();
        let Some(grid) = template.ridges() else { return tones };
        let scale = [
            image.width() as f32 / f32::from(template.size()[0]),
            image.height() as f32 / f32::from(template.size()[1]),
        ];
        let pixel = |x: f32, y: f32| {
            let (column, row) = (x * scale[0] + 0.5, y * scale[1] + 0.5);
            let inside = (0.0..image.width() as f32).contains(&column) && (0.0..image.height() as f32).contains(&row);
            inside.then(|| f32::from(image.pixels()[row as usize * image.width() + column as usize]))
        };
        let step = f32::from(grid.spacing());
        let places = |axis: usize, count: usize| {
            (0..count + 2).map(move |at| f32::from(grid.origin()[axis]) + (at as f32 - 1.0) * step)
        };
        for y in places(1, grid.rows()) {
            // The empty cells since the row's last one with ridges.
            let mut gap: Option<Vec<f32>> = None;
            for x in places(0, grid.columns()) {
                let cell = grid.at(x, y);
                let (sin, cos) = math::sin_cos(cell.normal());
                let level = |across: f32| {
                    let sample = |along: &f32| pixel(x + across * cos - along * sin, y + across * sin + along * cos);
                    Some(ALONG.iter().map(sample).sum::<Option<f32>>()? / ALONG.len() as f32)
                };
                if cell != Cell::EMPTY {
                    let (period, turns) = (cell.period(), cell.phase() / TAU);
                    let [dark, light] = [turns, turns - 0.5].map(|turns| level((math::round(turns) - turns) * period));
                    tones.ridged.extend(dark.zip(light).map(|lines| (lines.into(), cell.quality())));
                    tones.holes.append(gap.get_or_insert_default());
                } else if let Some(level) = level(0.0) {
                    let steps = [-step, 0.0, step];
                    let touches = steps.iter().any(|dy| steps.iter().any(|dx| grid.at(x + dx, y + dy) != Cell::EMPTY));
                    tones.surroundings.extend(touches.then_some(level));
                    gap.iter_mut().for_each(|gap| gap.push(level));
                }
            }
        }
        tones
    }

    /// The mean and the deviation of the dark lines' levels, then of the light lines'.
    pub fn lines(&self) -> [(f32, f32); 2] {
        [0, 1].map(|line| {
            let mean = |value: &dyn Fn(f32) -> f32| {
                self.ridged.iter().map(|(levels, _)| value(levels[line])).sum::<f32>() / self.ridged.len().max(1) as f32
            };
            let level = mean(&|level| level);
            (level, mean(&|other| (other - level).powi(2)).sqrt())
        })
    }

    /// Whether the ridges are the light lines. Where no skin touches, a picture has the level of the valleys.
    pub fn are_inverted(&self) -> bool {
        let [(dark, dark_deviation), (light, light_deviation)] = self.lines();
        let lightness = |level: &f32| ((level - 0.5 * (dark + light)) / (light - dark).max(1.0)).clamp(-1.0, 1.0);
        let around =
            self.surroundings.iter().map(lightness).sum::<f32>() / (self.surroundings.len() as f32 + FEW_CELLS);
        around + VARIATION_WEIGHT * ((dark_deviation + 1.0) / (light_deviation + 1.0)).ln() < 0.0
    }
}

/// Where a white ridge ends, the dark line forks. Only the minutiae's kinds change: matching ignores them and accepts
/// either sign of the phase, so a wrong guess here never costs a match.
pub fn with_true_kinds(template: Template, image: &Image) -> Template {
    if !Tones::measure(image, &template).are_inverted() {
        return template;
    }
    let swapped = |minutia: &Minutia| match minutia.kind {
        MinutiaKind::Ending => Minutia { kind: MinutiaKind::Bifurcation, ..*minutia },
        MinutiaKind::Bifurcation => Minutia { kind: MinutiaKind::Ending, ..*minutia },
        MinutiaKind::Other => *minutia,
    };
    let minutiae = template.minutiae().iter().map(swapped).collect();
    Template::new(template.size(), template.extractor(), minutiae, template.ridges().cloned())
}
