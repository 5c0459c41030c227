import pytest

from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.results import Posted
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    balances,
    csv_export,
    june,
    ofx_export,
    query,
    rule,
    standing,
)


def cafe(*days):
    return ofx_export([june(day, "EXAMPLE CAFE", -day) for day in days])


def move_line(books, position, account):
    return books.resolve(standing(books)[position]["entry"], account)


def categories(books):
    return [books.trace(line["entry"]).lines[1].account for line in standing(books)]


@pytest.mark.parametrize(
    ("description", "payee"),
    [
        ("CARD PAYMENT TO Example Cafe ON 13 JUN", "EXAMPLE CAFE"),
        ("DD EXAMPLE POWER 00123456", "EXAMPLE POWER"),
        ("1234 13JUN25 SAMPLE & CO, LONDON", "SAMPLE & CO"),
        ("000123", "000123"),
        ("", "(NO DESCRIPTION)"),
    ],
)
def test_a_payee_is_the_name_without_what_changes(description, payee):
    assert payee_of(description) == payee


def test_the_first_rule_that_matches_wins(open_books, file):
    rules = rule("customer", "refunds", "out") + rule("example  stationers", "office")
    books = open_books(rules + rule("EXAMPLE", "travel") + rule("CUSTOMER", "sales"))
    assert books.run([file(ofx_export(JUNE + JULY))]).queries == []
    assert categories(books) == ["office", "sales", "office", "sales", "travel"]


def test_editing_a_rule_reposts_only_what_it_changes(open_books, file):
    open_books(rule("CUSTOMER", "sales") + rule("RAIL", "office")).run([file(ofx_export(JUNE + JULY))])
    books = open_books(rule("SAMPLE CUSTOMER", "sales") + rule("RAIL", "travel"))
    assert books.run().posted == Posted(entries=1, reversals=1)
    assert balances(books) == {"current": 20025, "sales": -25000, "travel": 3000, "suspense": 1975}


def test_suspense_is_one_query_a_payee_and_the_answer_lasts(books, send):
    send(csv_export([june(13, "EXAMPLE CAFE 0113", -300), june(44, "EXAMPLE CAFE 0714", -450)]))
    [asked] = send(csv_export([june(15, "CARD PAYMENT TO EXAMPLE CAFE", -50)]), account="savings").queries
    assert "EXAMPLE CAFE: 3 lines up to 14 Jul 2025, together 8.00 out" in asked.message
    assert books.resolve(asked.id, "expense:meals").posted == Posted(entries=3, reversals=3)
    assert (
        send(csv_export([june(-60, "EXAMPLE CAFE", -1)]), csv_export([june(80, "EXAMPLE CAFE", -2)])).queries
        == []
    )
    assert balances(books) == {"current": -753, "savings": -50, "meals": 803}


def test_a_default_moves_only_when_two_of_the_latest_three_agree(books, send):
    send(cafe(1))
    books.resolve(query(books, "unexplained-payee").id, "office")
    send(cafe(2, 3, 4, 5, 6, 7))
    move_line(books, 2, "travel")
    assert categories(books) == ["office", "office", "travel", "office", "office", "office", "office"]
    move_line(books, 3, "sundries")
    move_line(books, 5, "travel")
    assert categories(books) == ["office", "office", "travel", "sundries", "office", "travel", "travel"]


def test_one_confirmed_row_is_not_a_default(books, send):
    send(cafe(1, 2, 3))
    move_line(books, 1, "travel")
    assert categories(books) == ["suspense", "travel", "suspense"]
    assert move_line(books, 2, "travel").queries == []


def test_a_persons_choice_beats_a_rule_and_survives_another_export(books, send, open_books):
    send(ofx_export(JUNE))
    move_line(books, 0, "postage")
    send(csv_export([move._replace(description=f"POS {move.description} LONDON") for move in JUNE], 0))
    books = open_books(rule("STATIONERS", "office"))
    books.run()
    assert categories(books) == ["postage", "suspense", "office"]


def test_a_choice_moves_the_very_line_of_two_that_are_identical(books, send):
    coffee = june(17, "EXAMPLE CAFE", -300)
    send(csv_export([JUNE[0], coffee], 0), csv_export([coffee, JUNE[2]], -1550))
    ref = standing(books)[2]["entry"]
    books.resolve(ref, "travel")
    assert books.trace(ref).reversed_by
    assert balances(books)["travel"] == 300


@pytest.mark.parametrize(
    ("ref", "account", "message"),
    [
        ("JNL-1", "travle", "Did you mean 'travel'"),
        ("JNL-1", "savings", "transfers"),
        ("JNL-4", "travel", "bank line"),
        ("JNL-99", "travel", "standing entry"),
    ],
)
def test_only_a_bank_line_moves_and_only_to_a_category(books, send, ref, account, message):
    send(csv_export(JUNE, 100000))
    with pytest.raises(BadInput, match=message):
        books.resolve(ref, account)
