"""From a PDF or an image to the documents printed on its pages.

This is the one place where the kinds of printed document are told apart.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.extraction.statement.repair import read_repaired
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.page import Page
from ingest_pipeline.reading.source import Source


def read_pdf(source: Source, hints: Hints) -> list[Extraction]:
    from ingest_pipeline.reading.pdf import read_pages

    pages = _Watched(partial(read_pages, source))
    found = _documents(pages, hints)
    return [replace(document, route="pdf-ocr" if pages.has_scan else "pdf-text") for document in found]


def read_image(source: Source, hints: Hints) -> list[Extraction]:
    from ingest_pipeline.reading.scans import read_image_file

    pages = _Watched(partial(read_image_file, source))
    return [replace(found, route="image") for found in _documents(pages, hints)]


class _Watched:
    """Text pages are read once and not kept. A scan may be looked at again, so its file is held whole."""

    def __init__(self, read: Callable[[], Iterable[Page]]) -> None:
        self._read = read
        self.held: list[Page] = []
        self.has_scan = self.has_words = False

    def until_a_scan(self) -> Iterator[Page]:
        pages = iter(self._read())
        for before, page in enumerate(pages):
            if page.is_scan:
                self.held = [*islice(self._read(), before), page, *pages]
                self.has_scan, self.has_words = True, any(each.words for each in self.held)
                return
            self.has_words |= bool(page.words)
            yield page


def _documents(pages: _Watched, hints: Hints) -> list[Extraction]:
    found = read_statements(pages.until_a_scan(), hints)
    if pages.has_scan:
        found = read_repaired(read_statements, pages.held, hints)
    if found:
        return found
    if not pages.has_words:
        return [unreadable("blank-pages", "every page is blank, or too faint to read. Send a clearer copy.")]
    message = (
        "the pages hold no bank statement: no table of rows with a date and an amount was found. "
        "If it is one, send the bank's export as CSV."
    )
    return [unreadable("no-statement", message)]
