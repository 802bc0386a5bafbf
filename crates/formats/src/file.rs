use std::{fs::File, io::Read, path::Path};

use crate::FormatError;

/// The largest file: room for the largest image in 16-bit colour.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads a file for [`decode`](crate::decode), and refuses one over the limit without reading it.
pub fn read_file(path: &Path) -> Result<Vec<u8>, FormatError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(FormatError::FileTooLarge);
    }
    // A pipe states no length, so the limit holds for the reading too.
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(FormatError::FileTooLarge) } else { Ok(bytes) }
}
