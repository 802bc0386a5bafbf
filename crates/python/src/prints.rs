//! From what the caller has to prints.

use std::path::PathBuf;

use pyo3::{IntoPyObjectExt, prelude::*, pybacked::PyBackedBytes};
use ridgetree::{
    DEFAULT_FMR, Error, Extractor, ReadOptions, TemplateFormat,
    report::{Reading, finger_name},
};

use crate::{
    batch,
    errors::{invalid, raised},
    json,
};

/// One impression of one finger, ready to enrol or to search for.
#[pyclass(frozen, module = "ridgetree")]
pub struct Print(Reading);

#[pymethods]
impl Print {
    /// How much evidence it holds, from 0 to 100.
    #[getter]
    fn quality(&self) -> u8 {
        self.print().quality()
    }

    /// Its position, if that is known.
    #[getter]
    fn finger(&self) -> Option<String> {
        finger_name(self.print().finger())
    }

    /// How many minutiae it has.
    #[getter]
    fn minutiae(&self) -> usize {
        self.print().template().minutiae().len()
    }

    /// What to do about a poor one.
    #[getter]
    fn reason(&self) -> Option<String> {
        self.0.findings().next()?.reason
    }

    /// Its template: native, iso2005, iso2011, ansi378 or xyt.
    #[pyo3(signature = (format = "native"))]
    fn to_bytes(&self, format: &str) -> PyResult<Vec<u8>> {
        let known = TemplateFormat::ALL.into_iter().find(|known| known.name() == format);
        let unknown =
            || invalid(format!("format must be one of {}", TemplateFormat::ALL.map(TemplateFormat::name).join(", ")));
        Ok(known.ok_or_else(unknown)?.encode(self.print().template(), self.print().finger()))
    }

    fn __repr__(&self) -> String {
        format!("<Print of {} finger, quality {}>", self.print().finger(), self.quality())
    }
}

impl Print {
    fn print(&self) -> &ridgetree::Print {
        &self.0.prints[0]
    }
}

#[derive(FromPyObject)]
pub enum Source {
    Print(Py<Print>),
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

/// `dpi`, `finger` and `raw`.
pub type Stated = (Option<f32>, Option<String>, Option<[usize; 2]>);

pub struct Reader {
    extractor: Extractor,
    options: ReadOptions,
}

/// One item's result with the notes on its files, or why it has none.
pub type Noted<T> = PyResult<(T, Vec<String>)>;

/// A failed item stands in a batch's results as its exception.
pub fn into_objects<'py, T: IntoPyObject<'py>>(py: Python<'py>, results: Vec<Noted<T>>) -> PyResult<Vec<Py<PyAny>>> {
    let object = |result: Noted<T>| result.map_or_else(|error| error.into_py_any(py), |noted| noted.into_py_any(py));
    results.into_iter().map(object).collect()
}

impl Reader {
    pub fn new(extractor: Extractor, (dpi, finger, raw): Stated) -> PyResult<Self> {
        let position = finger.map(|text| text.parse()).transpose().map_err(invalid)?;
        Ok(Self { extractor, options: ReadOptions { dpi, raw, position, ..Default::default() } })
    }

    /// One person's prints.
    pub fn read(&self, sources: &[Source]) -> PyResult<Reading> {
        if sources.is_empty() {
            return Err(invalid("no print was given"));
        }
        let mut whole = Reading::default();
        for source in sources {
            whole.append(self.read_one(source).map_err(raised)?);
        }
        Ok(whole)
    }

    fn read_one(&self, source: &Source) -> ridgetree::Result<Reading> {
        let decode = |bytes: &[u8]| Ok(Reading::new(&self.extractor, bytes, &self.options)?.0);
        match source {
            Source::Bytes(bytes) => decode(bytes),
            Source::Path(path) => {
                let read = ridgetree_formats::read_file(path).map_err(Error::from).and_then(|bytes| decode(&bytes));
                let mut reading = read.map_err(|cause| Error::File { path: path.clone(), cause: Box::new(cause) })?;
                reading.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", path.display()));
                Ok(reading)
            }
            Source::Print(print) => {
                let mut reading = print.get().0.clone();
                if let Some(position) = &self.options.position {
                    reading.prints[0] = print.get().print().clone().with_finger(position.finger());
                }
                Ok(reading)
            }
        }
    }
}

#[pyfunction]
pub fn extract(items: &Bound<PyAny>, stated: Stated) -> PyResult<Vec<Py<PyAny>>> {
    let reader = Reader::new(Extractor::default(), stated)?;
    let prints = |sources: &Vec<Source>| {
        let reading = reader.read(sources)?;
        Ok(((0..reading.prints.len()).map(|print| Print(reading.only(print))).collect::<Vec<_>>(), reading.warnings()))
    };
    into_objects(items.py(), batch::in_chunks(items, |chunk| batch::map(chunk, prints))?)
}

#[pyfunction]
pub fn compare(py: Python, a: Vec<Source>, b: Vec<Source>, fmr: Option<f64>, stated: Stated) -> Noted<String> {
    let reader = Reader::new(Extractor::default(), stated)?;
    py.detach(|| {
        let (a, b) = (reader.read(&a)?, reader.read(&b)?);
        let answer = ridgetree::verify(&a.prints, &b.prints, fmr.unwrap_or(DEFAULT_FMR)).map_err(raised)?;
        Ok((json(&answer), [a.warnings(), b.warnings()].concat()))
    })
}
