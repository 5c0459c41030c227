from datetime import date

import pytest

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.results import Correction, JournalTotals, Posted
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    SETTINGS,
    assert_sound,
    balances,
    codes,
    csv_export,
    june,
    ofx_export,
    problems,
    query,
    rule,
    standing,
)

# The second row should be 200.00.
MISTYPED = csv_export([JUNE[0], june(17, "SAMPLE CUSTOMER", 2000), JUNE[2]], balances=[98750, 118750, 118025])


def test_a_statement_posts_its_rows_and_its_opening_balance(books, send):
    assert send(csv_export(JUNE, 100000)).posted == Posted(entries=4)
    assert balances(books) == {"current": 118025, "opening_balances": -100000, "suspense": -18025}
    assert [b.amount_minor for b in books.balances(date(2025, 6, 13))] == [98750, -100000, 1250]
    assert books.journal_totals("2025-06") == JournalTotals(
        entries=4, debits_minor=121975, credits_minor=121975
    )
    assert_sound(books)


def test_running_again_posts_nothing(books, send, open_books):
    send(csv_export(JUNE, 100000))
    assert books.run().posted == send(csv_export(JUNE, 100000)).posted == Posted()
    assert open_books('[accounts.other]\ntype = "bank"\n').run().posted == Posted()


def test_posting_alone_takes_nothing_from_an_unchecked_or_failed_document(books, file):
    books.add(file(MISTYPED), account="current")
    books.add(file(ofx_export(JULY, "33334444")))
    assert books.post() == Posted()
    assert set(books.months_waiting()) == {"2025-06", "2025-07"}
    assert [batch.status for batch in books.validate()] == ["blocked", "ready"]
    assert [batch.account for batch in books.decompose()] == ["savings"]
    books.post()
    assert balances(books) == {"savings": 2000, "suspense": -2000}
    assert books.months_waiting() == {}


def test_every_row_has_one_fate(books, send):
    rows = ["13/06/2025,ONE,-1.00,Completed", "14/06/2025,TWO,-2.00,Completed"]
    more = [
        "15/06/2025,NIL,0.00,Completed",
        "16/06/2025,UNDONE,-4.00,Reverted",
        "16/06/2025,SIX,6.00,Completed",
    ]
    early = [rows[0], "14/06/2025,TWO,-2.00,Pending"]
    for lines in (early, rows + more):
        send("\n".join(["Date,Description,Amount,State", *lines]))
    send(MISTYPED, account="savings")
    fates = [(b.rows_posted, b.rows_duplicate, b.rows_excluded, b.rows_queried) for b in books.batches()]
    assert fates == [(1, 0, 1, 0), (2, 1, 2, 0), (0, 0, 0, 3)]
    assert balances(books)["current"] == 300
    assert_sound(books)


def test_a_fee_is_posted_apart(books, send):
    send(
        "Date,Description,Amount,Fee,Balance\n13/06/2025,A,50.00,0.00,50.00\n14/06/2025,B,-10.00,0.25,39.75\n"
    )
    assert balances(books) == {"current": 3975, "fees": 25, "suspense": -4000}


def test_another_currency_is_not_posted_at_face_value(books, send, open_books, file):
    send(ofx_export(JUNE, currency="EUR"))
    assert (balances(books), codes(books)) == ({}, ["foreign-currency"])
    yen = open_books(name="yen", settings=SETTINGS.replace("[company]", '[company]\ncurrency = "JPY"'))
    yen.run([file(csv_export(JUNE))], account="current")
    assert (balances(yen), codes(yen)) == ({}, ["foreign-currency"])


def test_a_correction_is_validated_again_and_outlives_every_run(books, send, open_books):
    send(MISTYPED)
    books.resolve(problems(books)[0].id, Correction(line=3, amount="210.00"), why="Guessed")
    assert (balances(books), codes(books)) == ({}, ["balance-break"])
    books.resolve(problems(books)[0].id, Correction(line=3, amount="£200"), why="Checked online")
    assert (balances(books)["current"], codes(books)) == (118025, [])
    assert send(MISTYPED).posted == Posted()
    changed = SETTINGS.replace('type = "bank"', 'type = "bank"\nspending = "negative"')
    assert open_books(settings=changed).run().posted == Posted()
    assert_sound(books)


@pytest.mark.parametrize(
    ("rows", "correction"),
    [
        ([0, 2], Correction(line=2, action="add-after", date=date(2025, 6, 17), amount="200.00")),
        ([0, 1, 1, 2], Correction(line=4, action="remove")),
    ],
)
def test_a_row_can_be_added_or_removed(books, send, rows, correction):
    send(csv_export([JUNE[i] for i in rows], balances=[(98750, 118750, 118025)[i] for i in rows]))
    books.resolve(problems(books)[0].id, correction, why="Checked online")
    assert (balances(books)["current"], codes(books)) == (118025, [])
    assert_sound(books)


