"""ingest init, demo, ui, worker and serve"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli.closing import show_boxes, warn_if_incomplete
from ingest_pipeline.cli.options import open_books, program
from ingest_pipeline.cli.output import heading, say, show_command
from ingest_pipeline.cli.reports import show_balances
from ingest_pipeline.cli.run import progress_bar
from ingest_pipeline.cli.summary import describe_posted
from ingest_pipeline.model.period import spell


def init(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="Where; by default --books, or this folder.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The company's name; by default, the folder's.")
    ] = None,
) -> None:
    """Start a set of books."""
    from ingest_pipeline.books import Books

    where: Path = folder or context.obj
    with Books.create(where, name or where.resolve().name) as books:
        heading(f"Started books for {books.settings.company.name}.")
    say(f"Name your bank accounts and rules in {where / 'ingest.toml'}, then hand in the bank's exports:")
    show_command(f"{program(where)} run FILE...")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")] = Path(
        "demo-books"
    ),
) -> None:
    """Close a made-up company's VAT quarter, and show the result."""
    from ingest_pipeline.demo.company import lay_out, next_steps

    quarter = lay_out(folder)
    with progress_bar() as (progress, _), open_books(folder) as books:
        summary = books.run([quarter.papers], progress=progress)
        balances, company = books.balances(), books.settings.company
        vat, completeness = (
            books.vat(quarter.start, quarter.end),
            books.completeness(quarter.start, quarter.end),
        )
    ingest = program(folder)
    heading(f"{company.name} is made up. This is its VAT quarter to {spell(quarter.end)}.")
    say(
        f"Its {len(quarter.files)} statements, invoices, payslips and reports are in {quarter.papers}. "
        "Three faults are deliberate: a wrong figure on a card statement, which holds that statement back, "
        "an invoice with no VAT number, and an unexplained payment."
    )
    say(describe_posted(summary.posted))
    say()
    heading(f"Open queries: {len(summary.queries)}")
    for query in summary.queries:
        say(f"{query.id}  {query.code}", style="bold")
        say(query.message, indent=2)
    say()
    warn_if_incomplete(completeness, as_json=False)
    heading(f"Balances in {company.currency}")
    show_balances(balances, company.currency)
    say()
    heading("VAT working")
    show_boxes(vat)
    say()
    heading("Try next")
    for command in next_steps(quarter, summary.queries):
        show_command(f"{ingest} {command}")


def ui(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=1, max=65535, metavar="N", help="The port on this machine.")
    ] = 3000,
) -> None:
    """Watch the inbox and follow each month in Dagster."""
    from ingest_pipeline.orchestration.ui import launch

    raise typer.Exit(launch(context.obj, port))


def worker(context: typer.Context) -> None:
    """Take a share of the work that `ingest ui` hands out through Redis."""
    from ingest_pipeline.orchestration.cluster import work

    raise typer.Exit(work(context.obj))


def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port to listen on.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="By default, this machine only.")
    ] = "127.0.0.1",
) -> None:
    """The review desk in a browser, and the import API."""
    from ingest_pipeline.web.app import serve

    with suppress(KeyboardInterrupt):
        serve(context.obj, host, port)
