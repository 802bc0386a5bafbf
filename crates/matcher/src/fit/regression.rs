//! The weights: logistic regression with a margin.
//!
//! Plain regression is decided by the few dozen pairs near the boundary, and fits their accidents. Asking genuine pairs
//! for a wide margin, and charging for the spread of the impostors' sums, brings thousands to bear.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::Sample;
use crate::{
    evidence::{NAMES, SIZE_TERMS, Terms},
    model::best,
};

/// The nats by which a genuine pair should clear the boundary, give or take the softness.
const MARGIN: f64 = 10.0;
const SOFTNESS: f64 = 2.0;

/// The weight of all genuine pairs, where that of all impostors is 1.
const GENUINE_WEIGHT: f64 = 0.5;

/// The charge for the variance of the impostors' sums, and for that of each term alone.
const SPREAD_CHARGE: f64 = 4e-4;
const TERM_CHARGE: f64 = 6e-5;

/// Impostors below the highest fifth say little, so each of so many stands for them all.
const EASY_EACH: usize = 12;

/// Sizes are levelled at the sum that this share of impostors passes, give or take one over the sharpness.
const HIGH_SHARE: f64 = 0.002;
const SHARPNESS: f64 = 2.0;

/// Weights for the terms in `used`, and zero for the others.
pub fn weights(used: Range<usize>, samples: &[&Sample]) -> Option<Terms> {
    let mut weights = [0.0; NAMES.len()];
    // Which alignment speaks for a comparison depends on the weights, so they are found in turn.
    for round in 0..3 {
        let ranked = |genuine: bool| {
            let of_kind = samples.iter().filter(|sample| sample.genuine == genuine);
            let mut chosen: Vec<_> = match round {
                0 => of_kind.filter_map(|sample| Some((sample.alignments.first()?, 0.0))).collect(),
                _ => of_kind.filter_map(|sample| best(&weights, &sample.alignments)).collect(),
            };
            chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
            chosen.into_iter().map(|(terms, _)| terms).collect::<Vec<_>>()
        };
        weights = regress(used.clone(), &ranked(true), &ranked(false), &weights)?;
    }
    Some(weights)
}

/// Changes the weights of the prints' sizes until impostors of every size reach a high sum equally often. Small prints
/// would otherwise need a calibration that is far too strict for whole ones.
pub fn level_sizes(mut weights: Terms, used: Range<usize>, samples: &[&Sample]) -> Option<Terms> {
    let levelled = SIZE_TERMS.start..SIZE_TERMS.end.min(used.end);
    let impostors = samples.iter().filter(|sample| !sample.genuine);
    let (terms, sums): (Vec<&Terms>, Vec<f32>) =
        impostors.filter_map(|sample| best(&weights, &sample.alignments)).unzip();
    // A smooth quantile regression, of the sums on the sizes.
    let (sizes, count) = (matrix(&levelled, &terms), levelled.len());
    let loss = Loss {
        slope: HIGH_SHARE * sizes.column_mean(),
        terms: -sizes,
        offsets: DVector::from_iterator(sums.len(), sums.iter().map(|&sum| SHARPNESS * f64::from(sum))),
        shares: DVector::repeat(sums.len(), 1.0 / sums.len() as f64),
        charge: DMatrix::identity(count, count).scale(1e-8),
    };
    let change = loss.minimise(DVector::zeros(count))?;
    weights[levelled].iter_mut().zip(&change).for_each(|(weight, change)| *weight -= (change / SHARPNESS) as f32);
    Some(weights)
}

/// Takes the highest impostors first.
fn regress(used: Range<usize>, genuine: &[&Terms], impostors: &[&Terms], start: &Terms) -> Option<Terms> {
    if genuine.len().min(impostors.len() / EASY_EACH) < used.len() {
        return None;
    }
    let thinned = |all: &[&'_ Terms]| matrix(&used, &all.iter().copied().step_by(EASY_EACH).collect::<Vec<_>>());
    let (typical, (hard, easy)) = (thinned(impostors), impostors.split_at(impostors.len() / 5));
    let mean = typical.column_mean();
    let covariance = &typical * typical.transpose() / typical.ncols() as f64 - &mean * mean.transpose();

    let kinds = [
        (matrix(&used, genuine) / -SOFTNESS, MARGIN / SOFTNESS, GENUINE_WEIGHT / genuine.len() as f64),
        (matrix(&used, hard), 0.0, 1.0 / impostors.len() as f64),
        (thinned(easy), 0.0, EASY_EACH as f64 / impostors.len() as f64),
    ];
    let columns = || kinds.iter().flat_map(|(terms, offset, share)| terms.column_iter().map(|c| (c, *offset, *share)));
    let loss = Loss {
        terms: DMatrix::from_columns(&columns().map(|column| column.0).collect::<Vec<_>>()),
        offsets: columns().map(|column| column.1).collect::<Vec<_>>().into(),
        shares: columns().map(|column| column.2).collect::<Vec<_>>().into(),
        charge: SPREAD_CHARGE * &covariance
            + DMatrix::from_diagonal(&(TERM_CHARGE * covariance.diagonal()).add_scalar(1e-10)),
        slope: DVector::zeros(used.len()),
    };
    let weights = loss.minimise(matrix(&used, &[start]).column(0).into())?;
    let mut all = [0.0; NAMES.len()];
    all[used].iter_mut().zip(&weights).for_each(|(out, &weight)| *out = weight as f32);
    Some(all)
}

/// A column for each sample.
fn matrix(used: &Range<usize>, samples: &[&Terms]) -> DMatrix<f64> {
    DMatrix::from_fn(used.len(), samples.len(), |term, sample| f64::from(samples[sample][used.start + term]))
}

/// Of weights `w`: the sum of `share * softplus(terms . w + offset)` over the samples, plus `w' charge w / 2 + slope . w`.
struct Loss {
    terms: DMatrix<f64>,
    offsets: DVector<f64>,
    shares: DVector<f64>,
    charge: DMatrix<f64>,
    slope: DVector<f64>,
}

impl Loss {
    fn sums(&self, weights: &DVector<f64>) -> DVector<f64> {
        self.terms.tr_mul(weights) + &self.offsets
    }

    fn at(&self, weights: &DVector<f64>) -> f64 {
        self.sums(weights).map(|x| x.max(0.0) + (-x.abs()).exp().ln_1p()).dot(&self.shares)
            + weights.dot(&(0.5 * &self.charge * weights + &self.slope))
    }

    /// By Newton's method, with each step halved until it helps.
    fn minimise(&self, mut weights: DVector<f64>) -> Option<DVector<f64>> {
        const MOST_STEPS: usize = 50;
        for _ in 0..MOST_STEPS {
            let (mut gradient, mut curvature) = (&self.charge * &weights + &self.slope, self.charge.clone());
            for ((terms, sum), share) in self.terms.column_iter().zip(&self.sums(&weights)).zip(&self.shares) {
                let chance = 1.0 / (1.0 + (-sum).exp());
                gradient.axpy(share * chance, &terms, 1.0);
                curvature.syger(share * chance * (1.0 - chance), &terms, &terms, 1.0);
            }
            let (step, before) = (curvature.cholesky()?.solve(&gradient), self.at(&weights));
            if step.dot(&gradient) < 2e-7 {
                break;
            }
            let mut steps = (0..30).map(|halvings| &weights - &step / f64::from(1 << halvings));
            weights = steps.find(|next| self.at(next) < before)?;
        }
        Some(weights)
    }
}
