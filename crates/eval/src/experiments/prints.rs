//! What was read.

use crate::{
    Lab, Result, Sample, rates,
    report::{Section, Table, Value},
};

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("The prints");
    section.text(
        "A file that gave no template counts as a miss in every experiment. Extraction is processor time on one thread, \
         reading the file included. The last four columns are means.",
    );
    let columns = ["Set", "Fingers", "Prints", "Failed", "Minutiae", "Template bytes", "Quality", "Extraction, ms"];
    let mut sets = Table::new("prints", "The sets", columns);
    for set in &lab.dataset.sets {
        let templates = || set.samples.iter().filter_map(Sample::template);
        sets.row([
            set.name.as_str().into(),
            set.fingers().count().into(),
            set.samples.len().into(),
            (set.samples.len() - templates().count()).into(),
            Value::Number(rates::mean(templates().map(|template| template.minutiae().len() as f64)), 1),
            Value::Number(rates::mean(templates().map(|template| template.to_bytes().len() as f64)), 0),
            Value::Number(rates::mean(templates().map(|template| f64::from(template.quality()))), 0),
            rates::mean(set.samples.iter().map(|sample| sample.extract_ms)).into(),
        ]);
    }
    section.table(sets);

    let failed: Vec<_> =
        lab.dataset.samples().filter_map(|sample| Some((sample, sample.print.as_ref().err()?))).collect();
    if !failed.is_empty() {
        let mut failures = Table::new("prints-failed", "The files that gave no template:", ["print", "cause"]);
        failed.iter().for_each(|(sample, cause)| failures.row([sample.name().into(), cause.to_string().into()]));
        section.data(failures);
    }
    section.figure("prints.count", lab.dataset.samples().count());
    section.figure("prints.failed", failed.len());
    section.figure("prints.extract_ms", rates::mean(lab.dataset.samples().map(|sample| sample.extract_ms)));
    Ok(section)
}
