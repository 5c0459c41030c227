"""Second readings of spots on scanned pages, and the documents that result from taking them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, compress, groupby
from typing import NamedTuple

from ingest_pipeline.model.extraction import Extraction, Rereading
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Box, Place
from ingest_pipeline.model.statement import Row, Statement
from ingest_pipeline.reading.layout import lines_of
from ingest_pipeline.reading.pool import cores


class Spot(NamedTuple):
    """Some words on one line, as first read. It may hold none."""

    page: int
    box: Box
    words: tuple[Word, ...] = ()

    @classmethod
    def of(cls, page: int, words: Sequence[Word]) -> "Spot":
        _, lefts, tops, rights, bottoms = zip(*words, strict=True)
        return cls(page, (min(lefts), min(tops), max(rights), max(bottoms)), tuple(words))

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def place(self) -> Place:
        return Place(page=self.page, box=self.box)

    def is_in(self, row: Row) -> bool:
        return row.place.holds(self.page, self.box)

    def reworded(self, text: str) -> Iterator[Word]:
        left, top, right, bottom = self.box
        each = (right - left) / len(text)
        for found in re.finditer(r"\S+", text):
            yield Word(found[0], left + each * found.start(), top, left + each * found.end(), bottom)


class Scans:
    """A file's pages, the second readings taken so far, and what is found with those."""

    def __init__(self, pages: Sequence[Page], read: Callable[[list[Page]], list[Extraction]]) -> None:
        self.lines = {p.number: [line.words for line in lines_of(p.words)] for p in pages if p.is_scan}
        self._pages = {page.number: page for page in pages}
        for number, lines in self.lines.items():  # so that a spot's words are the page's own
            self._pages[number] = replace(self._pages[number], words=list(chain(*lines)))
        self._read = read
        self._seen: dict[Spot, str] = {}
        self.taken: dict[Spot, str] = {}
        self.found = read(list(pages))

    @property
    def statements(self) -> list[Statement]:
        return [each for each in self.found if isinstance(each, Statement)]

    def look(self, spots: Iterable[Spot]) -> dict[Spot, str]:
        """Each spot is read once, however often it is asked for, and pages are read side by side."""
        spots = list(spots)
        unseen: dict[int, list[Spot]] = {}
        for spot in dict.fromkeys(spots):
            if spot not in self._seen:
                unseen.setdefault(spot.page, []).append(spot)
        with ThreadPoolExecutor(cores()) as pool:
            for readings in pool.map(self._look_at_page, unseen.values()):
                self._seen |= readings
        return {spot: self._seen[spot] for spot in spots}

    def _look_at_page(self, spots: list[Spot]) -> dict[Spot, str]:
        look_again = self._pages[spots[0].page].look_again
        assert look_again is not None
        return dict(zip(spots, look_again([spot.box for spot in spots]), strict=True))

    def inked(self, spots: Iterable[Spot]) -> Iterator[Spot]:
        for page, group in groupby(spots, lambda spot: spot.page):
            if are_inked := self._pages[page].are_inked:
                here = list(group)
                yield from compress(here, are_inked([spot.box for spot in here]))

    def trial(self, changes: Mapping[Spot, str]) -> list[Extraction]:
        pages, gone = dict(self._pages), set[tuple[int, Word]]()
        for spot, text in {**self.taken, **changes}.items():
            if gone.isdisjoint(replaced := {(spot.page, word) for word in spot.words}):
                kept = [word for word in pages[spot.page].words if word not in spot.words]
                pages[spot.page] = replace(pages[spot.page], words=[*kept, *spot.reworded(text)])
                gone |= replaced
        return self._read(list(pages.values()))

    def take(self, changes: Mapping[Spot, str], found: list[Extraction] | None = None) -> None:
        if changes:
            self.found = self.trial(changes) if found is None else found
            self.taken |= changes

    def pages_of(self, statement: Statement) -> list[int]:
        """The scanned pages that hold its rows, and those beside them that hold nobody's."""
        own = {row.page for row in statement.rows if row.page}
        others = {row.page for each in self.statements for row in each.rows if row.page} - own
        start = max((page for page in others if page < min(own, default=0)), default=0)
        end = min((page for page in others if page > max(own, default=0)), default=max(self._pages) + 1)
        return [page for page in self.lines if start < page < end]

    def lines_outside_rows(self, statement: Statement) -> Iterator[Spot]:
        """Where a statement gives its period, balances and totals: not on the pages in its middle."""
        rows = list(statement.rows)
        middle = sorted({row.page for row in rows if row.page})[1:-1]
        for page in self.pages_of(statement):
            if page not in middle:
                here = [row for row in rows if row.page == page]
                lines = (Spot.of(page, line) for line in self.lines[page])
                yield from (line for line in lines if not any(map(line.is_in, here)))

    def rereadings(self, statement: Statement) -> tuple[Rereading, ...]:
        pages = self.pages_of(statement)
        taken = sorted(self.taken.items(), key=lambda item: (item[0].page, item[0].middle))
        return tuple(
            Rereading(spot.page, _rounded(spot.box), spot.text, text)
            for spot, text in taken
            if spot.page in pages
        )


def _rounded(box: Box) -> Box:
    return round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1)


def is_beside(before: Word, after: Word) -> bool:
    """Whether no more than a space parts them."""
    return after.left - before.right < 0.85 * (after.bottom - after.top)


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)
