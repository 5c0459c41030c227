import pytest

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    balances,
    codes,
    csv_export,
    june,
    ofx_export,
    problems,
    query,
    sha256_of,
)


def month(number, opening=100000):
    """One of a run of statements, each of which takes 10.00."""
    moves = [june(31 * number + day, "EXAMPLE CAFE", -500) for day in (14, 20)]
    return csv_export(moves, opening - 1000 * number)


def answer(books, path, account):
    books.resolve(next(q.id for q in problems(books) if q.sha256 == sha256_of(path)), account)


@pytest.mark.parametrize(
    ("number", "account"),
    [
        ("00000011112222", "current"),
        ("GB00XMPL00000033334444", "savings"),
        ("4000********5555", "card"),
        ("99999911112222", None),
        ("111122223", None),
        ("222", None),
    ],
)
def test_a_statement_finds_its_account_by_number(send, number, account):
    assert send(ofx_export(JUNE, number), account=None).batches[0].account == account


def test_an_unknown_number_is_asked_about_once(books, send):
    send(ofx_export(JUNE, "77778888"), ofx_export(JULY, "77778888"), account=None)
    assert balances(books) == {}
    books.resolve(query(books, "unknown-account").id, "bank:reserve")
    send(ofx_export([june(80, "INTEREST", 5)], "77778888"), account=None)
    assert (balances(books)["reserve"], codes(books)) == (20030, [])
    assert '[accounts.reserve]\ntype = "bank"' in (books.folder / "ingest.toml").read_text()


@pytest.mark.parametrize("wrong", ["savigns", "travel", "expense:meals", "bank:two words"])
def test_a_wrong_answer_leaves_the_settings_alone(books, send, wrong):
    send(csv_export(JUNE), account=None)
    before = (books.folder / "ingest.toml").read_text()
    with pytest.raises(BadInput):
        books.resolve(query(books, "unknown-account").id, wrong)
    assert (books.folder / "ingest.toml").read_text() == before


def test_a_flag_cannot_overrule_the_number_in_the_file(books, send):
    send(ofx_export(JUNE, "33334444"), account="current")
    assert (balances(books), codes(books)) == ({}, ["unknown-account"])


def test_an_unknown_folder_is_asked_about_once(books, send):
    send(csv_export(JUNE), account="Example Bank")
    books.resolve(query(books, "unknown-account").id, "savings")
    send(csv_export(JULY), account="Example Bank")
    assert (balances(books)["savings"], codes(books)) == (20025, [])


def test_sending_a_file_again_with_its_account_answers_the_query(books, send):
    send(csv_export(JUNE), account=None)
    send(csv_export(JUNE), account="savings")
    assert (balances(books)["savings"], codes(books)) == (18025, [])


@pytest.mark.parametrize("answered", [0, 2, 4])
def test_one_answer_places_a_run_of_statements_but_not_another_accounts(books, file, answered):
    ours, other = [file(month(number)) for number in range(5)], file(month(-1, opening=777))
    books.run([*ours, other])
    answer(books, ours[answered], "current")
    assert balances(books)["current"] == 95000
    assert [found.sha256 for found in problems(books)] == [sha256_of(other)]


def test_a_statement_waits_for_the_one_that_joins_it_on(books, file):
    first = file(month(0))
    books.run([first])
    answer(books, first, "current")
    books.run([file(month(2))])
    assert codes(books) == ["unknown-account"]
    books.run([file(month(1))])
    assert (balances(books)["current"], codes(books)) == (97000, [])


def test_without_balances_a_layout_needs_familiar_rows(books, file):
    first = file(csv_export(JUNE))
    books.run([first])
    answer(books, first, "current")
    same_days = [
        JUNE[0],
        june(15, "EXAMPLE STATIONERS", -1),
        JUNE[1],
        june(20, "SAMPLE CUSTOMER", 2),
        JUNE[2],
    ]
    strangers = [june(75, "INTEREST", 12), june(76, "BONUS", 7)]
    books.run([file(csv_export(moves)) for moves in (JULY, same_days, strangers)])
    assert (balances(books)["current"], codes(books)) == (20025, ["unknown-account"] * 2)
