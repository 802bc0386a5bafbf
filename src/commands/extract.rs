use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use ridgetree::{Print, report::finger_name};
use ridgetree_formats::TemplateFormat;
use serde::Serialize;

use crate::{
    batch,
    console::{Console, Line, note, progress},
    inputs::{Input, Inputs},
    reading::{ReadOptions, show_notes},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::one_of,
    voting::VotingOptions,
};

/// Write the templates of prints to files
#[derive(clap::Args)]
pub struct Extract {
    /// Images, templates, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The folder to write to; no file in it is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The format; only the native one keeps the ridges, which make matching more accurate
    #[arg(long, default_value = TemplateFormat::default().name())]
    #[arg(value_parser = one_of(&TemplateFormat::ALL, TemplateFormat::name))]
    format: TemplateFormat,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    voting: VotingOptions,
}

#[derive(Serialize, Default)]
struct Report {
    path: String,
    outcome: &'static str,
    out: Option<String>,
    finger: Option<String>,
    quality: Option<u8>,
    minutiae: Option<usize>,
    error: Option<String>,
}

/// How often each name has been tried.
type Names = HashMap<OsString, usize>;

impl Extract {
    pub fn run(self, console: Console) -> Result<Status> {
        let inputs = Inputs { paths: &self.paths, manifest: None, own_folder: &self.out };
        let extractor = self.voting.extractor()?;
        fs::create_dir_all(&self.out).with_context(|| self.out.display().to_string())?;
        let mut table = Table::new(&[Text("PATH"), Text("FINGER"), Number("QUALITY"), Number("MINUTIAE"), Text("OUT")]);
        let (mut names, mut status, bar) = (Names::new(), Status::Success, progress("files", || inputs.count()));
        let read = |input| (self.read.read(&input, &extractor), input);
        batch::run(inputs.files()?, console.threads(), console.pace(), read, |files| {
            bar.inc(files.len() as u64);
            bar.suspend(|| {
                let mut reports = Vec::new();
                for (reading, input) in files {
                    let written = reading.and_then(|reading| {
                        show_notes(&reading, &input.name());
                        reading.prints.iter().try_for_each(|print| {
                            self.write(&input, print, reading.prints.len() > 1, &mut names)
                                .map(|report| reports.push(report))
                        })
                    });
                    if let Err(error) = written {
                        let error = format!("{}: {error:#}", input.name());
                        note(&error);
                        status = Status::Error;
                        reports.push(Report {
                            path: input.name(),
                            outcome: "error",
                            error: Some(error),
                            ..Report::default()
                        });
                    }
                }
                console.print(&mut table, &reports)
            })
        })?;
        Ok(status)
    }

    fn write(&self, input: &Input, print: &Print, is_one_of_several: bool, names: &mut Names) -> Result<Report> {
        let finger = finger_name(print.finger());
        let parts: Vec<_> = input.path.iter().collect();
        let below: PathBuf = parts[parts.len().saturating_sub(input.depth)..].iter().collect();
        let mut stem = self.out.join(below.with_extension("")).into_os_string();
        if let Some(finger) = finger.as_ref().filter(|_| is_one_of_several) {
            stem.push(format!("-{finger}"));
        }
        let (bytes, tries) =
            (self.format.encode(print.template(), print.finger()), names.entry(stem.clone()).or_default());
        let out = loop {
            *tries += 1;
            let mut path = stem.clone();
            path.push(if *tries == 1 { String::new() } else { format!("-{tries}") });
            path.push(format!(".{}", self.format.extension()));
            if write_new(path.as_ref(), &bytes).with_context(|| path.display().to_string())? {
                break path.to_string_lossy().into_owned();
            }
        };
        let (quality, minutiae) = (Some(print.quality()), Some(print.template().minutiae().len()));
        Ok(Report { path: input.name(), outcome: "extracted", out: Some(out), finger, quality, minutiae, error: None })
    }
}

/// Writes a whole file that only its owner can read. Gives `false` if something else has the name.
fn write_new(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    if let Ok(existing) = path.symlink_metadata() {
        return Ok(existing.is_file() && existing.len() == bytes.len() as u64 && fs::read(path)? == bytes);
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        persisted => persisted.map(|_| true).map_err(|failure| failure.error),
    }
}

impl Line for Report {
    fn rows(&self) -> Vec<Vec<String>> {
        vec![vec![
            self.path.clone(),
            self.finger.clone().unwrap_or_default(),
            self.quality.map(|quality| quality.to_string()).unwrap_or_default(),
            self.minutiae.map(|count| count.to_string()).unwrap_or_default(),
            self.out.clone().unwrap_or_else(|| self.outcome.to_owned()),
        ]]
    }
}
