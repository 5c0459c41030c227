"""Stage 5: work out what the journal should be, and append the difference.

It reads standing acceptances and nothing else, so running it alone cannot post a failed document.
"""

from ingest_pipeline.accounting.bank.questions import about_early_entries
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.opening import OPENING
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.results import Posted
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.posting import papers
from ingest_pipeline.stages.posting.bank import Banks
from ingest_pipeline.stages.posting.matching import Matching
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.stages.validated_rows import NO_ENTRY
from ingest_pipeline.storage import (
    acceptances,
    batches,
    decisions,
    documents,
    ledger,
    matching,
    queries,
    state,
    workings,
)
from ingest_pipeline.storage.acceptances import Acceptance
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace


def mark_if_grounds_changed(connection: Connection, settings: Settings) -> None:
    if state.put(
        connection,
        "posting grounds",
        settings.fingerprint("rules", "company", "providers", "statement_accounts"),
    ):
        state.mark_all_stale(connection)


def run(workspace: Workspace, progress: Progress = silent) -> Posted:
    with workspace.database.write() as connection:
        posted = post(connection, workspace.settings, progress)
    documents.publish_index(workspace)
    return posted


def post(connection: Connection, settings: Settings, progress: Progress = silent) -> Posted:
    mark_if_grounds_changed(connection, settings)
    if not (stale := state.stale_spans(connection)):
        return Posted()
    state.clear_stale(connection)
    return _post(connection, stale, settings, progress)


def _post(
    connection: Connection, stale: dict[str, list[Span]], settings: Settings, progress: Progress
) -> Posted:
    """Documents make claims, which are matched with bank lines, and that decides the bank's entries."""
    decided = decisions.load(connection)
    groups = [scope for scope in stale if not scope.startswith(BANK)]
    worked = {scope: papers.work_out(connection, scope, settings, decided) for scope in groups}
    changed = [
        claim
        for scope in groups
        for claim in matching.replace_claims(connection, scope, worked[scope].claims)
    ]
    banks, matched = Banks(connection, settings, decided), Matching(connection, settings, decided)
    bank_days = [span for scope, spans in stale.items() if scope.startswith(BANK) for span in spans]
    matched.run(banks, banks.windows(bank_days), changed, groups)
    for scope in matched.disputes_changed - worked.keys():
        worked[scope] = papers.work_out(connection, scope, settings, decided)
    posted, touched = Posted(), set()
    for scope, group in worked.items():
        posted += papers.post(connection, scope, group)
        touched |= {acceptance.sha256 for acceptance in acceptances.in_scope(connection, scope)}
    from_banks, statements = banks.post(banks.windows([*bank_days, *matched.moved]), progress)
    for sha256 in touched | statements:
        documents.link(connection, sha256, _posted_ref(connection, sha256))
    _ask_about_early_entries(connection)
    return posted + from_banks


def _ask_about_early_entries(connection: Connection) -> None:
    opening = max((posting.entry.date for posting in ledger.live(connection, OPENING)), default=None)
    first = opening and ledger.dates(connection, apart_from="opening")[0]
    queries.replace(
        connection,
        "before-opening",
        [about_early_entries(first, opening)] if opening and first and first <= opening else [],
    )


def _posted_ref(connection: Connection, sha256: str) -> str | None:
    """A file's first entry. It stays an open item while any statement in it is wholly held."""
    entry_ids = []
    for batch in batches.in_file(connection, sha256):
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
