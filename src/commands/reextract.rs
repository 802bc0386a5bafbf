use std::path::PathBuf;

use anyhow::Result;
use ridgetree::Reextracted;

use crate::{
    console::{Console, counted, follow, note},
    status::Status,
};

/// Make new templates from the images that `enroll --keep-images` stored
#[derive(clap::Args)]
pub struct Reextract {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,
}

impl Reextract {
    pub fn run(self, console: Console) -> Result<Status> {
        let done = ridgetree_cluster::open(&self.gallery)?.reextract(follow("prints"))?;
        let Reextracted { replaced, unchanged, without_image, failed, .. } = &done;
        failed
            .iter()
            .for_each(|id| note(format_args!("the image of print {id} gave no template, so it keeps its own")));
        let replaced = counted(*replaced, "template");
        console.done(
            &done,
            format_args!("replaced {replaced}, {unchanged} unchanged, {without_image} without an image"),
        )?;
        Ok(if failed.is_empty() { Status::Success } else { Status::No })
    }
}
