//! Sets of prints, laid out as FVC's are: a folder a set, and files named `<finger>_<impression>`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use ridgetree::{Extractor, Finger, Image, Print, ReadOptions, Template};
use ridgetree_formats::{Content, DecodeOptions};
use walkdir::{DirEntry, WalkDir};

use crate::{Error, Method, Progress, Result, lab::cpu_ms};

/// Every set below a folder, with its prints extracted.
pub struct Dataset {
    /// In order of name.
    pub sets: Vec<PrintSet>,
    /// The files that are not named as prints are.
    pub passed_over: Vec<PathBuf>,
}

/// The prints of one folder.
pub struct PrintSet {
    /// The folder's path below the data set's, or its name if it is the data set's own.
    pub name: String,
    /// In order of finger, then of impression.
    pub samples: Vec<Sample>,
}

/// One impression of one finger.
pub struct Sample {
    /// Its file.
    pub path: PathBuf,
    /// `<set>/<finger>`, which no other finger of the data set has.
    pub finger: String,
    /// The number in its file's name.
    pub impression: u32,
    /// What was read from it. Every experiment counts a failure against ridgetree.
    pub print: Result<Print>,
    /// The processor time that reading and extracting took.
    pub extract_ms: f64,
    read: ReadOptions,
}

impl Dataset {
    /// Reads the sets in a folder and in those below it.
    pub fn load(folder: &Path, read: &ReadOptions, progress: &dyn Progress) -> Result<Self> {
        let own_name = std::fs::canonicalize(folder).map_err(Error::at(folder))?;
        let own_name = own_name.file_name().unwrap_or_default();
        let (mut files, mut passed_over) = (BTreeMap::new(), Vec::new());
        let shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in
            WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown)
        {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            let (depth, path) = (entry.depth(), entry.into_path());
            let Some((finger, impression)) = finger_and_impression(&path) else {
                passed_over.push(path);
                continue;
            };
            let below = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()).filter(|_| depth > 1);
            let set = below.map_or(own_name, Path::as_os_str).to_string_lossy().into_owned();
            if let Some(other) = files.insert((set, finger, impression), path.clone()) {
                return Err(Error::SameImpression(other, path));
            }
        }
        if files.is_empty() {
            return Err(Error::NoPrints(folder.into()));
        }

        progress.begin("reading prints", files.len());
        let sample = |((set, finger, impression), path): ((String, String, u32), PathBuf)| {
            let (print, extract_ms) = cpu_ms(|| read_one(&path, read, &Extractor::default()));
            progress.advance(1);
            let finger = format!("{set}/{finger}");
            (set, Sample { path, finger, impression, print, extract_ms, read: read.clone() })
        };
        let mut sets: Vec<PrintSet> = Vec::new();
        for (name, sample) in files.into_par_iter().map(sample).collect::<Vec<_>>() {
            match sets.last_mut().filter(|set| set.name == name) {
                Some(set) => set.samples.push(sample),
                None => sets.push(PrintSet { name, samples: vec![sample] }),
            }
        }
        Ok(Self { sets, passed_over })
    }

    /// Every set's samples.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.sets.iter().flat_map(|set| &set.samples)
    }

    /// Each finger's samples, set by set.
    pub fn fingers(&self) -> impl Iterator<Item = &[Sample]> {
        self.sets.iter().flat_map(PrintSet::fingers)
    }
}

impl PrintSet {
    /// Each finger's samples.
    pub fn fingers(&self) -> impl Iterator<Item = &[Sample]> {
        self.samples.chunk_by(|a, b| a.finger == b.finger)
    }
}

impl Sample {
    /// `<set>/<finger>_<impression>`.
    pub fn name(&self) -> String {
        format!("{}_{}", self.finger, self.impression)
    }

    pub(crate) fn template(&self) -> Option<&Template> {
        self.print.as_ref().ok().map(Print::template)
    }

    /// The two parts of a finger's name, where it is `<person>-<position>`.
    pub(crate) fn person_and_position(&self) -> Option<[&str; 2]> {
        Some(self.finger.rsplit('/').next()?.rsplit_once('-')?.into())
    }

    /// Its print as a method needs it, unless it cannot be read.
    pub(crate) fn print_for(&self, method: Method) -> Option<Print> {
        match method.extractor() {
            Some(extractor) => read_one(&self.path, &self.read, &extractor).ok(),
            None => self.print.as_ref().ok().cloned(),
        }
    }

    /// Reads its picture again.
    pub fn image(&self) -> Result<Image> {
        let options = DecodeOptions { dpi: self.read.dpi, raw: self.read.raw };
        let views =
            ridgetree_formats::read_file(&self.path).and_then(|bytes| ridgetree_formats::decode(&bytes, &options));
        let views =
            views.map_err(|cause| ridgetree::Error::File { path: self.path.clone(), cause: Box::new(cause.into()) })?;
        match views.into_iter().next().map(|view| view.content) {
            Some(Content::Image(image) | Content::Marked(image, _)) => Ok(image),
            _ => Err(Error::NotAnImage(self.path.clone())),
        }
    }
}

fn finger_and_impression(path: &Path) -> Option<(String, u32)> {
    let (finger, impression) = path.file_stem()?.to_str()?.rsplit_once('_')?;
    Some((finger.into(), impression.parse().ok()?))
}

/// A position is dropped, since it would spare a search some of its strangers.
fn read_one(path: &Path, options: &ReadOptions, extractor: &Extractor) -> Result<Print> {
    match <[Print; 1]>::try_from(extractor.read(path, options)?) {
        Ok([print]) => Ok(print.with_finger(Finger::UNKNOWN)),
        Err(prints) => Err(Error::SeveralPrints(path.into(), prints.len())),
    }
}
