//! From a file to its prints, under the options that every command which reads one shares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ridgetree::{Extractor, Image, Position, report::Reading};
use ridgetree_formats::read_file;

use crate::{
    console::note,
    inputs::{Input, parse_dpi},
    manifest::{Heading, Manifest},
};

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
    #[arg(long, value_name = "WxH", value_parser = ridgetree::ReadOptions::parse_size)]
    raw: Option<[usize; 2]>,
}

/// For a command that has `--manifest`.
#[derive(clap::Args)]
#[command(next_help_heading = "Manifest options")]
pub struct ManifestOptions {
    /// What the manifest calls path, subject, finger or dpi, such as subject="Person ID"
    #[arg(long, value_name = "NAME=HEADING", requires = "manifest", conflicts_with = "paths")]
    column: Vec<Heading>,

    /// The folder that its paths start at [default: the manifest's]
    #[arg(long, value_name = "DIR", requires = "manifest", conflicts_with = "paths")]
    root: Option<PathBuf>,
}

impl ManifestOptions {
    pub fn of<'a>(&'a self, manifest: Option<&'a Path>) -> Option<Manifest<'a>> {
        manifest.map(|path| Manifest { path, root: self.root.as_deref(), headings: &self.column })
    }
}

/// With a warning of a doubtful resolution, which a query needs only if it finds nothing.
pub fn show_notes(reading: &Reading, file: &str) {
    reading.warnings().iter().for_each(|text| note(format_args!("{file}: {text}")));
}

impl ReadOptions {
    /// The error is the cause alone, without the file's name.
    pub fn read(&self, input: &Input, extractor: &Extractor) -> Result<Reading> {
        Ok(self.decode(input, extractor)?.0)
    }

    /// Reads one file and shows its notes. Each print comes with the image that it was extracted from, if any.
    pub fn read_with_images(&self, path: &Path) -> Result<(Reading, Vec<Option<Image>>)> {
        let input = Input::new(path.to_owned());
        let (reading, images) = self.decode(&input, &Extractor::default()).with_context(|| input.name())?;
        show_notes(&reading, &input.name());
        Ok((reading, images))
    }

    fn decode(&self, input: &Input, extractor: &Extractor) -> Result<(Reading, Vec<Option<Image>>)> {
        if let Some(fault) = &input.fault {
            return Err(anyhow!("{fault}"));
        }
        let position = input.position.clone().or_else(|| self.finger.clone());
        let options =
            ridgetree::ReadOptions { dpi: input.dpi.or(self.dpi), raw: self.raw, position, ..Default::default() };
        Ok(Reading::new(extractor, &read_file(&input.path)?, &options)?)
    }
}
