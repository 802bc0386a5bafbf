//! Measures ridgetree on sets of prints, and reports what it found.

mod error;
pub mod rates;
pub mod report;

pub use error::{Error, Result};
