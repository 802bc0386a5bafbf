//! Fits the weights and the calibration to comparisons whose truth is known.

use std::fmt::Write;

use nalgebra::{DMatrix, DVector};

pub use crate::model::Model;
use crate::{
    Prepared,
    evidence::{MINUTIAE_TERMS, NAMES, Terms},
    model::{LEVEL_STEP, best},
};

/// The pull of every weight towards zero, on terms of unit spread.
const RIDGE: f64 = 1.0;

/// A level is measured only where at least this many impostors pass it.
const MIN_PASSING: f32 = 10.0;

/// The tail's slope is taken over this many of the last measured steps.
const TAIL_STEPS: usize = 4;

/// Past the last measured level, each step is made this much longer than the measured ones, to err on the safe side.
const TAIL_MARGIN: f32 = 1.15;

/// One comparison, before it is weighed.
#[derive(Clone)]
pub struct Sample {
    alignments: Vec<Terms>,
    genuine: bool,
}

impl Sample {
    /// Compares two prints, which are of the same finger if `genuine`.
    pub fn new(a: &Prepared, b: &Prepared, genuine: bool) -> Self {
        Self { alignments: crate::finalists(a, b), genuine }
    }

    /// What [`compare`](crate::compare) would give under `model`.
    pub fn score(&self, model: &Model) -> f32 {
        model.score(&self.alignments)
    }
}

/// What a model may look at.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// Both prints have ridge cells.
    Ridges,
    /// One or both have minutiae only.
    Minutiae,
}

/// Fits the weights on all `groups` together, and a calibration that holds for each of them.
///
/// Gives `None` when there are too few comparisons of either kind.
pub fn fit(evidence: Evidence, groups: &[&[Sample]]) -> Option<Model> {
    let count = match evidence {
        Evidence::Ridges => NAMES.len(),
        Evidence::Minutiae => MINUTIAE_TERMS,
    };
    let samples = || groups.iter().copied().flatten();
    if samples().filter(|sample| sample.genuine).count() < count {
        return None;
    }
    // Which alignment speaks for a comparison depends on the weights, so they are found in turn.
    let mut weights =
        regress(samples().filter_map(|sample| Some((sample.alignments.first()?, sample.genuine))), count)?;
    for _ in 0..2 {
        let chosen = samples().filter_map(|sample| Some((best(&weights, &sample.alignments)?.0, sample.genuine)));
        weights = regress(chosen, count)?;
    }
    let levels = groups
        .iter()
        .map(|group| measure_levels(&weights, group))
        .reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())?;
    Some(Model { weights: weights.into(), levels: extend_levels(levels)?.into() })
}

/// Logistic regression on the first `count` terms, by Newton's method.
fn regress<'a>(samples: impl Iterator<Item = (&'a Terms, bool)>, count: usize) -> Option<Vec<f32>> {
    const MOST_STEPS: usize = 40;
    /// A sample that the model is this sure of adds nothing to the curvature.
    const NEGLIGIBLE: f64 = 1e-5;

    let (rows, genuine): (Vec<&Terms>, Vec<bool>) = samples.unzip();
    let terms = DMatrix::from_fn(count, rows.len(), |term, row| f64::from(rows[row][term]));
    // The constant has no spread, and so no penalty.
    let penalty = terms.column_variance().map(|variance| RIDGE * variance + 1e-9);
    let mut weights = DVector::zeros(count);
    for _ in 0..MOST_STEPS {
        let (mut gradient, mut curvature) = (penalty.component_mul(&weights), DMatrix::from_diagonal(&penalty));
        for (terms, &genuine) in terms.column_iter().zip(&genuine) {
            let chance = 1.0 / (1.0 + (-terms.dot(&weights)).exp());
            gradient.axpy(chance - f64::from(u8::from(genuine)), &terms, 1.0);
            if chance * (1.0 - chance) > NEGLIGIBLE {
                curvature.syger(chance * (1.0 - chance), &terms, &terms, 1.0);
            }
        }
        let step = curvature.cholesky()?.solve(&gradient);
        weights -= &step;
        if step.dot(&gradient) < 1e-3 {
            break;
        }
    }
    Some(weights.iter().map(|&weight| weight as f32).collect())
}

/// The sums that impostors pass at each step of score, as far as there are enough of them to tell.
fn measure_levels(weights: &[f32], samples: &[Sample]) -> Vec<f32> {
    let impostors = || samples.iter().filter(|sample| !sample.genuine);
    let mut sums: Vec<f32> = impostors().filter_map(|sample| Some(best(weights, &sample.alignments)?.1)).collect();
    sums.sort_unstable_by(|a, b| b.total_cmp(a));
    let count = impostors().count() as f32;
    let passing = (0..).map(|step| count * 10f32.powf(-0.1 * LEVEL_STEP * step as f32));
    passing
        .take_while(|&passing| passing >= MIN_PASSING)
        .filter_map(|passing| sums.get(passing as usize).or(sums.last()))
        .copied()
        .collect()
}

/// Adds the step that continues the tail.
fn extend_levels(mut levels: Vec<f32>) -> Option<Vec<f32>> {
    let &[first, .., last] = levels.last_chunk::<{ TAIL_STEPS + 1 }>()?;
    levels.push(last + TAIL_MARGIN * (last - first) / TAIL_STEPS as f32);
    levels.is_sorted_by(|a, b| a < b).then_some(levels)
}

/// The text of the matcher's `fitted.rs`, for models fitted on what `origin` describes.
pub fn to_source(ridges: &Model, minutiae: &Model, origin: &str) -> String {
    let mut models = String::new();
    for (name, model) in [("RIDGES", ridges), ("MINUTIAE", minutiae)] {
        let weights: String =
            model.weights.iter().zip(NAMES).map(|(weight, name)| format!("        {weight:.4}, // {name}\n")).collect();
        let _ = write!(
            models,
            "\npub static {name}: Model = Model {{\n    weights: Cow::Borrowed(&[\n{weights}    ]),\n    levels: Cow::Borrowed(&{:.3?}),\n}};\n",
            model.levels
        );
    }
    let version = crc32fast::hash(models.as_bytes());
    format!(
        "//! Written by `ridgetree fit` from {origin}.\n\n#![allow(clippy::approx_constant, reason = \"fitted numbers\")]\n\n\
         use std::borrow::Cow;\n\nuse crate::model::Model;\n\npub const VERSION: u32 = {version};\n{models}"
    )
}
