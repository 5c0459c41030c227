"""What several commands take: the books, --json, passwords and dates."""

import datetime as dt
import getpass
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest_pipeline.cli.output import printable
from ingest_pipeline.model.errors import BadInput

if TYPE_CHECKING:
    from ingest_pipeline.books import Books
    from ingest_pipeline.extraction.passwords import Password

AsJson = Annotated[bool, typer.Option("--json", help="Write JSON to standard output, and nothing else.")]
GivenPassword = Annotated[
    str | None,
    typer.Option("--password", metavar="TEXT", help="For locked PDFs. A terminal asks if it is left out."),
]


def given_or_asked(password: str | None) -> "Password":
    is_watched = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    return _ask_password if password is None and is_watched else password


def _ask_password(filename: str) -> str | None:
    try:
        return getpass.getpass(f"Password for {printable(filename)} (Enter to skip): ")
    except EOFError:
        return None


def open_books(folder: Path) -> "Books":
    from ingest_pipeline.books import Books

    return Books(folder)


def program(folder: Path) -> str:
    """How a command on these books begins, when it is typed in this shell."""
    if folder.resolve() == Path(os.environ.get("INGEST_BOOKS", "")).resolve():
        return "ingest"
    return f"ingest --books {shlex.quote(str(folder))}"


def typed_date(text: str | None) -> dt.date | None:
    """Only spellings that leave no doubt about day and month."""
    if text is None:
        return None
    for spelling in ("%Y-%m-%d", "%d %b %Y", "%d %B %Y"):
        with suppress(ValueError):
            return dt.datetime.strptime(text.strip(), spelling).date()
    raise BadInput(f"{text!r} is not a date that can be read only one way. Write it as 2026-06-30.")


First = Annotated[str | None, typer.Option("--from", metavar="YYYY-MM-DD", help="The period's first day.")]
Last = Annotated[str | None, typer.Option("--to", metavar="YYYY-MM-DD", help="Its last day.")]


def typed_span(first: str | None, last: str | None) -> tuple[dt.date | None, dt.date | None]:
    return typed_date(first), typed_date(last)
