"""What several commands take: the books, --json and dates."""

import datetime as dt
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest_pipeline.model.errors import BadInput

if TYPE_CHECKING:
    from ingest_pipeline.books import Books

AsJson = Annotated[bool, typer.Option("--json", help="Write JSON to standard output, and nothing else.")]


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
