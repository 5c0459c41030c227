"""Row order, fees and the balance's own sign: the running balance chooses among the few possibilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingest_pipeline.extraction.statement.arrays import Figures, Ints
from ingest_pipeline.extraction.statement.chain import Fit, fit, linked_order, rises_and_falls, row_orders
from ingest_pipeline.extraction.statement.evidence import Figure, Placed, place_balances
from ingest_pipeline.extraction.statement.vocabulary import Profile


class Arrangement(NamedTuple):
    order: Ints  # positions in the file, oldest first
    fee_factor: int  # the multiple of the fee to add to the printed amount
    sense: int  # 1 when the balance moves with the amounts, -1 when it moves against them
    placed: Placed
    fit: Fit

    @property
    def faults(self) -> int:
        return self.fit.broken + len(self.placed.clashes)


@dataclass(frozen=True, kw_only=True)
class Printed:
    """An account's figures, in the file's order and with the file's signs."""

    lines: Ints
    days: Figures
    amounts: Figures
    fees: Figures
    balances: Figures
    stated: Sequence[Figure]
    balances_marked: bool  # with CR, DR or OD, so their signs are already the holder's

    def arranged(self, order: Ints, fee_factor: int, sense: int) -> Arrangement:
        newest_first = len(order) > 1 and 2 * np.count_nonzero(np.diff(order) < 0) >= len(order)
        placed = place_balances(self.stated, self.lines, self.balances, bool(newest_first))
        movements = self.movements(fee_factor)[order] * sense
        result = fit(movements, placed.balances.at(order), placed.opening, placed.closing)
        return Arrangement(order, fee_factor, sense, placed, result)

    def movements(self, fee_factor: int) -> Ints:
        return self.amounts.values + self.fees.values * fee_factor


def arrange(printed: Printed, profile: Profile) -> Arrangement:
    """The likeliest arrangement that adds up or, if none does, the one that comes nearest."""
    best = None
    for candidate in _candidates(printed, profile):
        if candidate.faults == 0:
            return candidate
        # A reading against the balance must earn its place, or one bad row would turn a short file over.
        earned = candidate.sense == 1 or candidate.fit.held > candidate.faults
        if best is None or (candidate.faults < best.faults and earned):
            best = candidate
    assert best is not None
    return best


def _candidates(printed: Printed, profile: Profile) -> Iterator[Arrangement]:
    fee_factors = (0,) if not printed.fees.values.any() else (0, 1) if profile.fee == "included" else (1, 0)
    for sense in (1, -1):
        for order in row_orders(printed.days):
            for fee_factor in fee_factors:
                yield printed.arranged(order, fee_factor, sense)
    if profile.shuffled:
        likeliest = next(row_orders(printed.days))
        linked = linked_order(likeliest, printed.movements(fee_factors[0]), printed.balances)
        if linked is not None:
            yield printed.arranged(linked, fee_factors[0], 1)


def order_is_open(printed: Printed, chosen: Arrangement) -> bool:
    """Whether one day's rows add up just as well in reverse, from another opening balance."""
    if chosen.faults or any(rises_and_falls(printed.days)) or not chosen.fit.held:
        return False
    other = printed.arranged(chosen.order[::-1], chosen.fee_factor, chosen.sense)
    return other.faults == 0 and _start(printed, other) != _start(printed, chosen)


def _start(printed: Printed, arranged: Arrangement) -> list[int]:
    """The opening balance that the first running balance implies, if there is one."""
    balances = arranged.placed.balances.at(arranged.order)
    moved = np.cumsum(printed.movements(arranged.fee_factor)[arranged.order] * arranged.sense)
    return list((balances.values - moved)[balances.known][:1])


def fee_is_open(printed: Printed, chosen: Arrangement) -> bool:
    """Whether the balances add up equally well with the fees inside the amounts and on top of them."""
    if not printed.fees.values.any():
        return False
    return printed.arranged(chosen.order, 1 - chosen.fee_factor, chosen.sense).faults == chosen.faults
