//! Fits the weights and the calibration to prints whose fingers are known.
//!
//! Every two prints of a set are compared as they are, with one mirrored, with one or both cut down to a part, and
//! without ridge cells. Prints of different sets are not, since another sensor makes an easy impostor.

mod levels;
mod regression;
mod variants;

use std::{fmt::Write, ops::Range};

use ridgetree_template::Template;
pub use variants::{bare, mirrored};

use crate::{
    Prepared,
    evidence::{MINUTIAE_TERMS, NAMES, RIDGE_TERMS, Terms},
    model::Model,
};

/// The kinds of comparison that each model's calibration must hold for. The first is of whole prints as they are.
const RIDGE_GROUPS: Range<usize> = 0..4;
const MINUTIAE_GROUPS: Range<usize> = 4..7;

/// The small middles of two fingers are alike more often than any other parts, and reach high sums by a longer tail.
/// They get a calibration of their own, which would be too strict for larger prints.
const MIDDLES_GROUP: usize = 7;

/// A print in each form that it is compared in.
pub struct Specimen {
    finger: usize,
    /// With its ridge cells, then without.
    whole: [Prepared; 2],
    mirrored: [Prepared; 2],
    parts: Vec<[Prepared; 2]>,
    middle: Option<Prepared>,
}

/// The comparisons of one set, before they are weighed.
#[derive(Default)]
pub struct Samples([Vec<Sample>; MIDDLES_GROUP + 1]);

struct Sample {
    alignments: Vec<Terms>,
    genuine: bool,
}

impl Specimen {
    /// Prints of one finger have the same number. `parts` and `middle` are what small sensors would see of it.
    pub fn new(template: &Template, parts: &[Template], middle: Option<&Template>, finger: usize) -> Self {
        let forms = |template: &Template| [template, &bare(template)].map(Prepared::new);
        Self {
            finger,
            whole: forms(template),
            mirrored: forms(&mirrored(template)),
            parts: parts.iter().map(forms).collect(),
            middle: middle.map(Prepared::new),
        }
    }

    /// Compares with other prints of the same set.
    pub fn compare_with(&self, others: &[Self]) -> Samples {
        let mut samples = Samples::default();
        let [whole, mirrors, one_part, two_parts, one_bare, both_bare, bare_part, middles] = &mut samples.0;
        for (index, other) in others.iter().enumerate() {
            let genuine = self.finger == other.finger;
            let add =
                |group: &mut Vec<Sample>, a, b| group.push(Sample { alignments: crate::finalists(a, b), genuine });
            // Each pair takes its turn at the parts, and at which of the two has no ridge cells.
            let (part, side) = (self.part(index / 2), index % 2);
            add(whole, &self.whole[0], &other.whole[0]);
            add(one_part, &part[0], &other.whole[0]);
            if !genuine {
                add(mirrors, &self.whole[0], &other.mirrored[0]);
                // Two parts of one finger seldom overlap.
                add(two_parts, &part[0], &other.part(index / 5)[0]);
                if let (Some(middle), Some(other)) = (&self.middle, &other.middle) {
                    add(middles, middle, other);
                }
            }
            add(one_bare, &self.whole[side], &other.whole[1 - side]);
            add(both_bare, &self.whole[1], if genuine { &other.whole[1] } else { &other.mirrored[1] });
            add(bare_part, &part[side], &other.whole[1]);
        }
        samples
    }

    fn part(&self, turn: usize) -> &[Prepared; 2] {
        self.parts.get(turn % self.parts.len().max(1)).unwrap_or(&self.whole)
    }
}

impl FromIterator<Self> for Samples {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.0.iter_mut().zip(part.0).for_each(|(all, part)| all.extend(part));
        }
        all
    }
}

