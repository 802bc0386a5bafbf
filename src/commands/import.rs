use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{Archive, Transferred};

use crate::{
    console::{Console, counted, follow},
    status::Status,
};

/// Add an export or a backup to a gallery, which is made if it is new
#[derive(clap::Args)]
pub struct Import {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// What `export` or `backup` wrote
    file: PathBuf,
}

impl Import {
    pub fn run(self, console: Console) -> Result<Status> {
        let archive = Archive::open(&self.file)?;
        let imported = ridgetree_cluster::open_or_create(&self.gallery)?.import(&archive, follow("prints"))?;
        let Transferred { prints, already_enrolled, .. } = imported;
        let added = counted(prints - already_enrolled, "print");
        console.done(imported, format_args!("imported {added}, {already_enrolled} already enrolled"))
    }
}
