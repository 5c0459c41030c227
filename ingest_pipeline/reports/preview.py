"""An import session's documents, as a person checks them before they are posted."""

from collections.abc import Iterator

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.sessions import Conflict, Preview, PreviewRow, Session
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.reports.queries import open_queries
from ingest_pipeline.storage import batches
from ingest_pipeline.storage.database import Connection


def preview(connection: Connection, currency: str, session: Session, conflicts: list[Conflict]) -> Preview:
    if session.is_queued:  # clients poll for this, and half a reading would mislead them
        return Preview(session=session, verdict=None, documents=[], rows=[], queries=[], conflicts=[])
    listed = batches.in_file(connection, session.sha256)
    found = summaries(connection, listed)
    statuses = {batch.status for batch in found}
    shown = {conflict.id for conflict in conflicts}
    return Preview(
        session=session,
        verdict=next((status for status in reversed(Status) if status in statuses), None),
        documents=found,
        rows=[row for b in listed for row in _rows(b.part, batches.load(connection, b.id, b.reading_sha256))],
        queries=[
            q for q in open_queries(connection, currency) if q.sha256 == session.sha256 and q.id not in shown
        ],
        conflicts=conflicts,
    )


def _rows(part: int, extraction: Extraction) -> Iterator[PreviewRow]:
    if isinstance(extraction, Statement):
        for row in extraction.rows:
            yield PreviewRow(
                part=part,
                date=row.date,
                description=row.description,
                amount_minor=row.amount_minor,
                balance_minor=row.balance_minor,
                place=row.place,
            )
    elif extraction.kind != Extraction.kind:
        place, description = extraction.at(0)
        day = extraction.span.end if extraction.span else None
        yield PreviewRow(
            part=part, date=day, description=description, amount_minor=extraction.total_minor, place=place
        )
