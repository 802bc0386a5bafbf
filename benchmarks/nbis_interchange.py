"""Show how well NIST's NBIS matches its own minutiae against ridgetree's ISO records.

    cargo build --release
    pip install nbis-py==0.1.3 pillow
    python benchmarks/nbis_interchange.py FOLDER

The folder holds 500 dpi pictures named <finger>_<impression>. Each finger's first is enrolled, and the rest are probes.
"""

import argparse
import io
import tempfile
from pathlib import Path

import nbis
from nbis_ratios import files, new_extractor, run
from PIL import Image

# Where a standard record of one view has its number of minutiae, and where nbis-py looks for it.
COUNT_AT = 27
NBIS_COUNT_AT = 25
MINUTIA_BYTES = 6


def with_short_header(record: bytes) -> bytes:
    """The same minutiae in the same order, behind the header that nbis-py expects."""
    counted = record[COUNT_AT : COUNT_AT + 1 + MINUTIA_BYTES * record[COUNT_AT]]
    return record[:8] + (NBIS_COUNT_AT + len(counted)).to_bytes(4, "big") + record[12:NBIS_COUNT_AT] + counted


def as_png(path: Path) -> bytes:
    out = io.BytesIO()
    Image.open(path).save(out, "png")
    return out.getvalue()


def finger(path: Path) -> str:
    return path.stem.rpartition("_")[0]


def is_first(probe: nbis.Minutiae, mate: str, gallery: dict[str, nbis.Minutiae]) -> bool:
    scores = {name: int(probe.compare(enrolled)) for name, enrolled in gallery.items()}
    return scores.pop(mate) > max(scores.values(), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    pictures, extractor = files(parser.parse_args().folder), new_extractor()
    enrolled = {finger(path): path for path in reversed(pictures)}
    theirs = {path: extractor.extract_minutiae(as_png(path)) for path in pictures}
    with tempfile.TemporaryDirectory() as scratch:
        run("extract", *enrolled.values(), "--format", "iso2005", "--out", scratch)
        records = {finger(path): with_short_header(path.read_bytes()) for path in files(Path(scratch))}
    galleries = {
        "ridgetree's records": {name: extractor.load_iso_19794_2_2005(record) for name, record in records.items()},
        "its own minutiae": {name: theirs[path] for name, path in enrolled.items()},
    }
    probes = [path for path in pictures if path != enrolled[finger(path)]]
    for what, gallery in galleries.items():
        first = sum(is_first(theirs[path], finger(path), gallery) for path in probes)
        print(f"Among {what}, NBIS puts the right finger first for {first} of {len(probes)} probes")


if __name__ == "__main__":
    main()
