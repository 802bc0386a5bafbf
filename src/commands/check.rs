use std::path::PathBuf;

use anyhow::Result;

use crate::{
    console::{Console, counted, note},
    status::Status,
};

/// Verify every record and index block, and bring the index up to date
#[derive(clap::Args)]
pub struct Check {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,
}

impl Check {
    pub fn run(self, console: Console) -> Result<Status> {
        let checked = ridgetree_cluster::open(&self.gallery)?.check()?;
        checked.faults.iter().for_each(note);
        if checked.rebuilt_segments > 0 {
            note(format_args!("rebuilt {}", counted(checked.rebuilt_segments as u64, "damaged index segment")));
        }
        if checked.faults.is_empty() {
            let (subjects, prints) = (counted(checked.subjects, "subject"), counted(checked.prints, "print"));
            return console.done(&checked, format_args!("sound: {subjects}, {prints}"));
        }
        console.done(&checked, "damaged: restore a backup, or remove and enroll again the subjects that are named")?;
        Ok(Status::Error)
    }
}
