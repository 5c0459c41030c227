"""The queue of uploads: each is kept at once, then stored, read and validated. None is posted from here."""

import shutil
import uuid
from typing import BinaryIO

from ingest_pipeline.extraction.passwords import Keyring
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import now
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.sessions import Session, SessionStatus
from ingest_pipeline.stages import document_index, extraction_batch, rereading, validated_rows
from ingest_pipeline.storage import batches, documents, queries, sessions
from ingest_pipeline.storage.files import sha256_of
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.workspace import Workspace


def receive(
    workspace: Workspace, content: BinaryIO, filename: str, account: str | None
) -> tuple[Session, bool]:
    """The session, and whether these bytes are new. The same bytes again give the same session."""
    with workspace.store.scratch() as scratch:
        with (scratch / "upload").open("wb") as file:
            shutil.copyfileobj(content, file)
        sha256 = sha256_of(scratch / "upload")
        with workspace.database.write() as connection:
            if session := sessions.of_document(connection, sha256):
                if session.status is SessionStatus.CANCELLED:
                    session = sessions.change(connection, session.id, SessionStatus.PENDING)
                return session, False
            is_stored = documents.find(connection, sha256) is not None
            if not is_stored:
                with workspace.store.filing([scratch / "upload"]) as keep:
                    keep(scratch / "upload", workspace.store.upload_path(sha256), sha256)
            session = Session(
                id=uuid.uuid4().hex,
                sha256=sha256,
                filename=filename.replace("\\", "/").replace("\0", "").rpartition("/")[2][-255:] or "upload",
                account=account,
                status=SessionStatus.COMPLETED if is_stored else SessionStatus.PENDING,
                created_at=now(),
                is_released=is_stored,
            )
            sessions.add(connection, session)
    return session, not is_stored


def requeue_interrupted(workspace: Workspace) -> None:
    with workspace.database.write() as connection:
        for session in sessions.having(connection, SessionStatus.PROCESSING):
            sessions.change(connection, session.id, SessionStatus.PENDING)


def claim(workspace: Workspace) -> Session | None:
    """The upload that has waited longest, if there is one."""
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
        [arrival] = document_index.run(workspace, [delivery])
        if arrival.problem:
            return arrival.problem
    else:
        rereading.run(workspace, session.sha256, Keyring())
    extraction_batch.run(workspace, None, sha256=session.sha256)
    validated_rows.run(workspace, None, sha256=session.sha256)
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
        is_queued = session.status in (SessionStatus.PENDING, SessionStatus.PROCESSING)
        return session if is_queued else sessions.change(connection, session.id, SessionStatus.PENDING)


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
