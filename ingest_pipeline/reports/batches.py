"""Where every row went."""

from collections.abc import Iterable

from ingest_pipeline.model.query import Outcome, Status
from ingest_pipeline.model.results import BatchSummary
from ingest_pipeline.storage import acceptances, batches, ledger, workings
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection


def summaries(connection: Connection, listed: Iterable[Batch]) -> list[BatchSummary]:
    return [_summary(connection, batch) for batch in listed]


def _summary(connection: Connection, batch: Batch) -> BatchSummary:
    rows = batch.rows_read - batch.rows_excluded
    checks = {name: Outcome(outcome) for name, outcome in batch.checks.items()}
    counts: dict[str, int] = {}
    if acceptance := acceptances.of_batch(connection, batch.id):
        counts |= workings.fates(connection, acceptance.id).items()
        counts["posted"] = ledger.rows_posted(connection, acceptance.id)
        checks["V7"] = Outcome.FAILED if "queried" in counts else Outcome.PASSED
    elif batch.state not in (batches.NEW, batches.PREVIEWED):
        counts["excluded" if batch.state == batches.SET_ASIDE else "queried"] = rows
    verdict = Status.READY if batch.state == batches.PREVIEWED else batch.state
    return BatchSummary(
        sha256=batch.sha256,
        filename=batch.filename,
        kind=batch.kind,
        route=batch.route,
        account=batch.account,
        start=batch.start,
        end=batch.end,
        status=Status(verdict) if verdict in tuple(Status) else None,
        set_aside=batch.state == batches.SET_ASIDE,
        checks=checks,
        total_minor=batch.total_minor,
        rows_read=batch.rows_read,
        rows_posted=counts.get("posted", 0),
        rows_duplicate=counts.get("duplicate", 0),
        rows_excluded=batch.rows_excluded + counts.get("excluded", 0),
        rows_queried=counts.get("queried", 0),
        rows_waiting=rows - sum(counts.values()),
    )
