use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{Archive, ImportOptions, Transferred};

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

    /// Take a name that the gallery has already for the same person, even if the two have no print in common
    #[arg(long)]
    join: bool,
}

impl Import {
    pub fn run(self, console: Console) -> Result<Status> {
        let archive = Archive::open(&self.file)?;
        let options = ImportOptions { join: self.join, ..ImportOptions::default() };
        let imported =
            ridgetree_cluster::open_or_create(&self.gallery)?.import(&archive, &options, follow("prints"))?;
        let Transferred { prints, already_enrolled, .. } = imported;
        let added = counted(prints - already_enrolled, "print");
        console.done(imported, format_args!("imported {added}, {already_enrolled} already enrolled"))
    }
}
