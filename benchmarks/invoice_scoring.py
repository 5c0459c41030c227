"""Compare what was read from a generated invoice with the truth about it."""

from pathlib import Path

from benchmarks.scoring import Score
from ingest_pipeline.demo.printing.invoice.bill import Bill
from ingest_pipeline.demo.printing.invoice.printer import Printed
from ingest_pipeline.inspection import inspect_file
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.query import Status


def score_invoice(path: Path, printed: Printed) -> Score:
    found = inspect_file(path)
    (invoice, verdict), *others = found
    if others or not isinstance(invoice, Invoice):
        faults, is_wrong = [f"read as {[document.kind for document, _ in found]}"], True
    else:
        misses = {name: pair for name, pair in _fields(invoice, printed.truth).items() if pair[0] != pair[1]}
        faults = [f"{name} {value!r} for {expected!r}" for name, (value, expected) in misses.items()]
        is_wrong = any(value is not None for value, _ in misses.values())
    read, ready = not faults, verdict.status is Status.READY
    wrong = ready and bool(is_wrong or printed.tampering)
    faults += [f"{query.code}: {query.told(path.name)}" for query in verdict.queries]
    passed = not ready if printed.tampering else read and ready
    return Score(read, ready, wrong, passed, faults, f"{printed.tampering or 'sound'}, {printed.layout}")


def _fields(invoice: Invoice, truth: Bill) -> dict[str, tuple[object, object]]:
    totals, sign = truth.totals, -1 if truth.is_credit else 1
    expected = {
        "supplier": truth.supplier.name,
        "customer": truth.customer.name,
        "supplier_vat_number": truth.supplier.vat_number,
        "number": truth.number,
        "date": truth.date,
        "tax_point": truth.tax_point,
        "currency": truth.currency,
        "vat_minor": totals.vat_minor and sign * totals.vat_minor,
        "gross_minor": sign * totals.gross_minor,
    }
    if totals.vat_minor is not None:
        expected["net_minor"] = sign * totals.net_minor
    return {name: (getattr(invoice, name), value) for name, value in expected.items()}
