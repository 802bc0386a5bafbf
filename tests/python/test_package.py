"""The installed package, on made-up fingers."""

import dataclasses
import io
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import ridgetree
from conftest import BINARY, typed
from PIL import Image
from ridgetree import Gallery

NAMES = ["alice", "bob", "carol", "dave", "erin", "frank"]


@pytest.fixture
def gallery(demo: Path, tmp_path: Path) -> Iterator[Gallery]:
    with Gallery(shutil.copytree(demo / "gallery", tmp_path / "g")) as opened:
        yield opened


def agree(result: object, line: dict[str, Any]) -> bool:
    """Whether every field of a result but its times is as in the command line's JSON, which leaves out absent votes."""
    assert dataclasses.is_dataclass(result) and not isinstance(result, type)
    fields = dataclasses.asdict(result)
    for candidate in line.get("candidates", []):
        candidate.setdefault("votes", None)
    return all(value == line.get(name) for name, value in fields.items() if not name.endswith("_ms"))


def test_it_is_the_installed_wheel_with_its_types() -> None:
    folder = Path(ridgetree.__file__).parent
    assert folder.is_relative_to(sys.prefix)
    assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()


def test_it_answers_as_the_command_line_does(demo: Path, gallery: Gallery) -> None:
    folder, known = demo / "gallery", demo / "enroll/alice.png"
    alice, again, stranger = (demo / f"probes/{name}.png" for name in ["alice_1", "alice_2", "stranger_1"])
    assert agree(gallery.identify(alice), typed("identify", folder, alice)[0])
    assert agree(gallery.identify([alice, again]), typed("identify", folder, alice, again, "--together")[0])
    found = gallery.identify(stranger, top=2, fpir=0.01, method="exhaustive", dpi=520)
    assert agree(
        found, typed("identify", folder, stranger, "--top=2", "--fpir=0.01", "--method=exhaustive", "--dpi=520")[0]
    )
    assert agree(gallery.verify("bob", alice, fmr=0.01), typed("verify", folder, "bob", alice, "--fmr=0.01")[0])
    assert agree(ridgetree.compare(known, alice), typed("compare", known, alice)[0])
    assert agree(gallery.enroll("alice", known)[0], typed("enroll", folder, known, "--subject=alice")[0])
    assert [dataclasses.asdict(subject) for subject in gallery.subjects()] == typed("list", folder)
    assert agree(gallery.prints("bob")[0], typed("list", folder, "bob", "--prints")[0])
    assert gallery.info()["prints"] == len(gallery) == len(NAMES)
    assert "bob" in gallery and "Bob" not in gallery


def test_a_result_is_true_only_for_a_match(demo: Path, gallery: Gallery) -> None:
    alice, stranger = demo / "probes/alice_1.png", demo / "probes/stranger_1.png"
    assert gallery.identify(alice) and gallery.verify("alice", alice) and ridgetree.compare(alice, alice)
    assert not (gallery.identify(stranger) or gallery.verify("bob", alice) or ridgetree.compare(alice, stranger))


def test_a_path_bytes_and_arrays_give_one_template(demo: Path, gallery: Gallery) -> None:
    path = demo / "probes/bob_1.png"
    [expected], grey = ridgetree.extract(path), np.asarray(Image.open(path))
    strided = np.repeat(grey, 2, axis=1)[:, ::2]
    arrays = [grey, strided, np.asfortranarray(grey), grey[..., None], np.dstack([grey] * 3)]
    same: list[ridgetree.Source] = [str(path), path.read_bytes(), memoryview(path.read_bytes()), expected, *arrays]
    inverted = Image.fromarray(255 - grey)
    inverted.putpalette([255 - level for level in range(256) for _ in "RGB"])
    same += [io.BytesIO(path.read_bytes()), Image.open(path), inverted]
    assert all(ridgetree.extract(source)[0].to_bytes() == expected.to_bytes() for source in same)
    for other in [grey.astype(np.uint16) * 257, np.dstack([grey] * 3 + [np.full_like(grey, 255)])]:
        assert gallery.identify(other).match == "bob"
    assert gallery.identify(grey.tobytes(), raw=(grey.shape[1], grey.shape[0])).match == "bob"
    assert gallery.identify(expected.to_bytes("iso2005")).match == "bob"
    assert (expected.finger, ridgetree.extract(expected, finger=7)[0].finger) == (None, "left-index")
    assert expected.minutiae == typed("inspect", path)[0]["minutiae"]
    with pytest.warns(ridgetree.ReadWarning, match="dpi"):
        ridgetree.extract(grey, dpi=260)
    assert len(ridgetree.extract(demo.glob("probes/bob_*.png"))) == 2


