use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::Result;
use ridgetree::{Finger, Gallery, Subject};
use serde::Serialize;

use crate::{
    console::{Console, Line, finger_name},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// Subjects that are aligned and printed together.
const PAGE: usize = 1024;

/// The last second of the year 9999, beyond which a date has no standard text.
const LAST_DATE: u64 = 253_402_300_799;

/// List the subjects of a gallery
#[derive(clap::Args)]
pub struct List {
    /// The gallery's folder
    gallery: PathBuf,

    /// List only these
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,

    /// List each print, with the id that `remove --print` takes
    #[arg(long)]
    prints: bool,
}

#[derive(Serialize)]
struct SubjectLine {
    subject: String,
    prints: usize,
    fingers: Vec<String>,
    enrolled_at: String,
}

#[derive(Serialize)]
struct PrintLine {
    subject: String,
    print: u64,
    finger: Option<String>,
    enrolled_at: String,
}

impl List {
    pub fn run(self, console: Console) -> Result<Status> {
        let gallery = Gallery::open(&self.gallery)?;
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
                console.print(&mut table, &page.iter().flat_map(print_lines).collect::<Vec<_>>())?;
            } else {
                console.print(&mut table, &page.into_iter().map(subject_line).collect::<Vec<_>>())?;
            }
        }
    }
}

fn subject_line(Subject { name, prints, .. }: Subject) -> SubjectLine {
    let fingers: BTreeSet<Finger> = prints.iter().map(|print| print.finger).collect();
    SubjectLine {
        subject: name,
        prints: prints.len(),
        fingers: fingers.into_iter().filter_map(finger_name).collect(),
        enrolled_at: date(prints.first().map_or(0, |print| print.enrolled_at)),
    }
}

fn print_lines(subject: &Subject) -> impl Iterator<Item = PrintLine> {
    subject.prints.iter().map(|print| PrintLine {
        subject: subject.name.clone(),
        print: print.id,
        finger: finger_name(print.finger),
        enrolled_at: date(print.enrolled_at),
    })
}

fn date(seconds: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_DATE))).to_string()
}

impl Line for SubjectLine {
    fn rows(&self) -> Vec<Vec<String>> {
        vec![vec![self.subject.clone(), self.prints.to_string(), self.enrolled_at.clone(), self.fingers.join(" ")]]
    }
}

impl Line for PrintLine {
    fn rows(&self) -> Vec<Vec<String>> {
        let finger = self.finger.clone().unwrap_or_default();
        vec![vec![self.subject.clone(), self.print.to_string(), self.enrolled_at.clone(), finger]]
    }
}
