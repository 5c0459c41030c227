"""ingest run"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest_pipeline.cli.options import AsJson, GivenPassword, given_or_asked, open_books, program
from ingest_pipeline.cli.output import finish, say, show_json
from ingest_pipeline.cli.summary import needs_a_person, show_summary
from ingest_pipeline.model.results import RunSummary

if TYPE_CHECKING:
    from ingest_pipeline.extraction.passwords import Password


def run(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files or folders. They are copied, never moved."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="KEY", help="The account that these statements belong to.")
    ] = None,
    period: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Work on this month only.")] = None,
    password: GivenPassword = None,
    as_json: AsJson = False,
) -> None:
    """Take in files and the inbox, check them, and post them."""
    with progress_bar(given_or_asked(password)) as (progress, asked), open_books(context.obj) as books:
        summary = books.run(paths or (), account=account, period=period, progress=progress, password=asked)
    if not as_json and not summary.arrivals:
        say(f"No new files. Name some, or drop them in {context.obj / 'documents' / 'inbox'}.")
    conclude(summary, context.obj, as_json=as_json)


def conclude(summary: RunSummary, folder: Path, *, as_json: bool) -> None:
    if as_json:
        show_json(summary)
    else:
        show_summary(summary, program(folder))
    finish(needs_a_person=needs_a_person(summary))


@contextmanager
def progress_bar(
    password: "Password" = None,
) -> Iterator[tuple[Callable[[str, int, int], None] | None, "Password"]]:
    """A bar on standard error, where a person is watching it. It steps aside when a password is asked for."""
    if not sys.stderr.isatty():
        yield None, password
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Opening the books", total=None)

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)

        def ask(filename: str) -> str | None:
            assert callable(password)
            bar.stop()
            answer = password(filename)
            bar.start()
            return answer

        yield show, ask if callable(password) else password
