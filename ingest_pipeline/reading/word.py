"""A Word document as one grid: table rows, and the paragraphs around them as lines of one cell."""

from collections.abc import Iterator

from ingest_pipeline.reading import limits, xml
from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

_BODY = "word/document.xml"


def read(source: Source) -> list[Grid]:
    limits.require_holdable(source.members[_BODY])
    rows = list(_rows(xml.parse(b"".join(source.unpacked(_BODY)))))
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
    stated = "0" if setting is None else "".join(map(str, setting.values())).strip()
    if not stated.isdecimal():
        raise damaged("a table in this Word document is damaged")
    count = int(stated[:18])
    limits.require_within(count, limits.MAX_COLUMNS, "columns in a table")
    return count


def _text(paragraph: xml.Element) -> str:
    signs = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
    parts = paragraph.iter("{*}t", *(f"{{*}}{name}" for name in signs))
    return "".join(part.text or signs.get(_name(part), "") for part in parts).strip()
