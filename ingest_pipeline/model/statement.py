"""A bank or card statement. Signs are the holder's: spending and debt are negative."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ingest_pipeline.model.extraction import Excluded, Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Box, Place

_CHUNK_ROWS = 20_000
# Some programs write the first or last day that they can count to for a period with no end.
_REAL_DAYS = Span(dt.date(1971, 1, 1), dt.date(2098, 12, 31))


class Row(NamedTuple):
    """One booked movement. A date or amount that could not be read is None."""

    line: int  # of the file or sheet, from 1
    date: dt.date | None
    description: str
    amount_minor: int | None  # the whole movement, after any fee
    balance_minor: int | None = None  # after this row, where it is printed
    fee_minor: int = 0  # the part of the movement that is the bank's fee; negative when charged
    payee: str = ""  # the other party, where the file names it apart from the description
    bank_id: str = ""  # the bank's own id for the row: evidence, never identity
    page: int | None = None
    box: Box | None = None

    @property
    def place(self) -> Place:
        return Place(self.line, self.page, self.box)


ROW_SCHEMA = pa.schema(
    {
        "line": pa.int32(),
        "date": pa.date32(),
        "description": pa.string(),
        "amount_minor": pa.int64(),
        "balance_minor": pa.int64(),
        "fee_minor": pa.int64(),
        "payee": pa.string(),
        "bank_id": pa.string(),
        "page": pa.int32(),
        "box": pa.list_(pa.float64()),
    }
)


@dataclass(frozen=True)
class Rows:
    """Rows, oldest first, held by column so that a million of them stay small."""

    table: pa.Table

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Rows":
        remaining = iter(rows)
        chunks = iter(lambda: list(islice(remaining, _CHUNK_ROWS)), [])
        batches = [pa.record_batch(list(zip(*chunk, strict=True)), schema=ROW_SCHEMA) for chunk in chunks]
        return cls(pa.Table.from_batches(batches, ROW_SCHEMA))

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Row]:
        for batch in self.table.to_batches(_CHUNK_ROWS):
            yield from map(Row._make, zip(*map(_values, batch.columns), strict=True))

    def __getitem__(self, position: int) -> Row:
        return next(iter(Rows(self.table.slice(range(len(self))[position], 1))))

    def total_minor(self) -> int:
        return pc.sum(self.table["amount_minor"]).as_py() or 0


def _values(column: pa.Array) -> list[Any]:
    """Through NumPy where that is exact, because it is several times quicker than `to_pylist`."""
    if column.null_count == len(column):
        return [None] * len(column)
    if pa.types.is_list(column.type):  # a box, which must be hashable
        return [box and tuple(box) for box in column.to_pylist()]
    if column.null_count:
        return list(column.to_pylist())
    return list(column.to_numpy(zero_copy_only=False).tolist())


@dataclass(frozen=True, slots=True)
class Paging:
    """What a printed statement shows of its own pages."""

    count: int | None = None  # the 4 of "Page 1 of 4"
    missing: tuple[int, ...] = ()  # by their printed numbers
    runs_on: bool = False  # it ends by carrying a balance forward, and states no closing balance


@dataclass(frozen=True, kw_only=True)
class Statement(Extraction):
    """One account in one currency. Periods, balances and totals are as stated, never worked out."""

    kind: ClassVar[str] = "statement"

    rows: Rows
    excluded: tuple[Excluded, ...] = ()
    account: str | None = None  # as the file gives it: sort code and number, IBAN or card number
    layout: str = ""  # the same for every export of one shape, and free of the file's own data
    currency: str | None = None
    possible_currencies: tuple[str, ...] = ()  # where it shows only a sign that several share, such as $
    period_start: dt.date | None = None
    period_end: dt.date | None = None
    opening_minor: int | None = None
    closing_minor: int | None = None
    total_in_minor: int | None = None
    total_out_minor: int | None = None  # negative
    paging: Paging | None = None  # None for an export

    @cached_property
    def span(self) -> Span | None:
        seen = pc.min_max(self.rows.table["date"]).as_py().values()
        stated = (day for day in (self.period_start, self.period_end) if day and _REAL_DAYS.holds(day))
        days = [day for day in (*stated, *seen) if day]
        return Span(min(days), max(days)) if days else None

    @property
    def row_counts(self) -> tuple[int, int]:
        return len(self.rows) + len(self.excluded), len(self.excluded)

    @property
    def total_minor(self) -> int:
        return self.rows.total_minor()

    def at(self, position: int | None) -> tuple[Place, str]:
        if not self.rows:
            return super().at(position)
        row = self.rows[position or 0]
        return row.place, row.description

    @cached_property
    def balance_before_minor(self) -> int | None:
        """The balance before the first row: stated, or implied by the earliest balance that is."""
        if self.opening_minor is not None:
            return self.opening_minor
        first = pc.index(pc.is_valid(self.rows.table["balance_minor"]), True).as_py() if self.rows else -1
        if first >= 0:
            moved = Rows(self.rows.table.slice(0, first + 1)).total_minor()
            return (self.rows[first].balance_minor or 0) - moved
        return None if self.closing_minor is None else self.closing_minor - self.rows.total_minor()

    @property
    def balance_after_minor(self) -> int | None:
        if self.closing_minor is not None or self.balance_before_minor is None:
            return self.closing_minor
        return self.balance_before_minor + self.rows.total_minor()
