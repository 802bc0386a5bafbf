"""Time each command, route and Python call: `python benchmarks/timing.py RIDGETREE GALLERY... [--inputs FILE...]`.

RIDGETREE is the binary, and the package must be installed. Make each gallery with `ridgetree synth --gallery`: it is
changed, and left with a revoked token. Prints a Markdown table of clock milliseconds, with a column for each gallery.
Each is the median of a few calls, or one call where that takes seconds. A batch's is for each of its prints.
"""

import argparse
import http.client
import itertools
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ridgetree
from PIL import Image

CALLS = 9
PATIENCE_S = 1.5
BATCH = 200

# A row's name and its milliseconds.
Row = tuple[str, float]


@dataclass
class Inputs:
    """Pictures of fingers that no gallery has, and templates of others."""

    pictures: list[Path]
    templates: list[Path]
    # A gallery of yet others.
    visitors: Path
    # Queries of other kinds, by name.
    queries: dict[str, list[Path]]


def timed(call: Callable[[int], object], calls: int = CALLS) -> float:
    """`call` is given its turn's number. With fewer `calls` than the default, all of them are made."""
    seconds: list[float] = []
    while len(seconds) < calls and (calls < CALLS or sum(seconds) < PATIENCE_S):
        start = time.perf_counter()
        call(len(seconds))
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds)


def run(binary: str, *arguments: object) -> None:
    command = [binary, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)


