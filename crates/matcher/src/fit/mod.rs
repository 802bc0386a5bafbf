//! Fits the weights and the calibration to prints whose fingers are known.
//!
//! Every two prints of a set are compared as they are, with one mirrored, and without the ridge cells of one and of
//! both. Prints of different sets are not, since another sensor makes an easy impostor.

mod levels;
mod mirror;
mod regression;

use std::{fmt::Write, ops::Range};

use ridgetree_template::Template;

use crate::{
    Prepared,
    evidence::{MINUTIAE_TERMS, NAMES, RIDGE_TERMS, Terms},
    model::Model,
};

/// A print in each form that it is compared in.
pub struct Specimen {
    finger: usize,
    whole: Prepared,
    mirrored: Prepared,
    bare: Prepared,
    bare_mirrored: Prepared,
}

/// Comparisons whose truth is known, before they are weighed.
#[derive(Default)]
pub struct Samples {
    /// Both prints have ridge cells; one has; neither has.
    groups: [Vec<Sample>; 3],
}

struct Sample {
    alignments: Vec<Terms>,
    genuine: bool,
}

impl Specimen {
    /// Prints of one finger have the same number.
    pub fn new(template: &Template, finger: usize) -> Self {
        let bare =
            |of: &Template| Prepared::new(&Template::new(of.size(), Template::FOREIGN, of.minutiae().to_vec(), None));
        let mirrored = mirror::mirrored(template);
        Self {
            finger,
            whole: Prepared::new(template),
            bare: bare(template),
            bare_mirrored: bare(&mirrored),
            mirrored: Prepared::new(&mirrored),
        }
    }

    /// Compares with other prints of the same set.
    pub fn compare_with(&self, others: &[Self]) -> Samples {
        let mut samples = Samples::default();
        for other in others {
            let genuine = self.finger == other.finger;
            let mut add =
                |group: usize, a, b| samples.groups[group].push(Sample { alignments: crate::finalists(a, b), genuine });
            add(0, &self.whole, &other.whole);
            add(1, &self.whole, &other.bare);
            add(2, &self.bare, if genuine { &other.bare } else { &other.bare_mirrored });
            if !genuine {
                add(0, &self.whole, &other.mirrored);
            }
        }
        samples
    }
}

impl FromIterator<Self> for Samples {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.groups.iter_mut().zip(part.groups).for_each(|(all, part)| all.extend(part));
        }
        all
    }
}

impl Samples {
    /// The text of the matcher's `fitted.rs`, or `None` when there are too few genuine or impostor pairs.
    pub fn fit(&self, origin: &str) -> Option<String> {
        let (ridges, minutiae) = (fit(RIDGE_TERMS, &self.groups[..1])?, fit(MINUTIAE_TERMS, &self.groups[1..])?);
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
    let weights = regression::weights(terms, &groups.iter().flatten().collect::<Vec<_>>())?;
    Some(Model { levels: levels::calibrate(&weights, groups)?.into(), weights })
}

fn source(name: &str, model: &Model) -> String {
    let mut text = format!("\npub static {name}: Model = Model {{\n    weights: [\n");
    for (weight, name) in model.weights.iter().zip(NAMES) {
        let _ = writeln!(text, "        {weight:.4}, // {name}");
    }
    text + &format!("    ],\n    levels: Cow::Borrowed(&{:.3?}),\n}};\n", model.levels)
}
