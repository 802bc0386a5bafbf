//! The options that give a gallery, or a template, what the two papers' methods need.

use std::path::Path;

use anyhow::{Result, bail};
use ridgetree::{Extractor, Gallery, VotingIndex, VotingMethod};

use crate::{console::note, values::one_of};

#[derive(clap::Args)]
#[command(next_help_heading = "The papers' methods")]
pub struct VotingOptions {
    /// Prepare for these search methods; a gallery remembers them
    #[arg(long, value_name = "METHODS", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of(&VotingMethod::ALL, VotingMethod::name))]
    with: Vec<VotingMethod>,

    /// Use the papers' own parameters
    #[arg(long, requires = "with")]
    published: bool,

    /// Change a parameter, such as paths.minutiae=7 or sift.bits=100
    #[arg(long, value_name = "NAME=VALUE", requires = "with")]
    set: Vec<String>,
}

impl VotingOptions {
    /// Opens a gallery and gives it the indexes asked for. A bad parameter leaves no new gallery behind.
    pub fn open_or_create(&self, path: &Path) -> Result<Gallery> {
        let indexes = self.indexes(ridgetree_cluster::open(path).ok().as_ref())?;
        let gallery = ridgetree_cluster::open_or_create(path)?;
        for index in indexes {
            let replaced = gallery.voting_index(index.method())?.is_some_and(|old| old != index);
            gallery.set_voting_index(&index)?;
            if replaced {
                note(format_args!("the {} index now has other parameters: {index}", index.method()));
            }
        }
        Ok(gallery)
    }

    /// An extractor of templates that serve the indexes asked for.
    pub fn extractor(&self) -> Result<Extractor> {
        let sift = self.indexes(None)?.into_iter().find(|index| index.method() == VotingMethod::Sift);
        Ok(sift.map(|index| index.extractor()).unwrap_or_default())
    }

    /// One that the gallery has keeps its parameters, if it is published as `--published` says.
    fn indexes(&self, gallery: Option<&Gallery>) -> Result<Vec<VotingIndex>> {
        let is_for = |setting: &str, method: VotingMethod| setting.split(['.', '=']).next() == Some(method.name());
        if let Some(stray) = self.set.iter().find(|setting| !self.with.iter().any(|&method| is_for(setting, method))) {
            bail!("{stray:?}: a parameter's name starts with a method that --with names, as in paths.minutiae=7");
        }
        let index = |&method: &VotingMethod| {
            let stored = gallery.map(|gallery| gallery.voting_index(method)).transpose()?.flatten();
            let stored = stored.filter(|stored| stored.is_published() == self.published);
            let settings: Vec<_> = self.set.iter().filter(|setting| is_for(setting, method)).collect();
            Ok(stored.unwrap_or_else(|| VotingIndex::new(method, self.published)).with(&settings)?)
        };
        // Only sift can be refused, and then nothing else has changed.
        [VotingMethod::Sift, VotingMethod::Paths]
            .iter()
            .filter(|method| self.with.contains(method))
            .map(index)
            .collect()
    }
}
