//! From a file to its prints, under the options that every command which reads one shares.

use anyhow::{Context, Result, anyhow, ensure};
use ridgetree::{Extractor, Image, Print};
use ridgetree_formats::{Content, DecodeOptions, Position, decode, read_file};

use crate::inputs::Input;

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
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
}

impl ReadOptions {
    /// The error is the cause alone, without the file's name.
    pub fn read(&self, input: &Input, extractor: &Extractor) -> Result<Reading> {
        if let Some(fault) = &input.fault {
            return Err(anyhow!("{fault}"));
        }
        let views = decode(&read_file(&input.path)?, &DecodeOptions { dpi: input.dpi.or(self.dpi), raw: self.raw })?;
        let (stated, count) = (input.position.as_ref().or(self.finger.as_ref()), views.len());
        let (mut reading, mut failure) = (Reading::default(), None);
        for (number, view) in (1..).zip(views) {
            let position =
                stated.filter(|_| count == 1 || view.position == Position::default()).unwrap_or(&view.position);
            let print = match view.content {
                Content::Image(image) => extractor.extract(&image),
                Content::Template(template) => Print::from_template(template),
                Content::Marked(image, template) => {
                    extractor.extract(&image).or_else(|_| Print::from_template(template))
                }
            };
            match print {
                Ok(print) => reading.prints.push(print.with_finger(position.finger())),
                Err(error) => {
                    reading.notes.push(format!("passed over impression {number} of {count}: {error}"));
                    failure.get_or_insert(error);
                }
            }
        }
        match failure {
            Some(error) if reading.prints.is_empty() => Err(error.into()),
            _ => Ok(reading),
        }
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
