"""A second engine is played by a table, so that each misreading is the one that the test chose."""

import datetime as dt

import pytest

from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.extraction.statement.repair import read_repaired
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Status
from ingest_pipeline.validation.contract import validate

HEAD = [
    ("Example Bank statement",),
    ("Account number 12345678",),
    ("Period 1 March 2026 to 31 March 2026",),
    ("Opening balance", "", "1,000.00"),
    ("Closing balance", "", "2,045.83"),
    (),
]
ROWS = [
    ("Date", "Description", "Amount", "Balance"),
    ("02 Mar 2026", "Example Stationers", "-87.50", "912.50"),
    ("09 Mar 2026", "Sample Trading", "1,204.16", "2,116.66"),
    ("13 Mar 2026", "Specimen Railways", "-39.08", "2,077.58"),
    ("20 Mar 2026", "Example Cafe", "-25.00", "2,052.58"),
    ("28 Mar 2026", "Account charge", "-6.75", "2,045.83"),
]
AMOUNTS = [-8750, 120416, -3908, -2500, -675]
DATES = [dt.date(2026, 3, day) for day in (2, 9, 13, 20, 28)]


def words(lines, misread):
    for at, line in enumerate(lines):
        for column, cell in enumerate(line):
            text = misread.get(cell, cell)
            x = (40, 140, 400 - 5 * len(text), 500 - 5 * len(text))[column]
            for word in text.split():
                yield Word(word, x, 50 + 16 * at, x + 5 * len(word), 58 + 16 * at)
                x += 5 * len(word) + 3


def read(first, second=None, *, balances=True, is_blotted=False):
    lines = HEAD + [row if balances else row[:3] for row in ROWS]
    seen = list(words(lines, second or {}))

    def look_again(boxes):
        return [
            " ".join(w.text for w in seen if top <= w.top < bottom and w.left < right and w.right > left)
            for left, top, right, bottom in boxes
        ]

    page = Page(1, 595, 842, list(words(lines, first)), look_again, lambda boxes: [is_blotted] * len(boxes))
    [statement] = read_repaired(read_statements, [page], Hints())
    return statement, validate(statement)


def test_a_sound_scan_is_left_alone():
    statement, verdict = read({})
    assert (verdict.status, statement.rereadings) == (Status.READY, ())


@pytest.mark.parametrize(
    ("misread", "balances"),
    [
        ({"-39.08": "-39.03"}, True),
        ({"-39.08": "39.08"}, True),
        ({"-39.08": "-3g.O8"}, True),
        ({"-6.75": "GIS"}, True),
        ({"2,116.66": "2,116.86"}, True),
        ({"1,000.00": "1,600.00"}, True),
        ({"-39.08": "-39.03", "2,077.58": "2,071.58"}, True),
        ({"-39.08": "-39.03", "-6.75": "-8.75"}, False),
        ({"13 Mar 2026": "l3 Nar 2026"}, True),
        ({"13 Mar 2026": "23 Mar 2026"}, True),
        ({"13 Mar 2026": ""}, True),
        ({"13 Mar 2026": "I3 Mar 2026"}, True),
        ({"02 Mar 2026": ""}, True),
        ({"28 Mar 2026": ""}, True),
    ],
)
def test_a_misreading_is_mended_and_both_readings_are_kept(misread, balances):
    statement, verdict = read(misread, balances=balances)
    assert verdict.status is Status.READY
    assert [(row.date, row.amount_minor) for row in statement.rows] == list(zip(DATES, AMOUNTS, strict=True))
    assert {each.second: each.first for each in statement.rereadings} == misread


def test_a_comma_read_as_a_point_is_the_same_figure():
    statement, verdict = read({"1,204.16": "1,264.16"}, {"1,204.16": "1.204.16"})
    assert (verdict.status, statement.rows[1].amount_minor) == (Status.READY, 120416)


@pytest.mark.parametrize("second", ["-39.03", "-39.09", ""])
def test_arithmetic_never_supplies_a_figure(second):
    statement, verdict = read({"-39.08": "-39.03"}, {"-39.08": second})
    assert (verdict.status, statement.rows[2].amount_minor) == (Status.BLOCKED, -3903)


def test_a_sign_that_the_second_reading_misses_mends_nothing():
    _, verdict = read({"1,204.16": "-1,204.16"})
    assert verdict.status is Status.BLOCKED


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ({"-87.50": "-86.50", "-25.00": "-26.00"}, {}, "unsure-amounts"),
        ({"13 Mar 2026": "18 Mar 2026"}, {}, "unsure-date"),
        ({}, {"13 Mar 2026": ""}, "unsure-date"),
        ({HEAD[2][0]: "Period 1 March 2026 to 30 March 2026"}, {}, "unsure-date"),
        ({HEAD[1][0]: "Account number 12345878"}, {}, "unsure-account"),
    ],
)
def test_what_no_balance_can_settle_is_asked(first, second, code):
    _, verdict = read(first, second, balances=False)
    assert (verdict.status, [query.code for query in verdict.queries]) == (Status.REVIEW, [code])


def test_one_disagreement_does_not_unsettle_a_sum_that_holds():
    _, verdict = read({}, {"-25.00": "-26.00"}, balances=False)
    assert verdict.status is Status.READY


@pytest.mark.parametrize(("is_blotted", "codes"), [(False, []), (True, ["unsure-date"])])
def test_a_row_shares_the_date_above_only_if_its_own_place_is_blank(is_blotted, codes):
    statement, verdict = read({"13 Mar 2026": ""}, {"13 Mar 2026": ""}, is_blotted=is_blotted)
    assert [query.code for query in verdict.queries] == codes
    assert [row.date.day for row in statement.rows] == [2, 9, 9, 20, 28]


@pytest.mark.parametrize(
    ("printed", "second"),
    [("13 Mar 2026", "23 Mar 2026"), ("28 Mar 2026", "18 Mar 2026"), ("02 Mar 2026", "02 Feb 2026")],
)
def test_a_date_read_only_once_must_suit_its_neighbours_and_the_period(printed, second):
    _, verdict = read({printed: ""}, {printed: second})
    assert "unsure-date" in [query.code for query in verdict.queries]


def test_a_day_read_as_letters_does_not_leave_the_month_and_year_as_a_date():
    short = {row[0]: row[0].replace("2026", "26") for row in ROWS[1:]}
    statement, verdict = read(short | {"09 Mar 2026": "Og Mar 26"}, short)
    assert (verdict.status, [row.date for row in statement.rows]) == (Status.READY, DATES)
