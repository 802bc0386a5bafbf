//! The weights: logistic regression with a margin.
//!
//! Plain regression is decided by the few dozen pairs near the boundary, and fits their accidents. Asking genuine pairs
//! for a margin, and charging for the spread of the impostors' sums, brings thousands to bear.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::Sample;
use crate::{evidence::Terms, model::best};

/// The nats by which a genuine pair should clear the boundary.
const MARGIN: f64 = 5.0;

/// The charge for the variance of the impostors' sums, and for that of each term alone.
const SPREAD_CHARGE: f64 = 50.0;
const TERM_CHARGE: f64 = 3.0;

/// After the first round only the highest one in so many impostors is kept. The rest say nothing of the tail.
const IMPOSTORS_EACH: usize = 10;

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

/// Newton's method, with each step halved until it helps.
fn regress(used: Range<usize>, genuine: &[&Terms], impostors: &[&Terms]) -> Option<Terms> {
    const MOST_STEPS: usize = 50;
    if genuine.len().min(impostors.len()) < used.len() {
        return None;
    }
    let matrix =
        |rows: &[&Terms]| DMatrix::from_fn(used.len(), rows.len(), |term, row| f64::from(rows[row][used.start + term]));
    let (genuine, impostors) = (matrix(genuine), matrix(impostors));
    let mean = impostors.column_mean();
    let covariance = &impostors * impostors.transpose() / impostors.ncols() as f64 - &mean * mean.transpose();
    let charge =
        SPREAD_CHARGE * &covariance + DMatrix::from_diagonal(&(TERM_CHARGE * covariance.diagonal()).add_scalar(1e-6));

    // Each sample with the sign and offset that make a high sum bad.
    let samples = || {
        genuine
            .column_iter()
            .map(|terms| (terms, -1.0, MARGIN))
            .chain(impostors.column_iter().map(|terms| (terms, 1.0, 0.0)))
    };
    let loss = |weights: &DVector<f64>| {
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        samples().map(|(terms, sign, offset)| softplus(sign * terms.dot(weights) + offset)).sum::<f64>()
            + 0.5 * weights.dot(&(&charge * weights))
    };
    let mut weights = DVector::zeros(used.len());
    for _ in 0..MOST_STEPS {
        let (mut gradient, mut curvature) = (&charge * &weights, charge.clone());
        for (terms, sign, offset) in samples() {
            let chance = 1.0 / (1.0 + (-sign * terms.dot(&weights) - offset).exp());
            gradient.axpy(sign * chance, &terms, 1.0);
            curvature.syger(chance * (1.0 - chance), &terms, &terms, 1.0);
        }
        let (step, before) = (curvature.cholesky()?.solve(&gradient), loss(&weights));
        if step.dot(&gradient) < 1e-2 {
            break;
        }
        weights =
            (0..20).map(|halvings| &weights - &step / f64::from(1 << halvings)).find(|next| loss(next) < before)?;
    }
    let mut all = Terms::default();
    all[used].iter_mut().zip(&weights).for_each(|(out, &weight)| *out = weight as f32);
    Some(all)
}
