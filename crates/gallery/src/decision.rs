//! From a score to an answer.

use serde::Serialize;

use crate::{Error, Result};

/// Under this quality a print misses its own finger too often for "no match" to be trusted.
pub(crate) const CONCLUSIVE_QUALITY: u8 = 25;

/// The answer to a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The score reached the threshold.
    Match,
    /// It did not.
    NoMatch,
    /// It did not, but the query is too poor, too small or of too doubtful a resolution for that to be trusted.
    Inconclusive,
}

impl Outcome {
    pub(crate) fn of(score: Option<f32>, threshold: f32, is_conclusive: bool) -> Self {
        match score {
            Some(score) if score >= threshold => Self::Match,
            _ if !is_conclusive => Self::Inconclusive,
            _ => Self::NoMatch,
        }
    }
}

/// The score that a stranger reaches with any of `subjects` at the given rate, which the option `name` set.
pub(crate) fn threshold(name: &'static str, rate: f64, subjects: u64) -> Result<f32> {
    let sound = rate > 0.0 && rate < 1.0;
    sound
        .then(|| ridgetree_matcher::threshold(rate, subjects))
        .ok_or(Error::Option { name, range: "above 0 and below 1" })
}
