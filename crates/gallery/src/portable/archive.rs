//! Reading and verifying an export or a backup.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use ridgetree_store::{Name, SqliteStore, Store};
use ridgetree_template::{Finger, Template};

use super::{Line, VERSION, export, travels};
use crate::{
    Error, FormatError, Gallery, Print, Result,
    indexes::{self, SETTING_PREFIX},
};

/// Room for the largest image, uncompressed, in Base64.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// A line has a few fields. The parser keeps every value of one, in 16 times the bytes of the shortest.
const MAX_LINE_COMMAS: usize = 10_000;

/// What a line says, once it is known to be sound.
pub(super) enum Item {
    Settings(BTreeMap<String, String>),
    Print(Name, Print),
    NotDuplicate([u64; 2]),
}

/// An export or a backup that was read to its end and found sound.
#[derive(Debug, Clone)]
pub struct Archive {
    pub(super) path: PathBuf,
    pub(super) prints: u64,
}

impl Archive {
    /// Reads and verifies the whole file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut prints) = (path.as_ref().to_owned(), 0);
        let (mut last, mut own) = (None, 0);
        let count = |item| {
            let Item::Print(name, _) = item else { return Ok(()) };
            (prints, own) = (prints + 1, if last.as_ref() == Some(&name) { own + 1 } else { 1 });
            let name = last.insert(name);
            if own > Gallery::MAX_PRINTS_A_SUBJECT { Err(Error::TooManyPrints(name.to_string())) } else { Ok(()) }
        };
        match each_item(&path, count) {
            Ok(()) => Ok(Self { path, prints }),
            Err(cause) => Err(Error::File { path, cause: Box::new(cause) }),
        }
    }
}

pub(super) fn each_item(path: &Path, mut take: impl FnMut(Item) -> Result<()>) -> Result<()> {
    let mut input = BufReader::new(File::open(path).map_err(FormatError::from)?);
    if SqliteStore::is_header(input.fill_buf().map_err(FormatError::from)?) {
        drop(input);
        let store = SqliteStore::open(path)?;
        let item = |line| item(line).map_err(crate::error::damaged_store);
        return export::each_line(&*store.scan()?, |line| item(line)?.map_or(Ok(()), &mut take));
    }
    let (mut hasher, mut text, mut prints, mut started, mut ended) =
        (blake3::Hasher::new(), Vec::new(), 0, false, false);
    for number in 1.. {
        let bad = |cause: &dyn Display| Error::BadExport { line: number, cause: cause.to_string() };
        text.clear();
        match (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut text).map_err(FormatError::from)? as u64 {
            0 if ended => break,
            0 => return Err(bad(&"the file is cut short: it has no end line")),
            MAX_LINE_BYTES => return Err(bad(&format!("it is over the limit of {} MiB", MAX_LINE_BYTES >> 20))),
            _ => {}
        }
        // An editor may have added a byte-order mark, carriage returns and empty lines.
        let json = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).trim_ascii();
        if json.is_empty() {
            continue;
        } else if json.iter().filter(|&&byte| byte == b',').count() > MAX_LINE_COMMAS {
            return Err(bad(&format!("it is over the limit of {MAX_LINE_COMMAS} values")));
        }
        let line = serde_json::from_slice(json);
        if !std::mem::replace(&mut started, true) != matches!(line, Ok(Line::RidgetreeExport { .. })) || ended {
            return Err(bad(&"not a ridgetree export or backup, or more than one"));
        }
        // The parser's own message could quote a template.
        let line = line.map_err(|error| bad(&format!("it is cut short or malformed at column {}", error.column())))?;
        prints += u64::from(matches!(line, Line::Print { .. }));
        if let Line::End { prints: stated, blake3 } = &line {
            if *stated != prints {
                return Err(bad(&format!("it states {stated} prints, but the file holds {prints}")));
            } else if blake3.as_ref().is_some_and(|hash| *hash != hasher.finalize().to_string()) {
                return Err(bad(
                    &"the file fails its checksum; if it was edited on purpose, delete this line's blake3",
                ));
            }
            ended = true;
        }
        hasher.update(json).update(b"\n");
        item(line).map_err(|cause| bad(&cause))?.map_or(Ok(()), &mut take)?;
    }
    Ok(())
}

fn item(line: Line) -> Result<Option<Item>, String> {
    fn said(error: impl Display) -> String {
        error.to_string()
    }
    let bytes = |field, text: String| BASE64_STANDARD.decode(text).map_err(|_| format!("its {field} is not Base64"));
    Ok(Some(match line {
        Line::RidgetreeExport { version, .. } if version > VERSION => {
            return Err(format!("the export has version {version}, which needs a newer ridgetree"));
        }
        Line::RidgetreeExport { mut settings, .. } => {
            settings.retain(|key, _| travels(key));
            for (name, parameters) in
                settings.iter().filter_map(|(key, it)| Some((key.strip_prefix(SETTING_PREFIX)?, it)))
            {
                indexes::scheme(name, parameters).map_err(said)?;
            }
            Item::Settings(settings)
        }
        Line::Print { subject, finger, enrolled_at, source, template, image } => {
            let mut print = Print::from_template(Template::from_bytes(&bytes("template", template)?).map_err(said)?)
                .map_err(said)?;
            print.finger = Finger::from_code(finger).ok_or("its finger is not from 0 to 10")?;
            print.enrolled_at = enrolled_at
                .map(|time| i64::try_from(time).and(Ok(time)))
                .transpose()
                .map_err(|_| "its time is out of range")?;
            print.image = image.map(|image| bytes("image", image)).transpose()?;
            if let Some(source) = source {
                print.source = bytes("source", source)?.try_into().map_err(|_| "its source is not 16 bytes")?;
            }
            Item::Print(Name::new(&subject).map_err(said)?, print)
        }
        Line::NotDuplicate { keys } => {
            let [a, b] = keys.map(|key| key.parse::<i64>().ok().and_then(|key| u64::try_from(key).ok()));
            Item::NotDuplicate(a.zip(b).ok_or("its keys are not numbers of 63 bits")?.into())
        }
        Line::End { .. } => return Ok(None),
    }))
}
