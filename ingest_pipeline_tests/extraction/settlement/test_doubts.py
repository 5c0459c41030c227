import json

import pytest

from ingest_pipeline.accounting.settlements.placing import place_settlement
from ingest_pipeline.extraction.formats import TABLE_ROUTES
from ingest_pipeline.extraction.grids import documents_in
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.settings.file import load_settings, write_starter
from ingest_pipeline.validation.contract import validate

PROFILE = """\
name = "Example Pay"

[[reports]]
recognised_by = [["Day", "Kind", "Gross", "Fee"]]
columns = { date = ["Day"], type = ["Kind"], currency = ["Currency"], payout_id = ["Batch"], rate = ["Rate"] }
money = { amount = ["Gross"], discount = ["Off"], fees = ["Fee"], net = ["Net"], sales_tax = ["Tax"] }
types = { sales = ["Sold"], refunds = ["Returned", "+Bounced"], disputes = ["Disputed"], payout = ["Paid"] }
"""


def read(more_headings, *rows, keys=""):
    lines = [f"Day,Kind,Gross,Fee{more_headings}", *(f"2025-06-14,{row}" for row in rows)]
    grid = Grid("csv", lambda: enumerate((line.split(",") for line in lines), 1))
    return documents_in(grid, Hints(profiles=json.dumps({"examplepay": PROFILE + keys})))


def asked(report):
    return [(query.code, query.place.line) for query in validate(report).queries]


def outcomes(reports):
    return [(report.currency, report.total_minor, asked(report)) for report in reports]


def test_each_row_is_in_the_currency_of_its_figures():
    reports = read("", "Sold,£100.00,-£2.00", "Sold,€50.00,-€1.00", "Sold,$70.00,-$1.00")
    assert outcomes(reports) == [("GBP", 9800, []), ("EUR", 4900, []), (None, 6900, [("currency", 4)])]


def test_a_blank_currency_is_the_reports_only_if_it_has_just_one():
    rows = ["Sold,10.00,,GBP", "Sold,20.00,,"]
    assert outcomes(read(",Currency", *rows)) == [("GBP", 3000, [])]
    assert outcomes(read(",Currency", *rows, "Sold,5.00,,USD"))[1] == (None, 2000, [("currency", 3)])


def test_a_report_in_dollars_is_not_placed_in_sterling_books(tmp_path):
    write_starter(tmp_path, "Example Ltd")
    [report] = read("", "Sold,$10.00,")
    assert [query.code for query in place_settlement(report, load_settings(tmp_path)).queries] == ["currency"]


@pytest.mark.parametrize(
    ("headings", "rows", "expected"),
    [
        ("", ["Sold,£10.00,-€1.00"], [("currency", 2)]),
        (",Currency", ["Sold,€10.00,,GBP"], [("currency", 2)]),
        (",Currency", ["Sold,$10.00,,CAD"], []),
        (",Batch", ["Sold,1,200.00,-2.00,B1", "Sold,5.00,-1.00,B1"], [("bad-amount", 2)]),
        (",Batch", ["Sold,1,200.00,-2.00,", "Sold,5.00,-1.00,B1"], [("bad-amount", 2)]),
        (",Batch", ["Sold,200.00,-2.00,B1,"], []),
        ("", ["Sold,,-2.00"], [("bad-amount", 2)]),
        ("", ["Sold,ten,-2.00"], [("bad-amount", 2)]),
        ("", ["Sold,0.00,-2.00"], []),
        (",Batch", ["Sold,5.00,,B1", "Sold,,,B1", "Paid,-5.00,,B1"], []),
        ("", ["Sold,100.00,", "Returned,30.00,"], [("line-sign", 3)]),
        (",Net", ["Disputed,30.00,,30.00"], [("line-sign", 2)]),
        ("", ["Sold,100.00,2.00"], [("line-sign", 2)]),
        ("", ["Returned,-30.00,", "Returned,30.00,"], []),
        ("", ["Bounced,30.00,"], []),
        (",Batch", ["Returned,30.00,,B1", "Paid,-30.00,,B1"], []),
    ],
)
def test_a_figure_that_nothing_proves_is_asked_about(headings, rows, expected):
    [report] = read(headings, *rows)
    assert asked(report) == expected


def test_a_profile_can_say_that_refunds_have_no_minus():
    [report] = read(",Net,Tax", "Returned,30.00,,30.00,5.00", keys='unsigned_parts = ["refunds"]')
    assert (report.sum_of("refunds"), report.lines[0].sales_tax_minor, asked(report)) == (-3000, -500, [])


def test_a_rate_converts_every_figure_of_its_row():
    [report] = read(",Off,Tax,Net,Rate", "Sold,130.00,-4.00,-10.00,20.00,58.00,0.5")
    [line] = report.lines
    assert (line.parts, line.discount_minor, line.sales_tax_minor) == (
        {"sales": 6000, "fees": -200},
        -500,
        1000,
    )
    assert asked(report) == []


def test_every_format_that_gives_a_table_may_hold_a_report():
    assert {"csv", "docx", "xlsx"} <= TABLE_ROUTES
    assert "ofx" not in TABLE_ROUTES
