"""From an entry to its evidence."""

from dataclasses import replace

from ingest_pipeline.accounting.bank.categories import MovementKey, payee_in
from ingest_pipeline.accounting.bank.sources import row_subject
from ingest_pipeline.model.claims import Allocation
from ingest_pipeline.model.decision import Decision, Decisions, Topic
from ingest_pipeline.model.entry import entry_id_of, entry_ref
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import Span, spell
from ingest_pipeline.model.results import Evidence, Trace
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reports.balances import named
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.storage import acceptances, batches, decisions, documents, ledger, matching, workings
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace

_ABOUT_A_DOCUMENT = (Topic.ACCOUNT, Topic.DATE_ORDER, Topic.CORRECTION, Topic.INVOICE_ACCOUNT)


def trace(workspace: Workspace, connection: Connection, ref: str) -> Trace:
    posting = ledger.get(connection, entry_id_of(f"JNL-{ref}" if ref.isdigit() else ref) or 0)
    if posting is None:
        raise BadInput(
            f"There is no entry {ref!r}. A reference looks like JNL-000001; the journal lists them."
        )
    entry = posting.entry
    rows = rows_behind(connection, posting)
    decided = decisions.load(connection)
    found = [_evidence(workspace, connection, decided, *row) for row in rows]
    matches = _matches(connection, posting)
    basis = matches[0].basis if matches else entry.basis  # a new match may have needed no new entry
    claims = matching.claims_keyed(connection, {match.claim_key for match in matches})
    settled = [_evidence(workspace, connection, decided, claim.acceptance_id, None) for claim in claims]
    found += [(replace(evidence, is_settled=True), about) for evidence, about in settled]
    subjects = [subject for _, about in found for subject in about]
    subjects += [(Topic.JOURNAL, str(entry.position))] if entry.acceptance_id is None else []
    if not basis.startswith("a person"):  # the choice was about another line just like this one
        subjects = [subject for subject in subjects if subject[0] is not Topic.CATEGORY]
    history: list[Decision] = [
        decision for subject in dict.fromkeys(subjects) for decision in decided.history(*subject)
    ]
    reversed_by = ledger.reversed_by(connection, posting.id)
    return Trace(
        ref=entry_ref(posting.id),
        date=posting.book_date,
        description=entry.description,
        lines=named(entry.lines, workspace.settings),
        basis=basis + (f"; dated {spell(entry.date)}, in a locked period" if posting.open_from else ""),
        reverses=entry_ref(posting.reverses_id) if posting.reverses_id else None,
        reversed_by=entry_ref(reversed_by) if reversed_by else None,
        evidence=[evidence for evidence, _ in found],
        decisions=[str(decision) for decision in sorted(history, key=lambda decision: decision.at)],
    )


def rows_behind(connection: Connection, posting: ledger.Posting) -> list[tuple[int, int | None]]:
    """The entry's own row, and its repeats in other files."""
    entry = posting.entry
    if entry.acceptance_id is None:
        return []
    source = entry.acceptance_id, entry.position
    if entry.position is None:
        return [source]
    return [source, *workings.repeats_of(connection, *source)]


def _matches(connection: Connection, posting: ledger.Posting) -> list[Allocation]:
    """Only a standing entry has matches."""
    entry = posting.entry
    if ledger.get_live(connection, posting.id) is None:
        return []
    source = entry.acceptance_id, entry.position
    allocations = matching.allocations_in(connection, posting.scope, Span(entry.date, entry.date))
    return [a for a in allocations if (a.acceptance_id, a.position) == source]


def _evidence(
    workspace: Workspace, connection: Connection, decided: Decisions, acceptance_id: int, position: int | None
) -> tuple[Evidence, list[tuple[Topic, str]]]:
    """One document's evidence, and the subjects of the decisions that bear on it."""
    acceptance = acceptances.get(connection, acceptance_id)
    batch, document = (
        batches.get(connection, acceptance.batch_id),
        documents.get(connection, acceptance.sha256),
    )
    extraction = batches.load(connection, batch.id, acceptance.reading_sha256)
    place, description = extraction.at(position)
    about = [(topic, batch.subject) for topic in _ABOUT_A_DOCUMENT]
    about += [
        (Topic.ACCEPT, f"{batch.subject}:{batch.reading_sha256}"),
        (Topic.SPENDING, batch.account or ""),
    ]
    if isinstance(extraction, Statement) and extraction.rows:
        row = extraction.rows[position or 0]
        if position is not None:
            movement = batch.account, str(row.date), row.amount_minor, payee_in(row)
            chosen = (s for s in decided.values(Topic.CATEGORY) if MovementKey.of(s)[:-1] == movement)
            about += [(Topic.PAYEE, payee_in(row)), *((Topic.CATEGORY, subject) for subject in chosen)]
            held = row_subject(batch.subject, position, row)
            about += [(Topic.HELD_ROW, s) for s in decided.values(Topic.HELD_ROW) if held in s.split("=")]
    evidence = Evidence(
        document=document,
        part=batch.part,
        route=batch.route,
        checks=summaries(connection, [batch])[0].checks,
        place=place,
        description=description,
        integrity=workspace.store.integrity(document.stored_path, document.sha256),
        rereadings=tuple(each for each in extraction.rereadings if place.holds(each.page, each.box)),
    )
    return evidence, about
