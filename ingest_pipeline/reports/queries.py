"""Everything that needs a person."""

from dataclasses import replace

from ingest_pipeline.accounting.bank.categories import SUSPENSE
from ingest_pipeline.accounting.bank.questions import about_payee
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.matching.questions import told_fits
from ingest_pipeline.accounting.rules import plain
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import Span, month_of
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import OpenQuery
from ingest_pipeline.storage import ledger, matching, queries, workings
from ingest_pipeline.storage.database import Connection

# With more lines than this in suspense, amounts agree by chance.
_MOST_HINTED_LINES = 500
_MOST_HINTS = 3


def questions(
    connection: Connection, currency: str, span: Span | None = None
) -> list[tuple[Question, str | None]]:
    """Those that keep rows out of the journal come before those that only leave them in suspense."""
    stored = [found for found in queries.stored(connection) if span is None or found[0].span.overlaps(span)]
    payees = workings.undocumented_lines(connection, span, SUSPENSE)
    is_hinted = 0 < sum(payee.lines for payee in payees) <= _MOST_HINTED_LINES
    hints = _hints(connection, currency) if is_hinted and matching.has_claims(connection) else []
    for payee in payees:
        asked = about_payee(payee, currency)
        theirs = [hint for text, hint in hints if plain(payee.payee) in text][:_MOST_HINTS]
        stored.append((replace(asked, message=asked.message + "".join(theirs)) if theirs else asked, None))
    return stored


def _hints(connection: Connection, currency: str) -> list[tuple[str, str]]:
    """The wording of each bank line in suspense that equals one or two unpaid invoices, and what to say."""
    parked = [
        (posting, -dict(posting.entry.lines)[SUSPENSE])
        for posting in ledger.live_in_account(connection, SUSPENSE)
        if posting.scope.startswith(BANK)
    ]
    unpaid = sorted(matching.untouched_invoices(connection, {amount for _, amount in parked}))
    hints = []
    for posting, amount in parked:
        equal = [c for c in unpaid if c.amount_minor == amount and c.reach.holds(posting.entry.date)]
        if 0 < len(equal) <= 2:
            hints.append(
                (plain(posting.entry.description), told_fits(entry_ref(posting.id), equal, currency))
            )
    return hints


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
            candidates=question.subjects[1:] if "DOCUMENT" in question.answers else (),
            subject=question.subjects[0],
            sha256=sha256,
            part=question.part,
            period=month_of(question.span.end),
            place=question.place,
            fields=tuple(name.removesuffix("_minor") for name in question.fields),
        )
        for question, sha256 in questions(connection, currency, span)
    ]
