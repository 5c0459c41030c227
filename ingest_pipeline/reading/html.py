"""A web page's tables, which some banks serve under the name of a workbook."""

from collections.abc import Iterator

from lxml import etree

from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source
from ingest_pipeline.reading.xml import Element


def read(source: Source) -> list[Grid]:
    text = source.text()
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(), parser)
    # The parser mends whatever it is given, so a file cut short would pass for a whole one.
    cut_short = text.lower().rfind("</table") < text.lower().rfind("<tr")
    if cut_short or any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise damaged("the table in this web page is cut short or nested too deeply")
    etree.strip_elements(root, "head", "script", "style", with_tail=False)
    for gap in root.iter("br", "p", "div"):
        gap.tail = f" {gap.tail or ''}"
    rows = list(_rows(root))
    return [Grid("html", lambda: enumerate(map(list, rows), 1))]


def _rows(element: Element) -> Iterator[list[str]]:
    """Table rows, and the text around them as lines of one cell."""
    if element.tag == "table" and element.find(".//table") is None:
        yield from ([_text(caption)] for caption in element.iter("caption"))
        yield from _table(element)
    elif element.find(".//table") is None and element.find(".//p") is None:
        yield from ([text] for text in [_text(element)] if text)
    else:
        yield from _loose(element.text)
        for child in element:
            yield from _rows(child)
            yield from _loose(child.tail)


def _table(table: Element) -> Iterator[list[str]]:
    """A merged cell's text stands once, and the cells after it keep their columns."""
    covered_until: dict[int, int] = {}  # by column, the first row that a cell above no longer covers
    for number, row in enumerate(table.iter("tr")):
        cells: list[str] = []
        for cell in row.iter("td", "th"):
            while covered_until.get(len(cells), 0) > number:
                cells.append("")
            columns = range(len(cells), len(cells) + _span(cell, "colspan"))
            limits.require_within(columns.stop, limits.MAX_COLUMNS, "columns in a table")
            covered_until |= dict.fromkeys(columns, number + _span(cell, "rowspan"))
            cells += [_text(cell), *[""] * (len(columns) - 1)]
        yield cells


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "").strip()[:9]
    return max(int(value), 1) if value.isdecimal() else 1


def _loose(text: str | None) -> list[list[str]]:
    return [[text.strip()]] if text and text.strip() else []


def _text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())
