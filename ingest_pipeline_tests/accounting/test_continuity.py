from datetime import date

import pytest

from ingest_pipeline.model.results import Posted
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    balances,
    codes,
    csv_export,
    june,
    mt940_export,
    ofx_export,
    query,
    standing,
)


def test_the_opening_balance_moves_when_an_earlier_statement_arrives(books, send):
    send(csv_export(JULY, 118025))
    assert balances(books)["opening_balances"] == -118025
    assert send(csv_export(JUNE, 100000)).posted == Posted(entries=4, reversals=1)
    [opening] = standing(books, "opening_balances")
    assert (opening["date"], opening["credit"]) == ("2025-06-13", "1000.00")
    assert (balances(books)["current"], codes(books)) == (120025, [])
    assert all(books.trace(document.posted_ref).reversed_by is None for document in books.documents())


def test_a_closing_balance_alone_gives_the_opening_balance(books, send):
    send(ofx_export(JUNE, closing=20000))
    assert balances(books) == {"current": 20000, "opening_balances": -1975, "suspense": -18025}


def test_a_missing_statement_is_a_query_until_it_comes(books, send):
    send(csv_export(JUNE, 100000), csv_export([june(75, "EXAMPLE CAFE", -25)], 120025))
    message = query(books, "missing-statement").message
    assert all(words in message for words in ("23 Jun 2025", "14 Aug 2025", "20.00 below"))
    assert balances(books)["current"] == 118000
    send(csv_export(JULY, 118025))
    assert (balances(books)["current"], codes(books)) == (120000, [])


@pytest.mark.parametrize("day", [13, 23], ids=["first day", "last day"])
def test_a_gap_within_the_first_or_last_day_is_noticed(books, send, day):
    send(csv_export(JUNE, 100000), csv_export([june(day, "ONE", -1), june(day, "TWO", -2)], 50000))
    assert len(codes(books)) == 1


def test_adjoining_statements_may_share_dates(books, send):
    made_in_june = [june(21, "EXAMPLE CAFE", -300), *JULY]
    send(csv_export(JUNE, 100000), csv_export(made_in_june, 118025))
    assert (balances(books)["current"], codes(books)) == (119725, [])


def test_a_period_that_ran_past_the_download_does_not_deny_later_rows(books, send):
    year = date(2025, 1, 1), date(2025, 12, 31)
    send(mt940_export(JUNE, 100000, *year), mt940_export(JUNE + JULY, 100000, *year))
    assert (balances(books)["current"], codes(books)) == (120025, [])


def test_a_period_with_no_real_ends_covers_the_days_of_its_rows(books, send):
    send(ofx_export(JUNE).replace("<BANKTRANLIST>", "<BANKTRANLIST><DTSTART>19700101<DTEND>20250630"))
    assert (books.batches()[0].start, balances(books)["current"]) == (date(2025, 6, 13), 18025)
