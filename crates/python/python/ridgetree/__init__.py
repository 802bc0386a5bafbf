"""Fingerprint identification: given a print, say who it belongs to.

A score is -10 log10 of the chance that a stranger scores that high: 40 is 1 in 10,000. Every call releases the
interpreter's lock, and a `Gallery` may be shared by threads.
"""

from ._errors import (
    ConflictError,
    DuplicateError,
    Error,
    InvalidError,
    LowQualityError,
    NotFoundError,
    ReadOnlyError,
    ReadWarning,
    RefusedError,
    StorageError,
    UnavailableError,
    UnreadableError,
)
from ._gallery import Gallery
from ._native import VERSION, Print
from ._prints import Prints, Source, compare, extract, extract_many
from ._results import (
    Candidate,
    Comparison,
    DuplicatePair,
    Duplicates,
    EnrolledPrint,
    Enrolment,
    Failure,
    Identification,
    Removed,
    Subject,
    Verification,
)

__version__ = VERSION

__all__ = [
    "Candidate",
    "Comparison",
    "ConflictError",
    "DuplicateError",
    "DuplicatePair",
    "Duplicates",
    "EnrolledPrint",
    "Enrolment",
    "Error",
    "Failure",
    "Gallery",
    "Identification",
    "InvalidError",
    "LowQualityError",
    "NotFoundError",
    "Print",
    "Prints",
    "ReadOnlyError",
    "ReadWarning",
    "RefusedError",
    "Removed",
    "Source",
    "StorageError",
    "Subject",
    "UnavailableError",
    "UnreadableError",
    "Verification",
    "compare",
    "extract",
    "extract_many",
]
