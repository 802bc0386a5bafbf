//! One-to-many search.

use std::collections::{HashMap, HashSet};

use ridgetree_index::Segment;
use ridgetree_store::{Snapshot, State};
use serde::Serialize;

use crate::{
    Error, Gallery, Outcome, Print, Result, VotingMethod,
    cascade::{self, Demand},
    decision::threshold,
    query::Query,
    searchable::Scope,
};

/// Subjects whose other prints and fingers are compared too, however few candidates are asked for.
pub(crate) const MIN_SHORTLIST: usize = 5;

/// How a gallery is searched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Through the index.
    #[default]
    Auto,
    /// By comparing with every print. It shows what the index loses.
    Exhaustive,
    /// By one of the papers' methods, whose index the gallery must have. Its votes order the candidates. The match is
    /// the best score among the first five, or among all that are listed if they are more.
    Voting {
        /// Which one.
        method: VotingMethod,
        /// Whether it is the paper's method and nothing more.
        published: bool,
    },
}

/// The settings of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchOptions {
    /// How many subjects to list. The default is 5.
    pub top: usize,
    /// The share of searches for a stranger that may give a match. The default is 0.001.
    pub fpir: f64,
    /// The work spent in the index, as a multiple of the default. More finds more of the poor prints.
    pub effort: f32,
    /// How to search.
    pub method: Method,
    /// Changes to how a voting method searches, as [`VotingIndex::with`](crate::VotingIndex::with) takes them.
    pub parameters: Vec<String>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl SearchOptions {
    /// The most prints in one query: several impressions of ten fingers.
    pub const MAX_PROBES: usize = 64;

    /// Refuses options that are out of range, as a search would.
    pub fn check(&self) -> Result<()> {
        threshold("fpir", self.fpir, 1)?;
        if !self.parameters.is_empty() && !matches!(self.method, Method::Voting { .. }) {
            return Err(Error::Parameter("only the methods paths and sift have parameters".into()));
        }
        let sound = (0.05..=1000.0).contains(&self.effort);
        sound.then_some(()).ok_or(Error::Option { name: "effort", range: "from 0.05 to 1000" })
    }
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { top: 5, fpir: 0.001, effort: 1.0, method: Method::Auto, parameters: Vec::new(), _non_exhaustive: () }
    }
}

/// Whose a query is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Identification {
    /// The answer.
    pub outcome: Outcome,
    /// The best subject, if the outcome is a match.
    #[serde(rename = "match")]
    pub subject: Option<String>,
    /// The score that a match needs. It rises with the number of subjects.
    pub threshold: f32,
    /// The quality of the query's best print.
    pub quality: u8,
    /// The best subjects, best first, whether or not they reach the threshold.
    pub candidates: Vec<Candidate>,
    /// The share of its index's postings that a voting method read, as a mean over the query's prints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_read: Option<f64>,
}

/// A subject that a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Candidate {
    /// Their name.
    pub subject: String,
    /// -10 log10 of the chance that a stranger scores this high.
    pub score: f32,
    /// What a voting method gave to all of their prints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub votes: Option<u32>,
}

/// Subject ids with their scores.
pub(crate) type Ranking = Vec<(u64, f32)>;

/// Keeps the best `count`, best first. Of equals, the first enrolled comes first.
pub(crate) fn keep_best(ranking: &mut Ranking, count: usize) {
    ranking.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ranking.truncate(count);
}

impl Gallery {
    /// Finds whose prints these are. They are one query, so they must be of one person.
    pub fn identify(&self, query: &[Print], options: &SearchOptions) -> Result<Identification> {
        options.check()?;
        let query = Query::new(query)?;
        if !matches!(options.method, Method::Voting { .. })
            && let Some(found) = self.scatter(|front| front.identify(&query, options))?
        {
            return Ok(found);
        }
        match options.method {
            Method::Auto => self.indexes.default().search(|snapshot, segments, _| {
                conclude(snapshot, &query, options, rank(snapshot, segments, &query, options, snapshot.state())?)
            }),
            Method::Voting { method, published } => self.identify_by_votes(&query, options, method, published),
            Method::Exhaustive => {
                let snapshot = self.store.scan()?;
                self.forget_prepared_if_restored(&*snapshot)?;
                conclude(&*snapshot, &query, options, self.rank_all(&*snapshot, &query, options.top.max(1))?)
            }
        }
    }
}

