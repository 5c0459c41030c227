"""The queue of uploads: each is kept at once, then stored, read and validated. None is released here."""

import shutil
import uuid
from typing import BinaryIO

from ingest_pipeline.accounting.bank.ownership import named_account
from ingest_pipeline.extraction.passwords import Keyring
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import now
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Integrity
from ingest_pipeline.model.sessions import Session, SessionStatus
from ingest_pipeline.settings import suggestion
from ingest_pipeline.stages import document_index, extraction_batch, posted_journal, rereading, validated_rows
from ingest_pipeline.storage import batches, documents, queries, sessions
from ingest_pipeline.storage.files import sha256_of
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.workspace import Workspace


def receive(
    workspace: Workspace, content: BinaryIO, filename: str, account: str | None
) -> tuple[Session, bool]:
    """The session, and whether these bytes are new. The same bytes again give the same session."""
    known = workspace.settings.statement_accounts
    if account and not named_account(account, workspace.settings):
        raise BadInput(
            f"{account!r} is not a bank or card account in the settings.{suggestion(account, known)}"
        )
    store = workspace.store
    with store.scratch() as scratch:
        with (copy := scratch / "upload").open("wb") as file:
            shutil.copyfileobj(content, file)
        sha256 = sha256_of(copy)
        with workspace.database.write() as connection:
            session, document = sessions.of_document(connection, sha256), documents.find(connection, sha256)
            is_new = not session and not document
            if session is None:
                session = Session(
                    id=uuid.uuid4().hex,
                    sha256=sha256,
                    filename=_plain_name(filename),
                    account=account,
                    status=SessionStatus.COMPLETED if document else SessionStatus.PENDING,
                    created_at=now(),
                    is_released=document is not None,
                )
                sessions.add(connection, session)
            is_lost = document and store.integrity(document.stored_path, sha256) == Integrity.MISSING
            if is_new or is_lost or _is_wanted_again(session, account):
                with store.filing([copy]) as keep:
                    keep(copy, store.upload_path(sha256), sha256)
                account = account or session.account
                session = sessions.change(connection, session.id, SessionStatus.PENDING, account=account)
    return session, is_new


def _plain_name(filename: str) -> str:
    """Without its folders, or anything that a terminal or a page would act on."""
    name = filename.replace("\\", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, " ".join(name.split())))[-255:] or "upload"


def _is_wanted_again(session: Session, account: str | None) -> bool:
    """Sending a file again undoes its cancellation, or says whose it is."""
    names_account = account not in (None, session.account) and session.status is not SessionStatus.PROCESSING
    return session.status is SessionStatus.CANCELLED or (names_account and not session.is_released)


def requeue_interrupted(workspace: Workspace) -> None:
    with workspace.database.write() as connection:
        for session in sessions.having(connection, SessionStatus.PROCESSING):
            sessions.change(connection, session.id, SessionStatus.PENDING)


def claim(workspace: Workspace) -> Session | None:
    """The upload that has waited longest, if there is one."""
    with workspace.database.read() as connection:  # an idle worker need not wait for the write lock
        if not sessions.having(connection, SessionStatus.PENDING, limit=1):
            return None
    with workspace.database.write() as connection:
        waiting = sessions.having(connection, SessionStatus.PENDING, limit=1)
        return sessions.change(connection, waiting[0].id, SessionStatus.PROCESSING) if waiting else None


def process(workspace: Workspace, session: Session) -> Session:
    try:
        error = _read(workspace, session)
    except Refused as refusal:
        error = str(refusal)
    except Exception as fault:  # one upload must not stop the queue; its text could quote the document
        error = f"Reading stopped unexpectedly ({type(fault).__name__}). Try reprocessing it."
    return finish(workspace, session.id, error)


def finish(workspace: Workspace, session_id: str, error: str | None) -> Session:
    with workspace.database.write() as connection:
        session = sessions.get(connection, session_id)
        if session.status is not SessionStatus.PROCESSING:  # it was cancelled meanwhile
            return session
        done = SessionStatus.COMPLETED if session.is_released else SessionStatus.PREVIEW
        return sessions.change(connection, session.id, SessionStatus.FAILED if error else done, error=error)


def _read(workspace: Workspace, session: Session) -> str | None:
    """Why the file could not be read, if it could not."""
    upload = workspace.store.root / workspace.store.upload_path(session.sha256)
    if upload.exists():
        delivery = document_index.Delivery(
            upload, Label(account=session.account), name=session.filename, from_inbox=True
        )
        for arrival in document_index.run(workspace, [delivery]):
            if arrival.problem:
                return arrival.problem
    else:
        rereading.run(workspace, session.sha256, Keyring())
    extraction_batch.run(workspace, None, sha256=session.sha256)
    validated_rows.run(workspace, None, sha256=session.sha256)
    if session.is_released:
        posted_journal.run(workspace)
    with workspace.database.read() as connection:
        found = batches.in_file(connection, session.sha256)
        if any(batch.kind != Extraction.kind or batch.state != Status.BLOCKED for batch in found):
            return None
        return next(
            (asked.message for asked, sha256 in queries.stored(connection) if sha256 == session.sha256), None
        )


def reprocess(workspace: Workspace, session_id: str) -> Session:
    with workspace.database.write() as connection:
        session = sessions.get(connection, session_id)
        return (
            session if session.is_queued else sessions.change(connection, session.id, SessionStatus.PENDING)
        )


def cancel(workspace: Workspace, session_id: str) -> Session:
    """The file stays in the store, as evidence only."""
    with workspace.database.write() as connection:
        session = sessions.get(connection, session_id)
        if session.is_released:
            raise Refused("This import has been committed. Set its document aside to reverse it.")
        batches.reopen(connection, batches.in_file(connection, session.sha256))
        session = sessions.change(connection, session.id, SessionStatus.CANCELLED)
    validated_rows.run(workspace, None, sha256=session.sha256)
    return session
