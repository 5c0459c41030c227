"""The text that a model is shown, and where on the pages each thing that it returns is printed."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import amount_parser, currency_in, decimal_mark
from ingest_pipeline.extraction.dates import ORDERS, fold, is_date, read_date
from ingest_pipeline.extraction.last_resort.errors import NoHelp
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Place
from ingest_pipeline.reading.layout import joined, lines_of

_MONEY = re.compile(r"[.,]\d\d|[£€$]")  # a bare whole number may be a day or a quantity
_SIDES = ("CR", "DR", "OD")
_WORDS_IN_A_DATE, _WORDS_IN_A_NAME = 4, 12


class Line(NamedTuple):
    page: int
    words: Sequence[Word]
    text: str

    def place(self, word: Word | None = None) -> Place:
        return Place(page=self.page, box=(word or joined(self.words)).box)

    def runs(self, longest: int) -> Iterator[Word]:
        """Every run of neighbouring words, shortest first."""
        for length in range(1, longest + 1):
            for start in range(len(self.words) - length + 1):
                yield joined(self.words[start : start + length])

    def dates(self) -> list[Word]:
        return [run for run in self.runs(_WORDS_IN_A_DATE) if is_date(run.text.strip(",:;()"))]


class Figure(NamedTuple):
    minor: int  # signed as printed
    word: Word
    line: int  # its position in `Printed.lines`


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def missing(field: str) -> NoHelp:
    return NoHelp(f"the {field.replace('_', ' ')} that it gave is not on the page")


class Printed:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.lines = [
            Line(page.number, line.words, line.text) for page in pages for line in lines_of(page.words)
        ]
        self.text = "\n".join(line.text for line in self.lines)

    @cached_property
    def dates(self) -> list[list[Word]]:
        """For each line."""
        return [line.dates() for line in self.lines]

    def is_day(self, word: Word, day: date, *, needs_year: bool = True) -> bool:
        may_borrow = not needs_year and str(day.year) in self.text
        year = Span(date(day.year, 1, 1), date(day.year, 12, 31)) if may_borrow else None
        return any(read_date(word.text.strip(",:;()"), order, year) == day for order in ORDERS)

    def find_date(self, field: str, day: date, *, needs_year: bool = True) -> Place:
        for line, dates in zip(self.lines, self.dates, strict=True):
            for word in dates:
                if self.is_day(word, day, needs_year=needs_year):
                    return line.place(word)
        raise missing(field)

    def find_text(self, text: str) -> Place | None:
        """Whole words, so that part of a number is not taken for it. A label may be joined on by a colon."""
        wanted = _bare(text)
        for line in (line for line in self.lines if wanted and wanted in _bare(line.text)):
            for run in line.runs(_WORDS_IN_A_NAME):
                if wanted in (_bare(run.text), _bare(run.text.rpartition(":")[2])):
                    return line.place(run)
        return None

    def currency(self, given: str | None) -> str | None:
        """A currency that was left out would be taken for the books' own."""
        code = given.upper() if given else None
        named = {currency_in(word.text) for line in self.lines for word in line.words} - {None}
        has_dollars = "$" in self.text
        if code in named or (has_dollars and code in ("USD", "CAD", "AUD", "NZD", "SGD", "HKD")):
            return code
        if named or has_dollars or code not in (None, "GBP"):
            raise missing("currency")
        return None


class Figures:
    """The amounts on the pages. Each can be claimed once, so that none proves itself."""

    def __init__(self, printed: Printed, currency: str | None) -> None:
        self._printed, self._places = printed, exponent(currency)
        texts = (word.text for line in printed.lines for word in line.words)
        self._parse = amount_parser(decimal_mark(texts) or ".", self._places)
        self.unclaimed = [each for at, line in enumerate(printed.lines) for each in self._on(line, at)]

    def _on(self, line: Line, at: int) -> Iterator[Figure]:
        for word, after in zip(line.words, [*line.words[1:], None], strict=True):
            whole = joined([word, after]) if after and after.text.upper() in _SIDES else word
            if (_MONEY.search(word.text) or not self._places) and (
                minor := self._parse(whole.text)
            ) is not None:
                yield Figure(minor, whole, at)

    def minor(self, field: str, amount: Decimal) -> int:
        scaled = amount.scaleb(self._places)
        if scaled != int(scaled):
            raise missing(field)
        return int(scaled)

    def claim(self, field: str, *printed_as: int, line: int | None = None, last: bool = False) -> Figure:
        fitting = [each for each in self.unclaimed if each.minor in printed_as and line in (None, each.line)]
        if not fitting:
            raise missing(field)
        self.unclaimed.remove(found := fitting[-1 if last else 0])
        return found

    def place(self, figure: Figure) -> Place:
        return self._printed.lines[figure.line].place(figure.word)
