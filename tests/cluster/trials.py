"""Faults under load, and racing enrolments. Run as a program, it tries a cluster's folder and prints the figures."""

import argparse
import os
import signal
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Cluster, synthesise, wait_until
from load import FPIR, Load

RACERS = 16


def faults(cluster: Cluster, load: Load, searches: int) -> Iterator[tuple[str, Counter[str], float]]:
    """Each fault's name, the load's counts from before it until so many searches after it, and its seconds."""

    def kill(*members: str) -> Callable[[], None]:
        def strike() -> None:
            for member in members:
                cluster.kill(member)

        return strike

    def pause() -> None:
        pid = cluster.pid("searcher-2-2")
        os.kill(pid, signal.SIGSTOP)
        try:
            load.wait_for("searches", 2 * searches)
        finally:
            os.kill(pid, signal.SIGCONT)

    for name, strike in [
        ("kill a replica", kill("searcher-1-1")),
        ("kill both replicas of a shard", kill("searcher-2-1", "searcher-2-2")),
        ("kill a front", kill("front-1")),
        ("kill NATS", kill("nats")),
        ("kill PostgreSQL", kill("postgres")),
        ("pause a searcher", pause),
    ]:
        load.take_counts()
        load.wait_for("searches", searches // 4)
        began = time.monotonic()
        strike()
        wait_until(cluster.is_whole, f"no recovery from: {name}")
        seconds = time.monotonic() - began
        load.wait_for("searches", searches)
        yield name, load.take_counts(), seconds


def race(cluster: Cluster, template: Path) -> Counter[int]:
    """The statuses of unique enrolments of one finger under different names, through all the fronts at once."""
    start, body = threading.Barrier(RACERS), template.read_bytes()

    def enroll(racer: int) -> tuple[int, str]:
        front, name = racer % len(cluster.fronts), f"racer {uuid.uuid4().hex[:12]}"
        start.wait()
        return cluster.call(front, "POST", "enroll", body, subject=name, unique="true", fpir=FPIR, min_quality=0)[
            0
        ], name

    with ThreadPoolExecutor(RACERS) as pool:
        outcomes = list(pool.map(enroll, range(RACERS)))
    for status, name in outcomes:
        assert cluster.call(0, "DELETE", "subject", subject=name)[0] == (200 if status == 201 else 404)
    return Counter(status for status, _ in outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of a stopped `ridgetree cluster` with 4 shards of 2 replicas")
    parser.add_argument("--searches", type=int, default=200, help="after each fault")
    parser.add_argument("--races", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Cluster(options.folder, 4, 2, 2) as cluster:
        templates = synthesise(Path(scratch), 200 + options.races)
        wait_until(cluster.is_whole, "the searchers do not load", patience=3600)
        print(cluster.lines("info", cluster.url)[0]["prints"], "prints")
        with Load(cluster, templates[:200]) as load:
            for name, counts, seconds in faults(cluster, load, options.searches):
                print(f"{name}: whole after {seconds:.1f} s, {dict(sorted(counts.items()))}", load.wrong, flush=True)
        print("wrong:", load.audit())
        print("races:", Counter(str(sorted(race(cluster, it).items())) for it in templates[200:]))
        cluster.run("remove", cluster.url, *set(filter(None, load.owners)))


if __name__ == "__main__":
    main()
