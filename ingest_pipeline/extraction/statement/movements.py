"""Turns a table's money columns into one figure for each entry."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import side_of
from ingest_pipeline.extraction.statement.arrays import (
    Figures,
    Ints,
    Mask,
    count,
    figures,
    filled,
    matching,
    mostly_negative,
)
from ingest_pipeline.extraction.statement.vocabulary import meaning, phrase

Parse = Callable[[str], int | None]

_MINUS = r"^\D*[-−–(]|\d\s*[-−–]"
_SAMPLE_ROWS = 2_000
_SIDES = {"money_in": 1, "money_out": -1}


class Movements(NamedTuple):
    amounts: Figures
    sides_shown: bool  # the file says which way the money went, apart from any minus sign
    rival: Ints | None = None  # the less likely reading, where a minus may or may not mark a reversal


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


def read_movements(entries: pa.Table, parse: Parse, is_card: bool, sides_named: bool) -> Movements:
    roles = entries.column_names
    if "money_in" in roles and (filled(entries["money_in"]) | filled(entries["money_out"])).any():
        return _from_pair(entries, parse, is_card, sides_named)
    amounts = column_figures(entries, "amount", parse)
    if "amount" not in roles:
        return Movements(amounts, True)
    sides = marked_sides(entries["amount"])
    found = _from_one(entries, amounts, sides, is_card)
    if (odd := _odd_marks(entries["amount"], sides)).any():
        return Movements(found.amounts.times(np.where(odd, -1, 1)), found.sides_shown, found.amounts.values)
    return found


def _from_one(entries: pa.Table, amounts: Figures, sides: Ints, is_card: bool) -> Movements:
    unclear = np.zeros(len(entries), bool)
    sizes = np.where(sides != 0, abs(amounts.values), amounts.values)
    if "direction" in entries.column_names:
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
        if not (sides < 0).any():
            return Movements(amounts, False)
        if is_card or _are_repayments(entries, sides > 0):
            return Movements(Figures(-sizes, amounts.known), True)
        return Movements(Figures(np.where(sides > 0, sizes, -sizes), amounts.known), True, -sizes)
    return Movements(Figures(sizes * sides, amounts.known & ((sides != 0) | (sizes == 0))), True)


def _from_pair(entries: pa.Table, parse: Parse, is_card: bool, sides_named: bool) -> Movements:
    total, rival = np.zeros((2, len(entries)), np.int64)
    used, unread = np.zeros((2, len(entries)), bool)
    for role, side in _SIDES.items():
        column, marked = figures(entries[role], parse), marked_sides(entries[role])
        # Some banks put a minus on a whole column. A figure against its column's usual sign is a reversal.
        usual = -1 if mostly_negative(column.values[marked == 0]) else 1
        moved = np.where(marked != 0, column.values, column.values * usual * side)
        doubtful = _odd_marks(entries[role], marked)
        if usual == -1 and sides_named and _may_be_reversals(entries, column.values < 0, side, is_card):
            doubtful |= marked == 0
        total += np.where(doubtful, -moved, moved)
        rival += moved
        used |= column.known
        unread |= filled(entries[role]) & ~column.known
    single = column_figures(entries, "amount", parse)
    known = (used | (single.known & (single.values == 0))) & ~unread
    total, rival = total * known, rival * known
    return Movements(Figures(total, known), True, rival if (rival != total).any() else None)


def _may_be_reversals(entries: pa.Table, negative: Mask, side: int, is_card: bool) -> bool:
    """A minus is usual on money out, but on money in only for a card."""
    if side < 0:
        sample = entries["description"][:_SAMPLE_ROWS].filter(negative[:_SAMPLE_ROWS])
        return 2 * count(matching(sample, phrase("reversal"))) > len(sample)
    return not (is_card or _are_repayments(entries, negative))


def _are_repayments(entries: pa.Table, rows: Mask) -> bool:
    texts = entries["description"].filter(rows)
    repaid = matching(texts, f"{phrase('repayment')}|^{phrase('bare_repayment')}$")
    return bool((repaid & ~matching(texts, phrase("reversal"))).any())


def _odd_marks(column: pa.ChunkedArray, sides: Ints) -> Mask:
    """Where figures marked for one side come both with and without a minus, the fewer."""
    odd = np.zeros(len(column), bool)
    if sides.any():
        minus = matching(column, _MINUS)
        for side in (1, -1):
            odd |= min((sides == side) & minus, (sides == side) & ~minus, key=count)
    return odd


def read_fees(entries: pa.Table, parse: Parse, fees_are: str | None) -> Figures:
    """Negative when charged, whichever way the column signs them. An empty cell is no fee."""
    fees = column_figures(entries, "fee", parse)
    blank = ~filled(entries["fee"]) if "fee" in entries.column_names else ~fees.known
    is_negative = fees_are == "negative" if fees_are else mostly_negative(fees.values)
    return Figures(fees.values * (1 if is_negative else -1), fees.known | blank)
