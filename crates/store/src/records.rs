use std::{io, time::SystemTime};

use ridgetree_template::{Finger, Template};

use crate::{Name, Result};

/// A hash of the pixels or the template that a print came as.
pub type SourceHash = [u8; 16];

/// A store as a commit left it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct State {
    /// The number of the latest change; 0 before the first.
    pub last_change: u64,
    /// How many subjects there are.
    pub subjects: u64,
    /// How many prints there are.
    pub prints: u64,
}

/// What is known of an enrolled print, beside its template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PrintRecord {
    /// The number of the change that added it.
    pub id: u64,
    /// The id of its subject.
    #[doc(hidden)]
    pub subject: u64,
    /// Its position.
    pub finger: Finger,
    /// When it was enrolled, in seconds since 1970.
    pub enrolled_at: u64,
    /// What it was made from.
    #[doc(hidden)]
    pub source: SourceHash,
}

impl PrintRecord {
    /// What a store keeps beside the record.
    #[doc(hidden)]
    pub fn checksum(&self) -> u32 {
        checksum(&[self.id, self.subject, self.finger.code().into(), self.enrolled_at], &self.source)
    }
}

/// A print to add.
pub struct NewPrint<'a> {
    /// Its template.
    pub template: &'a Template,
    /// Its position.
    pub finger: Finger,
    /// When it was first enrolled, in seconds since 1970.
    pub enrolled_at: u64,
    /// What it was made from.
    pub source: SourceHash,
    /// An encoded image to keep with it.
    pub image: Option<&'a [u8]>,
}

/// Whose a new print is.
#[derive(Debug, Clone, Copy)]
pub enum Owner<'a> {
    /// The subject with this id.
    Existing(u64),
    /// A new subject, with a name that no other has.
    New(&'a Name),
}

/// What is left of a removed print.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Removal {
    /// The number of the change that removed it.
    pub change: u64,
    /// The id that it had.
    pub print: u64,
    /// When, in seconds since 1970.
    pub removed_at: u64,
}

/// What a reader is about to ask for.
#[derive(Debug, Clone, Copy)]
pub enum Ahead<'a> {
    /// The records and templates of the prints with these ids.
    Prints(&'a [u64]),
    /// The ids and print records of the subjects with these names.
    Subjects(&'a [Name]),
}

/// A CRC-32 of numbers, as 64-bit little-endian, and then of bytes.
pub fn checksum(numbers: &[u64], bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    numbers.iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.update(bytes);
    hasher.finalize()
}

/// What a store keeps beside a setting.
pub fn setting_checksum(key: &str, value: &str) -> u32 {
    checksum(&[], [key, value].concat().as_bytes())
}

/// A random number for a commit. It has 63 bits, since databases' integers are signed.
pub fn new_mark() -> Result<u64> {
    Ok(getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()))? >> 1)
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
