"""Invoices and payslips are posted a group at a time: one supplier's, say, or one employer's."""

from collections.abc import Callable, Sequence
from typing import Any

from ingest_pipeline.accounting import opening, payroll
from ingest_pipeline.accounting.manual import MANUAL, manual_entries
from ingest_pipeline.accounting.papers import Worked
from ingest_pipeline.accounting.settlements import entries as settlements
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.trade import entries as trade
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.entry import PURCHASE, SALE
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.period import ALL_TIME
from ingest_pipeline.model.results import Posted
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.posting.matching import disputed_claims
from ingest_pipeline.storage import ledger, queries, workings
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.papers import accepted_papers

# By how a scope starts.
_WORKERS: dict[str, Callable[[str, Sequence[Paper[Any]], Settings, Decisions], Worked]] = {
    PURCHASE: trade.work_out,
    SALE: trade.work_out,
    PAYOUT: settlements.work_out,
    payroll.OWN: payroll.work_out,
    payroll.PERSONAL: payroll.work_out,
    opening.OPENING: opening.work_out,
}


def work_out(connection: Connection, scope: str, settings: Settings, decided: Decisions) -> Worked:
    if scope == MANUAL:
        return Worked(manual_entries(decided))
    worker = next(worker for start, worker in _WORKERS.items() if scope.startswith(start))
    return worker(scope, accepted_papers(connection, scope), settings, decided)


def post(connection: Connection, scope: str, worked: Worked) -> Posted:
    if worked.behind:
        worked = worked.without(disputed_claims(connection, scope))
    workings.save_unposted(connection, scope, ALL_TIME, worked.unposted)
    queries.replace(connection, scope, worked.questions)
    return ledger.bring_into_line(connection, scope, worked.entries)
