"""The web page, in a real Chromium, against `ridgetree demo --serve`."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import BINARY, typed
from playwright.sync_api import Browser, Locator, Page, ViewportSize, expect, sync_playwright

SCREENSHOTS = Path(__file__).parents[2] / "target/screenshots"
SCREENS: dict[str, ViewportSize] = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
ODD_NAME = "<img src=x onerror=alert(1)> \"'../%2F&+"

expect.set_options(timeout=30_000)


@dataclass
class Site:
    url: str
    token: str
    folder: Path

    def command(self, name: str, *arguments: object) -> list[dict[str, object]]:
        return typed(*name.split(), self.folder / "gallery", *arguments)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = os.environ.get("RIDGETREE_CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def site(tmp_path: Path) -> Iterator[Site]:
    command = [BINARY, "demo", "--serve", "--json", "--out", str(tmp_path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            started = next(line for line in map(json.loads, server.stdout or []) if "url" in line)
            yield Site(started["url"], started["token"], tmp_path)
        finally:
            server.terminate()


@pytest.fixture(params=SCREENS)
def page(browser: Browser, site: Site, request: pytest.FixtureRequest) -> Iterator[Page]:
    """Signed in by the demo's link. It fails a test that raises, breaks the content policy or loads anything foreign."""
    page, faults = browser.new_page(viewport=SCREENS[request.param]), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: faults.extend([] if "status of 4" in line.text else [line.text]))
    page.on("request", lambda sent: faults.extend([] if site.url in sent.url[: len(site.url) + 5] else [sent.url]))
    page.goto(f"{site.url}/#token={site.token}")
    expect(page.get_by_role("heading", name="Whose print is this?")).to_be_focused()
    yield page
    page.close()
    assert not faults


def look(page: Page, name: str) -> None:
    """Takes a screenshot, and checks that nothing sticks out of the screen or the dialog."""
    width = page.evaluate("innerWidth")
    page.screenshot(path=SCREENSHOTS / f"{name}-{width}.png", full_page=not page.get_by_role("dialog").is_visible())
    assert page.evaluate("[...document.querySelectorAll('html, dialog')].every(e => e.scrollWidth <= e.clientWidth)")


def press(page: Page, target: Locator, key: str = "Enter") -> None:
    """Reaches a control with the Tab key alone, and uses it."""
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press(key)
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard cannot reach {target}")


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def status(page: Page) -> Locator:
    return page.locator("main").get_by_role("status")


def choose(page: Page, *files: Path) -> None:
    with page.expect_file_chooser() as chooser:
        press(page, page.locator("[type=file]:visible"), "Space")
    chooser.value.set_files(files)


def test_a_print_is_identified_and_explained_by_keyboard(page: Page, site: Site) -> None:
    assert site.token not in page.url
    expect(button(page, "stranger")).to_be_visible()
    look(page, "start")
    press(page, button(page, "carol"))
    expect(status(page)).to_contain_text("This is carol")
    expect(page.get_by_role("img", name="with its minutiae")).to_be_visible()
    [line] = site.command("identify", site.folder / "probes/carol_1.png")
    expect(page.locator(".measure")).to_contain_text(f"{line['quality']} / 100")
    expect(page.locator(".candidate")).to_have_count(5)
    look(page, "match")

    first = page.locator(".candidate").first
    press(page, first)
    expect(page.get_by_role("img", name="minutiae paired")).to_be_visible()
    look(page, "candidate")
    last = json.loads((site.folder / "audit.jsonl").read_text().splitlines()[-1])
    assert (last["action"], last["subjects"]) == ("draw_match", ["carol"])
    page.keyboard.press("Escape")
    expect(first).to_be_focused()

    page.emulate_media(color_scheme="dark")
    press(page, button(page, "stranger"))
    expect(status(page)).to_contain_text("No match")
    expect(page.get_by_role("img", name="with its minutiae")).to_be_visible()
    look(page, "stranger-dark")


