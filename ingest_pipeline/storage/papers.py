"""The accepted documents of one scope, with their readings."""

from typing import Any

from ingest_pipeline.model.paper import Paper
from ingest_pipeline.storage import batches, documents
from ingest_pipeline.storage.database import Connection


def accepted_papers(connection: Connection, scope: str) -> list[Paper[Any]]:
    corrections = documents.replacements(connection)
    return [
        Paper(
            acceptance.id,
            batch.id,
            batch.subject,
            batch.filename,
            batch.span,
            acceptance.summary,
            document,
            batch.sha256 in corrections,
        )
        for acceptance, batch, document in batches.accepted(connection, scope)
    ]
