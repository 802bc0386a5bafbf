//! Whether synthetic strangers are as hard as the data set's own.

use std::collections::HashMap;

use rayon::prelude::*;
use ridgetree::Template;
use ridgetree_index::{
    Entries, Scheme, Segment, SegmentBuilder,
    tree::{self, Budget, Tree},
};
use ridgetree_matcher::{Prepared, compare};

use crate::{
    Lab, Result, rates,
    report::{Axis, Plot, Section, Table, Value},
};

/// The scores whose rates are compared.
const LEVELS: [u8; 3] = [20, 30, 40];
/// The plot's highest score.
const HIGHEST: u8 = 50;
/// Enough synthetic strangers that no odd one sways a rate. Each probe meets as many as it has real ones.
const POOL: usize = 4_000;
/// Every posting of this many leaves is read. A search's own budget would cut both kinds down to the same number.
const LEAVES: usize = 4_096;
/// Hits kept for each stranger: enough that every likely one is checked.
const HITS_EACH: usize = 20;
/// The share of real strangers that count as the index's favourites.
const FAVOURED: f64 = 0.01;

/// What the probes found among one kind of strangers.
struct Hardness {
    minutiae: f64,
    bytes: f64,
    postings_a_print: f64,
    /// The index's merit for each stranger that it could have listed.
    merits: Vec<f32>,
    scores: Vec<f32>,
}

impl Hardness {
    fn passing(&self, level: u8) -> usize {
        self.scores.iter().filter(|&&score| score >= f32::from(level)).count()
    }

    /// In 100,000 pairs.
    fn rate(&self, level: u8) -> f64 {
        1e5 * self.passing(level) as f64 / self.scores.len() as f64
    }
}

pub fn run(lab: &Lab) -> Result<Section> {
    let firsts =
        lab.dataset.fingers().filter_map(|samples| Some((&samples[0].finger, samples[0].print.as_ref().ok()?)));
    let (fingers, real): (Vec<_>, Vec<_>) = firsts.map(|(finger, print)| (finger, print.template().clone())).unzip();
    let numbers: HashMap<_, _> = fingers.into_iter().zip(0..).collect();
    let probes = lab
        .probes()?
        .into_iter()
        .filter_map(|probe| Some((probe.print?.template(), *numbers.get(&probe.sample.finger)?)));
    let probes: Vec<(&Template, usize)> = probes.collect();

    let others = real.len().saturating_sub(1);
    let synthetic: Vec<_> =
        (0..POOL.min(probes.len() * others)).into_par_iter().map(|number| lab.stranger(number)).collect();
    let real = measure(lab, "real strangers", &probes, &real, others, |_, mate| mate + 1)?;
    let synthetic = measure(lab, "synthetic strangers", &probes, &synthetic, others, |probe, _| probe * others)?;

    let mut section = Section::new("Synthetic strangers beside real ones");
    section.text(format!(
        "Each of {} probes meets the first impressions of the sets' {others} other fingers, called real here, and as many \
         synthetic strangers: {} pairs of each kind. Postings are all those in the default index's {} likeliest leaves \
         for the probe, before a search's budget chooses among them.",
        probes.len(),
        real.scores.len(),
        LEAVES,
    ));
    let mut table = Table::new("strangers", "How hard they are", ["Measure", "Real", "Synthetic", "Synthetic / real"]);
    let mut figures = Vec::new();
    let mut row = |figure: &str, label: &str, value: &dyn Fn(&Hardness) -> f64| {
        let [real, synthetic] = [&real, &synthetic].map(value);
        table.row([label.into(), real.into(), synthetic.into(), (synthetic / real).into()]);
        figures.push((format!("strangers.{figure}_ratio"), Value::from(synthetic / real)));
    };
    row("minutiae", "Minutiae a print", &|kind| kind.minutiae);
    row("bytes", "Bytes a template", &|kind| kind.bytes);
    row("postings", "Postings read per gallery print", &|kind| kind.postings_a_print);
    let bar = rates::quantile(real.merits.iter().map(|&merit| f64::from(merit)), 1.0 - FAVOURED);
    row("favoured", "Pairs in 100,000 that the index rates above 99% of the real ones", &|kind| {
        1e5 * rates::share(kind.merits.iter().map(|&merit| f64::from(merit) > bar))
    });
    for level in LEVELS {
        row(&format!("score_{level}"), &format!("Pairs in 100,000 that score {level}"), &|kind| kind.rate(level));
    }
    section.table(table);
    figures.into_iter().for_each(|(name, value)| section.figure(name, value));
    let [.., top] = LEVELS;
    section.text(format!(
        "The last row rests on {} real and {} synthetic pairs.",
        real.passing(top),
        synthetic.passing(top)
    ));

    let line = |rate: &dyn Fn(u8) -> f64| {
        Vec::from_iter((0..=HIGHEST).map(|level| (f64::from(level), rate(level))).filter(|point| point.1 > 0.0))
    };
    section.plot(
        Plot::new(
            "strangers-scores",
            "Strangers that reach a score",
            Axis::linear("Score"),
            Axis::log("Pairs in 100,000"),
        )
        .line("Real", line(&|level| real.rate(level)))
        .line("Synthetic", line(&|level| synthetic.rate(level)))
        .line("As calibrated", line(&|level| 1e5 / 10f64.powf(f64::from(level) / 10.0))),
    );
    Ok(section)
}

