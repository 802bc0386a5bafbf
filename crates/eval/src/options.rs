//! How large the experiments are.

use crate::Method;

/// The settings of a run.
#[derive(Debug, Clone)]
pub struct Options {
    /// How many of each finger's impressions are enrolled, from its first. The others are probes.
    pub enrolled: usize,
    /// The most probes that an experiment searches for, spread evenly over all of them.
    pub probes: Option<usize>,
    /// The methods that `search` and `partial` try. The first gives their headline figures.
    pub methods: Vec<Method>,
    /// The synthetic strangers of `scale`.
    pub strangers: usize,
    /// The numbers of synthetic strangers that `growth` stops at.
    pub sizes: Vec<usize>,
    /// The efforts that `growth` tries.
    pub efforts: Vec<f32>,
    /// It tries them at the largest of its sizes up to this one.
    pub efforts_at: usize,
    /// The numbers of synthetic users that `tree-synthetic` stops at.
    pub users: Vec<usize>,
    /// How often `sift` draws the enrolled impressions.
    pub repeats: usize,
    /// Picks the synthetic fingers and every other draw.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            enrolled: 1,
            probes: None,
            methods: Method::ALL[..2].to_vec(),
            strangers: 100_000,
            sizes: vec![1_000, 10_000, 100_000],
            efforts: vec![0.25, 0.5, 1.0, 2.0, 4.0],
            efforts_at: 1_000_000,
            users: vec![100, 200, 400, 800, 1_600, 3_200, 6_400, 25_600, 100_000],
            repeats: 3,
            seed: 1,
        }
    }
}
