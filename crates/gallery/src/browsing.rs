//! Looking through a gallery a piece at a time.

use crate::{Gallery, Print, Result, SearchOptions, Subject, compare, query::compatible, subjects};

/// Some of a gallery's subjects.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// In order of enrolment.
    pub subjects: Vec<Subject>,
    /// Where the next page starts, unless this is the last.
    pub next: Option<u64>,
    /// How many subjects the whole gallery has.
    pub total: u64,
}

#[doc(hidden)]
impl Gallery {
    /// Up to `limit` subjects. `after` is 0, or the [`Page::next`] of the page before. Changes between two pages never
    /// make a subject come twice, or hide one who stays.
    pub fn page(&self, after: u64, limit: usize) -> Result<Page> {
        let snapshot = self.store.read()?;
        let state = snapshot.state();
        let limit = limit.min(state.subjects as usize);
        let ids = snapshot.subject_ids(after.min(state.last_change), limit + 1)?;
        let next = (ids.len() > limit).then(|| ids[..limit].last().copied().unwrap_or(after));
        let subjects = ids.iter().take(limit).map(|&id| subjects::subject(&*snapshot, id)).collect::<Result<_>>()?;
        Ok(Page { subjects, next, total: state.subjects })
    }

    /// A subject's prints, oldest first.
    pub fn prints(&self, subject: &str) -> Result<Vec<Print>> {
        let snapshot = self.store.read()?;
        let records = snapshot.prints_of(subjects::id(&*snapshot, subject)?)?;
        records.iter().map(|record| Print::stored(&*snapshot, record)).collect()
    }
}

/// Which print of `a` and which of `b` are most alike, of those that can be of one finger. As in a query, only the
/// first [`SearchOptions::MAX_PROBES`] of `a` count.
pub fn likest(a: &[Print], b: &[Print]) -> Option<[usize; 2]> {
    let pairs = (0..a.len().min(SearchOptions::MAX_PROBES)).flat_map(|i| (0..b.len()).map(move |j| [i, j]));
    let scored = pairs.filter(|&[i, j]| compatible(a[i].finger, b[j].finger));
    let scored = scored.map(|[i, j]| (compare(&a[i].template, &b[j].template), [i, j]));
    scored.max_by(|x, y| x.0.total_cmp(&y.0)).map(|(_, pair)| pair)
}
