//! The public API, on made-up fingers. `server` says how the same tests run on PostgreSQL.

mod damage;
mod duplicates;
mod enrolment;
mod erasure;
mod fixtures;
mod model;
mod postgres;
mod search;
mod server;
mod serving;
mod shards;
mod transfer;
mod voting;

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use ridgetree::{EnrollOptions, Finger, Gallery, ImportOptions, Print, SearchOptions};
use ridgetree_synth::SyntheticFinger;
use tempfile::TempDir;

const FINGERS: usize = 400;

/// One of three impressions of a made-up finger. They are drawn once for all the tests.
fn print(finger: usize, impression: usize) -> Print {
    static PRINTS: [OnceLock<[Print; 3]>; FINGERS] = [const { OnceLock::new() }; FINGERS];
    let draw = || {
        let finger = SyntheticFinger::new(11, finger as u64);
        [0, 1, 2].map(|impression| Print::from_template(finger.template(impression)).unwrap())
    };
    PRINTS[finger].get_or_init(draw)[impression].clone()
}

fn name(finger: usize) -> String {
    format!("person {finger}")
}

/// Enrols the first impression of each finger as a subject of its own, in one batch.
fn enroll(gallery: &Gallery, fingers: Range<usize>) {
    let batch: Vec<_> = fingers.map(|finger| (name(finger), print(finger, 0))).collect();
    let mut enroller = gallery.enroller(EnrollOptions { min_quality: Some(0), ..Default::default() });
    let outcomes = enroller.enroll(batch.iter().map(|(name, print)| (name.as_str(), print))).unwrap();
    assert!(outcomes.into_iter().all(|outcome| outcome.unwrap().outcome() == "enrolled"));
    enroller.finish().unwrap();
}

/// A handle on the gallery that a folder is or stands for, on whichever store is being tested.
fn reopen(folder: &TempDir) -> Gallery {
    server::gallery_for(folder).unwrap_or_else(|| Gallery::open_or_create(folder.path()).unwrap())
}

fn gallery_of(fingers: usize) -> (TempDir, Gallery) {
    filled(reopen, fingers)
}

/// For the tests of an embedded gallery's files.
fn embedded_gallery_of(fingers: usize) -> (TempDir, Gallery) {
    filled(|folder| Gallery::open_or_create(folder.path()).unwrap(), fingers)
}

fn filled(open: impl Fn(&TempDir) -> Gallery, fingers: usize) -> (TempDir, Gallery) {
    let folder = TempDir::new().unwrap();
    let gallery = open(&folder);
    enroll(&gallery, 0..fingers);
    (folder, gallery)
}

fn who(gallery: &Gallery, probe: Print) -> Option<String> {
    gallery.identify(&[probe], &SearchOptions::default()).unwrap().subject
}

fn position(code: u8) -> Finger {
    Finger::from_code(code).unwrap()
}

/// Every file below a folder, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

fn segment_files(folder: &Path) -> Vec<PathBuf> {
    files(folder).into_iter().filter(|path| path.extension().is_some_and(|it| it == "seg")).collect()
}

fn copy(folder: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in files(folder) {
        let to = copy.path().join(file.strip_prefix(folder).unwrap());
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(file, to).unwrap();
    }
    copy
}
