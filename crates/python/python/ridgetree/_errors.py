"""What can go wrong."""

from collections.abc import Sequence

from ._results import Enrolment


class Error(Exception):
    """The base of all of ridgetree's errors."""


class UnreadableError(Error, ValueError):
    """A file or an array holds no usable print."""


class InvalidError(Error, ValueError):
    """A name, an option or a query is not allowed."""


class NotFoundError(Error, LookupError):
    """There is no such gallery, subject or print."""


class ConflictError(Error):
    """What the gallery holds rules the change out."""


class ReadOnlyError(Error):
    """The gallery cannot be changed."""


class UnavailableError(Error):
    """The gallery did not answer. The same call may succeed later."""


class StorageError(Error, OSError):
    """The gallery's files could not be read or written, or are damaged or of a newer version."""


class RefusedError(Error):
    """A print was not enrolled. `prints` says what became of each that was given."""

    def __init__(self, message: str, prints: Sequence[Enrolment] = ()) -> None:
        super().__init__(message)
        self.prints = list(prints)


class DuplicateError(RefusedError):
    """Another subject has the finger."""


class LowQualityError(RefusedError):
    """The print is too poor."""


class ReadWarning(UserWarning):
    """An impression was passed over, or a resolution looks wrong."""
