use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use ridgetree::{Identification, Method, SearchOptions};
use serde_json::json;

use crate::{
    console::Console,
    inputs::Inputs,
    queries::{Answer, Queries, outcome_text},
    reading::{ManifestOptions, ReadOptions},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::{parse_effort, parse_rate},
};

/// Find whose prints these are (1:N)
#[derive(clap::Args)]
pub struct Identify {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// Images, templates, or folders of them; each file is one query
    #[arg(value_name = "PATH", required_unless_present = "manifest")]
    paths: Vec<PathBuf>,

    /// Make one query of all the files, which must be one person's
    #[arg(long)]
    together: bool,

    /// Make one query for each subject in a CSV file with the columns path, subject and optionally finger and dpi
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "together"])]
    manifest: Option<PathBuf>,

    /// How many candidates to list
    #[arg(long, value_name = "K", default_value_t = SearchOptions::default().top)]
    top: usize,

    /// The share of searches for a stranger that may give a match
    #[arg(long, value_name = "P", default_value_t = SearchOptions::default().fpir, value_parser = parse_rate)]
    fpir: f64,

    /// The work spent in the index: more takes longer and finds more of the poor prints
    #[arg(long, value_name = "X", default_value_t = SearchOptions::default().effort, value_parser = parse_effort)]
    effort: f32,

    /// How to search
    #[arg(long, value_enum, default_value_t = MethodName::Auto)]
    method: MethodName,

    /// With paths or sift, search as the paper does and add nothing; the gallery must be enrolled with --published
    #[arg(long)]
    published: bool,

    /// With paths or sift, change how the index is searched, such as paths.search.multiple=false
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    sheet: ManifestOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Through the index
    Auto,
    /// By comparing with every print
    Exhaustive,
    /// By the votes of the minutiae tree; the gallery must be enrolled --with paths
    Paths,
    /// By the votes of SIFT keypoints; the gallery must be enrolled --with sift
    Sift,
}

impl Identify {
    pub fn run(self, console: Console) -> Result<Status> {
        let gallery = ridgetree_cluster::open(&self.gallery)?;
        let name = self.method.to_possible_value().unwrap_or_default();
        let method = Method::named(name.get_name(), self.published)?;
        let voting = matches!(method, Method::Voting { .. });
        let options = SearchOptions {
            top: self.top,
            fpir: self.fpir,
            effort: self.effort,
            method,
            parameters: self.set,
            ..Default::default()
        };
        let manifest = self.sheet.of(self.manifest.as_deref());
        let inputs = Inputs { paths: &self.paths, manifest, own_folder: &self.gallery };
        let mut absent = Identification::absent();
        if voting {
            absent["share_read"] = json!(null);
        }
        let queries = Queries {
            absent,
            inputs,
            together: self.together,
            options: &self.read,
            extractor: gallery.probe_extractor(&options)?,
        };
        let columns = &[
            Text("PROBE"),
            Text("OUTCOME"),
            Text("SUBJECT"),
            Number("SCORE"),
            Number("THRESHOLD"),
            Number("QUALITY"),
            Number("VOTES"),
        ];
        let columns = &columns[..columns.len() - usize::from(!voting)];
        queries.answer(console, Table::new(columns), |prints| gallery.identify(prints, &options))
    }
}

impl Answer for Identification {
    fn absent() -> serde_json::Value {
        json!({"match": null, "threshold": null, "quality": null, "candidates": []})
    }

    /// Only the match is shown bare, so that a mere candidate is never read as one.
    fn rows(&self) -> Vec<Vec<String>> {
        let row = |candidate: &ridgetree::Candidate| {
            let name = &candidate.subject;
            let shown = if self.subject.as_ref() == Some(name) { name.clone() } else { format!("({name})") };
            vec![String::new(), shown, format!("{:.1}", candidate.score)]
        };
        let mut rows: Vec<_> = self.candidates.iter().map(row).collect();
        if rows.is_empty() {
            rows.push(vec![String::new(), self.subject.clone().unwrap_or_default(), String::new()]);
        }
        rows[0][0] = outcome_text(self.outcome);
        rows[0].extend([format!("{:.1}", self.threshold), self.quality.to_string()]);
        for (row, votes) in rows.iter_mut().zip(self.candidates.iter().filter_map(|candidate| candidate.votes)) {
            row.resize(5, String::new());
            row.push(votes.to_string());
        }
        // Votes may put the match below the last candidate listed.
        let unlisted = |name: &&String| self.candidates.iter().all(|candidate| candidate.subject != **name);
        if let Some(name) = self.subject.as_ref().filter(unlisted).filter(|_| !self.candidates.is_empty()) {
            rows.push(vec![String::new(), name.clone()]);
        }
        rows
    }
}
