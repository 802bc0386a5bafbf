//! Turns the image of a print into a [`Template`].
//!
//! Ridges are treated as a wave whose direction and period change slowly. The extractor measures both, filters the
//! image with the wave that it expects at each pixel, and reads everything from the complex response: its strength
//! gives the quality and the mask, its phase goes into the ridge cells, and the points that the phase winds around are
//! the minutiae. Nothing is binarised or thinned.
//!
//! All stages work at 250 dpi, where a ridge period is about 4.6 pixels, and smooth fields at a half or a quarter of
//! that. Lengths in this crate are pixels at 250 dpi unless they say otherwise.

mod cells;
mod confidence;
mod contrast;
mod flaw;
mod flow;
mod gabor;
mod likeness;
mod mask;
mod minutiae;
mod morphology;
mod plane;
mod resample;
mod resolution;
mod slap;
mod smooth;
mod spectrum;
mod tones;

use ridgetree_template::{DPI, Image, Template};

use crate::{confidence::Ridges, contrast::Normalised, flow::Flow, gabor::Response, mask::Mask};
pub use crate::{
    flaw::Flaw,
    resolution::{DpiDoubt, corrected_dpi},
    slap::split_slap,
};

/// Written into each template. It changes when the same image would give another template.
pub const VERSION: u16 = 2;

/// The longest side of an image, in inches: a whole ten-print card.
pub const MAX_INCHES: f32 = Image::MAX_INCHES;

/// Why an image gave no template.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ExtractError {
    #[error("no fingerprint found: the image is blank")]
    Blank,
    #[error("no fingerprint found: the image shows no finger's ridges")]
    NoRidges,
    #[error("the image is {0:.1} inches across at its dpi, over the limit of {MAX_INCHES}")]
    TooLarge(f32),
    #[error("the ridges are about {pixels:.0} pixels apart, which no finger's are at {dpi:.0} dpi: state the true dpi")]
    Resolution { dpi: f32, pixels: f32 },
}

/// Finds the minutiae and ridge cells of the print in an image.
pub fn extract(image: &Image) -> Result<Template, ExtractError> {
    Ok(analyse(image)?.template)
}

/// As [`extract`], with the cleaned pictures that the template was read from.
pub fn enhance(image: &Image) -> Result<(Template, Enhanced), ExtractError> {
    let Analysis { template, normalised, response, mask, .. } = analyse(image)?;
    let size = template.size().map(usize::from);
    let picture = |plane| resample::to_template_scale(plane, normalised.origin, size);
    let enhanced = Enhanced {
        width: size[0],
        height: size[1],
        normalised: picture(&normalised.ink),
        filtered: picture(&response.re),
        depth: picture(&mask.fine_depth(&normalised.ink).map(|depth| depth * resample::SCALE)),
    };
    Ok((template, enhanced))
}

/// Pictures of a print at 500 dpi, in its template's coordinates, as rows from the top.
pub struct Enhanced {
    /// Pixels in a row.
    pub width: usize,
    /// Pixels in a column.
    pub height: usize,
    /// The ink with its contrast evened out: between -1 and 1, positive on ridges.
    pub normalised: Vec<f32>,
    /// The ink after the ridge filter, on about the same scale.
    pub filtered: Vec<f32>,
    /// How many pixels inside the finger's outline each pixel lies; 0 outside.
    pub depth: Vec<f32>,
}

struct Analysis {
    template: Template,
    normalised: Normalised,
    flow: Flow,
    response: Response,
    mask: Mask,
}

fn analyse(image: &Image) -> Result<Analysis, ExtractError> {
    let analysis = resolution::settle(image, analyse_at_stated_dpi)?;
    Ok(Analysis { template: tones::with_true_kinds(analysis.template, image), ..analysis })
}

fn analyse_at_stated_dpi(image: &Image) -> Result<Analysis, ExtractError> {
    let size = resample::template_size(image);
    let inches = size[0].max(size[1]) as f32 / DPI;
    if inches > MAX_INCHES {
        return Err(ExtractError::TooLarge(inches));
    }
    let normalised = contrast::normalise(&resample::to_working_scale(image)).ok_or(ExtractError::Blank)?;
    let (ink, textured) = (&normalised.ink, &normalised.textured);

    let mut flow = Flow::estimate(&normalised);
    let rough = gabor::filter(ink, &flow, textured, gabor::Reach::Long);
    flow.refine(&normalised, &rough.re);
    let bridged = gabor::filter(ink, &flow, textured, gabor::Reach::Long);
    let mask = Mask::find(&normalised, &bridged).ok_or(ExtractError::NoRidges)?;
    let response = gabor::filter(&bridged.levelled(), &flow, textured, gabor::Reach::Short);

    let minutiae =
        minutiae::find(&Ridges { sharp: &response, bridged: &bridged, flow: &flow, mask: &mask }, normalised.origin);
    let ridges = cells::sample(&response, &flow, &mask, normalised.origin).ok_or(ExtractError::NoRidges)?;
    if !likeness::is_finger(&ridges, minutiae.len()) {
        return Err(ExtractError::NoRidges);
    }
    let template = Template::new(size.map(|side| side as u16), VERSION, minutiae, Some(ridges));
    Ok(Analysis { template, normalised, flow, response, mask })
}
