//! Refusing a finger that another subject has, under whatever position.
//!
//! The search runs before the write lock is taken, over the gallery and the batch together. Under the lock only the
//! prints that others added meanwhile are searched, so two processes can never both enrol one finger.
//!
//! A search passes over the subject's own prints. A rename or a merge can make them another's before the lock is taken,
//! so they stay suspects.

use rayon::prelude::*;
use ridgetree_index::{MAX_PRINTS, Segment};
use ridgetree_store::{Name, Snapshot};
use ridgetree_template::{Finger, Template};

use crate::{
    Enrolled, Error, Gallery, Method, Print, Result, SearchOptions,
    decision::threshold,
    identify::{Ranking, keep_best},
    indexes::segment_of,
    query::Query,
    searchable::{Likeness, Scope, Searchable},
    shards::Front,
};

/// The id that stands for a batch's first print, above any that a store gives.
const BATCH_ID: u64 = 1 << 63;

/// For each print of a batch, the prints that may be of its finger.
pub(crate) struct Suspects<'a> {
    batch: &'a [(&'a str, &'a Print)],
    options: &'a SearchOptions,
    found: Vec<Vec<u64>>,
    /// The last change that every search saw.
    through: u64,
}

impl<'a> Suspects<'a> {
    pub fn find(gallery: &Gallery, batch: &'a [(&'a str, &'a Print)], options: &'a SearchOptions) -> Result<Self> {
        options.check()?;
        if options.method != Method::Auto {
            return Err(Error::Option { name: "the method of a unique enrolment", range: "auto" });
        } else if batch.len() > MAX_PRINTS {
            return Err(Error::Option { name: "a batch of unique prints", range: "at most a million" });
        }
        let mut suspects = Self { batch, options, found: Vec::new(), through: u64::MAX };
        let own_segment = segment_of((BATCH_ID..).zip(batch.iter().map(|(_, print)| &print.template)));
        let search = |index| {
            let on_shards = |front: &Front| {
                let snapshot = gallery.store.read()?;
                let likeness = suspects.likeness(&*snapshot, index)?;
                let own = likeness.set_aside(&*snapshot)?;
                drop(snapshot);
                front.prints_like(batch[index].1, likeness, |snapshot, found| {
                    let earlier = (index > 0).then(|| suspects.search(snapshot, &[&own_segment], index)).transpose()?;
                    let found = found.into_iter().map(|(id, _)| id).chain(earlier.into_iter().flatten());
                    Ok((found.chain(own).collect(), front.began.last_change))
                })
            };
            if let Some(found) = gallery.scatter(on_shards)? {
                return Ok(found);
            }
            gallery.indexes.default().search(|snapshot, segments, through| {
                Ok((suspects.search(snapshot, &[segments, &[&own_segment]].concat(), index)?, through))
            })
        };
        let (found, seen): (_, Vec<u64>) = (0..batch.len()).into_par_iter().map(search).collect::<Result<_>>()?;
        (suspects.found, suspects.through) = (found, seen.into_iter().min().unwrap_or(u64::MAX));
        Ok(suspects)
    }

    /// Searches what was added since. Call it under the write lock.
    pub fn catch_up(&mut self, snapshot: &dyn Snapshot) -> Result<()> {
        let last_change = snapshot.state().last_change;
        while self.through < last_change {
            let end = last_change.min(self.through + crate::indexes::RUN_CHANGES);
            let added = snapshot.templates(self.through + 1..end + 1)?;
            let segment = segment_of(added.iter().map(|(id, template)| (*id, template)));
            for index in (0..self.batch.len()).filter(|_| !added.is_empty()) {
                let more = self.search(snapshot, &[&segment], index)?;
                self.found[index].extend(more);
            }
            self.through = end;
        }
        Ok(())
    }

    /// The refusal of the print that follows those with these outcomes, if a subject other than its owner matches it.
    pub fn duplicate(
        &self,
        snapshot: &dyn Snapshot,
        owner: Option<u64>,
        earlier: &[Result<Enrolled>],
    ) -> Result<Option<Enrolled>> {
        let mut subjects = Vec::new();
        for &id in &self.found[earlier.len()] {
            let enrolled_as = |index| earlier[index as usize].as_ref().ok().and_then(Enrolled::print_id);
            if let Some(id) = id.checked_sub(BATCH_ID).map_or(Some(id), enrolled_as) {
                subjects
                    .extend(snapshot.print(id)?.map(|print| print.subject).filter(|&subject| Some(subject) != owner));
            }
        }
        if subjects.is_empty() {
            return Ok(None);
        }
        subjects.sort_unstable();
        subjects.dedup();
        let probe = [self.batch[earlier.len()].1.without_position()];
        let (query, mut ranking) = (Query::new(&probe)?, Ranking::new());
        for subject in subjects {
            let score = query.score_enrolled(snapshot, &snapshot.prints_of(subject)?, |_, _| None)?;
            ranking.extend(score.map(|score| (subject, score)));
        }
        keep_best(&mut ranking, 1);
        let threshold = threshold("fpir", self.options.fpir, snapshot.state().subjects)?;
        let best = ranking.pop().filter(|&(_, score)| score >= threshold);
        best.map(|(subject, score)| Ok(Enrolled::Duplicate { subject: snapshot.name(subject)?.into(), score }))
            .transpose()
    }

    fn likeness(&self, snapshot: &dyn Snapshot, index: usize) -> Result<Likeness> {
        Ok(Likeness {
            effort: self.options.effort,
            threshold: threshold("fpir", self.options.fpir, snapshot.state().subjects + index as u64)?,
            // The threshold under the lock is not known yet, but no gallery's is lower than this.
            least: threshold("fpir", self.options.fpir, 1)?,
            except: Name::new(self.batch[index].0).ok().map(|name| snapshot.subject_id(&name)).transpose()?.flatten(),
        })
    }

    fn search(&self, snapshot: &dyn Snapshot, segments: &[&Segment], index: usize) -> Result<Vec<u64>> {
        let (likeness, print) = (self.likeness(snapshot, index)?, self.batch[index].1);
        let (wanted, all_prints) = (likeness.wanted(snapshot)?, snapshot.state().prints);
        let enrolled = Scope { snapshot, segments, finger: Finger::UNKNOWN, wanted: &wanted, all_prints };
        let found = likeness.among(&WithBatch { enrolled, batch: self.batch, index }, print)?;
        Ok(found.into_iter().map(|(id, _)| id).chain(likeness.set_aside(snapshot)?).collect())
    }
}

/// The enrolled prints, and other subjects' prints that come before `index` in the batch.
struct WithBatch<'a> {
    enrolled: Scope<'a>,
    batch: &'a [(&'a str, &'a Print)],
    index: usize,
}

impl Searchable for WithBatch<'_> {
    fn segments(&self) -> &[&Segment] {
        self.enrolled.segments
    }

    fn print_count(&self) -> u64 {
        self.enrolled.print_count() + self.batch.len() as u64
    }

    fn prefetch(&self, print_ids: &[u64]) -> Result<()> {
        self.enrolled.prefetch(&print_ids.iter().copied().filter(|&id| id < BATCH_ID).collect::<Vec<_>>())
    }

    fn template(&self, print_id: u64) -> Result<Option<Template>> {
        let Some(index) = print_id.checked_sub(BATCH_ID) else { return self.enrolled.template(print_id) };
        let rival = |(name, _): &&(&str, &Print)| *name != self.batch[self.index].0;
        Ok(self.batch[..self.index].get(index as usize).filter(rival).map(|(_, print)| print.template.clone()))
    }
}
