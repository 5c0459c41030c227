"""Batches: each document found in a file, as it was read, and where it stands."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, insert, select, update

from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.period import Span, month_span
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Document
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.storage import acceptances, queries
from ingest_pipeline.storage.acceptances import Acceptance
from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.documents import get as get_document
from ingest_pipeline.storage.readings import Reading, pack, unpack
from ingest_pipeline.storage.tables import batches, documents, readings

NEW, SET_ASIDE, REPLACED = "new", "set-aside", "replaced"
PREVIEWED = "previewed"  # ready, but its import session has not been committed
SETTLED = (Status.READY.value, SET_ASIDE)

_ALL = (
    select(batches, documents.c.original_filename.label("filename"))
    .join(documents)
    .order_by(batches.c.start, batches.c.id)
)
_BY_ID = by_equality(_ALL, id=batches.c.id)
_IN_FILE = by_equality(_ALL.where(batches.c.state != REPLACED), sha256=batches.c.sha256)
_READING = by_equality(select(readings.c.fields, readings.c.rows_parquet), id=readings.c.batch_id)
_ADD, _ADD_READING = insert(batches).returning(batches.c.id), insert(readings)
_CHANGE = update(batches).where(batches.c.id == bindparam("changed"))


@dataclass(frozen=True, kw_only=True)
class Batch:
    id: int
    sha256: str
    part: int
    parts: int
    kind: str
    route: str
    start: date
    end: date
    rows_read: int
    rows_excluded: int
    total_minor: int
    hints: dict[str, Any]
    reading_sha256: str
    state: str
    checks: dict[str, str]
    account: str | None
    filename: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def subject(self) -> str:
        """Names the document in a decision, and stays the same when it is read again."""
        return f"{self.sha256}:{self.part}"

    @property
    def query_scope(self) -> str:
        return f"batch:{self.id}"


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Batch]:
    return [Batch(**row) for row in connection.execute(_ALL.where(*conditions)).mappings()]


def get(connection: Connection, batch_id: int) -> Batch:
    return Batch(**connection.execute(_BY_ID, {"id": batch_id}).mappings().one())


def current(
    connection: Connection, span: Span | None = None, *, state: str | None = None, sha256: str | None = None
) -> list[Batch]:
    conditions = [batches.c.state == state if state else batches.c.state != REPLACED]
    if span:
        conditions += [batches.c.start <= span.end, batches.c.end >= span.start]
    if sha256:
        conditions.append(batches.c.sha256 == sha256)
    return _where(connection, *conditions)


def in_file(connection: Connection, sha256: str) -> list[Batch]:
    return [Batch(**row) for row in connection.execute(_IN_FILE, {"sha256": sha256}).mappings()]


def named(connection: Connection, name: str) -> Batch:
    """By the start of its file's hash, followed by `:2` for the second document in a file."""
    prefix, _, number = name.partition(":")
    found = current(connection, sha256=get_document(connection, prefix).sha256)
    chosen = [batch for batch in found if str(batch.part + 1) == number] if number else found
    if len(chosen) != 1:
        raise BadInput(
            f"That file holds {len(found)} documents. Name one as {prefix}:1, {prefix}:2 and so on."
        )
    return chosen[0]


def unplaced(connection: Connection) -> list[Batch]:
    """Statements that are held with no account."""
    is_held = batches.c.state.in_([Status.REVIEW.value, Status.BLOCKED.value])
    return _where(connection, is_held, batches.c.kind == Statement.kind, batches.c.account.is_(None))


def count_accepted(connection: Connection, span: Span) -> dict[str, int]:
    within = batches.c.state == Status.READY.value, batches.c.start <= span.end, batches.c.end >= span.start
    counted = select(batches.c.kind, func.count()).where(*within).group_by(batches.c.kind)
    return {row[0]: row[1] for row in connection.execute(counted)}


def unaccepted(connection: Connection, span: Span) -> list[Batch]:
    """Held or waiting. One that could not be read might belong to any period."""
    is_open = batches.c.state.in_([NEW, PREVIEWED, Status.REVIEW.value, Status.BLOCKED.value])
    within = (batches.c.start <= span.end) & (batches.c.end >= span.start)
    return _where(connection, is_open, within | (batches.c.kind == Extraction.kind))


def latest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(batches.c.id))) or 0


def load(connection: Connection, batch_id: int, reading_sha256: str) -> Extraction:
    """The stored reading, provided that it is still the one with this hash."""
    stored = connection.execute(_READING, {"id": batch_id}).one()
    return _unpacked(connection, Reading(*stored), batch_id, reading_sha256)


def accepted(connection: Connection, scope: str) -> list[tuple[Acceptance, Batch, Extraction]]:
    """Every document that stands accepted in a scope, in three queries however many there are."""
    ids = acceptances.batch_ids_in(scope)
    listed = {batch.id: batch for batch in _where(connection, batches.c.id.in_(ids))}
    rows = connection.execute(select(readings).where(readings.c.batch_id.in_(ids)))
    stored = {batch_id: Reading(*reading) for batch_id, *reading in rows}
    return [
        (a, listed[a.batch_id], _unpacked(connection, stored[a.batch_id], a.batch_id, a.reading_sha256))
        for a in acceptances.in_scope(connection, scope)
    ]


def _unpacked(connection: Connection, reading: Reading, batch_id: int, reading_sha256: str) -> Extraction:
    if reading.sha256 != reading_sha256:
        filename = get(connection, batch_id).filename
        raise Refused(
            f"The rows stored for {filename} have been altered. Restore the database from a backup."
        )
    return unpack(reading)


def add(
    connection: Connection, document: Document, extraction: Extraction, hints: Hints, part: int, parts: int
) -> None:
    reading = pack(extraction)
    span = extraction.span or month_span(document.period)
    rows_read, rows_excluded = extraction.row_counts
    values = {
        "sha256": document.sha256,
        "part": part,
        "parts": parts,
        "kind": extraction.kind,
        "route": extraction.route,
        **span._asdict(),
        "rows_read": rows_read,
        "rows_excluded": rows_excluded,
        "total_minor": extraction.total_minor,
        "hints": asdict(hints),
        "reading_sha256": reading.sha256,
        "state": NEW,
        "checks": {},
    }
    batch_id = connection.execute(_ADD, values).scalar_one()
    connection.execute(_ADD_READING, {"batch_id": batch_id, **reading._asdict()})


def change(connection: Connection, batch_id: int, **values: object) -> None:
    connection.execute(_CHANGE, {"changed": batch_id, **values})


def replace(
    connection: Connection, batch: Batch, document: Document, extraction: Extraction, hints: Hints
) -> None:
    """Put a new reading in a batch's place. The old one is kept, because reversed entries lead to it."""
    if pack(extraction).sha256 == batch.reading_sha256:
        change(connection, batch.id, hints=asdict(hints), state=NEW)
        return
    retire(connection, batch)
    add(connection, document, extraction, hints, batch.part, batch.parts)


def retire(connection: Connection, batch: Batch) -> None:
    change(connection, batch.id, state=REPLACED)
    acceptances.withdraw(connection, batch.id)
    queries.replace(connection, batch.query_scope, [])


def reopen(connection: Connection, reopened: Iterable[Batch]) -> None:
    """Have these validated again."""
    for batch in reopened:
        change(connection, batch.id, state=NEW)
