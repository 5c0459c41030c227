"""Which days of a period an account's statements leave out."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from ingest_pipeline.model.period import Span, whole_months

# An export names no period, and a few days at either end of one may simply have been quiet.
_QUIET_DAYS = 7
_DAY = timedelta(1)


class Covered(NamedTuple):
    span: Span
    states_period: bool
    opening_minor: int | None
    closing_minor: int | None

    @property
    def reach(self) -> Span:
        if self.states_period:
            return self.span
        quiet, months = self.span.widened(_QUIET_DAYS), whole_months(self.span)
        return Span(max(quiet.start, months.start), min(quiet.end, months.end))


def missing_days(statements: Iterable[Covered], period: Span) -> list[Span]:
    return [
        Span(max(gap.start, period.start), min(gap.end, period.end))
        for gap in _gaps(sorted(statements, key=lambda statement: statement.span), period)
        if gap.start <= gap.end and gap.overlaps(period)
    ]


def _gaps(statements: list[Covered], period: Span) -> Iterator[Span]:
    if not statements:
        yield period
        return
    latest = statements[0]
    yield Span(period.start, latest.reach.start - _DAY)
    for statement in statements[1:]:
        if latest.closing_minor is None or statement.opening_minor is None:
            yield Span(latest.reach.end + _DAY, statement.reach.start - _DAY)
        elif latest.closing_minor != statement.opening_minor:  # otherwise nothing moved in between
            yield Span(latest.span.end + _DAY, statement.span.start - _DAY)
        latest = max(latest, statement, key=lambda each: each.span.end)
    yield Span(latest.reach.end + _DAY, period.end)
