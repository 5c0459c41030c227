import pytest

from ingest_pipeline.model.results import Posted
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    assert_sound,
    balances,
    codes,
    csv_export,
    june,
    ofx_export,
    problems,
    query,
    standing,
)

COFFEE = june(17, "EXAMPLE CAFE", -300)
REFUND = june(17, "CAFE REFUND", 300)
BEFORE, AFTER = june(13, "EARLIER", -1000), june(23, "LATER", -2000)


def ofx_days(*days):
    return ofx_export([june(day, "INTEREST", 4) for day in days])


SETTLED = {
    "identical rows in one file": ([csv_export([COFFEE, COFFEE])], -600),
    "the fuller file sets the count": ([csv_export([BEFORE, COFFEE]), csv_export([COFFEE] * 3)], -1900),
    "daily interest": ([ofx_days(13, 14, 15), ofx_days(16, 17), ofx_days(14, 15, 16)], 20),
    "an equal amount a month later": ([ofx_days(13), ofx_days(44)], 8),
    "an id inside a longer one": (
        [ofx_export([BEFORE, june(17, "ALPHA", -5, "12")]), ofx_export([june(17, "OMEGA", -5, "123")])],
        -1010,
    ),
    "an id used again": (
        [
            ofx_export([june(13, "SHOP", -5, "1")]),
            ofx_export([june(13, "SHOP", -7, "1"), june(14, "SHOP", -5, "1")]),
        ],
        -17,
    ),
    "a purchase and its fee share an id": (
        [
            ofx_export([*more, june(17, "SHOP", -900, "7"), june(17, "FEE", -27, "7")])
            for more in ([], [BEFORE])
        ],
        -1927,
    ),
    "ids made afresh for each export": (
        [ofx_export([move._replace(bank_id=f"{tag}{move.date}") for move in JUNE]) for tag in "ab"],
        18025,
    ),
    "one id, reworded once booked": (
        [ofx_export([BEFORE, june(17, words, -5, "7"), AFTER]) for words in ("SHOP", "SHOP LONDON")],
        -3005,
    ),
    "another format's wording": (
        [csv_export(JUNE), ofx_export([move._replace(description="POS") for move in JUNE])],
        18025,
    ),
    "a day cut between identical rows": (
        [csv_export([BEFORE, COFFEE], 5000), csv_export([COFFEE, AFTER], 3700)],
        1400,
    ),
    "a balance that comes round again": (
        [csv_export([BEFORE, COFFEE, REFUND], 5000), csv_export([REFUND, COFFEE, AFTER], 3700)],
        1700,
    ),
    "a day's rows in another order": (
        [csv_export([BEFORE, *day, AFTER], 5000) for day in ([COFFEE, JUNE[1]], [JUNE[1], COFFEE])],
        21700,
    ),
}


@pytest.mark.parametrize(("exports", "closing"), SETTLED.values(), ids=SETTLED)
def test_these_need_no_query(books, send, exports, closing):
    for export in exports:
        send(export)
    assert (balances(books)["current"], codes(books)) == (closing, [])
    assert_sound(books)


def test_ids_belong_to_one_account(books, send):
    moves = [june(13, "ACCOUNT FEE", -500, "1")]
    send(ofx_export(moves), ofx_export(moves, "33334444"), account=None)
    assert balances(books) == {"current": -500, "savings": -500, "suspense": 1000}


def test_a_later_file_leaves_earlier_entries_alone(books, send):
    send(csv_export(JUNE[1:]))
    assert send(csv_export(JUNE + JULY)).posted == Posted(entries=3)
    assert send(csv_export(JUNE[1:], newest_first=True)).posted == Posted()
    assert books.open_items() == []


def doubtful(words, day=17):
    return csv_export([BEFORE, june(day, words, -300), AFTER])


@pytest.mark.parametrize(
    "twin", [doubtful("SOMEONE ELSE"), doubtful("EXAMPLE CAFE", 19)], ids=["words", "date"]
)
@pytest.mark.parametrize(("answer", "closing"), [("same", -3300), ("different", -3600)])
def test_an_uncertain_match_is_held_until_answered(books, send, twin, answer, closing):
    send(doubtful("EXAMPLE CAFE"), twin)
    assert balances(books)["current"] == -3300
    assert sorted(batch.checks["V7"] for batch in books.batches()) == ["failed", "passed"]
    assert_sound(books)
    books.resolve(query(books, "possible-duplicate").id, answer, why="Checked online")
    send(csv_export([AFTER, june(25, "NIL", 0)]))
    assert (balances(books)["current"], codes(books)) == (closing, [])
    assert "Checked online" in books.trace(standing(books)[1]["entry"]).decisions[0]


@pytest.mark.parametrize("step", [1, -1])
def test_one_like_row_in_exports_that_otherwise_differ_is_asked_about(books, send, step):
    others = [june(14, "MOCK MARKET", -400), COFFEE, june(22, "MOCK GARAGE", -500)]
    for export in [csv_export([BEFORE, COFFEE, AFTER]), csv_export(others)][::step]:
        send(export)
    books.resolve(query(books, "possible-duplicate").id, "different")
    assert (balances(books)["current"], codes(books)) == (-4500, [])


def test_an_answer_about_one_pair_does_not_decide_another(books, send):
    send(doubtful("EXAMPLE CAFE"), doubtful("SOMEONE ELSE"))
    books.resolve(query(books, "possible-duplicate").id, "different")
    send(doubtful("THIRD WORDING"))
    assert balances(books)["current"] >= -3600
    assert "THIRD WORDING" in problems(books)[0].message


@pytest.mark.parametrize(
    ("answer", "closing", "left"), [("leave-out", 2000, []), ("post", 1700, ["ledger-differs"])]
)
def test_a_row_that_a_proved_statement_denies_is_held(books, send, answer, closing, left):
    send(doubtful("EXAMPLE CAFE"), csv_export([BEFORE, AFTER], 5000))
    assert balances(books)["current"] == 2000
    books.resolve(query(books, "statements-disagree").id, answer)
    assert (balances(books)["current"], codes(books)) == (closing, left)
    assert_sound(books)
