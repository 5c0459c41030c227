"""The year of rows that print none, where no period gives it."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from ingest_pipeline.extraction.dates import ORDERS, read_date
from ingest_pipeline.extraction.statement.printed.entries import Entry
from ingest_pipeline.extraction.statement.printed.parts import Part
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import Statement

_YEAR = re.compile(r"(?<!\S)(?<!\d )20\d\d(?=[.,;:)]?(?: \D|$))")  # and not part of a longer number
_NEAR_DAYS = 62


def guessed_last_day(part: Part, entries: Sequence[Entry]) -> dt.date | None:
    """The day of the latest row, in the only year that the text around the rows names."""
    if _print_years(entries):
        return None
    phrases = (phrase.text for note in part.notes for phrase in note.phrases)
    years = {int(year) for text in phrases for year in _YEAR.findall(text)}
    if len(years) != 1:
        return None
    (year,) = years
    span = Span(dt.date(year, 1, 1), dt.date(year, 12, 31))
    texts = {text for entry in entries for text in entry.dates.values()}
    readings = ({day for text in texts if (day := read_date(text, order, span))} for order in ORDERS)
    days = max([sorted(reading) for reading in readings], key=len)
    # Rows may run over New Year, so the latest is the one before the longest wait.
    waits = {day: (then - day).days % 366 for day, then in zip(days, days[1:] + days[:1], strict=True)}
    return max(days, key=waits.__getitem__, default=None)


def year_doubts(
    part: Part, entries: Sequence[Entry], statement: Statement, is_guess: bool
) -> Iterator[Query]:
    """A year taken from some date on the page must put the rows close to that date."""
    if statement.period_end or not statement.span or _print_years(entries):
        return
    sources = (part.facts("issued") or part.facts("day"))[:1]
    stated = [day for fact in sources for order in ORDERS if (day := read_date(fact.text, order))]
    is_near = any(abs((day - statement.span.end).days) <= _NEAR_DAYS for day in stated)
    if (is_guess or sources or part.facts("aside_day")) and not is_near:
        message = (
            f"The rows give no year and the statement gives no period, so {statement.span.end.year} is "
            "a guess. Check the dates, and accept them if they are right."
        )
        yield Query("year", message, Status.REVIEW, "V4")


def _print_years(entries: Sequence[Entry]) -> bool:
    first = next((text for entry in entries for text in entry.dates.values()), "")
    return any(read_date(first, order) for order in ORDERS)
