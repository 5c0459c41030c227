"""An invoice's total and VAT in the books' currency, and how much of the VAT may be claimed."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ingest_pipeline.accounting.trade.sides import is_own_number
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.vat import STANDARD_RATE, rounded, uk_vat_number, vat_within
from ingest_pipeline.settings import Company


class Unclaimed(NamedTuple):
    """UK VAT that a better invoice would let the company claim."""

    at_stake_minor: int
    reason: str


def in_books_currency(paper: Paper[Invoice], amount_minor: int, company: Company) -> int:
    if not (rate := paper.summary["rate"]):
        return amount_minor
    places = exponent(company.currency) - exponent(paper.document.currency)
    return rounded(Decimal(amount_minor).scaleb(places) / Decimal(rate["rate"]))


def vat_charged(paper: Paper[Invoice], company: Company) -> int:
    invoice = paper.document
    if paper.summary["rate"] and invoice.sterling_vat_minor is not None:
        return invoice.sterling_vat_minor
    return in_books_currency(paper, invoice.vat_minor or 0, company)


def vat_date(paper: Paper[Invoice], *, is_purchase: bool) -> date | None:
    """The tax point. Input VAT also waits until the invoice is held."""
    day = paper.document.tax_point or paper.span.start
    if is_purchase and paper.summary["received"]:
        day = max(day, date.fromisoformat(paper.summary["received"]))
    return None if day == paper.span.start else day


def is_claimable(invoice: Invoice, company: Company) -> bool:
    is_own = is_own_number(invoice.supplier_vat_number, company)
    return bool(company.vat_number) and invoice.supports_vat_claim and not is_own


def unclaimed(paper: Paper[Invoice], company: Company) -> Unclaimed | None:
    """Foreign VAT is never at stake, and nor is any from a supplier who is not registered."""
    invoice = paper.document
    number = None if is_own_number(invoice.supplier_vat_number, company) else invoice.supplier_vat_number
    is_british = uk_vat_number(number) is not None
    has_foreign_number = (number or "")[:2].isalpha() and (number or "")[:2].upper() not in ("GB", "XI")
    if is_claimable(invoice, company) or has_foreign_number or (paper.summary["rate"] and not is_british):
        return None
    if invoice.vat_minor is None and is_british and not invoice.reverse_charge:
        gross = in_books_currency(paper, invoice.total_minor, company)
        return Unclaimed(vat_within(gross, STANDARD_RATE), "it shows no VAT amount")
    if not invoice.vat_minor:
        return None
    if not is_british:
        reason = f"its VAT number, {number}, is not valid" if number else "it shows no supplier VAT number"
    elif company.vat_number:
        reason = "it does not show its VAT in sterling"
    else:
        reason = "the settings give the company no vat_number"
    return Unclaimed(vat_charged(paper, company), reason)
