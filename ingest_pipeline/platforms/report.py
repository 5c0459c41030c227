"""How one of a platform's reports is laid out. docs/platforms.md explains each key."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from ingest_pipeline.model.extraction import DateOrder
from ingest_pipeline.model.settlement import Part

# The first heading that the file has is taken.
TextRole = Literal[
    "date",
    "other_date",
    "time",
    "zone",
    "type",
    "subtype",
    "detail",
    "description",
    "currency",
    "id",
    "order",
    "payout_id",
    "payout_date",
    "amount_side",
    "fees_side",
    "rate",
]
# Every heading that the file has is added up.
MoneyRole = Literal[
    "amount",
    "discount",
    "fees",
    "withheld_tax",
    "paid_outside",
    "net",
    "balance",
    "sales_tax",
    "fee_tax",
    "payout_total",
]
Words = tuple[str, ...]
Types = dict[Part, Words]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Exclusion(Section):
    column: Words
    values: Words
    reason: str


class Report(Section):
    recognised_by: tuple[Words, ...]  # the file has every heading of one of these lists
    columns: dict[TextRole, Words]
    money: dict[MoneyRole, Words]
    types: Types = {}
    tax_types: Words = ()  # lines that are wholly tax, on sales or on fees
    discount_types: Words = ()
    repeat_types: Words = ()  # lines that show an earlier one again, with its payout
    exclude: tuple[Exclusion, ...] = ()
    fees_are: Literal["negative", "positive", "either"] = "negative"
    date_order: DateOrder | None = None
    times_are_utc: bool = False
    order_follows: str = ""  # where the order's number is only part of a text
    in_minor_units: bool = False
    unsigned_payouts: bool = False
    unsigned_parts: tuple[Part, ...] = ()  # money out that is written with no minus
    items_follow_order: bool = False  # on rows of their own, which hold the order's fees
