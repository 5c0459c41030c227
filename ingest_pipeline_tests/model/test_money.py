import random

import pytest

from ingest_pipeline.model.money import exponent, format_minor, number_parser


@pytest.mark.parametrize(
    ("text", "minor"),
    [("0.29", 29), ("-1,234.5", -123450), ("+.05", 5), ("7", 700), ("1.2300", 123), ("1,23,456", 12345600)],
)
def test_a_number_becomes_minor_units(text, minor):
    assert number_parser()(text) == minor
    assert number_parser(",")(text.translate(str.maketrans(".,", ",."))) == minor


@pytest.mark.parametrize(
    "text", ["", "-", ".", "12,34", "1.234", "1e3", "0,123", "--5", "1.2.3", "٣", "9" * 19]
)
def test_nothing_is_rounded_or_guessed(text):
    assert number_parser()(text) is None


@pytest.mark.parametrize(
    ("currency", "text"), [("GBP", "-1,234.56"), ("JPY", "-123,456"), ("KWD", "-123.456")]
)
def test_each_currency_has_its_own_places(currency, text):
    assert format_minor(-123456, currency) == text
    parse, rng = number_parser(".", exponent(currency)), random.Random(1)
    for minor in (rng.randint(-(10**size), 10**size) for size in range(13) for _ in range(20)):
        assert (
            parse(format_minor(minor, currency))
            == parse(format_minor(minor, currency, grouped=False))
            == minor
        )