def test_a_pillow_image_keeps_its_resolution(demo: Path, tmp_path: Path) -> None:
    for name, options in {"stated.tif": {"dpi": (569, 569)}, "unstated.tif": {}}.items():
        Image.open(demo / "probes/bob_1.png").save(path := tmp_path / name, **options)
        assert ridgetree.extract(Image.open(path))[0].to_bytes() == ridgetree.extract(path)[0].to_bytes()


def test_bad_input_raises_what_a_caller_would_expect(demo: Path, gallery: Gallery, tmp_path: Path) -> None:
    probe = demo / "probes/alice_1.png"
    with pytest.raises(FileNotFoundError, match="nothing.png"):
        gallery.identify(tmp_path / "nothing.png")
    with pytest.raises(ridgetree.UnreadableError, match="test_package.py"):
        ridgetree.extract(__file__)
    for array in [np.zeros((300, 300), np.uint8), np.zeros((0, 5), np.uint8)]:
        with pytest.raises(ridgetree.UnreadableError):
            ridgetree.extract(array)
    for shape, kind in [([300, 300], "float64"), ([300], "uint8"), ([3, 300, 300], "uint8")]:
        with pytest.raises(ridgetree.InvalidError, match="an image's"):
            ridgetree.extract(np.zeros(shape, kind))
    with pytest.raises(TypeError, match="not int"):
        ridgetree.extract(7)
    with pytest.raises(TypeError, match="not StringIO"):
        ridgetree.extract(io.StringIO(str(probe)))
    for batch in [str(probe), {"alice": probe}]:
        with pytest.raises(TypeError, match="a batch"):
            gallery.identify_many(batch)
    refused: list[dict[str, Any]] = [{"fpir": 0}, {"method": "guess"}, {"method": "sift"}, {"finger": "toe"}]
    for options in refused:
        with pytest.raises(ridgetree.InvalidError):
            gallery.identify(probe, **options)
    with pytest.raises(ridgetree.InvalidError, match="empty"):
        gallery.enroll("", probe)
    with pytest.raises(ridgetree.InvalidError, match="no print"):
        gallery.enroll("ann", [])
    with pytest.raises(ridgetree.NotFoundError, match="nobody"):
        gallery.verify("nobody", probe)
    with pytest.raises(ridgetree.NotFoundError):
        Gallery(tmp_path / "mistyped")
    with pytest.raises(ridgetree.InvalidError, match="password") as refusal:
        Gallery("postgres://ann:secret@127.0.0.1:1/people", create=True)
    assert "secret" not in str(refusal.value)
    with pytest.raises(ridgetree.ConflictError):
        gallery.rename("alice", "bob")
    gallery.close()
    with pytest.raises(ridgetree.InvalidError, match="closed"):
        gallery.identify(probe)


def test_a_refused_print_is_never_silent(demo: Path, gallery: Gallery) -> None:
    with pytest.raises(ridgetree.DuplicateError, match="matches bob") as refusal:
        gallery.enroll("robert", demo / "probes/bob_1.png", unique=True)
    assert [print.outcome for print in refusal.value.prints] == ["duplicate"]
    with pytest.raises(ridgetree.LowQualityError, match="too small"):
        gallery.enroll("speck", b"1 1 0 50\n30 30 90 50\n60 5 10 50\n")
    assert gallery.info()["subjects"] == len(NAMES)


