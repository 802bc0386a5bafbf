//! Finding the subjects who are enrolled more than once.
//!
//! `sweep` searches each print once through the index, and keeps in the store the pairs of prints that it links and how
//! far it got. `report` scores the subjects that those prints belong to now. So a run resumes where it was killed, a
//! later one searches only what is new, and renames, merges and removals need no bookkeeping.

mod progress;
mod report;
mod saved;
mod sweep;

use ridgetree_matcher::best_of;
use ridgetree_store::{PrintRecord, Snapshot};
pub use saved::DedupProgress;
use serde::Serialize;

use crate::{Gallery, Print, Result, SearchOptions, decision::threshold, print::hash, query::Query, subjects};

/// The store's list of the pairs of [`lasting_key`]s that a person has said are of different subjects.
pub(crate) const DISMISSED_LIST: u64 = 1;

/// Among a few subjects the review rate alone would leave no band, so this share of runs may have a false pair in it.
const SMALL_GALLERY_FPIR: f64 = 0.01;

/// The settings of a search for duplicates.
#[derive(Debug, Clone, PartialEq)]
pub struct DedupOptions {
    /// The chance that a whole run marks any false pair as certain. The default is 0.001.
    pub certain_fpir: f64,
    /// The false pairs to review for each subject, at most. The default is 0.0002.
    pub review_fpir: f64,
    /// As [`SearchOptions::effort`].
    pub effort: f32,
    /// Reports only the pairs with a print that was enrolled since the last finished run.
    pub only_new: bool,
    /// Searches every print again, where a run would go on from the last.
    pub restart: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for DedupOptions {
    fn default() -> Self {
        Self {
            certain_fpir: 0.001,
            review_fpir: 0.0002,
            effort: 1.0,
            only_new: false,
            restart: false,
            _non_exhaustive: (),
        }
    }
}

impl DedupOptions {
    /// Refuses what a run would.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        threshold("the review rate", self.review_fpir, 1)?;
        SearchOptions { fpir: self.certain_fpir, effort: self.effort, ..SearchOptions::default() }.check()
    }
}

/// How sure a duplicate is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Band {
    /// Strangers would hardly ever score this high, in however many pairs the gallery has.
    Certain,
    /// A person should look at it.
    Review,
}

/// Two subjects who share a finger.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DuplicatePair {
    /// The same for pairs that a chain of pairs joins. It counts from 1.
    pub group: usize,
    /// The one enrolled first. Against another gallery, the one in this gallery.
    pub subject: String,
    /// The other.
    pub other: String,
    /// The score of all their prints.
    pub score: f32,
    /// How sure it is.
    pub band: Band,
}

/// What a search for duplicates found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Duplicates {
    /// The pairs, group by group, the best first.
    pub pairs: Vec<DuplicatePair>,
    /// The lowest score that is certain.
    pub certain_threshold: f32,
    /// The lowest score that is reported.
    pub review_threshold: f32,
    /// How many prints this run searched for.
    pub searched: u64,
}

/// One run. Side 0 is the gallery that remembers it; side 1 is the other gallery, or the same again.
struct Run<'a> {
    sides: [&'a Gallery; 2],
    within: bool,
    options: &'a DedupOptions,
    /// The store's list of the links from a print of side 0 to one of side 1.
    list: u64,
    certain: f32,
    review: f32,
}

