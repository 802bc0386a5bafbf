//! Searches among many strangers.

use crate::{
    Lab, Result, crowd,
    lab::cpu_ms,
    rates,
    report::{Section, Table, Value},
};

pub fn run(lab: &Lab) -> Result<Section> {
    let (probes, strangers, mut section) = (lab.probes()?, lab.options.strangers, Section::new("Among strangers"));
    section.text(format!(
        "{} probes are searched for, one at a time on one thread, in three galleries: their {} fingers alone, those \
         fingers in a crowd of {strangers} synthetic strangers, and the strangers with no mate among them, where no search \
         can stop early. The processor time a probe includes opening the gallery, reading the file and extracting.",
        probes.len(),
        lab.enrolled().count(),
    ));
    let errors = ["Gallery", "Rank-1 miss, %", "Default miss, %", "False matches"];
    let costs = ["Mean, ms", "p99, ms", "Processor a probe, ms", "Bytes a print"];
    let mut table = Table::new("scale", "Errors, times and size", errors.into_iter().chain(costs));
    let (extract_ms, mut raw) = (rates::mean(probes.iter().map(|probe| probe.sample.extract_ms)), Vec::new());
    section.figure("scale.strangers", strangers);
    for (name, mated, strangers) in [("alone", true, 0), ("crowd", true, strangers), ("unmated", false, strangers)] {
        let scratch = lab.gallery(lab.enrolled().flatten().filter(|_| mated))?;
        lab.enroll_strangers(&scratch.open()?, 0..strangers)?;
        let (gallery, open_ms) = cpu_ms(|| scratch.open());
        let gallery = gallery?;
        let found = lab.time(&format!("scale, {name}"), &gallery, &probes, 1.0)?;

        let misses =
            [found.rank1_miss(), found.default_miss()].map(|miss| Value::percent(if mated { miss } else { f64::NAN }));
        let times = [found.mean_ms(), found.p99_ms(), extract_ms + found.cpu_ms() + open_ms / probes.len() as f64];
        let bytes = crowd::bytes_a_print(&gallery)?;
        let row = [name.into()].into_iter().chain(misses.clone()).chain([found.false_matches().into()]);
        table.row(row.chain(times.map(Value::from)).chain([bytes.into()]));
        for (figure, ms) in ["search_ms", "search_ms_p99", "cpu_ms_per_probe"].into_iter().zip(times) {
            section.figure(format!("scale.{name}_{figure}"), ms);
        }
        if mated {
            for (figure, miss) in ["rank1_miss", "default_miss"].into_iter().zip(misses) {
                section.figure(format!("scale.{name}_{figure}"), miss);
            }
        } else {
            section.figure("scale.false_matches", found.false_matches());
            section.figure("scale.bytes_per_print", bytes);
        }
        raw.push(found.table(format!("scale-rankings-{name}"), format!("The best two subjects, {name}:")));
    }
    section.table(table);
    raw.into_iter().for_each(|table| section.data(table));
    Ok(section)
}
