//! The native half of the Python package.
//!
//! `python/ridgetree` has the public names, their types and their documentation. It hands over plain arguments, and gets
//! each result as the JSON that the other doors give, so that all three have the same fields and the same digits. The
//! interpreter's lock is released for all the work.

mod batch;
mod errors;
mod forks;
mod gallery;
mod prints;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        gallery::Gallery,
        prints::{Print, compare, extract},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

fn json(result: &impl serde::Serialize) -> String {
    serde_json::to_string(result).expect("results hold only text and numbers")
}
