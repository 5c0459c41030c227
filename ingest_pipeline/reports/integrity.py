"""Whether the books are still what they were, and whether the accepted set still keeps the contract."""

from collections.abc import Iterable, Iterator

from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.period import ALL_TIME, Span, merged
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Finding, Integrity
from ingest_pipeline.storage import acceptances, batches, documents, ledger, state
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.files import INDEX
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import validate_many

_CHECKED_TOGETHER = 200


def verify(workspace: Workspace) -> list[Finding]:
    """A finding for each stored file, and for the index or the journal if either has been altered."""
    store = workspace.store
    on_disk = store.stored_paths()
    with workspace.database.write() as connection:  # waits for any file that is being filed
        indexed = documents.listed(connection)
    with workspace.database.read() as connection:
        altered = ledger.first_altered(connection)
    findings = [Finding(store.integrity(d.stored_path, d.sha256), d.stored_path) for d in indexed]
    unindexed = on_disk - {document.stored_path for document in indexed}
    findings += [Finding(Integrity.UNINDEXED, path) for path in sorted(unindexed)]
    if not documents.index_agrees(workspace):
        findings.append(
            Finding(Integrity.CHANGED if (store.root / INDEX).exists() else Integrity.MISSING, INDEX)
        )
    if altered:
        findings.append(Finding(Integrity.CHANGED, f"the journal, from {entry_ref(altered)}"))
    return findings


def contract_breaches(connection: Connection, span: Span | None) -> list[str]:
    """Any of these means a fault in the program or altered data, never just a bad document.

    The next posting takes all that waits for it, so those days are checked along with `span`.
    """
    waiting = [days for spans in state.stale_spans(connection).values() for days in spans]
    listed = {
        batch.id: batch
        for days in merged([span or ALL_TIME, *waiting])
        for batch in batches.current(connection, days)
    }
    return [
        f"{batch.sha256[:12]}: {problem}"
        for group in _groups(listed.values())
        for batch, problem in _breaches(connection, group)
    ]


def _groups(listed: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Small documents are checked far sooner together."""
    group: list[Batch] = []
    for batch in listed:
        group.append(batch)
        if len(group) == _CHECKED_TOGETHER or batch.rows_read > _CHECKED_TOGETHER:
            yield group
            group = []
    yield group


def _breaches(connection: Connection, group: list[Batch]) -> Iterator[tuple[Batch, str]]:
    accepted, readings = [], []
    for batch in group:
        acceptance = acceptances.of_batch(connection, batch.id)
        if batch.state != batches.NEW and (batch.state == Status.READY) != (acceptance is not None):
            yield batch, f"it is {batch.state} but {'has an' if acceptance else 'has no'} acceptance"
        elif acceptance:
            try:
                readings.append(batches.load(connection, batch.id, acceptance.reading_sha256))
                accepted.append(batch)
            except Refused:
                yield batch, "its rows are not the ones that were accepted"
    for batch, verdict in zip(accepted, validate_many(readings), strict=True):
        if failed := sorted({query.code for query in verdict.queries if query.status is Status.BLOCKED}):
            yield batch, f"it was accepted but fails: {', '.join(failed)}"
