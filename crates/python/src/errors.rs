//! The library's errors as Python's exceptions.

use pyo3::{PyErr, exceptions::PyOSError, import_exception};
use ridgetree::{Error, ErrorKind, FormatError};

import_exception!(ridgetree._errors, ConflictError);
import_exception!(ridgetree._errors, InvalidError);
import_exception!(ridgetree._errors, NotFoundError);
import_exception!(ridgetree._errors, ReadOnlyError);
import_exception!(ridgetree._errors, StorageError);
import_exception!(ridgetree._errors, UnavailableError);
import_exception!(ridgetree._errors, UnreadableError);

pub fn invalid(cause: impl ToString) -> PyErr {
    InvalidError::new_err(cause.to_string())
}

pub fn raised(error: Error) -> PyErr {
    // A print's file that cannot be opened raises what `open` would.
    if let Error::File { path, cause } = &error
        && let Error::Format(FormatError::Io(cause)) = &**cause
    {
        return PyOSError::new_err((cause.raw_os_error(), cause.to_string(), path.clone().into_os_string()));
    }
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Unreadable => UnreadableError::new_err(message),
        ErrorKind::Invalid => InvalidError::new_err(message),
        ErrorKind::NotFound => NotFoundError::new_err(message),
        ErrorKind::Conflict => ConflictError::new_err(message),
        ErrorKind::ReadOnly => ReadOnlyError::new_err(message),
        ErrorKind::Unavailable => UnavailableError::new_err(message),
        _ => StorageError::new_err(message),
    }
}
