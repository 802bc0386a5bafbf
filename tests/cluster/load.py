"""Mixed load through HTTP, with every answer checked against what was acknowledged."""

import random
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from harness import PATIENCE, UNREACHABLE, Cluster, wait_until

# So that no stranger matches in a whole trial.
FPIR = 1e-6

WORKERS = 4

# The statuses after which a client may try again.
PASSING_FAULTS = (UNREACHABLE, 503)


class Load:
    """Each worker has fingers of its own, so it knows whose each one is. It tries a change until that is settled."""

    def __init__(self, cluster: Cluster, templates: list[Path], pause: float = 0.02) -> None:
        self.cluster, self.prints, self.pause = cluster, [path.read_bytes() for path in templates], pause
        self.owners: list[str | None] = [None] * len(templates)
        self.gone: set[str] = set()
        self.wrong: list[str] = []
        self.counts: Counter[str] = Counter()
        self.lock, self.stopping = threading.Lock(), threading.Event()
        self.pool = ThreadPoolExecutor(WORKERS)
        self.workers = [self.pool.submit(self.work, worker) for worker in range(WORKERS)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        for worker in self.workers:
            worker.result()

    def take_counts(self) -> Counter[str]:
        """Those of `searches`, `changes`, and their failures, since the last call."""
        with self.lock:
            counts, self.counts = self.counts, Counter()
        return counts

    def wait_for(self, what: str, more: int) -> None:
        """However slow the machine, it waits for as long as the load gets on."""
        goal = self.counts[what] + more
        while self.counts[what] < goal and not any(worker.done() for worker in self.workers):
            self.wait_past(what, self.counts[what])

    def wait_past(self, what: str, count: int) -> None:
        wait_until(lambda: self.counts[what] > count, f"no more {what}")

    def audit(self) -> list[str]:
        """Everything that was wrong, during the load and in the gallery that it left."""
        for finger in range(len(self.prints)):
            if not self.search(finger, finger % len(self.cluster.fronts)):
                self.wrong.append("a search of the recovered cluster failed")
        for name in {*self.gone, *filter(None, self.owners)}:
            status, subject = self.cluster.call(0, "GET", "subject", subject=name)
            if (status, len(subject["prints"]) if status == 200 else 0) != (
                404 if name in self.gone else 200,
                self.owners.count(name),
            ):
                self.wrong.append(
                    f"{name} has {self.owners.count(name)} prints, but the gallery says {status} {subject}"
                )
        return self.wrong

    def work(self, worker: int) -> None:
        chance, fingers = random.Random(worker), range(worker, len(self.prints), WORKERS)
        while not self.stopping.wait(self.pause):
            finger, other = chance.sample(fingers, 2)
            owner, taker, front = self.owners[finger], self.owners[other], chance.randrange(len(self.cluster.fronts))
            choice, name = chance.random(), f"trial {uuid.uuid4().hex[:12]}"
            if choice < 0.5:
                pass
            elif owner is None:
                unique = {"unique": "true", "fpir": FPIR} if choice < 0.75 else {}
                self.change(
                    front, 201, 200, "POST", "enroll", self.prints[finger], subject=name, min_quality=0, **unique
                )
                self.owners[finger] = name
            elif choice < 0.75:
                self.change(front, 200, 404, "DELETE", "subject", b"", subject=owner)
                self.hand_over(fingers, owner, None)
            else:
                route, heir = ("merge", taker) if taker not in (None, owner) else ("rename", name)
                self.change(front, 204, 404, "POST", route, b"", **{"from": owner, "to": heir})
                self.hand_over(fingers, owner, heir)
            self.search(finger, (front + 1) % len(self.cluster.fronts))

    def hand_over(self, fingers: range, owner: str, heir: str | None) -> None:
        self.gone.add(owner)
        for finger in fingers:
            if self.owners[finger] == owner:
                self.owners[finger] = heir

    def change(self, front: int, done: int, again: int, method: str, route: str, body: bytes, **query: object) -> None:
        """`again` is the status of a change that an earlier try has made."""
        end, expected = time.monotonic() + PATIENCE, [done]
        while (reply := self.cluster.call(front, method, route, body, **query))[0] in PASSING_FAULTS:
            self.count("failed changes")
            assert time.monotonic() < end, f"{route} is never accepted"
            front, expected = (front + 1) % len(self.cluster.fronts), [done, again]
            time.sleep(0.1)
        self.count("changes")
        if reply[0] not in expected:
            self.wrong.append(f"{route} {query} gave {reply}")

    def search(self, finger: int, front: int) -> bool:
        gone = self.gone.copy()
        status, found = self.cluster.call(front, "POST", "identify", self.prints[finger], fpir=FPIR)
        self.count("searches" if status == 200 else "failed searches")
        if status == 200:
            if found["match"] != self.owners[finger] or any(it["subject"] in gone for it in found["candidates"]):
                self.wrong.append(f"the finger of {self.owners[finger]} gave {found}")
        elif status not in PASSING_FAULTS:
            self.wrong.append(f"a search gave {status} {found}")
        return status == 200

    def count(self, what: str) -> None:
        with self.lock:
            self.counts[what] += 1
