use std::{
    io::{self, BufWriter, ErrorKind, Write},
    path::Path,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use ridgetree_store::{Snapshot, draft_of};

use super::{Line, Transferred, VERSION, travels};
use crate::{
    Error, Gallery, Result,
    dedup::DISMISSED_LIST,
    error::{At, damaged_store},
    gallery::sync_folder,
    query::template_of,
};

const PAGE_SUBJECTS: usize = 1024;

impl Gallery {
    /// Writes the gallery as it is now to a new file of JSON lines, which only its owner can read.
    /// `progress` is told how many prints are done, and of how many.
    pub fn export(&self, path: impl AsRef<Path>, mut progress: impl FnMut(u64, u64)) -> Result<Transferred> {
        let path = path.as_ref();
        if path.exists() {
            return Err(Error::Exists(path.to_owned()));
        }
        let folder = std::path::absolute(path).at(path)?.with_file_name("");
        let draft = draft_of(path).at(path)?;
        let (mut out, mut hasher, mut text) = (BufWriter::new(draft.as_file()), blake3::Hasher::new(), Vec::new());
        let snapshot = self.store.scan()?;
        let (total, mut prints) = (snapshot.state().prints, 0);
        each_line(&*snapshot, |mut line| {
            match &mut line {
                Line::Print { .. } => {
                    prints += 1;
                    progress(prints, total);
                }
                Line::End { blake3, .. } => *blake3 = Some(hasher.finalize().to_string()),
                _ => {}
            }
            text.clear();
            serde_json::to_writer(&mut text, &line).map_err(io::Error::from).at(path)?;
            text.push(b'\n');
            hasher.update(&text);
            out.write_all(&text).at(path)
        })?;
        out.into_inner().map_err(io::Error::from).and_then(|file| file.sync_all()).at(path)?;
        match draft.persist_noclobber(path) {
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::Exists(path.to_owned()));
            }
            named => named.map_err(io::Error::from).at(path)?,
        };
        sync_folder(&folder)?;
        Ok(Transferred { prints, already_enrolled: 0 })
    }
}

/// The lines that stand for a store.
pub(super) fn each_line(snapshot: &dyn Snapshot, mut put: impl FnMut(Line) -> Result<()>) -> Result<()> {
    let settings = snapshot.settings("")?.into_iter().filter(|(key, _)| travels(key)).collect();
    put(Line::RidgetreeExport { version: VERSION, settings })?;
    let (mut after, mut prints) = (0, 0);
    while let page @ [.., last] = &snapshot.subject_ids(after, PAGE_SUBJECTS)?[..] {
        for &subject in page {
            let name = snapshot.name(subject)?;
            for print in snapshot.prints_of(subject)? {
                put(Line::Print {
                    subject: name.to_string(),
                    finger: print.finger.code(),
                    enrolled_at: Some(print.enrolled_at),
                    source: Some(BASE64_STANDARD.encode(print.source)),
                    template: BASE64_STANDARD.encode(template_of(snapshot, &print)?.to_bytes()),
                    image: snapshot.image(print.id)?.map(|png| BASE64_STANDARD.encode(png)),
                })?;
                prints += 1;
            }
        }
        after = *last;
    }
    if prints != snapshot.state().prints {
        return Err(damaged_store("some subjects are missing"));
    }
    for keys in snapshot.pairs(DISMISSED_LIST)? {
        put(Line::NotDuplicate { keys: keys.map(|key| key.to_string()) })?;
    }
    put(Line::End { prints, blake3: None })
}
