"""ingest match, unmatch, split, journal and lock"""

from typing import Annotated

import typer

from ingest_pipeline.cli.closing import warn_if_incomplete
from ingest_pipeline.cli.options import AsJson, open_books, typed_date
from ingest_pipeline.cli.output import say, show_json
from ingest_pipeline.cli.run import conclude
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import spell

BankEntry = Annotated[str, typer.Argument(metavar="ENTRY", help="A bank line's entry, such as JNL-000012.")]
Lines = Annotated[list[str], typer.Argument(metavar="ACCOUNT=AMOUNT...")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="The reason, kept with the decision.")]
Who = Annotated[str | None, typer.Option(metavar="NAME", help="Who decided; by default, you.")]


def _typed(lines: list[str]) -> list[tuple[str, str]]:
    if odd := [line for line in lines if "=" not in line]:
        raise BadInput(f"{odd[0]!r} is not ACCOUNT=AMOUNT. Write it like travel=12.50.")
    return [(account, amount) for account, _, amount in (line.partition("=") for line in lines)]


def match(
    context: typer.Context,
    entry: BankEntry,
    documents: Annotated[
        list[str], typer.Argument(metavar="DOCUMENT...", help="As `report unpaid` lists them.")
    ],
    why: Why = "",
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Say which invoices, payslips or payouts a bank line settles."""
    with open_books(context.obj) as books:
        conclude(books.match(entry, documents, why=why, who=who), context.obj, as_json=as_json)


def unmatch(
    context: typer.Context, entry: BankEntry, why: Why = "", who: Who = None, as_json: AsJson = False
) -> None:
    """Say that a bank line settles no document, and is no transfer."""
    with open_books(context.obj) as books:
        conclude(books.match(entry, [], why=why, who=who), context.obj, as_json=as_json)


def split(
    context: typer.Context,
    entry: BankEntry,
    parts: Lines,
    why: Why = "",
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Share a bank line between accounts. The parts add up to its amount, without its sign."""
    with open_books(context.obj) as books:
        conclude(books.split(entry, _typed(parts), why=why, who=who), context.obj, as_json=as_json)


def journal(
    context: typer.Context,
    lines: Lines,
    date: Annotated[str, typer.Option(metavar="YYYY-MM-DD")],
    description: Annotated[str, typer.Option(metavar="TEXT")],
    why: Why = "",
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Enter a manual journal. Debits are positive and credits negative."""
    day = typed_date(date)
    assert day
    with open_books(context.obj) as books:
        conclude(
            books.journal(day, description, _typed(lines), why=why, who=who), context.obj, as_json=as_json
        )


def lock(
    context: typer.Context,
    until: Annotated[str | None, typer.Argument(metavar="YYYY-MM-DD", help="The period's last day.")] = None,
    to: Annotated[str | None, typer.Option("--to", "--until", metavar="YYYY-MM-DD", help="The same.")] = None,
    why: Why = "",
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Close a filed period, for good. What comes later for it counts on the first open day."""
    day = typed_date(until or to)
    if day is None:
        raise BadInput("Give the last day of the period to lock, such as 2026-06-30.")
    with open_books(context.obj) as books:
        books.lock(day, why=why, who=who)
        warn_if_incomplete(books.completeness(None, day), as_json=as_json)
    if as_json:
        show_json({"locked_until": day.isoformat()})
    else:
        say(f"The books are locked up to {spell(day)}.")
