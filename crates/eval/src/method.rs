//! The ways of searching that can be measured.

use ridgetree::{
    Extractor, SearchOptions, VotingIndex,
    VotingMethod::{self, Paths, Sift},
};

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
        Self::voting("paths", "By the votes of the minutiae tree", Paths, false),
        Self::voting("paths-published", "The same with the 2010 paper's parameters", Paths, true),
        Self::voting("sift", "By the votes of SIFT keypoints", Sift, false),
        Self::voting("sift-published", "The same with the 2008 paper's parameters", Sift, true),
    ];

    /// The most subjects that a search lists, which bounds the size of the raw rankings.
    const MOST_LISTED: usize = 1_000;

    const fn voting(name: &'static str, about: &'static str, method: VotingMethod, published: bool) -> Self {
        Self { name, about, method: ridgetree::Method::Voting { method, published } }
    }

    /// The further index that it searches.
    pub(crate) fn index(self) -> Option<VotingIndex> {
        match self.method {
            ridgetree::Method::Voting { method, published } => Some(VotingIndex::new(method, published)),
            _ => None,
        }
    }

    /// Its own extractor, if the usual templates do not serve it.
    pub(crate) fn extractor(self) -> Option<Extractor> {
        self.index().filter(|index| index.method() == Sift).map(|index| index.extractor())
    }

    /// For a search that lists every subject that the method finds.
    pub(crate) fn listing(self) -> SearchOptions {
        match self.method {
            // The default index fills a longer list by comparing more prints, which would hide what it misses.
            ridgetree::Method::Auto => SearchOptions::default(),
            method => SearchOptions { top: Self::MOST_LISTED, method, ..SearchOptions::default() },
        }
    }
}
