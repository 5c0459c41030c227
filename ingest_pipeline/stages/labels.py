"""What a file is, for filing: what its sender said, completed from its contents."""

from dataclasses import replace
from pathlib import PurePath

from ingest_pipeline.accounting.bank.ownership import find_owner
from ingest_pipeline.accounting.trade.sides import side_of
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.period import month_of, today
from ingest_pipeline.model.settlement import Settlement
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage.paths import Label


def label_of_file(
    given: Label, filename: str, found: list[Extraction], settings: Settings, decided: Decisions
) -> Label:
    last_day = max((extraction.span.end for extraction in found if extraction.span), default=today())
    fallback = Label(
        doc_type="unknown", period=month_of(min(last_day, today())), reference=PurePath(filename).stem
    )
    known = next((extraction for extraction in found if extraction.kind != Extraction.kind), None)
    read = Label()
    if isinstance(known, Statement):
        owner = find_owner(known, "", given.account, settings, decided)
        given = replace(given, account=owner.account or given.account or known.account or "unassigned")
        read = Label(doc_type="statement")
    elif isinstance(known, Settlement):
        read = Label(doc_type="settlement", provider=known.provider)
    elif isinstance(known, Invoice):
        is_sale = side_of(known, settings.company, decided) == "sale"
        purchase = "receipt" if isinstance(known, Receipt) else "purchase_invoice"
        tax_point = known.tax_point or known.date
        read = Label(
            doc_type="sales_invoice" if is_sale else purchase,
            supplier=known.supplier,
            reference=known.number,
            tax_point=tax_point.isoformat() if tax_point else None,
        )
    elif isinstance(known, Payslip):
        read = Label(doc_type="payroll")
    elif known:
        read = Label(doc_type=known.kind)
    return given.completed_by(read).completed_by(fallback)
