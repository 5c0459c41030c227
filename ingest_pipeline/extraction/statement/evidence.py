"""Takes out of a table the entries that are not movements: unbooked rows, balances and totals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import side_of
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.arrays import (
    Figures,
    Ints,
    Mask,
    convert,
    distinct,
    figures,
    filled,
    matching,
)
from ingest_pipeline.extraction.statement.headings import MOVEMENT_ROLES
from ingest_pipeline.extraction.statement.movements import Parse
from ingest_pipeline.extraction.statement.notes import FIGURE_LABELS, Stated, label_of, label_start
from ingest_pipeline.extraction.statement.vocabulary import meaning
from ingest_pipeline.model.extraction import Excluded
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import Place, Query, Status

BALANCE_LABELS = ("opening", "closing", "balance")


class Figure(NamedTuple):
    line: int
    label: str
    minor: int
    side: int = 0  # 1 or -1 when it is marked as a credit or a debit


@dataclass
class Evidence:
    figures: list[Figure] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)

    def add(self, stated: Stated, parse: Parse, side: int = 0) -> None:
        minor = parse(stated.text)
        if minor is None:
            message = f"The stated figure {stated.text[:40]!r} cannot be read. Correct it in the file."
            self.queries.append(Query("stated-figure", message, check="V2", place=Place(stated.line)))
        else:
            signed = abs(minor) * side if side else minor
            self.figures.append(Figure(stated.line, stated.label, signed, side or side_of(stated.text)))

    def of(self, *labels: str) -> list[Figure]:
        return sorted(figure for figure in self.figures if figure.label in labels)

    def total(self, label: str) -> int | None:
        """The size of a stated total. One that is repeated counts once, and those of sections add up."""
        sizes = {abs(figure.minor) for figure in self.of(label)}
        return sum(sizes) if sizes else None


def without(entries: pa.Table, unwanted: Mask) -> pa.Table:
    return entries.filter(~unwanted) if unwanted.any() else entries


def take_unbooked(entries: pa.Table, pending_lines: Sequence[int]) -> tuple[pa.Table, list[Excluded]]:
    lines = np.array(entries["line"])
    reasons = dict.fromkeys(lines[np.isin(lines, pending_lines)].tolist(), "pending")
    for role in {"status", "date", "balance", "type"}.intersection(entries.column_names):
        for text in distinct(entries[role].filter(~matching(entries[role], r"\d"))):
            # Elsewhere than in the status column, only the plainest words count.
            if role == "status" or text.lower() in ("pending", "declined"):
                reason = meaning(text, "status")
                if reason and reason != "booked":
                    reasons |= dict.fromkeys(lines[_equal(entries[role], text)].tolist(), reason)
    if "declined" in entries.column_names:
        reasons |= dict.fromkeys(lines[filled(entries["declined"])].tolist(), "declined")
    excluded = [Excluded(line, reason) for line, reason in sorted(reasons.items())]
    return without(entries, np.isin(lines, list(reasons))), excluded


def _equal(column: pa.ChunkedArray, text: str) -> Mask:
    return np.array(convert(column, text.__eq__, pa.bool_()), dtype=bool)


def status_doubts(entries: pa.Table) -> Iterator[Query]:
    texts = distinct(entries["status"]) if "status" in entries.column_names else []
    if unknown := next((text for text in texts if meaning(text, "status") is None), None):
        line = int(np.array(entries["line"])[_equal(entries["status"], unknown)][0])
        message = (
            f"The status {unknown[:40]!r} does not say whether money moved. Check that the row was booked."
        )
        yield Query("columns", message, Status.REVIEW, place=Place(line))


def take_evidence(entries: pa.Table, parse: Parse, evidence: Evidence) -> pa.Table:
    """The entries that are movements. The others are added to `evidence`."""
    roles = [role for role in MOVEMENT_ROLES if role in entries.column_names]
    moves = np.logical_or.reduce([filled(entries[role]) for role in roles])
    maybe = (
        filled(entries["label"]) | filled(entries["lead"]) | matching(entries["description"], label_start())
    )
    maybe |= ~filled(entries["description"]) & ~(moves & filled(entries["date"]))
    if "type" in entries.column_names:
        maybe |= matching(entries["type"], label_start()) & ~moves
    places = np.flatnonzero(maybe)
    rows = dict(zip(places.tolist(), entries.take(places).to_pylist(), strict=True))
    labels = {place: label for place, row in rows.items() if (label := _label(row, bool(moves[place])))}
    if not labels:
        return entries
    ordinary = np.flatnonzero(~np.isin(np.arange(len(entries)), list(labels)))

    @cache
    def sum_of(role: str) -> int | None:
        return int(figures(entries[role], parse).values[ordinary].sum()) if len(ordinary) > 1 else None

    taken = np.zeros(len(entries), bool)
    for place, label in labels.items():
        row = rows[place]
        inside = len(ordinary) > 0 and ordinary[0] < place < ordinary[-1]
        amounts = {role: parse(row[role]) for role in roles if row[role] and parse(row[role]) != 0}
        if _is_evidence(row, label, inside, amounts, sum_of):
            taken[place] = True
            side = {"money_in": 1, "money_out": -1}.get(meaning(row.get("direction", ""), "cells") or "", 0)
            for stated, column_side in _figures_on(row, label, side):
                evidence.add(stated, parse, column_side)
    return without(entries, taken)


def _label(row: dict[str, str], moves: bool) -> str | None:
    texts = [row["lead"], row["description"], "" if moves else row.get("type", "")]
    label = row["label"] or next(filter(None, map(label_of, texts)), None)
    if not label and not row["description"]:
        if moves:
            return "total"
        return None if row["date"] and not is_date(row["date"]) else "balance"
    return label if label in FIGURE_LABELS else None


def _is_evidence(
    row: dict[str, str],
    label: str,
    inside: bool,
    amounts: dict[str, int | None],
    sum_of: Callable[[str], int | None],
) -> bool:
    """A dated line with an amount is a movement, whatever it is called, unless it is at either end."""
    if row["label"] or (not amounts and label != "total"):
        return True
    if inside or label == "balance":
        return False
    if label.startswith("total") and row["date"]:  # Total is also a filling station
        return bool(amounts) and all(sum_of(role) == minor for role, minor in amounts.items())
    return True


def _figures_on(row: dict[str, str], label: str, side: int) -> Iterator[tuple[Stated, int]]:
    line = int(row["line"])
    if label in BALANCE_LABELS:
        sides = {"balance": 0, "amount": side, "money_in": 0, "money_out": -1}
        if role := next((role for role in sides if row.get(role)), None):
            yield Stated(line, label, row[role]), sides[role]
        return
    by_side = {1: "total_in", -1: "total_out", 0: "total"}
    for role, column_side in {"money_in": 1, "money_out": -1, "amount": side}.items():
        if row.get(role):
            yield Stated(line, label if label.startswith("total_") else by_side[column_side], row[role]), 0
    if row.get("balance") and label.startswith("total_") and not any(map(row.get, MOVEMENT_ROLES)):
        yield Stated(line, label, row["balance"]), 0


class Placed(NamedTuple):
    opening: int | None
    closing: int | None
    balances: Figures
    clashes: list[tuple[Figure, int]]  # a stated balance, and another stated for the same moment


def place_balances(stated: Sequence[Figure], lines: Ints, balances: Figures, newest_first: bool) -> Placed:
    """Balance lines outside the rows open and close the statement. One among them follows a row."""
    values, known = (balances.values.copy(), balances.known.copy()) if stated else balances
    ends: dict[str, int] = {}
    clashes = []
    for figure in stated:
        above = int(np.searchsorted(lines, figure.line))
        if 0 < above < len(lines):
            row = above if newest_first else above - 1
            if not known[row]:
                values[row], known[row] = figure.minor, True
            other = int(values[row])
        else:
            by_position = "opening" if (above == 0) != newest_first else "closing"
            other = ends.setdefault(by_position if figure.label == "balance" else figure.label, figure.minor)
        if other != figure.minor:
            clashes.append((figure, other))
    return Placed(ends.get("opening"), ends.get("closing"), Figures(values, known), clashes)


def clash_query(figure: Figure, other: int, currency: str | None) -> Query:
    message = (
        f"This line gives the balance as {format_minor(figure.minor, currency)}, but another gives it as "
        f"{format_minor(other, currency)}. Check for missing rows, or export the period again."
    )
    return Query("stated-figure", message, check="V2", place=Place(figure.line))
