//! Why an experiment could not run.

use std::{
    io,
    path::{Path, PathBuf},
};

/// Why an experiment could not run, or its report be written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot write a table: {0}")]
    Csv(#[from] csv::Error),
    #[error("cannot draw a plot: {0}")]
    Plot(String),
}

/// The result of a step of an evaluation.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Names the file that an I/O error is about.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }
}
