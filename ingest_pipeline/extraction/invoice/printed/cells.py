"""A page as cells, each a label or a value, and what stands beside and beneath each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from ingest_pipeline.extraction.amounts import UNIT
from ingest_pipeline.extraction.dates import find_dates
from ingest_pipeline.extraction.invoice.printed.vocabulary import label_at_start
from ingest_pipeline.extraction.invoice.words import lowered
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Place
from ingest_pipeline.reading.layout import TextLine, lines_of, overlap

TITLES = ("invoice", "credit", "receipt")
_PHRASE = re.compile(r"[^\t]+")
_AFTER_LABEL = re.compile(r"[\s.:°º)#–-]*")
_SIGN = "[-−–]"
_NUMBER = r"\d{1,3}(?: \d{3})+,\d\d|(?<![\w%] )\d{1,3}(?: \d{3})+\.\d\d|\d[\d.,'’]*(?<=\d)(?:[.,]-)?"
AMOUNT = re.compile(
    rf"(?<![^ :=])(?:{_SIGN} ?)?\(?(?:(?:{UNIT}) ?){{0,2}}{_SIGN}?\(?(?:{_NUMBER})\)?"
    rf"(?: ?(?:{UNIT})(?! ?-?\d))?\)?-?(?: ?CR)?(?![^ ])(?! %)"
)
_MONEY = re.compile(rf"[.,]\d\d(?![.,]?\d)|{UNIT}")
_DIGIT = re.compile(r"\d").search
_NEXT_LABEL = re.compile(r"(?<= )[A-Z][\w .#/]{1,28}:")


@dataclass(eq=False, slots=True)
class Cell:
    word: Word
    text: str
    page: int
    row: int
    label: str | None = None  # a key of [labels] or [evidence]
    is_amount: bool = False
    is_attached: bool = False  # in one phrase with the cell before it

    @property
    def place(self) -> Place:
        return Place(page=self.page, box=self.word.box)

    @property
    def height(self) -> float:
        return self.word.bottom - self.word.top

    @property
    def is_money(self) -> bool:
        """An amount that shows its pence or its currency, which a quantity does not."""
        return self.is_amount and _MONEY.search(self.text) is not None


@dataclass
class Sheet:
    """The pages of one document."""

    pages: list[Page] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)

    def add(self, other: "Sheet") -> None:
        for cell in other.cells:
            cell.row += len(self.rows)
        self.pages += other.pages
        self.rows += other.rows

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row)

    @cached_property
    def lines(self) -> list[str]:
        return [" ".join([cell.text for cell in row]) for row in self.rows]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def lower(self) -> str:
        return "\n".join(map(lowered, self.lines))

    def labelled(self, *kinds: str) -> list[Cell]:
        return [cell for row in self.rows for cell in row if cell.label in kinds]

    def after(self, cell: Cell) -> list[Cell]:
        row = self.rows[cell.row]
        return row[row.index(cell) + 1 :]

    def run_on(self, cell: Cell) -> str:
        """The text with any digits close after it, since a wide space can part a date or a number."""
        text = cell.text
        for before, after in pairwise([cell, *self.after(cell)]):
            if (
                not after.text.replace(" ", "").isdigit()
                or after.word.left - before.word.right > 2 * cell.height
            ):
                break
            text += f" {after.text}"
        return text

    def below(self, cell: Cell, reach: float = 2.2) -> Cell | None:
        """The nearest cell under this one, within `reach` heights of its text."""
        for index in range(cell.row + 1, len(self.rows)):
            row = self.rows[index]
            if row[0].page != cell.page or row[0].word.top - cell.word.bottom > reach * cell.height:
                break
            if under := [each for each in row if overlap(each.word, cell.word) > 0]:
                return max(under, key=lambda each: overlap(each.word, cell.word))
        return None

    def values(self, label: Cell) -> list[Cell]:
        """Where the label's value may be, the likelier first."""
        beside, under = next(iter(self.after(label)), None), self.below(label)
        if beside and beside.is_attached and not beside.label:
            return [beside]
        if not beside and (not under or not _DIGIT(under.text)) and label.label in ("date", "number"):
            beside = self._beside_line_above(label)
        return [cell for cell in (beside, under) if cell and not cell.label]

    def _beside_line_above(self, label: Cell) -> Cell | None:
        """A label that wraps, or is given in two languages, has its value beside its first line."""
        for row in self.rows[max(label.row - 1, 0) : label.row]:
            for first, value in pairwise(row):
                if not first.label and self.below(first, 0.6) is label:
                    return value
        return None


