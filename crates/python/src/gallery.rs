//! An open gallery.

use std::{
    path::PathBuf,
    process,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use pyo3::prelude::*;
use ridgetree::{
    DEFAULT_FMR, DedupOptions, EnrollOptions, Enroller, Extractor, Method, SearchOptions, Subject, report::Reading,
};

use crate::{
    batch,
    errors::{invalid, raised},
    forks, json,
    prints::{Noted, Reader, Source, Stated, into_objects},
};

/// Subjects that a listing fetches at once.
const PAGE_SUBJECTS: usize = 1024;

#[pyclass(frozen, module = "ridgetree._native")]
pub struct Gallery {
    /// Calls that are under way hold it open past `close`.
    open: Mutex<Option<Arc<ridgetree::Gallery>>>,
    process: u32,
}

impl Gallery {
    fn shared(&self) -> PyResult<Arc<ridgetree::Gallery>> {
        if self.is_inherited() {
            return Err(forks::refusal());
        }
        self.open.lock().unwrap_or_else(PoisonError::into_inner).clone().ok_or_else(|| invalid("the gallery is closed"))
    }

    /// The store's connections must be neither used nor closed by a forked child.
    fn is_inherited(&self) -> bool {
        process::id() != self.process
    }

    fn with<T: Send>(
        &self,
        py: Python,
        call: impl FnOnce(&ridgetree::Gallery) -> ridgetree::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| call(&*self.shared()?).map_err(raised))
    }
}

impl Drop for Gallery {
    fn drop(&mut self) {
        if self.is_inherited() {
            std::mem::forget(std::mem::take(&mut self.open));
        }
    }
}

#[pymethods]
impl Gallery {
    #[new]
    fn new(py: Python, path: PathBuf, create: bool) -> PyResult<Self> {
        forks::refuse_inherited(py, &path)?;
        let open = || if create { ridgetree_cluster::open_or_create(&path) } else { ridgetree_cluster::open(&path) };
        let gallery = Arc::new(py.detach(open).map_err(raised)?);
        forks::remember(py, &path, &gallery);
        Ok(Self { open: Mutex::new(Some(gallery)), process: process::id() })
    }

    fn close(&self, py: Python) {
        if !self.is_inherited() {
            py.detach(|| drop(self.open.lock().unwrap_or_else(PoisonError::into_inner).take()));
        }
    }

    /// With `strict`, a print's error is raised and not reported.
    fn enroll(
        &self,
        items: &Bound<PyAny>,
        options: (Option<u8>, bool, Option<f64>),
        stated: Stated,
        strict: bool,
    ) -> PyResult<Vec<Py<PyAny>>> {
        let (min_quality, unique, fpir) = options;
        let (py, gallery) = (items.py(), self.shared()?);
        let reader = Reader::new(self.with(py, ridgetree::Gallery::extractor)?, stated)?;
        let mut enroller = gallery.enroller(EnrollOptions::stated(min_quality, unique, fpir).map_err(raised)?);
        let results = batch::in_chunks(items, |chunk: &[(String, Vec<Source>)]| {
            let readings = batch::map(chunk, |(_, sources)| reader.read(sources))?;
            let searches = if unique { readings.iter().flatten().map(|reading| reading.prints.len()).sum() } else { 0 };
            let subjects = chunk.iter().map(|(subject, _)| subject.as_str());
            batch::on_all_cores(searches > 1, || commit(&mut enroller, subjects.zip(readings).collect(), strict))?
        });
        // The prints are stored whatever becomes of the index's upkeep, which the next call takes up.
        py.detach(|| drop(enroller));
        into_objects(py, results?)
    }

    fn identify(
        &self,
        items: &Bound<PyAny>,
        options: (Option<usize>, Option<f64>, Option<f32>, String, bool),
        stated: Stated,
    ) -> PyResult<Vec<Py<PyAny>>> {
        let (top, fpir, effort, method, published) = options;
        let options = SearchOptions::stated(top, fpir, effort, Method::named(&method, published).map_err(raised)?);
        let reader = Reader::new(self.with(items.py(), |gallery| gallery.probe_extractor(&options))?, stated)?;
        let gallery = self.shared()?;
        let identify = |sources: &Vec<Source>| {
            let reading = reader.read(sources)?;
            let search = || reading.answer(|prints| gallery.identify(prints, &options));
            let answer = batch::on_all_cores(options.method == Method::Exhaustive, search)?.map_err(raised)?;
            Ok((json(&answer), reading.notes))
        };
        into_objects(items.py(), batch::in_chunks(items, |chunk| batch::map(chunk, identify))?)
    }

