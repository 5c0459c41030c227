"""Every format: how its content gives it away, and what reads it. The first that matches wins."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

Test = Callable[[Source], bool]
Reader = Callable[[Source, Hints], list[Extraction]]


class Format(NamedTuple):
    route: str
    recognises: Test
    read: Reader


# Modules are named, not imported, so that a file loads only the libraries that it needs.
@dataclass(frozen=True)
class Grids:
    """A module of `reading` whose `read(source)` gives grids."""

    module: str

    def of(self, source: Source) -> Iterable[Grid]:
        return import_module(f"ingest_pipeline.reading.{self.module}").read(source)

    def __call__(self, source: Source, hints: Hints) -> list[Extraction]:
        from ingest_pipeline.extraction.grids import documents_in

        return [found for grid in self.of(source) for found in documents_in(grid, hints)]


def _statements(module: str) -> Reader:
    """A module of `extraction.statement` whose `read(source, hints)` gives statements."""
    name = f"ingest_pipeline.extraction.statement.{module}"
    return lambda source, hints: list(import_module(name).read(source, hints))


def _pages(function: str) -> Reader:
    """A function of `extraction.pages`."""
    name = "ingest_pipeline.extraction.pages"
    return lambda source, hints: getattr(import_module(name), function)(source, hints)


def _invoices(module: str) -> Reader:
    """A module of `extraction.invoice.structured`."""
    name = f"ingest_pipeline.extraction.invoice.structured.{module}"
    return lambda source, hints: import_module(name).read(source, hints)


def _carries_an_invoice(source: Source) -> bool:
    if not source.is_pdf:
        return False
    from ingest_pipeline.extraction.invoice.structured.facturx import embedded

    return embedded(source) is not None


def _starts(*signatures: bytes) -> Test:
    return lambda source: source.magic.startswith(signatures)


def _holds(*members: str) -> Test:
    return lambda source: any(member in source.members for member in members)


def _shows(*patterns: str) -> Test:
    flags = re.IGNORECASE | re.MULTILINE
    return lambda source: all(re.search(pattern, source.head, flags) for pattern in patterns)


_MARKUP = r"\A\s*<"
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")

FORMATS = (
    Format("facturx", _carries_an_invoice, _invoices("facturx")),
    Format("pdf-text", lambda source: source.is_pdf, _pages("read_pdf")),
    Format("image", _starts(*_IMAGES), _pages("read_image")),
    Format("xlsx", _holds("xl/workbook.xml", "xl/workbook.bin"), Grids("workbook")),
    Format("ods", _holds("content.xml"), Grids("workbook")),
    Format("docx", _holds("word/document.xml"), Grids("word")),
    Format("xls", _starts(b"\xd0\xcf\x11\xe0"), Grids("workbook")),
    Format("ofx", _shows(r"\A\s*OFXHEADER|<\?OFX\b|(?:^[ \t]*|>)<OFX[\s>]"), _statements("ofx")),
    Format("camt053", _shows(_MARKUP, r"<(?:\w+:)?BkToCstmr|xsd:camt\.05"), _statements("camt")),
    Format("ubl", _shows(_MARKUP, r"ubl:schema:xsd:(?:Invoice|CreditNote)-"), _invoices("documents")),
    Format("cii", _shows(_MARKUP, r"<(?:\w+:)?CrossIndustry(?:Invoice|Document)\b"), _invoices("documents")),
    Format("mt940", _shows(r"^[ \t]*:25P?:", r"^[ \t]*:(?:28C?|60[FM]?|61):"), _statements("mt940")),
    Format("html", _shows(_MARKUP, r"<(?:html|table)\b"), Grids("html")),
    Format("qif", _shows(r"^ *!(?:Type *:|Account *$|Option:)|^D ?\d.*\n(?:.+\n){1,20}\^ *$"), Grids("qif")),
    Format("text", _shows(r"^[ \t]*Date:.*\n\s*Description:", r"^[ \t]*Amount:"), Grids("labelled")),
    Format("csv", lambda source: bool(source.head.strip()), Grids("delimited")),
)
TABLE_ROUTES = frozenset(each.route for each in FORMATS if isinstance(each.read, Grids))
