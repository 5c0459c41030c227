"""A receipt's lines, each with its amounts, its rate and what its label says that it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from ingest_pipeline.extraction.invoice.printed.figures import rate_in
from ingest_pipeline.extraction.invoice.till.words import letters_of, role_of, says
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Place
from ingest_pipeline.reading.layout import TextLine, lines_of

# Two decimals, and no part of a date, a time, a rate or a longer number. OCR may put a space by the point.
_AMOUNT = re.compile(
    r"(?P<minus>(?<![\w-])-(?:[£€$]|RM)? ?)?(?<![\d.,/])"
    r"(?:(?P<whole>\d{1,3}(?:,\d{3})+(?=\.)|\d{1,3}(?:\.\d{3})+(?=,)|\d{1,7})(?: ?[.,]|[.,] )|(?<!\w)[.,])"
    r"(?P<pence>\d\d)(?![\d/]|[.,:]\d| ?%)(?P<after>-(?!\w))?"
)


@dataclass(frozen=True)
class Figure:
    minor: int
    word: Word


@dataclass(frozen=True, eq=False)
class Row:
    page: Page
    line: TextLine
    letters: str
    role: str
    figures: tuple[Figure, ...]
    in_tax_table: bool = False

    @property
    def text(self) -> str:
        return self.line.text

    @property
    def minor(self) -> int:
        return self.figures[-1].minor

    @property
    def rate(self) -> Decimal | None:
        return rate_in(self.text)

    def place(self, word: Word | None = None) -> Place:
        return Place(page=self.page.number, box=(word or self.line.piece(0, len(self.text))).box)

    def second_reading(self, word: Word) -> str:
        """Text that is no scan reads the same every time."""
        return self.page.look_again([word.box])[0] if self.page.look_again else word.text


def amounts_in(text: str) -> list[int]:
    return [_minor(found) for found in _AMOUNT.finditer(text)]


def _minor(found: re.Match[str]) -> int:
    size = int(re.sub(r"\D", "", found["whole"] or "") + found["pence"])
    return -size if found["minus"] or found["after"] else size


def rows_of(page: Page) -> list[Row]:
    rows: list[Row] = []
    for line in lines_of(page.words):
        letters = letters_of(line.text)
        figures = tuple(Figure(_minor(m), line.piece(*m.span())) for m in _AMOUNT.finditer(line.text))
        role = role_of(letters) or role_of(_last_label(line)) or "item"
        if figures and not letters and rows and not re.search(r"\d", rows[-1].text):
            role = rows[-1].role  # large type wraps under its label
        rows.append(Row(page, line, letters, role, figures))
    return _with_tax_table(rows)


def _last_label(line: TextLine) -> str:
    """A count of items often shares a line with a total."""
    labels = [letters for phrase in line.text.split("\t") if len(letters := letters_of(phrase)) > 2]
    return labels[-1] if len(labels) > 1 else ""


def _with_tax_table(rows: Sequence[Row]) -> list[Row]:
    """The table runs from its heading to the next payment, or a total that stands alone."""
    marked, inside = [], False
    for row in rows:
        if not row.figures and row.rate is None and says(row.letters, "tax_table"):
            inside = True
        elif row.role in ("cash", "card", "paid", "change", "total") and len(row.figures) == 1:
            inside = inside and row.rate is not None
        marked.append(replace(row, in_tax_table=inside))
    return marked


def having(rows: Sequence[Row], *roles: str) -> list[Row]:
    """The lines in these roles that show an amount, outside the tax table."""
    return [row for row in rows if row.role in roles and row.figures and not row.in_tax_table]


def items_of(rows: Sequence[Row]) -> list[Row]:
    """The priced lines above the first total."""
    end = next(iter(having(rows, "total", "subtotal", "net", "cash", "card")), None)
    return having(rows[: rows.index(end)], "discount", "extra", "item") if end else []
