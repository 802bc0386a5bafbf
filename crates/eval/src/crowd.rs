//! Synthetic strangers, made straight into a gallery.

use std::ops::Range;

use rayon::prelude::*;
use ridgetree::{Gallery, Print, Template};
use ridgetree_synth::SyntheticFinger;

use crate::{Lab, Result, lab::any_quality};

/// Prints in one transaction.
const BATCH: usize = 4_096;

impl Lab<'_> {
    /// One print of the stranger with this number.
    pub(crate) fn stranger(&self, number: usize) -> Template {
        // The last numbers, since the data set may itself be a seed's first fingers.
        SyntheticFinger::new(self.options.seed, u64::MAX - number as u64).template(0)
    }

    pub(crate) fn enroll_strangers(&self, gallery: &Gallery, numbers: Range<usize>) -> Result<()> {
        self.progress.begin("enrolling strangers", numbers.len());
        let mut enroller = gallery.enroller(any_quality());
        for first in numbers.clone().step_by(BATCH) {
            let named = |number| Ok((format!("stranger{number:09}"), Print::from_template(self.stranger(number))?));
            let batch: Vec<_> =
                (first..numbers.end.min(first + BATCH)).into_par_iter().map(named).collect::<Result<_>>()?;
            let outcomes = enroller.enroll(batch.iter().map(|(name, print)| (name.as_str(), print)))?;
            outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
            self.progress.advance(batch.len());
        }
        Ok(enroller.finish()?)
    }
}

/// The size of the store and the indexes, for each print.
pub fn bytes_a_print(gallery: &Gallery) -> Result<usize> {
    let info = gallery.info()?;
    let bytes = info.store_bytes + info.indexes.iter().map(|index| index.bytes).sum::<u64>();
    Ok((bytes / info.prints.max(1)) as usize)
}
