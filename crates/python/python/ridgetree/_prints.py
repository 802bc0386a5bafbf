"""From files, bytes and arrays to prints."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import InvalidError, ReadWarning
from ._native import Print
from ._results import Comparison, Failure


@runtime_checkable
class _PillowImage(Protocol):
    info: dict[Any, Any]

    def save(self, fp: BinaryIO, format: str, **params: object) -> None: ...


Source: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | npt.NDArray[Any] | _PillowImage | Print
)
"""A file in any known format, as a path, bytes or an open file; an array or a Pillow image; or an extracted print."""

Prints: TypeAlias = Source | Iterable[Source]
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
    if isinstance(items, (str, bytes, Mapping)):
        raise TypeError(f"a batch is a list of items, not a {type(items).__name__}")
    return map(sources, items)


def sources(prints: Prints) -> list[Print | bytes | str]:
    is_one = isinstance(prints, (str, bytes, bytearray, memoryview, np.ndarray, Mapping)) or hasattr(prints, "read")
    return [_plain(source) for source in prints] if isinstance(prints, Iterable) and not is_one else [_plain(prints)]


def _plain(source: object) -> Print | bytes | str:
    if isinstance(source, (Print, bytes, str)):
        return source
    if isinstance(source, os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, (bytearray, memoryview)):
        return bytes(source)
    if isinstance(source, np.ndarray):
        return _netpbm(source)
    # A text file's content must not be taken for a path.
    if hasattr(source, "read") and isinstance(content := source.read(), bytes):
        return content
    if isinstance(source, _PillowImage):
        # Unlike an array, a PNG file keeps the palette and the resolution.
        source.save(file := io.BytesIO(), "PNG", compress_level=0, dpi=source.info.get("dpi"))
        return file.getvalue()
    raise TypeError(
        f"a print is a path, bytes, a binary file, an array, an image or a Print, not {type(source).__name__}"
    )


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
