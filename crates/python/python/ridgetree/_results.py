"""Results, with the fields of the command line's JSON. One that holds a decision is true only if that is a yes."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["match", "no_match", "inconclusive"]


@dataclass(frozen=True)
class _Decision:
    outcome: Outcome
    threshold: float
    """The score that a match needs."""
    quality: int
    """That of the query's best print, from 0 to 100."""

    def __bool__(self) -> bool:
        return self.outcome == "match"


@dataclass(frozen=True)
class _Answer(_Decision):
    extract_ms: float
    search_ms: float
    reason: str | None
    """What to do about an inconclusive print."""


@dataclass(frozen=True)
class Comparison(_Decision):
    """Whether two sets of prints are of one person."""

    score: float


@dataclass(frozen=True)
class Verification(_Answer):
    """Whether a query is of one enrolled subject."""

    score: float


@dataclass(frozen=True)
class Candidate:
    """A subject that a search found, who need not be a match."""

    subject: str
    score: float
    votes: int | None = None


@dataclass(frozen=True)
class Identification(_Answer):
    """Whose a query is."""

    match: str | None
    """The subject, if the outcome is a match."""
    candidates: list[Candidate]
    """The best subjects, best first, whether or not they reach the threshold."""
    share_read: float | None = None


@dataclass(frozen=True)
class Failure:
    """Stands in a batch's results for an item that raised. It is false, and matches no one."""

    error: Exception
    outcome: Literal["error"] = "error"
    match: None = None

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True)
class Enrolment:
    """What became of a print. It is true if the gallery has it."""

    outcome: Literal["enrolled", "already_enrolled", "low_quality", "duplicate", "error"]
    print: int | None = None
    finger: str | None = None
    quality: int | None = None
    reason: str | None = None
    error: str | None = None

    def __bool__(self) -> bool:
        return self.print is not None


@dataclass(frozen=True)
class Subject:
    """An enrolled person."""

    subject: str
    prints: int
    fingers: list[str]
    enrolled_at: str


@dataclass(frozen=True)
class EnrolledPrint:
    """One of a subject's prints."""

    subject: str
    print: int
    finger: str | None
    enrolled_at: str


@dataclass(frozen=True)
class Removed:
    """What a removal did."""

    prints: int
    wiped: bool
    """Whether no file holds them any more. If a long read was in the way, the next change finishes the work."""


@dataclass(frozen=True)
class DuplicatePair:
    """Two subjects who share a finger. Pairs that a chain of pairs joins have the same group."""

    group: int
    subject: str
    other: str
    score: float
    band: Literal["certain", "review"]


@dataclass(frozen=True)
class Duplicates:
    """What a search for duplicates found. It is true if there are any."""

    pairs: list[DuplicatePair]
    certain_threshold: float
    review_threshold: float
    searched: int

    def __bool__(self) -> bool:
        return bool(self.pairs)
