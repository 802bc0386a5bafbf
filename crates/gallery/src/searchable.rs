//! A gallery as the cascade sees it.

use std::{cell::RefCell, collections::HashSet};

use ridgetree_index::{Segment, tree::Candidate};
use ridgetree_store::{Ahead, Snapshot};
use ridgetree_template::{Finger, Template};
use serde::{Deserialize, Serialize};

use crate::{
    Print, Result,
    cascade::{self, Demand},
    query::compatible,
};

/// Templates that are fetched at once: about half of what a search of a million reads.
const READ_AHEAD: usize = 96;

/// The prints that a search may find.
pub(crate) trait Searchable {
    /// The default index, in order of print id. It may still hold removed prints.
    fn segments(&self) -> &[&Segment];

    /// How many prints the whole gallery has.
    fn print_count(&self) -> u64;

    /// The fraction of those that is searched here, and so of the work: less than 1 in a shard.
    fn part(&self) -> f32 {
        1.0
    }

    /// Says whose templates are about to be asked for.
    fn prefetch(&self, print_ids: &[u64]) -> Result<()>;

    /// The template of a print in the segments, or `None` if it was removed or this search has no use for it.
    fn template(&self, print_id: u64) -> Result<Option<Template>>;
}

/// The enrolled prints that can be of a probe's finger.
pub(crate) struct Scope<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub segments: &'a [&'a Segment],
    pub finger: Finger,
    /// Sets aside further prints, by id.
    pub wanted: &'a dyn Fn(u64) -> bool,
    /// How many prints the gallery has, of which the snapshot may be a shard.
    pub all_prints: u64,
}

impl Searchable for Scope<'_> {
    fn segments(&self) -> &[&Segment] {
        self.segments
    }

    fn print_count(&self) -> u64 {
        self.all_prints
    }

    fn part(&self) -> f32 {
        (self.snapshot.state().prints.max(1) as f32 / self.all_prints.max(1) as f32).min(1.0)
    }

    fn prefetch(&self, print_ids: &[u64]) -> Result<()> {
        Ok(self.snapshot.prefetch(Ahead::Prints(print_ids))?)
    }

    fn template(&self, print_id: u64) -> Result<Option<Template>> {
        let fits =
            || self.snapshot.print(print_id).map(|print| print.is_none_or(|p| compatible(p.finger, self.finger)));
        if !(self.wanted)(print_id) || self.finger != Finger::UNKNOWN && !fits()? {
            return Ok(None);
        }
        Ok(self.snapshot.template(print_id)?)
    }
}

/// Prefetches templates in the order that a cascade asks for them: a shortlist's, and then the segments' others.
pub(crate) struct ReadAhead<'a, S> {
    prints: &'a S,
    coming: RefCell<Box<dyn Iterator<Item = u64> + 'a>>,
    fetched: RefCell<HashSet<u64>>,
}

impl<'a, S: Searchable> ReadAhead<'a, S> {
    pub fn new(prints: &'a S, shortlist: &'a [Candidate]) -> Self {
        let filed = |segment: &&'a Segment| {
            let segment = *segment;
            (0..segment.print_count() as u32).map_while(|ordinal| segment.print_id(ordinal).ok())
        };
        let coming =
            shortlist.iter().map(|candidate| candidate.print_id).chain(prints.segments().iter().flat_map(filed));
        Self { prints, coming: RefCell::new(Box::new(coming)), fetched: RefCell::default() }
    }
}

impl<S: Searchable> Searchable for ReadAhead<'_, S> {
    fn segments(&self) -> &[&Segment] {
        self.prints.segments()
    }

    fn print_count(&self) -> u64 {
        self.prints.print_count()
    }

    fn part(&self) -> f32 {
        self.prints.part()
    }

    fn prefetch(&self, print_ids: &[u64]) -> Result<()> {
        self.prints.prefetch(print_ids)
    }

    fn template(&self, print_id: u64) -> Result<Option<Template>> {
        let (mut coming, mut fetched) = (self.coming.borrow_mut(), self.fetched.borrow_mut());
        if !fetched.contains(&print_id) {
            self.prefetch(&coming.by_ref().filter(|&id| fetched.insert(id)).take(READ_AHEAD).collect::<Vec<_>>())?;
        }
        self.prints.template(print_id)
    }
}

/// A search for single prints, as unique enrolment and the search for duplicates make it. It ignores positions.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Likeness {
    pub effort: f32,
    /// The score of a match.
    pub threshold: f32,
    /// The lowest score that is of use.
    pub least: f32,
    /// A subject whose prints are set aside.
    pub except: Option<u64>,
}

impl Likeness {
    /// Print ids with their scores. `all_prints` is as in [`Scope`].
    pub fn search(
        self,
        snapshot: &dyn Snapshot,
        segments: &[&Segment],
        probe: &Print,
        all_prints: u64,
    ) -> Result<Vec<(u64, f32)>> {
        let wanted = self.wanted(snapshot)?;
        self.among(&Scope { snapshot, segments, finger: Finger::UNKNOWN, wanted: &wanted, all_prints }, probe)
    }

    /// The ids of the prints that are set aside, ascending.
    pub fn set_aside(self, snapshot: &dyn Snapshot) -> Result<Vec<u64>> {
        let own = self.except.map(|subject| snapshot.prints_of(subject)).transpose()?;
        Ok(own.into_iter().flatten().map(|print| print.id).collect())
    }

    /// Tells by its id whether a print is not set aside.
    pub fn wanted(self, snapshot: &dyn Snapshot) -> Result<impl Fn(u64) -> bool + use<>> {
        let own = self.set_aside(snapshot)?;
        Ok(move |id| own.binary_search(&id).is_err())
    }

    /// As [`Likeness::search`], where `prints` leaves out what is to be set aside.
    pub fn among(self, prints: &impl Searchable, probe: &Print) -> Result<Vec<(u64, f32)>> {
        let demand = Demand { effort: self.effort, threshold: self.threshold, least: 0, probes: 1 };
        let mut found = cascade::search(prints, &probe.template, demand)?;
        found.retain(|&(_, score)| score >= self.least);
        Ok(found)
    }
}
