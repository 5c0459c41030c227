"""Open queries. Each belongs to a scope, and is replaced whenever that scope is worked out again."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import bindparam, delete, insert, select

from ingest_pipeline.model.period import ALL_TIME, Span
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.question import Question
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.tables import batches, queries

_CLEAR = delete(queries).where(
    queries.c.scope == bindparam("of"), queries.c.start.between(bindparam("first"), bindparam("last"))
)


def replace(connection: Connection, scope: str, asked: Iterable[Question], span: Span = ALL_TIME) -> None:
    connection.execute(_CLEAR, {"of": scope, "first": span.start, "last": span.end})
    records = [
        {
            "scope": scope,
            **question.span._asdict(),
            "code": question.code,
            "message": question.message,
            "answers": question.answers,
            "subjects": question.subjects,
            "fields": question.fields,
            "batch_id": question.batch_id,
            "place": asdict(question.place),
        }
        for question in asked
    ]
    if records:
        connection.execute(insert(queries), records)


def stored(connection: Connection) -> list[tuple[Question, str | None]]:
    """Each query, oldest first, with the hash of the document that it is about."""
    found = select(queries, batches.c.sha256, batches.c.part).outerjoin(batches)
    return [
        (
            Question(
                code=row.code,
                message=row.message,
                span=Span(row.start, row.end),
                answers=tuple(row.answers),
                subjects=tuple(row.subjects),
                fields=tuple(row.fields),
                batch_id=row.batch_id,
                part=row.part or 0,
                place=Place(
                    row.place["line"], row.place["page"], row.place["box"] and tuple(row.place["box"])
                ),
            ),
            row.sha256,
        )
        for row in connection.execute(found.order_by(queries.c.start, queries.c.scope, queries.c.message))
    ]


def batches_with(connection: Connection, code: str) -> set[int]:
    return set(connection.scalars(select(queries.c.batch_id).where(queries.c.code == code)))


def spans(connection: Connection, *scope_starts: str) -> list[tuple[str, Span]]:
    found = select(queries.c.scope, queries.c.start, queries.c.end)
    return [
        (row[0], Span(row[1], row[2])) for row in connection.execute(found) if row[0].startswith(scope_starts)
    ]
