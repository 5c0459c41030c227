"""A document beside a query or an entry, with the figure in question outlined."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.query import NOWHERE, Box
from ingest_pipeline.model.results import OpenQuery
from ingest_pipeline.model.statement import Row
from ingest_pipeline.model.viewing import Picture, Spot

_PART = re.compile(r"\b([0-9a-f]{64}):(\d{1,6})\b")  # how a query's subject names a document
# The stated figures that each of these queries may be about.
_STATED = {
    "total-in": ("total_in",),
    "total-out": ("total_out",),
    "closing-balance": ("closing",),
    "does-not-add-up": ("closing", "gross"),
}


@dataclass(frozen=True)
class Shown:
    spot: Spot
    page: int
    picture: Picture | None = None
    cells: tuple[Box, ...] = ()  # where the figure itself is printed
    problem: str = ""


@lru_cache(maxsize=32)  # a page is wanted twice, for its size and then for its picture
def picture(folder: Path, sha256: str, page: int) -> Picture:
    with Books(folder) as books:
        return books.picture(sha256, page)


def figure_in_doubt(query: OpenQuery, spot: Spot) -> str:
    """The name of the likeliest culprit, if there is one."""
    if not spot.row:
        names = (*_STATED.get(query.code, ()), *query.fields)
        return next((name for name in names if name in spot.fields), "")
    if "date" in query.code:
        return "date"
    is_about_balance = "balance" in query.code and spot.row.line == query.place.line
    return "balance" if is_about_balance and not _is_amount_at_fault(spot.rows, spot.row) else "amount"


def _is_amount_at_fault(rows: list[Row], row: Row) -> bool:
    """It is the only amount since the last balance, and the next row vouches for its own balance."""
    at = rows.index(row)
    if not 0 < at < len(rows) - 1 or rows[at - 1].balance_minor is None:
        return False
    return rows[at + 1].balance_minor == (row.balance_minor or 0) + (rows[at + 1].amount_minor or 0)


def show(books: Books, spot: Spot, page: int | None, figure: str = "amount") -> Shown:
    """`figure` names what to outline: a row's amount or balance, or one of the document's fields."""
    number = page or spot.place.page or 1
    if not spot.is_paged:
        return Shown(spot, number)
    try:
        shown = _on_page(books, spot, number, figure)
        is_astray = figure in spot.fields and not (page or spot.place.page or shown.cells)
        if is_astray and shown.picture:  # a total that is not on the first page is usually on the last
            last = _on_page(books, spot, shown.picture.pages, figure)
            return last if last.cells else shown
    except BadInput as refusal:
        return Shown(spot, number, problem=str(refusal))
    return shown


def twin_of(books: Books, query: OpenQuery) -> Shown | None:
    """The other document, where a query is about a pair that have pages."""
    others = [found for found in _PART.findall(query.subject) if found != (query.sha256, str(query.part))]
    if not (query.sha256 and others and books.documents(sha256=others[0][0])):
        return None
    spot = books.spot(others[0][0], int(others[0][1]), NOWHERE)
    return show(books, spot, None, "gross") if spot.is_paged else None


def _on_page(books: Books, spot: Spot, number: int, figure: str) -> Shown:
    found = picture(books.folder, spot.document.sha256, number)
    if spot.row:
        wanted = str({"balance": spot.row.balance_minor, "amount": spot.row.amount_minor}.get(figure))
    else:
        wanted = spot.fields.get(figure, "")
    boxes = sorted(
        word.box
        for word in found.words
        if (not spot.place.box or spot.place.holds(number, word.box))
        and _digits(word.text) == _digits(wanted) != ""
    )
    if spot.row:  # an amount can equal the balance beside it
        boxes = boxes[-1:] if figure == "balance" else boxes[:1]
    return Shown(spot, number, found, tuple(boxes))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).lstrip("0")
