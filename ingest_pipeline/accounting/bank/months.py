"""One account's month, worked out from the statements that cover it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from ingest_pipeline.accounting.bank.repeats import Held, Overlaps
from ingest_pipeline.accounting.bank.sources import Sighting, Source
from ingest_pipeline.model.period import Span, month_of, month_span
from ingest_pipeline.model.statement import Row
from ingest_pipeline.model.workings import UnpostedRow


class BankLine(NamedTuple):
    """One movement of money, however many statements show it."""

    date: date
    amount_minor: int
    acceptance_id: int
    position: int
    wordings: Sequence[Row]  # its row in each statement, the posted one first

    @property
    def before_fee_minor(self) -> int:
        return self.amount_minor - self.wordings[0].fee_minor

    @property
    def text(self) -> str:
        """All that the statements say of it."""
        row = self.wordings[0]
        if len(self.wordings) == 1 and not row.payee:
            return row.description
        texts = [text for row in self.wordings for text in (row.payee, row.description) if text]
        return " | ".join(dict.fromkeys(texts))


@dataclass
class Month:
    lines: list[BankLine] = field(default_factory=list)
    unposted: list[UnpostedRow] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)

    def moved_by_day(self) -> dict[date, int]:
        moved: Counter[date] = Counter()
        for line in self.lines:
            moved[line.date] += line.amount_minor
        return moved


def by_month(sources: list[Source], overlaps: Overlaps, months: list[str]) -> Iterator[tuple[Span, Month]]:
    """One month at a time, so that a very long statement is never held as objects."""
    contested = _contested(overlaps)
    for name in months:
        span, month = month_span(name), contested.pop(name, Month())
        pieces = list(_pieces(span, overlaps.days))
        for source in (source for source in sources if source.span.overlaps(span)):
            for piece, is_contested in pieces:
                _add_rows(month, source, piece, is_contested)
        month.lines.sort(key=lambda line: line.date)
        yield span, month


def _add_rows(month: Month, source: Source, span: Span, is_contested: bool) -> None:
    for position, row in source.within(span):
        assert row.date is not None
        if not row.amount_minor:
            month.unposted.append(UnpostedRow(row.date, source.acceptance_id, position, "excluded"))
        elif not is_contested:
            month.lines.append(BankLine(row.date, row.amount_minor, source.acceptance_id, position, (row,)))


def _pieces(span: Span, contested: list[Span]) -> Iterator[tuple[Span, bool]]:
    """The span cut into runs of days, each marked by whether several statements cover it."""
    start = span.start
    for run in (run for run in contested if run.overlaps(span)):
        if start < run.start:
            yield Span(start, run.start - timedelta(1)), False
        yield Span(max(start, run.start), min(run.end, span.end)), True
        start = run.end + timedelta(1)
    if start <= span.end:
        yield Span(start, span.end), False


def _contested(overlaps: Overlaps) -> dict[str, Month]:
    months: dict[str, Month] = defaultdict(Month)

    def where(sighting: Sighting) -> tuple[int, int]:
        return sighting.source.acceptance_id, sighting.position

    for movement in overlaps.movements:
        first, month = movement[0], months[month_of(movement[0].day)]
        month.lines.append(BankLine(first.day, first.amount_minor, *where(first), [s.row for s in movement]))
        month.unposted += [
            UnpostedRow(first.day, *where(s), "duplicate", *where(first)) for s in movement[1:]
        ]
    for held in overlaps.held:
        month = months[month_of(held.sighting.day)]
        month.held.append(held)
        month.unposted.append(UnpostedRow(held.sighting.day, *where(held.sighting), "queried"))
    for sighting in overlaps.left_out:
        months[month_of(sighting.day)].unposted.append(
            UnpostedRow(sighting.day, *where(sighting), "excluded")
        )
    return months
