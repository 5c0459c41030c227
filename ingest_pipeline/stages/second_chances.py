"""Show the configured model each new reading that could not be proved. Never inside a transaction."""

from collections.abc import Iterator

from ingest_pipeline.extraction.last_resort.second_reading import PRINTED_ROUTES, second_reading
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.results import Integrity
from ingest_pipeline.model.sessions import SessionStatus
from ingest_pipeline.settings import ModelSettings
from ingest_pipeline.stages.labels import label_of_file
from ingest_pipeline.storage import batches, decisions, documents, sessions
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import validate


def give(workspace: Workspace, model: ModelSettings, waiting: list[Batch]) -> Iterator[Batch]:
    """The batches that now stand in the place of some of these."""
    with workspace.database.read() as connection:
        decided = decisions.load(connection)
    for batch in waiting:
        # Pages are not kept by document, so those of a file with several might belong to a ready one.
        if batch.route in PRINTED_ROUTES and batch.parts == 1:
            yield from _give_one(workspace, model, batch, decided)


def _give_one(workspace: Workspace, model: ModelSettings, batch: Batch, decided: Decisions) -> list[Batch]:
    with workspace.database.read() as connection:
        if not _is_open(connection, batch, decided):
            return []
        document = documents.get(connection, batch.sha256)
        own = batches.load(connection, batch.id, batch.reading_sha256)
    if workspace.store.integrity(document.stored_path, document.sha256) != Integrity.OK:
        return []
    found = second_reading(own, workspace.store.root / document.stored_path, model, validate)
    if found is own:
        return []
    with workspace.database.write() as connection:
        decided = decisions.load(connection)
        if not _is_open(connection, batch, decided):
            return []
        batches.replace(connection, batch, document, found, Hints(**batch.hints))
        if document.doc_type == "unknown" and found.kind != own.kind:
            label = label_of_file(Label(), batch.filename, [found], workspace.settings, decided)
            documents.change(connection, batch.sha256, doc_type=label.doc_type, period=label.period)
        return batches.in_file(connection, batch.sha256)


def _is_open(connection: Connection, batch: Batch, decided: Decisions) -> bool:
    """What a person has dealt with is left as they had it."""
    session = sessions.of_document(connection, batch.sha256)
    return batches.get(connection, batch.id).state == batches.NEW and not (
        decided.history(Topic.CORRECTION, batch.subject)
        or decided.value(Topic.SET_ASIDE, batch.subject)
        or decided.value(Topic.ACCEPT, f"{batch.subject}:{batch.reading_sha256}")
        or documents.get(connection, batch.sha256).superseded_by
        or documents.is_linked_by_hand(connection, batch.sha256)
        or (session and session.status is SessionStatus.CANCELLED)
    )
