"""What the books say at the close of a period."""

import datetime as dt
from dataclasses import dataclass

VAT_BOXES = {
    1: "VAT due on sales and the reverse charge",
    2: "VAT due on goods acquired in Northern Ireland from the EU",
    3: "Total VAT due",
    4: "VAT reclaimed on purchases",
    5: "Net VAT to pay or reclaim",
    6: "Sales, without VAT",
    7: "Purchases, without VAT",
    8: "Goods supplied from Northern Ireland to the EU",
    9: "Goods acquired in Northern Ireland from the EU",
}


@dataclass(frozen=True, slots=True)
class EntryLine:
    """One entry's part in a balance or a VAT box."""

    ref: str
    date: dt.date
    description: str
    amount_minor: int


@dataclass(frozen=True, kw_only=True)
class VatReturn:
    start: dt.date
    end: dt.date
    boxes: dict[int, int]  # box 5 is unsigned, as HMRC takes it
    lines: dict[int, list[EntryLine]]
    notes: list[str]

    @property
    def is_repayment(self) -> bool:
        return self.boxes[4] > self.boxes[3]


@dataclass(frozen=True, kw_only=True)
class Gap:
    kind: str  # statement, settlement, payslip, invoice or held
    missing: str
    impact: str
    remedy: str
    is_minor: bool = False  # worth chasing, but every figure is in the books


@dataclass(frozen=True, kw_only=True)
class Completeness:
    start: dt.date | None
    end: dt.date | None
    complete: bool
    extracted: list[str]
    gaps: list[Gap]


@dataclass(frozen=True, kw_only=True)
class Unpaid:
    account: str
    kind: str
    name: str
    label: str
    date: dt.date
    due: dt.date | None
    amount_minor: int  # positive when it is owed to the company
    outstanding_minor: int


@dataclass(frozen=True, kw_only=True)
class Control:
    """An account's balance beside what its evidence says it should be."""

    account: str
    ledger_minor: int
    evidence_minor: int
    evidence: str
