"""What routes are given."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request

from ingest_pipeline.books import Books
from ingest_pipeline.web.shelf import Shelf


def _open_books(request: Request) -> Iterator[Books]:
    shelf: Shelf = request.app.state.shelf
    with shelf.borrowed() as books:
        yield books


OpenBooks = Annotated[Books, Depends(_open_books)]
