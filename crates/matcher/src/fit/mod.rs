//! Fits the weights and the calibration to prints whose fingers are known.
//!
//! Every two prints of a set are compared as they are, with one mirrored, with one cut down to a fragment, and without
//! ridge cells. Prints of different sets are not, since another sensor makes an easy impostor.

mod levels;
mod regression;
mod variants;

use std::{fmt::Write, ops::Range};

use ridgetree_template::Template;
pub use variants::mirrored;

use crate::{
    Prepared,
    evidence::{MINUTIAE_TERMS, NAMES, RIDGE_TERMS, Terms},
    model::Model,
};

/// In pixels: from three minutiae to a quarter of a print.
const FRAGMENT_RADII: [f32; 3] = [36.0, 56.0, 84.0];

/// A print in each form that it is compared in.
pub struct Specimen {
    finger: usize,
    /// With its ridge cells, then without.
    whole: [Prepared; 2],
    mirrored: [Prepared; 2],
    fragments: [[Prepared; 2]; FRAGMENT_RADII.len()],
}

/// Comparisons whose truth is known, before they are weighed.
#[derive(Default)]
pub struct Samples {
    /// Groups of one kind of comparison each. A calibration must hold for every group of its model.
    ridges: [Vec<Sample>; 2],
    minutiae: [Vec<Sample>; 3],
}

struct Sample {
    alignments: Vec<Terms>,
    genuine: bool,
}

impl Specimen {
    /// Prints of one finger have the same number.
    pub fn new(template: &Template, finger: usize) -> Self {
        let forms = |template: &Template| [template, &variants::bare(template)].map(Prepared::new);
        Self {
            finger,
            whole: forms(template),
            mirrored: forms(&variants::mirrored(template)),
            fragments: FRAGMENT_RADII.map(|radius| forms(&variants::fragment(template, radius))),
        }
    }

    /// Compares with other prints of the same set.
    pub fn compare_with(&self, others: &[Self]) -> Samples {
        let mut samples = Samples::default();
        for (index, other) in others.iter().enumerate() {
            let genuine = self.finger == other.finger;
            let add =
                |group: &mut Vec<Sample>, a, b| group.push(Sample { alignments: crate::finalists(a, b), genuine });
            // Each pair takes its turn at the sizes, and at which of the two has no ridge cells.
            let (fragment, side) = (&self.fragments[index % FRAGMENT_RADII.len()], index % 2);
            let [whole, fragments] = &mut samples.ridges;
            add(whole, &self.whole[0], &other.whole[0]);
            if !genuine {
                add(whole, &self.whole[0], &other.mirrored[0]);
            }
            add(fragments, &fragment[0], &other.whole[0]);
            let [one_bare, both_bare, fragments] = &mut samples.minutiae;
            add(one_bare, &self.whole[side], &other.whole[1 - side]);
            add(both_bare, &self.whole[1], if genuine { &other.whole[1] } else { &other.mirrored[1] });
            add(fragments, &fragment[side], &other.whole[1]);
        }
        samples
    }
}

impl FromIterator<Self> for Samples {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            let parts = part.ridges.into_iter().chain(part.minutiae);
            all.ridges.iter_mut().chain(&mut all.minutiae).zip(parts).for_each(|(all, part)| all.extend(part));
        }
        all
    }
}

impl Samples {
    /// The text of the matcher's `fitted.rs`, or `None` when there are too few genuine or impostor pairs.
    pub fn fit(&self, origin: &str) -> Option<String> {
        let (ridges, minutiae) = (fit(RIDGE_TERMS, &self.ridges)?, fit(MINUTIAE_TERMS, &self.minutiae)?);
        let models = [source("RIDGES", &ridges), source("MINUTIAE", &minutiae)].concat();
        let version = crc32fast::hash(models.as_bytes());
        Some(format!(
            "//! Written by `ridgetree fit` from {origin}.\n\n\
             #![allow(clippy::approx_constant, reason = \"fitted numbers\")]\n\n\
             use std::borrow::Cow;\n\nuse crate::model::Model;\n\npub const VERSION: u32 = {version};\n{models}"
        ))
    }
}

/// Fits the weights on all `groups` together, and a calibration that holds for each of them.
fn fit(terms: Range<usize>, groups: &[Vec<Sample>]) -> Option<Model> {
    let all: Vec<_> = groups.iter().flatten().collect();
    let weights = regression::level_sizes(regression::weights(terms, &all)?, &all)?;
    Some(Model { levels: levels::calibrate(&weights, groups)?.into(), weights })
}

fn source(name: &str, model: &Model) -> String {
    let mut text = format!("\npub static {name}: Model = Model {{\n    weights: [\n");
    for (weight, name) in model.weights.iter().zip(NAMES) {
        let _ = writeln!(text, "        {weight:.4}, // {name}");
    }
    text + &format!("    ],\n    levels: Cow::Borrowed(&{:.3?}),\n}};\n", model.levels)
}
