"""Runs the shell and Python blocks of the README and of docs/, each page's in order, on made-up fingers.

Left out are the lines that build or install, which start with one of `TOOLS`. A `ridgetree` line that `PARSED_ONLY`
describes gets `--help` added, which checks its command, options and values and runs nothing.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from conftest import BINARY, typed

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

TOOLS = re.compile(r"(\w+=\w+ )*(cargo|maturin|pip|python3?|sudo|taskset) ")
PARSED_ONLY = re.compile(
    r"""
      [ $"][A-Z]{4,}\b               # The reader's own prints or database, in capitals.
    | \b\d{5,}\b                     # Tens of thousands of prints.
    | (\ |--)(serve|cluster)\b       # It runs until it is stopped.
    """,
    re.VERBOSE,
)

# "No match" is no failure, and an HTTP error is one.
PRELUDE = """
ridgetree() { "$RIDGETREE_BINARY" "$@" || [ $? = 1 ]; }
curl() { command curl --silent --fail-with-body --noproxy '*' "$@"; }
"""
ADDRESS = "localhost:8080"


def blocks(page: Path, language: str) -> str:
    return "".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))


def script(page: Path) -> str:
    lines = [re.sub(r"(^|\s+)#.*", "", line) for line in blocks(page, "sh").replace("\\\n", "").splitlines()]
    kept = (line for line in lines if not TOOLS.match(line))
    return "\n".join(f"{it} --help" if it.startswith("ridgetree") and PARSED_ONLY.search(it) else it for it in kept)


@pytest.fixture(scope="session")
def files(demo: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What the pages take the reader to have."""
    folder = tmp_path_factory.mktemp("files")
    shutil.copytree(demo, folder / "ridgetree-demo", ignore=shutil.ignore_patterns("gallery"))
    typed("synth", "--fingers=3", "--impressions=2", "--images", "--seed=9", "--out", folder / "prints")
    ann, ann_again, bob, bob_again, eve, eve_again = sorted((folder / "prints").iterdir())
    for name, path in {"ann.wsq": ann, "probe.png": ann_again, "unknown.png": ann_again}.items():
        shutil.copy(path, folder / name)
    for subject, path in {"bob": bob, "bob2": bob_again, "eve": eve, "ann": ann}.items():
        typed("enroll", folder / "people", path, "--subject", subject)
    typed("enroll", folder / "visitors", eve_again, "--subject=guest")
    shutil.copytree(folder / "prints", folder / "scans")
    (folder / "register.csv").write_text(f"Person ID,Scan\n17,{bob.name}\n42,{bob_again.name}\n")
    return folder


@pytest.fixture
def folder(files: Path, tmp_path: Path) -> Path:
    return shutil.copytree(files, tmp_path / "reader")


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Stands in for `ridgetree serve people`, on a free port."""
    command = [BINARY, "serve", "people", "--json", "--listen=127.0.0.1:0", "--audit-log=audit.jsonl"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@pytest.mark.parametrize("page", [page for page in PAGES if script(page).strip()], ids=lambda page: page.name)
def test_the_commands_run(page: Path, folder: Path) -> None:
    with served(folder) if ADDRESS in script(page) else nullcontext(ADDRESS) as address:
        command = ["bash", "-exc", PRELUDE + script(page).replace(ADDRESS, address)]
        subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"], "RIDGETREE_BINARY": BINARY}, check=True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_runs_and_passes_the_type_checker(page: Path, folder: Path) -> None:
    (folder / "page.py").write_text(blocks(page, "python"))
    for command in [["page.py"], ["-m", "mypy", "--strict", "page.py"]]:
        subprocess.run([sys.executable, *command], cwd=folder, check=True)
