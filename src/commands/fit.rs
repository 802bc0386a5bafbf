use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use ridgetree::ReadOptions;
use ridgetree_eval::{Dataset, HeldOut, Refit};

use crate::{
    console::{note, print_text},
    experiments::{Bars, name_the_unused},
    inputs::parse_dpi,
    status::Status,
};

/// Fit the matcher's weights and calibration to a folder of prints, for a new build
#[derive(clap::Args)]
pub struct Fit {
    /// A folder of images named <finger>_<impression>, or a folder of such folders, one for each sensor
    folder: PathBuf,

    /// The Rust file to write, in place of crates/matcher/src/fitted.rs
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Also leave each set out in turn, and print its errors under a fit to the others
    #[arg(long)]
    validate: bool,

    /// The resolution, in place of the files' own [default: each file's, or 500]
    #[arg(long, value_name = "N", value_parser = parse_dpi)]
    dpi: Option<f32>,
}

impl Fit {
    pub fn run(self) -> Result<Status> {
        let bars = Bars::default();
        let dataset = Dataset::load(&self.folder, &ReadOptions { dpi: self.dpi, ..ReadOptions::default() }, &bars)?;
        let refit = Refit::new(&dataset, &bars);
        let (source, held_out) = (refit.source(), if self.validate { refit.validate(&bars) } else { Vec::new() });
        drop(bars);
        for HeldOut { set, trials } in held_out {
            let (eer, missed) = (100.0 * trials.equal_error_rate(), 100.0 * trials.missed_at(0.001));
            let passed = 1000.0 * trials.passing().rate(30);
            print_text(&format!(
                "{set}: EER {eer:.2}%, FMR1000 {missed:.2}%, {passed:.2} strangers in 1,000 reach 30\n"
            ))?;
        }
        let status = name_the_unused(&dataset);
        fs::write(&self.out, source?).with_context(|| self.out.display().to_string())?;
        note(format_args!("wrote {}; build again to use it", self.out.display()));
        Ok(status)
    }
}
