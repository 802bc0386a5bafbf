//! The 2008 paper's Fig. 1: a print's minutiae, keypoints and reduced keypoints.

use ridgetree_template::{DPI, Keypoint, KeypointRecipe, KeypointSource};

use crate::{
    Error, Result, Sample,
    report::{Picture, Section},
};

/// The figure's N, which is not that of the paper's other experiments.
const REDUCED: u16 = 300;

/// A mark's colour, and the inner and outer radius of its ring in pixels.
type Pen = ([u8; 3], [f32; 2]);
const MINUTIA: Pen = ([0x00, 0x55, 0xdd], [3.5, 5.5]);
const KEYPOINT: Pen = ([0xdd, 0x11, 0x11], [0.0, 2.0]);

pub fn add(section: &mut Section, sample: &Sample) -> Result<()> {
    let (template, print) = ridgetree_extract::enhance(&sample.image()?).map_err(ridgetree::Error::from)?;
    let marks = |recipe| -> Result<Vec<_>> {
        let found = ridgetree_sift::keypoints(&print, &recipe).map_err(ridgetree::Error::from)?;
        Ok(found.points.iter().map(|point| (Keypoint::position(point), KEYPOINT)).collect())
    };
    let minutiae: Vec<_> = template.minutiae().iter().map(|at| ([at.x, at.y].map(f32::from), MINUTIA)).collect();
    let full = marks(KeypointRecipe::published().full())?;
    let reduced = marks(KeypointRecipe { max_count: Some(REDUCED), ..KeypointRecipe::published() })?;
    let panels = [
        ('a', format!("{} minutiae of {}", minutiae.len(), sample.name()), minutiae.clone()),
        ('b', format!("{} SIFT points", full.len()), full),
        ('c', format!("{} reduced SIFT points", reduced.len()), reduced.clone()),
        ('d', "minutiae (blue) and reduced SIFT (red)".into(), [minutiae, reduced].concat()),
    ];
    let grey = ridgetree_sift::picture(&print, KeypointSource::Blended);
    for (letter, shown, marks) in panels {
        // Pale, so that the marks stand out.
        let mut pixels: Vec<[u8; 3]> = grey.iter().map(|grey| [128 + grey / 2; 3]).collect();
        marks.into_iter().for_each(|(centre, pen)| ring(&mut pixels, print.width, centre, pen));
        let png = ridgetree_formats::encode_png(pixels.as_flattened(), [print.width, print.height], [DPI; 2]);
        let (name, caption) = (format!("sift-points-{letter}"), format!("Fig. 1({letter}): {shown}"));
        section.picture(Picture { name, caption, png: png.map_err(Error::at(&sample.path))? });
    }
    Ok(())
}

fn ring(pixels: &mut [[u8; 3]], width: usize, centre: [f32; 2], (colour, [inner, outer]): Pen) {
    let span = |centre: f32, length: usize| (centre - outer) as usize..length.min((centre + outer) as usize + 1);
    for y in span(centre[1], pixels.len() / width) {
        for x in span(centre[0], width) {
            if (inner..=outer).contains(&(x as f32 - centre[0]).hypot(y as f32 - centre[1])) {
                pixels[y * width + x] = colour;
            }
        }
    }
}