/// Each probe comes with its finger's number. It meets `count` strangers from `first(probe, finger)` on, going round.
fn measure(
    lab: &Lab,
    task: &str,
    probes: &[(&Template, usize)],
    strangers: &[Template],
    count: usize,
    first: impl Fn(usize, usize) -> usize + Sync,
) -> Result<Hardness> {
    lab.progress.begin(task, probes.len());
    let prepared: Vec<_> = strangers.par_iter().map(Prepared::new).collect();
    // A finger's own print would add postings, so its probes search the half of the strangers that it is not in.
    let halves = [0, 1].map(|half| segment(strangers.iter().skip(half).step_by(2)));
    let meet = |(index, &(template, finger)): (usize, &(&Template, usize))| {
        let (probe, half) = (Prepared::new(template), &halves[1 - finger % 2]);
        let met = (first(index, finger)..).take(count).map(|other| &prepared[other % prepared.len()]);
        let scores: Vec<_> = met.map(|stranger| compare(&probe, stranger)).collect();
        let prints = half.print_count();
        let budget = Budget {
            leaves: LEAVES,
            postings: usize::MAX,
            hits: HITS_EACH * prints,
            checks: prints,
            candidates: prints,
        };
        let found = tree::search(&[half], template, budget).map_err(ridgetree::Error::from)?;
        let mut merits: Vec<_> = found.candidates.iter().map(|candidate| candidate.merit).collect();
        merits.resize(prints, f32::MIN);
        lab.progress.advance(1);
        Ok((found.postings_read as f64 / prints as f64, (merits, scores)))
    };
    let (postings, (merits, scores)): (Vec<_>, (Vec<_>, Vec<_>)) =
        probes.par_iter().enumerate().map(meet).collect::<Result<_>>()?;
    Ok(Hardness {
        minutiae: rates::mean(strangers.iter().map(|template| template.minutiae().len() as f64)),
        bytes: rates::mean(strangers.iter().map(|template| template.to_bytes().len() as f64)),
        postings_a_print: rates::mean(postings),
        merits: merits.concat(),
        scores: scores.concat(),
    })
}

fn segment<'a>(templates: impl Iterator<Item = &'a Template>) -> Segment {
    let (mut builder, mut entries) = (SegmentBuilder::new(&Tree), Entries::default());
    for (id, template) in (1..).zip(templates) {
        entries.clear();
        Tree.file(template, &mut entries);
        builder.add(id, &entries);
    }
    builder.build()
}
