//! Adding an archive to a gallery.

use std::collections::BTreeMap;

use ridgetree_store::{Ahead, Name, Snapshot};

use super::{
    Archive, Transferred,
    archive::{Item, each_item},
};
use crate::{
    EnrollOptions, Enrolled, Enroller, Error, Gallery, Print, Result, VotingIndex, dedup::DISMISSED_LIST,
    indexes::SETTING_PREFIX,
};

/// A transaction ends with the subject that takes it past this: about 4,000 templates, or 40 images.
const BATCH_BYTES: usize = 4 << 20;

/// The settings of an import.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImportOptions {
    /// Takes a name that the gallery has already for the same person. By default that needs a print that both have,
    /// since two registers may well use one name or number for different people.
    pub join: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

struct Importer<'a> {
    gallery: &'a Gallery,
    enroller: Enroller<'a>,
    /// Subjects with ids up to this one must share a print with the archive's subject of their name.
    guarded: u64,
    report: Transferred,
    refused: Option<Error>,
}

impl Gallery {
    /// Adds an archive's prints and settings. `progress` is told how many prints are done, and of how many.
    ///
    /// After an interruption, running it again adds only the rest. A print that the gallery refuses does not hold up
    /// the others: the error comes at the end.
    pub fn import(
        &self,
        archive: &Archive,
        options: &ImportOptions,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Transferred> {
        let guarded = if options.join { 0 } else { self.store.read()?.state().last_change };
        let enroller = self.enroller(EnrollOptions { min_quality: Some(0), ..EnrollOptions::default() });
        let mut importer = Importer { gallery: self, enroller, guarded, report: Transferred::default(), refused: None };
        let (mut batch, mut bytes, mut dismissed) = (Vec::<(Name, Print)>::new(), 0, Vec::new());
        each_item(&archive.path, |item| {
            match item {
                Item::Settings(settings) => self.adopt(settings)?,
                Item::NotDuplicate(keys) => dismissed.push(keys),
                Item::Print(name, print) => {
                    if bytes >= BATCH_BYTES && batch.last().is_some_and(|(last, _)| *last != name) {
                        importer.enroll(&std::mem::take(&mut batch))?;
                        bytes = 0;
                        progress(importer.report.prints, archive.prints);
                    }
                    let sections = print.template.sections().iter().map(|section| section.bytes.len());
                    bytes += 1024 + sections.sum::<usize>() + print.image.as_ref().map_or(0, Vec::len);
                    batch.push((name, print));
                }
            }
            Ok(())
        })?;
        importer.enroll(&batch)?;
        let mut transaction = self.store.write()?;
        dismissed.into_iter().try_for_each(|keys| transaction.add_pair(DISMISSED_LIST, keys))?;
        transaction.commit()?;
        progress(importer.report.prints, archive.prints);
        importer.enroller.finish()?;
        importer.refused.map_or(Ok(importer.report), Err)
    }

    /// Takes the settings that this gallery has no value for.
    fn adopt(&self, settings: BTreeMap<String, String>) -> Result<()> {
        let mut transaction = self.store.write()?;
        let own: BTreeMap<_, _> = transaction.settings("")?.into_iter().collect();
        for (key, value) in settings.iter().filter(|(key, _)| !own.contains_key(*key)) {
            if let Some(name) = key.strip_prefix(SETTING_PREFIX) {
                VotingIndex::parse(name, value)?.check_enrolled(&*transaction)?;
            }
            transaction.set(key, Some(value))?;
        }
        transaction.commit()?;
        Ok(())
    }
}

impl Importer<'_> {
    fn enroll(&mut self, batch: &[(Name, Print)]) -> Result<()> {
        let (snapshot, mut admitted) = (self.gallery.store.read()?, Vec::with_capacity(batch.len()));
        if self.guarded > 0 {
            snapshot.prefetch(Ahead::Subjects(&batch.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>()))?;
        }
        for prints in batch.chunk_by(|a, b| a.0 == b.0) {
            if self.guarded > 0 && self.has_namesake(&*snapshot, prints)? {
                prints.iter().for_each(|(name, _)| self.count(name, Err(Error::Namesake)));
            } else {
                admitted.extend(prints);
            }
        }
        drop(snapshot);
        let outcomes = self.enroller.enroll(admitted.iter().map(|(name, print)| (name.as_str(), print)))?;
        admitted.iter().zip(outcomes).for_each(|((name, _), outcome)| self.count(name, outcome));
        Ok(())
    }

    /// Whether the name that these prints have is that of an earlier subject who has none of them.
    fn has_namesake(&self, snapshot: &dyn Snapshot, prints: &[(Name, Print)]) -> Result<bool> {
        let Some(subject) = snapshot.subject_id(&prints[0].0)?.filter(|&id| id <= self.guarded) else {
            return Ok(false);
        };
        Ok(snapshot.prints_of(subject)?.iter().all(|held| prints.iter().all(|(_, print)| print.source != held.source)))
    }

    fn count(&mut self, name: &Name, outcome: Result<Enrolled>) {
        self.report.prints += 1;
        match (outcome, &mut self.refused) {
            (Ok(enrolled), _) => {
                self.report.already_enrolled += u64::from(matches!(enrolled, Enrolled::Already { .. }))
            }
            (Err(_), Some(Error::NotImported { prints, .. })) => *prints += 1,
            (Err(cause), refused) => {
                *refused = Some(Error::NotImported { prints: 1, subject: name.to_string(), cause: Box::new(cause) });
            }
        }
    }
}
