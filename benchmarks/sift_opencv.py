"""Compare ridgetree's SIFT with OpenCV's: how far they agree, and which is faster.

    cargo build --release -p ridgetree-sift --example keypoints
    python benchmarks/sift_opencv.py FOLDER

Both find and describe the full set of keypoints with the same parameters, on one thread, taking the images in turn.
Times are CPU times, and ridgetree's includes its pipes. Needs numpy and opencv-python-headless, on a Unix.
"""

import argparse
import resource
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

DRIVER = Path(__file__).resolve().parent.parent / "target/release/examples/keypoints"
STORED = np.dtype(
    [("position", "<u2", 2), ("scale", "<u2"), ("angle", "<u2"), ("contrast", "<u2"), ("bins", "u1", 128)]
)

# Two keypoints are the same within these limits.
MAX_PIXELS = 0.5
MAX_SCALE_RATIO = 1.05
MAX_DEGREES = 5.0

Floats = NDArray[np.floating]


@dataclass
class Keypoints:
    """One image's keypoints, in ridgetree's conventions."""

    positions: Floats
    scales: Floats
    degrees: Floats
    descriptors: Floats


def ridgetree_sift(driver: "subprocess.Popen[bytes]", image: cv2.typing.MatLike) -> Keypoints:
    assert driver.stdin and driver.stdout
    driver.stdin.write(struct.pack("<II", image.shape[1], image.shape[0]) + image.tobytes())
    driver.stdin.flush()
    (count,) = struct.unpack("<I", driver.stdout.read(4))
    found = np.frombuffer(driver.stdout.read(count * STORED.itemsize), STORED)
    position, scale, angle, bins = (found[name].astype(np.float32) for name in ("position", "scale", "angle", "bins"))
    return Keypoints(position / 4, scale / 64, angle * (360 / 65536), bins)


def opencv_sift(sift: cv2.SIFT, image: cv2.typing.MatLike) -> tuple[Keypoints, float]:
    """The keypoints, and the seconds that OpenCV took."""
    start = time.process_time()
    points, descriptors = sift.detectAndCompute(image, None)
    seconds = time.process_time() - start
    fields = np.array([(*point.pt, point.size, point.angle) for point in points], np.float32).reshape(-1, 4)
    cells = np.array(descriptors if points else [], np.float32).reshape(-1, 16, 8)
    # OpenCV's positions keep the quarter pixel that doubling adds, its size is two scales,
    # and it counts a cell's directions the other way round.
    bins = cells[:, :, -np.arange(8) % 8].reshape(-1, 128)
    return Keypoints(fields[:, :2] - 0.25, fields[:, 2] / 2, fields[:, 3], bins), seconds


def twin_distances(ours: Keypoints, theirs: Keypoints) -> list[float]:
    """The distance between the descriptors of each keypoint that both found. No keypoint is counted twice."""
    free = np.ones(len(theirs.scales), bool)
    distances = []
    for position, scale, degrees, descriptor in zip(
        ours.positions, ours.scales, ours.degrees, ours.descriptors, strict=True
    ):
        near = np.flatnonzero(free & (np.hypot(*(theirs.positions - position).T) <= MAX_PIXELS))
        same_scale = np.abs(np.log(theirs.scales[near] / scale)) <= np.log(MAX_SCALE_RATIO)
        same_angle = np.abs((theirs.degrees[near] - degrees + 180) % 360 - 180) <= MAX_DEGREES
        for twin in near[same_scale & same_angle][:1]:
            free[twin] = False
            distances.append(float(np.linalg.norm(theirs.descriptors[twin] - descriptor)))
    return distances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="searched recursively for images")
    parser.add_argument("--images", type=int, default=100, help="the most images used, spread evenly over the folder")
    parser.add_argument("--driver", type=Path, default=DRIVER, help="the built example")
    arguments = parser.parse_args()
    paths = [path for path in sorted(arguments.folder.rglob("*")) if path.is_file() and cv2.haveImageReader(str(path))]
    if not paths or arguments.images < 1:
        parser.error(f"no images to read in {arguments.folder}")
    if not arguments.driver.is_file():
        parser.error(f"{arguments.driver} is not built; --help gives the command")
    paths = paths[:: -(-len(paths) // arguments.images)]

    cv2.setNumThreads(1)
    sift = cv2.SIFT.create()
    our_count, their_count, their_seconds = 0, 0, 0.0
    distances: list[float] = []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen([arguments.driver], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        for path in paths:
            image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            if image is None:
                parser.error(f"{path} cannot be decoded")
            ours, (theirs, seconds) = ridgetree_sift(driver, image), opencv_sift(sift, image)
            our_count += len(ours.scales)
            their_count += len(theirs.scales)
            their_seconds += seconds
            distances += twin_distances(ours, theirs)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    our_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if not distances:
        parser.exit(1, "no keypoint was found by both\n")

    images, both = len(paths), len(distances)
    print(f"{images} images, OpenCV {cv2.__version__}")
    print(f"keypoints an image: ridgetree {our_count / images:.0f}, OpenCV {their_count / images:.0f}")
    print(f"found by both: {both / our_count:.1%} of ridgetree's, {both / their_count:.1%} of OpenCV's")
    median, high = np.percentile(distances, [50, 95])
    print(f"distance between their descriptors, of length 512: median {median:.1f}, 95th percentile {high:.1f}")
    print(f"CPU ms an image: ridgetree {1e3 * our_seconds / images:.1f}, OpenCV {1e3 * their_seconds / images:.1f}")
    print(f"ridgetree is {their_seconds / our_seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