def sheet_of(page: Page) -> Sheet:
    rows: list[list[Cell]] = []
    for line in lines_of(page.words):
        if row := list(_cells(line, page.number, len(rows))):
            rows.append(row)
    return Sheet([page], rows)


def _cells(line: TextLine, page: int, row: int) -> Iterator[Cell]:
    for phrase in _PHRASE.finditer(line.text):
        start = phrase.start()
        for index, (begin, end, label) in enumerate(_parts(phrase[0])):
            word = line.piece(start + begin, start + end)
            if word.text != ":":
                is_amount = not label and AMOUNT.fullmatch(word.text) is not None
                yield Cell(word, word.text, page, row, label, is_amount, index > 0)


def _parts(text: str) -> Iterator[tuple[int, int, str | None]]:
    """Parts a phrase such as `Invoice no: 12 Date: 1 May 2025` into labels and values."""
    start = 2 if text.startswith(": ") else 0
    label = None
    while start < len(text):
        rest = text[start:]
        found = _leading_label(rest) if not label or not _DIGIT(rest.partition(" ")[0]) else None
        label, length = found or (None, _value_length(rest, is_labelled=bool(label)))
        yield start, start + len(rest[:length].rstrip()), label
        start += length + rest[length:].startswith(" ")


def _leading_label(text: str) -> tuple[str, int] | None:
    found = label_at_start(text[:60])
    if found is None:
        return None
    kind, end = found
    gap = _AFTER_LABEL.match(text, end)
    assert gap  # it can match nothing
    rest = text[gap.end() :]
    if not rest:
        return kind, len(text)
    if not kind.endswith("number") and _MONEY.search(rest) and AMOUNT.fullmatch(text[end:].strip(" :")):
        return None
    is_parted = " " in gap[0] or ":" in gap[0] or text[end - 1] == "#" or (end > 7 and rest[0].isdigit())
    is_value = bool(":" in gap[0] or _DIGIT(rest.partition(" ")[0]) or _opening_date(rest))
    if kind in TITLES:
        is_value = is_value or rest[0] == "(" or (label_at_start(rest[:9]) or ("",))[0] == "bare_number"
    is_party = kind in ("customer", "supplier") and text[:end].lower().endswith((" to", " by"))
    is_heading = " " in text[:end] and (more := label_at_start(rest[:60])) and " " in rest[: more[1]]
    return (kind, gap.end()) if is_parted and (is_value or is_party or is_heading) else None


def _opening_date(text: str) -> str:
    return next((day for day in find_dates(text[:30]) if text.startswith(day)), "")


def _value_length(text: str, *, is_labelled: bool) -> int:
    if " " not in text:
        return len(text)
    if is_labelled:
        first = len(_opening_date(text) or text.partition(" ")[0])
        gap = _AFTER_LABEL.match(text, first + text[first:].startswith(","))
        if gap and gap[0] and _leading_label(text[gap.end() :]) and _DIGIT(text[:first]):
            return gap.end()
    if ":" in text:
        for start in (space.end() for space in re.finditer(" ", text[:200])):
            found = _NEXT_LABEL.match(text, start) and label_at_start(text[start : start + 60])
            if found and found[0] in ("number", "date", "due_date", "tax_point"):
                return start
    return _before_amounts(text) if _MONEY.search(text) else len(text)


def _before_amounts(text: str) -> int:
    """Amounts that end a phrase are cells of their own."""
    amounts: Sequence[re.Match[str]] = list(AMOUNT.finditer(text))
    start = len(text) + 1
    for amount in reversed(amounts):
        if amount.end() + 1 != start or not _MONEY.search(amount[0]):
            break
        if amount.start() == 0:
            return amount.end()
        start = amount.start()
    return min(start, len(text))
