//! A list of files and their subjects, as a spreadsheet saves it. It is read a row at a time.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::inputs::{Input, parse_dpi};

/// The header has to start within this many bytes, which leaves room for any title above it.
const HEAD_BYTES: u64 = 64 << 10;

/// Far above any path, name and note. It bounds the memory that an unclosed quote or a wrong file can take.
const MAX_ROW_BYTES: u64 = 1 << 20;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// Where the columns are.
struct Header {
    separator: u8,
    width: usize,
    path: usize,
    subject: usize,
    finger: Option<usize>,
    dpi: Option<usize>,
}

/// A bad row gives an input with a fault, so that the rows after it are still read.
pub fn read(manifest: &Path) -> Result<impl Iterator<Item = Input> + Send + use<>> {
    let named = || manifest.display().to_string();
    let file = File::open(manifest).with_context(named)?;
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).with_context(named)?;
    let (start, header) = find_header(&head).with_context(named)?;
    let above = &head[..start];
    let lines_above =
        above.iter().copied().filter(is_line_end).count() - above.windows(2).filter(|ends| ends == b"\r\n").count();

    let body = NoEmptyLines { text: BufReader::new(Cursor::new(head.split_off(start)).chain(text)), last: 0 };
    let mut rows =
        ReaderBuilder::new().delimiter(header.separator).flexible(true).from_reader(body.take(MAX_ROW_BYTES));
    let rows = iter::from_fn(move || {
        if rows.get_ref().limit() == 0 {
            return None;
        }
        let mut row = ByteRecord::new();
        rows.get_mut().set_limit(MAX_ROW_BYTES);
        match rows.read_byte_record(&mut row) {
            Ok(_) if rows.get_ref().limit() == 0 => Some(Err(anyhow!(
                "it is over the limit of {} MiB or has an unclosed quote, and no row after it was read",
                MAX_ROW_BYTES >> 20
            ))),
            read => read.map(|found| found.then_some(row)).map_err(Into::into).transpose(),
        }
    });
    let (manifest, folder) = (manifest.to_owned(), manifest.parent().unwrap_or(Path::new("")).to_owned());
    let empty = anyhow!("{}: there are no rows below the header", manifest.display());
    let inputs = rows.zip(lines_above + 2..).filter_map(move |(row, number)| match row {
        Ok(row) if row.iter().all(|cell| cell.trim_ascii().is_empty()) => None,
        Ok(row) => Some(header.input(&row, &folder, || format!("{}, row {number}", manifest.display()))),
        Err(error) => Some(Input::faulty(manifest.clone(), format_args!("row {number}: {error}"))),
    });
    let mut inputs = inputs.peekable();
    if inputs.peek().is_some() { Ok(inputs) } else { Err(empty) }
}

/// Puts a space in each empty line. The CSV reader would pass over them, and rows would get the wrong numbers.
struct NoEmptyLines<R> {
    text: R,
    last: u8,
}

impl<R: BufRead> Read for NoEmptyLines<R> {
    /// Gives at most a line.
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let text = self.text.fill_buf()?;
        let end = text.iter().position(is_line_end);
        let is_empty = end == Some(0) && is_line_end(&self.last) && [self.last, text[0]] != *b"\r\n";
        let mut line = if is_empty { b" " } else { &text[..end.map_or(text.len(), |end| end + 1)] };
        let length = line.read(out)?;
        self.last = *out[..length].last().unwrap_or(&self.last);
        self.text.consume(if is_empty { 0 } else { length });
        Ok(length)
    }
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// The first line that names both required columns under some separator, and where it starts.
fn find_header(head: &[u8]) -> Result<(usize, Header)> {
    let mut start = 0;
    for line in head.split_inclusive(is_line_end) {
        let lower = line.to_ascii_lowercase();
        if lower.windows(7).any(|word| word == b"subject") {
            for separator in SEPARATORS {
                if let Some(header) = Header::parse(&lower, separator)? {
                    return Ok((start, header));
                }
            }
        }
        start += line.len();
    }
    ensure!(!head.starts_with(b"PK\x03\x04"), "this is a workbook: save it as CSV");
    bail!("no header row with the columns \"path\" and \"subject\"")
}

impl Header {
    fn parse(line: &[u8], separator: u8) -> Result<Option<Self>> {
        let mut names = ByteRecord::new();
        ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(line).read_byte_record(&mut names)?;
        let column = |name: &str| {
            let mut found = (0..names.len()).filter(|&at| names[at].trim_ascii() == name.as_bytes());
            let first = found.next();
            ensure!(found.next().is_none(), "two columns are named {name:?}");
            Ok(first)
        };
        let Some((path, subject)) = column("path")?.zip(column("subject")?) else { return Ok(None) };
        Ok(Some(Self { separator, width: names.len(), path, subject, finger: column("finger")?, dpi: column("dpi")? }))
    }

    fn input(&self, row: &ByteRecord, folder: &Path, place: impl Fn() -> String) -> Input {
        let first_line = |column| row.get(column).unwrap_or_default().split(is_line_end).next().unwrap_or_default();
        let shown = |column| String::from_utf8_lossy(first_line(column));
        self.checked_input(row, folder).unwrap_or_else(|fault| Input {
            subject: Some(shown(self.subject).trim().to_owned()),
            ..Input::faulty(folder.join(shown(self.path).trim()), format_args!("{}: {fault}", place()))
        })
    }

