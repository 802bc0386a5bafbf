//! The experiments, a file each.

mod calibration;
mod composite;
mod growth;
mod pairs;
mod partial;
mod prints;
mod scale;
mod search;
mod strangers;

use crate::{Lab, Result, papers, report::Section};

/// Something to measure.
#[derive(Debug, Clone, Copy)]
pub struct Experiment {
    /// What it is asked for by.
    pub name: &'static str,
    /// What it measures, in a line.
    pub about: &'static str,
    /// Runs it.
    pub run: fn(&Lab) -> Result<Section>,
}

impl Experiment {
    /// Describes the data set. Every report starts with it.
    pub const PRINTS: Self =
        Self { name: "prints", about: "What was read, and how long extraction took", run: prints::run };

    /// Those that can be asked for.
    pub const ALL: &[Self] = &[
        Self { name: "pairs", about: "One-to-one errors over all pairs of each set", run: pairs::run },
        Self {
            name: "search",
            about: "One-to-many errors and times of each method, on all sets pooled",
            run: search::run,
        },
        Self { name: "partial", about: "The same with probes cut to small squares", run: partial::run },
        Self { name: "scale", about: "Errors, times and size among synthetic strangers", run: scale::run },
        Self { name: "growth", about: "Time, memory and misses by gallery size and by effort", run: growth::run },
        Self {
            name: "strangers",
            about: "How hard synthetic strangers are, beside the sets' own",
            run: strangers::run,
        },
        Self { name: "calibration", about: "How often each kind of stranger passes a score", run: calibration::run },
        Self { name: "composite", about: "What several impressions gain over the best of them", run: composite::run },
        Self { name: "tree", about: "The 2010 paper's experiments on real prints", run: papers::tree::run },
        Self {
            name: "tree-synthetic",
            about: "The 2010 paper's experiments on its generator",
            run: papers::tree_synthetic::run,
        },
        Self { name: "sift", about: "The 2008 paper's experiments", run: papers::sift::run },
    ];
}
