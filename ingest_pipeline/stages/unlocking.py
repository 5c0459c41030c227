"""Read a stored file that has been waiting for its password."""

from ingest_pipeline.extraction.passwords import Keyring, is_locked
from ingest_pipeline.model.query import Status
from ingest_pipeline.stages import extraction_batch, rereading
from ingest_pipeline.storage import batches, decisions, documents
from ingest_pipeline.storage.workspace import Workspace


def run(workspace: Workspace, sha256: str, keyring: Keyring) -> None:
    with workspace.database.read() as connection:
        decided = decisions.load(connection)
        current = batches.in_file(connection, sha256)
        waiting = [batch for batch in current if batch.state in (batches.NEW, Status.BLOCKED)]
        readings = [batches.load(connection, batch.id, batch.reading_sha256) for batch in waiting]
    if is_locked(readings):
        rereading.run(workspace, sha256, keyring)
    else:
        for batch in waiting:
            extraction_batch.improve(workspace, batch, decided, keyring)
    documents.publish_index(workspace)
