"""Stage 5: work out what the journal should be, and append the difference.

It reads standing acceptances and nothing else, so running it alone cannot post a failed document.
"""

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.results import Posted
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.posting import papers
from ingest_pipeline.stages.posting.bank import BankAccount
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.stages.validated_rows import NO_ENTRY
from ingest_pipeline.storage import (
    acceptances,
    batches,
    decisions,
    documents,
    ledger,
    state,
    workings,
)
from ingest_pipeline.storage.acceptances import Acceptance
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace


def mark_if_grounds_changed(connection: Connection, settings: Settings) -> None:
    if state.put(connection, "posting grounds", settings.fingerprint("rules", "company", "providers")):
        state.mark_all_stale(connection)


def run(workspace: Workspace, progress: Progress = silent) -> Posted:
    posted = Posted()
    with workspace.database.write() as connection:
        mark_if_grounds_changed(connection, workspace.settings)
        stale = state.stale_spans(connection)
        decided = decisions.load(connection) if stale else Decisions()
        touched: set[str] = set()
        for scope, spans in stale.items():
            if scope.startswith(BANK):
                account = BankAccount(connection, scope, workspace.settings, decided)
                posted += account.post(spans, progress)
                touched |= account.touched
            else:
                posted += papers.post(connection, scope, workspace.settings, decided)
                touched |= {acceptance.sha256 for acceptance in acceptances.in_scope(connection, scope)}
        for sha256 in touched:
            documents.link(connection, sha256, _posted_ref(connection, sha256))
        state.clear_stale(connection)
    documents.publish_index(workspace)
    return posted


def _posted_ref(connection: Connection, sha256: str) -> str | None:
    """A file's first entry. It stays an open item while any statement in it is wholly held."""
    entry_ids = []
    for batch in batches.current(connection, sha256=sha256):
        acceptance = acceptances.of_batch(connection, batch.id)
        if acceptance is None:
            if batch.state != batches.SET_ASIDE:
                return None
        elif entry_id := _first_entry(connection, acceptance):
            entry_ids.append(entry_id)
        elif "queried" in workings.fates(connection, acceptance.id):
            return None
    return entry_ref(min(entry_ids)) if entry_ids else NO_ENTRY


def _first_entry(connection: Connection, acceptance: Acceptance) -> int | None:
    """Its own or, if it only repeats others, the first that it repeats."""
    if entry_id := ledger.first_from(connection, acceptance.id):
        return entry_id
    twin = workings.first_twin(connection, acceptance.id)
    return ledger.first_from(connection, *twin) if twin else None
