//! What several enrolled impressions gain together over the best of their separate scores.

use rayon::prelude::*;
use ridgetree::{DEFAULT_FMR, Extractor, Print, compare, verify};
use ridgetree_matcher::best_of;

use crate::{
    Lab, Result, Sample, pictures,
    rates::{self, Passing},
    report::{Section, Table, Value},
};

const ENROLLED: usize = 3;

/// The side of a small impression, and how far each is from the middle of the print. In pixels.
const SMALL: usize = 112;
const PLACES: [[isize; 2]; ENROLLED] = [[0, -45], [-40, 25], [40, 25]];

/// The thresholds of a verification, and of a search among a million.
const THRESHOLDS: [f32; 2] = [40.0, 90.0];

/// The scores at which strangers are counted.
const LEVELS: [u8; 2] = [20, 30];

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("Several impressions");
    section.text(format!(
        "{ENROLLED} impressions of each finger are enrolled, whole or cut to {SMALL} px squares at different places. The \
         others are verified against every finger of their set. Strangers are given as a multiple of what a score promises."
    ));
    let missed = THRESHOLDS.map(|threshold| format!("Missed at {threshold}, %"));
    let columns = ["Enrolled", "Score", "Mean"].map(String::from).into_iter().chain(missed);
    let mut table =
        Table::new("composite", "Errors", columns.chain(LEVELS.map(|level| format!("Strangers at {level}"))));
    for (kind, is_small) in [("whole", false), ("small", true)] {
        let trials = trials(lab, is_small)?;
        for (which, name) in ["separate", "composite"].into_iter().enumerate() {
            let of_kind =
                |genuine| trials.iter().filter(move |trial| trial.0 == genuine).map(move |trial| trial.1[which]);
            let missed = THRESHOLDS.map(|bar| Value::percent(rates::share(of_kind(true).map(|score| score < bar))));
            section.figure(format!("composite.{kind}_miss_{name}"), missed[1].clone());
            let (mean, passing) = (rates::mean(of_kind(true).map(f64::from)), of_kind(false).collect::<Passing>());
            let row = [kind.into(), name.into(), mean.into()].into_iter().chain(missed);
            table.row(row.chain(LEVELS.map(|level| passing.over_promise(level, 0.0).into())));
        }
    }
    section.table(table);
    Ok(section)
}

/// Whether each is genuine, with the best of its separate scores, marked down for their number, and the product's score.
fn trials(lab: &Lab, is_small: bool) -> Result<Vec<(bool, [f32; 2])>> {
    let mut trials = Vec::new();
    for set in &lab.dataset.sets {
        let fingers: Vec<_> = set.fingers().filter(|samples| samples.len() > ENROLLED).collect();
        let enrol = |samples: &&[Sample]| {
            let print = |(sample, place): (&Sample, _)| match is_small {
                true => small(sample, place),
                false => sample.print.as_ref().ok().cloned(),
            };
            samples.iter().zip(PLACES).filter_map(print).collect::<Vec<_>>()
        };
        let subjects: Vec<_> = fingers.par_iter().map(enrol).collect();
        let probes =
            fingers.iter().enumerate().flat_map(|(finger, all)| all[ENROLLED..].iter().map(move |s| (finger, s)));
        let probes: Vec<_> =
            probes.filter_map(|(finger, sample)| Some((finger, sample.print.as_ref().ok()?))).collect();
        lab.progress.begin(&format!("impressions of {}", set.name), probes.len());
        let against_all = |&(finger, probe): &(usize, &Print)| {
            lab.progress.advance(1);
            let trial = |(subject, prints): (usize, &Vec<Print>)| {
                let best = prints.iter().map(|print| compare(probe.template(), print.template())).fold(0.0, f32::max);
                let together = verify(std::slice::from_ref(probe), prints, DEFAULT_FMR)?.score;
                Ok((subject == finger, [best_of(best, prints.len()), together]))
            };
            subjects.iter().enumerate().filter(|(_, prints)| !prints.is_empty()).map(trial).collect::<Result<Vec<_>>>()
        };
        trials.extend(probes.par_iter().map(against_all).collect::<Result<Vec<_>>>()?.concat());
    }
    Ok(trials)
}

fn small(sample: &Sample, [right, down]: [isize; 2]) -> Option<Print> {
    let image = sample.image().ok()?;
    let [x, y] = pictures::middle(&image);
    let centre = [x.saturating_add_signed(right), y.saturating_add_signed(down)];
    Extractor::default().extract(&pictures::square(&image, centre, SMALL)?).ok()
}
