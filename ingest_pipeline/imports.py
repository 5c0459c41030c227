"""`Books.imports`: uploads that are previewed before they are posted."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO

from ingest_pipeline.model.sessions import Preview, Resolution, Session, SessionStatus
from ingest_pipeline.reports.preview import preview
from ingest_pipeline.stages import importing, posted_journal, uploads, validated_rows
from ingest_pipeline.stages.answers import Answering
from ingest_pipeline.storage import sessions
from ingest_pipeline.storage.workspace import Workspace


class _Turns:
    """One at a time, and for at most half the time.

    A preview holds the write lock, which SQLite gives out in no order. Clients that ask for previews
    without a pause would otherwise keep it from the queue.
    """

    def __init__(self) -> None:
        self._lock, self._next_at = threading.Lock(), 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            time.sleep(max(0, self._next_at - time.monotonic()))
            started = time.monotonic()
            yield
            self._next_at = time.monotonic() + min(time.monotonic() - started, _LONGEST_PAUSE_SECONDS)


_LONGEST_PAUSE_SECONDS = 1
_REHEARSALS = _Turns()


class Imports:
    def __init__(
        self, workspace: Workspace, deciding: Callable[[str | None, str], AbstractContextManager[Answering]]
    ) -> None:
        self._workspace, self._deciding = workspace, deciding

    def receive(self, content: BinaryIO, filename: str, account: str | None = None) -> tuple[Session, bool]:
        """Keep an upload and queue it. Gives its session, and whether its bytes are new."""
        return uploads.receive(self._workspace, content, filename, account)

    def claim(self) -> Session | None:
        """Take the next upload off the queue, to `process` or `fail`. Workers may call this at once."""
        return uploads.claim(self._workspace)

    def process(self, session_id: str) -> Session:
        return uploads.process(self._workspace, self.get(session_id))

    def fail(self, session_id: str, error: str) -> Session:
        return uploads.finish(self._workspace, session_id, error)

    def requeue_interrupted(self) -> None:
        """For a server to call as it starts."""
        uploads.requeue_interrupted(self._workspace)

    def get(self, session_id: str) -> Session:
        with self._workspace.database.read() as connection:
            return sessions.get(connection, session_id)

    def listed(self, *statuses: SessionStatus) -> list[Session]:
        with self._workspace.database.read() as connection:
            return sessions.having(connection, *(statuses or SessionStatus))

    def preview(self, session_id: str) -> Preview:
        settings, database = self._workspace.settings, self._workspace.database
        with database.read() as connection:
            session = sessions.get(connection, session_id)
            if not session.awaits_commit:
                return preview(connection, settings.company.currency, session, [])
        with _REHEARSALS.turn(), database.rehearsal() as connection:
            session = sessions.get(connection, session_id)
            found = importing.release(connection, settings, session) if session.awaits_commit else []
            return preview(connection, settings.company.currency, session, [each for each, _ in found])

    def commit(
        self, session_id: str, resolutions: Mapping[str, Resolution] | None = None, *, who: str | None = None
    ) -> Session:
        """Post the session's document. Each conflict that is not certain needs a resolution, by its id."""
        with self._deciding(who, "resolved when the import was committed") as answering:
            session = importing.commit(answering, session_id, resolutions or {})
        validated_rows.run(self._workspace, None, sha256=session.sha256)
        posted_journal.run(self._workspace)
        return session

    def reprocess(self, session_id: str) -> Session:
        """Queue the stored file to be read again."""
        return uploads.reprocess(self._workspace, session_id)

    def cancel(self, session_id: str) -> Session:
        return uploads.cancel(self._workspace, session_id)
