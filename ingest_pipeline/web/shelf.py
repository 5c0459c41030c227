"""Open books, lent to one thread at a time. Opening them afresh would compile every query again."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ingest_pipeline.books import Books
from ingest_pipeline.settings.file import load_settings

_MOST_KEPT = 24  # each holds a connection to the database


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._idle: list[Books] = []

    @contextmanager
    def borrowed(self) -> Iterator[Books]:
        """Books that met an error are closed, since their connection may have been lost."""
        with ExitStack() as closing:
            books = closing.enter_context(self._take())
            yield books
            if len(self._idle) < _MOST_KEPT:
                closing.pop_all()
                self._idle.append(books)

    def _take(self) -> Books:
        """An edit to the settings counts at once."""
        settings = load_settings(self._folder)
        with suppress(IndexError):
            while (books := self._idle.pop()).settings != settings:
                books.close()
            return books
        return Books(self._folder)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
