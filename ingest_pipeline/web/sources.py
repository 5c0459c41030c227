"""A document beside a query or an entry, with the figure in question outlined."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.query import Box, Place
from ingest_pipeline.model.viewing import Picture, Spot


@dataclass(frozen=True)
class Shown:
    spot: Spot
    page: int
    picture: Picture | None = None
    cell: Box | None = None  # the one figure, inside the place's box
    problem: str = ""


@lru_cache(maxsize=32)  # a page is wanted twice, for its size and then for its picture
def picture(folder: Path, sha256: str, page: int) -> Picture:
    with Books(folder) as books:
        return books.picture(sha256, page)


def show(
    books: Books, sha256: str, part: int, place: Place, page: int | None, *, of_balance: bool = False
) -> Shown:
    spot, number = books.spot(sha256, part, place), page or place.page or 1
    if not spot.is_paged:
        return Shown(spot, number)
    try:
        found = picture(books.folder, sha256, number)
    except BadInput as refusal:
        return Shown(spot, number, problem=str(refusal))
    row = next((row for row in spot.rows if row.line == place.line), None)
    figure = row and (row.balance_minor if of_balance else row.amount_minor)
    return Shown(
        spot, number, found, _cell(found, place, figure, last=of_balance) if figure is not None else None
    )


def _cell(found: Picture, place: Place, figure: int, *, last: bool) -> Box | None:
    digits = str(abs(figure)).lstrip("0")
    boxes = sorted(
        word.box
        for word in found.words
        if place.holds(place.page or 0, word.box) and re.sub(r"\D", "", word.text).lstrip("0") == digits
    )
    return boxes[-1 if last else 0] if boxes else None
