"""The settlements report."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from ingest_pipeline.model.settlement import Part

Banked = Literal["proved", "differs", "waiting"]


@dataclass(frozen=True, kw_only=True)
class Decomposed:
    """A payout, or a platform's lines that no payout itemises."""

    provider: str
    id: str | None
    date: dt.date | None
    amount_minor: int
    parts: dict[Part, int]  # none for a payout that draws on a running balance
    is_stated: bool = False  # by the report itself
    bank: Banked | None = None  # None where nothing is due at the bank
    straddles: dict[str, int]  # its share in each month, if its lines fall in more than one


@dataclass(frozen=True, kw_only=True)
class OrderProblem:
    provider: str
    filename: str
    line: int
    date: dt.date
    description: str
    order_id: str
    sales_minor: int
    order_minor: int | None  # None if the export has no such order


@dataclass(frozen=True)
class Settlements:
    payouts: list[Decomposed]
    outside_payouts: list[Decomposed]
    order_problems: list[OrderProblem]
