//! One-to-one errors.

use rayon::prelude::*;
use ridgetree_matcher::{Prepared, compare};

use crate::{
    Lab, PrintSet, Result,
    lab::cpu_ms,
    rates::{self, Trials},
    report::{Axis, Plot, Section, Table, Value},
};

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("One to one");
    section.text(
        "Every print is compared with every other of its set. EER is the rate at which as many genuine pairs fail as \
         impostor pairs pass. FMR100, FMR1000 and ZeroFMR are the genuine pairs that fail when 1 impostor pair in 100, \
         1 in 1,000 or none passes.",
    );
    let columns = ["Set", "Genuine pairs", "Impostor pairs", "EER, %", "FMR100, %", "FMR1000, %", "ZeroFMR, %"];
    let mut table = Table::new("pairs", "Errors over all pairs", columns);
    let mut raw = Table::new("pairs-scores", "Every pair's score:", ["first", "second", "genuine", "score"]);
    let mut det = Plot::new("pairs-det", "DET curves", Axis::log("FMR, %"), Axis::log("FNMR, %"));
    let (mut rows, mut spent_ms) = (Vec::new(), 0.0);
    for set in &lab.dataset.sets {
        let (trials, ms) = all_pairs(lab, set, &mut raw);
        let errors =
            [trials.equal_error_rate(), trials.missed_at(0.01), trials.missed_at(0.001), trials.missed_at(0.0)];
        det = det.line(&set.name, trials.curve());
        rows.push((set.name.as_str(), trials.counts(), errors));
        spent_ms += ms;
    }
    let counts: [usize; 2] = [0, 1].map(|kind| rows.iter().map(|row| row.1[kind]).sum());
    let means =
        [0, 1, 2, 3].map(|rate| rates::mean(rows.iter().map(|row| row.2[rate]).filter(|rate| rate.is_finite())));
    for (name, counts, errors) in rows.into_iter().chain([("All pairs, and the mean of the sets", counts, means)]) {
        table.row([name.into()].into_iter().chain(counts.map(Value::from)).chain(errors.map(Value::percent)));
    }
    let speed = Value::Number(1e3 * (counts[0] + counts[1]) as f64 / spent_ms, 0);
    section.table(table);
    section.text(format!("One thread made {speed} comparisons a second."));
    section.plot(det);
    section.data(raw);
    section.figure("pairs.eer", Value::percent(means[0]));
    section.figure("pairs.fmr1000", Value::percent(means[2]));
    section.figure("pairs.comparisons_per_second", speed);
    Ok(section)
}

/// The scores, which go into `raw` too, and the processor time that comparing took.
fn all_pairs(lab: &Lab, set: &PrintSet, raw: &mut Table) -> (Trials, f64) {
    let samples = &set.samples;
    lab.progress.begin(&format!("pairs of {}", set.name), samples.len() * samples.len().saturating_sub(1) / 2);
    let prepared: Vec<_> = samples.iter().map(|sample| sample.template().map(Prepared::new)).collect();
    let with_earlier = |later: usize| {
        let score = |earlier: &Option<Prepared>| Some(compare(earlier.as_ref()?, prepared[later].as_ref()?));
        let row =
            cpu_ms(|| prepared[..later].iter().map(|earlier| score(earlier).unwrap_or(f32::NEG_INFINITY)).collect());
        lab.progress.advance(later);
        row
    };
    let rows: Vec<(Vec<f32>, f64)> = (0..samples.len()).into_par_iter().map(with_earlier).collect();

    let (mut genuine, mut impostors) = (Vec::new(), Vec::new());
    for (later, (scores, _)) in samples.iter().zip(&rows) {
        for (earlier, &score) in samples.iter().zip(scores) {
            let same = earlier.finger == later.finger;
            if same { &mut genuine } else { &mut impostors }.push(score);
            raw.row([earlier.name().into(), later.name().into(), usize::from(same).into(), f64::from(score).into()]);
        }
    }
    (Trials::new(genuine, impostors), rows.iter().map(|row| row.1).sum())
}
