import os
import random
import subprocess
import sys
from datetime import date, timedelta
from itertools import accumulate

import pyarrow as pa
import pytest

from ingest_pipeline.model.extraction import Extraction, unreadable
from ingest_pipeline.model.money import MAX_MINOR
from ingest_pipeline.model.period import today
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.model.statement import Row, Rows, Statement
from ingest_pipeline.validation.contract import validate

JUNE = date(2025, 6, 1)


def statement(*figures, dates=None, **stated):
    """Each figure is an amount, or an amount and a balance. The first is on line 2."""
    pairs = [figure if isinstance(figure, tuple) else (figure, None) for figure in figures]
    days = dates or [JUNE] * len(pairs)
    rows = (Row(n, day, "A SHOP", *pair) for n, (day, pair) in enumerate(zip(days, pairs, strict=True), 2))
    return Statement(route="csv", rows=Rows.of(rows), **stated)


def dated(*offsets, **stated):
    return statement(*[-100] * len(offsets), dates=[JUNE + timedelta(n) for n in offsets], **stated)


def having(verdict, outcome):
    return [check for check, found in verdict.checks.items() if found == outcome]


def asked(verdict):
    return [(query.code, query.place.line) for query in verdict.queries]


def test_a_statement_that_adds_up_is_ready():
    stated = {"opening_minor": 1000, "closing_minor": 1450, "total_in_minor": 700, "total_out_minor": -250}
    verdict = validate(statement((-200, 800), 700, (-50, 1450), currency="GBP", **stated))
    assert verdict.status is Status.READY
    assert having(verdict, "passed") == ["V1", "V2", "V4", "V5", "V8"]
    assert having(verdict, "not_applicable") == ["V3", "V6", "V7"]


@pytest.mark.parametrize("proves_nothing", [{}, {"closing_minor": 5}, {"opening_minor": 5}])
def test_an_export_without_balances_is_ready_but_not_called_proved(proves_nothing):
    verdict = validate(statement(-200, 700, **proves_nothing))
    assert verdict.status is Status.READY
    assert having(verdict, "passed") == ["V4"]


def test_one_wrong_balance_is_one_query_with_the_sum_and_the_difference():
    verdict = validate(statement((-1000, 429_805), (-8750, 420_155), (-55, 421_000)))
    assert verdict.status is Status.BLOCKED
    assert having(verdict, "passed") == ["V4"]
    (query,) = verdict.queries
    assert query.told("june.csv").startswith(
        "june.csv, line 3: the balance should be 4,210.55 (4,298.05 less 87.50) "
        "but reads 4,201.55, a difference of 9.00."
    )


def test_sparse_balances_prove_the_rows_between_them():
    assert validate(statement(-5, (-10, 100), -20, -30, (5, 55), -1)).checks["V1"] == "passed"
    verdict = validate(statement(-5, (-10, 100), -21, -30, (5, 55), -1))
    assert asked(verdict) == [("balance-break", 6)]
    assert "should be 0.54 (1.00 less 0.46)" in verdict.queries[0].message


def test_a_dropped_minus_fails_the_sign_check():
    verdict = validate(statement((-10, 100), (30, 70)))
    assert having(verdict, "failed") == ["V1", "V5"]
    assert "wrong way round" in verdict.queries[0].message


def test_many_breaks_give_a_few_queries_and_a_count():
    verdict = validate(statement(*[(-1, 100)] * 1206))
    assert [query.place.line for query in verdict.queries] == [3, 4, 5, 6, 7, None]
    assert verdict.queries[-1].message.startswith("1,200 more rows")


@pytest.mark.parametrize(
    ("figures", "stated", "code", "words"),
    [
        ([-10, 30], {"opening_minor": 100, "closing_minor": 121}, "does-not-add-up", "1.20 (1.00 plus 0.20)"),
        ([], {"opening_minor": 100, "closing_minor": 121}, "does-not-add-up", "difference of 0.21"),
        ([(-10, 90), (30, 120)], {"opening_minor": 0}, "opening-balance", "-0.10 (0.00 less 0.10)"),
        ([(-10, 90), 30], {"closing_minor": 90}, "closing-balance", "1.20 (0.90 plus 0.30)"),
        ([-10, 30], {"total_in_minor": 31}, "total-in", "paid in should be 0.30"),
        ([-10, 30], {"total_out_minor": 0}, "total-out", "paid out should be -0.10"),
    ],
)
def test_stated_figures_must_follow_from_the_rows(figures, stated, code, words):
    verdict = validate(statement(*figures, **stated))
    (query,) = verdict.queries
    assert (verdict.status, verdict.checks["V2"], query.code) == ("blocked", "failed", code)
    assert words in query.message


def test_amounts_are_written_in_the_currency_of_the_statement():
    verdict = validate(statement((5, 1000), (5, 1006), currency="JPY"))
    assert "should be 1,005 (1,000 plus 5)" in verdict.queries[0].message


def test_a_penny_is_seen_where_a_float_would_lose_it():
    verdict = validate(statement(*[MAX_MINOR] * 10_000, 1, *[-MAX_MINOR] * 10_000, (0, 0), opening_minor=0))
    assert verdict.checks["V2"] == "failed"


