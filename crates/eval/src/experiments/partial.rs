//! Searches with the small part of a finger that a phone's sensor sees.

use rayon::prelude::*;
use ridgetree::{Extractor, Print};

use super::search::{suffix, summary};
use crate::{
    Error, Lab, Result,
    lab::Probe,
    pictures::{middle, square},
    rankings,
    report::{Section, Value},
};

/// The squares' sides, in the image's own pixels: 8 and 6.5 mm at 500 dpi.
const SIDES: [usize; 2] = [160, 128];

pub fn run(lab: &Lab) -> Result<Section> {
    let (probes, mut section) = (lab.probes()?, Section::new("Partial prints"));
    let usual = match cut(lab, &probes, &Extractor::default()) {
        Ok(prints) => prints,
        Err(error) => {
            section.text(format!("Not measured: {error}."));
            return Ok(section);
        }
    };

    let mut rows = Vec::new();
    for (index, &method) in lab.options.methods.iter().enumerate() {
        let own = method.extractor().map(|extractor| cut(lab, &probes, &extractor)).transpose()?;
        let scratch = lab.gallery_for(method)?;
        let gallery = scratch.open()?;
        for (which, side) in SIDES.into_iter().enumerate() {
            let cut = Probe::with_prints(&probes, own.as_ref().unwrap_or(&usual).iter().map(|cut| &cut[which]));
            let name = method.name;
            let label = format!("{name}, {side} px");
            let rankings = lab.search(&format!("partial, {label}"), &gallery, &cut, &method.listing())?;
            section.figure(
                format!("partial.rank1_miss_{side}{}", suffix(index, name)),
                Value::percent(rankings.rank1_miss()),
            );
            rows.push((label, rankings, format!("partial-rankings-{name}-{side}")));
        }
    }
    let (rows, files): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|(label, rankings, file)| ((label, rankings), file)).unzip();
    section.text(format!(
        "Whole prints are enrolled, and each of {} probes is cut to a square from the middle of its ridges.",
        probes.len()
    ));
    section.table(summary("partial", "Errors and times", &rows));
    rankings::curves("partial", &rows).into_iter().for_each(|plot| section.plot(plot));
    for ((label, rankings), file) in rows.iter().zip(files) {
        section.data(rankings.table(file, format!("The rankings of {label}:")));
    }
    Ok(section)
}

/// Each probe's print at each of [`SIDES`].
fn cut(lab: &Lab, probes: &[Probe], extractor: &Extractor) -> Result<Vec<[Option<Print>; SIDES.len()]>> {
    lab.progress.begin("cutting probes", probes.len());
    let cut = |probe: &Probe| {
        lab.progress.advance(1);
        match probe.sample.image() {
            Ok(image) => Ok(SIDES.map(|side| extractor.extract(&square(&image, middle(&image), side)?).ok())),
            Err(error @ Error::NotAnImage(_)) => Err(error),
            Err(_) => Ok(SIDES.map(|_| None)),
        }
    };
    probes.par_iter().map(cut).collect()
}
