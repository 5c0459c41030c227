"""Read a stored file that has been waiting for its password."""

from dataclasses import replace

from ingest_pipeline.accounting.bank.ownership import named_account
from ingest_pipeline.extraction.passwords import Keyring, is_locked
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Document, Integrity
from ingest_pipeline.stages import extraction_batch
from ingest_pipeline.stages.labels import label_of_file
from ingest_pipeline.storage import batches, decisions, documents
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.workspace import Workspace


def run(workspace: Workspace, sha256: str, keyring: Keyring) -> None:
    with workspace.database.read() as connection:
        document, decided = documents.get(connection, sha256), decisions.load(connection)
        current = batches.current(connection, sha256=sha256)
        waiting = [batch for batch in current if batch.state in (batches.NEW, Status.BLOCKED)]
        readings = [batches.load(connection, batch.id, batch.reading_sha256) for batch in waiting]
    if is_locked(readings):
        _read_at_last(workspace, waiting[0], document, decided, keyring)
    else:
        for batch in waiting:
            extraction_batch.improve(workspace, batch, decided, keyring)
    documents.publish_index(workspace)


def _read_at_last(
    workspace: Workspace, batch: Batch, document: Document, decided: Decisions, keyring: Keyring
) -> None:
    """The one batch that stood for the locked file gives way to the documents inside it."""
    if workspace.store.integrity(document.stored_path, document.sha256) != Integrity.OK:
        return
    account = named_account(document.account, workspace.settings)
    hints = extraction_batch.hints_for(account, None, workspace.settings, decided)
    found = keyring.read(workspace.store.root / document.stored_path, hints, batch.filename)
    with workspace.database.write() as connection:
        if is_locked(found) or batches.get(connection, batch.id).state == batches.REPLACED:
            return
        batches.replace(connection, replace(batch, parts=len(found)), document, found[0], hints)
        for part, extraction in enumerate(found[1:], 1):
            batches.add(connection, document, extraction, hints, part, len(found))
        if document.doc_type == "unknown":
            read = label_of_file(Label(), batch.filename, found, workspace.settings, decided)
            documents.change(connection, document.sha256, doc_type=read.doc_type, period=read.period)
