"""Parts a file into its statements: one for each account and period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, groupby, takewhile

from ingest_pipeline.extraction.dates import ORDERS, read_date
from ingest_pipeline.extraction.statement.printed.facts import Fact, facts_in
from ingest_pipeline.extraction.statement.printed.sheets import Item, Mark, Note, Run, Sheets
from ingest_pipeline.extraction.statement.vocabulary import mentions

_MISREAD_DIGITS = 2


@dataclass
class Part:
    items: list[Item | Fact] = field(default_factory=list)

    @cached_property
    def runs(self) -> list[Run]:
        return [item for item in self.items if isinstance(item, Run)]

    @cached_property
    def marks(self) -> list[Mark]:
        return [item for item in self.items if isinstance(item, Mark)]

    @cached_property
    def notes(self) -> list[Note]:
        return [item for item in self.items if isinstance(item, Note)]

    @cached_property
    def head(self) -> "Part":
        """All that comes before the first row."""
        return Part(list(takewhile(lambda item: not _has_rows(item), self.items)))

    @cached_property
    def _facts(self) -> list[Fact]:
        return [item for item in self.items if isinstance(item, Fact)]

    def facts(self, *kinds: str) -> list[Fact]:
        return [fact for fact in self._facts if fact.kind in kinds]

    @property
    def pages(self) -> list[int]:
        return sorted({_page(item) for item in self.items})


def _has_rows(item: Item | Fact) -> bool:
    return isinstance(item, Run) and any(cells.moves for cells in item.lines)


def _page(item: Item | Fact) -> int:
    return (
        item.lines[0].page
        if isinstance(item, Run)
        else item.cells.page
        if isinstance(item, Mark)
        else item.page
    )


def parts_of(sheets: Sheets) -> list[Part]:
    parts = [Part()]
    between: list[Item | Fact] = []  # since the last row
    known = _Known()
    for item in _with_facts(sheets.items):
        if not _has_rows(item):
            between.append(item)
            continue
        if parts[-1].items and (cut := known.cut(between, _page(parts[-1].items[-1]), sheets)) is not None:
            parts[-1].items += between[:cut]
            known.note(between[:cut])
            parts.append(Part())
            between, known = between[cut:], _Known(numbers=known.numbers)
        known.note(between)
        parts[-1].items += [*between, item]
        between = []
    cut = known.cut(between, _page(parts[-1].items[-1]), sheets) if parts[-1].items else None
    quiet = Part(between[cut:] if cut is not None else [])
    if quiet.facts("opening") and quiet.facts("closing"):
        parts[-1].items += between[:cut]
        return [*parts, quiet]
    parts[-1].items += between
    return parts


def _with_facts(items: list[Item]) -> Iterator[Item | Fact]:
    for _, group in groupby(items, _page):
        on_page = [item for item in group if not isinstance(item, Note) or item.phrases]
        notes = [item for item in on_page if isinstance(item, Note)]
        places = count()
        for item in on_page:
            yield item
            if isinstance(item, Note):
                yield from facts_in(notes, next(places))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


@dataclass
class _Known:
    """What the statement so far has said of itself."""

    numbers: set[str] = field(default_factory=set)
    periods: set[str] = field(default_factory=set)
    period_ends: set[tuple[int, int, int]] = field(default_factory=set)  # which end, its month and its day
    openings: set[str] = field(default_factory=set)

    def note(self, items: list[Item | Fact]) -> None:
        for fact in (item for item in items if isinstance(item, Fact)):
            if fact.kind in ("number", "iban"):
                self.numbers.add(_digits(fact.text))
            elif fact.kind == "period":
                self.periods.add(_digits(fact.day)[:2] + _digits(fact.day)[-2:] + fact.day[3:6].lower())
                for end, text in enumerate((fact.text, fact.day)):
                    days = (read_date(text, order) for order in ORDERS)
                    self.period_ends |= {(end, day.month, day.day) for day in days if day}
            elif fact.kind == "opening" and not (fact.is_stacked and self.openings):
                self.openings.add(_digits(fact.text))

    def cut(self, between: list[Item | Fact], last_page: int, sheets: Sheets) -> int | None:
        """Where another statement starts among the items between two rows, if one does."""
        has_closed = False
        for place, item in enumerate(between):
            reopens = has_closed and isinstance(item, Mark) and item.label == "opening"
            has_closed |= isinstance(item, Mark) and item.label == "closing"
            if reopens or self._is_new(item, sheets.is_scan):
                if _page(item) > last_page:
                    return next(at for at, each in enumerate(between) if _page(each) == _page(item))
                return max((at + 1 for at in range(place) if _is_ending(between[at])), default=0)
        return None

    def _is_new(self, item: Item | Fact, is_scan: bool) -> bool:
        if isinstance(item, Note):
            return any(len(p.text) < 30 and mentions(p.text, "new_account") for p in item.phrases[:2])
        if not isinstance(item, Fact):
            return False
        other = _Known()
        other.note([item])
        if other.numbers and self.numbers:
            (number,) = other.numbers
            return not any(_is_same(number, each, _MISREAD_DIGITS * is_scan) for each in self.numbers)
        is_new_period = bool(self.periods and other.periods - self.periods)
        if is_scan:  # a misreading moves one end of a period, or its year, but not both ends
            is_new_period &= self.period_ends.isdisjoint(other.period_ends)
        return is_new_period or bool(self.openings and other.openings - self.openings)


def _is_ending(item: Item | Fact) -> bool:
    return isinstance(item, Mark) or (isinstance(item, Fact) and item.is_total)


def _is_same(one: str, other: str, slips: int) -> bool:
    return (
        one in other or other in one or (len(one) == len(other) and sum(map(str.__ne__, one, other)) <= slips)
    )
