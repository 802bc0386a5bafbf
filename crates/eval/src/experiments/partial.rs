//! Searches with the small part of a finger that a phone's sensor sees.

use rayon::prelude::*;
use ridgetree::{Extractor, Image, Print};

use super::search::{suffix, summary};
use crate::{
    Error, Lab, Result,
    lab::Probe,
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
            Ok(image) => Ok(SIDES.map(|side| extractor.extract(&square(&image, side)?).ok())),
            Err(error @ Error::NotAnImage(_)) => Err(error),
            Err(_) => Ok(SIDES.map(|_| None)),
        }
    };
    probes.par_iter().map(cut).collect()
}

/// The square round the centre of the image's gradient energy, moved if need be to lie inside the image.
fn square(image: &Image, side: usize) -> Option<Image> {
    let (width, height, pixels) = (image.width(), image.height(), image.pixels());
    let slope = |place: usize, places: usize, at: usize, stride: usize| {
        let (back, on) = (usize::from(place > 0), usize::from(place + 1 < places));
        f64::from(pixels[at + on * stride].abs_diff(pixels[at - back * stride])) / (back + on).max(1) as f64
    };
    let (mut total, mut moments) = (0.0, [0.0; 2]);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let energy = (slope(x, width, y * width + x, 1) + slope(y, height, y * width + x, width)).powi(2);
        (total, moments) = (total + energy, [moments[0] + energy * x as f64, moments[1] + energy * y as f64]);
    }
    let [columns, rows] = [(moments[0], width), (moments[1], height)].map(|(moment, length)| {
        let first = ((moment / total) as usize).saturating_sub(side / 2).min(length.saturating_sub(side));
        first..length.min(first + side)
    });
    let kept = rows.clone().flat_map(|y| &pixels[y * width..][columns.clone()]).copied().collect();
    Image::new(columns.len(), rows.len(), kept, image.dpi()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_square_holds_the_texture_and_stays_inside_the_image() {
        let mut pixels = vec![255; 40 * 30];
        pixels[4 * 40 + 37] = 0;
        let image = Image::new(40, 30, pixels, [500.0; 2]).unwrap();
        assert_eq!(square(&image, 10).unwrap().pixels().iter().position(|&grey| grey == 0), Some(4 * 10 + 7));
        assert_eq!(square(&image, 50), Some(image));
    }
}
