use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{console::Console, status::Status};

/// Give a subject a new name
#[derive(clap::Args)]
pub struct Rename {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// The subject's name
    from: String,

    /// Their new name, which no other subject may have
    to: String,
}

impl Rename {
    pub fn run(self, console: Console) -> Result<Status> {
        let Self { gallery, from, to } = self;
        ridgetree_cluster::open(gallery)?.rename(&from, &to)?;
        console.done(json!({"outcome": "renamed", "from": from, "to": to}), format_args!("renamed {from} to {to}"))
    }
}
