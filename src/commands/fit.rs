use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use ridgetree::ReadOptions;
use ridgetree_eval::Dataset;

use super::eval::{Bars, name_the_unused};
use crate::{console::note, inputs::parse_dpi, status::Status};

/// Fit the matcher's weights and calibration to a folder of prints, for a new build
#[derive(clap::Args)]
pub struct Fit {
    /// A folder of images named <finger>_<impression>, or a folder of such folders, one for each sensor
    folder: PathBuf,

    /// The Rust file to write, in place of crates/matcher/src/fitted.rs
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// The resolution, in place of the files' own [default: each file's, or 500]
    #[arg(long, value_name = "N", value_parser = parse_dpi)]
    dpi: Option<f32>,
}

impl Fit {
    pub fn run(self) -> Result<Status> {
        let bars = Bars::default();
        let dataset = Dataset::load(&self.folder, &ReadOptions { dpi: self.dpi, ..ReadOptions::default() }, &bars)?;
        let source = dataset.refit(&bars);
        drop(bars);
        let status = name_the_unused(&dataset);
        fs::write(&self.out, source?).with_context(|| self.out.display().to_string())?;
        note(format_args!("wrote {}; build again to use it", self.out.display()));
        Ok(status)
    }
}
