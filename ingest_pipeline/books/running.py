"""The stages in their order: for new files, and after a person's answer."""

from ingest_pipeline.extraction.passwords import Keyring
from ingest_pipeline.model.entry import entry_id_of
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.results import Answer, Arrival, RunSummary
from ingest_pipeline.reports import queries
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.stages import (
    document_index,
    extraction_batch,
    posted_journal,
    rereading,
    unlocking,
    validated_rows,
)
from ingest_pipeline.stages.answers import Answering
from ingest_pipeline.stages.document_index import Delivery
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import batches, documents
from ingest_pipeline.storage.workspace import Workspace

READ_AGAIN = "read-again"


def take_in(
    workspace: Workspace, deliveries: list[Delivery], progress: Progress, keyring: Keyring
) -> list[Arrival]:
    arrivals = document_index.run(workspace, deliveries, progress, keyring)
    sent_again = [arrival.document.sha256 for arrival in arrivals if arrival.document and not arrival.is_new]
    for sha256 in sent_again if keyring else ():
        unlocking.run(workspace, sha256, keyring)
    rereading.retry_failures(workspace, set(sent_again), keyring)
    return arrivals


def work_through(
    workspace: Workspace,
    arrivals: list[Arrival],
    span: Span | None,
    progress: Progress = silent,
    keyring: Keyring | None = None,
) -> RunSummary:
    extraction_batch.run(workspace, span, progress, keyring)
    judged = validated_rows.run(workspace, span, progress)
    posted = posted_journal.run(workspace, progress)
    with workspace.database.read() as connection:
        shown = {batch_id: batches.get(connection, batch_id) for batch_id in judged}
        for document in (arrival.document for arrival in arrivals if arrival.document and arrival.is_new):
            shown |= {batch.id: batch for batch in batches.in_file(connection, document.sha256)}
        asked = queries.open_queries(connection, workspace.settings.company.currency, None)
        return RunSummary(
            arrivals=arrivals, batches=summaries(connection, shown.values()), posted=posted, queries=asked
        )


def _is_query(target: str) -> bool:
    return target.strip().upper().startswith("Q")


def answer(answering: Answering, target: str, given: Answer) -> None:
    connection = answering.connection
    if entry_id_of(target):
        answering.entry(target, given)
    elif _is_query(target):
        answering.query(queries.find(connection, answering.settings.company.currency, target), given)
    else:
        answering.document(batches.named(connection, target), given)


def read_again(workspace: Workspace, target: str, keyring: Keyring) -> None:
    """The file that a query is about, or whose hash starts like this."""
    with workspace.database.read() as connection:
        if _is_query(target):
            question = queries.find(connection, workspace.settings.company.currency, target)
            if question.batch_id is None:
                raise BadInput(f"{question.id} is not about one document.")
            sha256 = batches.get(connection, question.batch_id).sha256
        else:
            sha256 = documents.get(connection, target).sha256
    rereading.run(workspace, sha256, keyring)


def unlock(workspace: Workspace, target: str, keyring: Keyring) -> None:
    currency = workspace.settings.company.currency
    with workspace.database.read() as connection:
        question = queries.find(connection, currency, target) if _is_query(target) else None
        if not (question and question.batch_id and extraction_batch.UNLOCK in question.answers):
            raise BadInput(f"{target} is not about a locked file.")
        batch = batches.get(connection, question.batch_id)
    unlocking.run(workspace, batch.sha256, keyring)
    with workspace.database.read() as connection:
        if any(query.id == question.id for query in queries.open_queries(connection, currency, None)):
            raise BadInput(f"{batch.filename} is still locked. Give the password that opens it.")
