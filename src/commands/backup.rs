use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{console::Console, status::Status};

/// Check a gallery and copy its store to one file, while it stays in use
///
/// To restore it, `import` the file, or put it in an empty folder under the name store.db.
#[derive(clap::Args)]
pub struct Backup {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// The file to make
    file: PathBuf,
}

impl Backup {
    pub fn run(self, console: Console) -> Result<Status> {
        ridgetree_cluster::open(&self.gallery)?.backup(&self.file)?;
        console.done(json!({"outcome": "backed_up"}), format_args!("backed up to {}", self.file.display()))
    }
}
