"""Stage 2: make each new batch the best reading that the books can give.

A file is first read before its account is known. It is read again here if that account's
settings, or an answer, could settle something that the file left open.
"""

from contextlib import suppress

from ingest_pipeline.accounting.bank.ownership import Ownership, find_owner
from ingest_pipeline.extraction.corrections import corrected, from_recorded
from ingest_pipeline.extraction.passwords import Keyring, is_locked
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import Document, Integrity
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reading.errors import LOCKED
from ingest_pipeline.settings import AccountSettings, Settings
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import acceptances, batches, decisions, documents, queries, state
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import CONTRACT_VERSION

UNLOCK = "unlock"


def hints_for(account: str | None, subject: str | None, settings: Settings, decided: Decisions) -> Hints:
    given = settings.statement_accounts.get(account or "", AccountSettings())
    answered_order = decided.value(Topic.DATE_ORDER, subject or "")
    return Hints(
        date_order=answered_order or given.date_order or settings.company.date_order,
        spending=given.spending or decided.value(Topic.SPENDING, account or ""),
        is_card=given.type == "card" if account else None,
    )


def label_of(batch: Batch, document: Document) -> str | None:
    """One name cannot stand for all the accounts in a file."""
    return document.account if batch.parts == 1 else None


def owner_of(
    statement: Statement, batch: Batch, document: Document, settings: Settings, decided: Decisions
) -> Ownership:
    return find_owner(statement, batch.subject, label_of(batch, document), settings, decided)


def reopen_if_grounds_changed(connection: Connection, settings: Settings) -> None:
    """A verdict rests on the contract and the settings as well as on the document."""
    grounds = f"{CONTRACT_VERSION}:{settings.fingerprint('company', 'statement_accounts')}"
    if state.put(connection, "verdict grounds", grounds):
        batches.reopen(connection, batches.current(connection))


def run(
    workspace: Workspace, span: Span | None, progress: Progress = silent, keyring: Keyring | None = None
) -> None:
    with workspace.database.write() as connection:
        reopen_if_grounds_changed(connection, workspace.settings)
        waiting = batches.current(connection, span, state=batches.NEW)
        decided = decisions.load(connection) if waiting else Decisions()
    for done, batch in enumerate(waiting):
        progress("extraction_batch", done, len(waiting))
        improve(workspace, batch, decided, keyring or Keyring())


def improve(workspace: Workspace, batch: Batch, decided: Decisions, keyring: Keyring) -> None:
    with workspace.database.read() as connection:
        document = documents.get(connection, batch.sha256)
        hints = better_hints(connection, batch, document, workspace.settings, decided)
    if hints:
        _read_again(workspace, batch, document, hints, decided, keyring)


def better_hints(
    connection: Connection, batch: Batch, document: Document, settings: Settings, decided: Decisions
) -> Hints | None:
    statement = batches.load(connection, batch.id, batch.reading_sha256)
    if not isinstance(statement, Statement) or not statement.open_to_hints or document.superseded_by:
        return None
    used = Hints(**batch.hints)
    account = owner_of(statement, batch, document, settings, decided).account
    hints = hints_for(account, batch.subject, settings, decided)
    # With no hint, a file is assumed to be a bank's. Being told so changes nothing unless it was in doubt.
    as_assumed = Hints(date_order=hints.date_order, spending=hints.spending)
    is_no_news = hints.is_card is False and used == as_assumed and not statement.queries
    return None if hints == used or is_no_news else hints


def _read_again(
    workspace: Workspace, batch: Batch, document: Document, hints: Hints, decided: Decisions, keyring: Keyring
) -> None:
    is_intact = workspace.store.integrity(document.stored_path, document.sha256) == Integrity.OK
    found = (
        keyring.read(workspace.store.root / document.stored_path, hints, batch.filename) if is_intact else []
    )
    with workspace.database.write() as connection:
        if batches.get(connection, batch.id).state != batch.state:
            return
        if is_locked(found):
            remedy = "Give its password once more: it is never kept."
            _block(connection, batch, LOCKED, f"is locked. {remedy}", UNLOCK)
        elif len(found) == batch.parts:
            extraction = with_corrections(found[batch.part], batch.subject, decided)
            queries.replace(connection, batch.query_scope, [])
            batches.replace(connection, batch, document, extraction, hints)
        else:
            fault = "reads differently now" if is_intact else "is missing or changed"
            _block(connection, batch, "cannot-read-again", f"{fault}. Send it again.")


def _block(connection: Connection, batch: Batch, code: str, fault: str, *answers: str) -> None:
    question = Question(
        code=code,
        message=f"{batch.filename}: it must be read again, but its stored copy {fault}",
        answers=answers,
        span=batch.span,
        subjects=(batch.subject,),
        batch_id=batch.id,
    )
    batches.change(connection, batch.id, state=Status.BLOCKED.value)
    acceptances.withdraw(connection, batch.id)
    queries.replace(connection, batch.query_scope, [question])
    documents.link(connection, batch.sha256, None)


def with_corrections(extraction: Extraction, subject: str, decided: Decisions) -> Extraction:
    for decision in decided.history(Topic.CORRECTION, subject):
        with suppress(BadInput):  # the row has gone from this reading, and validation judges what is left
            extraction = corrected(extraction, from_recorded(decision.value))
    return extraction
