//! One-to-many errors of each method.

use std::collections::HashSet;

use rayon::prelude::*;
use ridgetree::SearchOptions;

use crate::{
    Lab, Result,
    lab::Probe,
    rankings::{self, Rankings},
    report::{Section, Table, Value},
};

pub fn run(lab: &Lab) -> Result<Section> {
    let (probes, mut section) = (lab.probes()?, Section::new("One to many"));
    let mut methods = Vec::new();
    for &method in &lab.options.methods {
        let task = format!("search, {}", method.name);
        let prints: Vec<_> = probes.par_iter().map(|probe| probe.sample.print_for(method)).collect();
        let (own, scratch) = (Probe::with_prints(&probes, &prints), lab.gallery_for(method)?);
        methods.push((method.name.to_owned(), lab.search(&task, &scratch.open()?, &own, &method.listing())?));
    }
    section.text(format!(
        "{} impressions of {} fingers are enrolled, the first of each, and {} others are searched for. A rank-1 miss does not \
         have the right finger first, or has it tied. FNIR counts those whose right finger scores no higher than a wrong \
         one does in 1% of searches. A default miss did not call the right finger a match under the default settings. \
         Times run from the probe's template to the answer, on one thread. An exhaustive search also uses idle ones.",
        lab.enrolled().flatten().count(),
        lab.enrolled().count(),
        probes.len()
    ));
    section.table(summary("search", "Errors and times", &methods));
    rankings::curves("search", &methods).into_iter().for_each(|plot| section.plot(plot));
    for (index, (name, rankings)) in methods.iter().enumerate() {
        let suffix = suffix(index, name);
        let fnir = rankings.identifications().missed_at(0.01);
        section.figure(format!("search.rank1_miss{suffix}"), Value::percent(rankings.rank1_miss()));
        section.figure(format!("search.fnir_at_fpir_1pct{suffix}"), Value::percent(fnir));
        section.figure(format!("search.default_miss{suffix}"), Value::percent(rankings.default_miss()));
        section.data(rankings.table(format!("search-rankings-{name}"), format!("The rankings of {name}:")));
    }

    let false_matches = false_matches(lab, &probes)?;
    section.text(format!(
        "With each probe searched for among the half of the fingers that lacks its own, {false_matches} of {} searches \
         gave a match under the default settings.",
        probes.len()
    ));
    section.figure("search.false_matches", false_matches);
    section.figure("search.stranger_searches", probes.len());
    Ok(section)
}

/// The first method's figures go by their plain names.
pub(super) fn suffix(index: usize, method: &str) -> String {
    if index == 0 { String::new() } else { format!("_{method}") }
}

pub(super) fn summary(name: &str, caption: &str, methods: &[(String, Rankings)]) -> Table {
    let errors = ["Rank-1 miss, %", "FNIR at FPIR 1%, %", "Default miss, %", "EER, %"];
    let columns = ["Method"].into_iter().chain(errors).chain(["Mean, ms", "p99, ms", "Processor, ms", "Share read"]);
    let mut table = Table::new(name, caption, columns);
    for (label, found) in methods {
        let (fnir, eer) = (found.identifications().missed_at(0.01), found.comparisons().equal_error_rate());
        let errors = [found.rank1_miss(), fnir, found.default_miss(), eer].map(Value::percent);
        let times = [found.mean_ms(), found.p99_ms(), found.cpu_ms()].map(Value::from);
        table.row(
            [label.as_str().into()]
                .into_iter()
                .chain(errors)
                .chain(times)
                .chain([Value::Number(found.share_read(), 4)]),
        );
    }
    table
}

fn false_matches(lab: &Lab, probes: &[Probe]) -> Result<usize> {
    let in_half = |half: usize| {
        let enrolled = || lab.enrolled().skip(half).step_by(2).flatten();
        let known: HashSet<_> = enrolled().map(|sample| &sample.finger).collect();
        let strangers: Vec<_> = probes.iter().copied().filter(|probe| !known.contains(&probe.sample.finger)).collect();
        let scratch = lab.gallery(enrolled())?;
        Ok(lab.search("search, strangers", &scratch.open()?, &strangers, &SearchOptions::default())?.false_matches())
    };
    (0..2).map(in_half).sum()
}
