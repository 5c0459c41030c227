"""Each kind of document's way into the books."""

from datetime import datetime

from ingest_pipeline.accounting.bank.ownership import memory_of
from ingest_pipeline.accounting.opening import place_trial_balance
from ingest_pipeline.accounting.papers import Placement
from ingest_pipeline.accounting.payroll import employer_subject, place_payslip
from ingest_pipeline.accounting.settlements.placing import place_settlement
from ingest_pipeline.accounting.trade.memory import sender_of
from ingest_pipeline.accounting.trade.placing import place_invoice, rate_subject
from ingest_pipeline.accounting.trade.sides import addressee
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.query import Query, Verdict
from ingest_pipeline.model.settlement import Settlement
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.model.trial_balance import TrialBalance
from ingest_pipeline.stages.extraction_batch import label_of
from ingest_pipeline.stages.placing.case import Case
from ingest_pipeline.stages.placing.statements import place_statement
from ingest_pipeline.storage.parties import Parties

_REMEMBERED_BY = {"whose-invoice": addressee, "exchange-rate": rate_subject, "date-order": sender_of}


def place(extraction: Extraction, verdict: Verdict, case: Case) -> Placement:
    if isinstance(extraction, Statement):
        return place_statement(extraction, verdict, case)
    if isinstance(extraction, Settlement):
        return place_settlement(extraction, case.settings)
    if isinstance(extraction, Invoice) and extraction.date:
        document = case.document
        # When a file was loaded says nothing about when the company first held the invoice.
        received = (
            datetime.fromisoformat(document.received_at).date() if document.received_is_stated else None
        )
        return place_invoice(extraction, received, case.settings, case.decided, Parties(case.connection))
    if isinstance(extraction, Payslip):
        return place_payslip(extraction, case.settings, case.decided)
    if isinstance(extraction, TrialBalance):
        return place_trial_balance(extraction, case.batch.subject, case.settings, case.decided)
    return Placement()


def also_about(query: Query, extraction: Extraction, case: Case) -> tuple[str, ...]:
    """What an answer to this query is remembered against, besides the document itself."""
    if isinstance(extraction, Statement) and query.code == "unknown-account":
        return (memory_of(extraction, label_of(case.batch, case.document)),)
    if isinstance(extraction, Invoice) and query.code in _REMEMBERED_BY:
        return tuple(filter(None, [_REMEMBERED_BY[query.code](extraction)]))
    if isinstance(extraction, Payslip) and query.code == "whose-payslip":
        return (employer_subject(extraction),)
    return ()
