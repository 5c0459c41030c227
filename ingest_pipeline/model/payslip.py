"""A UK payslip. Deductions are positive, and a tax refund negative."""

import datetime as dt
from dataclasses import dataclass
from typing import ClassVar, Literal

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Place

PaySide = Literal["payment", "deduction"]

DEDUCTIONS = (
    "tax_minor",
    "ni_minor",
    "student_loan_minor",
    "pension_employee_minor",
    "other_deductions_minor",
)


def tax_year_of(day: dt.date) -> str:
    """Such as 2025/26, which runs from 6 April 2025."""
    start = day.year - ((day.month, day.day) < (4, 6))
    return f"{start}/{(start + 1) % 100:02}"


@dataclass(frozen=True, slots=True)
class PayLine:
    side: PaySide
    description: str
    amount_minor: int
    place: Place = NOWHERE


@dataclass(frozen=True, kw_only=True)
class Payslip(Extraction):
    """A figure that the payslip does not show is None."""

    kind: ClassVar[str] = "payslip"

    employer: str | None = None
    employee: str | None = None
    ni_number: str | None = None
    tax_code: str | None = None
    pay_date: dt.date | None = None
    lines: tuple[PayLine, ...] = ()

    gross_minor: int | None = None  # total payments, after any salary sacrifice
    salary_minor: int | None = None
    bonus_minor: int | None = None
    rsu_vest_minor: int | None = None
    expenses_minor: int | None = None
    pension_sacrifice_minor: int | None = None  # positive, and already taken off the gross
    taxable_pay_minor: int | None = None

    tax_minor: int | None = None
    ni_minor: int | None = None
    student_loan_minor: int | None = None
    pension_employee_minor: int | None = None
    other_deductions_minor: int | None = None
    total_deductions_minor: int | None = None  # as stated, less any sacrifice listed among them
    net_minor: int | None = None

    employer_ni_minor: int | None = None
    employer_pension_minor: int | None = None

    ytd_gross_minor: int | None = None
    ytd_taxable_pay_minor: int | None = None
    ytd_tax_paid_minor: int | None = None
    ytd_ni_minor: int | None = None

    @property
    def tax_year(self) -> str | None:
        return tax_year_of(self.pay_date) if self.pay_date else None

    @property
    def deducted_minor(self) -> int:
        return self.sum_of(*DEDUCTIONS)

    def sum_of(self, *figures: str) -> int:
        return sum(getattr(self, name) or 0 for name in figures)

    @property
    def span(self) -> Span | None:
        return Span(self.pay_date, self.pay_date) if self.pay_date else None

    @property
    def total_minor(self) -> int:
        return self.net_minor or 0

    def at(self, position: int | None) -> tuple[Place, str]:
        return self.places.get("net_minor", NOWHERE), f"Payslip of {self.employee or self.ni_number}"
