"""Import sessions, which are also the queue of uploads waiting to be read."""

from sqlalchemy import ColumnElement, insert, select, update

from ingest_pipeline.model.sessions import NoSuchSession, Session, SessionStatus
from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.tables import sessions

_ID = by_equality(select(sessions.c.id), sha256=sessions.c.sha256)


def _where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Session]:
    found = select(sessions).where(*conditions).order_by(sessions.c.created_at, sessions.c.id).limit(limit)
    rows = connection.execute(found).mappings()
    return [Session(**{**row, "status": SessionStatus(row["status"])}) for row in rows]


def get(connection: Connection, session_id: str) -> Session:
    if session_id.isalnum() and (found := _where(connection, sessions.c.id == session_id)):
        return found[0]
    raise NoSuchSession("There is no such import session.")


def of_document(connection: Connection, sha256: str) -> Session | None:
    session_id = connection.scalar(_ID, {"sha256": sha256})
    return get(connection, session_id) if session_id else None


def having(connection: Connection, *statuses: SessionStatus, limit: int | None = None) -> list[Session]:
    return _where(connection, sessions.c.status.in_([status.value for status in statuses]), limit=limit)


def add(connection: Connection, session: Session) -> None:
    connection.execute(insert(sessions), {**vars(session), "status": session.status.value})


def change(connection: Connection, session_id: str, status: SessionStatus, **values: object) -> Session:
    changes = {"status": status.value, "error": None, **values}
    connection.execute(update(sessions).where(sessions.c.id == session_id), changes)
    return get(connection, session_id)
