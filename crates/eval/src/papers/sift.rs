//! The 2008 paper's experiments: its keypoints (Fig. 1), their reduction, and composite sets (Figs. 2 and 3).

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use ridgetree_index::lsh::{LshParameters, SiftLsh};
use ridgetree_template::{Keypoint, KeypointRecipe, Template};

use super::{
    ENROLLED, assumptions,
    poll::{self, Probe},
    sift_picture, usable_sets,
};
use crate::{
    Error, Lab, PrintSet, Result, Sample,
    rankings::Rankings,
    rates,
    report::{Axis, Plot, Section, Table, Value},
};

/// The values of N at the paper's scale limit, the scale limits at its N, and then no limit on the number.
const REDUCTIONS: [(Option<u16>, Option<f32>); 10] = [
    (Some(50), Some(3.0)),
    (Some(100), Some(3.0)),
    (Some(200), Some(3.0)),
    (Some(300), Some(3.0)),
    (Some(200), Some(1.5)),
    (Some(200), Some(2.0)),
    (Some(200), Some(3.5)),
    (Some(200), None),
    (None, Some(3.0)),
    (None, None),
];

/// The probes of a set that each reduction gets unless the options say otherwise, since full sets are slow.
const REDUCTION_PROBES: usize = 50;

/// A keypoint this many pixels from a minutia, about half a ridge period, is taken to mark it.
const NEAR: f32 = 5.0;

/// The shares of the gallery at which the table gives the hit rate.
const PENETRATIONS: [usize; 3] = [5, 10, 20];

const ASSUMED: &[[&str; 2]] = &[
    [
        "The enhancement",
        "ridgetree's Gabor output times 3, plus 0.6 of the evened grey image, clipped. The results depend on it",
    ],
    [
        "SIFT's own parameters",
        "Lowe's: the image doubled, 3 layers an octave, a blur of 1.6, an edge ratio of 10; OpenCV's contrast of 0.04",
    ],
    ["\"Scale\"", "The standard deviation of the keypoint's blur, in pixels at 500 dpi"],
    ["\"Contrast\"", "The size of the difference of Gaussians. Each orientation of a point counts as one of the N"],
    ["The boundary", "Keypoints within 12 px of the foreground's edge are dropped before the N are chosen"],
    ["The hash", "Descriptors of length 512 in bytes, so 128 x 255 unary bits; buckets have no size limit"],
    ["The random impressions", "Drawn anew for each finger in each repeat, from the seed"],
    [
        "Penetration",
        "The fingers with the most votes are retrieved. A tie counts against the right one, and no vote as a miss",
    ],
    ["The other methods in Fig. 3", "They are quoted from other papers, and are not rerun"],
];

/// A set's impressions, finger by finger, each with its full set of keypoints unless it could not be read.
struct Keyed<'a> {
    name: &'a str,
    fingers: Vec<Vec<(&'a Sample, Option<Template>)>>,
}

impl<'a> Keyed<'a> {
    fn extract(lab: &Lab, set: &'a PrintSet) -> Result<Self> {
        lab.progress.begin(&format!("SIFT, {}", set.name), set.samples.len());
        let extract = |sample: &'a Sample| {
            lab.progress.advance(1);
            match sample.image() {
                Ok(image) => Ok((sample, ridgetree_sift::extract(&image, &KeypointRecipe::published().full()).ok())),
                Err(error @ Error::NotAnImage(_)) => Err(error),
                Err(_) => Ok((sample, None)),
            }
        };
        let fingers: Vec<_> = set.fingers().collect();
        let fingers = fingers.into_par_iter().map(|own| own.iter().map(extract).collect()).collect::<Result<_>>()?;
        Ok(Self { name: &set.name, fingers })
    }

    fn templates(&self) -> impl Iterator<Item = &Template> {
        self.fingers.iter().flatten().filter_map(|(_, template)| template.as_ref())
    }

    /// The print with the median number of keypoints.
    fn typical(&self) -> Option<&Sample> {
        let full = KeypointRecipe::published().full();
        let read = self.fingers.iter().flatten().filter_map(|(sample, template)| Some((*sample, template.as_ref()?)));
        let mut read: Vec<_> = read.collect();
        read.sort_by_cached_key(|(_, template)| keypoints(template, &full).len());
        read.get(read.len() / 2).map(|&(sample, _)| sample)
    }

    /// Enrols `enrolled` random impressions of each finger, and searches for at most `most` of the others.
    fn trial(&self, keypoints: KeypointRecipe, enrolled: usize, seed: u64, most: usize) -> Result<Rankings> {
        let lsh = SiftLsh::new(LshParameters { keypoints, ..LshParameters::published() })?;
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut fingers: Vec<Vec<_>> = self.fingers.iter().map(|own| own.iter().collect()).collect();
        fingers.iter_mut().for_each(|own| own.shuffle(&mut random));
        let filed = fingers.iter().map(|own| own.iter().take(enrolled).filter_map(|(_, template)| template.as_ref()));
        let segment = poll::enroll(&lsh, filed);
        let others =
            fingers.iter().enumerate().flat_map(|(finger, own)| own.iter().skip(enrolled).map(move |it| (finger, it)));
        let others: Vec<_> = others.collect();
        let count = most.min(others.len());
        let probes = (0..count).map(|place| {
            let (finger, (sample, template)) = others[place * others.len() / count];
            Probe { name: sample.name(), finger, template: template.as_ref() }
        });
        poll::search(&lsh, &segment, &probes.collect::<Vec<_>>(), fingers.len(), |finger| {
            fingers[finger][0].0.finger.clone()
        })
    }
}

