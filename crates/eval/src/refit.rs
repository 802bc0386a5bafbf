//! Fits the matcher's weights and calibration to a data set.

use rayon::prelude::*;
use ridgetree::{Template, extract};
use ridgetree_matcher::fit::{self, Samples, Specimen};

use crate::{Dataset, Error, PrintSet, Progress, Result, Sample, pictures, rates::Trials};

/// The sides in pixels of the parts that each image is cut to: from three minutiae to a third of a print.
const PART_SIDES: [usize; 3] = [72, 112, 168];

/// The side of its middle, which is about the most that the matcher takes for a small print.
const MIDDLE_SIDE: usize = 104;

/// A data set's comparisons, ready to be fitted.
pub struct Refit<'a> {
    dataset: &'a Dataset,
    sets: Vec<Samples>,
    prints: usize,
}

/// How one set fares under a fit to the others.
pub struct HeldOut<'a> {
    /// Its name.
    pub set: &'a str,
    /// The scores of all its pairs.
    pub trials: Trials,
}

impl<'a> Refit<'a> {
    /// Prints that could not be read, or have no ridge cells, are left out.
    pub fn new(dataset: &'a Dataset, progress: &dyn Progress) -> Self {
        let sets: Vec<Vec<Specimen>> = dataset.sets.iter().map(specimens).collect();
        let prints = sets.iter().map(Vec::len).sum();
        progress.begin("comparing prints", prints);
        let compare = |set: &Vec<Specimen>| {
            let with_earlier = |index: usize| {
                progress.advance(1);
                set[index].compare_with(&set[..index])
            };
            (0..set.len()).into_par_iter().map(with_earlier).collect::<Vec<_>>().into_iter().collect()
        };
        Self { dataset, sets: sets.iter().map(compare).collect(), prints }
    }

    /// The source of the matcher's `fitted.rs`.
    pub fn source(&self) -> Result<String> {
        let origin = format!("{} prints of {} fingers", self.prints, self.dataset.fingers().count());
        fit::source(&self.sets, &origin).ok_or(Error::TooFewToFit)
    }

    /// Leaves each set out in turn. One that the others are too few to stand in for is passed over.
    pub fn validate(&self, progress: &dyn Progress) -> Vec<HeldOut<'a>> {
        progress.begin("leaving sets out", self.sets.len());
        let held_out = |(index, set): (usize, &'a PrintSet)| {
            progress.advance(1);
            let [genuine, impostors] = fit::held_out(&self.sets, index)?;
            Some(HeldOut { set: &set.name, trials: Trials::new(genuine, impostors) })
        };
        self.dataset.sets.par_iter().enumerate().filter_map(held_out).collect()
    }
}

fn specimens(set: &PrintSet) -> Vec<Specimen> {
    let samples: Vec<_> =
        set.fingers().enumerate().flat_map(|(finger, samples)| samples.iter().map(move |s| (finger, s))).collect();
    let specimen = |&(finger, sample): &(usize, &Sample)| {
        let template = sample.template()?;
        let (parts, middle) = template.ridges().map(|_| parts(sample, template))?;
        Some(Specimen::new(template, &parts, middle.as_ref(), finger))
    };
    samples.par_iter().filter_map(specimen).collect()
}

/// The parts and the middle. Each part lies halfway from the print's middle to one of its minutiae, so that they
/// fall all over a finger.
fn parts(sample: &Sample, template: &Template) -> (Vec<Template>, Option<Template>) {
    let Ok(image) = sample.image() else { return Default::default() };
    let ([x, y], scale) = (pictures::middle(&image), image.width() as f32 / f32::from(template.size()[0]));
    let cut = |centre, side: usize| extract(&pictures::square(&image, centre, (side as f32 * scale) as usize)?).ok();
    let part = |(side, minutia): (usize, &ridgetree::Minutia)| {
        let halfway = |from: usize, to: u16| from.midpoint((f32::from(to) * scale) as usize);
        cut([halfway(x, minutia.x), halfway(y, minutia.y)], side)
    };
    let parts = PART_SIDES.into_iter().zip(template.minutiae().iter().step_by(4)).filter_map(part).collect();
    (parts, cut([x, y], MIDDLE_SIDE))
}
