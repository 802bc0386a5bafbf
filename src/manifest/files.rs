//! From a path in a manifest, which may have been written on Windows, to its file.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

/// A folder's names, by their lower case.
type Listing = HashMap<String, Vec<OsString>>;

/// Where relative paths start.
pub struct Folder {
    path: PathBuf,
    /// Of the folders in which a name was missed, so that each is read once.
    listings: HashMap<PathBuf, Listing>,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), listings: HashMap::new() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A path that leads nowhere as it is written is read as Windows would: with backslashes, and in any case.
    pub fn locate(&mut self, path: &str) -> Result<PathBuf> {
        let as_written = self.path.join(path);
        if cfg!(windows) || as_written.exists() {
            return Ok(as_written);
        }
        let has_drive = matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..]);
        ensure!(!has_drive, "{path} is on a Windows drive: write it relative to the manifest's folder, or to --root");
        Path::new(&path.replace('\\', "/")).iter().try_fold(self.path.clone(), |folder, name| self.entry(folder, name))
    }

    fn entry(&mut self, folder: PathBuf, name: &OsStr) -> Result<PathBuf> {
        let (as_written, here) = (folder.join(name), Path::new(".").join(&folder));
        if as_written.exists() || !here.is_dir() {
            return Ok(as_written);
        }
        let listing = self.listings.entry(here).or_insert_with_key(|here| list(here));
        let Some(found) = listing.get(&lower(name)) else { return Ok(as_written) };
        ensure!(found.len() == 1, "{} could be any of {found:?}", as_written.display());
        Ok(folder.join(&found[0]))
    }
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        listing.entry(lower(&entry.file_name())).or_default().push(entry.file_name());
    }
    listing
}

fn lower(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
