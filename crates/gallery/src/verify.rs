//! One-to-one comparison.

use ridgetree_matcher::Prepared;
use ridgetree_template::Template;
use serde::Serialize;

use crate::{Error, Gallery, Outcome, Print, Result, decision::threshold, query::Query, subjects};

/// The usual false match rate of a verification: a threshold of 40.
pub const DEFAULT_FMR: f64 = 1e-4;

/// Whether a query is of one given person.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Verification {
    /// The answer.
    pub outcome: Outcome,
    /// -10 log10 of the chance that a stranger scores this high.
    pub score: f32,
    /// The score that a match needs.
    pub threshold: f32,
    /// The quality of the query's best print. Between two sets of prints, the lower of their two.
    pub quality: u8,
}

impl Verification {
    fn new(score: f32, threshold: f32, sides: &[&Query]) -> Self {
        let quality = sides.iter().map(|side| side.quality()).min().unwrap_or(0);
        Self {
            outcome: Outcome::of(Some(score), threshold, sides.iter().all(|side| side.is_conclusive())),
            score,
            threshold,
            quality,
        }
    }
}

/// The score of two templates, at any rotation. It is the same in both directions.
pub fn compare(a: &Template, b: &Template) -> f32 {
    ridgetree_matcher::compare(&Prepared::new(a), &Prepared::new(b))
}

/// Whether two sets of prints are of one person, such that strangers match at the rate `fmr`.
///
/// The score is 0 if their positions show that they have no finger in common.
pub fn verify(query: &[Print], reference: &[Print], fmr: f64) -> Result<Verification> {
    let (threshold, query, reference) = (threshold("fmr", fmr, 1)?, Query::new(query)?, Query::new(reference)?);
    let score = query.score(
        reference.probes.iter().map(|probe| probe.print.finger),
        |_, _| None,
        |print| Ok(&reference.probes[print].prepared),
    )?;
    Ok(Verification::new(score.unwrap_or(0.0), threshold, &[&query, &reference]))
}

impl Gallery {
    /// Whether the prints are of an enrolled subject, such that strangers match at the rate `fmr`.
    pub fn verify(&self, subject: &str, query: &[Print], fmr: f64) -> Result<Verification> {
        let (threshold, query) = (threshold("fmr", fmr, 1)?, Query::new(query)?);
        let snapshot = self.store.read()?;
        let prints = snapshot.prints_of(subjects::id(&*snapshot, subject)?)?;
        let score = query.score_enrolled(&*snapshot, &prints, |_, _| None)?;
        Ok(Verification::new(score.ok_or_else(|| Error::NoFinger(subject.to_owned()))?, threshold, &[&query]))
    }
}
