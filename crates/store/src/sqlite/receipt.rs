//! A small file beside the store that names the last change it acknowledged.
//!
//! SQLite takes a damaged or missing log for one that a crash cut short, and drops its commits without an error. Only
//! something outside the log can tell the two apart. The receipt is written after each commit is durable, so it is
//! never ahead of a sound store, and it needs no sync: one that is lost, stale or damaged only proves less.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use super::{beside, checksum};

pub struct Receipt(PathBuf);

impl Receipt {
    pub fn of(store: &Path) -> Self {
        Self(beside(store, "-last"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// 0 if there is none.
    pub fn last_change(&self) -> u64 {
        File::open(&self.0).and_then(|mut file| read(&mut file)).unwrap_or(0)
    }

    pub fn raise_to(&self, change: u64) -> io::Result<()> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).write(true).create(true).truncate(false).open(&self.0)?;
        // A later commit may have got here first.
        file.lock()?;
        if read(&mut file).is_ok_and(|noted| noted >= change) {
            return Ok(());
        }
        file.rewind()?;
        file.write_all(&sealed(change))
    }
}

fn sealed(change: u64) -> Vec<u8> {
    [&change.to_le_bytes()[..], &checksum(&[change], &[]).to_le_bytes()].concat()
}

fn read(file: &mut File) -> io::Result<u64> {
    let mut bytes = [0; size_of::<u64>() + size_of::<u32>()];
    file.read_exact(&mut bytes)?;
    let change = u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
    Ok(if sealed(change) == bytes { change } else { 0 })
}