    fn checked_input(&self, row: &ByteRecord, folder: &Path) -> Result<Input> {
        let cell = |column: Option<usize>| {
            let text = str::from_utf8(column.and_then(|column| row.get(column)).unwrap_or_default());
            let text = text.map_err(|_| anyhow!("the text is not Unicode: save the file as \"CSV UTF-8\""))?.trim();
            anyhow::Ok(Some(text).filter(|text| !text.is_empty()))
        };
        ensure!(
            row.iter().skip(self.width).all(|cell| cell.trim_ascii().is_empty()),
            "there are more cells than the header has: quote any that holds {:?}",
            char::from(self.separator)
        );
        // A note may have several lines, but not lines that are rows: one that names a file, or one that the text ends in.
        let names_file = |line: &[u8]| {
            let path = line.split(|&byte| byte == self.separator).nth(self.path).unwrap_or_default();
            locate(String::from_utf8_lossy(path).trim(), folder).is_ok_and(|path| path.is_file())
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
            ..Input::new(locate(path, folder)?)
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

fn locate(path: &str, folder: &Path) -> Result<PathBuf> {
    let as_written = folder.join(path);
    let has_drive = matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..]);
    if cfg!(windows) || !(has_drive || path.contains('\\')) || as_written.exists() {
        return Ok(as_written);
    }
    ensure!(!has_drive, "{path} is on a Windows drive: write it relative to the manifest's folder");
    Ok(folder.join(path.replace('\\', "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row as `path subject finger dpi`, or its fault.
    fn rows(bytes: &[u8]) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let manifest = folder.path().join("list.csv");
        std::fs::write(&manifest, bytes)?;
        let shown = |input: Input| {
            let path = input.path.strip_prefix(&folder).unwrap().display();
            let finger = input.position.unwrap_or_default().finger();
            input.fault.unwrap_or_else(|| format!("{path} {} {finger} {:?}", input.subject.unwrap(), input.dpi))
        };
        Ok(read(&manifest)?.map(shown).collect())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_rows() {
        let clean = "path,subject,finger,dpi\nin/a.png,Zoë 李,7,569\nb.png,\"O'Neil, J\",,\n";
        let expected = ["in/a.png Zoë 李 left-index Some(569.0)", "b.png O'Neil, J unknown None"];
        let tabs = "\u{feff}Path\tSubject\tFinger\tDPI\r\nin\\a.png\tZoë 李\tL index\t569\r\nb.png\tO'Neil, J\r\n";
        let saved = [
            clean.into(),
            clean.replace('\n', "\r").into(),
            "\u{feff}sep=;\r\nSubjects, 2024;;\r\n;;\r\nNote; DPI ;SUBJECT;\"Path\";Finger\r\n\r\n\
             x;569,0; Zoë 李;in\\a.png;Left Index\r\n;;;;\r\n;;O'Neil, J;b.png;;;\r\n"
                .into(),
            tabs.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        ];
        for bytes in saved {
            assert_eq!(rows(&bytes).unwrap(), expected);
        }
    }

    #[test]
    fn a_doubtful_row_names_its_cause_and_the_rest_is_read() {
        let found = rows(
            b"Title\npath,subject,finger\na,Smith,2,x\nb,\nc,Jos\xe9\nd,1.23457E+11\ne,x,thumb\nC:\\f,x\ng,fine\n",
        );
        let causes = ["row 3: there are more cells", "empty", "UTF-8", "rounded", "finger position", "drive", "g fine"];
        let found = found.unwrap();
        assert_eq!(found.len(), causes.len());
        assert!(found.iter().zip(causes).all(|(row, cause)| row.contains(cause)), "{found:?}");
    }

    #[test]
    fn rows_have_the_numbers_that_a_spreadsheet_shows() {
        for end in ["\n", "\r\n", "\r"] {
            let text = "Title\n\npath,subject,note\n\n\na,x,\"two\n\nparts\"\n\nb,\n".replace('\n', end);
            assert!(rows(text.as_bytes()).unwrap()[1].contains("row 8: the subject is empty"), "{end:?}");
        }
    }

    #[test]
    fn an_endless_row_ends_the_reading() {
        let found = rows(format!("path,subject\na,x\nb,\"{}\nc,y\n", "long ".repeat(1 << 20)).as_bytes()).unwrap();
        assert!(found.len() == 2 && found[1].starts_with("row 3: it is over the limit"), "{found:?}");
    }

    #[test]
    fn a_spreadsheets_stand_ins_are_no_subjects_and_a_note_may_have_lines() {
        let found =
            rows(b"path,subject,note\na,#N/A\nb,#REF!\nc,1.2e+11\nd,#12,\"Flat 2\n1 High St, Leeds, UK\"\n").unwrap();
        assert!(found[0].contains("error #N/A") && found[1].contains("error #REF!") && found[2].contains("rounded"));
        assert_eq!(found[3], "d #12 unknown None");
        assert!(rows(b"path,subject,note,dpi\na,x,\"5 ft\nb,y\n").unwrap()[0].contains("a quote is not closed"));
    }

    #[test]
    fn a_file_without_a_clear_header_or_rows_is_refused() {
        assert!(rows(b"path,subject,note\na,x,\"5 ft\nb,y,\n").unwrap()[0].contains("row 2: a quote is not closed"));
        assert!(rows(b"path,subject\n,\n").unwrap_err().to_string().contains("no rows"));
        for (bytes, cause) in [(&b"a.png,alice\n"[..], "no header"), (b"path,subject,Subject\n", "two columns")] {
            assert!(format!("{:#}", rows(bytes).unwrap_err()).contains(cause));
        }
    }
}