impl Gallery {
    /// Finds the subjects who share a finger with another here, or with one in the gallery `against`, on all threads.
    /// `progress` is told how much is done, and of how much.
    pub fn dedup(
        &self,
        against: Option<&Self>,
        options: &DedupOptions,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Duplicates> {
        self.dedup_while(against, options, |done, total| {
            progress(done, total);
            true
        })
    }

    /// As [`Gallery::dedup`], but it ends with [`Error::Stopped`](crate::Error::Stopped) once `progress` gives `false`.
    #[doc(hidden)]
    pub fn dedup_while(
        &self,
        against: Option<&Self>,
        options: &DedupOptions,
        mut progress: impl FnMut(u64, u64) -> bool,
    ) -> Result<Duplicates> {
        let run = Run::new(self, against, options)?;
        let (mut reached, searched) = run.sweep(&mut progress)?;
        let pairs = run.report(if options.only_new { reached.reported } else { [0; 2] })?;
        reached.reported = reached.searched;
        run.save(&reached, &[])?;
        Ok(Duplicates { pairs, certain_threshold: run.certain, review_threshold: run.review, searched })
    }

    /// Remembers that two subjects are different people, so that [`Gallery::dedup`] no longer reports them. `other` is
    /// in the gallery `against`, if one is given. A print that either enrols later can raise the pair again.
    pub fn not_duplicate(&self, subject: &str, other: &str, against: Option<&Self>) -> Result<()> {
        let prints = |gallery: &Self, name| {
            let snapshot = gallery.store.read()?;
            Ok::<_, crate::Error>(snapshot.prints_of(subjects::id(&*snapshot, name)?)?)
        };
        let (own, others) = (prints(self, subject)?, prints(against.unwrap_or(self), other)?);
        let mut transaction = self.store.write()?;
        for print in &own {
            others.iter().try_for_each(|other| transaction.add_pair(DISMISSED_LIST, dismissal([print, other])))?;
        }
        transaction.commit()?;
        Ok(())
    }
}

impl<'a> Run<'a> {
    fn new(gallery: &'a Gallery, against: Option<&'a Gallery>, options: &'a DedupOptions) -> Result<Self> {
        options.check()?;
        let same_folder = |other: &&Gallery| other.path.canonicalize().ok() == gallery.path.canonicalize().ok();
        let against = against.filter(|other| !same_folder(other));
        let own = gallery.store.read()?.state().subjects;
        let (list, subjects, pairs) = match against {
            None => (0, own, own * own.saturating_sub(1) / 2),
            Some(other) => {
                let snapshot = other.store.read()?;
                let others = snapshot.state().subjects;
                // The mark of a store's creation stands for it wherever it is moved.
                (snapshot.mark(0)?.unwrap_or(0).max(DISMISSED_LIST + 1), own.min(others), own * others)
            }
        };
        let certain = threshold("fpir", options.certain_fpir, pairs)?;
        let review = threshold("the review rate", options.review_fpir, pairs / subjects.max(1))?;
        let review = review.min(threshold("fpir", SMALL_GALLERY_FPIR, pairs)?).min(certain);
        Ok(Self {
            sides: [gallery, against.unwrap_or(gallery)],
            within: against.is_none(),
            options,
            list,
            certain,
            review,
        })
    }
}

/// The score of two subjects, each with the snapshot that has them.
fn score_subjects([(snapshot, subject), (other_snapshot, other)]: [(&dyn Snapshot, u64); 2]) -> Result<f32> {
    let (prints, others) = (snapshot.prints_of(subject)?, other_snapshot.prints_of(other)?);
    let mut best = 0f32;
    for part in prints.chunks(SearchOptions::MAX_PROBES) {
        let probes = part.iter().map(|print| Ok(Print::stored(snapshot, print)?.without_position()));
        let probes: Vec<Print> = probes.collect::<Result<_>>()?;
        best = best.max(Query::new(&probes)?.score_enrolled(other_snapshot, &others, |_, _| None)?.unwrap_or(0.0));
    }
    Ok(best_of(best, prints.len().div_ceil(SearchOptions::MAX_PROBES)))
}

/// Stands for a print through re-extraction and export, which change its id.
fn lasting_key(print: &PrintRecord) -> u64 {
    (u128::from_le_bytes(hash(&[&print.source, &print.enrolled_at.to_le_bytes()])) >> 65) as u64
}

fn dismissal(prints: [&PrintRecord; 2]) -> [u64; 2] {
    let [a, b] = prints.map(lasting_key);
    [a.min(b), a.max(b)]
}
