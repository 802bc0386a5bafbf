use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use clap::ArgGroup;
use ridgetree::{
    EnrollOptions, Enroller, Extractor, Gallery, Print, SearchOptions,
    report::{Enrolment, Reading},
};
use serde::Serialize;

use crate::{
    batch::{self, Pace},
    console::{Console, Line, counted, note, progress},
    inputs::{Input, Inputs},
    reading::{ManifestOptions, ReadOptions, show_notes},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::parse_rate,
    voting::VotingOptions,
};

/// Each group of files is one commit: large enough to make the wait for the disk negligible.
const COMMITS: Pace = Pace { most: 4096, wait: Duration::from_millis(500) };

/// Add prints to a gallery, which is made if it is new
#[derive(clap::Args)]
#[command(group = ArgGroup::new("naming").required(true))]
pub struct Enroll {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// Images, templates, or folders of them
    #[arg(value_name = "PATH", required_unless_present = "manifest")]
    paths: Vec<PathBuf>,

    /// Whose prints they all are
    #[arg(long, value_name = "ID", group = "naming")]
    subject: Option<String>,

    /// Take each subject from its file's path
    #[arg(long, value_name = "PART", group = "naming")]
    subject_from: Option<PathPart>,

    /// Take the files from a CSV file with the columns path, subject and optionally finger and dpi
    #[arg(long, value_name = "FILE", group = "naming", conflicts_with = "paths")]
    manifest: Option<PathBuf>,

    /// Refuse prints of a lower quality, from 0 to 100 [default: 10, or 25 with --unique]
    #[arg(long, value_name = "Q", value_parser = clap::value_parser!(u8).range(0..=100))]
    min_quality: Option<u8>,

    /// Refuse a finger that another subject has
    #[arg(long)]
    unique: bool,

    /// With --unique, the share of new fingers that may be refused by mistake
    #[arg(long, value_name = "P", default_value_t = SearchOptions::default().fpir, value_parser = parse_rate)]
    #[arg(requires = "unique")]
    fpir: f64,

    /// Store the images too, now and in later enrolments, so that `reextract` can make new templates
    #[arg(long)]
    keep_images: bool,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    sheet: ManifestOptions,

    #[command(flatten)]
    voting: VotingOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PathPart {
    /// The file's name without its extension
    Name,
    /// The name of the folder that holds the file
    Folder,
    /// The first part of a file named <subject>_<impression>
    Fvc,
}

/// A file that is ready to commit.
struct Loaded {
    path: String,
    subject: Option<String>,
    reading: Result<Reading>,
}

/// What became of one print, or of a file that gave none.
#[derive(Serialize)]
struct Report<'a> {
    path: &'a str,
    subject: Option<&'a str>,
    #[serde(flatten)]
    enrolment: Enrolment,
}

/// How many prints or files had each outcome.
#[derive(Default)]
struct Tally {
    added: u64,
    already: u64,
    refused: u64,
    errors: u64,
}

impl Enroll {
    pub fn run(self, console: Console) -> Result<Status> {
        let manifest = self.sheet.of(self.manifest.as_deref());
        let inputs = Inputs { paths: &self.paths, manifest, own_folder: &self.gallery };
        let files = inputs.files()?;
        let gallery = self.voting.open_or_create(&self.gallery)?;
        if self.keep_images {
            gallery.keep_images(true)?;
        }
        let extractor = gallery.extractor()?;
        let unique = self.unique.then(|| SearchOptions { fpir: self.fpir, ..SearchOptions::default() });
        let mut enroller =
            gallery.enroller(EnrollOptions { min_quality: self.min_quality, unique, ..Default::default() });

        let columns =
            &[Text("PATH"), Text("SUBJECT"), Text("FINGER"), Number("QUALITY"), Number("PRINT"), Text("OUTCOME")];
        let (mut table, mut tally, bar) = (Table::new(columns), Tally::default(), progress("files", || inputs.count()));
        let mut store = |files: Vec<Loaded>| {
            let reports = commit(&mut enroller, &files)?;
            bar.inc(files.len() as u64);
            bar.suspend(|| {
                for Loaded { path, reading, .. } in &files {
                    reading.iter().for_each(|reading| show_notes(reading, path));
                }
                reports.iter().for_each(|report| tally.count(&report.enrolment));
                console.print(&mut table, &reports)
            })
        };
        let mut waiting = Vec::new();
        let load = |input| self.load(input, &extractor);
        batch::run(files, console.threads(), COMMITS, load, |group| store(whole_subjects(&mut waiting, group)))?;
        store(waiting)?;
        drop(bar);
        enroller.finish().context("the prints are stored, but the index is behind")?;
        Ok(tally.conclude())
    }

