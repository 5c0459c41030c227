"""An invoice, credit note or receipt. Figures are as printed, and a credit note's are negative."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Place
from ingest_pipeline.model.vat import STANDARD_RATE, uk_vat_number, vat_within

TOTALS = ("net_minor", "vat_minor", "gross_minor")


@dataclass(frozen=True, slots=True)
class VatLine:
    rate: Decimal | None  # per cent
    net_minor: int | None
    vat_minor: int | None
    place: Place = NOWHERE


@dataclass(frozen=True, kw_only=True)
class Invoice(Extraction):
    kind: ClassVar[str] = "invoice"

    supplier: str | None = None
    customer: str | None = None
    supplier_vat_number: str | None = None  # as printed, without spaces, whether or not it is valid
    customer_vat_number: str | None = None
    number: str | None = None
    date: dt.date | None = None
    tax_point: dt.date | None = None  # only where the document states one
    due_date: dt.date | None = None
    currency: str | None = None
    description: str = ""  # of what was supplied
    net_minor: int | None = None
    vat_minor: int | None = None  # None where the document shows no VAT amount
    gross_minor: int | None = None  # the total with tax, never the amount still due
    rates: tuple[VatLine, ...] = ()
    items_minor: tuple[int, ...] = ()  # each line, charge and discount, where they are shown
    vat_is_derived: bool = False  # worked out from the rate on a simplified invoice
    sterling_vat_minor: int | None = None  # UK VAT as an invoice in another currency must also show it
    reverse_charge: bool = False  # it says that the customer accounts for the VAT
    disclaims_vat: bool = False  # it says that it is not a VAT invoice
    bears_no_vat: bool = False  # insurance or a margin scheme, where no invoice could show any

    @property
    def span(self) -> Span | None:
        return Span(self.date, self.date) if self.date else None

    @property
    def total_minor(self) -> int:
        return self.gross_minor or 0

    @property
    def supports_vat_claim(self) -> bool:
        in_sterling = self.currency in (None, "GBP") or self.sterling_vat_minor is not None
        is_vat_invoice = not self.disclaims_vat and uk_vat_number(self.supplier_vat_number)
        return bool(self.vat_minor and in_sterling and is_vat_invoice)

    @property
    def has_foreign_number(self) -> bool:
        number = (self.supplier_vat_number or "").upper()
        return number[:2].isalpha() and not number.startswith(("GB", "XI"))

    @property
    def vat_at_stake_minor(self) -> int | None:
        """UK VAT, in the document's currency, that a better document would let its customer claim."""
        if self.supports_vat_claim or self.reverse_charge or self.has_foreign_number:
            return None
        if not uk_vat_number(self.supplier_vat_number):
            return self.vat_minor or None if self.currency in (None, "GBP") else None
        if self.vat_minor is None and not self.bears_no_vat:
            return vat_within(self.total_minor, STANDARD_RATE) or None
        return self.vat_minor or None

    def at(self, position: int | None) -> tuple[Place, str]:
        told = " ".join(filter(None, [self.supplier, self.number, self.description]))
        return self.places.get("gross_minor", NOWHERE), told


@dataclass(frozen=True, kw_only=True)
class Receipt(Invoice):
    """Paid on the spot."""

    kind: ClassVar[str] = "receipt"
