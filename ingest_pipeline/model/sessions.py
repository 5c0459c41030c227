"""An import session: an upload that is read and shown, and posts only when someone commits it."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.query import Place, Status
from ingest_pipeline.model.results import BatchSummary, OpenQuery

Resolution = Literal["skip", "force_import", "mark_duplicate"]


class SessionStatus(StrEnum):
    PENDING = "pending"
    PROCESSING = "processing"
    PREVIEW = "preview"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, kw_only=True)
class Session:
    id: str
    sha256: str
    filename: str
    account: str | None
    status: SessionStatus
    error: str | None = None
    created_at: str
    is_released: bool = False  # its document may be posted

    @property
    def is_queued(self) -> bool:
        return self.status in (SessionStatus.PENDING, SessionStatus.PROCESSING)

    @property
    def awaits_commit(self) -> bool:
        """A file that could not be read can still be typed in, or set aside."""
        return self.status in (SessionStatus.PREVIEW, SessionStatus.FAILED) and not self.is_released


@dataclass(frozen=True, kw_only=True)
class PreviewRow:
    part: int  # which of the file's documents, from 0
    date: dt.date | None
    description: str
    amount_minor: int | None
    balance_minor: int | None = None
    place: Place


@dataclass(frozen=True, kw_only=True)
class Conflict:
    id: str
    message: str
    is_certain: bool  # a proved repeat, which needs no resolution and is never posted twice


@dataclass(frozen=True, kw_only=True)
class Preview:
    session: Session
    verdict: Status | None  # the worst of its documents'; None until it has been read
    documents: list[BatchSummary]  # with their rows as a commit would leave them
    rows: list[PreviewRow]
    queries: list[OpenQuery]
    conflicts: list[Conflict]


class NoSuchSession(Refused):
    """No session has that id."""
