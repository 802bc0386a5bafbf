//! Which token did what to which subject. It holds no print, score, file name or secret.

use std::{
    fs::{DirBuilder, File, OpenOptions},
    io::{self, Write},
    net::IpAddr,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Serialize;

use crate::problem::{Problem, Result};

pub struct AuditLog {
    path: PathBuf,
    gallery: String,
}

/// One request.
#[derive(Serialize)]
pub struct Entry {
    pub token: String,
    pub client: IpAddr,
    pub action: String,
    pub subjects: Vec<String>,
    pub outcome: Option<&'static str>,
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    gallery: &'a str,
    #[serde(flatten)]
    entry: &'a Entry,
    /// `None` in the line that goes before a change.
    status: Option<u16>,
}

/// Makes the log and its folder, for their owner alone.
pub fn prepare(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    open(path).map(drop)
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

impl AuditLog {
    pub fn new(path: PathBuf, gallery: String) -> Self {
        Self { path, gallery }
    }

    /// Each line opens the file and appends once, so that servers can share it and it can be rotated by a rename.
    /// That takes less time than handing it to another thread would.
    pub fn write(&self, entry: &Entry, status: u16) -> Result<()> {
        self.append(entry, Some(status)).map(drop)
    }

    /// Writes the line that goes before a change, and blocks until it would survive a power cut, as the change will.
    pub fn announce(&self, entry: &Entry) -> Result<()> {
        let file = self.append(entry, None)?;
        let sync = || {
            // A pipe or a terminal has no disk.
            if file.metadata()?.is_file() {
                file.sync_data()?;
                // The file may be new, after a rotation. A folder that cannot be synced must not stop every change.
                let folder = std::path::absolute(&self.path)?.with_file_name("");
                let _ = File::open(folder).and_then(|folder| folder.sync_all());
            }
            Ok(())
        };
        sync().map_err(|cause| self.failure(cause))
    }

    fn append(&self, entry: &Entry, status: Option<u16>) -> Result<File> {
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let mut line =
            serde_json::to_vec(&Line { time, gallery: &self.gallery, entry, status }).map_err(Problem::internal)?;
        line.push(b'\n');
        let written = open(&self.path).and_then(|mut file| file.write_all(&line).map(|()| file));
        written.map_err(|cause| self.failure(cause))
    }

    fn failure(&self, cause: io::Error) -> Problem {
        Problem::unavailable(crate::Error::Audit { path: self.path.clone(), cause })
    }
}
