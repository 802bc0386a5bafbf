use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{
    Subject,
    report::{PrintSummary, SubjectSummary},
};

use crate::{
    console::{Console, Line},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// Subjects that are aligned and printed together.
const PAGE: usize = 1024;

/// List the subjects of a gallery
#[derive(clap::Args)]
pub struct List {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// List only these
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,

    /// List each print, with the id that `remove --print` takes
    #[arg(long)]
    prints: bool,
}

impl List {
    pub fn run(self, console: Console) -> Result<Status> {
        let gallery = ridgetree_cluster::open(&self.gallery)?;
        let named = self.subjects.iter().map(|name| gallery.subject(name));
        let mut subjects = named.chain(self.subjects.is_empty().then(|| gallery.subjects()).into_iter().flatten());
        let mut table = Table::new(if self.prints {
            &[Text("SUBJECT"), Number("PRINT"), Text("ENROLLED"), Text("FINGER")]
        } else {
            &[Text("SUBJECT"), Number("PRINTS"), Text("ENROLLED"), Text("FINGERS")]
        });
        loop {
            let page: Vec<Subject> = subjects.by_ref().take(PAGE).collect::<Result<_, _>>()?;
            if page.is_empty() {
                return Ok(Status::Success);
            } else if self.prints {
                console.print(&mut table, &page.iter().flat_map(Subject::print_summaries).collect::<Vec<_>>())?;
            } else {
                console.print(&mut table, &page.iter().map(Subject::summary).collect::<Vec<_>>())?;
            }
        }
    }
}

impl Line for SubjectSummary {
    fn rows(&self) -> Vec<Vec<String>> {
        vec![vec![self.subject.clone(), self.prints.to_string(), self.enrolled_at.clone(), self.fingers.join(" ")]]
    }
}

impl Line for PrintSummary {
    fn rows(&self) -> Vec<Vec<String>> {
        let finger = self.finger.clone().unwrap_or_default();
        vec![vec![self.subject.clone(), self.print.to_string(), self.enrolled_at.clone(), finger]]
    }
}
