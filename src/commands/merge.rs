use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{console::Console, status::Status};

/// Join two subjects who are one person
#[derive(clap::Args)]
pub struct Merge {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// The subject whose name goes
    from: String,

    /// The subject who gets their prints
    to: String,
}

impl Merge {
    pub fn run(self, console: Console) -> Result<Status> {
        let Self { gallery, from, to } = self;
        ridgetree_cluster::open(gallery)?.merge(&from, &to)?;
        console.done(json!({"outcome": "merged", "from": from, "to": to}), format_args!("merged {from} into {to}"))
    }
}
