//! From a file to its prints, under the options that every command which reads one shares.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ridgetree::{Decoded, Extractor, Flaw, Image, Position, Print};
use ridgetree_formats::read_file;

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
        let position = input.position.clone().or_else(|| self.finger.clone());
        let options = ridgetree::ReadOptions { dpi: input.dpi.or(self.dpi), raw: self.raw, position };
        let Decoded { prints, notes, .. } = extractor.decode(&read_file(&input.path)?, &options)?;
        let mut reading = Reading { notes, ..Reading::default() };
        for (print, image) in prints {
            reading.flaws.push(image.as_ref().map(|image| Flaw::of(image, print.template())));
            reading.prints.push(print);
            keep(image);
        }
        Ok(reading)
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
