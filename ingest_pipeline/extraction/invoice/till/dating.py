"""The day of the sale, from among the dates on a receipt."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ingest_pipeline.extraction.dates import ORDERS, find_dates, read_date
from ingest_pipeline.extraction.invoice.till.rows import Row
from ingest_pipeline.extraction.invoice.till.words import says
from ingest_pipeline.model.extraction import DateOrder
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.query import NOWHERE, Place, Query, Status

_CLOCK = re.compile(r"\d:[0-5]\d")
_RUN_INTO_CLOCK = re.compile(r"([-/.](?:20)?\d\d)(\d\d:\d\d)")
_RUN_INTO_LABEL = re.compile(r"(?i)(?<=date)\.?|(?<=[-/.]) (?=\d)|(?<=\d) (?=[-/.]\d)")
_YEARS = range(2000, 2069)


@dataclass(frozen=True)
class Dating:
    date: dt.date | None = None
    place: Place = NOWHERE
    queries: tuple[Query, ...] = ()
    open_to_hints: bool = False


@dataclass(frozen=True)
class _Sighting:
    row: Row
    word: Word
    text: str

    @property
    def rank(self) -> int:
        """A till stamps the sale with its time, or labels it. Eight digits alone may be a product's code."""
        return (bool(_CLOCK.search(self.row.text)) or "date" in self.row.letters) - self.text.isdigit()

    def day(self, order: DateOrder) -> dt.date | None:
        return read_date(self.text, order)


def find_date(rows: Sequence[Row], usual: DateOrder | None, hinted: DateOrder | None) -> Dating:
    """`usual` is the order where the receipt's money is spent, if that is known."""
    seen = [each for row in rows if not says(row.letters, "other_date") for each in _sightings(row)]
    if not seen:
        return Dating()
    best = max(seen, key=lambda each: each.rank)
    peers = [each for each in seen if each.rank == best.rank]
    orders = [order for order in ORDERS if all(each.day(order) for each in peers)]
    orders = orders or [order for order in ORDERS if best.day(order)]
    is_open = usual is None and len({best.day(order) for order in orders}) > 1
    order = next(each for each in (usual, hinted, *orders) if each and each in orders)
    place, queries = best.row.place(best.word), []
    if len({each.day(order) for each in peers}) > 1 or not _is_confirmed(best, seen, order):
        message = (
            f"the date reads {best.text}, but another reading or another line differs. Check it, and set it."
        )
        queries.append(Query("unsure-date", message, Status.REVIEW, place=place, fields=("date",)))
    elif is_open and hinted is None:
        either = " or ".join(spell(day) for each in orders if (day := best.day(each)))
        message = f"the date {best.text} could be {either}. Say whether it is day-first or month-first."
        queries.append(Query("date-order", message, Status.REVIEW, "V4", place))
    return Dating(best.day(order), place, tuple(queries), is_open)


def _is_confirmed(best: _Sighting, seen: Sequence[_Sighting], order: DateOrder) -> bool:
    day = best.day(order)
    if best.rank < 0:
        return False
    if sum(each.day(order) == day for each in seen) > 1:
        return True
    return any(read_date(text, order) == day for text in _dates_in(best.row.second_reading(best.word)))


def _sightings(row: Row) -> Iterator[_Sighting]:
    for text in _dates_in(row.text):
        if found := re.search(r"\s*".join(map(re.escape, "".join(text.split()))), row.text):
            # Whole words, since a box cut from within one is only a guess.
            start = len(re.sub(r"\S*$", "", row.text[: found.start()]))
            end = len(row.text) - len(re.sub(r"^\S*", "", row.text[found.end() :]))
            yield _Sighting(row, row.line.piece(start, end), text)


def _dates_in(text: str) -> list[str]:
    parted = _RUN_INTO_CLOCK.sub(r"\1 \2", text.replace("\t", " "))
    found = find_dates(parted) or find_dates(_RUN_INTO_LABEL.sub(_gap, parted))
    return [each for each in found if any((day := read_date(each, o)) and day.year in _YEARS for o in ORDERS)]


def _gap(found: re.Match[str]) -> str:
    return "" if found[0] == " " else " "
