"""Months, written YYYY-MM, and spans of days."""

import calendar
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ingest_pipeline.model.errors import BadInput


class Span(NamedTuple):
    """A run of days that includes both ends."""

    start: date
    end: date

    def holds(self, day: date) -> bool:
        return self.start <= day <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def widened(self, days: int) -> "Span":
        return Span(self.start - timedelta(days), self.end + timedelta(days))

    def months(self) -> list[str]:
        first, last = (day.year * 12 + day.month - 1 for day in self)
        return [f"{count // 12:04}-{count % 12 + 1:02}" for count in range(first, last + 1)]


ALL_TIME = Span(date.min, date.max)


def between(start: date | None, end: date | None) -> Span:
    """An end that is not given is open."""
    span = Span(start or date.min, end or date.max)
    if span.start > span.end:
        raise BadInput(f"The period ends on {span.end}, before it starts on {span.start}.")
    return span


def today() -> date:
    return datetime.now(ZoneInfo("Europe/London")).date()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def month_of(day: date) -> str:
    return f"{day.year:04}-{day.month:02}"


def month_span(month: str) -> Span:
    if not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", month):
        raise BadInput(f"{month!r} is not a month. Write it as YYYY-MM, for example 2026-06.")
    year, number = int(month[:4]), int(month[5:])
    return Span(date(year, number, 1), date(year, number, calendar.monthrange(year, number)[1]))


def whole_months(span: Span) -> Span:
    return Span(span.start.replace(day=1), month_span(month_of(span.end)).end)


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same days, as few spans as will hold them, in order."""
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and (span.start - runs[-1].end).days <= 1:
            runs[-1] = Span(runs[-1].start, max(runs[-1].end, span.end))
        else:
            runs.append(span)
    return runs


def spell(day: date) -> str:
    """A date for a person to read, with no doubt about day and month."""
    return f"{day.day} {day:%b %Y}"
