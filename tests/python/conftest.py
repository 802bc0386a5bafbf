"""What the tests of the page, the package and the docs share. `.ci/page-and-python` runs them."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

BINARY = os.environ["RIDGETREE_BINARY"]


def typed(*arguments: object) -> list[dict[str, Any]]:
    """The command line's answer."""
    ran = subprocess.run([BINARY, *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
    assert ran.returncode < 2, ran.stderr
    return [json.loads(line) for line in ran.stdout.splitlines()]


@pytest.fixture(scope="session")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Has `enroll/NAME.png`, `probes/NAME_1.png` and `_2.png`, and `gallery`, where all but `stranger` are enrolled."""
    folder = tmp_path_factory.mktemp("demo")
    typed("demo", "--out", folder)
    return folder
