use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{
    console::{Console, counted, follow},
    status::Status,
};

/// Write a whole gallery as lines of JSON
#[derive(clap::Args)]
pub struct Export {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// The file to make
    file: PathBuf,
}

impl Export {
    pub fn run(self, console: Console) -> Result<Status> {
        let prints = ridgetree_cluster::open(&self.gallery)?.export(&self.file, follow("prints"))?.prints;
        console.done(
            json!({"outcome": "exported", "prints": prints}),
            format_args!("exported {}", counted(prints, "print")),
        )
    }
}