@pytest.mark.parametrize("seed", range(25))
def test_changing_dropping_or_repeating_any_row_blocks(seed):
    chance = random.Random(seed)
    amounts = [chance.choice([-1, 1]) * chance.randint(1, 99_999) for _ in range(chance.randint(3, 30))]
    rows = list(zip(amounts, accumulate(amounts), strict=True))
    rows[1:-1] = [(amount, chance.choice([balance, None])) for amount, balance in rows[1:-1]]
    at = chance.randrange(1, len(rows) - 1)
    amount, balance = rows[at]
    assert validate(statement(*rows)).status is Status.READY
    for instead in ([], [rows[at]] * 2, [(amount + 1, balance)], [(-amount, balance)]):
        verdict = validate(statement(*rows[:at], *instead, *rows[at + 1 :]))
        assert (verdict.status, verdict.checks["V1"]) == ("blocked", "failed")


@pytest.mark.parametrize(
    ("found", "queries"),
    [
        (statement(-1, None), [("no-amount", 3)]),
        (statement(-1, -1, dates=[None, JUNE]), [("no-date", 2)]),
        (statement(-1, dates=[None]), [("no-date", 2)]),
        (statement(MAX_MINOR + 1), [("too-large", 2)]),
        (statement((1, -(2**63))), [("too-large", 2)]),
        (statement(1, opening_minor=10**20), [("opening-balance-too-large", None)]),
        (statement(1, currency="pounds"), [("unknown-currency", None)]),
        (statement(1, currency="XXX"), [("unknown-currency", None)]),
        (statement(1, dates=[date(25, 6, 1)]), [("date-too-old", 2)]),
        (statement(1, dates=[today() + timedelta(30)]), [("date-in-future", 2)]),
        (Extraction(route="csv"), [("unknown-kind", None)]),
        (unreadable("empty-file", "the file is empty."), [("empty-file", None)]),
    ],
)
def test_what_cannot_be_a_figure_blocks(found, queries):
    verdict = validate(found)
    assert (verdict.status, asked(verdict)) == ("blocked", queries)


@pytest.mark.parametrize(
    "found",
    [
        dated(0, 9, 4, 30, 12),
        dated(-6, 0, 33, period_start=JUNE, period_end=date(2025, 6, 30)),
        dated(-1095, -730, -365, 0),  # interest once a year
        dated(-365, 0, 1, 2, period_start=date(2024, 6, 1)),
        statement(1, dates=[today() + timedelta(3)]),
    ],
)
def test_dates_as_banks_really_give_them_pass(found):
    assert validate(found).queries == ()


@pytest.mark.parametrize("shift", [-365, 365])
@pytest.mark.parametrize("at", range(6))
def test_a_row_a_year_adrift_is_named(at, shift):
    offsets = [-400 + 3 * n + shift * (n == at) for n in range(6)]
    verdict = validate(dated(*offsets))
    assert (verdict.status, verdict.checks["V4"]) == ("review", "failed")
    assert asked(verdict) == [("date-out-of-order", at + 2)]


def test_dates_must_agree_with_the_stated_period():
    june = {"period_start": JUNE, "period_end": date(2025, 6, 30)}
    assert asked(validate(dated(0, 61, **june))) == [("date-outside-period", 3)]
    backwards = dated(0, period_start=JUNE, period_end=date(2025, 5, 31))
    assert asked(validate(backwards)) == [("implausible-period", None)]


def test_a_quiet_month_needs_a_balance_to_show_it():
    assert validate(statement()).status is Status.REVIEW
    assert validate(statement(opening_minor=5, closing_minor=5)).status is Status.READY


def test_the_readers_own_queries_count_and_are_not_repeated():
    doubt = Query("which-sign", "is spending positive?", Status.REVIEW, "V5")
    verdict = validate(statement((-10, 90), (-10, 80), queries=(doubt,)))
    assert (verdict.status, verdict.checks["V5"], verdict.queries) == ("review", "failed", (doubt,))
    quoted = Query("bad-amount", "'1O.00' is not an amount.", place=Place(3))
    assert validate(statement(-1, None, queries=(quoted,))).queries == (quoted,)


def test_a_column_of_the_wrong_type_is_never_coerced():
    table = statement(1299).rows.table
    table = table.set_column(table.column_names.index("amount_minor"), "amount_minor", pa.array([12.99]))
    assert asked(validate(Statement(route="csv", rows=Rows(table)))) == [("uncheckable", None)]


def test_no_environment_variable_switches_validation_off(tmp_path):
    file = tmp_path / "june.ofx"
    file.write_text(
        "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>GBP<BANKTRANLIST><STMTTRN><DTPOSTED>19500601<TRNAMT>-1.00"
        "<NAME>A SHOP</STMTTRN></BANKTRANLIST></STMTRS></OFX>"
    )
    script = (
        "import sys; from ingest_pipeline.inspection import inspect_file;"
        "print(inspect_file(sys.argv[1])[0][1].queries[0].code, 'sqlalchemy' in sys.modules)"
    )
    switches = {"PANDERA_VALIDATION_ENABLED": "False", "PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY"}
    shown = subprocess.check_output(
        [sys.executable, "-c", script, file], env=os.environ | switches, text=True
    )
    assert shown == "date-too-old False\n"
