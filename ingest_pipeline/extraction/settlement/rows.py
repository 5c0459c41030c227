"""A report's cells as rows of dates and figures, by conventions that are settled once for the file."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import get_args

import pyarrow as pa

from ingest_pipeline.extraction.amounts import (
    amount_parser,
    currency_in,
    distinct_units,
    stands_for,
    units_in,
)
from ingest_pipeline.extraction.conventions import choose_date_order, choose_decimal_mark, usual_order
from ingest_pipeline.extraction.settlement.clock import day_part, london_date
from ingest_pipeline.extraction.settlement.headings import Layout, is_among, plain
from ingest_pipeline.model.extraction import Excluded, Hints
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.platforms.report import MoneyRole, TextRole
from ingest_pipeline.reading.grid import Grid

AGAIN = "Download the report again."

_THOUSANDS = re.compile(r"\D*\d{1,3},\d{3}\.\d+\D*")
_NO_DIGITS = str.maketrans("0123456789.,", " " * 12)
_BLANKS = {"--", "-", "–", "—"}
_DEBITS = ("dr", "debit")


@dataclass(slots=True)
class Row:
    line: int
    date: dt.date | None
    payout_date: dt.date | None
    type: str
    currency: str | None
    description: str
    id: str
    order: str
    payout_id: str
    rate: str
    # One for each MoneyRole, in its order. None is a blank cell.
    amount: int | None
    discount: int | None
    fees: int | None
    withheld_tax: int | None
    paid_outside: int | None
    net: int | None
    balance: int | None
    sales_tax: int | None
    fee_tax: int | None
    payout_total: int | None


class Table:
    """The rows under a report's headings, less those that its profile leaves out."""

    def __init__(self, grid: Grid, layout: Layout, hints: Hints) -> None:
        self._layout, self._report = layout, layout.report
        self.excluded: list[Excluded] = []
        self.queries: list[Query] = []
        self.unread: list[Query] = []  # one for each cell
        self._money_at = {role: layout.every(names) for role, names in self._report.money.items()}
        self._money_places = sorted({at for places in self._money_at.values() for at in places})
        self.possible_currencies: tuple[str, ...] = ()
        self.is_mixed = False  # in its currencies
        kept = self._kept(grid)
        self._lines = list(kept)
        self._cells = list(zip_longest(*kept.values(), fillvalue=""))
        figures = list({cell for at in self._money_places for cell in self._column(at)})
        self._currencies = self._currency_of_each(figures)
        self.mark, doubt = choose_decimal_mark(_array(sorted(figures)), "GBP" in self._currencies)
        self._days = [a or b for a, b in zip(self._text("date"), self._text("other_date"), strict=True)]
        days = [day_part(text) for text in self._days if text]
        self.dates = choose_date_order(
            _array(days),
            [day_part(text) for text in set(self._text("payout_date")) if text],
            [],
            profile=self._report.date_order,
            hint=hints.date_order,
            custom=usual_order(self.mark, set(self._currencies), "".join(days[:1])),
        )
        self.queries += filter(None, [doubt, self.dates.query])

    def rows(self) -> list[Row]:
        order = self.dates.order
        payout_day = cache(lambda text: london_date(day_part(text), "", order))
        kinds = zip(self._text("type"), self._text("subtype"), self._text("detail"), strict=True)
        texts: tuple[TextRole, ...] = ("description", "id", "order", "payout_id", "rate")
        return list(
            map(
                Row,
                self._lines,
                self._london_dates(),
                map(payout_day, self._text("payout_date")),
                (" / ".join(filter(None, words)) for words in kinds),
                self._currencies,
                *map(self._text, texts),
                *map(self._money, get_args(MoneyRole)),
            )
        )

    def _kept(self, grid: Grid) -> dict[int, list[str]]:
        layout, kept, seen = self._layout, {}, set()
        rules = [(at, rule) for rule in self._report.exclude if (at := layout.first(rule.column)) is not None]
        id_at = layout.first(self._report.columns.get("id", ()))
        for number, cells in grid.lines():
            if number == layout.line:
                heading = cells[0]
            if number <= layout.line or not "".join(cells).strip("- "):
                continue
            if cells[0] == heading and list(map(plain, cells)) == layout.headings:
                continue
            if len(cells) > len(layout.headings) and self._has_slipped(cells):
                message = "the row has more cells than there are headings, so its figures may have slipped."
                self.unread.append(Query("bad-amount", f"{message} {AGAIN}", place=Place(number)))
            cells += [""] * (len(layout.headings) - len(cells))
            reason = next((rule.reason for at, rule in rules if is_among(cells[at], rule.values)), None)
            if reason is None and id_at is not None and _tidy(cells[id_at]):
                whole = tuple(cells)
                reason = "repeats an earlier row" if whole in seen else None
                seen.add(whole)
            if reason:
                self.excluded.append(Excluded(number, reason))
            else:
                kept[number] = cells
        return kept

    def _has_slipped(self, cells: list[str]) -> bool:
        """Spare cells that are empty are harmless, unless a figure seems split at its thousands."""
        return any(map(_tidy, cells[len(self._layout.headings) :])) or any(
            _THOUSANDS.fullmatch(f"{cells[at]},{cells[at + 1]}") for at in self._money_places
        )

    def _column(self, at: int | None) -> Sequence[str]:
        return self._cells[at] if at is not None and self._cells else [""] * len(self._lines)

    def _text(self, role: TextRole) -> list[str]:
        cells = self._column(self._layout.first(self._report.columns.get(role, ())))
        return _each(_tidy, cells)

    def _currency_of_each(self, figures: list[str]) -> list[str | None]:
        """A row that names none has the one currency that the rest of the file names."""
        codes = _each(str.upper, self._text("currency"))
        shown = units_in(" ".join(sorted(set(" ".join(figures).translate(_NO_DIGITS).split()))))
        units = distinct_units([*filter(None, dict.fromkeys(codes)), *shown])
        if all(map(stands_for, units)) and (stated := currency_in(self._layout.preamble)):
            units = distinct_units([stated, *units])
        self.is_mixed = len(units) > 1
        if self.is_mixed:
            return self._own_currencies(codes) if shown else [code or None for code in codes]
        if units and stands_for(units[0]):
            self.possible_currencies = stands_for(units[0])
            message = f"the amounts are in {units[0]}, which several currencies use. Add a Currency column."
            self.queries.append(Query("currency", message, Status.REVIEW, "V8"))
            units = []
        return [units[0] if units else None] * len(codes)

    def _own_currencies(self, codes: list[str]) -> list[str | None]:
        """Only a row with a rate may have figures in another currency than its own."""
        found: list[str | None] = []
        shown = cache(units_in)
        figures = map(" ".join, zip(*map(self._column, self._money_places), strict=True))
        for line, code, rate, text in zip(self._lines, codes, self._text("rate"), figures, strict=True):
            units = distinct_units(filter(None, [code, *shown(text.translate(_NO_DIGITS))]))
            if len(units) > 1 and not (code and rate):
                message = f"the row is in both {' and '.join(units)}. {AGAIN}"
                self.unread.append(Query("currency", message, check="V8", place=Place(line)))
            found.append(units[0] if units and not stands_for(units[0]) else None)
        return found

    def _london_dates(self) -> list[dt.date | None]:
        at = self._layout.first(self._report.columns.get("date", ()))
        is_utc = self._report.times_are_utc or (at is not None and self._layout.headings[at].endswith("utc"))
        usual, order = "UTC" if is_utc else "", self.dates.order
        moments = zip(self._days, self._text("time"), self._text("zone"), strict=True)
        return [
            london_date(f"{day_part(day)} {time}" if time else day, zone or usual, order)
            for day, time, zone in moments
        ]

    def _money(self, role: MoneyRole) -> list[int | None]:
        columns = [self._figures(at) for at in self._money_at.get(role, ())] or [[None] * len(self._lines)]
        sums = columns[0]
        for column in columns[1:]:
            sums = [a if b is None else (a or 0) + b for a, b in zip(sums, column, strict=True)]
        side: TextRole | None = "amount_side" if role == "amount" else "fees_side" if role == "fees" else None
        if side in self._report.columns and side:
            sides = zip(sums, self._text(side), strict=True)
            return [-minor if minor and is_among(text, _DEBITS) else minor for minor, text in sides]
        return sums

    def _figures(self, at: int) -> list[int | None]:
        cells = list(zip(self._column(at), self._currencies, strict=True))
        read = {cell: self.figure(*cell) for cell in set(cells)}
        if bad := {cell for cell, minor in read.items() if minor is None and _tidy(cell[0])}:
            self.unread += [
                _unread(line, self._layout.headings[at], cell[0])
                for line, cell in zip(self._lines, cells, strict=True)
                if cell in bad
            ]
        return [read[cell] for cell in cells]

    def figure(self, text: str, currency: str | None) -> int | None:
        return amount_parser(self.mark, 0 if self._report.in_minor_units else exponent(currency))(text)


def _unread(line: int, heading: str, text: str) -> Query:
    message = f"{text[:40]!r} under {heading!r} is not an amount. {AGAIN}"
    return Query("bad-amount", message, place=Place(line))


def _tidy(cell: str) -> str:
    text = cell.strip()
    return "" if text in _BLANKS else text


def _each(change: Callable[[str], str], cells: Sequence[str]) -> list[str]:
    changed = {cell: change(cell) for cell in set(cells)}
    return list(map(changed.__getitem__, cells))


def _array(texts: Iterable[str]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(texts, pa.string())])
