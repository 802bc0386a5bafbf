//! Images that a gallery keeps, so that its templates can be extracted again.

use rayon::prelude::*;
use ridgetree_formats::{Content, DecodeOptions};
use ridgetree_store::{NewPrint, Owner, PrintRecord, Snapshot};
use ridgetree_template::{Image, Template};
use serde::Serialize;

use crate::{Error, Extractor, Gallery, Print, Result, error::damaged_store};

pub(crate) const KEEP_IMAGES_SETTING: &str = "keep-images";

/// Prints that are extracted between two commits: about a second's work for one core.
const PAGE_PRINTS: usize = 256;

/// What a re-extraction did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reextracted {
    /// Prints that have a new template, and with it a new id.
    pub replaced: u64,
    /// Prints whose image gives the template that they have.
    pub unchanged: u64,
    /// Prints that have no image.
    pub without_image: u64,
    /// The ids of the prints in whose image no fingerprint was found. They keep their template.
    pub failed: Vec<u64>,
}

enum Fresh {
    Template(Template, Vec<u8>),
    Unchanged,
    NoImage,
    Failed,
}

pub(crate) fn keeps_images(snapshot: &dyn Snapshot) -> Result<bool> {
    Ok(snapshot.setting(KEEP_IMAGES_SETTING)?.is_some())
}

fn decode(png: &[u8]) -> Result<Image> {
    match ridgetree_formats::decode(png, &DecodeOptions::default())?.pop().map(|view| view.content) {
        Some(Content::Image(image)) => Ok(image),
        _ => Err(damaged_store("a kept image is not a picture")),
    }
}

impl Gallery {
    /// Says whether later enrolments store the images that [`Gallery::extractor`] read. Those stored already stay.
    pub fn keep_images(&self, keep: bool) -> Result<()> {
        let mut transaction = self.store.write()?;
        transaction.set(KEEP_IMAGES_SETTING, keep.then_some("png"))?;
        transaction.commit()?;
        Ok(())
    }

    /// The image of an enrolled print, if it was kept.
    pub fn image(&self, print_id: u64) -> Result<Option<Image>> {
        let snapshot = self.store.read()?;
        snapshot.print(print_id)?.ok_or(Error::NoPrint(print_id))?;
        snapshot.image(print_id)?.as_deref().map(decode).transpose()
    }

    /// Extracts every kept image again, on all threads. `progress` is told how many prints are done, and of how many.
    ///
    /// The gallery stays in use meanwhile, and an interrupted run loses nothing.
    pub fn reextract(&self, mut progress: impl FnMut(u64, u64)) -> Result<Reextracted> {
        let mut extractor = self.extractor()?;
        extractor.keep_images = false;
        let (start, mut follower) = (self.store.read()?.state(), self.indexes.follower());
        let (mut report, mut after, mut done) = (Reextracted::default(), 0, 0);
        loop {
            let mut page = self.store.read()?.prints(after, PAGE_PRINTS)?;
            page.retain(|print| print.id <= start.last_change);
            let Some(last) = page.last() else { break };
            let fresh: Vec<Fresh> =
                page.par_iter().map(|print| self.extract_again(&extractor, print.id)).collect::<Result<_>>()?;

            let mut transaction = self.store.write()?;
            for (print, fresh) in page.iter().zip(fresh) {
                match fresh {
                    Fresh::Template(template, image) => {
                        // It may have been removed since, or have moved to another subject.
                        let Some(old) = transaction.print(print.id)? else { continue };
                        let PrintRecord { subject, finger, enrolled_at, source, .. } = old;
                        let new = NewPrint { template: &template, finger, enrolled_at, source, image: Some(&image) };
                        transaction.add_print(Owner::Existing(subject), &new)?;
                        transaction.remove_print(&old)?;
                        report.replaced += 1;
                    }
                    Fresh::Unchanged => report.unchanged += 1,
                    Fresh::NoImage => report.without_image += 1,
                    Fresh::Failed => report.failed.push(print.id),
                }
            }
            follower.advance(transaction.commit()?.last_change);
            (after, done) = (last.id, done + page.len() as u64);
            progress(done, start.prints);
        }
        follower.finish()?;
        if report.replaced > 0 {
            self.store.wipe()?;
            self.purge()?;
        }
        Ok(report)
    }

    fn extract_again(&self, extractor: &Extractor, id: u64) -> Result<Fresh> {
        let snapshot = self.store.scan()?;
        let (Some(png), Some(old)) = (snapshot.image(id)?, snapshot.template(id)?) else { return Ok(Fresh::NoImage) };
        drop(snapshot);
        Ok(match decode(&png).and_then(|image| extractor.extract(&image)) {
            Ok(Print { template, .. }) if template == old => Fresh::Unchanged,
            Ok(Print { template, .. }) => Fresh::Template(template, png),
            Err(_) => Fresh::Failed,
        })
    }
}
