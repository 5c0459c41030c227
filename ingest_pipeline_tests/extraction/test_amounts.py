import pytest

from ingest_pipeline.extraction.amounts import amount_parser, currency_in, decimal_mark


@pytest.mark.parametrize(
    "text",
    [
        *["-1234.5", "(1,234.50)", "1,234.50-", "1234.50 DR", "1,234.50OD", "1,234.50 D", "−1 234.50"],
        *["-£1,234.50", "£-1,234.50", "(£1,234.50)", "£(1,234.50)", "- 1,234.50 GBP", "DR 1234.50"],
    ],
)
def test_spellings_of_money_out(text):
    assert amount_parser()(text) == -123450


@pytest.mark.parametrize("text", ["+ £1,234.50", "1,234.50 CR", "$1234.5", "EUR 1'234.50", "1234.50 USD"])
def test_spellings_of_money_in(text):
    assert amount_parser()(text) == 123450


@pytest.mark.parametrize("text", ["", "£", "12,34", "1.005", "(12.00", "--5", "1e5", "12 apples", "9" * 18])
def test_what_is_not_exactly_an_amount_is_none(text):
    assert amount_parser()(text) is None


def test_other_marks_and_exponents():
    assert amount_parser(",")("-4.904,94 €") == -490494
    assert amount_parser(",")("12.100,-") == 1210000
    assert amount_parser(".", 0)("¥1,200") == 1200


def test_the_decimal_mark_needs_a_figure_that_shows_it():
    assert decimal_mark(["1,234", "12"]) is None
    assert decimal_mark(["1.234", "12,50"]) == ","
    assert decimal_mark(["1,234", "12.50"]) == "."


def test_a_bare_dollar_names_no_currency():
    assert [currency_in(text) for text in ("£5", "Amount (EUR)", "$5", "£5 or €6")] == [
        "GBP",
        "EUR",
        None,
        None,
    ]
