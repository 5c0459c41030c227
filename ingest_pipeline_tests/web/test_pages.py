"""The desk's pages and forms."""

import io
import re

import pytest
from fastapi.testclient import TestClient
from lxml import html
from PIL import Image

from ingest_pipeline.web.access import Access
from ingest_pipeline.web.app import create_app
from ingest_pipeline_tests.builders import JUNE, balances, codes, csv_export, june, query
from ingest_pipeline_tests.paperwork import invoice
from ingest_pipeline_tests.web.misprints import misprinted

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def desk(books, monkeypatch):
    monkeypatch.setenv("INGEST_API_TOKEN", "sample")
    app = create_app(books.folder, Access.from_environment())
    return TestClient(app, headers={"Authorization": "Bearer sample", "Accept": "text/html"})


def opened(desk, path):
    response = desk.get(path)
    assert response.status_code == 200, path
    return html.fromstring(response.text, base_url=str(response.url))


def submit(desk, page, button, **typed):
    """Press a button, with its form as a browser would send it."""
    [pressed] = page.xpath("//button[contains(., $words)]", words=button)[:1]
    values = dict(next(pressed.iterancestors("form")).form_values()) | typed
    named = {pressed.get("name"): pressed.get("value")} if pressed.get("name") else {}
    return desk.post(page.base_url, data=values | named)


def query_page(desk, books, code, suffix=""):
    return opened(desk, f"/queries/{query(books, code).id}{suffix}")


@pytest.mark.parametrize("path", ["/", "/balances", "/vat", "/vat?box=1", "/payroll", "/accounts/current"])
def test_empty_books_have_every_page(desk, path):
    assert opened(desk, path).xpath("//nav")


def test_every_link_answers_and_document_text_stays_text(desk, books, send, file):
    send(csv_export([*JUNE, june(24, MARKUP, -100)], 0))
    books.run([file(csv_export([june(40, MARKUP, -1)] * 3, balances=[5, 9, 8]))], account="savings")
    books.run([file(invoice(), "a&<b>.pdf"), file(b"%PDF-1.4", "cut.pdf")])
    waiting, seen, shown = ["/"], set(), set()
    while waiting:
        page = opened(desk, path := waiting.pop())
        assert not page.xpath("//*[@onerror] | //b"), path
        shown |= {path.split("/")[1]} if MARKUP in page.text_content() else set()
        links = set(page.xpath("//a/@href[starts-with(., '/') and not(starts-with(., '/documents'))]"))
        waiting += links - seen
        seen |= links
    assert shown >= {"queries", "accounts", "entries"}


def test_any_row_since_the_last_balance_can_be_corrected(desk, books, file):
    rows = ["01/06/2025,A,1.00,101.00", "02/06/2025,B,-9.00,", *[f"0{d}/06/2025,C,-1.00," for d in (3, 4, 5)]]
    text = "\n".join(["Date,Description,Amount,Balance", *rows, "13/06/2025,D,-1.00,95.00"])
    books.run([file(text)], account="current")
    assert "?line=3" in query_page(desk, books, "balance-break").xpath("//a/@href")
    page = query_page(desk, books, "balance-break", "?line=3")
    submit(desk, page, "Correct and check", set_amount="-2.00", why="Checked online")
    assert balances(books)["current"] == 9500


def test_a_refused_correction_keeps_what_was_typed(desk, books, file):
    books.run([file(misprinted({"200.00": "290.00"}), "june.pdf")])
    page = query_page(desk, books, "balance-break")
    refused = submit(desk, page, "Correct and check", set_amount="2oo", why="Checked online")
    assert refused.status_code == 422
    assert {"2oo", "Checked online"} <= set(html.fromstring(refused.text).xpath("//*[@id='row']//@value"))


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize(("changes", "right"), [({"200.00": "290.00"}, 460), ({"1,187.50": "1,137.50"}, 540)])
def test_the_figure_at_fault_is_outlined_where_it_is_printed(desk, books, file, changes, right, sideways):
    books.run([file(misprinted(changes, sideways=sideways), "june.pdf")])
    page = query_page(desk, books, "balance-break")
    [cell] = page.xpath("//rect[@class='cell']")
    x, y, width, height = (float(cell.get(name)) for name in ("x", "y", "width", "height"))
    assert x + width == pytest.approx(right, abs=5)
    picture = Image.open(io.BytesIO(desk.get(page.xpath("//image/@href")[0]).content)).convert("L")
    assert picture.resize((600, 800)).crop((x, y, x + width, y + height)).getextrema()[0] < 128


def test_a_payee_can_become_a_rule(desk, books, send):
    send(csv_export([JUNE[0]]))
    page = query_page(desk, books, "unexplained-payee")
    submit(desk, page, "Save", answer="office", rule=page.xpath("//*[@name='rule']/@value")[0])
    assert (balances(books)["office"], codes(books)) == (1250, [])
    assert re.search("(?i)example stationers", (books.folder / "ingest.toml").read_text())
