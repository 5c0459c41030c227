"""The opening balance, and the proof that the ledger follows every statement's balances."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ingest_pipeline.accounting.bank.sources import Source
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.period import Span

_DAY = timedelta(1)


@dataclass(frozen=True)
class Stated:
    """A statement's balances at each end of its first day, and of the day of its last row."""

    acceptance_id: int
    span: Span
    days: Span
    balances: tuple[int, ...]  # those four, or none

    @classmethod
    def of(cls, acceptance_id: int, span: Span, summary: dict[str, Any]) -> "Stated":
        days = Span(span.start, date.fromisoformat(summary["last_date"]))
        return cls(acceptance_id, span, days, tuple(summary["balances"]))

    def adjoins(self, other: "Stated") -> bool:
        ours, theirs = self.balances, other.balances
        return other is not self and bool(theirs) and (ours[0] == theirs[-1] or ours[-1] == theirs[0])


def summarise(source: Source) -> dict[str, Any]:
    days = source.span.start, source.last_date
    balances = [balance for day in days for balance in source.balances_around(day) or ()]
    return {"last_date": source.last_date.isoformat(), "balances": balances}


class StatedBalance(NamedTuple):
    """What a statement says the balance was at the end of a day. One of `balances` is right."""

    day: date
    balances: frozenset[int]
    stated: Stated


class Break(NamedTuple):
    """Between two stated balances, the ledger moved by `missing_minor` less than the statements did."""

    before: StatedBalance
    after: StatedBalance
    missing_minor: int


def _stated_balances(statements: list[Stated]) -> Iterator[StatedBalance]:
    for stated in (stated for stated in statements if stated.balances):
        start, end = stated.days
        near = [other for other in statements if other.days.overlaps(stated.days)]
        # A card dates a purchase by the day it was made, so adjoining statements can share a midnight.
        mingled = [other.days for other in near if stated.adjoins(other)]
        for day, balance in ((start, stated.balances[1]), (end - _DAY, stated.balances[2])):
            if start < end and not any(span.start <= day < span.end for span in mingled):
                yield StatedBalance(day, frozenset([balance]), stated)
        # An export may start or stop in the middle of a day, and another may hold more of that day.
        first, last = ([other for other in near if other.days.holds(day)] for day in (start, end))
        if all(other.balances and other.days.start == start for other in first):
            yield StatedBalance(start - _DAY, frozenset(other.balances[0] for other in first), stated)
        if all(other.balances and other.days.end == end for other in last):
            yield StatedBalance(end, frozenset(other.balances[-1] for other in last), stated)


def _latest_closing(statements: list[Stated]) -> list[StatedBalance]:
    """For want of any balance that is sure to be a midnight's."""
    known = sorted((s for s in statements if s.balances), key=lambda s: (s.days.end, s.balances))
    return [StatedBalance(s.days.end, frozenset(s.balances[-1:]), s) for s in known[-1:]]


def follow(
    account: str, statements: list[Stated], moved: Mapping[date, int], brought_minor: int = 0
) -> tuple[list[Entry], list[Break]]:
    """The opening entry, if one is due, and each place where the ledger parts from the statements.

    `brought_minor` is what a trial balance has already brought forward, and is not counted twice.
    """
    days = sorted(moved)
    totals = [0, *accumulate(moved[day] for day in days)]
    points = sorted(
        list(_stated_balances(statements)) or _latest_closing(statements),
        key=lambda point: (point.day, point.stated.span, min(point.balances)),
    )
    # Each implies an opening balance. While nothing is missing, they all imply the same one.
    runs: list[tuple[StatedBalance, StatedBalance, set[int]]] = []
    for point in points:
        implied = {balance - totals[bisect_right(days, point.day)] for balance in point.balances}
        if runs and implied & runs[-1][2]:
            runs[-1] = (runs[-1][0], point, implied & runs[-1][2])
        else:
            runs.append((point, point, implied))
    breaks = [Break(a[1], b[0], min(b[2]) - min(a[2])) for a, b in pairwise(runs)]
    opening = min(runs[0][2]) - brought_minor if runs else 0
    if not opening:
        return [], breaks
    earliest = min((point.stated for point in points), key=lambda s: (s.span.start, s.acceptance_id))
    day = min(stated.span.start for stated in statements)
    lines = ((account, opening), ("opening_balances", -opening))
    basis = "the account's earliest known balance"
    return [Entry(day, "Opening balance", lines, earliest.acceptance_id, None, basis)], breaks
