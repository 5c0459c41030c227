"""What routes are given."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request

from ingest_pipeline.books import Books


def _open_books(request: Request) -> Iterator[Books]:
    """Opened for each request, so that an edit to the settings counts at once."""
    with Books(request.app.state.folder) as books:
        yield books


OpenBooks = Annotated[Books, Depends(_open_books)]
