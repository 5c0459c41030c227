"""Stage 2: make each new batch the best reading that the books can give.

A file is first read before its account is known. It is read again here if that account's
settings, or an answer, could settle something that the file left open.
"""

from contextlib import suppress
from dataclasses import replace

from ingest_pipeline.accounting.bank.ownership import Ownership, find_owner
from ingest_pipeline.accounting.trade.memory import remembered, sender_of
from ingest_pipeline.extraction.amendments import amended
from ingest_pipeline.extraction.corrections import corrected, from_recorded
from ingest_pipeline.extraction.formats import TABLE_ROUTES
from ingest_pipeline.extraction.passwords import Keyring, is_locked
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.period import Span, today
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
        company_name=settings.company.name or None,
        company_vat_number=settings.company.vat_number,
        profiles=settings.profiles,
    )


def label_of(batch: Batch, document: Document) -> str | None:
    """One name cannot stand for all the accounts in a file."""
    return document.account if batch.parts == 1 else None


def owner_of(
    statement: Statement, batch: Batch, document: Document, settings: Settings, decided: Decisions
) -> Ownership:
    return find_owner(statement, batch.subject, label_of(batch, document), settings, decided)


def reopen_if_grounds_changed(connection: Connection, settings: Settings) -> None:
    """A verdict rests on the contract, the settings and the date as well as on the document."""
    sections = settings.fingerprint("company", "statement_accounts", "exchange_rates", "profiles")
    grounds = f"{CONTRACT_VERSION}:{sections}"
    if state.put(connection, "verdict grounds", grounds):
        batches.reopen(connection, batches.current(connection))
        documents.extend_retention(connection, settings.keep_until)
    if state.put(connection, "judged on", today().isoformat()):  # the future may have come
        for batch_id in queries.batches_with(connection, "date-in-future"):
            batches.change(connection, batch_id, state=batches.NEW)


def run(
    workspace: Workspace,
    span: Span | None,
    progress: Progress = silent,
    keyring: Keyring | None = None,
    *,
    sha256: str | None = None,
) -> None:
    with workspace.database.write() as connection:
        reopen_if_grounds_changed(connection, workspace.settings)
        waiting = batches.current(connection, span, state=batches.NEW, sha256=sha256)
        decided = decisions.load(connection) if waiting else Decisions()
    for done, batch in enumerate(waiting):
        progress("extraction_batch", done, len(waiting))
        improve(workspace, batch, decided, keyring or Keyring())
    if waiting and (model := workspace.settings.model):
        from ingest_pipeline.stages import second_chances

        files = {batch.sha256 for batch in waiting}
        with workspace.database.read() as connection:
            waiting = batches.current(connection, state=batches.NEW, sha256=sha256)
        for batch in second_chances.give(workspace, model, [b for b in waiting if b.sha256 in files]):
            improve(workspace, batch, decided, keyring or Keyring())


def improve(workspace: Workspace, batch: Batch, decided: Decisions, keyring: Keyring) -> None:
    with workspace.database.read() as connection:
        document = documents.get(connection, batch.sha256)
        extraction = batches.load(connection, batch.id, batch.reading_sha256)
    if hints := _better_hints(extraction, batch, document, workspace.settings, decided):
        _read_again(workspace, batch, document, hints, decided, keyring)
    elif (better := _with_memory(extraction, decided)) != extraction:
        with workspace.database.write() as connection:
            if batches.get(connection, batch.id).state == batch.state:
                batches.replace(connection, batch, document, better, Hints(**batch.hints))


def is_best(
    extraction: Extraction, batch: Batch, document: Document, settings: Settings, decided: Decisions
) -> bool:
    hints = _better_hints(extraction, batch, document, settings, decided)
    return hints is None and _with_memory(extraction, decided) == extraction


def _with_memory(extraction: Extraction, decided: Decisions) -> Extraction:
    typed = remembered(extraction, decided) if isinstance(extraction, Invoice) else None
    return _with_memory(amended(extraction, typed), decided) if typed else extraction


def _might_be_a_report(extraction: Extraction) -> bool:
    return extraction.route in TABLE_ROUTES and extraction.kind in ("unknown", "settlement", "statement")


def _better_hints(
    extraction: Extraction, batch: Batch, document: Document, settings: Settings, decided: Decisions
) -> Hints | None:
    used = Hints(**batch.hints)
    has_new_profile = used.profiles != settings.profiles and _might_be_a_report(extraction)
    if not (extraction.open_to_hints or has_new_profile) or document.superseded_by:
        return None
    if not has_new_profile:
        used = replace(used, profiles=settings.profiles)
    if not isinstance(extraction, Statement):
        sender = sender_of(extraction) if isinstance(extraction, Invoice) else None
        is_answered = decided.value(Topic.DATE_ORDER, batch.subject)
        hints = hints_for(None, batch.subject if is_answered else sender, settings, decided)
        return None if replace(used, spending=None, is_card=None) == hints else hints
    account = owner_of(extraction, batch, document, settings, decided).account
    hints = hints_for(account, batch.subject, settings, decided)
    # With no hint, a file is assumed to be a bank's. Being told so changes nothing unless it was in doubt.
    is_no_news = hints.is_card is False and used == replace(hints, is_card=None) and not extraction.queries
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
        elif len(found) == batch.parts or (found and batch.parts == 1 and found[0].kind == "settlement"):
            extraction = _with_memory(with_corrections(found[batch.part], batch.subject, decided), decided)
            queries.replace(connection, batch.query_scope, [])
            batches.replace(connection, replace(batch, parts=len(found)), document, extraction, hints)
            for part in range(batch.parts, len(found)):  # a new profile can find several currencies
                batches.add(connection, document, found[part], hints, part, len(found))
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
