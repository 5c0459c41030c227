"""Claims, the bank lines that may settle them, and the matches. All of it follows from the evidence."""

from collections.abc import Callable, Collection, Iterable
from datetime import date
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Table, delete, func, select

from ingest_pipeline.model.claims import Allocation, Candidate, Claim
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.period import Span
from ingest_pipeline.storage.database import Connection, insert_tuples
from ingest_pipeline.storage.tables import allocations, candidates, claims

Record = TypeVar("Record", bound=tuple[Any, ...])


def _read(
    connection: Connection, table: Table, make: Callable[[Any], Record], *conditions: ColumnElement[bool]
) -> list[Record]:
    return list(map(make, connection.execute(select(table).where(*conditions))))


def _replace(
    connection: Connection,
    table: Table,
    make: Callable[[Any], Record],
    new: Collection[Record],
    *conditions: ColumnElement[bool],
) -> set[Record]:
    """Those that came or went."""
    old = _read(connection, table, make, *conditions)
    changed = set(old).symmetric_difference(new)
    if changed:
        connection.execute(delete(table).where(*conditions))
        rows = [tuple([v.isoformat() if type(v) is date else v for v in record]) for record in new]
        insert_tuples(connection, table, rows)
    return changed


def _claims(connection: Connection, *conditions: ColumnElement[bool]) -> list[Claim]:
    return _read(connection, claims, lambda row: Claim._make(row[1:]), *conditions)


def replace_claims(connection: Connection, scope: str, new: Iterable[Claim]) -> list[Claim]:
    rows = [(scope, *claim) for claim in new]
    return [
        Claim._make(row[1:]) for row in _replace(connection, claims, tuple, rows, claims.c.scope == scope)
    ]


def has_claims(connection: Connection) -> bool:
    return connection.scalar(select(claims.c.key).limit(1)) is not None


def claims_of(connection: Connection, party: str) -> list[Claim]:
    return _claims(connection, claims.c.party == party)


def claims_dated(connection: Connection, span: Span) -> list[Claim]:
    return _claims(connection, claims.c.date.between(*span))


def claims_called(connection: Connection, label: str) -> list[Claim]:
    return _claims(connection, func.lower(claims.c.label) == label.lower())


def claims_from(connection: Connection, acceptance_id: int) -> list[Claim]:
    return _claims(connection, claims.c.acceptance_id == acceptance_id)


def claims_keyed(connection: Connection, keys: Collection[str]) -> list[Claim]:
    return _claims(connection, claims.c.key.in_(keys)) if keys else []


def untouched_invoices(connection: Connection, amounts: Collection[int]) -> list[Claim]:
    """Those for these amounts against which nothing has been paid."""
    is_untouched = claims.c.key.not_in(select(allocations.c.claim_key))
    return _claims(connection, claims.c.kind == "invoice", claims.c.amount_minor.in_(amounts), is_untouched)


def settled_by(connection: Connection, scope: str, entry: Entry) -> list[Claim]:
    row = allocations.c
    found = select(row.party, row.claim_key).where(
        row.scope == scope,
        row.date == entry.date,
        row.acceptance_id == entry.acceptance_id,
        row.position == entry.position,
    )
    return [
        claim
        for party, key in connection.execute(found).all()
        for claim in _claims(connection, claims.c.party == party, claims.c.key == key)
    ]


def outstanding(connection: Connection, until: date = date.max) -> list[tuple[Claim, int]]:
    """Each claim that was not wholly settled at the end of that day, and how much was left.

    One that is dated later, but was paid by then, is left the other way round.
    """
    paid = select(allocations.c.claim_key, func.sum(allocations.c.amount_minor)).where(
        allocations.c.date <= until
    )
    settled: dict[str, int] = {
        k: int(v) for k, v in connection.execute(paid.group_by(allocations.c.claim_key))
    }
    return [
        (claim, left)
        for claim in sorted(_claims(connection), key=lambda claim: (claim.date, claim.key))
        if (left := claim.amount_minor * (claim.date <= until) - settled.get(claim.key, 0))
    ]


def replace_candidates(
    connection: Connection, scope: str, span: Span, new: list[Candidate]
) -> set[Candidate]:
    within = candidates.c.scope == scope, candidates.c.date.between(*span)
    return _replace(connection, candidates, Candidate._make, new, *within)


def candidates_of(connection: Connection, party: str) -> list[Candidate]:
    return _read(connection, candidates, Candidate._make, candidates.c.party == party)


def replace_allocations(connection: Connection, party: str, new: list[Allocation]) -> set[Allocation]:
    return _replace(connection, allocations, Allocation._make, new, allocations.c.party == party)


def allocations_in(connection: Connection, scope: str, span: Span) -> list[Allocation]:
    within = allocations.c.scope == scope, allocations.c.date.between(*span)
    return sorted(_read(connection, allocations, Allocation._make, *within))
