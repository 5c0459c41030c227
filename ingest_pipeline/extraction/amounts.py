"""Amounts as documents decorate them: symbols, brackets, a trailing minus, CR, DR and OD."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ingest_pipeline.model.money import MAX_MINOR, DecimalMark, number_parser

MARKS: tuple[DecimalMark, DecimalMark] = (".", ",")

# Codes that are also English words, such as ALL and TOP, are left out: this list is searched for in text.
_CODES = (
    "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNH CNY COP CZK DKK EGP EUR GBP GHS HKD HRK HUF IDR ILS INR ISK "
    "JOD JPY KES KRW KWD LKR LTL LVL MXN MYR NGN NOK NZD OMR PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND "
    "TRY TWD UAH UGX USD VND XAF XOF ZAR"
).replace(" ", "|")
# A bare $, ¥ or kr names no single currency.
_SYMBOLS = {
    "£": "GBP",
    "€": "EUR",
    "₹": "INR",
    "US$": "USD",
    "A$": "AUD",
    "C$": "CAD",
    "NZ$": "NZD",
    "zł": "PLN",
}
# What each of the other signs may stand for, the likeliest first.
_SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP", "BRL"),
    "¥": ("JPY", "CNY", "CNH"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}
_NAMES = {
    "GBP": r"(?:pounds? )?sterling|(?:british |gb |uk )?pounds?",
    "EUR": "euros?",
    "USD": r"(?:u\.?s\.?|united states) dollars?",
    "CAD": "canadian dollars?",
    "AUD": "australian dollars?",
    "CHF": "swiss francs?",
    "JPY": "(?:japanese )?yen",
    "CNY": "(?:chinese )?(?:yuan|renminbi)",
    "PLN": "(?:polish )?z[lł]oty",
    "INR": "indian rupees?",
    "ZAR": "south african rand",
    "AED": "uae dirhams?",
    "CZK": "czech koruna|kč",
    "$": r"(?:(?:new zealand|hong kong|singapore) )?dollars?",
    "kr": r"(?:(?:swedish|norwegian|danish) )?kron(?:a|e|er|or)|kr",
}
CURRENCY_NAME = "|".join(_NAMES.values())
UNIT = rf"{_CODES}|[A-Z]{{0,2}}\$|[£€¥₹]|kr\.?|zł|Kč"
_SIDES = {"cr": 1, "c": 1, "h": 1, "dr": -1, "db": -1, "d": -1, "od": -1, "s": -1}

_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{_CODES}|[A-Z]{{0,2}}\$|zł)(?![A-Za-z])|[£€₹]")
_UNIT_OR_NAME = re.compile(
    rf"(?<![^\W\d_])(?:{CURRENCY_NAME}|{_CODES}|zł)(?![^\W\d_])|(?:(?<![a-z])[a-z]{{1,2}})?\$|[£€₹¥]",
    re.IGNORECASE,
)
_DECORATED = re.compile(
    rf"(?P<before>(?:[\s(+-]|{UNIT}|CR|DR)*)(?P<number>[.,]?\d(?:[\d.,'’\s]*\d)?)(?:[.,]-{{1,2}})?"
    rf"(?P<after>(?:[\s)+-]|{UNIT})*)(?P<side>{'|'.join(_SIDES)})?\.?",
    re.IGNORECASE,
)
_DASHES = str.maketrans("−–—‐‑", "-----", "\u200e\u200f\ufeff")


class _Parts(NamedTuple):
    number: str
    sign: int
    side: int


@lru_cache(maxsize=8192)  # a figure is split once for its size and again for its side
def _split(text: str) -> _Parts | None:
    found = _DECORATED.fullmatch(text.translate(_DASHES).strip().strip("'\"=")) if len(text) < 60 else None
    if found is None:
        return None
    around = (found["before"] + found["after"]).lower()
    side = _SIDES.get((found["side"] or "").lower(), ("cr" in around) - ("dr" in around.replace("idr", "")))
    minus = "-" in around or "(" in around
    if around.count("(") != around.count(")") or around.count("-") + around.count("+") > 1:
        return None
    return _Parts(re.sub(r"\s", " ", found["number"]), side or (-1 if minus else 1), side)


@cache
def amount_parser(mark: DecimalMark = ".", places: int = 2) -> Callable[[str], int | None]:
    """A function from text such as `(£1,234.50)` to minor units, or None. DR and OD are negative."""
    bare = number_parser(mark, places)

    def parse(text: str) -> int | None:
        minor = bare(text)
        if minor is None and (parts := _split(text)) and (size := bare(parts.number)) is not None:
            minor = parts.sign * size
        return minor if minor is None or -MAX_MINOR <= minor <= MAX_MINOR else None

    return parse


def is_amount(text: str) -> bool:
    """Whether the text is an amount with either decimal mark."""
    return any(amount_parser(mark, 3)(text) is not None for mark in MARKS)


def side_of(text: str) -> int:
    """1 for an amount marked as a credit, -1 for one marked as a debit or overdrawn, otherwise 0."""
    parts = _split(text)
    return parts.side if parts else 0


def currency_in(text: str) -> str | None:
    """The currency that a code or symbol in the text names, if there is just one."""
    named = {_SYMBOLS.get(found, found) for found in _CURRENCY.findall(text)}
    codes = {code for code in named if "$" not in code}
    return codes.pop() if len(codes) == 1 else None


def units_in(text: str) -> list[str]:
    """Each currency's code, or a shared sign such as $, in a figure, a money heading or a stated currency.

    Not for running text, where Euro and Try are words like any other.
    """
    return list(dict.fromkeys(map(_unit, _UNIT_OR_NAME.findall(text))))


def _unit(written: str) -> str:
    named = (unit for unit, names in _NAMES.items() if re.fullmatch(names, written, re.IGNORECASE))
    symbol = _SYMBOLS.get(written.upper()) or _SYMBOLS.get(written.lower())
    return symbol or next(named, "$" if "$" in written else written.upper())


def stands_for(unit: str) -> tuple[str, ...]:
    """The currencies that a shared sign may mean. Empty for a code."""
    return _SHARED_SIGNS.get(unit, ())


def distinct_units(units: Iterable[str]) -> list[str]:
    """Codes first, then any shared sign that none of them explains. More than one is a mixture."""
    found = list(dict.fromkeys(units))
    codes = [unit for unit in found if not stands_for(unit)]
    return codes + [unit for unit in found if stands_for(unit) and not {*stands_for(unit)} & {*codes}]


def decimal_mark(texts: Iterable[str]) -> DecimalMark | None:
    """The mark that most amounts can only be read with. `1,234` and `12` show nothing."""
    votes = 0
    for text in texts:
        point, comma = (amount_parser(mark, 3)(text) is not None for mark in MARKS)
        votes += point - comma
    return None if votes == 0 else "." if votes > 0 else ","
