"""Turns a table's money columns into one figure for each entry."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import side_of
from ingest_pipeline.extraction.statement.arrays import (
    Figures,
    Ints,
    figures,
    filled,
    matching,
    mostly_negative,
)
from ingest_pipeline.extraction.statement.vocabulary import meaning

Parse = Callable[[str], int | None]

_SIDES = {"money_in": 1, "money_out": -1}


class Movements(NamedTuple):
    amounts: Figures
    sides_shown: bool  # the file says which way the money went, apart from any minus sign


def column_figures(entries: pa.Table, role: str, parse: Parse) -> Figures:
    if role not in entries.column_names:
        return Figures(np.zeros(len(entries), np.int64), np.zeros(len(entries), bool))
    return figures(entries[role], parse)


def marked_sides(column: pa.ChunkedArray) -> Ints:
    """1 for each figure marked CR, -1 for each marked DR or OD, and 0 for the rest."""
    lettered = matching(column, r"^[cd]r|[cdhsrb]\.?$")
    sides = np.zeros(len(column), np.int64)
    sides[lettered] = figures(column.filter(lettered), side_of).values
    return sides


def read_movements(entries: pa.Table, parse: Parse) -> Movements:
    roles = entries.column_names
    if "money_in" in roles and (filled(entries["money_in"]) | filled(entries["money_out"])).any():
        return Movements(_from_pair(entries, parse), True)
    amounts = column_figures(entries, "amount", parse)
    if "amount" not in roles:
        return Movements(amounts, True)
    sides, unclear = marked_sides(entries["amount"]), np.zeros(len(entries), bool)
    sizes = np.where(sides != 0, abs(amounts.values), amounts.values)
    if "direction" in roles:
        worded = figures(entries["direction"], lambda text: _SIDES.get(meaning(text, "cells") or ""))
        sides = np.where(worded.known, worded.values, sides)
        unclear = filled(entries["direction"]) & ~worded.known
    if not sides.any() and (not unclear.any() or (sizes < 0).any()):
        return Movements(amounts, False)
    if (sides > 0).any() != (sides < 0).any():  # only one side is ever marked
        sides = np.where((sides == 0) & ~unclear, -np.sign(sides.sum()), sides)
    if mostly_negative(sizes[sides < 0]):  # the figures carry their own signs, and the words agree
        return Movements(amounts, True)
    if mostly_negative(sizes[sides > 0]):
        return (
            Movements(Figures(-sizes, amounts.known), True)
            if (sides < 0).any()
            else Movements(amounts, False)
        )
    return Movements(Figures(sizes * sides, amounts.known & ((sides != 0) | (sizes == 0))), True)


def _from_pair(entries: pa.Table, parse: Parse) -> Figures:
    total, used, unread = (
        np.zeros(len(entries), np.int64),
        np.zeros(len(entries), bool),
        np.zeros(len(entries), bool),
    )
    for role, side in _SIDES.items():
        column, marked = figures(entries[role], parse), marked_sides(entries[role])
        # Some banks put a minus on a whole column. A figure against its column's usual sign is a reversal.
        usual = -1 if mostly_negative(column.values[marked == 0]) else 1
        total += np.where(marked != 0, column.values, column.values * usual * side)
        used |= column.known
        unread |= filled(entries[role]) & ~column.known
    single = column_figures(entries, "amount", parse)
    known = (used | (single.known & (single.values == 0))) & ~unread
    return Figures(total * known, known)


def read_fees(entries: pa.Table, parse: Parse) -> Figures:
    """Negative when charged, whichever way the column signs them. An empty cell is no fee."""
    fees = column_figures(entries, "fee", parse)
    blank = ~filled(entries["fee"]) if "fee" in entries.column_names else ~fees.known
    return Figures(fees.values * (1 if mostly_negative(fees.values) else -1), fees.known | blank)
