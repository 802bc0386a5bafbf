//! The files that a command is to read: typed paths, folders below them, or a manifest's rows.

use std::{
    fmt::Display,
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use ridgetree::{Image, Position};
use walkdir::{DirEntry, WalkDir};

use crate::manifest::{self, Manifest};

/// A file, with what a manifest says about it.
#[derive(Clone, Default)]
pub struct Input {
    /// As typed, or as found below a typed folder.
    pub path: PathBuf,
    /// How many of the path's last parts lie below the typed folder; 1 for a typed file.
    pub depth: usize,
    pub subject: Option<String>,
    pub position: Option<Position>,
    pub dpi: Option<f32>,
    /// Why it cannot be read, if that is known already.
    pub fault: Option<String>,
}

impl Input {
    pub fn new(path: PathBuf) -> Self {
        Self { path, depth: 1, ..Self::default() }
    }

    pub fn faulty(path: PathBuf, fault: impl Display) -> Self {
        Self { fault: Some(fault.to_string()), ..Self::new(path) }
    }

    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }
}

pub fn parse_dpi(text: &str) -> Result<f32> {
    let range = Image::DPI_RANGE;
    let dpi = text.parse().ok().filter(|dpi| range.contains(dpi));
    dpi.with_context(|| format!("{text:?} is not a dpi from {} to {}", range.start(), range.end()))
}

/// Where the files are named.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub paths: &'a [PathBuf],
    pub manifest: Option<Manifest<'a>>,
    /// The command's own gallery or output folder, which is passed over if it lies below a typed one.
    pub own_folder: &'a Path,
}

pub type Files<'a> = Box<dyn Iterator<Item = Input> + Send + 'a>;

impl<'a> Inputs<'a> {
    /// In the order given, and by name within a folder. Nothing is read ahead, so a million cost no memory.
    pub fn files(self) -> Result<Files<'a>> {
        Ok(match self.manifest {
            Some(manifest) => Box::new(manifest::read(manifest)?),
            None => Box::new(self.paths.iter().flat_map(move |path| self.below(path))),
        })
    }

    /// Takes a pass of its own, which a manifest from a pipe does not allow.
    pub fn count(self) -> Option<usize> {
        self.manifest.is_none_or(|manifest| manifest.path.is_file()).then(|| self.files().ok().map(Iterator::count))?
    }

    fn below(self, path: &'a Path) -> Files<'a> {
        if !path.is_dir() {
            return Box::new(iter::once(Input::new(path.to_owned())));
        }
        let is_own = move |entry: &DirEntry| {
            entry.file_type().is_dir() && entry.path().canonicalize().ok() == self.own_folder.canonicalize().ok()
        };
        let walk = WalkDir::new(path).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        let input = |entry: Result<DirEntry, walkdir::Error>| match entry {
            Ok(entry) => {
                entry.file_type().is_file().then(|| Input { depth: entry.depth(), ..Input::new(entry.into_path()) })
            }
            Err(error) => {
                let cause =
                    error.io_error().map_or_else(|| "the link leads in a circle".to_owned(), ToString::to_string);
                Some(Input::faulty(error.path().unwrap_or(path).to_owned(), cause))
            }
        };
        let mut files = walk.filter_entry(move |entry| !is_clutter(entry) && !is_own(entry)).filter_map(input);
        let first = files.next().unwrap_or_else(|| Input::faulty(path.to_owned(), "the folder has no files"));
        Box::new(iter::once(first).chain(files))
    }
}

/// What file managers leave in a folder of pictures.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(b".")
        || ["Thumbs.db", "desktop.ini", "__MACOSX"].iter().any(|clutter| name.eq_ignore_ascii_case(clutter))
}
