"""The date order and the number format, each decided once for a whole document."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import amount_parser, decimal_mark
from ingest_pipeline.extraction.dates import ORDERS, Order, find_dates, read_date
from ingest_pipeline.extraction.statement.arrays import Figures, distinct, figures, matching
from ingest_pipeline.extraction.statement.chain import rises_and_falls
from ingest_pipeline.extraction.statement.notes import calendar_in, period_in, texts_of
from ingest_pipeline.model.extraction import DateOrder
from ingest_pipeline.model.money import DecimalMark
from ingest_pipeline.model.period import Span, spell
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.reading.grid import Line

EPOCH = date(1970, 1, 1)

_SAMPLE_CELLS = 500
_TIGHTER = 10  # how many times shorter a span must be to cast doubt on a longer one


@dataclass(frozen=True)
class DateChoice:
    order: Order
    open_to_hints: bool = False
    query: Query | None = None


def days_of(column: pa.ChunkedArray, order: Order, period: Span | None) -> Figures:
    """Each date as a count of days from 1970."""
    return figures(
        column, lambda text: (day - EPOCH).days if (day := read_date(text, order, period)) else None
    )


def usual_order(mark: DecimalMark, currencies: Collection[str | None], first_date: str) -> DateOrder | None:
    """Day first, where anything shows that the document is British or European."""
    is_european = mark == "," or "." in first_date or "GBP" in currencies or "EUR" in currencies
    return "day-first" if is_european else None


def choose_date_order(
    dates: pa.ChunkedArray,
    other_dates: Sequence[str],
    notes: Sequence[Line],
    *,
    profile: DateOrder | None,
    hint: DateOrder | None,
    custom: DateOrder | None,
) -> DateChoice:
    """`custom` is the order usual where the account is held. It counts only when there is no hint."""
    texts = distinct(dates)
    periods = {order: period_in(notes, order) for order in ORDERS}
    years = {order: calendar_in(notes, order) for order in ORDERS}
    read = {order: {t: day for t in texts if (day := read_date(t, order, years[order]))} for order in ORDERS}
    first, second = read.values()
    if doubt := _year_first_doubt(texts, max(first, second, key=len)):
        return doubt
    if len(first) != len(second):
        return DateChoice(max(ORDERS, key=lambda order: len(read[order])))
    elsewhere = [*other_dates, *(day for text in texts_of(notes) for day in find_dates(text))]
    if proved := _only([all(read_date(text, order) for text in elsewhere) for order in ORDERS]):
        return DateChoice(proved)
    if first == second and periods["day-first"] == periods["month-first"]:
        return DateChoice("day-first")
    in_period = [bool(span) and all(map(span.holds, read[o].values())) for o, span in periods.items() if span]
    in_sequence = [min(rises_and_falls(days_of(dates, order, years[order]))) == 0 for order in ORDERS]
    shown = (_only(in_period) if len(in_period) == 2 else None) or _only(in_sequence)
    expected = profile or hint or custom
    if shown and expected in (shown, None):
        return DateChoice(shown, open_to_hints=True)
    if (
        expected
        and not shown
        and (profile or hint or not _far_tighter(read[_other(expected)], read[expected]))
    ):
        return DateChoice(expected, open_to_hints=profile is None)
    if hint and hint == profile:
        return DateChoice(hint, open_to_hints=True)
    guess = shown or min(ORDERS, key=lambda order: _far_tighter(read[_other(order)], read[order]))
    example = next((t for t in first if t in second and first[t] != second[t]), None)
    ask = _ask(example, first[example], second[example]) if example else None
    return DateChoice(guess, open_to_hints=True, query=ask)


def _only(passes: Sequence[bool]) -> DateOrder | None:
    return ORDERS[list(passes).index(True)] if sum(passes) == 1 else None


def _other(order: DateOrder) -> DateOrder:
    return ORDERS[1 - ORDERS.index(order)]


def _far_tighter(one: dict[str, date], other: dict[str, date]) -> bool:
    if min(len(one), len(other)) < 3:
        return False
    short, long = ((max(days.values()) - min(days.values())).days for days in (one, other))
    return short * _TIGHTER < long


def _year_first_doubt(texts: Sequence[str], usual: dict[str, date]) -> DateChoice | None:
    """26-06-01, 26-06-02 and 26-06-05 are more likely days in one June than Junes in three years."""
    read = {text: day for text in texts if (day := read_date(text, "year-first"))}
    if len(read) < len(usual) or not _far_tighter(read, usual):
        return None
    example = next((text for text in usual if text in read and read[text] != usual[text]), None)
    if example is None:
        return None
    message = (
        f"The date {example} was read year first, as {spell(read[example])}, but could be "
        f"{spell(usual[example])}. Accept it if that is right, or export it with four-digit years."
    )
    return DateChoice("year-first", query=Query("year-first", message, Status.REVIEW, "V4"))


def _ask(text: str, one: date, other: date) -> Query:
    message = (
        f"The date {text} could be {spell(one)} or {spell(other)}, and the file does not settle which. "
        "Say whether its dates are day-first or month-first."
    )
    return Query("date-order", message, Status.REVIEW, "V4")


def choose_decimal_mark(money: pa.ChunkedArray, sterling: bool) -> tuple[DecimalMark, Query | None]:
    marked = matching(money, "[.,]")
    telling = np.flatnonzero(marked & ~matching(money, r"^\D*\d{1,3}[.,]\d{3}\D*$"))
    spread = telling[:: len(telling) // _SAMPLE_CELLS + 1].tolist()
    if mark := decimal_mark(money[place].as_py() for place in spread):
        return mark, None
    example = money[int(marked.argmax())].as_py() if marked.any() else None
    if example is None or (sterling and not matching(money, r"\.").any()):
        return ".", None
    message = (
        f"The mark in {example} could be a decimal mark or could group thousands, and no other figure "
        "settles which. Check the amounts, or export the file again with pence shown."
    )
    guess: DecimalMark = "." if amount_parser(".")(example) is not None else ","
    return guess, Query("number-format", message, Status.REVIEW)
