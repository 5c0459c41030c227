"""Every format: how its content gives it away, and what reads it. The first that matches wins."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

Test = Callable[[Source], bool]


@dataclass(frozen=True)
class Format:
    route: str
    recognises: Test
    module: str  # named, not imported, so that a file loads only the libraries that it needs

    def read(self, source: Source) -> Iterable[Grid | Extraction]:
        found: Iterable[Grid | Extraction] = import_module(f"ingest_pipeline.{self.module}").read(source)
        return found


def _holds(*members: str) -> Test:
    return lambda source: any(member in source.members for member in members)


def _shows(*patterns: str) -> Test:
    flags = re.IGNORECASE | re.MULTILINE
    return lambda source: all(re.search(pattern, source.head, flags) for pattern in patterns)


_MARKUP = r"\A\s*<"

FORMATS = (
    Format("xlsx", _holds("xl/workbook.xml", "xl/workbook.bin"), "reading.workbook"),
    Format("ods", _holds("content.xml"), "reading.workbook"),
    Format("docx", _holds("word/document.xml"), "reading.word"),
    Format("xls", lambda source: source.magic.startswith(b"\xd0\xcf\x11\xe0"), "reading.workbook"),
    Format("html", _shows(_MARKUP, r"<(?:html|table)\b"), "reading.html"),
    Format("qif", _shows(r"^ *!(?:Type *:|Account *$|Option:)|^D ?\d.*\n(?:.+\n){1,20}\^ *$"), "reading.qif"),
    Format("text", _shows(r"^[ \t]*Date:.*\n\s*Description:", r"^[ \t]*Amount:"), "reading.labelled"),
    Format("csv", lambda source: bool(source.head), "reading.delimited"),
)
