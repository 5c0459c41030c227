"""The gate. An entry must name a standing acceptance, and an acceptance names one exact reading."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Select, insert, select, update

from ingest_pipeline.model.period import Span
from ingest_pipeline.storage import state
from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.tables import acceptances

_BY_ID = by_equality(select(acceptances), id=acceptances.c.id)
_STANDING = select(acceptances).where(~acceptances.c.withdrawn).order_by(acceptances.c.id)
_BY_SCOPE = by_equality(_STANDING, scope=acceptances.c.scope)
_BY_BATCH = by_equality(_STANDING, batch_id=acceptances.c.batch_id)
_ADD = insert(acceptances)


@dataclass(frozen=True, kw_only=True)
class Terms:
    batch_id: int
    sha256: str
    reading_sha256: str
    contract_version: int
    scope: str  # the part of the journal that it feeds
    start: date
    end: date
    summary: dict[str, Any]  # what posting needs to know without loading the reading

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, kw_only=True)
class Acceptance(Terms):
    id: int
    withdrawn: bool


def _found(connection: Connection, query: Select[Any], **values: object) -> list[Acceptance]:
    return [Acceptance(**row) for row in connection.execute(query, values).mappings()]


def get(connection: Connection, acceptance_id: int) -> Acceptance:
    return _found(connection, _BY_ID, id=acceptance_id)[0]


def in_scope(connection: Connection, scope: str) -> list[Acceptance]:
    return _found(connection, _BY_SCOPE, scope=scope)


def scopes(connection: Connection, start: str) -> list[str]:
    """Those that start like this and have ever held a document."""
    found = select(acceptances.c.scope).where(acceptances.c.scope.startswith(start)).distinct()
    return sorted(connection.scalars(found))


def batch_ids_in(scope: str) -> Select[Any]:
    return select(acceptances.c.batch_id).where(acceptances.c.scope == scope, ~acceptances.c.withdrawn)


def of_batch(connection: Connection, batch_id: int) -> Acceptance | None:
    return next(iter(_found(connection, _BY_BATCH, batch_id=batch_id)), None)


def grant(connection: Connection, terms: Terms) -> None:
    """A standing acceptance on the same terms is kept, so that its entries are not posted again."""
    standing = of_batch(connection, terms.batch_id)
    if standing and (standing.scope, standing.summary) == (terms.scope, terms.summary):
        return
    if standing:
        withdraw(connection, terms.batch_id)
    connection.execute(_ADD, vars(terms))
    state.mark_stale(connection, terms.scope, terms.span)


def withdraw(connection: Connection, batch_id: int) -> None:
    if standing := of_batch(connection, batch_id):
        connection.execute(update(acceptances).where(acceptances.c.id == standing.id).values(withdrawn=True))
        state.mark_stale(connection, standing.scope, standing.span)
