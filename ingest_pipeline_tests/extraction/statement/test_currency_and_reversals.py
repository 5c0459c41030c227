import pytest

from ingest_pipeline.extraction.statement.descriptions import joined
from ingest_pipeline_tests.builders import SETTINGS, balances
from ingest_pipeline_tests.builders import codes as open_codes
from ingest_pipeline_tests.extraction.statement import typed
from ingest_pipeline_tests.extraction.statement.grids import amounts, codes, read

EXPORT = """{note}
Date,Description,Amount{heading},Balance
2025-06-14,CARD PAYMENT SHOP,-{before}10.00{after},90.00
2025-06-15,CARD PAYMENT CAFE,-{before}20.00{after},70.00
"""
PAGE = """
Example Bank     1 June 2025 to 30 June 2025
{note}
Sort code 20-00-00    Account number 10000001
Opening balance   {unit}100.00
Closing balance   {unit}135.00

Date     Description     Paid out {heading:3}    Paid in {heading:3}    Balance
02 Jun   Example Cafe            5.00                     95.00
09 Jun   Sample Ltd                            40.00     135.00
"""
PAIR = "Date,Description,Paid out,Paid in{}\n14/06/2025,SHOP,10.00,{}\n15/06/2025,{},,-500.00{}"
MARKED = "Date,Description,Amount\n14/06/2025,SHOP,10.00 DR\n15/06/2025,A,{}\n16/06/2025,B,-50.00 CR"


def export(**given):
    return EXPORT.format(**dict.fromkeys(("note", "heading", "before", "after"), "") | given)


def currency_of(statement):
    return statement.currency, "".join(statement.possible_currencies[:1])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (None, "")),
        ({"before": "$"}, (None, "USD")),
        ({"before": "HK$"}, (None, "USD")),
        ({"before": "¥"}, (None, "JPY")),
        ({"after": " kr"}, (None, "SEK")),
        ({"after": " Kč"}, ("CZK", "")),
        ({"after": " usd"}, ("USD", "")),
        ({"heading": " ($)"}, (None, "USD")),
        ({"heading": " in Euro"}, ("EUR", "")),
        ({"note": "Currency: US Dollar"}, ("USD", "")),
        ({"note": "Currency: CAD", "before": "$"}, ("CAD", "")),
        ({"note": "Opening balance,$100.00"}, (None, "USD")),
        ({"note": "Account name: Euro Example Ltd"}, (None, "")),
    ],
)
def test_an_export_keeps_what_it_shows_of_its_currency(given, expected):
    statement = read(export(**given))
    assert (currency_of(statement), amounts(statement), codes(statement)) == (expected, [-1000, -2000], [])


def test_a_sign_that_is_not_the_stated_currencys_is_a_mixture():
    assert codes(read(export(heading=" (GBP)", before="¥"))) == ["currency"]


@pytest.mark.parametrize(
    ("note", "heading", "unit", "expected"),
    [
        ("Currency: Euro", "", "", ("EUR", "")),
        ("Euro Business Account Statement", "", "", ("EUR", "")),
        ("US Dollar Currency Account Statement", "($)", "", ("USD", "")),
        ("", "($)", "", (None, "USD")),
        ("", "", "$", (None, "USD")),
        ("Euro Example Ltd", "", "", (None, "")),
        ("Ask about our Euro account", "", "", (None, "")),
    ],
)
def test_a_page_keeps_what_it_shows_of_its_currency(note, heading, unit, expected):
    statement, verdict = typed.read(PAGE.format(note=note, heading=heading, unit=unit))
    assert (currency_of(statement), verdict.queries) == (expected, ())


@pytest.mark.parametrize(
    ("currency", "posted", "asked"), [("GBP", None, True), ("CAD", 7000, False)], ids=["GBP", "CAD"]
)
def test_dollars_post_only_into_books_in_dollars(open_books, file, currency, posted, asked):
    books = open_books(settings=SETTINGS.replace("[company]", f'[company]\ncurrency = "{currency}"'))
    books.run([file(export(before="$"))], account="current")
    assert (balances(books).get("current"), "foreign-currency" in open_codes(books)) == (posted, asked)


@pytest.mark.parametrize(
    ("text", "expected", "asked"),
    [
        (PAIR.format("", "", "UNPAID CHEQUE", ""), [-1000, -50000], ["reversal"]),
        (PAIR.format("", "", "PAYMENT THANK YOU", ""), [-1000, 50000], []),
        (PAIR.format(",Balance", ",990.00", "A", ",490.00"), [-1000, -50000], []),
        (PAIR.format(",Balance", ",990.00", "A", ",1490.00"), [-1000, 50000], []),
        ("Date,Description,Paid out,Paid in\n14/06/2025,SHOP,-5.00,", [-500], []),
        ("Date,Description,Paid out,Paid in\n14/06/2025,FEE REVERSAL,-5.00,", [500], ["reversal"]),
        (MARKED.format("50.00 CR"), [-1000, 5000, -5000], ["reversal"]),
        (MARKED.format("-20.00 CR"), [-1000, 2000, 5000], []),
        (
            "Date,Description,Amount,CR/DR\n14/06/2025,SHOP,10.00,DR\n15/06/2025,A,-50.00,CR",
            [-1000, -5000],
            ["reversal"],
        ),
    ],
)
def test_a_minus_that_may_be_a_reversal_is_proved_or_asked_about(text, expected, asked):
    statement = read(text)
    assert (amounts(statement), codes(statement)) == (expected, asked)


def test_a_lone_fee_refund_is_money_in_where_the_profile_gives_the_sign():
    statement = read(
        "Type,Started Date,Completed Date,Description,Amount,Fee,State\n"
        "CARD_REFUND,2025-06-14,2025-06-14,SHOP,10.00,-0.25,COMPLETED"
    )
    assert (amounts(statement), codes(statement)) == ([1025], [])


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("Example Sh", "EXAMPLE SHOP 12"), "EXAMPLE SHOP 12"),
        (("Paid to Sample Ltd", "", "SAMPLE LTD"), "Paid to Sample Ltd"),
        (("AB", "CAB FARE"), "AB CAB FARE"),
    ],
)
def test_a_description_says_each_thing_once(texts, expected):
    assert joined(*texts) == expected
