"""A payment platform's report. Every amount is signed as it affects the payout."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, get_args

from ingest_pipeline.model.extraction import Excluded, Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Place

Part = Literal[
    "sales",  # with postage and tax
    "refunds",  # with their tax
    "disputes",
    "fees",  # with any VAT on them, and net of fee credits
    "reserves",  # held or released
    "withheld_tax",  # that the platform accounts for itself
    "other_income",  # such as compensation for lost stock
    "purchases",  # paid out of the balance
    "transfers",  # money put in, converted or lent
    "payout",
    "unknown",  # a line type that the profile lacks: always a query
]
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(frozen=True, slots=True, kw_only=True)
class SettlementLine:
    line: int
    date: dt.date | None  # in London
    type: str  # as the report words it
    parts: dict[Part, int]
    description: str = ""
    sales_tax_minor: int | None = None  # the part of sales or refunds that the report gives as tax
    fee_tax_minor: int | None = None  # the same for fees
    discount_minor: int = 0  # the part of sales or refunds that is promotions
    stated_net_minor: int | None = None  # the row's own total, where it has one
    balance_minor: int | None = None
    transaction_id: str = ""
    order_id: str = ""
    payout_id: str = ""  # empty for a line that is in no payout yet
    payout_date: dt.date | None = None

    @property
    def net_minor(self) -> int:
        return sum(amount for part, amount in self.parts.items() if part != "payout")


@dataclass(frozen=True, slots=True, kw_only=True)
class Payout:
    id: str
    date: dt.date | None  # on which it should reach the bank
    stated_minor: int | None  # positive. None where only the bank line can prove it
    is_itemised: bool  # the lines with its id make it up; if not, it draws on a running balance
    line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Settlement(Extraction):
    """One provider, in one currency."""

    kind: ClassVar[str] = "settlement"

    provider: str  # the key of its profile
    currency: str | None = None
    possible_currencies: tuple[str, ...] = ()  # where it shows only a sign that several share, such as $
    lines: tuple[SettlementLine, ...]
    payouts: tuple[Payout, ...] = ()
    excluded: tuple[Excluded, ...] = ()

    def sum_of(self, part: Part) -> int:
        return sum(line.parts.get(part, 0) for line in self.lines)

    @cached_property
    def span(self) -> Span | None:
        days = [line.date for line in self.lines if line.date]
        return Span(min(days), max(days)) if days else None

    @property
    def row_counts(self) -> tuple[int, int]:
        return len(self.lines) + len(self.excluded), len(self.excluded)

    @property
    def total_minor(self) -> int:
        return sum(line.net_minor for line in self.lines)

    def at(self, position: int | None) -> tuple[Place, str]:
        if not self.lines:
            return NOWHERE, ""
        line = self.lines[position or 0]
        return Place(line.line), " ".join(filter(None, [line.type, line.description]))
