"""From a PDF or an image to the documents printed on its pages.

This is the one place where the kinds of printed document are told apart.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.page import Page
from ingest_pipeline.reading.source import Source


def read_pdf(source: Source, hints: Hints) -> list[Extraction]:
    from ingest_pipeline.reading.pdf import read_pages

    pages = _Watched(read_pages(source))
    found = _documents(pages, hints)
    return [replace(document, route="pdf-ocr" if pages.has_scan else "pdf-text") for document in found]


def read_image(source: Source, hints: Hints) -> list[Extraction]:
    from ingest_pipeline.reading.scans import read_image_file

    return [replace(found, route="image") for found in _documents(_Watched(read_image_file(source)), hints)]


class _Watched:
    """Pages that are read once and not kept, and what was seen of them in passing."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._pages = pages
        self.has_scan = self.has_words = False

    def __iter__(self) -> Iterator[Page]:
        for page in self._pages:
            self.has_scan |= page.is_scan
            self.has_words |= bool(page.words)
            yield page


def _documents(pages: _Watched, hints: Hints) -> list[Extraction]:
    if found := read_statements(pages, hints):
        return found
    if not pages.has_words:
        return [unreadable("blank-pages", "every page is blank, or too faint to read. Send a clearer copy.")]
    message = (
        "the pages hold no bank statement: no table of rows with a date and an amount was found. "
        "If it is one, send the bank's export as CSV."
    )
    return [unreadable("no-statement", message)]
