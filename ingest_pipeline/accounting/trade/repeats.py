"""One purchase, however many invoices and receipts show it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ingest_pipeline.accounting.names import reference_key
from ingest_pipeline.accounting.papers import Worked, about_correction, once_each, pair_subject, repeat_of
from ingest_pipeline.accounting.trade.receipts import Invoices, brings_vat, denies_vat, with_vat_of
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.workings import UnpostedRow

# A receipt for the same amount this soon after a supplier's invoice may be for paying it. Within days, it is.
_RECEIPT_DAYS, _SURE_DAYS = 45, 3


def _identity(invoice: Invoice) -> Hashable:
    number = reference_key(invoice.number)
    if not number:
        return id(invoice)
    # Tills count from one again, and each shop has several.
    is_loosely_numbered = isinstance(invoice, Receipt) or not (invoice.supplier or invoice.customer)
    return number, invoice.total_minor < 0, is_loosely_numbered and (invoice.date, invoice.total_minor)


def _figures(invoice: Invoice) -> Hashable:
    return invoice.date, invoice.currency or "GBP", invoice.gross_minor, invoice.vat_minor or 0


def told(invoice: Invoice) -> str:
    kind = "credit note" if invoice.total_minor < 0 else invoice.kind
    total = format_minor(abs(invoice.total_minor), invoice.currency)
    dated = f" of {spell(invoice.date)}" if invoice.date else ""
    vat = f" with {format_minor(abs(invoice.vat_minor), invoice.currency)} VAT" if invoice.vat_minor else ""
    return " ".join(filter(None, [kind, invoice.number])) + f"{dated} for {total}{vat}"


def to_post(papers: Sequence[Paper[Invoice]], worked: Worked, decided: Decisions) -> list[Paper[Invoice]]:
    """`papers` are one party's."""
    numbered = once_each(
        papers,
        worked,
        decided,
        identity=_identity,
        figures=_figures,
        told=told,
        merit=lambda invoice: invoice.supports_vat_claim,
    )
    by_total: dict[tuple[str, int], list[Paper[Invoice]]] = defaultdict(list)
    invoices = Invoices(numbered)
    paid: set[int] = set()
    improved: dict[int, Paper[Invoice]] = {}
    # Invoices before receipts, and numbered before unnumbered, so that the better evidence is posted.
    for paper in sorted(numbered, key=_rank):
        alike = by_total[paper.document.currency or "GBP", paper.document.total_minor]
        # With no number, only a person can tell a second copy from a second purchase.
        twins = [] if paper.document.number else [other for other in alike if other.span == paper.span]
        invoice, is_sure = _invoice_behind(paper, invoices, alike, paid)
        has_vat = invoice is not None and brings_vat(paper.document, invoice.document)
        answer = invoice and decided.value(Topic.HELD_ROW, pair_subject(paper, invoice))
        is_same = answer == "same" or (is_sure and answer is None)
        if invoice and is_same and has_vat and denies_vat(invoice.document, paper.document):
            worked.questions.append(about_correction(paper, invoice, told))
            worked.unposted.append(UnpostedRow(paper.span.start, paper.acceptance_id, 0, "queried"))
        elif invoice and is_same:
            worked.unposted.append(repeat_of(invoice, paper))
            if has_vat:
                improved.setdefault(invoice.acceptance_id, with_vat_of(paper, invoice))
        elif not _is_held_as_copy(paper, [invoice, *twins] if invoice else twins, worked, decided):
            alike.append(paper)
            continue
        paid |= {invoice.acceptance_id} if invoice else set()
    kept = (improved.get(paper.acceptance_id, paper) for alike in by_total.values() for paper in alike)
    return sorted(kept, key=lambda paper: paper.span)


def _rank(paper: Paper[Invoice]) -> tuple[object, ...]:
    invoice = paper.document
    return (
        isinstance(invoice, Receipt),
        not invoice.number,
        paper.span,
        not invoice.supports_vat_claim,
        paper.batch_id,
    )


def _invoice_behind(
    paper: Paper[Invoice], invoices: Invoices, alike: list[Paper[Invoice]], paid: set[int]
) -> tuple[Paper[Invoice] | None, bool]:
    """The invoice that a receipt may be for, and whether it surely is."""
    if not isinstance(paper.document, Receipt):
        return None, False
    if quoted := invoices.quoted_by(paper.document):
        return quoted[0], abs(paper.document.total_minor) <= abs(sum(q.document.total_minor for q in quoted))
    equal = [
        other
        for other in (alike if paper.document.supplier else ())
        if not isinstance(other.document, Receipt)
        and other.acceptance_id not in paid
        and -_SURE_DAYS <= (paper.span.start - other.span.start).days <= _RECEIPT_DAYS
    ]
    if nearest := min(equal, key=lambda other: abs(paper.span.start - other.span.start), default=None):
        return nearest, _is_surely_for(paper, nearest)
    return invoices.perhaps_paid_by(paper), False


def _is_surely_for(receipt: Paper[Invoice], invoice: Paper[Invoice]) -> bool:
    is_quoted = reference_key(receipt.document.number) == reference_key(invoice.document.number) != ""
    return is_quoted or abs((receipt.span.start - invoice.span.start).days) <= _SURE_DAYS


def _is_held_as_copy(
    paper: Paper[Invoice], twins: list[Paper[Invoice]], worked: Worked, decided: Decisions
) -> bool:
    for twin in twins:
        pair = pair_subject(paper, twin)
        answer = decided.value(Topic.HELD_ROW, pair)
        if answer == "same":
            worked.unposted.append(repeat_of(twin, paper))
        elif answer is None:
            message = (
                f"this {told(paper.document)} may be for the same thing as {twin.filename}. "
                "It is not posted. Are they the same purchase or different ones?"
            )
            worked.questions.append(
                paper.question("possible-duplicate", message, "same", "different", about=pair)
            )
            worked.unposted.append(UnpostedRow(paper.span.start, paper.acceptance_id, 0, "queried"))
        if answer != "different":
            return True
    return False
