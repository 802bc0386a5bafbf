"""Enrolling and searching."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, final

from . import _native
from ._errors import DuplicateError, LowQualityError, NotFoundError
from ._prints import Prints, each, sources, stated, taken
from ._results import (
    Candidate,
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

Method = Literal["auto", "exhaustive", "paths", "sift"]


@final
class Gallery:
    """Enrolled prints in a folder or at a `postgres://` URL, which threads and other processes may share.

    `dpi`, `finger` and `raw` are everywhere as for `extract`.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        """Opens a gallery. Only with `create` is a missing one made, so that a mistyped path is never an empty one."""
        self._native = _native.Gallery(os.fspath(path), create)

    def close(self) -> None:
        """Closes its files. Nothing is lost without this."""
        self._native.close()

    def __enter__(self) -> Gallery:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The number of subjects."""
        return int(self.info()["subjects"])

    def __contains__(self, subject: str) -> bool:
        """Whether a subject is enrolled."""
        try:
            return bool(self.prints(subject))
        except NotFoundError:
            return False

    def enroll(
        self,
        subject: str,
        prints: Prints,
        *,
        unique: bool = False,
        fpir: float | None = None,
        min_quality: int | None = None,
        dpi: float | None = None,
        finger: str | int | None = None,
        raw: tuple[int, int] | None = None,
    ) -> list[Enrolment]:
        """Adds one person's prints, durably. Adding them again changes nothing.

        A print under `min_quality` (default 10, or 25 with `unique`) raises `LowQualityError`. With `unique`, a finger
        that another subject has raises `DuplicateError`, by mistake for the share `fpir` of new ones (default 0.001).
        """
        items, options = [(subject, sources(prints))], (min_quality, unique, fpir)
        enrolments = _enrolments(taken(self._native.enroll(items, options, stated(dpi, finger, raw), True)[0]))
        if refused := [enrolment for enrolment in enrolments if not enrolment]:
            error = DuplicateError if any(one.outcome == "duplicate" for one in refused) else LowQualityError
            raise error("; ".join(str(one.reason) for one in refused), enrolments)
        return enrolments

    def enroll_many(
        self,
        items: Mapping[str, Prints] | Iterable[tuple[str, Prints]],
        *,
        unique: bool = False,
        fpir: float | None = None,
        min_quality: int | None = None,
        dpi: float | None = None,
        finger: str | int | None = None,
        raw: tuple[int, int] | None = None,
    ) -> list[list[Enrolment]]:
        """As `enroll` for each subject and their prints, on all cores. Refusals and bad files are reported, not raised."""
        pairs = items.items() if isinstance(items, Mapping) else items
        plain = ((subject, sources(prints)) for subject, prints in pairs)
        results = self._native.enroll(plain, (min_quality, unique, fpir), stated(dpi, finger, raw), False)
        return [
            [Enrolment("error", error=str(result))] if isinstance(result, Exception) else _enrolments(taken(result))
            for result in results
        ]

    def identify(
        self,
        prints: Prints,
        *,
        top: int | None = None,
        fpir: float | None = None,
        effort: float | None = None,
        method: Method = "auto",
        published: bool = False,
        dpi: float | None = None,
        finger: str | int | None = None,
        raw: tuple[int, int] | None = None,
    ) -> Identification:
        """Finds whose prints these are. They make one query, so they must be one person's.

        It lists `top` candidates (default 5). A stranger gets a match in the share `fpir` of searches (default 0.001).
        More `effort` than 1 takes longer and finds more of the poor prints.
        """
        options = top, fpir, effort, method, published
        return _identification(taken(self._native.identify([sources(prints)], options, stated(dpi, finger, raw))[0]))

    def identify_many(
        self,
        queries: Iterable[Prints],
        *,
        top: int | None = None,
        fpir: float | None = None,
        effort: float | None = None,
        method: Method = "auto",
        published: bool = False,
        dpi: float | None = None,
        finger: str | int | None = None,
        raw: tuple[int, int] | None = None,
    ) -> list[Identification | Failure]:
        """As `identify` for each query, on all cores. One that fails has a `Failure` in its place."""
        results = self._native.identify(each(queries), (top, fpir, effort, method, published), stated(dpi, finger, raw))
        return [
            Failure(result) if isinstance(result, Exception) else _identification(taken(result)) for result in results
        ]

    def verify(
        self,
        subject: str,
        prints: Prints,
        *,
        fmr: float | None = None,
        dpi: float | None = None,
        finger: str | int | None = None,
        raw: tuple[int, int] | None = None,
    ) -> Verification:
        """Whether the prints are an enrolled subject's, such that strangers match at the rate `fmr` (default 0.0001)."""
        answer = taken(self._native.verify(subject, sources(prints), fmr, stated(dpi, finger, raw)))
        return Verification(**json.loads(answer))

    def dedup(
        self,
        *,
        against: Gallery | None = None,
        fpir: float | None = None,
        review_fpir: float | None = None,
        effort: float | None = None,
        new: bool = False,
        restart: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> Duplicates:
        """Finds the subjects who share a finger, here or with `against`, on all cores. The options are the command's.

        `progress` is told how much is done, and of how much. After an interruption the next call goes on from there.
        """
        options = fpir, review_fpir, effort, new, restart
        found = json.loads(self._native.dedup(_native_of(against), options, progress or (lambda done, total: None)))
        return Duplicates(**found | {"pairs": [DuplicatePair(**pair) for pair in found["pairs"]]})

    def not_duplicate(self, subject: str, other: str, *, against: Gallery | None = None) -> None:
        """Remembers that two subjects are different people, so that `dedup` no longer reports them."""
        self._native.not_duplicate(subject, other, _native_of(against))

    def subjects(self) -> Iterator[Subject]:
        """Every subject, in order of enrolment."""
        after: int | None = 0
        while after is not None:
            page, after = self._native.page(after)
            yield from (Subject(**fields) for fields in json.loads(page))

    def prints(self, subject: str) -> list[EnrolledPrint]:
        """A subject's prints, oldest first."""
        return [EnrolledPrint(**fields) for fields in json.loads(self._native.prints(subject))]

    def info(self) -> dict[str, Any]:
        """Counts, sizes and versions, as `ridgetree info --json` gives them."""
        return dict(json.loads(self._native.info()))

    def remove(self, subject: str) -> Removed:
        """Removes a subject and all their prints for good."""
        return Removed(**json.loads(self._native.remove(subject)))

    def remove_print(self, print: int) -> Removed:
        """Removes one print by its id, and its subject if they have no other."""
        return Removed(**json.loads(self._native.remove_print(print)))

    def purge(self) -> None:
        """Rewrites the index without removed prints now, and not with the first change a day later."""
        self._native.purge()

    def rename(self, old: str, new: str) -> None:
        """Gives a subject a name that no other has."""
        self._native.rename(old, new)

    def merge(self, subject: str, into: str) -> None:
        """Gives all of a subject's prints to the subject `into`, and removes the first name."""
        self._native.merge(subject, into)


def _native_of(gallery: Gallery | None) -> _native.Gallery | None:
    return None if gallery is None else gallery._native


def _enrolments(text: str) -> list[Enrolment]:
    return [Enrolment(**fields) for fields in json.loads(text)]


def _identification(text: str) -> Identification:
    found = json.loads(text)
    return Identification(**found | {"candidates": [Candidate(**fields) for fields in found["candidates"]]})