/// The cascade's prints, and more of them for as long as they belong to fewer subjects than are to be listed.
fn search_for_top(scope: &Scope, probe: &Print, mut demand: Demand) -> Result<Ranking> {
    let wanted = demand.least;
    loop {
        let (found, mut subjects) = (cascade::search(scope, &probe.template, demand)?, HashSet::new());
        for &(print, _) in &found {
            if subjects.len() < wanted {
                subjects.extend(scope.snapshot.print(print)?.map(|print| print.subject));
            }
        }
        if subjects.len() == wanted || found.len() < demand.least {
            return Ok(found);
        }
        demand.least = 3 * demand.least.max(found.len());
    }
}

/// The best subjects among those that the cascade finds a print of, best first. `whole` is the gallery that the
/// snapshot is, or is a shard of.
pub(crate) fn rank(
    snapshot: &dyn Snapshot,
    segments: &[&Segment],
    query: &Query,
    options: &SearchOptions,
    whole: State,
) -> Result<Ranking> {
    let demand = Demand {
        effort: options.effort,
        threshold: threshold("fpir", options.fpir, whole.subjects)?,
        least: options.top.min(snapshot.state().subjects as usize),
        probes: query.probes.len(),
    };
    let (mut compared, mut hits) = (HashMap::new(), Vec::new());
    for (index, probe) in query.probes.iter().enumerate() {
        let scope =
            Scope { snapshot, segments, finger: probe.print.finger, wanted: &|_| true, all_prints: whole.prints };
        let found = search_for_top(&scope, probe.print, demand)?;
        compared.extend(found.iter().map(|&(print, score)| ((index, print), score)));
        hits.extend(found);
    }
    keep_best(&mut hits, usize::MAX);

    // What the index happened to find depends on the whole gallery. So it only picks the subjects, and each of them is
    // then scored on all its prints, as a verification would.
    let known = |probe, print| compared.get(&(probe, print)).copied();
    let (count, mut shortlist, mut seen) = (options.top.max(MIN_SHORTLIST), Ranking::new(), HashSet::new());
    for (print, score) in hits {
        // With one probe, a subject whose best print falls short of the list is not worth their other prints.
        if query.probes.len() == 1 && shortlist.get(count - 1).is_some_and(|&(_, last)| last > score) {
            break;
        }
        if let Some(print) = snapshot.print(print)?.filter(|print| seen.insert(print.subject)) {
            let prints = snapshot.prints_of(print.subject)?;
            let so_far = query.score_enrolled(snapshot, &prints, |probe, print| known(probe, print).or(Some(0.0)))?;
            shortlist.extend(so_far.map(|score| (print.subject, score)));
            keep_best(&mut shortlist, count);
        }
    }
    let mut ranking = Ranking::new();
    for (subject, _) in shortlist {
        let score = query.score_enrolled(snapshot, &snapshot.prints_of(subject)?, known)?;
        ranking.extend(score.map(|score| (subject, score)));
    }
    keep_best(&mut ranking, count);
    Ok(ranking)
}

pub(crate) fn conclude(
    snapshot: &dyn Snapshot,
    query: &Query,
    options: &SearchOptions,
    ranking: Ranking,
) -> Result<Identification> {
    let (threshold, quality) = (threshold("fpir", options.fpir, snapshot.state().subjects)?, query.quality());
    let candidate =
        |&(subject, score): &(u64, f32)| Ok(Candidate { subject: snapshot.name(subject)?.into(), score, votes: None });
    let mut candidates = ranking.iter().take(options.top.max(1)).map(candidate).collect::<Result<Vec<_>>>()?;
    let outcome = Outcome::of(candidates.first().map(|best| best.score), threshold, query.is_conclusive());
    let subject = candidates.first().filter(|_| outcome == Outcome::Match).map(|best| best.subject.clone());
    candidates.truncate(options.top);
    Ok(Identification { outcome, subject, threshold, quality, candidates, share_read: None })
}
