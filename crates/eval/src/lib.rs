//! Measures ridgetree on sets of prints, and reports what it found.
//!
//! A [`Dataset`] is a folder laid out as FVC's sets are. An [`Experiment`] runs on it in a [`Lab`], through the same
//! galleries that users have, and gives sections of a [`Report`](report::Report).
//!
//! Work is spread over rayon's pool, except for searches that are being timed.

mod crowd;
mod dataset;
mod error;
mod experiments;
mod lab;
mod method;
mod options;
mod papers;
mod pictures;
pub mod rankings;
pub mod rates;
mod refit;
pub mod report;
mod wolves;

pub use dataset::{Dataset, PrintSet, Sample};
pub use error::{Error, Result};
pub use experiments::Experiment;
pub use lab::{Lab, Progress, Scratch};
pub use method::Method;
pub use options::Options;
pub use refit::{HeldOut, Refit};
