"""From files, bytes and arrays to prints."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import InvalidError, ReadWarning
from ._native import Print
from ._results import Comparison, Failure

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | npt.NDArray[Any] | Print
"""A file's path or its bytes, in any known format; an array of pixels; or a print that was extracted before."""

Prints: TypeAlias = Source | Sequence[Source]
"""One person's prints."""

T = TypeVar("T")


def extract(
    prints: Prints, *, dpi: float | None = None, finger: str | int | None = None, raw: tuple[int, int] | None = None
) -> list[Print]:
    """The prints in a file or an array. There is at least one: a slap or a card has several.

    `dpi` is the resolution, in place of the file's own; where neither is given it is 500. `finger` is a position such as
    "right-index". `raw` is the width and height of a headerless image of one byte a pixel.
    """
    return taken(_native.extract([sources(prints)], stated(dpi, finger, raw))[0])


def extract_many(
    items: Iterable[Prints],
    *,
    dpi: float | None = None,
    finger: str | int | None = None,
    raw: tuple[int, int] | None = None,
) -> list[list[Print] | Failure]:
    """As `extract` for each item, on all cores. An item that fails has a `Failure` in its place."""
    results = _native.extract(each(items), stated(dpi, finger, raw))
    return [Failure(result) if isinstance(result, Exception) else taken(result) for result in results]


def compare(
    a: Prints,
    b: Prints,
    *,
    fmr: float | None = None,
    dpi: float | None = None,
    finger: str | int | None = None,
    raw: tuple[int, int] | None = None,
) -> Comparison:
    """Whether two sets of prints are of one person, such that strangers match at the rate `fmr` (default 0.0001)."""
    return Comparison(**json.loads(taken(_native.compare(sources(a), sources(b), fmr, stated(dpi, finger, raw)))))


def stated(
    dpi: float | None, finger: str | int | None, raw: tuple[int, int] | None
) -> tuple[float | None, str | None, tuple[int, int] | None]:
    return dpi, None if finger is None else str(finger), raw


def taken(result: tuple[T, list[str]] | Exception) -> T:
    """Raises an item's exception, or warns of its notes."""
    if isinstance(result, Exception):
        raise result
    for note in result[1]:
        warnings.warn(note, ReadWarning, stacklevel=3)
    return result[0]


def each(items: Iterable[Prints]) -> Iterator[list[Print | bytes | str]]:
    if isinstance(items, (str, bytes)):
        raise TypeError("a batch is a list of items, not one path or file")
    return map(sources, items)


def sources(prints: Prints) -> list[Print | bytes | str]:
    if isinstance(prints, Sequence) and not isinstance(prints, (str, bytes, bytearray, memoryview)):
        return [_plain(source) for source in prints]
    return [_plain(prints)]


def _plain(source: object) -> Print | bytes | str:
    if isinstance(source, (Print, bytes, str)):
        return source
    if isinstance(source, os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, (bytearray, memoryview)):
        return bytes(source)
    if isinstance(source, np.ndarray):
        return _netpbm(source)
    raise TypeError(f"a print is a path, bytes, a numpy array or a Print, not {type(source).__name__}")


def _netpbm(pixels: npt.NDArray[Any]) -> bytes:
    """The array as a picture's file, so that it is read exactly as that file would be."""
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise InvalidError(f"an image's shape is (rows, columns) or (rows, columns, 1, 3 or 4), not {pixels.shape}")
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise InvalidError(f"an image's pixels are uint8 or uint16, not {pixels.dtype}: scale and convert them")
    kind = {1: "GRAYSCALE", 3: "RGB", 4: "RGB_ALPHA"}[channels]
    size = f"WIDTH {pixels.shape[1]}\nHEIGHT {pixels.shape[0]}\nDEPTH {channels}"
    header = f"P7\n{size}\nMAXVAL {256**pixels.itemsize - 1}\nTUPLTYPE {kind}\nENDHDR\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">"), copy=False).tobytes()
