"""An invoice's total and VAT in the books' currency, and how much of the VAT may be claimed."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ingest_pipeline.accounting.trade.sides import is_own_number
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.vat import STANDARD_RATE, rounded, uk_vat_number, vat_on
from ingest_pipeline.settings import Company

REDUCED_RATE = Decimal(5)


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


def is_domestic(invoice: Invoice, company: Company) -> bool:
    number = invoice.supplier_vat_number
    return uk_vat_number(number) is not None and not is_own_number(number, company)


def reverse_charge(paper: Paper[Invoice], company: Company) -> int:
    """At the UK rates that it states, or else the standard rate. 0% says only that none is charged."""
    invoice = paper.document
    rated = [
        (line.net_minor, line.rate) for line in invoice.rates if line.rate in (REDUCED_RATE, STANDARD_RATE)
    ]
    if not rated or sum(line.net_minor or 0 for line in invoice.rates) != invoice.total_minor:
        rated = [(invoice.total_minor, max((rate for _, rate in rated if rate), default=STANDARD_RATE))]
    return sum(vat_on(in_books_currency(paper, net or 0, company), rate) for net, rate in rated if rate)


def unclaimed(paper: Paper[Invoice], company: Company) -> Unclaimed | None:
    invoice = paper.document
    if is_own_number(invoice.supplier_vat_number, company):
        invoice = replace(invoice, supplier_vat_number=None)
    if invoice.supports_vat_claim and not company.vat_number:
        return Unclaimed(vat_charged(paper, company), "the settings give the company no vat_number")
    if not (at_stake := invoice.vat_at_stake_minor):
        return None
    number = invoice.supplier_vat_number
    if not uk_vat_number(number):
        reason = f"its VAT number, {number}, is not valid" if number else "it shows no supplier VAT number"
    elif not invoice.vat_minor:
        reason = "it shows no VAT amount"
    elif paper.summary["rate"] and invoice.sterling_vat_minor is None:
        reason = "it does not show its VAT in sterling"
    else:
        reason = "it is not a VAT invoice"
    return Unclaimed(in_books_currency(paper, at_stake, company), reason)
