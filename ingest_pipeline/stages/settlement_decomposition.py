"""Stage 4: break payouts into their parts. A statement has none, and passes through as it is."""

from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Status
from ingest_pipeline.storage import batches
from ingest_pipeline.storage.workspace import Workspace


def run(workspace: Workspace, span: Span | None) -> list[int]:
    """The ids of the accepted batches that go on to be posted."""
    with workspace.database.read() as connection:
        return [batch.id for batch in batches.current(connection, span, state=Status.READY)]