def test_batches_keep_their_order_and_go_on_past_a_bad_item(demo: Path, tmp_path: Path) -> None:
    gallery, known = Gallery(tmp_path / "new", create=True), {name: demo / f"enroll/{name}.png" for name in NAMES}
    items: list[tuple[str, ridgetree.Prints]] = [("junk", b"junk"), *known.items(), ("twin", demo / "probes/bob_1.png")]
    outcomes = [prints[0].outcome for prints in gallery.enroll_many(iter(items), unique=True)]
    assert outcomes == ["error", *["enrolled"] * len(NAMES), "duplicate"]
    assert {prints[0].outcome for prints in gallery.enroll_many(known)} == {"already_enrolled"}

    failed, *extracted = ridgetree.extract_many([b"junk", *(demo / f"probes/{name}_1.png" for name in NAMES)])
    assert isinstance(failed, ridgetree.Failure) and isinstance(failed.error, ridgetree.UnreadableError) and not failed
    probes: list[ridgetree.Prints] = [b"junk", *(prints for prints in extracted if isinstance(prints, list))]
    assert [found.match for found in gallery.identify_many(probes * 40)] == [None, *NAMES] * 40


def test_duplicates_are_found_settled_and_removed(demo: Path, gallery: Gallery, tmp_path: Path) -> None:
    odd = "<b>'\"../é"
    gallery.enroll_many({odd: demo / "probes/alice_1.png", "robert": demo / "probes/bob_1.png"})
    with pytest.raises(ZeroDivisionError):
        gallery.dedup(progress=lambda done, total: 1 / 0)
    steps: list[tuple[int, int]] = []
    found = gallery.dedup(restart=True, progress=lambda done, total: steps.append((done, total)))
    assert [dataclasses.asdict(pair) for pair in found.pairs] == typed("dedup", tmp_path / "g")
    assert ({pair.other for pair in found.pairs}, steps[-1]) == ({odd, "robert"}, (8, 8))
    gallery.merge("robert", into="bob")
    gallery.not_duplicate("alice", odd)
    assert not gallery.dedup()
    assert gallery.remove_print(gallery.prints("bob")[0].print).prints == gallery.remove("bob").prints == 1
    gallery.purge()
    assert not gallery.identify(demo / "probes/bob_2.png")


def test_other_threads_run_while_a_call_waits(demo: Path, gallery: Gallery, tmp_path: Path) -> None:
    """Another process holds the write lock until this thread lets it go, which it could not if the call kept the GIL."""
    hold = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); print(); input()"
    arguments = [sys.executable, "-u", "-c", hold, str(tmp_path / "g/store.db")]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout and holder.stdout.readline()
        enrolling = threading.Thread(target=gallery.enroll, args=["new", demo / "probes/stranger_1.png"])
        enrolling.start()
        enrolling.join(timeout=1)
        assert enrolling.is_alive() and gallery.identify(demo / "probes/alice_1.png")
        holder.communicate(b"\n")
    enrolling.join()
    assert gallery.identify(demo / "probes/stranger_2.png").match == "new"


def test_a_forked_child_can_use_only_galleries_that_were_closed(demo: Path, gallery: Gallery, tmp_path: Path) -> None:
    probes = [demo / "probes/alice_1.png"] * 2
    Gallery(demo / "gallery").close()

    def child() -> None:
        with pytest.raises(ridgetree.InvalidError, match="fork"):
            gallery.identify(probes)
        gallery.close()
        with pytest.raises(ridgetree.InvalidError, match="fork"):
            Gallery(tmp_path / "g/../g")
        assert all(Gallery(demo / "gallery").identify_many(probes, method="exhaustive"))

    assert all(gallery.identify_many(probes))
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(timeout=60)
    assert process.exitcode == 0


@pytest.mark.skipif(not shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin"), reason="no servers")
def test_a_cluster_is_opened_by_its_url(demo: Path) -> None:
    program = """if True:
        import os, ridgetree
        with ridgetree.Gallery(os.environ["GALLERY"]) as gallery:
            gallery.enroll_many({"alice": "enroll/alice.png", "bob": "enroll/bob.png"}, unique=True)
            print(*(found.match for found in gallery.identify_many(["probes/bob_1.png", "probes/stranger_1.png"])))
    """
    # Not in pytest's folder, which PostgreSQL's own user cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        cluster = [BINARY, "cluster", folder, "--shards=2", "--replicas=1", "--fronts=0", "--"]
        assert subprocess.check_output([*cluster, sys.executable, "-c", program], cwd=demo) == b"bob None\n"
