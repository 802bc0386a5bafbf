"""Time ridgetree beside NIST's NBIS on made-up fingers, and print the ratios.

    cargo build --release
    pip install nbis-py==0.1.3
    python benchmarks/nbis_ratios.py [--gallery-size N] [--images FOLDER]

Everything runs on one thread. Times are processor times with the reading of files, and ridgetree's are those of its
whole process. NBIS's comparisons go through its Python binding, which is slower than its C library. Needs a Unix.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import nbis

BINARY = Path(__file__).resolve().parent.parent / "target/release/ridgetree"

# Each engine takes this many images in turn, so that both meet the same load on the machine.
TURN = 250
COMPARED = 200
NBIS_COMPARED = 40


def run(*arguments: object) -> tuple[float, str]:
    """The processor seconds and the output of one command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def new_extractor() -> nbis.NbisExtractor:
    settings = nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
    return nbis.new_nbis_extractor(settings)


def extraction(images: list[Path], out: Path) -> tuple[float, float, list[nbis.Minutiae]]:
    """Seconds an image for ridgetree and for NBIS, and NBIS's templates."""
    extractor, templates, ours, theirs = new_extractor(), [], 0.0, 0.0
    for first in range(0, len(images), TURN):
        turn = images[first : first + TURN]
        ours += run("extract", *turn, "--out", out, "--threads", 1)[0]
        start = time.process_time()
        templates += [extractor.extract_minutiae(path.read_bytes()) for path in turn]
        theirs += time.process_time() - start
    return ours / len(images), theirs / len(images), templates


def comparison(ours: list[Path], theirs: list[nbis.Minutiae], gallery: Path) -> tuple[float, float]:
    """Seconds a comparison for ridgetree and for NBIS."""
    ours, theirs = ours[:: len(ours) // COMPARED or 1], theirs[:: len(theirs) // NBIS_COMPARED or 1]
    run("enroll", gallery, *ours, "--subject-from", "name", "--min-quality", 0)
    seconds = run("identify", gallery, *ours, "--method", "exhaustive", "--threads", 1)[0]
    start = time.process_time()
    scores = [a.compare(b) for a in theirs for b in theirs if a is not b]
    return seconds / len(ours) ** 2, (time.process_time() - start) / len(scores)


def search(probes: list[Path], gallery: Path, size: int) -> float:
    """Seconds a search for a finger that is not enrolled."""
    run("synth", "--fingers", size, "--gallery", gallery, "--seed", 2)
    lines = run("identify", gallery, *probes, "--json", "--threads", 1)[1].splitlines()
    return statistics.mean(float(json.loads(line)["search_ms"]) for line in lines) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gallery-size", type=int, default=100_000, help="the made-up fingers that are searched")
    parser.add_argument("--images", type=Path, help="a folder of 500 dpi prints, in place of made-up ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, size = Path(name), options.gallery_size
        if not options.images:
            run("synth", "--fingers", 2 * TURN, "--images", "--out", scratch / "images", "--seed", 1)
        images = files(options.images or scratch / "images")
        our_extraction, their_extraction, theirs = extraction(images, scratch / "templates")
        ours = files(scratch / "templates")
        comparing = comparison(ours, theirs, scratch / "compared")
        searching = search(ours, scratch / "searched", size)
    print(f"{'milliseconds':36}{'ridgetree':>12}{'NBIS':>12}{'times faster':>14}")
    rows = [
        ("extraction", our_extraction, their_extraction),
        ("comparison", *comparing),
        (f"search of {size:,} (NBIS: all)", searching, size * comparing[1]),
        ("that search (NBIS: one extraction)", searching, their_extraction),
    ]
    for task, our_seconds, their_seconds in rows:
        print(f"{task:36}{1000 * our_seconds:12.3f}{1000 * their_seconds:12.3f}{their_seconds / our_seconds:14,.1f}")


if __name__ == "__main__":
    main()
