use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    console::{Console, Line, note},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// Remove subjects or single prints for good
#[derive(clap::Args)]
pub struct Remove {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// The subjects to remove, with all their prints
    #[arg(value_name = "SUBJECT", required_unless_present_any = ["prints", "now"])]
    subjects: Vec<String>,

    /// Remove one print, by the id that `list --prints` shows
    #[arg(long = "print", value_name = "ID", conflicts_with = "subjects")]
    prints: Vec<u64>,

    /// Rewrite the index without removed prints now, and not with the first change a day later
    #[arg(long)]
    now: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    subject: Option<&'a str>,
    print: Option<u64>,
    outcome: &'static str,
    prints: usize,
    error: Option<String>,
}

impl Remove {
    pub fn run(self, console: Console) -> Result<Status> {
        let gallery = ridgetree_cluster::open(&self.gallery)?;
        let names: Vec<&str> = self.subjects.iter().map(String::as_str).collect();
        let subjects = names.iter().map(|&name| (Some(name), None));
        let prints = self.prints.iter().map(|&id| (None, Some(id)));
        let (mut reports, mut wiped) = (Vec::new(), true);
        for ((subject, print), removed) in subjects.chain(prints).zip(gallery.remove_each(&names, &self.prints)) {
            reports.push(match removed {
                Ok(removed) => {
                    wiped = removed.wiped;
                    Report { subject, print, outcome: "removed", prints: removed.prints, error: None }
                }
                Err(error) => {
                    note(&error);
                    Report { subject, print, outcome: "error", prints: 0, error: Some(error.to_string()) }
                }
            });
        }
        console.print(&mut Table::new(&[Text("SUBJECT OR PRINT"), Number("PRINTS"), Text("OUTCOME")]), &reports)?;
        if !wiped && ridgetree_cluster::is_url(&self.gallery) {
            note(
                "PostgreSQL keeps removed data in dead rows, its log and its backups until those are reused or expire",
            );
        } else if !wiped {
            note(
                "a long read or a failed write was in the way: the gallery's files hold the removed data until the next change",
            );
        }
        if self.now {
            gallery.purge().context("the index could not be rewritten")?;
        }
        Ok(if reports.iter().any(|report| report.error.is_some()) { Status::Error } else { Status::Success })
    }
}

impl Line for Report<'_> {
    fn rows(&self) -> Vec<Vec<String>> {
        let name = self.subject.map(str::to_owned).or(self.print.map(|id| id.to_string()));
        vec![vec![name.unwrap_or_default(), self.prints.to_string(), self.outcome.to_owned()]]
    }
}
