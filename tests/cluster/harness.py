"""A local cluster of real processes, as `ridgetree cluster` starts it."""

import http.client
import json
import os
import signal
import subprocess
import time
import urllib.parse
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

BINARY = os.environ.get("RIDGETREE", "ridgetree")

# Enough for the slowest recovery on a busy machine. Only a failing test waits this long.
PATIENCE = 120.0

# Stands for the status of a request that got no response.
UNREACHABLE = 0


def wait_until(done: Callable[[], object], what: str, patience: float = PATIENCE) -> None:
    end = time.monotonic() + patience
    while not done():
        if time.monotonic() > end:
            raise TimeoutError(what)
        time.sleep(0.1)


def synthesise(folder: Path, fingers: int) -> list[Path]:
    """A template of each of so many made-up fingers."""
    command = [BINARY, "synth", "--fingers", str(fingers), "--seed", "987", "--out", str(folder)]
    subprocess.run(command, check=True, capture_output=True)
    return sorted(path for path in folder.rglob("*") if path.is_file())


class Cluster:
    def __init__(self, folder: Path, shards: int, replicas: int = 1, fronts: int = 0, restart_after: int = 2) -> None:
        self.folder, self.searchers = folder, shards * replicas
        layout = {"shards": shards, "replicas": replicas, "fronts": fronts, "restart-after": restart_after}
        command = [BINARY, "cluster", str(folder), "--json", *(f"--{name}={value}" for name, value in layout.items())]
        self.supervisor = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert self.supervisor.stdout is not None
        with self.supervisor.stdout as out:
            started = json.loads(out.readline())
        self.variables: dict[str, str] = started["variables"]
        self.url = self.variables["GALLERY"]
        self.fronts: list[str] = started["fronts"]
        self.token = (folder / "token").read_text().strip() if fronts else ""
        self.further: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in [*self.further, self.supervisor]:
            process.terminate()
            process.wait()

    def run(self, *arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
        command, environment = [BINARY, *map(str, arguments)], os.environ | self.variables | variables
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def lines(self, *arguments: object, **variables: str) -> list[Any]:
        """The results of a command that must end in no error."""
        ran = self.run(*arguments, "--json", **variables)
        assert ran.returncode in (0, 1), ran.stderr
        return [json.loads(line) for line in ran.stdout.splitlines()]

    def start_searcher(self, shard: str, **variables: str) -> subprocess.Popen[bytes]:
        """One that the supervisor does not know."""
        name = f"further-{len(self.further)}"
        command = [BINARY, "searcher", self.url, "--shard", shard, "--folder", str(self.folder / name)]
        with (self.folder / "logs" / f"{name}.log").open("wb") as log:
            self.further.append(subprocess.Popen(command, env=os.environ | self.variables | variables, stderr=log))
        return self.further[-1]

    def pid(self, member: str) -> int:
        return int((self.folder / "pids" / member).read_text())

    def kill(self, member: str) -> None:
        """With its children, as the loss of its machine would. Returns once the supervisor has noticed."""
        pid = self.pid(member)
        os.kill(pid, signal.SIGSTOP)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        for process in [*map(int, children), pid]:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        wait_until(lambda: not Path(f"/proc/{pid}").exists(), f"{member} does not end")

    def is_whole(self) -> bool:
        """Whether every searcher is ready and every front answers."""
        ran = self.run("shards", self.url, "--json")
        if ran.returncode != 0:
            return False
        roll = json.loads(ran.stdout)
        ready = sum(it["ready"] and it["shards"] == roll["shards"] for it in roll["searchers"]) == self.searchers
        return ready and all(self.call(front, "GET", "info")[0] == 200 for front in range(len(self.fronts)))

    def call(self, front: int, method: str, route: str, body: bytes = b"", **query: object) -> tuple[int, Any]:
        connection = http.client.HTTPConnection(self.fronts[front].removeprefix("http://"), timeout=PATIENCE)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/octet-stream"}
        try:
            connection.request(method, f"/v1/{route}?{urllib.parse.urlencode(query)}", body, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read() or "null")
        except (ConnectionError, http.client.HTTPException):
            return UNREACHABLE, None
        finally:
            connection.close()
