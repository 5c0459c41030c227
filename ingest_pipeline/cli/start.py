"""ingest init, ingest demo and ingest ui"""

from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli.options import open_books, program
from ingest_pipeline.cli.output import heading, say, show_command
from ingest_pipeline.cli.reports import show_balances
from ingest_pipeline.cli.run import progress_bar
from ingest_pipeline.cli.summary import show_summary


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
    """Build a made-up company's books, and show the result."""
    from ingest_pipeline.demo.company import lay_out, next_steps

    exports = lay_out(folder)
    with progress_bar() as (progress, _), open_books(folder) as books:
        summary = books.run([exports], progress=progress)
        balances, company = books.balances(), books.settings.company
    ingest = program(folder)
    heading(f"{company.name} is made up. Its bank exports are in {exports}.")
    say()
    show_summary(summary, ingest)
    say()
    heading(f"Balances in {company.currency}")
    show_balances(balances, company.currency)
    say()
    heading("Try next")
    for command in next_steps(summary.queries):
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
