"""Whether the books are still what they were, and whether the accepted set still keeps the contract."""

from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Finding, Integrity
from ingest_pipeline.storage import acceptances, batches, documents, ledger
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.files import INDEX
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import validate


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
    """Any of these means a fault in the program or altered data, never just a bad document."""
    problems = ((batch, _breach(connection, batch)) for batch in batches.current(connection, span))
    return [f"{batch.sha256[:12]}: {problem}" for batch, problem in problems if problem]


def _breach(connection: Connection, batch: Batch) -> str | None:
    acceptance = acceptances.of_batch(connection, batch.id)
    if batch.state != batches.NEW and (batch.state == Status.READY) != (acceptance is not None):
        return f"it is {batch.state} but {'has an' if acceptance else 'has no'} acceptance"
    if acceptance is None:
        return None
    try:
        verdict = validate(batches.load(connection, batch.id, acceptance.reading_sha256))
    except Refused:
        return "its rows are not the ones that were accepted"
    failed = sorted({query.code for query in verdict.queries if query.status is Status.BLOCKED})
    return f"it was accepted but fails: {', '.join(failed)}" if failed else None
