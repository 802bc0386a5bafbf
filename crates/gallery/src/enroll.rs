//! Adding prints.

use ridgetree_store::{Ahead, Name, NewPrint, Owner, PrintRecord, Snapshot, Transaction};

use crate::{
    Error, Gallery, Print, Result, SearchOptions, VotingIndex, decision::CONCLUSIVE_QUALITY, images::keeps_images,
    indexes::Follower, unique::Suspects,
};

const USABLE_QUALITY: u8 = 10;

/// The settings of an enrolment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EnrollOptions {
    /// Prints of a lower quality are refused. The default is 10, or with `unique` 25, under which a search misses too
    /// many duplicates.
    pub min_quality: Option<u8>,
    /// Refuses a finger that a search with this `fpir` and `effort` finds under another subject. The default is not to
    /// look.
    pub unique: Option<SearchOptions>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl EnrollOptions {
    fn least_quality(&self) -> u8 {
        self.min_quality.unwrap_or(if self.unique.is_some() { CONCLUSIVE_QUALITY } else { USABLE_QUALITY })
    }
}

/// What became of a print.
#[derive(Debug, Clone, PartialEq)]
#[must_use = "the print may have been refused"]
#[allow(missing_docs, reason = "the variants say it")]
#[non_exhaustive]
pub enum Enrolled {
    /// It is durable and searchable, under this id. It is `unproven` if it was to be unique and matched nobody, but is
    /// too poor for that to be trusted, as when a search is [inconclusive](crate::Outcome::Inconclusive).
    #[non_exhaustive]
    Added { print_id: u64, unproven: bool },
    /// The subject has this very content already, so nothing was added.
    #[non_exhaustive]
    Already { print_id: u64 },
    /// It was refused for its quality.
    #[non_exhaustive]
    LowQuality { quality: u8 },
    /// It was refused because another subject has this finger.
    #[non_exhaustive]
    Duplicate { subject: String, score: f32 },
}

impl Enrolled {
    /// `enrolled`, `already_enrolled`, `low_quality` or `duplicate`.
    pub fn outcome(&self) -> &'static str {
        match self {
            Self::Added { .. } => "enrolled",
            Self::Already { .. } => "already_enrolled",
            Self::LowQuality { .. } => "low_quality",
            Self::Duplicate { .. } => "duplicate",
        }
    }

    /// The id that the print has in the gallery, unless it was refused.
    pub fn print_id(&self) -> Option<u64> {
        match *self {
            Self::Added { print_id, .. } | Self::Already { print_id } => Some(print_id),
            _ => None,
        }
    }
}

/// Enrols batch after batch, while other threads index the earlier ones.
pub struct Enroller<'a> {
    gallery: &'a Gallery,
    options: EnrollOptions,
    follower: Follower<'a>,
}

impl Gallery {
    /// Enrols one print under the default options. The subject is made if they are new.
    pub fn enroll(&self, subject: &str, print: &Print) -> Result<Enrolled> {
        self.enroller(EnrollOptions::default()).enroll([(subject, print)])?.remove(0)
    }

    /// Starts an enrolment of many prints.
    pub fn enroller(&self, options: EnrollOptions) -> Enroller<'_> {
        Enroller { gallery: self, options, follower: self.indexes.follower() }
    }
}

impl Enroller<'_> {
    /// Enrols subjects' prints in one transaction, and says what became of each. On return they are durable and
    /// searchable; after an outer error none was stored, unless it says that the change may stand. A few thousand
    /// prints a batch is fastest.
    pub fn enroll<'p>(
        &mut self,
        batch: impl IntoIterator<Item = (&'p str, &'p Print)>,
    ) -> Result<Vec<Result<Enrolled>>> {
        let batch: Vec<_> = batch.into_iter().collect();
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let mut suspects =
            self.options.unique.as_ref().map(|options| Suspects::find(self.gallery, &batch, options)).transpose()?;
        let (mut transaction, mut outcomes) = (self.gallery.store.write()?, Vec::with_capacity(batch.len()));
        suspects.iter_mut().try_for_each(|suspects| suspects.catch_up(&*transaction))?;
        let keep_images = keeps_images(&*transaction)?;
        let voting = VotingIndex::all(&*transaction)?.iter().map(VotingIndex::scheme).collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = batch.iter().filter_map(|(subject, _)| Name::new(subject).ok()).collect();
        transaction.prefetch(Ahead::Subjects(&names))?;
        let mut last = None;
        for &(subject, print) in &batch {
            if let Err(cause) = voting.iter().try_for_each(|scheme| scheme.check(&print.template)) {
                outcomes.push(Err(cause.into()));
                continue;
            }
            let duplicate = |snapshot: &dyn Snapshot, owner| match &suspects {
                Some(suspects) => suspects.duplicate(snapshot, owner, &outcomes),
                None => Ok(None),
            };
            let held = Held::of(subject, &*transaction, &mut last);
            match held.and_then(|held| self.add(&mut *transaction, held, print, keep_images, duplicate)) {
                Err(error @ Error::Store(_)) => return Err(error),
                outcome => outcomes.push(outcome),
            }
        }
        self.follower.advance(transaction.commit()?.last_change);
        Ok(outcomes)
    }

    /// Leaves the indexes in their fastest shape. Dropping the enroller does the same, but reports no error.
    ///
    /// An error here loses no print: the next search or enrolment takes up the work.
    pub fn finish(self) -> Result<()> {
        self.follower.finish()
    }

    fn add(
        &self,
        transaction: &mut dyn Transaction,
        Held { name, prints: held }: &mut Held,
        print: &Print,
        keep_images: bool,
        duplicate: impl Fn(&dyn Snapshot, Option<u64>) -> Result<Option<Enrolled>>,
    ) -> Result<Enrolled> {
        let existing = held.first().map(|print| print.subject);
        if let Some(same) = held.iter().find(|held| held.source == print.source) {
            if !crate::query::compatible(same.finger, print.finger) {
                return Err(Error::OtherPosition { print_id: same.id, finger: same.finger });
            }
            return Ok(Enrolled::Already { print_id: same.id });
        }
        if let Some(quality) = Some(print.quality()).filter(|&quality| quality < self.options.least_quality()) {
            return Ok(Enrolled::LowQuality { quality });
        }
        if held.len() >= Gallery::MAX_PRINTS_A_SUBJECT {
            return Err(Error::TooManyPrints(name.to_string()));
        }
        if let Some(refusal) = duplicate(transaction, existing)? {
            return Ok(refusal);
        }
        let new = NewPrint { image: print.image.as_deref().filter(|_| keep_images), ..print.to_new() };
        let added = transaction.add_print(existing.map_or(Owner::New(name), Owner::Existing), &new)?;
        held.push(added);
        Ok(Enrolled::Added { print_id: added.id, unproven: self.options.unique.is_some() && !print.is_conclusive() })
    }
}

/// A subject's prints so far, so that a run of prints for one subject reads them once.
struct Held {
    name: Name,
    prints: Vec<PrintRecord>,
}

impl Held {
    fn of<'a>(subject: &str, snapshot: &dyn Snapshot, last: &'a mut Option<Self>) -> Result<&'a mut Self> {
        let name = Name::new(subject)?;
        if let Some(same) = last.take().filter(|last| last.name == name) {
            return Ok(last.insert(same));
        }
        let prints = snapshot.subject_id(&name)?.map(|subject| snapshot.prints_of(subject)).transpose()?;
        Ok(last.insert(Self { name, prints: prints.unwrap_or_default() }))
    }
}
