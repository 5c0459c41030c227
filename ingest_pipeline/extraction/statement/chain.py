"""The running balance, as a judge between whole-document readings."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ingest_pipeline.extraction.statement.arrays import Figures, Ints, count

_FURTHEST_SHUFFLE = 30


class Fit(NamedTuple):
    """Of the steps from one stated balance to the next, how many the movements explain."""

    held: int
    broken: int

    @property
    def proved(self) -> bool:
        return self.held > 0 and self.broken == 0


def fit(movements: Ints, balances: Figures, opening: int | None = None, closing: int | None = None) -> Fit:
    # Each stated balance implies a starting balance, and in a sound document they all imply the same.
    implied = (balances.values - np.cumsum(movements))[balances.known]
    before = [] if opening is None else [opening]
    after = [] if closing is None else [closing - int(movements.sum())]
    steps = np.diff(np.concatenate([np.array(before, np.int64), implied, np.array(after, np.int64)]))
    return Fit(count(steps == 0), count(steps != 0))


def rises_and_falls(days: Figures) -> tuple[int, int]:
    steps = np.diff(days.values[days.known])
    return count(steps > 0), count(steps < 0)


def row_orders(days: Figures) -> Iterator[Ints]:
    """The ways that the rows might run from oldest to newest, likeliest first."""
    rises, falls = rises_and_falls(days)
    order = np.arange(len(days.values), dtype=np.int64)[:: -1 if falls > rises else 1]
    yield order
    if rises == falls:
        yield order[::-1]
    if days.known.all() and rises + falls:
        # Joined files, or days that run one way while each day's rows run the other.
        for within_day in (order, order[::-1]):
            yield within_day[np.argsort(days.values[within_day], kind="stable")]


def linked_order(order: Ints, movements: Ints, balances: Figures) -> Ints | None:
    """The order in which each row starts from the balance of the last, if moving rows a little gives one."""
    if not len(order) or not balances.known.all():
        return None
    after, before = balances.values, balances.values - movements
    coming = iter(order)
    linked, waiting = [next(coming)], list(islice(coming, _FURTHEST_SHUFFLE))
    while waiting:
        row = next((row for row in waiting if before[row] == after[linked[-1]]), None)
        if row is None:
            return None
        linked.append(row)
        waiting.remove(row)
        waiting.extend(islice(coming, 1))
    return np.array(linked, np.int64)
