"""The desk in a real browser."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ingest_pipeline_tests.builders import balances
from ingest_pipeline_tests.web.misprints import misprinted

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")


@pytest.fixture
def origin(books):
    command = [Path(sys.executable).with_name("ingest"), "--books", books.folder, "serve", "--port", "0"]
    environment = {**os.environ, "INGEST_API_TOKEN": "sample"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM).new_page()


def assert_outlines_the_receipt(page):
    """Its amount ends 460 points across, on a baseline 148 points down."""
    cell = page.locator("rect.cell")
    x, y, width, height = (float(cell.get_attribute(name)) for name in ("x", "y", "width", "height"))
    assert 420 < x < 435 < 458 < x + width < 470
    assert 132 < y < 145 < y + height < 158


def test_a_faulty_statement_is_corrected_committed_and_traced(books, origin, page, file):
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", errors.append)

    def press(key, leads_to):
        page.keyboard.press(key)
        page.wait_for_url(leads_to)

    page.goto(f"{origin}/sign-in?token=sample")
    page.set_input_files("#drop input", file(misprinted({"200.00": "290.00"}), "june.pdf"))
    page.click("#uploads .pill.preview")
    page.wait_for_url("**/imports/*")
    assert page.get_by_role("button", name="Commit").is_disabled()

    press("j", "**/queries/*")
    assert "a difference of 90.00" in page.inner_text(".message")
    assert_outlines_the_receipt(page)
    press("ArrowUp", "**/*line=1")
    press("ArrowDown", "**/*line=2")
    playwright.expect(page.locator("#row [name=set_amount]")).to_be_focused()
    page.keyboard.type("200.00")
    page.fill("#row [name=who]", "A Sample")
    page.fill("#row [name=why]", "Checked online")
    press("Enter", "**/imports/*")
    assert balances(books) == {}

    page.keyboard.press("c")
    page.get_by_text("See its first entry").wait_for()
    assert balances(books)["current"] == 118025
    page.get_by_role("link", name="Balances").click()
    page.get_by_role("link", name="Current").click()
    page.locator("tr", has_text="SAMPLE CUSTOMER").get_by_role("link").click()
    page.wait_for_url("**/entries/*")
    assert all(words in page.inner_text(".message") for words in ("A Sample", "Checked online"))
    assert any(url.endswith("/pages/1") for url in requested)
    assert page.locator("rect.cell").count() == 1
    assert (errors, [url for url in requested if not url.startswith(f"{origin}/")]) == ([], [])
