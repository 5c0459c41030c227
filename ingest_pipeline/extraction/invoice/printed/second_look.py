"""On a scan, what no sum can check is read twice, and a sum is mended only with what was really read."""

import re
from collections.abc import Callable, Sequence

from ingest_pipeline.extraction.dates import ORDERS, read_date
from ingest_pipeline.extraction.invoice.printed.cells import AMOUNT, Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.dating import date_in
from ingest_pipeline.model.extraction import Rereading
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.vat import uk_vat_number

_NAMES = {
    "number": "number",
    "date": "date",
    "tax_point": "tax point",
    "supplier_vat_number": "VAT number",
    "gross_minor": "total",
}


def look(sheet: Sheet, cells: Sequence[Cell]) -> dict[Cell, str]:
    """The second engine's reading of each cell that is on a scan."""
    readings: dict[Cell, str] = {}
    for page in sheet.pages:
        here = [cell for cell in dict.fromkeys(cells) if cell.page == page.number]
        if here and page.look_again:
            readings.update(zip(here, page.look_again([cell.word.box for cell in here]), strict=True))
    return readings


def mend_amounts(sheet: Sheet, cells: Sequence[Cell], is_sound: Callable[[], bool]) -> list[Rereading]:
    """Takes the second reading of one cell, or of all, if the invoice then adds up."""
    rivals = {
        cell: second.strip()
        for cell, second in look(sheet, cells).items()
        if AMOUNT.fullmatch(second.strip()) and second.strip() != cell.text
    }
    for group in (*([cell] for cell in rivals), list(rivals)):
        for cell in group:
            cell.text = rivals[cell]
        if group and is_sound():
            return [Rereading(cell.page, cell.word.box, cell.word.text, cell.text) for cell in group]
        for cell in group:
            cell.text = cell.word.text
    return []


def doubts(sheet: Sheet, read: dict[str, tuple[Cell, str]]) -> list[Query]:
    """A query for each field whose two readings differ."""
    read = {name: each for name, each in read.items() if name in _NAMES}
    if "supplier_vat_number" in read and uk_vat_number(read["supplier_vat_number"][1]):
        del read["supplier_vat_number"]  # its check digits vouch for it
    seconds = look(sheet, [cell for cell, _ in read.values()])
    return [
        _doubt(name, cell, seconds[cell])
        for name, (cell, first) in read.items()
        if cell in seconds and not _agree(name, first, seconds[cell])
    ]


def _agree(name: str, first: str, second: str) -> bool:
    if name in ("date", "tax_point") and (one := date_in(first)) and (other := date_in(second)):
        return all(read_date(one, order) == read_date(other, order) for order in ORDERS)
    if name == "supplier_vat_number":
        return re.sub(r"\D", "", first) in re.sub(r"\D", "", second)
    noise = r"[\W_]" if name in ("number", "date", "tax_point") else r"\D"
    one, other = (re.sub(noise, "", text).upper() for text in (first, second))
    return re.search(rf"(?<!\d){re.escape(one)}(?!\d)", other) is not None


def _doubt(name: str, cell: Cell, second: str) -> Query:
    message = (
        f"the {_NAMES[name]} on the scan was read as {cell.text!r} and as {second!r}. "
        "Check it against the page and set it, or send a clearer scan."
    )
    return Query("unsure-reading", message, Status.REVIEW, place=cell.place, fields=(name,))