def make_inputs(binary: str, folder: Path, further: list[Path]) -> Inputs:
    run(binary, "synth", "--fingers", BATCH, "--images", "--seed", 901, "--out", folder / "pictures")
    run(binary, "synth", "--fingers", BATCH, "--seed", 902, "--out", folder / "templates")
    run(binary, "synth", "--fingers", BATCH, "--seed", 903, "--gallery", folder / "visitors")
    pictures, templates = (sorted((folder / kind).rglob("*.*")) for kind in ("pictures", "templates"))
    fingers = [Image.open(path) for path in pictures[-4:]]
    (width, height), first = fingers[0].size, fingers[0]
    first.resize((2 * width, 2 * height)).save(folder / "fine.png", dpi=(1000, 1000))
    first.crop((width // 2 - 48, height // 2 - 48, width // 2 + 48, height // 2 + 48)).save(folder / "tiny.png")
    slap = Image.new("L", (1600, 1500), "white")
    for place, finger in enumerate(fingers):
        slap.paste(finger, (400 * place, (500, 250, 300, 600)[place]))
    slap.save(folder / "slap.png", dpi=(500, 500))
    queries = {
        "1,000 dpi": [folder / "fine.png"],
        "a 96 px square": [folder / "tiny.png"],
        "a slap": [folder / "slap.png"],
        "ten fingers": pictures[-10:],
    }
    return Inputs(pictures, templates, folder / "visitors", queries | {path.name: [path] for path in further})


def commands(binary: str, gallery: Path, inputs: Inputs, scratch: Path) -> Iterator[Row]:
    def row(command: str, kind: str, arguments: Callable[[int], list[object]], calls: int = CALLS, of: int = 1) -> Row:
        return f"`{command}`{kind}", timed(lambda n: run(binary, *command.split(), *arguments(n)), calls) / of

    pictures, templates, batch = inputs.pictures, inputs.templates, ", a batch"
    yield row("extract", "", lambda n: [pictures[n], "--out", scratch / "one"])
    yield row("extract", batch, lambda _: [*pictures, "--out", scratch / "all"], 1, BATCH)
    yield row("inspect", "", lambda n: [pictures[n], "--out", scratch / f"{n}.png"])
    yield row("compare", "", lambda n: [pictures[n], pictures[-1]])
    yield row("identify", batch, lambda _: [gallery, *pictures], 3, BATCH)
    yield row("identify", "", lambda n: [gallery, pictures[n]])
    for kind, files in inputs.queries.items():
        yield row("identify --together", f", {kind}", partial(lambda files, _: [gallery, *files], files))
    yield row("identify --top 100", "", lambda n: [gallery, pictures[n]])
    yield row("enroll", "", lambda n: [gallery, pictures[n], "--subject", f"a{n}", "--min-quality", 0], 5)
    yield row("enroll --unique", "", lambda n: [gallery, pictures[5 + n], "--subject", f"b{n}", "--min-quality", 0], 5)
    yield row("verify", "", lambda n: [gallery, "a0", pictures[n]])
    yield row("rename", "", lambda n: [gallery, f"a{n}", f"c{n}"], 5)
    yield row("merge", "", lambda n: [gallery, f"b{n}", f"c{n}"], 5)
    yield row("remove", "", lambda n: [gallery, f"c{n}"], 5)
    yield row("enroll", batch, lambda _: [gallery, *templates, "--subject", "all", "--min-quality", 0], 1, BATCH)
    yield row("remove --now", ", of new prints", lambda _: [gallery, "all"], 1)
    yield row("dedup --restart --against", batch, lambda _: [gallery, inputs.visitors], 1, BATCH)
    for command in "info", "list", "check":
        yield row(command, "", lambda _: [gallery])
    yield row("backup", "", lambda _: [gallery, scratch / "copy"], 1)
    (scratch / "copy").unlink()
    yield row("export", "", lambda _: [gallery, scratch / "copy"], 1)
    yield row("import", "", lambda _: [scratch / "imported", scratch / "copy"], 1)


def multipart(fields: list[tuple[str, Path]]) -> bytes:
    head = '--boundary\r\nContent-Disposition: form-data; name="{}"; filename="print"\r\n\r\n'
    return b"".join(head.format(name).encode() + path.read_bytes() + b"\r\n" for name, path in fields) + b"--boundary--"


def routes(binary: str, gallery: Path, inputs: Inputs, scratch: Path) -> Iterator[Row]:
    name = f"benchmark-{time.time_ns()}"
    token = subprocess.check_output([binary, "token", "create", gallery, name, "--scope=admin"], text=True).strip()
    headers = {"authorization": f"Bearer {token}", "content-type": "multipart/form-data; boundary=boundary"}
    serve = [binary, "serve", str(gallery), "--listen=127.0.0.1:0", f"--audit-log={scratch}/audit", "--json"]

    def row(request: str, bodies: list[bytes], calls: int = CALLS, kind: str = "") -> Row:
        """`{n}` in the request stands for its turn's number."""
        method, target = request.split()

        def send(n: int) -> None:
            connection.request(method, target.format(n=n), bodies[n % len(bodies)], headers)
            response = connection.getresponse()
            text = response.read()
            if response.status >= 300:
                raise SystemExit(f"{request}: {text!r}")

        return f"`{method} {target.split('?')[0]}`{kind}", timed(send, calls)

    files, empty = [multipart([("file", path)]) for path in inputs.pictures], [multipart([])]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(next(iter(server.stdout or [])))["url"]
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            # A server that has run for a while has the index mapped.
            for first in range(20, BATCH, CALLS):
                row("POST /v1/identify", files[first:])
            yield row("POST /v1/identify", files)
            for kind, paths in inputs.queries.items():
                yield row("POST /v1/identify", [multipart([("file", path) for path in paths])], kind=f", {kind}")
            yield row("POST /v1/enroll?subject=a{n}&min_quality=0", files, 5)
            yield row("POST /v1/enroll?subject=b{n}&min_quality=0&unique=true", files[5:], 5, ", unique")
            for route in "verify?subject=a0", "inspect", "drawings/findings", "drawings/match?subject=a0":
                yield row(f"POST /v1/{route}", files)
            yield row("POST /v1/compare", [multipart([*zip("ab", inputs.pictures, strict=False)])])
            for route in "subjects", "subject?subject=a0", "info", "dedup", "duplicates":
                yield row(f"GET /v1/{route}", empty)
            yield row("GET /v1/drawings/duplicate?subject=a0&other=a1", empty)
            yield from (row(f"GET /{route}", empty) for route in ("healthz", "metrics"))
            yield row("POST /v1/not-duplicate?subject=a{n}&other=b{n}", empty, 5)
            yield row("POST /v1/rename?from=a{n}&to=c{n}", empty, 5)
            yield row("POST /v1/merge?from=b{n}&to=c{n}", empty, 5)
            yield row("DELETE /v1/subject?subject=c{n}", empty, 5)
        finally:
            server.terminate()
            run(binary, "token", "revoke", gallery, name)


def calls(_binary: str, folder: Path, inputs: Inputs, _scratch: Path) -> Iterator[Row]:
    pictures = inputs.pictures
    yield "`extract()`", timed(lambda n: ridgetree.extract(pictures[n]))
    yield "`extract_many()`", timed(lambda _: list(ridgetree.extract_many(pictures)), 1) / BATCH
    yield "`compare()`", timed(lambda n: ridgetree.compare(pictures[n], pictures[-1]))
    yield "`Gallery()`", timed(lambda _: ridgetree.Gallery(folder).close())
    with ridgetree.Gallery(folder) as gallery:
        yield "`identify_many()`", timed(lambda _: list(gallery.identify_many(pictures)), 3) / BATCH
        yield "`identify()`", timed(lambda n: gallery.identify(pictures[n]))
        yield "`identify()`, ten fingers", timed(lambda _: gallery.identify(pictures[-10:]))
        with ridgetree.Gallery(inputs.visitors) as visitors:
            yield "`dedup(against=)`", timed(lambda _: visitors.dedup(against=gallery, restart=True), 1) / BATCH
        yield "`enroll()`", timed(lambda n: gallery.enroll(f"a{n}", pictures[n], min_quality=0), 5)
        yield "`verify()`", timed(lambda n: gallery.verify("a0", pictures[n]))
        yield "`prints()`", timed(lambda _: gallery.prints("a0"))
        yield "`info()`", timed(lambda _: gallery.info())
        yield "`subjects()`, all", timed(lambda _: sum(1 for _ in gallery.subjects()))
        batch = {f"b{n}": path for n, path in enumerate(inputs.templates)}
        yield "`enroll_many()`", timed(lambda _: list(gallery.enroll_many(batch, min_quality=0)), 1) / BATCH
        yield "`rename()`", timed(lambda n: gallery.rename(f"a{n}", f"c{n}"), 5)
        yield "`merge()`", timed(lambda n: gallery.merge(f"c{n}", f"b{n}"), 5)
        yield "`remove()`", timed(lambda n: gallery.remove(f"b{n}"), 5)
        for subject in itertools.islice(batch, 5, None):
            gallery.remove(subject)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("galleries", type=Path, nargs="+")
    parser.add_argument("--inputs", type=Path, nargs="+", default=[], help="further files to identify")
    options = parser.parse_args()
    table: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as name:
        inputs, scratch = make_inputs(options.binary, Path(name), options.inputs), Path(name, "scratch")
        for gallery, door in itertools.product(options.galleries, (commands, routes, calls)):
            scratch.mkdir()
            for task, milliseconds in door(options.binary, gallery, inputs, scratch):
                table.setdefault(task, []).append(milliseconds)
            shutil.rmtree(scratch)
    print("| Milliseconds |", " | ".join(gallery.name for gallery in options.galleries), "|")
    print("|---" * (1 + len(options.galleries)) + "|")
    for task, times in table.items():
        print(f"| {task} |", " | ".join(f"{ms:,.{0 if ms >= 10 else 1}f}" for ms in times), "|")


if __name__ == "__main__":
    main()
