"""Dates as documents spell them. The caller decides the order of day and month, once for a document."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Literal

from ingest_pipeline.model.extraction import DateOrder
from ingest_pipeline.model.period import Span

Order = DateOrder | Literal["year-first"]
ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")

# English, German, French, Dutch, Spanish, Italian, Portuguese and Nordic, without accents.
_MONTH_NAMES = (
    "january januar janner janvier januari enero gennaio janeiro",
    "february februar fevrier februari febrero febbraio fevereiro",
    "march marz maerz mrz mars maart mrt marzo marco marts",
    "april avril abril aprile",
    "may mai mei mayo maggio maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout augustus agosto augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro desember",
)
_LAST_SHORT_YEAR = 68  # as POSIX reads a two-digit year
_PERIOD_SLACK_DAYS = 62  # a statement may hold rows from before its period

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_CLOCK = r"\d{1,2}[:.]\d\d[\d:.,]* *(?:[ap]\.?m\.?)? *[a-z]{0,4} *(?:[+-][\d:]{2,5})?"
_TIME = rf"(?:(?:,? +(?:at +|- +)?|t){_CLOCK})?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_NAME = r"(?P<name>[a-z]{3,10})\.?"
_GAP = r"(?: of | de |[ ,./'-]*)"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})[-/. ](?P<month>\d{1,2})[-/. ](?P<day>\d{1,2})\.?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?:t?\d{6})?",
        r"(?P<first>\d{1,2})(?:[-/.] ?| )(?P<second>\d{1,2})(?:[-/.'] ?| )"
        r"(?P<year>\d{4}|\d\d|(?<=' )\d|(?<=')\d)",
        r"(?P<first>[0-3]\d)(?P<second>[0-3]\d)(?P<year>20\d\d)",
        r"(?P<first>\d{1,2})/(?P<second>\d{1,2})",
        rf"{_DAY}{_GAP}{_NAME}(?:{_GAP}{_YEAR})?",
        rf"{_NAME}{_GAP}{_DAY}(?:[ ,./'-]+{_YEAR})?",
        rf"(?P<year>\d{{4}}){_GAP}{_NAME}{_GAP}{_DAY}",
    )
]
_IN_TEXT = re.compile(
    r"(?<![\w/.])(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d{6}"
    r"|\d\d?(?i:st|nd|rd|th)?[ .-]{0,2}[^\W\d]{3,10}[ ,.-]{0,2}(?:\d{4}|\d\d)"
    r"|[^\W\d]{3,10}\.? \d\d?(?i:st|nd|rd|th)?,? \d{4})(?![\d/]|[.,]\d)"
)


def fold(text: str) -> str:
    """Lower case, without accents, and with single spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).split())


@lru_cache(maxsize=256)
def month_number(name: str) -> int | None:
    """The month that a folded name, or the start of one, can only mean."""
    months = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {name}" in f" {names}"]
    return months[0] if len(months) == 1 else None


@lru_cache(maxsize=16_384)
def _parts(text: str) -> dict[str, str] | None:
    plain = fold(text).strip("'\"=") if len(text) < 60 else ""
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(plain):
            parts = {name: value for name, value in found.groupdict().items() if value}
            if "name" not in parts or month_number(parts["name"]):
                return parts
    return None


def read_date(text: str, order: Order = "day-first", period: Span | None = None) -> date | None:
    """The calendar day as written, whatever time zone follows it. `period` supplies only a missing year."""
    parts = _parts(text)
    if parts is None:
        return None
    year = parts.get("year")
    if "first" not in parts:
        day, month = parts["day"], parts.get("month") or str(month_number(parts["name"]))
    elif order == "year-first" and year and len(year) == 2:
        year, month, day = parts["first"], parts["second"], year
    elif order == "month-first":
        month, day = parts["first"], parts["second"]
    else:
        day, month = parts["first"], parts["second"]
    if year is None:
        return _within(period, int(month), int(day)) if period else None
    return _date(full_year(year), int(month), int(day))


def full_year(digits: str) -> int:
    century = 0 if len(digits) == 4 else 2000 if int(digits) <= _LAST_SHORT_YEAR else 1900
    return century + int(digits)


def is_date(text: str) -> bool:
    """Whether the text is a day in either order, with or without its year."""
    leap_year = Span(date(2000, 1, 1), date(2000, 12, 31))
    return any(read_date(text, order, leap_year) for order in ORDERS)


def find_dates(text: str) -> list[str]:
    """The dates in running text, as written."""
    return [found for found in _IN_TEXT.findall(text) if is_date(found)]


def _within(period: Span, month: int, day: int) -> date | None:
    days = [_date(year, month, day) for year in range(period.start.year - 1, period.end.year + 2)]
    for span in (period, period.widened(_PERIOD_SLACK_DAYS)):
        if fitting := [each for each in days if each and span.holds(each)]:
            return fitting[0] if len(fitting) == 1 else None
    return None


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None
