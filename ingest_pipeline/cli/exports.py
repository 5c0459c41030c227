"""ingest export"""

import io
import sys
from datetime import date
from pathlib import Path
from typing import Annotated, TextIO

import typer

from ingest_pipeline.cli.closing import warn_if_incomplete
from ingest_pipeline.cli.options import AsJson, First, Last, open_books, typed_span
from ingest_pipeline.cli.output import count, say, show_json
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import month_span
from ingest_pipeline.model.results import Exported

export = typer.Typer(help="The books, for another program.", no_args_is_help=True)

Month = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="One month, in place of --from and --to.")]
Folder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the files to.")]
Everything = Annotated[
    bool, typer.Option("--everything", help="Also what was sent before. Not recorded as sent.")
]


def _standard_output() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


def _days(period: str | None, first: str | None, last: str | None) -> tuple[date | None, date | None]:
    if period and (first or last):
        raise BadInput("Give either --period, or --from and --to.")
    return month_span(period) if period else typed_span(first, last)


@export.command()
def journal(context: typer.Context, first: First = None, last: Last = None) -> None:
    """Every journal line, as CSV on standard output."""
    with open_books(context.obj) as books:
        books.export_journal(_standard_output(), *typed_span(first, last))


@export.command()
def hledger(context: typer.Context) -> None:
    """An hledger journal on standard output, with the statements' balances asserted."""
    with open_books(context.obj) as books:
        books.export_hledger(_standard_output())


@export.command()
def beancount(context: typer.Context) -> None:
    """A beancount ledger on standard output, with the statements' balances asserted."""
    with open_books(context.obj) as books:
        books.export_beancount(_standard_output())


@export.command("trial-balance")
def trial_balance(context: typer.Context, period: Month = None, last: Last = None) -> None:
    """The trial balance on standard output, in the staging schema. By default, at the latest entry."""
    day = _days(period, None, last)[1]
    with open_books(context.obj) as books:
        warn_if_incomplete(books.completeness(None, day), as_json=True)
        books.export_trial_balance(_standard_output(), day)


@export.command()
def vat(context: typer.Context, first: First = None, last: Last = None) -> None:
    """The nine VAT boxes on standard output, as CSV for bridging software."""
    start, end = typed_span(first, last)
    if not (start and end):
        raise BadInput("Give the VAT period, with --from and --to.")
    with open_books(context.obj) as books:
        warn_if_incomplete(books.completeness(start, end), as_json=True)
        books.export_vat(_standard_output(), start, end)


def to_package(
    context: typer.Context,
    out: Folder,
    first: First = None,
    last: Last = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    with open_books(context.obj) as books:
        _show(
            books.export_package(
                context.info_name or "", out, *typed_span(first, last), everything=everything
            ),
            as_json,
        )


export.command("xero", help="Statement lines, bills and journals that Xero has not been sent.")(to_package)
export.command("quickbooks", help="Bank lines and journals that QuickBooks has not been sent.")(to_package)


@export.command("audit-pack")
def audit_pack(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip archive to write, or a folder for it.")],
    period: Month = None,
    first: First = None,
    last: Last = None,
    as_json: AsJson = False,
) -> None:
    """A period's originals, hashes, checks and journal, with an index from each entry to its evidence."""
    with open_books(context.obj) as books:
        _show(
            books.export_audit_pack(
                out / "audit-pack.zip" if out.is_dir() else out, *_days(period, first, last)
            ),
            as_json,
        )


def _show(exported: Exported, as_json: bool) -> None:
    if as_json:
        show_json(exported)
        return
    reversals = f" and {count(exported.reversals, 'reversal')}" if exported.reversals else ""
    say(
        f"Exported {count(exported.entries, 'entry', 'entries')}{reversals}:"
        if exported.files
        else "Nothing new to export."
    )
    for path in exported.files:
        say(str(path), indent=2)
