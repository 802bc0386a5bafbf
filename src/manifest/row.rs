//! From a manifest's row to a file and its subject. A row that could give the wrong subject is a fault.

use anyhow::{Context, Result, anyhow, ensure};
use csv::ByteRecord;

use super::{NOT_UNICODE, files::Folder, header::Header, is_line_end};
use crate::inputs::{Input, parse_dpi};

impl Header {
    pub fn input(&self, row: &ByteRecord, folder: &mut Folder, place: impl Fn() -> String) -> Input {
        let first_line = |column| row.get(column).unwrap_or_default().split(is_line_end).next().unwrap_or_default();
        let shown = |column| String::from_utf8_lossy(first_line(column));
        self.checked_input(row, folder).unwrap_or_else(|fault| Input {
            subject: Some(shown(self.subject).trim().to_owned()),
            ..Input::faulty(folder.path().join(shown(self.path).trim()), format_args!("{}: {fault}", place()))
        })
    }

    fn checked_input(&self, row: &ByteRecord, folder: &mut Folder) -> Result<Input> {
        let cell = |column: Option<usize>| {
            let text = str::from_utf8(column.and_then(|column| row.get(column)).unwrap_or_default());
            let text = text.map_err(|_| anyhow!(NOT_UNICODE))?.trim();
            anyhow::Ok(Some(text).filter(|text| !text.is_empty()))
        };
        ensure!(
            row.iter().skip(self.width).all(|cell| cell.trim_ascii().is_empty()),
            "there are more cells than the header has: quote any that holds {:?}",
            char::from(self.separator)
        );
        // A note may have several lines, but not lines that are rows: one that names a file, or one that the text ends in.
        let mut names_file = |line: &[u8]| {
            let path = line.split(|&byte| byte == self.separator).nth(self.path).unwrap_or_default();
            folder.locate(String::from_utf8_lossy(path).trim()).is_ok_and(|path| path.is_file())
        };
        let swallows_rows = |cell: &[u8]| {
            let is_open = cell.last().is_some_and(is_line_end);
            cell.split(is_line_end).skip(1).any(|line| names_file(line) || is_open && line.contains(&self.separator))
        };
        ensure!(!row.iter().any(swallows_rows), "a quote is not closed, so the rows after it were read as one cell");
        let path = cell(Some(self.path))?.context("the path is empty")?;
        let subject = cell(Some(self.subject))?.context("the subject is empty")?;
        ensure!(
            !is_rounded_number(subject),
            "the spreadsheet has rounded the subject to {subject}: format its column as text"
        );
        ensure!(!is_failed_formula(subject), "the subject is the spreadsheet's error {subject}");
        Ok(Input {
            subject: Some(subject.to_owned()),
            position: cell(self.finger)?.map(str::parse).transpose()?,
            dpi: cell(self.dpi)?.map(|dpi| parse_dpi(&dpi.replace(',', "."))).transpose()?,
            ..Input::new(folder.locate(path)?)
        })
    }
}

/// Spreadsheets save a long number as `1.23457E+11`, which would make one subject of many people.
fn is_rounded_number(text: &str) -> bool {
    text.to_ascii_lowercase().contains("e+") && text.replace(',', ".").parse::<f64>().is_ok()
}

/// So would the text that a spreadsheet shows where a look-up fails or a column is too narrow.
fn is_failed_formula(text: &str) -> bool {
    ["#N/A", "#NAME?"].contains(&text) || text.starts_with('#') && text.ends_with(['!', '#'])
}
