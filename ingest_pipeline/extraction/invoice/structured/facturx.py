"""A PDF that carries its invoice as XML too. The XML gives the figures, and the page must show them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from ingest_pipeline.extraction.dates import find_dates, read_date
from ingest_pipeline.extraction.invoice.printed import read_invoices
from ingest_pipeline.extraction.invoice.structured.documents import documents_in
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.invoice import TOTALS, Invoice
from ingest_pipeline.model.money import exponent, format_minor, number_parser
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.layout import joined, lines_of
from ingest_pipeline.reading.pdf import attachments, read_pages
from ingest_pipeline.reading.source import Source

_TEXTS = ("number", "supplier", "customer", "supplier_vat_number", "customer_vat_number")
_DATES = ("date", "tax_point", "due_date")
_ADVICE = "Ask the supplier which is right, then accept the XML's figures or set the page's."
_MOST_WORDS = 6  # of a name, a spaced number or a date
_FIGURE = re.compile(r"\d(?:[\d.,'’ ]*\d)?")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def embedded(source: Source) -> Extraction | None:
    """The PDF's one invoice. With none, a broken one or several, its pages are read instead."""
    try:
        found = [document for data in attachments(source, ".xml") for document in documents_in(data)]
    except Unreadable:
        return None
    distinct = {(getattr(each, "number", None), each.total_minor) for each in found}
    return found[0] if len(distinct) == 1 else None


def read(source: Source, hints: Hints) -> list[Extraction]:
    document = embedded(source)
    assert document
    if not isinstance(document, Invoice):
        return [replace(document, route="facturx")]
    pages = list(read_pages(source))
    printed = [each for each in read_invoices(pages, hints) if isinstance(each, Invoice)]
    own = [each for each in printed if _bare(each.number or "") in ("", _bare(document.number or ""))]
    # Other invoices may have been bound into the same file.
    route = "pdf-ocr" if any(page.is_scan for page in pages) else "pdf-text"
    others = [replace(each, route=route) for each in printed if own and each not in own]
    return [replace(_held_against(document, pages, own or printed), route="facturx"), *others]


class _Shown:
    """Where the pages show each text, figure and date."""

    def __init__(self, pages: list[Page], currency: str | None) -> None:
        self.texts: dict[str, Place] = {}
        self.figures: dict[int | None, Place] = {}
        self.dates: dict[object, Place] = {}
        parsers = [number_parser(".", exponent(currency)), number_parser(",", exponent(currency))]
        for page in pages:
            for run in _runs(page):
                self._note(run.text, Place(page=page.number, box=run.box), parsers)

    def _note(self, text: str, place: Place, parsers: list[Callable[[str], int | None]]) -> None:
        for spelling in (text, text.rpartition(":")[2], re.sub(r"^\D*[#°º.]", "", text)):
            self.texts.setdefault(_bare(spelling), place)
        figure = _FIGURE.search(text)
        if figure and text.count(" ") == figure[0].count(" "):
            # The last showing wins, since totals come after the lines.
            self.figures |= {parse(figure[0]): place for parse in parsers}
        for date in find_dates(text) if figure else ():
            if text.count(" ") == date.count(" "):
                self.dates.setdefault(read_date(date, "day-first"), place)
                self.dates.setdefault(read_date(date, "month-first"), place)

    def place(self, invoice: Invoice, name: str) -> Place | None:
        if (value := getattr(invoice, name)) is None:
            return None
        if name in _TEXTS:
            return self.texts.get(_bare(value))
        return self.dates.get(value) if name in _DATES else self.figures.get(abs(value))


def _runs(page: Page) -> Iterator[Word]:
    """Each word, and each few words together."""
    for line in lines_of(page.words):
        words = line.words
        for start in range(len(words)):
            yield from (
                joined(words[start:end]) for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1)
            )


def _bare(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def _held_against(invoice: Invoice, pages: list[Page], printed: list[Invoice]) -> Invoice:
    shown, first_page = _Shown(pages, invoice.currency), Place(page=1)
    places = {name: place for name in (*_TEXTS, *_DATES, *TOTALS) if (place := shown.place(invoice, name))}
    queries = [replace(query, place=first_page) for query in invoice.queries]
    if unseen := dict(_unseen(invoice, places, shown)):
        message = (
            f"the XML inside the PDF gives {', '.join(unseen.values())}, which the page does not show. "
            + _ADVICE
        )
        fields = (*unseen, *(TOTALS if unseen.keys() & TOTALS else ()))
        queries.append(
            Query("page-differs", message, Status.REVIEW, None, first_page, tuple(dict.fromkeys(fields)))
        )
    elif other := next((each for each in printed if _proves_another_total(each, invoice)), None):
        ours, theirs = (format_minor(each.total_minor, invoice.currency) for each in (invoice, other))
        message = (
            f"the XML inside the PDF gives a total of {ours}, but the page adds up to {theirs}. {_ADVICE}"
        )
        place = other.places.get("gross_minor", first_page)
        queries.append(Query("page-differs", message, Status.REVIEW, None, place, TOTALS))
    rates = tuple(
        replace(line, place=shown.figures.get(abs(line.net_minor or 0), first_page)) for line in invoice.rates
    )
    return replace(invoice, places=places, rates=rates, queries=tuple(queries))


def _proves_another_total(printed: Invoice, invoice: Invoice) -> bool:
    """The XML's total may be on the page only as a line or a subtotal. A credit may be unsigned."""
    adds_up = printed.vat_minor and printed.net_minor == printed.total_minor - printed.vat_minor
    return bool(adds_up) and not printed.queries and abs(printed.total_minor) != abs(invoice.total_minor)


def _unseen(invoice: Invoice, places: dict[str, Place], shown: _Shown) -> Iterator[tuple[str, str]]:
    if invoice.number and "number" not in places:
        yield "number", f"the number {invoice.number}"
    if invoice.date and "date" not in places and any(shown.dates):
        yield "date", f"the date {spell(invoice.date)}"
    by_rate = [abs(line.vat_minor) for line in invoice.rates if line.vat_minor]
    shows_each_rate = by_rate and all(minor in shown.figures for minor in by_rate)
    if invoice.vat_minor and "vat_minor" not in places and not shows_each_rate:
        yield "vat_minor", f"VAT of {format_minor(invoice.vat_minor, invoice.currency)}"
    if invoice.gross_minor and "gross_minor" not in places:
        yield "gross_minor", f"a total of {format_minor(invoice.gross_minor, invoice.currency)}"
