//! The weights: logistic regression with a margin.
//!
//! Plain regression is decided by the few dozen pairs near the boundary, and fits their accidents. Asking genuine pairs
//! for a margin, and charging for the spread of the impostors' sums, brings thousands to bear.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::Sample;
use crate::{
    evidence::{SIZE_TERMS, Terms},
    model::best,
};

/// The nats by which a genuine pair should clear the boundary.
const MARGIN: f64 = 5.0;

/// The charge for the variance of the impostors' sums, and for that of each term alone.
const SPREAD_CHARGE: f64 = 50.0;
const TERM_CHARGE: f64 = 3.0;

/// After the first round only the highest one in so many impostors is kept. The rest say nothing of the tail.
const IMPOSTORS_EACH: usize = 10;

/// Sizes are levelled at the sum that this share of impostors passes, give or take one over the sharpness.
const HIGH_SHARE: f64 = 0.002;
const SHARPNESS: f64 = 2.0;

/// Weights for the terms in `used`, and zero for the others.
pub fn weights(used: Range<usize>, samples: &[&Sample]) -> Option<Terms> {
    let of_kind = |genuine: bool| samples.iter().filter(move |sample| sample.genuine == genuine);
    let first = |genuine, step| {
        of_kind(genuine).filter_map(|sample| sample.alignments.first()).step_by(step).collect::<Vec<_>>()
    };
    let mut weights = regress(used.clone(), &first(true, 1), &first(false, IMPOSTORS_EACH))?;
    // Which alignment speaks for a comparison depends on the weights, so they are found in turn.
    for _ in 0..3 {
        let highest = |genuine, each: usize| {
            let mut chosen: Vec<_> = of_kind(genuine).filter_map(|sample| best(&weights, &sample.alignments)).collect();
            chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
            chosen[..chosen.len() / each].iter().map(|&(terms, _)| terms).collect::<Vec<_>>()
        };
        weights = regress(used.clone(), &highest(true, 1), &highest(false, IMPOSTORS_EACH))?;
    }
    Some(weights)
}

/// Changes the weights of the prints' sizes until impostors of every size reach a high sum equally often. Small prints
/// would otherwise need a calibration that is far too strict for whole ones.
pub fn level_sizes(mut weights: Terms, samples: &[&Sample]) -> Option<Terms> {
    let impostors = samples.iter().filter(|sample| !sample.genuine);
    let (terms, sums): (Vec<&Terms>, Vec<f32>) =
        impostors.filter_map(|sample| best(&weights, &sample.alignments)).unzip();
    // A smooth quantile regression, of the sums on the sizes.
    let sizes = matrix(&SIZE_TERMS, &terms);
    let offsets = DVector::from_iterator(sums.len(), sums.iter().map(|&sum| SHARPNESS * f64::from(sum)));
    let slope = HIGH_SHARE * sizes.column_sum();
    let change =
        minimise(&-sizes, &offsets, &DMatrix::identity(SIZE_TERMS.len(), SIZE_TERMS.len()).scale(1e-3), &slope)?;
    weights[SIZE_TERMS].iter_mut().zip(&change).for_each(|(weight, change)| *weight -= (change / SHARPNESS) as f32);
    Some(weights)
}

fn regress(used: Range<usize>, genuine: &[&Terms], impostors: &[&Terms]) -> Option<Terms> {
    if genuine.len().min(impostors.len()) < used.len() {
        return None;
    }
    let (of_impostors, mut terms) = (matrix(&used, impostors), matrix(&used, &[genuine, impostors].concat()));
    let mean = of_impostors.column_mean();
    let covariance = &of_impostors * of_impostors.transpose() / impostors.len() as f64 - &mean * mean.transpose();
    let charge =
        SPREAD_CHARGE * &covariance + DMatrix::from_diagonal(&(TERM_CHARGE * covariance.diagonal()).add_scalar(1e-6));
    terms.columns_mut(0, genuine.len()).neg_mut();
    let offsets = DVector::from_fn(terms.ncols(), |sample, _| if sample < genuine.len() { MARGIN } else { 0.0 });
    let weights = minimise(&terms, &offsets, &charge, &DVector::zeros(used.len()))?;
    let mut all = Terms::default();
    all[used].iter_mut().zip(&weights).for_each(|(out, &weight)| *out = weight as f32);
    Some(all)
}

/// A column for each sample.
fn matrix(used: &Range<usize>, samples: &[&Terms]) -> DMatrix<f64> {
    DMatrix::from_fn(used.len(), samples.len(), |term, sample| f64::from(samples[sample][used.start + term]))
}

/// The `w` that minimises the sum of `softplus(terms . w + offset)` over the samples, plus `w' charge w / 2 + slope . w`.
/// By Newton's method, with each step halved until it helps.
fn minimise(
    terms: &DMatrix<f64>,
    offsets: &DVector<f64>,
    charge: &DMatrix<f64>,
    slope: &DVector<f64>,
) -> Option<DVector<f64>> {
    const MOST_STEPS: usize = 50;
    let sums = |weights: &DVector<f64>| terms.tr_mul(weights) + offsets;
    let loss = |weights: &DVector<f64>| {
        sums(weights).map(|x| x.max(0.0) + (-x.abs()).exp().ln_1p()).sum()
            + weights.dot(&(0.5 * charge * weights + slope))
    };
    let mut weights = DVector::zeros(terms.nrows());
    for _ in 0..MOST_STEPS {
        let (mut gradient, mut curvature) = (charge * &weights + slope, charge.clone());
        for (terms, sum) in terms.column_iter().zip(&sums(&weights)) {
            let chance = 1.0 / (1.0 + (-sum).exp());
            gradient.axpy(chance, &terms, 1.0);
            curvature.syger(chance * (1.0 - chance), &terms, &terms, 1.0);
        }
        let (step, before) = (curvature.cholesky()?.solve(&gradient), loss(&weights));
        if step.dot(&gradient) < 1e-2 {
            break;
        }
        weights =
            (0..30).map(|halvings| &weights - &step / f64::from(1 << halvings)).find(|next| loss(next) < before)?;
    }
    Some(weights)
}
