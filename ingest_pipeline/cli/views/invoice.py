"""An invoice or receipt, as `ingest extract` tells it."""

import json
from collections.abc import Iterator
from typing import Any

from ingest_pipeline.cli.views import as_json
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import spell

_AS_READ = (
    *("supplier", "customer", "supplier_vat_number", "customer_vat_number", "number", "description"),
    *("date", "tax_point", "due_date", "currency", "net_minor", "vat_minor", "gross_minor"),
    *("vat_is_derived", "sterling_vat_minor", "reverse_charge", "disclaims_vat"),
    *("supports_vat_claim", "vat_at_stake_minor"),
)


def fields(invoice: Invoice) -> dict[str, Any]:
    return {name: getattr(invoice, name) for name in _AS_READ}


def rows(invoice: Invoice) -> Iterator[str]:
    for line in invoice.rates:
        rate = None if line.rate is None else float(line.rate)
        figures = {"rate": rate, "net_minor": line.net_minor, "vat_minor": line.vat_minor}
        yield json.dumps(figures | as_json(line.place))


def describe(invoice: Invoice) -> list[str]:
    currency = invoice.currency
    kind = "Credit note" if invoice.total_minor < 0 else invoice.kind.capitalize()
    about = [
        f"{kind} read from {invoice.route}",
        invoice.number and f"number {invoice.number}",
        spell(invoice.date) if invoice.date else None,
        f"tax point {spell(invoice.tax_point)}" if invoice.tax_point else None,
        currency,
    ]
    parties = [
        invoice.supplier and f"From {invoice.supplier}",
        invoice.supplier_vat_number and f"VAT number {invoice.supplier_vat_number}",
        invoice.customer and f"to {invoice.customer}",
    ]
    vat = "VAT (derived)" if invoice.vat_is_derived else "VAT"
    figures = {"Net": invoice.net_minor, vat: invoice.vat_minor, "Gross": invoice.gross_minor}
    lines = [
        ", ".join(filter(None, about)),
        ", ".join(filter(None, parties)),
        "   ".join(f"{name} {format_minor(m, currency)}" for name, m in figures.items() if m is not None),
        "The customer accounts for the VAT (reverse charge)." * invoice.reverse_charge,
    ]
    if at_stake := invoice.vat_at_stake_minor:
        lines.append(
            "No VAT can be claimed: that takes a VAT invoice with a valid UK number and the VAT in sterling. "
            f"VAT at stake: {format_minor(at_stake, currency)}."
        )
    return [line for line in lines if line]
