//! Search by the two papers' methods: their votes rank the subjects, and the matcher alone calls a match.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
};

use ridgetree_index::{Segment, VoteError, Votes, VotingScheme};
use ridgetree_store::Snapshot;

use crate::{
    Candidate, Error, Extractor, Gallery, Identification, Method, Result, SearchOptions, VotingIndex, VotingMethod,
    identify::{MIN_SHORTLIST, Ranking, conclude, keep_best},
    query::{Query, compatible},
};

impl Gallery {
    /// The extractor for the probes of a search. It fails if the gallery cannot be searched in that way.
    pub fn probe_extractor(&self, options: &SearchOptions) -> Result<Extractor> {
        match options.method {
            Method::Voting { method, published } => Ok(self.searched_index(method, published, options)?.extractor()),
            _ => options.check().map(|()| Extractor::default()),
        }
    }

    pub(crate) fn identify_by_votes(
        &self,
        query: &Query,
        options: &SearchOptions,
        method: VotingMethod,
        published: bool,
    ) -> Result<Identification> {
        let index = self.searched_index(method, published, options)?;
        let scheme = index.scheme()?;
        self.indexes.named(method.name(), index.scheme()?).search(|snapshot, segments, _| {
            let (votes, by_subject) = poll(&*scheme, snapshot, segments, query)?;
            let (mut scores, mut candidates) = (Ranking::new(), Vec::new());
            for (subject, votes) in by_subject.into_iter().take(options.top.max(MIN_SHORTLIST)) {
                let score = query.score_enrolled(snapshot, &snapshot.prints_of(subject)?, |_, _| None)?.unwrap_or(0.0);
                scores.push((subject, score));
                candidates.push(Candidate { subject: snapshot.name(subject)?.into(), score, votes: Some(votes) });
            }
            keep_best(&mut scores, 1);
            candidates.truncate(options.top);
            let decision = conclude(snapshot, query, options, scores)?;
            Ok(Identification { candidates, share_read: Some(votes.share_read()), ..decision })
        })
    }

    /// The gallery's index, with the parameters that this search asks for.
    fn searched_index(&self, method: VotingMethod, published: bool, options: &SearchOptions) -> Result<VotingIndex> {
        let stored = self.voting_index(method)?.ok_or(Error::NoIndex(method))?;
        let index = match (stored.is_published(), published) {
            (false, true) => return Err(Error::NotPublished(method)),
            (true, false) => stored.with_default_search(),
            _ => stored,
        };
        if options.parameters.is_empty() {
            return Ok(index);
        }
        let changed = index.with(&options.parameters)?;
        if changed.scheme()?.id() != index.scheme()?.id() {
            return Err(Error::Parameter(format!("a search cannot change what shapes the {method} index")));
        }
        Ok(changed)
    }
}

/// The votes of all the probes, and their sums by subject id with the most first.
fn poll(
    scheme: &dyn VotingScheme,
    snapshot: &dyn Snapshot,
    segments: &[&Segment],
    query: &Query,
) -> Result<(Votes, Vec<(u64, u32)>)> {
    let (subjects, failure, mut votes) = (RefCell::new(HashMap::new()), OnceCell::new(), Votes::default());
    for probe in &query.probes {
        let live = |id| {
            let print = snapshot.print(id).unwrap_or_else(|error| failure.set(error).ok().and(None));
            let print = print.filter(|print| compatible(print.finger, probe.print.finger));
            print.map(|print| subjects.borrow_mut().insert(id, print.subject)).is_some()
        };
        votes.add(&scheme.vote(segments, &probe.print.template, &live).map_err(|error| match error {
            VoteError::Damaged(damaged) => Error::from(damaged),
            VoteError::Keypoints(cause) => cause.into(),
        })?);
    }
    if let Some(error) = failure.into_inner() {
        return Err(error.into());
    }
    let subjects = subjects.into_inner();
    let by_subject = votes.ranked(|print| subjects[&print]);
    Ok((votes, by_subject))
}
