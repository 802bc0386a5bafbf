//! What `eval` and `fit` share: progress, and word of the files that were not used.

use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use ridgetree_eval::{Dataset, Progress};

use crate::{
    console::{counted, note, progress},
    status::Status,
};

/// A bar for each task in turn.
pub struct Bars(Mutex<ProgressBar>);

impl Default for Bars {
    fn default() -> Self {
        Self(Mutex::new(ProgressBar::hidden()))
    }
}

impl Bars {
    pub fn clear(&self) {
        self.show(ProgressBar::hidden());
    }

    fn show(&self, bar: ProgressBar) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = bar;
    }
}

impl Progress for Bars {
    fn begin(&self, task: &str, steps: usize) {
        self.show(progress(&task.replace(|c: char| c.is_control() || "{}".contains(c), ""), || Some(steps)));
    }

    fn advance(&self, steps: usize) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).inc(steps as u64);
    }
}

pub fn name_the_unused(dataset: &Dataset) -> Status {
    if let Some(first) = dataset.passed_over.first() {
        let files = counted(dataset.passed_over.len() as u64, "file");
        note(format_args!("passed over {files} not named <finger>_<impression>, such as {}", first.display()));
    }
    let failures = dataset.samples().filter_map(|sample| sample.print.as_ref().err());
    failures.inspect(|error| note(error)).fold(Status::Success, |_, _| Status::Error)
}
