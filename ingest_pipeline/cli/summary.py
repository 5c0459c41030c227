"""What a run did and what still needs a person, for a bookkeeper to act on."""

from collections.abc import Sequence
from datetime import date

from ingest_pipeline.cli.output import count, heading, say, show_command, table
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.results import Arrival, BatchSummary, OpenQuery, Posted, RunSummary

_MOST_FILES = 30
_MOST_QUERIES = 5
_WHY = "--why REASON"

_MEANINGS = {
    "--line": "To add or remove a row instead, see `resolve --help`.",
    "ACCOUNT": "ACCOUNT is a key from `report accounts`, or a new one: expense:tools, bank:reserve.",
    "DOCUMENT": "DOCUMENT is a number from the query or `report unpaid`; put commas between several.",
    "no-match": "no-match says that the line settles no document.",
    "unlock": "unlock asks for the password, or takes --password.",
    "set-aside": "set-aside keeps the document as evidence and posts nothing from it.",
}

# The corrections to offer for a row, by a word of the query's code.
_CORRECTIONS = {
    "balance": ("--balance AMOUNT", "--amount AMOUNT"),
    "amount": ("--amount AMOUNT",),
    "large": ("--amount AMOUNT", "--remove"),
    "date": ("--date YYYY-MM-DD",),
}


def needs_a_person(summary: RunSummary) -> bool:
    return bool(summary.queries) or any(arrival.problem for arrival in summary.arrivals)


def show_summary(summary: RunSummary, program: str) -> None:
    _show_arrivals(summary.arrivals)
    if summary.batches:
        _show_batches(summary.batches)
    say(describe_posted(summary.posted))
    say()
    show_queries(summary.queries, program, most=_MOST_QUERIES)


def describe_posted(posted: Posted) -> str:
    if not posted.entries and not posted.reversals:
        return "Nothing new to post."
    reversals = f" and {count(posted.reversals, 'reversal')}" if posted.reversals else ""
    return f"Posted {count(posted.entries, 'journal entry', 'journal entries')}{reversals}."


def show_queries(queries: Sequence[OpenQuery], program: str, most: int | None = None) -> None:
    if not queries:
        heading("No open queries.", Status.READY)
        return
    heading(count(len(queries), "query needs you", "queries need you"), Status.REVIEW)
    for query in queries[:most]:
        say()
        say(f"{query.id}  {query.code}", style="bold")
        say(query.message, indent=2)
        for answer in _answers(query):
            show_command(f"{program} resolve {query.id} {answer}")
    offered = {answer.split()[0] for query in queries[:most] for answer in _answers(query)}
    if meanings := [meaning for answer, meaning in _MEANINGS.items() if answer in offered]:
        say()
        say(" ".join(meanings), style="dim")
    if rest := len(queries[most:] if most else ()):
        say()
        say(f"And {rest:,} more. See them all with:")
        show_command(f"{program} queries")


def _answers(query: OpenQuery) -> list[str]:
    """Each way to settle a query, as it is typed after the query's id."""
    answers = [
        f"{answer} {_WHY}" if answer in ("accept", "RATE", "post-anyway") else answer
        for answer in query.answers
    ]
    if query.fields:
        return [" ".join([*(f"--set {name}=VALUE" for name in query.fields), _WHY]), *answers]
    if not query.place.line or query.code == "date-order":
        return answers
    options = next((found for word, found in _CORRECTIONS.items() if word in query.code.split("-")), ())
    return [*(f"--line {query.place.line} {option} {_WHY}" for option in options), *answers]


def _show_arrivals(arrivals: Sequence[Arrival]) -> None:
    taken = [arrival for arrival in arrivals if arrival.document]
    new = sum(arrival.is_new for arrival in taken)
    if taken:
        seen = f", {len(taken) - new:,} already stored" if new < len(taken) else ""
        say(f"{count(len(taken), 'file')}: {new:,} new{seen}.")
    for arrival in arrivals:
        if arrival.problem:
            say(f"{arrival.filename} was not taken in: {arrival.problem}", style="red")


def _show_batches(batches: Sequence[BatchSummary]) -> None:
    # In a long list, the files that were held back are the ones to see.
    shown = sorted(batches, key=lambda batch: (batch.account or "", batch.start or date.min))
    if len(batches) > _MOST_FILES:
        shown = sorted(shown, key=lambda batch: batch.status is Status.READY)[:_MOST_FILES]
    say()
    table(
        ["File", "Account", "Status", "Rows", "Posted", "Repeats", "Held"],
        map(_batch_row, shown),
        figures=["Rows", "Posted", "Repeats", "Held"],
    )
    if len(shown) < len(batches):
        say(f"and {len(batches) - len(shown):,} more")
    say()
    if repeats := sum(batch.rows_duplicate for batch in batches):
        say(f"Found {count(repeats, 'row')} again in another file, and posted each once.")
    if excluded := sum(batch.rows_excluded for batch in batches):
        say(f"Left out {count(excluded, 'row')}: pending, declined, removed or set aside.")


def _batch_row(batch: BatchSummary) -> list[str]:
    status = "set aside" if batch.set_aside else batch.status or "waiting"
    held = batch.rows_queried + batch.rows_waiting
    rows = (batch.rows_read, batch.rows_posted, batch.rows_duplicate, held)
    return [batch.filename, batch.account or "-", status, *(f"{number:,}" for number in rows)]