    fn load(&self, mut input: Input, extractor: &Extractor) -> Loaded {
        let subject = match self.subject_from.filter(|_| input.fault.is_none()) {
            Some(part) => part.of(&input.path).map(Some),
            None => Ok(input.subject.take().or_else(|| self.subject.clone())),
        };
        match subject {
            Ok(subject) => Loaded { path: input.name(), subject, reading: self.read.read(&input, extractor) },
            Err(error) => Loaded { path: input.name(), subject: None, reading: Err(error) },
        }
    }
}

impl PathPart {
    fn of(self, path: &Path) -> Result<String> {
        let text = |name: Option<&OsStr>| {
            name.and_then(OsStr::to_str).map(str::to_owned).context("the path names no subject in Unicode")
        };
        match self {
            Self::Name => text(path.file_stem()),
            Self::Folder => match path.parent().and_then(Path::file_name) {
                Some(name) => text(Some(name)),
                None => text(Path::new(".").join(path).with_file_name("").canonicalize()?.file_name()),
            },
            Self::Fvc => {
                let stem = text(path.file_stem())?;
                Ok(stem.rsplit_once('_').context("the file is not named <subject>_<impression>")?.0.to_owned())
            }
        }
    }
}

impl Loaded {
    fn prints(&self) -> impl Iterator<Item = (&str, &Print)> {
        let subject = self.subject.as_deref().unwrap_or_default();
        self.reading.iter().flat_map(|reading| &reading.prints).map(move |print| (subject, print))
    }
}

/// Adds a group to the files that wait, and takes all but the last subject's, who may have more to come. So a crash
/// never leaves a part of a subject whose files are given together.
fn whole_subjects(waiting: &mut Vec<Loaded>, group: Vec<Loaded>) -> Vec<Loaded> {
    waiting.extend(group);
    let last = waiting.chunk_by(|a, b| a.subject == b.subject).next_back().map_or(0, <[Loaded]>::len);
    let held = if last <= Gallery::MAX_PRINTS_A_SUBJECT { last } else { 0 };
    waiting.drain(..waiting.len() - held).collect()
}

fn commit<'a>(enroller: &mut Enroller, files: &'a [Loaded]) -> Result<Vec<Report<'a>>> {
    let mut outcomes = enroller.enroll(files.iter().flat_map(Loaded::prints))?.into_iter();
    let mut reports = Vec::with_capacity(files.len());
    for file in files {
        let enrolments = match &file.reading {
            Ok(reading) => reading.enrolments(&mut outcomes),
            Err(error) => vec![Enrolment::failed(error.to_string())],
        };
        reports.extend(enrolments.into_iter().map(|mut enrolment| {
            enrolment.error = enrolment.error.map(|cause| format!("{}: {cause}", file.path));
            Report { path: &file.path, subject: file.subject.as_deref(), enrolment }
        }));
    }
    Ok(reports)
}

impl Line for Report<'_> {
    fn rows(&self) -> Vec<Vec<String>> {
        let Enrolment { outcome, print, finger, quality, reason, .. } = &self.enrolment;
        let outcome = outcome.replace('_', " ");
        vec![vec![
            self.path.to_owned(),
            self.subject.unwrap_or_default().to_owned(),
            finger.clone().unwrap_or_default(),
            quality.map(|quality| quality.to_string()).unwrap_or_default(),
            print.map(|id| id.to_string()).unwrap_or_default(),
            reason.as_ref().map_or(outcome.clone(), |reason| format!("{outcome}: {reason}")),
        ]]
    }
}

impl Tally {
    fn count(&mut self, report: &Enrolment) {
        report.error.iter().for_each(note);
        match report.outcome {
            "enrolled" => self.added += 1,
            "already_enrolled" => self.already += 1,
            "error" => self.errors += 1,
            _ => self.refused += 1,
        }
    }

    /// Sums up a batch.
    fn conclude(self) -> Status {
        let Self { added, already, refused, errors } = self;
        if added + already + refused + errors != 1 {
            let others = [(already, "already enrolled"), (refused, "refused"), (errors, "failed")];
            let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
            note(format_args!("enrolled {}{}", counted(added, "print"), others.collect::<String>()));
        }
        match (errors, refused) {
            (0, 0) => Status::Success,
            (0, _) => Status::No,
            _ => Status::Error,
        }
    }
}
