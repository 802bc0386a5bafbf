//! A list of files and their subjects, as a spreadsheet saves it. It is read a row at a time.

mod files;
mod header;
mod row;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    iter,
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::header::Heading;
use self::{files::Folder, header::Header};
use crate::inputs::Input;

/// The header has to start within this many bytes, which leaves room for any title above it.
const HEAD_BYTES: u64 = 64 << 10;

/// Far above any path, name and note. It bounds the memory that an unclosed quote or a wrong file can take.
const MAX_ROW_BYTES: u64 = 1 << 20;

const NOT_UNICODE: &str = "the text is not Unicode: save the file as \"CSV UTF-8\"";

#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    pub path: &'a Path,
    /// Where relative paths start, if not at the manifest's folder.
    pub root: Option<&'a Path>,
    /// The columns that go by other names.
    pub headings: &'a [Heading],
}

/// A bad row gives an input with a fault, so that the rows after it are still read.
pub fn read(
    Manifest { path: manifest, root, headings }: Manifest,
) -> Result<impl Iterator<Item = Input> + Send + use<>> {
    let named = || manifest.display().to_string();
    let file = File::open(manifest).with_context(named)?;
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).with_context(named)?;
    let (start, header) = Header::find(&head, headings).with_context(named)?;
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
    let mut folder = Folder::new(root.or(manifest.parent()).unwrap_or(Path::new("")));
    let manifest = manifest.to_owned();
    let empty = anyhow!("{}: there are no rows below the header", manifest.display());
    let inputs = rows.zip(lines_above + 2..).filter_map(move |(row, number)| match row {
        Ok(row) if row.iter().all(|cell| cell.trim_ascii().is_empty()) => None,
        Ok(row) => Some(header.input(&row, &mut folder, || format!("{}, row {number}", manifest.display()))),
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