/// The text of the matcher's `fitted.rs`, or `None` when there are too few genuine or impostor pairs.
pub fn source(sets: &[Samples], origin: &str) -> Option<String> {
    let (ridges, minutiae) =
        (fit(RIDGE_TERMS, RIDGE_GROUPS, sets.iter())?, fit(MINUTIAE_TERMS, MINUTIAE_GROUPS, sets.iter())?);
    let small = for_small_prints(&ridges, sets)?;
    let models = [
        model_source("RIDGES", &weights_source(&ridges), &ridges.levels),
        model_source("SMALL_RIDGES", "RIDGES.weights", &small),
        model_source("MINUTIAE", &weights_source(&minutiae), &minutiae.levels),
    ]
    .concat();
    let version = crc32fast::hash(models.as_bytes());
    Some(format!(
        "//! Written by `ridgetree fit` from {origin}.\n\n\
         #![allow(clippy::approx_constant, reason = \"fitted numbers\")]\n\n\
         use std::borrow::Cow;\n\nuse crate::model::Model;\n\npub const VERSION: u32 = {version};\n{models}"
    ))
}

/// The scores of one set's genuine pairs and of its impostor pairs, under a fit to the other sets alone.
pub fn held_out(sets: &[Samples], set: usize) -> Option<[Vec<f32>; 2]> {
    let model = fit(RIDGE_TERMS, RIDGE_GROUPS, sets[..set].iter().chain(&sets[set + 1..]))?;
    let of_kind = |genuine: bool| sets[set].0[0].iter().filter(move |sample| sample.genuine == genuine);
    Some([true, false].map(|genuine| of_kind(genuine).map(|sample| model.score(&sample.alignments)).collect()))
}

/// Fits the weights on all `kinds` of comparison together, and a calibration that holds for each of them.
fn fit<'a>(terms: Range<usize>, kinds: Range<usize>, sets: impl Iterator<Item = &'a Samples> + Clone) -> Option<Model> {
    let groups = pooled(kinds.clone(), sets.clone());
    let all: Vec<_> = sets.flat_map(|set| set.0[kinds.clone()].iter().flat_map(|group| thinned(group))).collect();
    let weights = regression::level_sizes(regression::weights(terms.clone(), &all)?, terms, &all)?;
    Some(Model { levels: levels::calibrate(&weights, &groups)?.into(), weights })
}

/// The levels that hold for two small middles too. Where no print has one, they are the model's own.
fn for_small_prints(model: &Model, sets: &[Samples]) -> Option<Vec<f32>> {
    let mut groups = pooled(RIDGE_GROUPS.chain([MIDDLES_GROUP]), sets.iter());
    groups.retain(|group| !group.is_empty());
    levels::calibrate(&model.weights, &groups)
}

/// Each kind's comparisons, from all the sets.
fn pooled<'a>(
    kinds: impl Iterator<Item = usize>,
    sets: impl Iterator<Item = &'a Samples> + Clone,
) -> Vec<Vec<&'a Sample>> {
    kinds.map(|kind| sets.clone().flat_map(|set| &set.0[kind]).collect()).collect()
}

/// The genuine pairs, and impostors evenly picked, so that a large set does not outvote the other sensors.
fn thinned(group: &[Sample]) -> impl Iterator<Item = &Sample> {
    const MOST_IMPOSTORS: usize = 16_000;
    let impostors = group.iter().filter(|sample| !sample.genuine).step_by(group.len().div_ceil(MOST_IMPOSTORS).max(1));
    group.iter().filter(|sample| sample.genuine).chain(impostors)
}

fn weights_source(model: &Model) -> String {
    let mut text = "[\n".to_owned();
    for (weight, name) in model.weights.iter().zip(NAMES) {
        let _ = writeln!(text, "        {weight:.4}, // {name}");
    }
    text + "    ]"
}

fn model_source(name: &str, weights: &str, levels: &[f32]) -> String {
    format!(
        "\npub static {name}: Model = Model {{\n    weights: {weights},\n    levels: Cow::Borrowed(&{levels:.3?}),\n}};\n"
    )
}
