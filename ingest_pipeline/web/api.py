"""The import API."""

from typing import Annotated, Any

import structlog
from fastapi import APIRouter, Form, Request, UploadFile
from pydantic import BaseModel

from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import BatchSummary, OpenQuery
from ingest_pipeline.model.sessions import Conflict, PreviewRow, Resolution, Session, SessionStatus
from ingest_pipeline.web.gateway import too_large
from ingest_pipeline.web.shared import OpenBooks

router = APIRouter(prefix="/statements", tags=["imports"])
log = structlog.get_logger()


class Received(BaseModel):
    id: str
    status: SessionStatus
    sha256: str
    duplicate: bool  # these bytes had been sent before, and this is their session


class ImportPreview(BaseModel):
    id: str
    status: SessionStatus
    error: str | None
    verdict: Status | None
    documents: list[BatchSummary]
    rows: list[PreviewRow]
    queries: list[OpenQuery]
    conflicts: list[Conflict]


class Commit(BaseModel, extra="forbid"):
    resolutions: dict[str, Resolution] = {}  # by conflict id
    who: str | None = None


@router.post("", status_code=202)
def upload(
    request: Request, books: OpenBooks, file: UploadFile, account: Annotated[str | None, Form()] = None
) -> Received:
    """Store a document and queue it to be read. Nothing posts until its session is committed."""
    if (file.size or 0) > request.app.state.most_bytes:
        raise too_large(request.app.state.most_bytes)
    session, is_new = books.imports.receive(file.file, file.filename or "", account or None)
    request.app.state.parsers.wake(session)
    log.info("received", session=session.id, bytes=file.size, duplicate=not is_new)
    return Received(id=session.id, status=session.status, sha256=session.sha256, duplicate=not is_new)


@router.get("")
def sessions(books: OpenBooks, status: SessionStatus | None = None) -> list[Session]:
    """Every import session, oldest first."""
    return books.imports.listed(*filter(None, [status]))


@router.get("/{id}")
def session(books: OpenBooks, id: str) -> Session:
    return books.imports.get(id)


@router.get("/{id}/import-preview", response_model=ImportPreview)
def import_preview(books: OpenBooks, id: str) -> dict[str, Any]:
    """The rows read, the verdict, and the conflicts with what is posted."""
    found = books.imports.preview(id)
    return vars(found.session) | vars(found)


@router.post("/{id}/import-commit", responses={409: {"description": "A query or a conflict is open."}})
def import_commit(books: OpenBooks, id: str, body: Commit | None = None) -> Session:
    """Post the document. Each conflict that is not certain needs a resolution; none bypasses validation."""
    given = body or Commit()
    return books.imports.commit(id, given.resolutions, who=given.who)


@router.post("/{id}/reprocess", status_code=202)
def reprocess(request: Request, books: OpenBooks, id: str) -> Session:
    """Read the stored file again."""
    queued = books.imports.reprocess(id)
    request.app.state.parsers.wake(queued)
    return queued


@router.post("/{id}/cancel")
def cancel(books: OpenBooks, id: str) -> Session:
    """Keep the file as evidence, and post nothing from it."""
    return books.imports.cancel(id)