/// What is kept of a set once its keypoints are dropped.
struct Findings<'a> {
    set: &'a str,
    census: Vec<Value>,
    /// For each of [`REDUCTIONS`], the keypoints of a print and the searches.
    reductions: Vec<(f64, Rankings)>,
    /// For single and for composite enrolment, each repeat's searches.
    repeats: [Vec<Rankings>; 2],
}

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("Reduced SIFT with LSH (2008)");
    section.text(
        "Each set is a gallery of its own, hashed with the paper's k = 200 and l = 20. The paper used the 100 fingers of \
         FVC2002 DB1 for its Fig. 2 and of FVC2000 DB2 for its Fig. 3.",
    );
    let mut findings = Vec::new();
    for set in usable_sets(lab, &mut section) {
        let keyed = match Keyed::extract(lab, set) {
            Err(error @ Error::NotAnImage(_)) => {
                section.text(format!("{} is left out: {error}.", set.name));
                continue;
            }
            keyed => keyed?,
        };
        if let Some(sample) = keyed.typical().filter(|_| findings.is_empty()) {
            sift_picture::add(&mut section, sample)?;
        }
        findings.push(measure(lab, &keyed)?);
    }
    if !findings.is_empty() {
        census_table(&mut section, &findings);
        reduction_table(&mut section, &findings);
        composite(&mut section, &findings);
    }
    section.table(assumptions("sift", ASSUMED));
    Ok(section)
}

fn measure<'a>(lab: &Lab, keyed: &Keyed<'a>) -> Result<Findings<'a>> {
    let (options, published) = (lab.options, KeypointRecipe::published());
    lab.progress.begin(&format!("SIFT searches, {}", keyed.name), REDUCTIONS.len() + 2 * options.repeats);
    let trial = |recipe, enrolled, repeat: usize, most| {
        lab.progress.advance(1);
        keyed.trial(recipe, enrolled, options.seed.wrapping_add(repeat as u64), options.probes.unwrap_or(most))
    };
    let reduce = |(max_count, max_scale)| {
        let recipe = KeypointRecipe { max_count, max_scale, ..published };
        let count = rates::mean(keyed.templates().map(|template| keypoints(template, &recipe).len() as f64));
        Ok((count, trial(recipe, ENROLLED, 0, REDUCTION_PROBES)?))
    };
    let reductions = REDUCTIONS.into_iter().map(reduce).collect::<Result<_>>()?;
    let repeated = |enrolled| -> Result<_> {
        (0..options.repeats).map(|repeat| trial(published, enrolled, repeat, usize::MAX)).collect()
    };
    Ok(Findings { set: keyed.name, census: census(keyed), reductions, repeats: [repeated(1)?, repeated(ENROLLED)?] })
}

/// Those of a template's keypoints that a recipe keeps.
fn keypoints(template: &Template, recipe: &KeypointRecipe) -> Vec<Keypoint> {
    let all = template.keypoints().ok().flatten();
    all.and_then(|all| all.reduced_to(recipe)).map(|kept| kept.points).unwrap_or_default()
}

/// A row of [`census_table`].
fn census(keyed: &Keyed) -> Vec<Value> {
    let published = KeypointRecipe::published();
    let count = |count: &dyn Fn(&Template) -> usize| {
        Value::Number(rates::mean(keyed.templates().map(|template| count(template) as f64)), 0)
    };
    let mut row = vec![
        keyed.name.into(),
        count(&|template| template.minutiae().len()),
        count(&|template| keypoints(template, &published.full()).len()),
    ];
    for recipe in [published.full(), published] {
        let (mut minutiae, mut elsewhere) = (Vec::new(), Vec::new());
        for template in keyed.templates() {
            let points: Vec<_> = keypoints(template, &recipe).iter().map(Keypoint::position).collect();
            let marked =
                |[x, y]: [f32; 2]| points.iter().any(|at| (at[0] - x).powi(2) + (at[1] - y).powi(2) <= NEAR * NEAR);
            let places: Vec<_> =
                template.minutiae().iter().map(|minutia| [minutia.x, minutia.y].map(f32::from)).collect();
            minutiae.extend(places.iter().map(|&place| marked(place)));
            elsewhere
                .extend(places.windows(2).map(|pair| marked([0, 1].map(|axis| pair[0][axis].midpoint(pair[1][axis])))));
        }
        row.extend([minutiae, elsewhere].map(|marked| Value::Number(100.0 * rates::share(marked), 0)));
    }
    row
}

