"""An accepted statement, arranged by day for posting."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ingest_pipeline.model.period import Span
from ingest_pipeline.model.statement import Row, Rows, Statement

BANK = "bank:"  # starts the scope of an account's entries


@dataclass(eq=False)
class Source:
    acceptance_id: int
    batch_id: int
    subject: str  # names the document in a decision
    filename: str
    statement: Statement
    span: Span
    is_proved: bool  # its balances show that no row is missing

    @cached_property
    def is_page(self) -> bool:
        """Read from a page, whose wording is often cut short. The bank's export is preferred."""
        return bool(self.statement.rows) and self.statement.rows[0].page is not None

    @cached_property
    def _by_day(self) -> tuple[Any, Any]:
        days = self.statement.rows.table["date"].to_numpy()
        positions = np.argsort(days, kind="stable")
        return days[positions], positions

    @cached_property
    def last_date(self) -> date:
        """Of its last row. The stated period may run on past the day that the export was made."""
        days = self._by_day[0]
        return days[-1].item() if len(days) else self.span.start

    def _positions(self, span: Span) -> Any:
        days, positions = self._by_day
        first, last = (np.datetime64(day) for day in span)
        return positions[days.searchsorted(first) : days.searchsorted(last, side="right")]

    def within(self, span: Span) -> Iterator[tuple[int, Row]]:
        """Each row on these days, with its position in the statement."""
        positions = self._positions(span)
        if not len(positions):
            return iter(())
        first = positions.min()
        nearby = self.statement.rows.table.slice(first, positions.max() - first + 1)
        return zip(positions.tolist(), Rows(nearby.take(positions - first)), strict=True)

    @cached_property
    def _running_totals(self) -> Any:
        amounts = self.statement.rows.table["amount_minor"].to_numpy()
        return np.concatenate([[0], amounts[self._by_day[1]].cumsum()])

    def balances_around(self, day: date) -> tuple[int, int] | None:
        """The balance before and after this statement's rows on one day."""
        before = self.statement.balance_before_minor
        if before is None:
            return None
        days, when = self._by_day[0], np.datetime64(day)
        first, last = (self._running_totals[days.searchsorted(when, side=side)] for side in ("left", "right"))
        return before + int(first), before + int(last)

    def holds_whole(self, day: date) -> bool:
        """An export may start or stop in the middle of a day, so only the days between are certain."""
        stated = Span(self.statement.period_start or date.min, self.statement.period_end or date.max)
        return max(stated.start, self.span.start) < day < min(stated.end, self.span.end)


class Sighting(NamedTuple):
    """One statement's row for a movement."""

    source: Source
    position: int
    row: Row

    @property
    def day(self) -> date:
        assert self.row.date is not None  # an accepted row is complete
        return self.row.date

    @property
    def amount_minor(self) -> int:
        return self.row.amount_minor or 0

    @property
    def subject(self) -> str:
        return row_subject(self.source.subject, self.position, self.row)


def row_subject(document: str, position: int, row: Row) -> str:
    """Names a row in a decision. If a correction moves the row, the answer does not pass to another."""
    return f"{document}:{position}:{row.date}:{row.amount_minor}"
