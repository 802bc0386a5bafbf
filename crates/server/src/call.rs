//! A request that the gate has let through.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Instant,
};

use ridgetree::{Extractor, Gallery, Image, ReadOptions, SearchOptions, Token, report::Reading};
use tokio::task;
use unicode_normalization::UnicodeNormalization;

use crate::{
    app::App,
    audit::Entry,
    form::{File, Form},
    problem::{Problem, Result},
};

/// One more than a subject's name can have, so that a longer one is not cut down to another's.
const AUDITED_CHARS: usize = 256;

/// The images that one request keeps to draw on. Prints beyond them are drawn from their templates.
const KEPT_PIXELS: usize = 64 << 20;

/// Who made a request, and what the audit log is to say of it.
pub struct Caller {
    pub token: Token,
    entry: Mutex<Entry>,
}

impl Caller {
    pub fn new(token: Token, entry: Entry) -> Self {
        Self { token, entry: Mutex::new(entry) }
    }

    pub fn entry(&self) -> MutexGuard<'_, Entry> {
        self.entry.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Call {
    pub app: Arc<App>,
    pub caller: Arc<Caller>,
    pub form: Form,
    /// Dead once the client has hung up.
    pub still_waiting: Weak<()>,
}

impl Call {
    /// Reads prints or the gallery, unless the client has given up by the time that its turn comes.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Gallery) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let call = self.clone();
        let work = move || match call.still_waiting.upgrade() {
            Some(_) => work(&call, &call.app.gallery),
            None => Err(Problem::too_slow("the client hung up")),
        };
        self.app.work.run(work).await
    }

    /// Changes these subjects.
    pub async fn change<T: Send + 'static>(
        &self,
        subjects: &[&str],
        change: impl FnOnce(&Gallery) -> ridgetree::Result<T> + Send + 'static,
    ) -> Result<T> {
        subjects.iter().for_each(|subject| self.concerns(subject));
        self.announce().await?;
        let gallery = self.app.gallery.clone();
        self.app.changes.run(move || Ok(change(&gallery)?)).await
    }

    /// Audits a change before it is made, so that no crash, power cut or full disk can leave one unrecorded.
    pub async fn announce(&self) -> Result<()> {
        let (app, caller) = (self.app.clone(), self.caller.clone());
        task::spawn_blocking(move || app.audit.announce(&caller.entry())).await.map_err(Problem::internal)?
    }

    /// Names a subject in the audit log, as the gallery spells them.
    pub fn concerns(&self, subject: &str) {
        let (name, mut entry) = (subject.nfc().take(AUDITED_CHARS).collect(), self.caller.entry());
        if !entry.subjects.contains(&name) {
            entry.subjects.push(name);
        }
    }

    /// Gives the audit log the outcome.
    pub fn ended_in(&self, outcome: &'static str) {
        self.caller.entry().outcome = Some(outcome);
    }

    /// The prints of all the files, which are one person's.
    pub fn read(&self, extractor: &Extractor) -> Result<Reading> {
        self.read_files(self.form.files()?, extractor, drop)
    }

    /// As [`Call::read`], with each print's image.
    pub fn read_with_images(&self) -> Result<(Reading, Vec<Option<Image>>)> {
        let (mut images, mut pixels) = (Vec::new(), 0);
        let reading = self.read_files(self.form.files()?, &Extractor::default(), |image| {
            pixels += image.as_ref().map_or(0, |image| image.pixels().len());
            images.push(image.filter(|_| pixels <= KEPT_PIXELS));
        })?;
        Ok((reading, images))
    }

    /// One bad file fails the request, since an answer from the others could be taken for one from all.
    pub fn read_files(
        &self,
        files: &[File],
        extractor: &Extractor,
        mut keep: impl FnMut(Option<Image>),
    ) -> Result<Reading> {
        let (stated, start, mut whole) = (self.form.read_options()?, Instant::now(), Reading::default());
        for file in files {
            if start.elapsed() > self.app.config.limits.timeout {
                return Err(Problem::too_slow("the files take too long to read: send fewer at once"));
            }
            let options = ReadOptions { position: file.position()?.or(stated.position.clone()), ..stated };
            let read = Reading::new(extractor, &file.bytes, &options);
            let (mut reading, images) = read.map_err(|error| Problem::from(error).in_file(&file.name))?;
            reading.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", file.name));
            images.into_iter().for_each(&mut keep);
            whole.append(reading);
            if whole.prints.len() > SearchOptions::MAX_PROBES {
                return Err(ridgetree::Error::QuerySize(whole.prints.len()).into());
            }
        }
        Ok(whole)
    }
}
