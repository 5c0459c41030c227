"""Stage 3: give each batch its own verdict, and accept those that may be posted."""

from dataclasses import replace

from ingest_pipeline.accounting.bank.continuity import summarise
from ingest_pipeline.accounting.bank.ownership import Ownership, belongs_with, memory_of
from ingest_pipeline.accounting.bank.sources import Source
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Outcome, Query, Status, Verdict
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import Document
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reading.errors import LOCKED
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages import extraction_batch
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import acceptances, batches, decisions, documents, queries, state
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import CONTRACT_VERSION, validate

NO_ENTRY = "no-entry"
BANK = "bank:"

_ANSWERS = {
    "unknown-account": ("ACCOUNT",),
    "date-order": ("day-first", "month-first"),
    "sign": ("spending-negative", "spending-positive"),
    LOCKED: (extraction_batch.UNLOCK,),
}


def run(
    workspace: Workspace, span: Span | None, progress: Progress = silent, *, sha256: str | None = None
) -> list[int]:
    """The ids of the batches that were judged."""
    with workspace.database.write() as connection:
        extraction_batch.reopen_if_grounds_changed(connection, workspace.settings)
        waiting = batches.current(connection, span, state=batches.NEW, sha256=sha256)
    judged = []
    for start in range(0, len(waiting), 100):
        with workspace.database.write() as connection:
            decided = decisions.load(connection)
            for done, listed in enumerate(waiting[start : start + 100], start):
                progress("validated_rows", done, len(waiting))
                batch = batches.get(connection, listed.id)
                if batch.state == batches.NEW and _judge(connection, batch, workspace.settings, decided):
                    judged.append(batch.id)
    if judged:
        with workspace.database.write() as connection:
            judged += _place_followers(connection, workspace.settings)
    documents.publish_index(workspace)
    return list(dict.fromkeys(judged))


def _place_followers(connection: Connection, settings: Settings) -> list[int]:
    """A statement known only by its layout may follow on from one that has just found its account."""
    decided, placed = decisions.load(connection), []
    waiting = batches.unplaced(connection) if decided.values(Topic.ACCOUNT) else []
    while found := [batch for batch in waiting if _place_follower(connection, batch, settings, decided)]:
        placed += [batch.id for batch in found]
        waiting = [batch for batch in reversed(waiting) if batch not in found]  # a chain may run either way
    return placed


def _place_follower(connection: Connection, batch: Batch, settings: Settings, decided: Decisions) -> bool:
    statement = batches.load(connection, batch.id, batch.reading_sha256)
    assert isinstance(statement, Statement)
    owner = _owner(connection, statement, batch, documents.get(connection, batch.sha256), settings, decided)
    return owner.by_layout and _judge(connection, batch, settings, decided)


def _judge(connection: Connection, batch: Batch, settings: Settings, decided: Decisions) -> bool:
    document = documents.get(connection, batch.sha256)
    if extraction_batch.better_hints(connection, batch, document, settings, decided):
        return False  # it must be read again first
    extraction = batches.load(connection, batch.id, batch.reading_sha256)
    verdict, account = validate(extraction), None
    if isinstance(extraction, Statement):
        verdict, account = _in_these_books(
            connection, extraction, verdict, batch, document, settings, decided
        )
    if decided.value(Topic.ACCEPT, f"{batch.subject}:{batch.reading_sha256}"):
        verdict = replace(verdict, queries=tuple(q for q in verdict.queries if not _can_be_accepted(q)))
    is_dealt_with = verdict.queries and documents.is_linked_by_hand(connection, batch.sha256)
    is_set_aside = document.superseded_by or decided.value(Topic.SET_ASIDE, batch.subject) or is_dealt_with
    standing = batches.SET_ASIDE if is_set_aside else verdict.status.value
    batches.change(connection, batch.id, state=standing, checks=verdict.checks, account=account)
    asked = (
        [] if is_set_aside else [_question(query, batch, document, extraction) for query in verdict.queries]
    )
    queries.replace(connection, batch.query_scope, asked)
    if standing == Status.READY and isinstance(extraction, Statement):
        _accept(connection, batch, extraction, verdict, f"{BANK}{account}")
    else:
        acceptances.withdraw(connection, batch.id)
    _note_in_index(connection, document)
    for part in batches.current(connection, sha256=batch.sha256) if batch.parts > 1 else ():
        if accepted := acceptances.of_batch(connection, part.id):  # so that the file is linked afresh
            state.mark_stale(connection, accepted.scope, Span(part.start, part.start))
    return True


