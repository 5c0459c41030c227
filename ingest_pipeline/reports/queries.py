"""Everything that needs a person."""

from ingest_pipeline.accounting.bank.categories import SUSPENSE
from ingest_pipeline.accounting.bank.questions import about_payee
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import Span, month_of
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import OpenQuery
from ingest_pipeline.storage import queries, workings
from ingest_pipeline.storage.database import Connection


def questions(
    connection: Connection, currency: str, span: Span | None = None
) -> list[tuple[Question, str | None]]:
    """Those that keep rows out of the journal come before those that only leave them in suspense."""
    stored = [found for found in queries.stored(connection) if span is None or found[0].span.overlaps(span)]
    payees = workings.undocumented_lines(connection, span, SUSPENSE)
    return [*stored, *((about_payee(payee, currency), None) for payee in payees)]


def find(connection: Connection, currency: str, query_id: str) -> Question:
    """By its id, or by as much of the id as tells it apart."""
    start = "q" + query_id.strip().lower().removeprefix("q")
    found = {q.id: q for q, _ in questions(connection, currency) if q.id.lower().startswith(start)}
    if len(found) != 1 or len(start) < 3:
        raise BadInput(f"{query_id!r} is not the id of one open query. It may have been answered already.")
    return found.popitem()[1]


def open_queries(connection: Connection, currency: str, span: Span | None = None) -> list[OpenQuery]:
    return [
        OpenQuery(
            id=question.id,
            code=question.code,
            message=question.message,
            answers=question.answers,
            sha256=sha256,
            period=month_of(question.span.end),
            place=question.place,
            fields=tuple(name.removesuffix("_minor") for name in question.fields),
        )
        for question, sha256 in questions(connection, currency, span)
    ]
