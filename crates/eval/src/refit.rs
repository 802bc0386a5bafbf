//! Fits the matcher's weights and calibration to a data set.

use rayon::prelude::*;
use ridgetree_matcher::fit::{Samples, Specimen};

use crate::{Dataset, Error, PrintSet, Progress, Result};

impl Dataset {
    /// The source of the matcher's `fitted.rs`. Prints that could not be read, or have no ridge cells, are left out.
    pub fn refit(&self, progress: &dyn Progress) -> Result<String> {
        let sets: Vec<Vec<Specimen>> = self.sets.iter().map(specimens).collect();
        let prints = sets.iter().map(Vec::len).sum();
        progress.begin("comparing prints", prints);
        let compare = |(set, index): (&Vec<Specimen>, usize)| {
            progress.advance(1);
            set[index].compare_with(&set[..index])
        };
        let each = sets.par_iter().flat_map(|set| (0..set.len()).into_par_iter().map(move |index| (set, index)));
        let samples: Samples = each.map(compare).collect::<Vec<_>>().into_iter().collect();
        samples.fit(&format!("{prints} prints of {} fingers", self.fingers().count())).ok_or(Error::TooFewToFit)
    }
}

fn specimens(set: &PrintSet) -> Vec<Specimen> {
    let samples =
        set.fingers().enumerate().flat_map(|(finger, samples)| samples.iter().map(move |sample| (finger, sample)));
    let templates = samples.filter_map(|(finger, sample)| Some((finger, sample.print.as_ref().ok()?.template())));
    templates
        .filter(|(_, template)| template.ridges().is_some())
        .map(|(finger, template)| Specimen::new(template, finger))
        .collect()
}
