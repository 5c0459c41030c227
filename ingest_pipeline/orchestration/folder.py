"""The books' folder as Dagster meets it, which in a fresh checkout is an inbox and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.settings.file import FILENAME, write_starter
from ingest_pipeline.storage.files import INDEX, files_below

# A file that has not changed for this long is taken to be whole.
SETTLED_SECONDS = 2.0


def inbox_of(folder: Path) -> Path:
    return folder / "documents" / "inbox"


def has_arrivals(folder: Path) -> bool:
    return bool(files_below(inbox_of(folder)))


def is_unstarted(folder: Path) -> bool:
    """Books that have lost their settings still have an index, and must not be given new ones."""
    is_started = (folder / FILENAME).exists() or (folder / "documents" / INDEX).exists()
    return inbox_of(folder).is_dir() and not is_started


@contextmanager
def open_books(folder: Path) -> Iterator[Books]:
    """Opened for each step and tick, so that an edit to the settings counts at once."""
    if is_unstarted(folder):
        with suppress(Refused):  # another process got there first
            write_starter(folder, folder.name)
    try:
        with Books(folder) as books:
            yield books
    except Refused as refusal:
        raise dg.Failure(str(refusal)) from None
