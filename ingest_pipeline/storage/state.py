"""Notes that one run leaves for the next about what needs doing."""

from collections import defaultdict

from sqlalchemy import delete, insert, select

from ingest_pipeline.model.period import Span
from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.tables import acceptances, stale, state

_VALUE = by_equality(select(state.c.value), name=state.c.name)
_MARK = insert(stale)


def get(connection: Connection, name: str) -> str | None:
    return connection.scalar(_VALUE, {"name": name})


def put(connection: Connection, name: str, value: str) -> bool:
    """True if that changed it."""
    if get(connection, name) == value:
        return False
    connection.execute(delete(state).where(state.c.name == name))
    connection.execute(insert(state).values(name=name, value=value))
    return True


def mark_stale(connection: Connection, scope: str, span: Span) -> None:
    """The journal for these days may no longer follow from the evidence."""
    connection.execute(_MARK, {"scope": scope, **span._asdict()})


def mark_all_stale(connection: Connection, scope_start: str = "") -> None:
    scope = acceptances.c.scope
    accepted = select(scope, acceptances.c.start, acceptances.c.end).where(
        ~acceptances.c.withdrawn, scope.startswith(scope_start, autoescape=True)
    )
    connection.execute(insert(stale).from_select(list(stale.c), accepted))


def stale_spans(connection: Connection) -> dict[str, list[Span]]:
    spans = defaultdict(list)
    for scope, start, end in connection.execute(select(stale).order_by(stale.c.scope)):
        spans[scope].append(Span(start, end))
    return spans


def clear_stale(connection: Connection) -> None:
    connection.execute(delete(stale))
