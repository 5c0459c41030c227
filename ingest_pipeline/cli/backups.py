"""ingest backup and ingest restore"""

from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli.options import open_books
from ingest_pipeline.cli.output import count, say
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import now


def backup(
    context: typer.Context,
    archive: Annotated[
        Path | None, typer.Argument(help="The zip archive to write, or a folder for it.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The same.")] = None,
) -> None:
    """Write the documents, index, settings and database to one archive. The books may be in use."""
    target = archive or out
    if target is None:
        raise BadInput("Say where to write the backup: a file, or a folder on another disk.")
    if target.is_dir():
        target /= f"books-{now()[:19].replace(':', '')}.zip"
    with open_books(context.obj) as books:
        say(f"Backed up {count(books.backup(target), 'document')} and the database to {target}")


def restore(context: typer.Context, archive: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Verify a backup and unpack it into the folder that --books names, which must hold no books."""
    from ingest_pipeline.books import Books

    with Books.restore(archive, context.obj) as books:
        say(f"Restored {count(len(books.documents()), 'document')} to {books.folder}. Every hash matches.")
