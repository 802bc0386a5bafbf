"""What Python and HTTP add to a search: `python benchmarks/overhead.py RIDGETREE GALLERY PROBES`.

RIDGETREE is the binary and PROBES a folder of PNG files; the package must be installed. It leaves a revoked token in the
gallery. Each call is timed from outside, and set against the time that the same call spent in the library, so that the
search's own variation drops out.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import ridgetree
from PIL import Image

ROUNDS = 2


def measure(name: str, identify: Callable[[Any], dict[str, Any]], probes: Iterable[object]) -> None:
    whole, added = [], []
    for probe in [*probes] * ROUNDS:
        start = time.perf_counter()
        found = identify(probe)
        whole.append(1e3 * (time.perf_counter() - start))
        added.append(whole[-1] - found["extract_ms"] - found["search_ms"])
    print(
        f"{name}: {statistics.median(whole):.1f} ms, of which it adds {statistics.median(added):.2f} ms (medians);"
        f" mean added {statistics.mean(added):.2f} ms"
    )


def through_http(binary: str, gallery: str, files: dict[str, list[bytes]]) -> None:
    name = f"benchmark-{time.time_ns()}"
    token = subprocess.check_output([binary, "token", "create", gallery, name, "--scope=search"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        command = [binary, "serve", gallery, "--listen=127.0.0.1:0", f"--audit-log={folder}/audit", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(next(iter(server.stdout or [])))["url"]
                connection = http.client.HTTPConnection(url.removeprefix("http://"))

                def identify(body: bytes) -> dict[str, Any]:
                    connection.request("POST", "/v1/identify", body, {"authorization": f"Bearer {token}"})
                    return dict(json.load(connection.getresponse()))

                for kind, bodies in files.items():
                    measure(f"HTTP, {kind}", identify, bodies)
            finally:
                server.terminate()
                subprocess.check_output([binary, "token", "revoke", gallery, name])


def main() -> None:
    binary, folder, paths = sys.argv[1], sys.argv[2], sorted(Path(sys.argv[3]).rglob("*.png"))
    templates = [ridgetree.extract(path)[0].to_bytes() for path in paths]
    through_http(binary, folder, {"template": templates, "PNG": [path.read_bytes() for path in paths]})
    gallery, arrays = ridgetree.Gallery(folder), [np.asarray(Image.open(path)) for path in paths]
    kinds: dict[str, Iterable[object]] = {"template": templates, "PNG file": paths, "array": arrays}
    for kind, probes in kinds.items():
        measure(f"Python, {kind}", lambda probe: vars(gallery.identify(probe)), probes)


if __name__ == "__main__":
    main()