@pytest.mark.parametrize(
    ("cell", "unread", "figure"),
    [
        ("200.00", "2OO.OO", {"amount": "200"}),
        ("1187.50", "11B7.5O", {"balance": "1187.50"}),
        ("17/06/2025", "37/06/2025", {"date": date(2025, 6, 17)}),
    ],
)
def test_only_the_figure_that_could_not_be_read_settles_its_query(books, send, cell, unread, figure):
    send(csv_export(JUNE + JULY, 100000).replace(cell, unread, 1))
    books.resolve(problems(books)[0].id, Correction(line=3, description="REWORDED"), why="Tidier")
    assert balances(books) == {}
    books.resolve(problems(books)[0].id, Correction(line=3, **figure), why="Checked online")
    assert (balances(books)["current"], codes(books)) == (120025, [])


@pytest.mark.parametrize(
    ("answer", "why", "message"),
    [
        ("accept", "Looks fine", "does not answer"),
        (Correction(line=3, amount="200"), " ", "Say why"),
        (Correction(line=9, amount="200"), "Checked", "No rows stand on line 9"),
        (Correction(line=3, amount="2,00"), "Checked", "not an amount"),
        (Correction(line=3), "Checked", "Say what to change"),
    ],
)
def test_a_bad_answer_changes_nothing(books, send, answer, why, message):
    asked = send(MISTYPED).queries
    with pytest.raises(BadInput, match=message):
        books.resolve(asked[0].id, answer, why=why)
    assert (books.run().queries, balances(books)) == (asked, {})


def test_a_doubt_is_accepted_with_a_reason(books, send):
    send(csv_export([*JUNE, june(-400, "OLD CHEQUE", -100), *JULY]))
    asked = query(books, "date-out-of-order")
    with pytest.raises(BadInput, match="Say why"):
        books.resolve(asked.id, "accept")
    books.resolve(asked.id, "accept", why="Cashed late", who="A Sample")
    assert balances(books)["current"] == 19925
    assert "A Sample: accept as read (Cashed late)" in books.trace("JNL-1").decisions[0]
    with pytest.raises(BadInput, match="answered already"):
        books.resolve(asked.id, "accept", why="Again")


def test_correcting_one_foreign_row_does_not_let_the_others_through(books, send):
    foreign = "<CURRENCY><CURSYM>EUR</CURRENCY><NAME>EXAMPLE"
    asked = send(ofx_export(JUNE).replace("<NAME>EXAMPLE", foreign)).queries[0]
    books.resolve(asked.id, Correction(line=asked.place.line, amount="-11.00"), why="Converted")
    assert (balances(books), codes(books)) == ({}, ["foreign-currency"])


def spending(day):
    return ofx_export([june(day, "EXAMPLE CAFE", 300)], "5555", kind="DEBIT")


def test_the_sign_of_spending_is_asked_once_for_an_account(books, send):
    send(spending(13), spending(14), account=None)
    books.resolve(query(books, "sign").id, "spending-positive")
    send(spending(15), account=None)
    assert (balances(books)["card"], codes(books)) == (-900, [])


def test_a_lost_copy_that_must_be_read_again_is_a_query(books, send):
    document = send(spending(13), account=None).arrivals[0].document
    (books.folder / "documents" / document.stored_path).unlink()
    books.resolve(query(books, "sign").id, "spending-positive")
    assert (codes(books), books.months_waiting()) == (["cannot-read-again"], {})
    send(spending(13), account=None)
    assert (balances(books)["card"], codes(books)) == (-300, [])


def test_an_accounts_date_order_settles_what_the_file_leaves_open(open_books, file):
    books = open_books('[accounts.us]\ntype = "bank"\nidentifiers = []\ndate_order = "month-first"\n')
    books.run([file("Date,Description,Amount\n03/04/2025,EXAMPLE CAFE,-3.00\n")])
    books.resolve(query(books, "unknown-account").id, "us")
    assert [line["date"] for line in standing(books, "us")] == ["2025-03-04"]


def test_each_leg_of_a_transfer_is_posted_once(open_books, file):
    books = open_books(rule("TO SAVINGS", "transfers") + rule("FROM CURRENT", "transfers"))
    books.run([file(ofx_export([june(13, "TO SAVINGS", -5000)] * 2))])
    assert balances(books) == {"current": -10000, "transfers": 10000}
    books.run([file(ofx_export([june(14, "FROM CURRENT", 5000)] * 2, "33334444"))])
    assert balances(books) == {"current": -10000, "savings": 10000}
