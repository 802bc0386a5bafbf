use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{DEFAULT_FMR, Extractor, Verification};
use serde_json::json;

use crate::{
    console::Console,
    inputs::Inputs,
    queries::{Answer, Queries, outcome_text},
    reading::ReadOptions,
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::parse_rate,
};

/// Check prints against one enrolled subject (1:1)
#[derive(clap::Args)]
pub struct Verify {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// Who the prints are said to belong to
    subject: String,

    /// Images, templates, or folders of them; each file is one query
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Make one query of all the files, which must be one person's
    #[arg(long)]
    together: bool,

    /// The share of strangers that may match
    #[arg(long, value_name = "P", default_value_t = DEFAULT_FMR, value_parser = parse_rate)]
    fmr: f64,

    #[command(flatten)]
    read: ReadOptions,
}

impl Verify {
    pub fn run(self, console: Console) -> Result<Status> {
        let gallery = ridgetree_cluster::open(&self.gallery)?;
        gallery.subject(&self.subject)?;
        let inputs = Inputs { paths: &self.paths, manifest: None, own_folder: &self.gallery };
        let queries = Queries {
            inputs,
            together: self.together,
            options: &self.read,
            extractor: Extractor::default(),
            absent: Verification::absent(),
        };
        let columns = &[Text("PROBE"), Text("OUTCOME"), Number("SCORE"), Number("THRESHOLD"), Number("QUALITY")];
        queries.answer(console, Table::new(columns), |prints| gallery.verify(&self.subject, prints, self.fmr))
    }
}

impl Answer for Verification {
    fn absent() -> serde_json::Value {
        json!({"score": null, "threshold": null, "quality": null})
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let [score, threshold] = [self.score, self.threshold].map(|score| format!("{score:.1}"));
        vec![vec![outcome_text(self.outcome), score, threshold, self.quality.to_string()]]
    }
}
