"""What the books must know about an invoice before it can be posted: its side, and its rate of exchange."""

from datetime import date
from typing import Protocol

from ingest_pipeline.accounting.names import name_key, reference_key
from ingest_pipeline.accounting.papers import Placement
from ingest_pipeline.accounting.trade.sides import Side, is_own_number, other_party, side_of
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import PURCHASE, SALE
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.money import exponent, format_minor
from ingest_pipeline.model.period import month_of
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.vat import uk_vat_number
from ingest_pipeline.settings import Settings


class Parties(Protocol):
    def key_for(self, name: str, vat_number: str | None) -> str:
        """The key that this party's other invoices go by."""

    def first_with(self, mark: str, key: str) -> str:
        """The first party to have had a document with this mark, which is `key` if none has."""


def rate_subject(invoice: Invoice) -> str:
    day = invoice.tax_point or invoice.date
    return f"{invoice.currency}:{month_of(day) if day else ''}"


def _rate(invoice: Invoice, settings: Settings, decided: Decisions) -> dict[str, str] | None:
    if answered := decided.value(Topic.RATE, rate_subject(invoice)):
        return answered
    for given in settings.exchange_rates:
        if f"{given.currency}:{given.month}" == rate_subject(invoice):
            return {"rate": str(given.rate), "source": given.source}
    return None


def place_invoice(
    invoice: Invoice, received: date | None, settings: Settings, decided: Decisions, parties: Parties
) -> Placement:
    company = settings.company
    side = side_of(invoice, company, decided)
    if side is None:
        message = (
            f"it is from {invoice.supplier or 'someone unnamed'} to {invoice.customer or 'someone unnamed'}, "
            f"which does not show whether {company.name} bought or sold. Say which it is."
        )
        return Placement(queries=(Query("whose-invoice", message, Status.REVIEW),))
    rate = None
    if invoice.currency not in (None, company.currency):
        rate = _rate(invoice, settings, decided)
        if rate is None:
            return Placement(queries=(_rate_query(invoice, company.currency),))
    elif exponent(invoice.currency) != exponent(company.currency):
        return Placement(queries=(Query("currency", "it names no currency. Set one.", check="V8"),))
    number = invoice.supplier_vat_number if side == "purchase" else invoice.customer_vat_number
    number = None if is_own_number(number, company) else uk_vat_number(number)
    party = _with_its_copies(
        invoice, side, parties.key_for(name_key(other_party(invoice, side)), number), number, parties
    )
    summary = {"rate": rate, "received": received and received.isoformat()}
    start, account = (PURCHASE, "creditors") if side == "purchase" else (SALE, "debtors")
    return Placement(start + party, summary, account=account)


def scope_starts(payee: str) -> list[str]:
    """How the scopes start that may hold the invoices of a bank line's payee."""
    return [start + name_key(payee.split()[0]) for start in (PURCHASE, SALE)]


def _with_its_copies(
    invoice: Invoice, side: Side, party: str, vat_number: str | None, parties: Parties
) -> str:
    """Repeats are sought within one party, so a copy whose party was changed or not read joins the first."""
    number = reference_key(invoice.number)
    if not number or isinstance(invoice, Receipt):
        return party
    if side == "sale":  # the company uses each of its own numbers once
        return parties.first_with(f"sale {number} {invoice.total_minor < 0}", party)
    mark = f"purchase {number} {invoice.date} {invoice.total_minor}"
    first = parties.first_with(mark, party)
    party = party if party and first else first
    # A trading name and a legal name share a VAT number. A corrected name must not rejoin its misreading.
    if vat_number and "supplier" not in invoice.amended:
        return parties.first_with(f"{mark} {vat_number}", party)
    return party


def _rate_query(invoice: Invoice, currency: str) -> Query:
    total = format_minor(invoice.total_minor, invoice.currency)
    month = rate_subject(invoice).partition(":")[2]
    message = (
        f"it is for {invoice.currency} {total}, and is not posted at face value. Give the number of "
        f"{invoice.currency} to one {currency} in {month}, with the rate's source as the reason."
    )
    return Query("exchange-rate", message, Status.REVIEW, "V8")
