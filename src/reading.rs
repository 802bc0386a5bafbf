//! From a file to its prints, under the options that every command which reads one shares.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ridgetree::{Extractor, Finger, Image, Print};
use ridgetree_extract::{DpiDoubt, Flaw, split_slap};
use ridgetree_formats::{Content, DecodeOptions, Position, View, decode, read_file};

use crate::{console::note, inputs::Input};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Input options")]
pub struct ReadOptions {
    /// The resolution, in place of the file's own [default: the file's, or 500]
    #[arg(long, value_name = "N", value_parser = parse_dpi)]
    dpi: Option<f32>,

    /// Which finger it is: 0 to 15, or a name such as right-index or left-slap
    #[arg(long, value_name = "POSITION")]
    finger: Option<Position>,

    /// The size of headerless images of one byte a pixel
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    raw: Option<[usize; 2]>,
}

/// What a file holds.
#[derive(Default)]
pub struct Reading {
    /// At least one.
    pub prints: Vec<Print>,
    /// For each print, what holds its quality down, if it came as an image.
    flaws: Vec<Option<Flaw>>,
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
}

impl Reading {
    /// Why a print's quality is not higher.
    pub fn reason(&self, print: usize) -> String {
        self.flaws[print].map_or("too small: the template has too little of the finger".into(), |flaw| flaw.to_string())
    }

    pub fn show_notes(&self, file: &str) {
        self.notes.iter().for_each(|text| note(format_args!("{file}: {text}")));
    }
}

impl ReadOptions {
    /// The error is the cause alone, without the file's name.
    pub fn read(&self, input: &Input, extractor: &Extractor) -> Result<Reading> {
        self.read_keeping(input, extractor, drop)
    }

    /// Reads one file and shows its notes. Each print comes with the image that it was extracted from, if any.
    pub fn read_with_images(&self, path: &Path) -> Result<(Reading, Vec<Option<Image>>)> {
        let (input, mut images) = (Input::new(path.to_owned()), Vec::new());
        let reading = self.read_keeping(&input, &Extractor::default(), |image| images.push(image));
        let reading = reading.with_context(|| input.name())?;
        reading.show_notes(&input.name());
        Ok((reading, images))
    }

    fn read_keeping(
        &self,
        input: &Input,
        extractor: &Extractor,
        mut keep: impl FnMut(Option<Image>),
    ) -> Result<Reading> {
        if let Some(fault) = &input.fault {
            return Err(anyhow!("{fault}"));
        }
        let views = decode(&read_file(&input.path)?, &DecodeOptions { dpi: input.dpi.or(self.dpi), raw: self.raw })?;
        let (stated, count) = (input.position.as_ref().or(self.finger.as_ref()), views.len());
        let (mut reading, mut failure) = (Reading::default(), None);
        for (number, View { position, content }) in (1..).zip(views) {
            let position = stated.filter(|_| count == 1 || position == Position::default()).unwrap_or(&position);
            if matches!(&content, Content::Image(image) if is_sheet(image)) {
                reading.notes.push("it is larger than a slap, and at most four fingers are taken from it".to_owned());
            }
            for (finger, content) in fingers(position, content) {
                match print_of(content, extractor) {
                    Ok((print, image)) => {
                        let doubt = image.as_ref().and_then(|image| DpiDoubt::of(image, print.template()));
                        reading.notes.extend(doubt.map(|doubt| doubt.to_string()));
                        reading.flaws.push(image.as_ref().map(|image| Flaw::of(image, print.template())));
                        reading.prints.push(print.with_finger(finger));
                        keep(image);
                    }
                    Err(error) => {
                        reading.notes.push(format!("passed over impression {number} of {count}: {error}"));
                        failure.get_or_insert(error);
                    }
                }
            }
        }
        match failure {
            Some(error) if reading.prints.is_empty() => Err(error.into()),
            _ => Ok(reading),
        }
    }
}

/// Whether it may be a scan of a whole card.
fn is_sheet(image: &Image) -> bool {
    const LARGEST_SLAP_INCHES: f32 = 4.5;
    (image.width() as f32 / image.dpi()[0]).max(image.height() as f32 / image.dpi()[1]) > LARGEST_SLAP_INCHES
}

/// The fingers of a slap, or else the impression as it is.
fn fingers(position: &Position, content: Content) -> Vec<(Finger, Content)> {
    let split = match &content {
        Content::Image(image) => split_slap(image, position.fingers()),
        _ => None,
    };
    match split {
        Some(fingers) => fingers.into_iter().map(|(finger, image)| (finger, Content::Image(image))).collect(),
        None => vec![(position.finger(), content)],
    }
}

fn print_of(content: Content, extractor: &Extractor) -> ridgetree::Result<(Print, Option<Image>)> {
    let from_image = |image| extractor.extract(&image).map(|print| (print, Some(image)));
    let from_template = |template| Print::from_template(template).map(|print| (print, None));
    match content {
        Content::Image(image) => from_image(image),
        Content::Template(template) => from_template(template),
        Content::Marked(image, template) => from_image(image).or_else(|_| from_template(template)),
    }
}

pub fn parse_dpi(text: &str) -> Result<f32> {
    let range = Image::DPI_RANGE;
    let dpi = text.parse().ok().filter(|dpi| range.contains(dpi));
    dpi.with_context(|| format!("{text:?} is not a dpi from {} to {}", range.start(), range.end()))
}

pub fn parse_size(text: &str) -> Result<[usize; 2]> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height) = sides.context("give the width and height in pixels, such as 256x288")?;
    Image::check_size(width, height)?;
    Ok([width, height])
}

/// A false match rate.
pub fn parse_rate(text: &str) -> Result<f64> {
    let rate = text.parse()?;
    ensure!(rate > 0.0 && rate < 1.0, "give a share above 0 and below 1, such as 0.001");
    Ok(rate)
}
