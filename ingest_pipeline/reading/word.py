"""A Word document as one grid: table rows, and the paragraphs around them as lines of one cell."""

import zipfile
from collections.abc import Iterator

from ingest_pipeline.reading import limits, xml
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

_BODY = "word/document.xml"


def read(source: Source) -> list[Grid]:
    with zipfile.ZipFile(source.path) as container:
        size = container.getinfo(_BODY).file_size
        limits.require_holdable(size)
        with container.open(_BODY) as file:
            rows = list(_rows(xml.parse(file.read(size))))
    return [Grid("docx", lambda: enumerate(map(list, rows), 1))]


def _name(element: xml.Element) -> str:
    return element.tag.rpartition("}")[2]


def _rows(parent: xml.Element) -> Iterator[list[str]]:
    for child in parent:
        if _name(child) == "p":
            yield [_text(child)]
        elif _name(child) == "tr" and child.find(".//{*}tbl") is None:
            if child.find("{*}trPr/{*}del") is None:
                yield _cells(child)
        else:  # includes a table that only frames other tables
            yield from _rows(child)


def _cells(row: xml.Element) -> list[str]:
    """A merged cell's text stands once, in its first column, so that no amount is counted twice."""
    cells = [""] * _count(row.find("{*}trPr/{*}gridBefore"))
    for cell in row.iter("{*}tc"):
        cells.append(" ".join(filter(None, map(_text, cell.iter("{*}p")))))
        cells += [""] * (_count(cell.find("{*}tcPr/{*}gridSpan")) - 1)
        limits.require_within(len(cells), limits.MAX_COLUMNS, "columns in a table")
    return cells


def _count(setting: xml.Element | None) -> int:
    count = 0 if setting is None else int(setting.values()[0])
    limits.require_within(count, limits.MAX_COLUMNS, "columns in a table")
    return count


def _text(paragraph: xml.Element) -> str:
    signs = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
    parts = paragraph.iter("{*}t", *(f"{{*}}{name}" for name in signs))
    return "".join(part.text or signs.get(_name(part), "") for part in parts).strip()
