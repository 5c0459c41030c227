"""A trial balance, as another accounting package exported it."""

import datetime as dt
from dataclasses import dataclass
from typing import ClassVar

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import Span, month_span
from ingest_pipeline.model.query import NOWHERE, Place

STAGING_COLUMNS = ("account", "description", "debit", "credit", "entity", "period", "currency")
NO_CURRENCY = "XXX"  # ISO 4217's own code for none


@dataclass(frozen=True, slots=True)
class TrialRow:
    line: int
    account: str
    description: str
    debit_minor: int | None  # None where the cell could not be read
    credit_minor: int | None
    entity: str = ""
    period: str = ""
    currency: str = ""

    @property
    def net_minor(self) -> int:
        return (self.debit_minor or 0) - (self.credit_minor or 0)


@dataclass(frozen=True, kw_only=True)
class TrialBalance(Extraction):
    kind: ClassVar[str] = "trial_balance"

    rows: tuple[TrialRow, ...]
    system: str = ""  # whose column map read it
    as_at: dt.date | None = None  # where the report gives a day, and not just a month
    stated_totals_minor: tuple[int, int] | None = None

    @property
    def span(self) -> Span | None:
        if not (self.rows and self.rows[0].period):
            return None
        month = month_span(self.rows[0].period)
        day = self.as_at if self.as_at and month.holds(self.as_at) else month.end
        return Span(day, day)

    @property
    def currency(self) -> str | None:
        return (self.rows[0].currency or None) if self.rows else None

    @property
    def total_minor(self) -> int:
        return sum(row.debit_minor or 0 for row in self.rows)

    def at(self, position: int | None) -> tuple[Place, str]:
        return (Place(self.rows[0].line) if self.rows else NOWHERE), "Trial balance"
