use std::{io, path::Path};

use tempfile::NamedTempFile;

/// Stands between a file's name and the random end of its draft's.
pub const DRAFT_INFIX: &str = ".partial-";

/// A file beside `path` that only its owner can read. One that a crash leaves holds prints, so it is not hidden.
pub fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(DRAFT_INFIX);
    tempfile::Builder::new().prefix(&prefix).tempfile_in(std::path::absolute(path)?.with_file_name(""))
}
