"""A correction to one of a supplier's documents is remembered for the next."""

from ingest_pipeline.accounting.names import name_key
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.invoice import Invoice

# What stays the same from one of a sender's documents to the next. No figure is ever carried over.
_STANDING_FIELDS = ("supplier", "customer", "supplier_vat_number", "currency")


def sender_of(invoice: Invoice) -> str | None:
    return name_key(invoice.supplier) or invoice.supplier_vat_number


def _subject(invoice: Invoice, field: str) -> str:
    """A correction holds only where the next document is read, or misread, in just the same way."""
    # Two suppliers' names can be misread alike, as when a heading is taken for the name.
    number = invoice.supplier_vat_number if field == "supplier" else ""
    return f"{sender_of(invoice)}{number or ''}:{field}:{getattr(invoice, field)}"


def to_remember(invoice: Invoice, typed: dict[str, str]) -> dict[str, str]:
    kept = [field for field in _STANDING_FIELDS if field in typed] if sender_of(invoice) else []
    if not invoice.customer:  # a sender has many customers, and a blank does not say which
        kept = [field for field in kept if field != "customer"]
    return {_subject(invoice, field): typed[field] for field in kept}


def remembered(invoice: Invoice, decided: Decisions) -> dict[str, str]:
    """Once corrected, a field is left alone, so that two corrections cannot chase each other."""
    found = {field: decided.value(Topic.SENDER, _subject(invoice, field)) for field in _STANDING_FIELDS}
    return {
        field: value for field, value in found.items() if value is not None and field not in invoice.amended
    }
