"""Read a stored file again from the start, keeping people's corrections."""

from dataclasses import replace

from ingest_pipeline.accounting.bank.ownership import named_account
from ingest_pipeline.extraction.passwords import Keyring, is_locked
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.results import Integrity
from ingest_pipeline.stages import extraction_batch
from ingest_pipeline.stages.labels import label_of_file
from ingest_pipeline.storage import batches, decisions, documents, queries
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.workspace import Workspace


def retry_failures(workspace: Workspace, sent_again: set[str], keyring: Keyring) -> None:
    """A reader can crash or run out of time for reasons that are not the file's."""
    if not sent_again:
        return
    with workspace.database.read() as connection:
        failed = {
            batches.get(connection, at).sha256 for at in queries.batches_with(connection, "reader-failed")
        }
    for sha256 in failed & sent_again:
        run(workspace, sha256, keyring)


def run(workspace: Workspace, sha256: str, keyring: Keyring) -> None:
    """A file that is still locked keeps the reading that it has."""
    with workspace.database.read() as connection:
        document, decided = documents.get(connection, sha256), decisions.load(connection)
    if (state := workspace.store.integrity(document.stored_path, sha256)) != Integrity.OK:
        raise Refused(f"documents/{document.stored_path} is {state}. Send the file again.")
    settings = workspace.settings
    hints = extraction_batch.hints_for(named_account(document.account, settings), None, settings, decided)
    found = keyring.read(workspace.store.root / document.stored_path, hints, document.original_filename)
    with workspace.database.write() as connection:
        old = {batch.part: batch for batch in batches.in_file(connection, sha256)}
        if is_locked(found):
            return batches.reopen(connection, old.values())
        for part, read in enumerate(found):
            extraction = extraction_batch.with_corrections(read, f"{sha256}:{part}", decided)
            if part in old:
                batches.replace(
                    connection, replace(old.pop(part), parts=len(found)), document, extraction, hints
                )
            else:
                batches.add(connection, document, extraction, hints, part, len(found))
        for batch in old.values():
            batches.retire(connection, batch)
        if document.doc_type == "unknown":
            label = label_of_file(Label(), document.original_filename, found, settings, decided)
            documents.change(connection, sha256, doc_type=label.doc_type, period=label.period)
    return None
