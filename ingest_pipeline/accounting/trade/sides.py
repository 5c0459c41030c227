"""Whether an invoice is the company's purchase or its sale."""

from typing import Literal

from ingest_pipeline.accounting.names import is_same_name, name_key
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.vat import uk_vat_number
from ingest_pipeline.settings import Company

Side = Literal["purchase", "sale"]


def is_company(name: str | None, company: Company) -> bool:
    return any(is_same_name(name, known) for known in (company.name, *company.other_names))


def is_own_number(vat_number: str | None, company: Company) -> bool:
    def plain(number: str | None) -> str:
        return uk_vat_number(number) or "".join(filter(str.isdigit, number or ""))

    return bool(plain(vat_number)) and plain(vat_number) == plain(company.vat_number)


def addressee(invoice: Invoice) -> str:
    """What an answer about an invoice between strangers also holds for."""
    return f"{name_key(invoice.supplier)}>{name_key(invoice.customer)}"


def side_of(invoice: Invoice, company: Company, decided: Decisions) -> Side | None:
    if answered := decided.value(Topic.SIDE, addressee(invoice)):
        return answered
    from_us, to_us = is_company(invoice.supplier, company), is_company(invoice.customer, company)
    if from_us or to_us:
        return None if from_us and to_us else "sale" if from_us else "purchase"
    if is_own_number(invoice.customer_vat_number, company):
        return "purchase"
    if is_own_number(invoice.supplier_vat_number, company):
        # Alone on a page, the company's number is as likely to be the customer's as the supplier's.
        return "sale" if invoice.customer and not invoice.supplier else None
    is_for_anyone = isinstance(invoice, Receipt) or not invoice.customer or not company.name
    return "purchase" if is_for_anyone else None


def other_party(invoice: Invoice, side: Side) -> str | None:
    return invoice.supplier if side == "purchase" else invoice.customer