def test_dropped_poor_and_bad_files_get_plain_words(page: Page, site: Site) -> None:
    def drop(name: str, content: bytes) -> None:
        script = """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
        page.evaluate(script, [name, list(content)])

    drop("speck.xyt", b"1 1 0 50\n30 30 90 50\n60 5 10 50\n")
    expect(status(page)).to_contain_text("Cannot tell")
    drop("<b>notes.txt", b"no print")
    expect(status(page)).to_contain_text("<b>notes.txt: not an image")
    expect(page.locator("#candidates")).to_be_hidden()
    look(page, "bad-file")
    choose(page, site.folder / "probes/bob_1.png", site.folder / "probes/bob_2.png")
    expect(status(page)).to_contain_text("This is bob")
    expect(page.locator(".measure")).to_have_count(2)
    press(page, page.locator("summary:visible"))
    page.get_by_role("combobox", name="Finger").select_option("left-ring")
    expect(page.locator(".measure").first).to_contain_text("Left-ring")
    expect(page.locator("summary:visible")).to_contain_text("left-ring")


def test_a_subject_with_an_odd_name_is_enrolled_found_and_removed(page: Page, site: Site) -> None:
    press(page, page.get_by_role("link", name="Enroll"))
    press(page, button(page, "bob"))
    page.get_by_label("Subject’s name").fill(ODD_NAME)
    page.keyboard.press("Enter")
    expect(status(page)).to_contain_text("Matches bob")
    expect(page.get_by_role("img", name="with its minutiae")).to_be_visible()
    look(page, "enroll")
    choose(page, site.folder / "probes/stranger_2.png")
    press(page, button(page, "Enroll"))
    expect(status(page)).to_contain_text(f"Enrolled {ODD_NAME}")
    assert site.command("list")[-1]["subject"] == ODD_NAME

    press(page, page.get_by_role("link", name="Identify"))
    press(page, button(page, "stranger"))
    expect(status(page)).to_contain_text(f"This is {ODD_NAME}")
    press(page, page.locator(".candidate").first)
    expect(page.locator("figcaption")).to_contain_text(ODD_NAME)
    page.keyboard.press("Escape")

    press(page, page.get_by_role("link", name="Subjects"))
    expect(button(page, f"Open {ODD_NAME}")).to_be_visible()
    look(page, "subjects")
    press(page, button(page, f"Open {ODD_NAME}"))
    expect(page.get_by_role("dialog")).to_contain_text("Print 7")
    look(page, "subject")
    press(page, button(page, f"Remove the subject {ODD_NAME}"))
    look(page, "remove")
    assert page.locator("img[src=x]").count() == 0
    press(page, button(page, "Remove"))
    expect(status(page)).to_contain_text(f"Removed {ODD_NAME}")
    assert len(site.command("list")) == 6


def test_duplicates_are_reviewed_and_subjects_browsed(page: Page, site: Site) -> None:
    for name, again in [("alice", "Alice Archer-Fairweather"), ("bob", ODD_NAME)]:
        site.command("enroll", site.folder / f"probes/{name}_1.png", "--subject", again)
    press(page, page.get_by_role("link", name="Duplicates"))
    expect(status(page)).to_contain_text("0% of the gallery")
    press(page, button(page, "Search for duplicates"))
    expect(status(page)).to_contain_text("2 pairs to review")
    look(page, "duplicates")
    press(page, page.get_by_role("button", name="Review alice"))
    expect(page.get_by_role("img", name="minutiae paired")).to_be_visible()
    look(page, "review")
    press(page, button(page, "One person: keep alice"))
    press(page, button(page, "Merge"))
    expect(status(page)).to_contain_text("1 pair to review")
    press(page, page.get_by_role("button", name="Review bob"))
    press(page, button(page, "Different people"))
    press(page, button(page, "Dismiss the pair"))
    expect(status(page)).to_contain_text("No duplicates")
    assert [line["prints"] for line in site.command("list", "alice", "bob", ODD_NAME)] == [2, 1, 1]

    typed("synth", "--fingers=25", "--impressions=1", "--out", site.folder / "more")
    site.command("enroll", site.folder / "more", "--subject-from=name", "--min-quality=0")
    press(page, page.get_by_role("link", name="Subjects"))
    press(page, button(page, "Next"))
    expect(page.locator("#subject-list li")).to_have_count(7)
    page.get_by_label("exact name").fill("carol")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="carol")).to_be_visible()


def test_a_search_token_sees_no_enrolled_print_and_a_revoked_one_is_signed_out(page: Page, site: Site) -> None:
    press(page, button(page, "Sign out"))
    expect(page.get_by_label("Token")).to_be_focused()
    look(page, "sign-in")
    page.keyboard.type(str(site.command("token create", "kiosk", "--scope=search")[0]["token"]) + "\n")
    press(page, button(page, "alice"))
    expect(status(page)).to_contain_text("This is alice")
    expect(page.get_by_role("img", name="with its minutiae")).to_be_visible()
    expect(page.get_by_role("link")).to_have_text(["Identify"])
    expect(page.locator("button.candidate")).to_have_count(0)
    site.command("token revoke", "kiosk")
    press(page, button(page, "bob"))
    expect(status(page)).to_contain_text("unknown or was revoked")
    expect(page.locator(".candidate")).to_have_count(0)


def test_another_sites_page_gets_nothing_even_with_a_token(browser: Browser, site: Site) -> None:
    # Under its other name the server is another origin. Its own content policy would stop the request too early.
    page = browser.new_page(bypass_csp=True)
    page.goto(site.url.replace("127.0.0.1", "localhost"))
    script = """([url, token]) => fetch(`${url}/v1/subject?subject=bob`,
        { method: "DELETE", headers: { authorization: `Bearer ${token}` } }).then(() => "answered", () => "refused")"""
    assert page.evaluate(script, [site.url, site.token]) == "refused"
    assert len(site.command("list")) == 6