fn census_table(section: &mut Section, findings: &[Findings]) {
    let caption = format!(
        "Points in a print, and the share of minutiae that have a keypoint within {NEAR} px. By chance is the same for \
         places midway between two minutiae"
    );
    let columns = ["Set", "Minutiae", "Keypoints", "Full, %", "Full, by chance", "Reduced, %", "Reduced, by chance"];
    let mut table = Table::new("sift-points", caption, columns);
    findings.iter().for_each(|found| table.row(found.census.clone()));
    section.table(table);
}

fn reduction_table(section: &mut Section, findings: &[Findings]) {
    let probes: usize = findings.iter().map(|found| found.reductions[0].1.searches.len()).sum();
    let caption =
        format!("Full against reduced SIFT, with composite enrolment: right finger first in % of {probes} probes");
    let sets = findings.iter().map(|found| found.set);
    let columns = ["N", "Scale limit", "Keypoints"].into_iter().chain(sets).chain(["Mean", "Share read", "ms"]);
    let mut table = Table::new("sift-reduction", caption, columns);
    for (place, (count, scale)) in REDUCTIONS.into_iter().enumerate() {
        let all = || findings.iter().map(|found| &found.reductions[place]);
        let mean = |figure: fn(&Rankings) -> f64| rates::mean(all().map(|(_, found)| figure(found)));
        let limits = [count.map(f32::from), scale].map(|limit| limit.map_or("none".into(), |it| it.to_string().into()));
        let hits = all().map(|(_, found)| found.hit_rate(1)).chain([mean(|found| found.hit_rate(1))]);
        let kept = Value::Number(rates::mean(all().map(|(kept, _)| *kept)), 0);
        let costs = [Value::Number(mean(Rankings::share_read), 3), mean(Rankings::cpu_ms).into()];
        table.row(limits.into_iter().chain([kept]).chain(hits.map(|hits| Value::Number(100.0 * hits, 1))).chain(costs));
    }
    section.table(table);
}

fn composite(section: &mut Section, findings: &[Findings]) {
    const WAYS: [&str; 2] = ["single", "composite"];
    let hits = |repeats: &[Rankings], rank| 100.0 * rates::mean(repeats.iter().map(|found| found.hit_rate(rank)));
    let columns = ["Set", "Enrolment", "Fingers", "First, %", "Worst repeat", "Best repeat"].map(String::from);
    let columns = columns.into_iter().chain(PENETRATIONS.map(|percent| format!("Within {percent}%")));
    let caption = format!(
        "Figs. 2 and 3: hit rates with 1 and with {ENROLLED} random impressions enrolled, over {} repeats",
        findings[0].repeats[0].len()
    );
    let mut table = Table::new("sift-composite", caption, columns.chain(["Share read".into(), "ms".into()]));
    let mut plots = Vec::new();
    for Findings { set, repeats, .. } in findings {
        let axes = (Axis::linear("Penetration, %").from(0.0).to(100.0), Axis::linear("Hit rate, %").to(100.0));
        let mut plot = Plot::new(format!("sift-composite-{set}"), *set, axes.0, axes.1);
        for (way, repeats) in WAYS.into_iter().zip(repeats) {
            let fingers = repeats.first().map_or(0, |found| found.subjects);
            let mean = |figure: fn(&Rankings) -> f64| rates::mean(repeats.iter().map(figure));
            let firsts = || repeats.iter().map(|found| 100.0 * found.hit_rate(1));
            let spread = [hits(repeats, 1), firsts().fold(f64::NAN, f64::min), firsts().fold(f64::NAN, f64::max)];
            // A share of a small gallery may be less than one finger.
            let ranks = PENETRATIONS.map(|percent| Some(fingers * percent / 100).filter(|&rank| rank > 0));
            let shares = spread.into_iter().chain(ranks.map(|rank| rank.map_or(f64::NAN, |rank| hits(repeats, rank))));
            let costs = [Value::Number(mean(Rankings::share_read), 3), mean(Rankings::cpu_ms).into()];
            let labels = [(*set).into(), way.into(), fingers.into()];
            table.row(labels.into_iter().chain(shares.map(|share| Value::Number(share, 1))).chain(costs));
            let point = |rank| (100.0 * rank as f64 / fingers as f64, hits(repeats, rank));
            plot = plot.line(way, rates::spaced(fingers).map(point));
        }
        plots.push(plot);
    }
    section.table(table);
    plots.into_iter().for_each(|plot| section.plot(plot));
    for (which, way) in WAYS.into_iter().enumerate() {
        section.figure(
            format!("sift.first_{way}"),
            rates::mean(findings.iter().map(|found| hits(&found.repeats[which], 1))),
        );
        let firsts = poll::joined(findings.iter().filter_map(|found| found.repeats[which].first()));
        section.data(firsts.table(format!("sift-rankings-{way}"), format!("The first repeat's votes, {way}:")));
    }
}
