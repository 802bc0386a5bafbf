//! Finding a manifest's columns.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};

use super::{NOT_UNICODE, is_line_end};

const SEPARATORS: [u8; 4] = *b",;\t|";
const COLUMNS: [&str; 4] = ["path", "subject", "finger", "dpi"];

/// What a manifest calls one of the columns, as in `subject=Person ID`.
#[derive(Clone)]
pub struct Heading {
    column: &'static str,
    text: String,
}

impl FromStr for Heading {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let heading = typed.split_once('=').and_then(|(name, text)| {
            let column = COLUMNS.into_iter().find(|column| name.trim().eq_ignore_ascii_case(column))?;
            Some(Self { column, text: text.trim().to_owned() }).filter(|heading| !heading.text.is_empty())
        });
        heading.with_context(|| format!("write NAME=HEADING, where NAME is one of {}", COLUMNS.join(", ")))
    }
}

/// Where the columns are.
pub struct Header {
    pub separator: u8,
    pub width: usize,
    pub path: usize,
    pub subject: usize,
    pub finger: Option<usize>,
    pub dpi: Option<usize>,
}

impl Header {
    /// The first line that names both required columns under some separator, and where it starts.
    pub fn find(head: &[u8], headings: &[Heading]) -> Result<(usize, Self)> {
        let stated = |column| headings.iter().rfind(|heading| heading.column == column);
        let names = COLUMNS.map(|column| stated(column).map_or(column, |heading| &heading.text));
        // Making a CSV reader for every line of a wrong file would be slow.
        let sign = names[1].split('"').next().unwrap_or_default().to_lowercase();
        let mut start = 0;
        for line in head.split_inclusive(is_line_end) {
            let lower = String::from_utf8_lossy(line).to_lowercase();
            for separator in SEPARATORS.into_iter().filter(|_| lower.contains(&sign)) {
                if let Some(header) = Self::parse(&lower, separator, names)? {
                    for (column, place) in [("finger", header.finger), ("dpi", header.dpi)] {
                        if let (Some(heading), None) = (stated(column), place) {
                            bail!("no column is named {:?}", heading.text);
                        }
                    }
                    return Ok((start, header));
                }
            }
            start += line.len();
        }
        ensure!(!head.starts_with(b"PK\x03\x04"), "this is a workbook: save it as CSV");
        let [path, subject, ..] = names;
        ensure!(path.is_ascii() && subject.is_ascii() || !is_legacy(head), NOT_UNICODE);
        bail!(
            "no header row with the columns {path:?} and {subject:?}: --column names others, as in --column \
             subject=\"Person ID\""
        )
    }

    fn parse(line: &str, separator: u8, names: [&str; 4]) -> Result<Option<Self>> {
        let mut cells = ByteRecord::new();
        let mut reader = ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(line.as_bytes());
        reader.read_byte_record(&mut cells)?;
        let [path, subject, finger, dpi] = names.map(|name| {
            let lower = name.to_lowercase();
            let mut found = (0..cells.len()).filter(|&at| cells[at].trim_ascii() == lower.as_bytes());
            let first = found.next();
            ensure!(found.next().is_none(), "two columns are named {name:?}");
            Ok(first)
        });
        let Some((path, subject)) = path?.zip(subject?) else { return Ok(None) };
        Ok(Some(Self { separator, width: cells.len(), path, subject, finger: finger?, dpi: dpi? }))
    }
}

/// The head may end within a character.
fn is_legacy(head: &[u8]) -> bool {
    str::from_utf8(head).is_err_and(|error| error.error_len().is_some())
}
