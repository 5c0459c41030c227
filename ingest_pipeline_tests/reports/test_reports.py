import pytest

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline_tests.builders import JULY, JUNE, csv_export, journal, june, query, sha256_of, standing


def test_an_entry_leads_to_its_line_in_each_file(books, file):
    first, second = file(csv_export(JUNE)), file(csv_export(JUNE[1:] + JULY, newest_first=True))
    books.run([first, second], account="current")
    trace = books.trace("jnl-2")
    assert [(line.account, line.amount_minor) for line in trace.lines] == [
        ("current", 20000),
        ("suspense", -20000),
    ]
    found = [(e.document.sha256, e.place.line, e.route, e.integrity) for e in trace.evidence]
    assert found == [(sha256_of(first), 3, "csv", "OK"), (sha256_of(second), 5, "csv", "OK")]
    (books.folder / "documents" / trace.evidence[0].document.stored_path).write_text("altered")
    assert books.trace("2").evidence[0].integrity == "CHANGED"
    with pytest.raises(BadInput, match="no entry"):
        books.trace("JNL-99")


def test_a_trace_shows_reversals_and_who_decided(books, send):
    send(csv_export(JUNE))
    books.resolve(query(books, "unexplained-payee", "CUSTOMER").id, "sales", who="A Sample")
    assert (books.trace("JNL-2").reversed_by, books.trace("JNL-4").reverses) == ("JNL-000004", "JNL-000002")
    assert books.trace("JNL-5").basis == "the history of SAMPLE CUSTOMER"
    books.resolve("JNL-5", "other_income", who="B Sample", why="A grant")
    decisions = books.trace(standing(books)[1]["entry"]).decisions
    assert "A Sample: payee" in decisions[0]
    assert "B Sample: category other_income (A grant)" in decisions[1]


def test_the_export_has_a_row_for_each_line(books, send):
    sha256 = send(csv_export([june(13, 'SAMPLE, "A"', -123456)])).arrivals[0].document.sha256
    source = ["GBP", "", "bank/current/2025/2025-06-statement.csv", sha256]
    assert [list(line.values()) for line in journal(books)] == [
        ["JNL-000001", "2025-06-13", "current", "1200", "Current", 'SAMPLE, "A"', "", "1234.56", *source],
        ["JNL-000001", "2025-06-13", "suspense", "9998", "Suspense", 'SAMPLE, "A"', "1234.56", "", *source],
    ]


def test_exported_text_is_never_a_formula(books, send):
    texts = ["=SUM(A1:A9)", "+SHOP", "-SHOP", "@SHOP"]
    send(csv_export([june(13, text, -100) for text in texts]))
    assert [line["description"] for line in standing(books)] == [f"'{text}" for text in texts]
