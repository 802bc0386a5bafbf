//! Keeps a forked child away from the galleries that its parent had open.
//!
//! The child inherits SQLite's belief that it holds their locks, but not the locks. Even through a new connection it would
//! write to a log that the parent deletes on closing, and acknowledged prints would be lost.

use std::{
    path::{Path, PathBuf},
    process,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use pyo3::prelude::*;
use ridgetree::Gallery;

use crate::errors::invalid;

struct Opened {
    folder: PathBuf,
    process: u32,
    gallery: Weak<Gallery>,
}

/// Only with the interpreter's lock, which a fork holds too, so that a child never finds the list locked.
fn opened(_: Python) -> MutexGuard<'static, Vec<Opened>> {
    static OPENED: Mutex<Vec<Opened>> = Mutex::new(Vec::new());
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    opened.retain(|it| it.gallery.strong_count() > 0);
    opened
}

/// A URL names no folder, and needs no guard.
pub fn remember(py: Python, location: &Path, gallery: &Arc<Gallery>) {
    let entry = |folder| Opened { folder, process: process::id(), gallery: Arc::downgrade(gallery) };
    opened(py).extend(location.canonicalize().map(entry));
}

pub fn refuse_inherited(py: Python, location: &Path) -> PyResult<()> {
    let is_inherited = |folder| opened(py).iter().any(|it| it.folder == folder && it.process != process::id());
    if location.canonicalize().is_ok_and(is_inherited) { Err(refusal()) } else { Ok(()) }
}

pub fn refusal() -> PyErr {
    invalid("the gallery was open during a fork: close it before forking, or start processes with \"spawn\"")
}
