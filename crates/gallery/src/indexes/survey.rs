//! Which segments count, and the gaps that they leave.

use std::{cmp::Reverse, io::ErrorKind, ops::Range, sync::Arc};

use ridgetree_index::Segment;

use super::{Index, files::Coverage};
use crate::{Result, error::At, history::Commit};

/// A segment and what it covers.
pub struct Part {
    pub coverage: Coverage,
    pub segment: Segment,
    pub in_memory: bool,
}

/// Parts that do not overlap, in order, and the store's latest commit when they were found.
pub struct Survey {
    pub parts: Vec<Arc<Part>>,
    pub latest: Commit,
}

impl Survey {
    /// The changes that no part covers.
    pub fn gaps(&self) -> Vec<Range<u64>> {
        let starts = [1].into_iter().chain(self.parts.iter().map(|part| part.coverage.changes.end));
        let ends = self.parts.iter().map(|part| part.coverage.changes.start).chain([self.latest.last_change + 1]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// How many changes no part covers.
    pub fn missing(&self) -> u64 {
        self.gaps().iter().map(|gap| gap.end - gap.start).sum()
    }

    pub fn has_room_for(&self, Coverage { changes, .. }: &Coverage) -> bool {
        let next = self.parts.partition_point(|part| part.coverage.changes.end <= changes.start);
        self.parts.get(next).is_none_or(|part| part.coverage.changes.start >= changes.end)
    }

    pub fn insert(&mut self, part: Arc<Part>) {
        let at = self.parts.partition_point(|other| other.coverage.changes.start < part.coverage.changes.start);
        self.parts.insert(at, part);
    }
}

impl Index {
    /// Picks the widest sound files that do not overlap, and deletes the rest. Those in `open` are not mapped again.
    pub(super) fn survey(&self, open: &[Arc<Part>]) -> Result<Survey> {
        let mut listed = self.folder.list()?;
        'listing: loop {
            // A segment is written after its changes commit, so a snapshot taken after the listing knows them all.
            let snapshot = self.store.read()?;
            let mut survey = Survey { parts: Vec::new(), latest: Commit::latest(&*snapshot)? };
            let mut order = listed.clone();
            order.sort_by_key(|coverage| (Reverse((coverage.width(), coverage.as_of)), coverage.changes.start));
            let mut unwanted = Vec::new();
            for coverage in order {
                if !survey.has_room_for(&coverage) {
                    unwanted.push(coverage);
                } else if let Some(part) = open.iter().find(|part| !part.in_memory && part.coverage == coverage) {
                    survey.insert(part.clone());
                } else {
                    let segment = match self.folder.open(&coverage) {
                        Err(error) if error.kind() == ErrorKind::NotFound => {
                            // A merge has replaced it, unless the name leads nowhere.
                            let again = self.folder.list()?;
                            if std::mem::replace(&mut listed, again) != listed {
                                continue 'listing;
                            }
                            None
                        }
                        opened => opened.at(self.folder.path())?,
                    };
                    let label = snapshot.mark(coverage.as_of)?.map(|mark| coverage.label(mark));
                    match segment
                        .filter(|it| it.scheme_id() == self.scheme.id() && Some(it.label()) == label.as_deref())
                    {
                        Some(segment) => survey.insert(Arc::new(Part { coverage, segment, in_memory: false })),
                        None => unwanted.push(coverage),
                    }
                }
            }
            drop(snapshot);
            unwanted.iter().for_each(|coverage| self.folder.discard(coverage));
            return Ok(survey);
        }
    }
}
