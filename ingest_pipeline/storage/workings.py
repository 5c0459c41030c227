"""What posting found out about bank lines, kept by month so that other months need not be redone."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from sqlalchemy import Table, delete, func, select

from ingest_pipeline.model.period import ALL_TIME, Span
from ingest_pipeline.model.workings import Fate, Undocumented, UnpostedRow
from ingest_pipeline.storage.database import Connection, by_equality, insert_tuples
from ingest_pipeline.storage.tables import bank_days, undocumented, unposted_rows

_FATES = by_equality(
    select(unposted_rows.c.fate, func.count()).group_by(unposted_rows.c.fate),
    id=unposted_rows.c.acceptance_id,
)


def _replace(connection: Connection, table: Table, scope: str, span: Span, rows: Iterable[Any]) -> None:
    connection.execute(delete(table).where(table.c.scope == scope, table.c.date.between(*span)))
    insert_tuples(connection, table, [(scope, day.isoformat(), *rest) for day, *rest in rows])


def save(
    connection: Connection,
    scope: str,
    span: Span,
    *,
    moved: dict[date, int],
    tallies: list[Undocumented],
) -> None:
    _replace(connection, bank_days, scope, span, moved.items())
    _replace(connection, undocumented, scope, span, tallies)


def save_unposted(connection: Connection, scope: str, span: Span, unposted: list[UnpostedRow]) -> None:
    _replace(connection, unposted_rows, scope, span, unposted)


def moved_by_day(connection: Connection, scope: str) -> dict[date, int]:
    found = select(bank_days.c.date, bank_days.c.moved_minor).where(bank_days.c.scope == scope)
    return {day: moved for day, moved in connection.execute(found.order_by(bank_days.c.date))}  # noqa: C416


def fates(connection: Connection, acceptance_id: int) -> dict[Fate, int]:
    return {row[0]: row[1] for row in connection.execute(_FATES, {"id": acceptance_id})}


def first_twin(connection: Connection, acceptance_id: int) -> tuple[int, int] | None:
    """The posted row that this document's first duplicate repeats."""
    rows = unposted_rows.c
    found = select(rows.twin_acceptance_id, rows.twin_position).order_by(rows.position).limit(1)
    twin = connection.execute(
        found.where(rows.acceptance_id == acceptance_id, rows.fate == "duplicate")
    ).first()
    return (twin[0], twin[1]) if twin else None


def duplicates_in(connection: Connection, acceptance_id: int) -> list[int]:
    rows = unposted_rows.c
    found = select(rows.position).where(rows.acceptance_id == acceptance_id, rows.fate == "duplicate")
    return sorted(connection.scalars(found))


def repeats_of(connection: Connection, acceptance_id: int, position: int | None) -> list[tuple[int, int]]:
    rows = unposted_rows.c
    found = select(rows.acceptance_id, rows.position).where(
        rows.twin_acceptance_id == acceptance_id, rows.twin_position == position, rows.fate == "duplicate"
    )
    return sorted((row[0], row[1]) for row in connection.execute(found))


def undocumented_lines(
    connection: Connection, span: Span | None = None, account: str | None = None
) -> list[Undocumented]:
    """Across all banks, the most money first. A month counts if its last such line is within the span."""
    rows = undocumented.c
    found = select(
        func.max(rows.date), rows.account, rows.payee, func.sum(rows["count"]), func.sum(rows.total_minor)
    )
    found = found.where(
        rows.date.between(*(span or ALL_TIME)), *([rows.account == account] if account else [])
    )
    tallies = [
        Undocumented(last, other, payee, int(count), int(total))
        for last, other, payee, count, total in connection.execute(found.group_by(rows.account, rows.payee))
    ]
    return sorted(tallies, key=lambda tally: (-abs(tally.total_minor), tally.account, tally.payee))


def where_unexplained(connection: Connection, payee: str) -> list[tuple[str, date]]:
    found = select(undocumented.c.scope, undocumented.c.date).where(undocumented.c.payee == payee)
    return [(row[0], row[1]) for row in connection.execute(found)]
