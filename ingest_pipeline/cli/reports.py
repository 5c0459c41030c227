"""ingest report, ingest export and ingest trace"""

from collections.abc import Sequence
from typing import Annotated

import typer

from ingest_pipeline.cli.closing import warn_if_incomplete
from ingest_pipeline.cli.extract import describe_checks
from ingest_pipeline.cli.options import AsJson, open_books, typed_date
from ingest_pipeline.cli.output import finish, heading, say, show_json, table
from ingest_pipeline.cli.payroll import payroll
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.results import Balance, Evidence, Integrity, Trace

report = typer.Typer(help="What the books say.", no_args_is_help=True)


@report.command()
def balances(
    context: typer.Context,
    until: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="At the end of this day.")] = None,
    as_json: AsJson = False,
) -> None:
    """The balance of each account."""
    day = typed_date(until)
    with open_books(context.obj) as books:
        found, company = books.balances(day), books.settings.company
        warn_if_incomplete(books.completeness(None, day), as_json=as_json)
    if as_json:
        show_json({balance.account: balance.amount_minor for balance in found})
    else:
        heading(f"{company.name}: balances in {company.currency}" + (f" at {spell(day)}" if day else ""))
        show_balances(found, company.currency)


@report.command()
def accounts(context: typer.Context, as_json: AsJson = False) -> None:
    """The chart of accounts: the keys that rules and answers use."""
    with open_books(context.obj) as books:
        chart = sorted(books.settings.chart.values(), key=lambda account: account.code)
    if as_json:
        show_json(chart)
    else:
        table(["Code", "Account", "Name", "Type"], ([a.code, a.key, a.name, a.type] for a in chart))


report.command()(payroll)


def trace(
    context: typer.Context,
    ref: Annotated[str, typer.Argument(metavar="REF", help="An entry, as `ingest export journal` lists it.")],
    as_json: AsJson = False,
) -> None:
    """Follow a journal entry back to its evidence."""
    with open_books(context.obj) as books:
        found, currency = books.trace(ref), books.settings.company.currency
    if as_json:
        show_json(found)
    else:
        _show_trace(found, currency)
    finish(needs_a_person=any(evidence.integrity is not Integrity.OK for evidence in found.evidence))


def show_balances(lines: Sequence[Balance], currency: str) -> None:
    if not lines:
        say("Nothing has been posted.")
        return

    def money(minor: int) -> str:
        return format_minor(minor, currency) if minor > 0 else ""

    rows = [[b.code, b.account, b.name, money(b.amount_minor), money(-b.amount_minor)] for b in lines]
    totals = (money(sum(max(sign * line.amount_minor, 0) for line in lines)) for sign in (1, -1))
    table(
        ["Code", "Account", "Name", "Debit", "Credit"],
        [*rows, ["", "", "Total", *totals]],
        figures=["Debit", "Credit"],
    )


def _show_trace(found: Trace, currency: str) -> None:
    heading(f"{found.ref}  {spell(found.date)}  {found.description}")
    show_balances(found.lines, currency)
    say()
    notes = {"Why": found.basis, "Reverses": found.reverses, "Reversed by": found.reversed_by}
    for label, note in [*notes.items(), *(("Decision", decision) for decision in found.decisions)]:
        if note:
            say(f"{label}: {note}")
    for position, evidence in enumerate(found.evidence):
        say()
        _show_evidence("Settles" if evidence.is_settled else "Also in" if position else "Source", evidence)


def _show_evidence(label: str, evidence: Evidence) -> None:
    document = evidence.document
    heading(f"{label}: " + ", ".join(filter(None, [document.original_filename, str(evidence.place)])))
    if evidence.description:
        say(evidence.description, indent=2)
    say(f"Read from {evidence.route}. {describe_checks(evidence.checks)}", indent=2)
    for each in evidence.rereadings:
        say(f"First read as {each.first!r}, and on a second look as {each.second!r}.", indent=2)
    is_intact = evidence.integrity is Integrity.OK
    say(
        f"documents/{document.stored_path}: {evidence.integrity}",
        indent=2,
        style=None if is_intact else "red",
    )
    say(f"SHA-256 {document.sha256}", indent=2)
