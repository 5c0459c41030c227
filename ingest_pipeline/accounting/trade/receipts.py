"""A receipt that is for paying an invoice, and so is not a purchase of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace

from ingest_pipeline.accounting.matching.directory import is_telling
from ingest_pipeline.accounting.names import reference_key, references_in
from ingest_pipeline.model.claims import REACH
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.paper import Paper

_AFTER_INVOICE = re.compile(r"\binv(?:oice)?\b\W*(?:(?:no|number)\b\W*)?(\S+)", re.I).findall
_IS_FOR_PAYING = re.compile(r"\b(?:payment|on account|instal+ment|deposit|balance)\b", re.I).search


class Invoices:
    """One party's."""

    def __init__(self, papers: Iterable[Paper[Invoice]]) -> None:
        self._all = [paper for paper in papers if not isinstance(paper.document, Receipt)]
        self._by_number: dict[str, list[Paper[Invoice]]] = defaultdict(list)
        for paper in self._all:
            self._by_number[reference_key(paper.document.number)].append(paper)

    def quoted_by(self, receipt: Invoice) -> list[Paper[Invoice]]:
        """A short number could be a quantity or a till's count, unless it is called an invoice's."""
        numbers = {*filter(is_telling, {*references_in(receipt.description), reference_key(receipt.number)})}
        numbers |= {*map(reference_key, _AFTER_INVOICE(receipt.description))} - {""}
        quoted = (paper for number in sorted(numbers) for paper in self._by_number.get(number, ()))
        return [paper for paper in quoted if _goes_the_same_way(receipt, paper.document)]

    def perhaps_paid_by(self, receipt: Paper[Invoice]) -> Paper[Invoice] | None:
        """The nearest that is large enough, for a receipt that speaks of paying and quotes no invoice."""
        if not (receipt.document.supplier and _IS_FOR_PAYING(receipt.document.description)):
            return None
        larger = [
            paper
            for paper in self._all
            if _goes_the_same_way(receipt.document, paper.document)
            and abs(paper.document.total_minor) >= abs(receipt.document.total_minor)
            and abs((receipt.span.start - paper.span.start).days) <= REACH["invoice"][0]
        ]
        return min(larger, key=lambda p: (abs(receipt.span.start - p.span.start), p.subject), default=None)


def _goes_the_same_way(receipt: Invoice, invoice: Invoice) -> bool:
    """A refund quotes the invoice too."""
    return receipt.total_minor * invoice.total_minor > 0


def brings_vat(receipt: Invoice, invoice: Invoice) -> bool:
    is_whole = (receipt.total_minor, receipt.currency or "GBP") == (
        invoice.total_minor,
        invoice.currency or "GBP",
    )
    return is_whole and receipt.supports_vat_claim and not invoice.supports_vat_claim


def denies_vat(invoice: Invoice, receipt: Invoice) -> bool:
    return invoice.reverse_charge or invoice.vat_minor not in (None, receipt.vat_minor)


def with_vat_of(receipt: Paper[Invoice], invoice: Paper[Invoice]) -> Paper[Invoice]:
    """Still the invoice, so that its payment finds it. The VAT waits until the receipt is held."""
    kept = ("supplier", "customer", "number", "date", "tax_point", "due_date", "description", "places")
    values = {
        field.name: getattr((invoice if field.name in kept else receipt).document, field.name)
        for field in fields(Invoice)
    }
    held = max(receipt.summary["received"] or "", receipt.span.start.isoformat())
    summary = {**invoice.summary, "received": held, "vat_from": receipt.filename}
    return replace(invoice, document=Invoice(**values), summary=summary)
