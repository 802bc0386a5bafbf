//! Why an experiment could not run.

use std::{
    io,
    path::{Path, PathBuf},
};

/// Why an experiment could not run, or its report be written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{path:?}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("{0:?} holds no prints named <finger>_<impression>, as 101_1.tif is")]
    NoPrints(PathBuf),
    #[error("{0:?} and {1:?} are the same impression of one finger: keep one of them")]
    SameImpression(PathBuf, PathBuf),
    #[error("{0:?} holds {1} prints, where a set has one a file")]
    SeveralPrints(PathBuf, usize),
    #[error("{0:?} is a template, and this experiment needs images")]
    NotAnImage(PathBuf),
    #[error("with {0} of each finger's impressions enrolled, none is left to search for")]
    NoProbes(usize),
    #[error("the minutiae tree is tried with at most {0} users")]
    TooManyUsers(usize),
    #[error(transparent)]
    Parameter(#[from] ridgetree_index::BadParameter),
    #[error(transparent)]
    Votes(#[from] ridgetree_index::VoteError),
    #[error("too few prints to fit: it takes about 80 images of 10 fingers from one sensor")]
    TooFewToFit,
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    Gallery(#[from] ridgetree::Error),
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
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
