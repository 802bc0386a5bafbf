use std::path::PathBuf;

use anyhow::Result;
use indicatif::{DecimalBytes, HumanCount};

use crate::{
    console::{Console, counted, print_json, print_text},
    status::Status,
};

/// Show a gallery's counts, sizes and versions
#[derive(clap::Args)]
pub struct Info {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,
}

impl Info {
    pub fn run(self, console: Console) -> Result<Status> {
        let info = ridgetree_cluster::open(&self.gallery)?.info()?;
        if console.json {
            print_json(&[info])?;
            return Ok(Status::Success);
        }
        let mut facts = vec![
            ("subjects", HumanCount(info.subjects).to_string()),
            ("prints", HumanCount(info.prints).to_string()),
            ("store", format!("{}, format {}", DecimalBytes(info.store_bytes), info.format)),
        ];
        facts.extend(info.indexes.iter().map(|index| {
            let (size, files) = (DecimalBytes(index.bytes), counted(index.segments as u64, "segment"));
            ("index", format!("{}: {size} in {files} ({})", index.name, index.scheme))
        }));
        facts.extend(info.voting.iter().map(|index| ("parameters", index.to_string())));
        facts.push(("images", if info.keeps_images { "kept" } else { "not kept" }.to_owned()));
        facts.push(("extractor", format!("version {}", info.extractor)));
        facts.push(("calibration", format!("version {}", info.calibration)));
        print_text(&facts.iter().map(|(name, value)| format!("{name:13}{value}\n")).collect::<String>())?;
        Ok(Status::Success)
    }
}
