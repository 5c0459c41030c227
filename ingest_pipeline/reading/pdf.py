"""A PDF as pages of words: from each page's text layer where that can be trusted, and otherwise by OCR."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

import pypdfium2 as pdfium

from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.errors import Unreadable, damaged, locked
from ingest_pipeline.reading.pdf_drawing import Drawing
from ingest_pipeline.reading.pdf_text import text_page
from ingest_pipeline.reading.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_PDFIUM = RLock()  # it is not thread-safe, even between documents
_OCR_DPI = 300
_SHOWN_PIXELS = 1600
_LONG_FILE = 400  # pages; fewer do not repay starting the workers
_PAGES_A_CALL = 100


def read_pages(source: Source) -> Iterator[Page]:
    """Every page in order, a few at a time. A blank page has no words."""
    with _opened(source) as (document, count):
        numbers = range(1, count + 1)
        if count >= _LONG_FILE and pool.cores() > 1:
            texts = _shared_out(source, numbers)
        else:
            texts = (_text(document, number) for number in numbers)
        for is_scan, run in groupby(zip(numbers, texts, strict=True), key=lambda found: found[1] is None):
            if is_scan:
                from ingest_pipeline.reading.scans import read_scans

                yield from read_scans(_picture(document, number) for number, _ in run)
            else:
                yield from (cast(Page, page) for _, page in run)


def attachments(source: Source, suffix: str) -> list[bytes]:
    """The embedded files whose names end so."""
    with _opened(source) as (document, _), _PDFIUM:
        try:
            listed = map(document.get_attachment, range(document.count_attachments()))
            found = [bytes(each.get_data()) for each in listed if each.get_name().lower().endswith(suffix)]
        except pdfium.PdfiumError:
            raise damaged("a file inside the PDF is damaged") from None
    limits.require_holdable(sum(map(len, found)))
    return found


def drawn(source: Source, number: int) -> tuple[Page | None, tuple[int, "Image", float], int]:
    """One page to look at: its words unless it is a scan, its picture, and how many pages there are."""
    with _opened(source) as (document, count):
        if not 1 <= number <= count:
            raise Unreadable("no-page", f"there is no page {number}.")
        if (page := _text(document, number)) is None:
            return None, _picture(document, number), count
        with _drawing(document, number) as drawing:
            scale = _SHOWN_PIXELS / max(drawing.page.get_size())
            bitmap = drawing.page.render(
                scale, (90 * drawing.quarter_turns - drawing.page.get_rotation()) % 360
            )
            image = bitmap.to_pil().convert("RGB")
            bitmap.close()
        return page, (number, image, 72 * scale), count


def _shared_out(source: Source, numbers: range) -> Iterator[Page | None]:
    runs = (numbers[start : start + _PAGES_A_CALL] for start in range(0, len(numbers), _PAGES_A_CALL))
    calls = [pool.Call(partial(_texts, source, run), limits.READING_SECONDS) for run in runs]
    for found in pool.in_order(calls):
        if isinstance(found, Unreadable):
            raise found
        yield from (page and replace(page, words=list(map(Word, *columns))) for page, columns in found)


def _texts(source: Source, numbers: range) -> list[tuple[Page | None, list[Any]]]:
    """Each page with its words apart, as columns, which cross between processes several times faster."""
    with _opened(source) as (document, _):
        pages = (_text(document, number) for number in numbers)
        return [(page and replace(page, words=[]), _columns(page.words if page else [])) for page in pages]


def _columns(words: Sequence[Word]) -> list[Any]:
    return list(zip(*words, strict=True)) or [()] * len(Word._fields)


def _text(document: Any, number: int) -> Page | None:
    with _drawing(document, number) as drawing:
        return text_page(number, drawing)


def _picture(document: Any, number: int) -> tuple[int, "Image", float]:
    """A scan is drawn no finer than it was made, since enlarging it adds nothing."""
    with _drawing(document, number) as drawing:
        inches = max(drawing.page.get_size()) / 72
        dpi = min(drawing.scanned_dpi() or _OCR_DPI, _OCR_DPI, limits.MAX_DRAWN_SIDE_PIXELS / inches)
        bitmap = drawing.page.render(dpi / 72, grayscale=True)
        image = bitmap.to_pil().copy()
        bitmap.close()
        return number, image, dpi


@contextmanager
def _drawing(document: Any, number: int) -> Iterator[Drawing]:
    with _PDFIUM:
        try:
            page = document[number - 1]
            try:
                yield Drawing(page)
            finally:
                page.close()
        except pdfium.PdfiumError:
            raise damaged(f"page {number} of the PDF is damaged") from None


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Any, int]]:
    """The document, and how many pages it has."""
    if _is_cut_short(source):
        raise damaged("the PDF is cut short")
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(source.path, source.password)
        except pdfium.PdfiumError as error:
            raise _refusal(error.err_code, source) from None
        count = len(document)
    try:
        limits.require_within(count, limits.MAX_PAGES, "pages")
        yield document, count
    finally:
        with _PDFIUM:
            document.close()


def _is_cut_short(source: Source) -> bool:
    """PDFium would make what it could of such a file, and not say that anything was missing."""
    with source.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = content.rfind(b"%%EOF")
        return end < 0 or content.find(b" obj", end) >= 0


def _refusal(code: int, source: Source) -> Unreadable:
    if code == pdfium.raw.FPDF_ERR_PASSWORD:
        return locked(was_tried=bool(source.password))
    if code == pdfium.raw.FPDF_ERR_SECURITY:
        message = "the PDF is locked by a certificate. Print it to a new PDF, and send that."
        return Unreadable("protected-file", message)
    return damaged("the PDF is damaged, or has no pages")
