//! Many items on all cores.

use pyo3::prelude::*;
use rayon::{ThreadPoolBuilder, prelude::*};

/// Items between two looks for Ctrl-C, and in one commit: about a second's work, and little memory.
const CHUNK: usize = 256;

/// Takes a Python iterable a chunk at a time, and gives each to `work` without the interpreter's lock.
pub fn in_chunks<'py, T: FromPyObjectOwned<'py> + Sync, R: Send>(
    items: &Bound<'py, PyAny>,
    mut work: impl FnMut(&[T]) -> PyResult<Vec<R>> + Send,
) -> PyResult<Vec<R>> {
    let (py, mut items, mut results) = (items.py(), items.try_iter()?, Vec::new());
    loop {
        let chunk = items.by_ref().take(CHUNK).map(|item| item?.extract().map_err(Into::into));
        let chunk: Vec<T> = chunk.collect::<PyResult<_>>()?;
        if chunk.is_empty() {
            return Ok(results);
        }
        results.extend(py.detach(|| work(&chunk))?);
        py.check_signals()?;
    }
}

/// One item is done on the calling thread.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Send + Sync) -> PyResult<Vec<R>> {
    match items {
        [item] => Ok(vec![work(item)]),
        _ => on_all_cores(true, || items.par_iter().map(work).collect()),
    }
}

/// The threads last only for the call. Those of a shared pool would be missing after a `fork`, and the child would hang.
pub fn on_all_cores<R: Send>(wanted: bool, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    if !wanted || rayon::current_thread_index().is_some() {
        return Ok(work());
    }
    Ok(ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?.install(work))
}