def _can_be_accepted(query: Query) -> bool:
    return query.status is Status.REVIEW and query.code not in _ANSWERS


def _in_these_books(
    connection: Connection,
    statement: Statement,
    verdict: Verdict,
    batch: Batch,
    document: Document,
    settings: Settings,
    decided: Decisions,
) -> tuple[Verdict, str | None]:
    """Add what only the books can check: the statement's currency, and whose it is."""
    # The account's settings may answer a doubt about signs, so that waits until the account is known.
    others = tuple(query for query in verdict.queries if query.code != "sign")
    currency = settings.company.currency
    if statement.currency not in (None, currency) or exponent(statement.currency) != exponent(currency):
        stated = f"is in {statement.currency}" if statement.currency else "names no currency"
        message = (
            f"the statement {stated} and these books are in {currency}. "
            "It is kept, and is not posted at face value."
        )
        query = Query("foreign-currency", message, check="V8")
        return Verdict({**verdict.checks, "V8": Outcome.FAILED}, (*others, query)), None
    owner = _owner(connection, statement, batch, document, settings, decided)
    if owner.account:
        return verdict, owner.account
    known = ", ".join(settings.statement_accounts)
    message = (
        f"{owner.doubt}. Say which account it is{f' ({known})' if known else ''}, "
        "or name a new one as bank:KEY or card:KEY."
    )
    return replace(verdict, queries=(Query("unknown-account", message, Status.REVIEW), *others)), None


def _owner(
    connection: Connection,
    statement: Statement,
    batch: Batch,
    document: Document,
    settings: Settings,
    decided: Decisions,
) -> Ownership:
    owner = extraction_batch.owner_of(statement, batch, document, settings, decided)
    if not owner.by_layout or owner.account == batch.account:
        return owner
    placed = [other for other in batches.current(connection) if other.account == owner.account]
    placed.sort(key=lambda other: max(other.start - batch.end, batch.start - other.end))
    readings = (batches.load(connection, other.id, other.reading_sha256) for other in placed[:4])
    nearest = [reading for reading in readings if isinstance(reading, Statement)]
    if nearest and belongs_with(statement, nearest, is_only_account=len(settings.statement_accounts) == 1):
        return owner
    return Ownership(None, f"it has the layout of {owner.account!r} but does not follow on from it")


def _question(query: Query, batch: Batch, document: Document, extraction: Extraction) -> Question:
    answers = _ANSWERS.get(query.code, ("accept",) if _can_be_accepted(query) else ())
    subjects: tuple[str, ...] = (batch.subject,)
    if query.code == "unknown-account" and isinstance(extraction, Statement):
        subjects += (memory_of(extraction, extraction_batch.label_of(batch, document)),)
    return Question(
        code=query.code,
        message=query.told(batch.filename),
        span=batch.span,
        subjects=subjects,
        answers=(*answers, "set-aside"),
        batch_id=batch.id,
        place=query.place,
    )


def _accept(connection: Connection, batch: Batch, statement: Statement, verdict: Verdict, scope: str) -> None:
    is_proved = Outcome.PASSED in (verdict.checks["V1"], verdict.checks["V2"])
    source = Source(0, batch.id, batch.subject, batch.filename, statement, batch.span, is_proved)
    terms = acceptances.Terms(
        batch_id=batch.id,
        sha256=batch.sha256,
        reading_sha256=batch.reading_sha256,
        contract_version=CONTRACT_VERSION,
        scope=scope,
        start=batch.start,
        end=batch.end,
        summary={"is_proved": is_proved, **summarise(source)},
    )
    acceptances.grant(connection, terms)


def _note_in_index(connection: Connection, document: Document) -> None:
    states = {batch.state for batch in batches.current(connection, sha256=document.sha256)}
    if batches.NEW in states:
        return
    changes: dict[str, str | None] = {}
    if states != {batches.SET_ASIDE}:
        changes["extracted"] = "validated" if states <= {Status.READY, batches.SET_ASIDE} else "failed"
    if Status.READY not in states and not documents.is_linked_by_hand(connection, document.sha256):
        is_evidence_only = states == {batches.SET_ASIDE} and not document.superseded_by
        changes["posted_ref"] = NO_ENTRY if is_evidence_only else None
    if any(getattr(document, name) != value for name, value in changes.items()):
        documents.change(connection, document.sha256, **changes)
