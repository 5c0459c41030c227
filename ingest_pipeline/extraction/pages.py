"""From a PDF or an image to the documents printed on its pages.

This is the one place where the kinds of printed document are told apart.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from ingest_pipeline.extraction.invoice.printed import may_be_from_a_bank, read_invoices
from ingest_pipeline.extraction.invoice.till import is_receipt, read_receipt
from ingest_pipeline.extraction.payslip import is_payslip, read_payslips
from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.extraction.statement.repair import read_repaired
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.invoice import Invoice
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
    """A statement's text pages are read once and not kept. Any other pages are held, to look at again."""

    def __init__(self, read: Callable[[], Iterable[Page]]) -> None:
        self._read = read
        self._held: list[Page] | None = None
        pages = iter(read())
        opening: list[Page] = []
        for page in pages:
            opening.append(page)
            if page.words:
                break
        self.first = opening[-1] if opening and opening[-1].words else None
        self._unread: Iterator[Page] | None = chain(opening, pages)

    @property
    def has_scan(self) -> bool:
        return any(page.is_scan for page in self._held or ())

    def whole(self) -> list[Page]:
        if self._held is None:
            self._held = list(self._unread or self._read())
        return self._held

    def until_a_scan(self) -> Iterator[Page]:
        pages, self._unread = iter(self._held or self._unread or ()), None
        for before, page in enumerate(pages):
            if page.is_scan:
                self._held = self._held or [*islice(self._read(), before), page, *pages]
                return
            yield page


def _documents(pages: _Watched, hints: Hints) -> list[Extraction]:
    first = pages.first
    if first is None:
        pages.whole()
        return [unreadable("blank-pages", "every page is blank, or too faint to read. Send a clearer copy.")]
    if is_payslip(first) and (found := read_payslips(pages.whole(), hints)):
        return found
    if may_be_from_a_bank(first):
        found = _statements(pages, hints) or _trade_papers(first, pages, hints)
    else:
        found = _trade_papers(first, pages, hints)
        if not found or any(isinstance(each, Invoice) and each.gross_minor is None for each in found):
            found = _statements(pages, hints) or found
    message = (
        "the pages hold no bank statement, invoice, receipt or payslip that could be read. "
        "If it is a statement, send the bank's export as CSV."
    )
    return found or [unreadable("no-statement", message)]


def _trade_papers(first: Page, pages: _Watched, hints: Hints) -> list[Extraction]:
    return (read_receipt if is_receipt(first) else read_invoices)(pages.whole(), hints)


def _statements(pages: _Watched, hints: Hints) -> list[Extraction]:

    found = read_statements(pages.until_a_scan(), hints)
    return read_repaired(read_statements, pages.whole(), hints) if pages.has_scan else found
