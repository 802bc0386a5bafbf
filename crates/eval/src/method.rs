//! The ways of searching that can be measured.

use ridgetree::SearchOptions;

/// A search method with its settings.
#[derive(Debug, Clone, Copy)]
pub struct Method {
    /// What it is asked for by.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    method: ridgetree::Method,
}

impl Method {
    /// Every method, the default one first.
    pub const ALL: &[Self] = &[
        Self { name: "auto", about: "Through the default index", method: ridgetree::Method::Auto },
        Self { name: "exhaustive", about: "By comparing with every print", method: ridgetree::Method::Exhaustive },
    ];

    /// The most subjects that a search lists, which bounds the size of the raw rankings.
    const MOST_LISTED: usize = 1_000;

    /// For a search that lists every subject that the method finds.
    pub(crate) fn listing(self) -> SearchOptions {
        SearchOptions { top: Self::MOST_LISTED, method: self.method, ..SearchOptions::default() }
    }
}
