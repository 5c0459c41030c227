import tomllib
from pathlib import Path

import pytest

from ingest_pipeline_tests.extraction.statement.grids import amounts, balances, days, read

SHAPES = tomllib.loads(Path(__file__).with_name("shapes.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_history_without_a_question(name):
    statement = read(SHAPES[name])
    assert statement.queries == ()
    assert days(statement) == ["2026-06-02", "2026-06-03", "2026-06-14"]
    assert amounts(statement) == [-1250, 120000, -4500]
    assert balances(statement)[-1] in (None, -85750 if "card" in name else 124250)
    assert "SAMPLE SHOP" in statement.rows[0].description.upper()
    assert statement.opening_minor in (None, 10000)
    assert statement.closing_minor in (None, 124250)
    assert statement.total_in_minor in (None, 120000)
    assert statement.total_out_minor in (None, -5750)


@pytest.mark.parametrize(
    ("name", "account", "currency"),
    [
        ("lloyds", "11-22-33 00000001", None),
        ("natwest", "112233-00000001", None),
        ("nationwide", "****00001", "GBP"),
        ("rbs-card", "500000******0001", None),
        ("dkb", "DE00111122223333444455", "EUR"),
        ("monzo", None, "GBP"),
        ("virgin-money-card", None, None),
    ],
)
def test_account_and_currency_are_as_stated(name, account, currency):
    statement = read(SHAPES[name])
    assert (statement.account, statement.currency) == (account, currency)


def test_payee_and_id_are_kept():
    row = read(SHAPES["monzo"]).rows[1]
    assert (row.payee, row.bank_id, row.line) == ("Example Ltd", "tx_2", 3)


def test_stated_figures_are_evidence():
    statement = read(SHAPES["bank-of-america"])
    assert (statement.opening_minor, statement.closing_minor) == (10000, 124250)
    assert (statement.total_in_minor, statement.total_out_minor) == (120000, -5750)


def test_a_layout_is_the_shape_and_not_the_data():
    lloyds = SHAPES["lloyds"]
    assert read(lloyds).layout == read(lloyds.replace("00000001", "00000002")).layout
    assert read(lloyds).layout != read(SHAPES["hsbc"]).layout