    fn verify(
        &self,
        py: Python,
        subject: &str,
        sources: Vec<Source>,
        fmr: Option<f64>,
        stated: Stated,
    ) -> Noted<String> {
        let reader = Reader::new(Extractor::default(), stated)?;
        py.detach(|| {
            let (gallery, reading) = (self.shared()?, reader.read(&sources)?);
            let answer = reading.answer(|prints| gallery.verify(subject, prints, fmr.unwrap_or(DEFAULT_FMR)));
            Ok((json(&answer.map_err(raised)?), reading.notes))
        })
    }

    /// It runs on other threads, since only the calling one can see a Ctrl-C.
    fn dedup(
        &self,
        py: Python,
        against: Option<PyRef<Self>>,
        options: (Option<f64>, Option<f64>, Option<f32>, bool, bool),
        progress: Py<PyAny>,
    ) -> PyResult<String> {
        let (gallery, against) = (self.shared()?, against.map(|other| other.shared()).transpose()?);
        let (fpir, review, effort, only_new, restart) = options;
        let usual = DedupOptions::default();
        let options = DedupOptions {
            certain_fpir: fpir.unwrap_or(usual.certain_fpir),
            review_fpir: review.unwrap_or(usual.review_fpir),
            effort: effort.unwrap_or(usual.effort),
            only_new,
            restart,
            ..Default::default()
        };
        let (tell, steps) = mpsc::sync_channel(0);
        let run =
            move || gallery.dedup_while(against.as_deref(), &options, |done, total| tell.send((done, total)).is_ok());
        py.detach(|| {
            let running = thread::Builder::new().spawn(|| batch::on_all_cores(true, run))?;
            let report =
                |step| Python::attach(|py| py.check_signals().and_then(|()| progress.call1(py, step).map(drop)));
            let followed = steps.into_iter().try_for_each(report);
            let found = running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            followed.and(found)?.map(|found| json(&found)).map_err(raised)
        })
    }

    fn not_duplicate(&self, py: Python, subject: &str, other: &str, against: Option<PyRef<Self>>) -> PyResult<()> {
        let against = against.map(|other| other.shared()).transpose()?;
        self.with(py, |gallery| gallery.not_duplicate(subject, other, against.as_deref()))
    }

    fn page(&self, py: Python, after: u64) -> PyResult<(String, Option<u64>)> {
        let page = self.with(py, |gallery| gallery.page(after, PAGE_SUBJECTS))?;
        Ok((json(&page.subjects.iter().map(Subject::summary).collect::<Vec<_>>()), page.next))
    }

    fn prints(&self, py: Python, subject: &str) -> PyResult<String> {
        self.with(py, |gallery| Ok(json(&gallery.subject(subject)?.print_summaries().collect::<Vec<_>>())))
    }

    fn info(&self, py: Python) -> PyResult<String> {
        self.with(py, |gallery| Ok(json(&gallery.info()?)))
    }

    fn remove(&self, py: Python, subject: &str) -> PyResult<String> {
        self.with(py, |gallery| Ok(json(&gallery.remove(subject)?)))
    }

    fn remove_print(&self, py: Python, print: u64) -> PyResult<String> {
        self.with(py, |gallery| Ok(json(&gallery.remove_print(print)?)))
    }

    fn purge(&self, py: Python) -> PyResult<()> {
        self.with(py, ridgetree::Gallery::purge)
    }

    fn rename(&self, py: Python, old: &str, new: &str) -> PyResult<()> {
        self.with(py, |gallery| gallery.rename(old, new))
    }

    fn merge(&self, py: Python, subject: &str, into: &str) -> PyResult<()> {
        self.with(py, |gallery| gallery.merge(subject, into))
    }
}

fn commit(
    enroller: &mut Enroller,
    items: Vec<(&str, PyResult<Reading>)>,
    strict: bool,
) -> PyResult<Vec<Noted<String>>> {
    let readable = items.iter().filter_map(|(subject, reading)| Some((*subject, reading.as_ref().ok()?)));
    let prints = readable.flat_map(|(subject, reading)| reading.prints.iter().map(move |print| (subject, print)));
    let mut outcomes = enroller.enroll(prints).map_err(raised)?;
    if strict && let Some(error) = outcomes.extract_if(.., |outcome| outcome.is_err()).find_map(Result::err) {
        return Err(raised(error));
    }
    let mut outcomes = outcomes.into_iter();
    let mut report = |reading: Reading| (json(&reading.enrolments(&mut outcomes)), reading.warnings());
    Ok(items.into_iter().map(|(_, reading)| reading.map(&mut report)).collect())
}
