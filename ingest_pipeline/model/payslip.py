"""A UK payslip. Deductions are positive, and a tax refund negative."""

import datetime as dt
from dataclasses import dataclass
from typing import ClassVar, Literal

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Place


@dataclass(frozen=True, slots=True)
class PayLine:
    side: Literal["payment", "deduction"]
    description: str
    amount_minor: int
    place: Place = NOWHERE


@dataclass(frozen=True, kw_only=True)
class Payslip(Extraction):
    kind: ClassVar[str] = "payslip"

    employer: str | None = None
    employee: str | None = None
    ni_number: str | None = None
    pay_date: dt.date | None = None
    lines: tuple[PayLine, ...] = ()
    gross_minor: int | None = None  # total payments, after any salary sacrifice
    tax_minor: int | None = None
    ni_minor: int | None = None
    net_minor: int | None = None

    @property
    def span(self) -> Span | None:
        return Span(self.pay_date, self.pay_date) if self.pay_date else None

    @property
    def total_minor(self) -> int:
        return self.net_minor or 0

    def at(self, position: int | None) -> tuple[Place, str]:
        return self.places.get("net_minor", NOWHERE), f"Payslip of {self.employee}"
