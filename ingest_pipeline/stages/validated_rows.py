"""Stage 3: give each batch its own verdict, and accept those that may be posted."""

from ingest_pipeline.accounting.papers import Placement
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.extraction import NOT_FOR_POSTING, Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Outcome, Query, Status, Verdict
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import Document
from ingest_pipeline.model.sessions import SessionStatus
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reading.errors import LOCKED
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages import extraction_batch
from ingest_pipeline.stages.placing.case import Case
from ingest_pipeline.stages.placing.kinds import also_about, place
from ingest_pipeline.stages.placing.statements import find_account
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import acceptances, batches, decisions, documents, queries, sessions, state
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import CONTRACT_VERSION, validate, validate_many

NO_ENTRY = "no-entry"

_ANSWERS = {
    "unknown-account": ("ACCOUNT",),
    "date-order": ("day-first", "month-first"),
    "sign": ("spending-negative", "spending-positive"),
    "whose-invoice": ("purchase", "sale"),
    "whose-payslip": ("own", "another"),
    "opening-bank": ("CODE", "none"),
    "exchange-rate": ("RATE",),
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
            known = _verdicts_together(connection, waiting[start : start + 100])
            for done, listed in enumerate(waiting[start : start + 100], start):
                progress("validated_rows", done, len(waiting))
                batch = batches.get(connection, listed.id)
                if batch.state != batches.NEW:
                    continue
                if _judge(connection, batch, workspace.settings, decided, known.get(batch.reading_sha256)):
                    judged.append(batch.id)
    if judged:
        with workspace.database.write() as connection:
            judged += _place_followers(connection, workspace.settings)
    documents.publish_index(workspace)
    return list(dict.fromkeys(judged))


def judge_again(connection: Connection, settings: Settings, sha256: str) -> None:
    """One file's documents, inside the caller's transaction."""
    decided = decisions.load(connection)
    for batch in batches.in_file(connection, sha256):
        _judge(connection, batch, settings, decided)


def _verdicts_together(connection: Connection, waiting: list[Batch]) -> dict[str, Verdict]:
    """By the hash of the reading. Statements are left out, since many could not be held at once."""
    small = [batches.get(connection, batch.id) for batch in waiting if batch.kind != Statement.kind]
    readings = {b.reading_sha256: batches.load(connection, b.id, b.reading_sha256) for b in small}
    return dict(zip(readings, validate_many(list(readings.values())), strict=True))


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
    case = Case(connection, batch, documents.get(connection, batch.sha256), settings, decided)
    return find_account(statement, case).by_layout and _judge(connection, batch, settings, decided)


def _judge(
    connection: Connection,
    batch: Batch,
    settings: Settings,
    decided: Decisions,
    verdict: Verdict | None = None,
) -> bool:
    document = documents.get(connection, batch.sha256)
    extraction = batches.load(connection, batch.id, batch.reading_sha256)
    if not extraction_batch.is_best(extraction, batch, document, settings, decided):
        return False
    case = Case(connection, batch, document, settings, decided)
    verdict = verdict or validate(extraction)
    placement = place(extraction, verdict, case)
    verdict = _in_these_books(verdict, placement, case)
    standing = batches.SET_ASIDE if _is_set_aside(verdict, placement, case) else verdict.status.value
    session = sessions.of_document(connection, batch.sha256)
    if session and not session.is_released:
        is_cancelled = session.status is SessionStatus.CANCELLED
        standing = (
            batches.SET_ASIDE if is_cancelled else batches.PREVIEWED if standing == Status.READY else standing
        )
    batches.change(connection, batch.id, state=standing, checks=verdict.checks, account=placement.account)
    asked = () if standing == batches.SET_ASIDE else verdict.queries
    queries.replace(connection, batch.query_scope, [_question(query, extraction, case) for query in asked])
    if standing == Status.READY:
        acceptances.grant(connection, _terms(batch, placement))
    else:
        acceptances.withdraw(connection, batch.id)
    _note_in_index(connection, document)
    for part in batches.in_file(connection, batch.sha256) if batch.parts > 1 else ():
        if accepted := acceptances.of_batch(connection, part.id):  # so that the file is linked afresh
            state.mark_stale(connection, accepted.scope, Span(part.start, part.start))
    return True


def _can_be_accepted(query: Query) -> bool:
    return query.status is Status.REVIEW and query.code not in _ANSWERS


def _in_these_books(verdict: Verdict, placement: Placement, case: Case) -> Verdict:
    """With what the books have to ask, and without the doubts that a person has accepted."""
    asked = verdict.queries
    if placement.queries:  # an account's settings may answer a doubt about signs, so that waits
        asked = (*placement.queries, *(query for query in asked if query.code != "sign"))
    if case.decided.value(Topic.ACCEPT, f"{case.batch.subject}:{case.batch.reading_sha256}"):
        asked = tuple(query for query in asked if not _can_be_accepted(query))
    failed = {query.check: Outcome.FAILED for query in placement.queries if query.check}
    return Verdict(verdict.checks | failed, asked)


def _is_set_aside(verdict: Verdict, placement: Placement, case: Case) -> bool:
    if case.document.superseded_by or case.decided.value(Topic.SET_ASIDE, case.batch.subject):
        return True
    if not verdict.queries:
        return placement.scope is None
    is_evidence = any(query.code == NOT_FOR_POSTING for query in verdict.queries)
    return is_evidence or documents.is_linked_by_hand(case.connection, case.batch.sha256)


def _question(query: Query, extraction: Extraction, case: Case) -> Question:
    answers = _ANSWERS.get(query.code, ("accept",) if _can_be_accepted(query) else ())
    return Question(
        code=query.code,
        message=query.told(case.batch.filename),
        span=case.batch.span,
        subjects=(case.batch.subject, *also_about(query, extraction, case)),
        answers=(*answers, "set-aside"),
        batch_id=case.batch.id,
        place=query.place,
        fields=query.fields,
    )


def _terms(batch: Batch, placement: Placement) -> acceptances.Terms:
    assert placement.scope
    return acceptances.Terms(
        batch_id=batch.id,
        sha256=batch.sha256,
        reading_sha256=batch.reading_sha256,
        contract_version=CONTRACT_VERSION,
        scope=placement.scope,
        start=batch.start,
        end=batch.end,
        summary=placement.summary,
    )


def _note_in_index(connection: Connection, document: Document) -> None:
    states = {batch.state for batch in batches.in_file(connection, document.sha256)}
    if batches.NEW in states:
        return
    changes: dict[str, str | None] = {}
    if states != {batches.SET_ASIDE}:
        changes["extracted"] = "validated" if states <= {*batches.SETTLED, batches.PREVIEWED} else "failed"
    if Status.READY not in states and not documents.is_linked_by_hand(connection, document.sha256):
        is_evidence_only = states == {batches.SET_ASIDE} and not document.superseded_by
        changes["posted_ref"] = NO_ENTRY if is_evidence_only else None
    if any(getattr(document, name) != value for name, value in changes.items()):
        documents.change(connection, document.sha256, **changes)
