"""Deals the words of each line out to a table's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ingest_pipeline.extraction.statement.columns import BLANKS, find_columns
from ingest_pipeline.extraction.statement.headings import DATE_ROLES, MOVEMENT_ROLES
from ingest_pipeline.extraction.statement.printed.headers import FIGURE_ROLES, Heading
from ingest_pipeline.extraction.statement.printed.spotting import date_at, figures_in, tidy_date, tidy_figure
from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.layout import TextLine, joined, overlap

# In heights of the text.
_ALIGNED = 0.4
_ADRIFT = 7  # the furthest that a column stands from its heading

_FEWEST_BARE_ROWS = 3
_NEARLY_A_FIGURE = re.compile(r"(?=(?:\D*\d){2}|\D*\d\W*$)[^\s%/:]{1,16}(?: ?(?:CR|DR|OD))?")


@dataclass(slots=True)
class Cells:
    """One line of a table."""

    page: int
    line: TextLine | None  # let go once its page is sorted
    top: float
    bottom: float
    dates: dict[str, str] = field(default_factory=dict)  # by role
    figures: dict[str, str] = field(default_factory=dict)
    texts: list[Word] = field(default_factory=list)
    beside: list[Word] = field(default_factory=list)  # in the margins, or a panel beside the table
    left: float = 1e9
    right: float = 0.0
    date_end: float = 0.0
    side: tuple[str, str] | None = None  # a column, and a CR or DR that stands under its figure
    wrapped: str = ""  # digits alone in the date column: the end of the date above, or a year's heading

    @property
    def moves(self) -> bool:
        return len(self.figures) > ("balance" in self.figures)

    @property
    def text(self) -> str:
        return " ".join([piece.text for piece in self.texts])


class Frame:
    """Where a table's columns stand. Figures need not line up with their headings, so it learns from them."""

    def __init__(
        self, headings: Sequence[Heading], start: float | None = None, is_named: bool = True
    ) -> None:
        self.headings = headings
        self.is_named = is_named
        self.edges = [(role, round(box.left)) for role, box in headings]
        self.roles = tuple(heading.role for heading in headings if heading.role != "text")
        self.has_movements = any(role in MOVEMENT_ROLES for role in self.roles)
        self.height = min(heading.box.bottom - heading.box.top for heading in headings)
        self.start = headings[0].box.left - _ADRIFT * self.height if start is None else start
        self.money = {role: box for role, box in headings if role in FIGURE_ROLES}
        self.filled: dict[str, Word] = {}
        self.end = self.money[headings[-1].role].left if headings[-1].role in self.money else 1e9
        edges = [heading.box.left for heading in headings[1:]]
        self.dated = [
            (role, box.left if place else self.start, box.right, edge)
            for place, ((role, box), edge) in enumerate(zip(headings, [*edges, 1e9], strict=True))
            if role in DATE_ROLES
        ] or [("date", self.start, headings[0].box.right, 1e9)]
        self.date_leads = headings[0].role in DATE_ROLES

    def deal(self, page: int, lines: Sequence[TextLine]) -> list[Cells]:
        spotted = [(line, self._dates(line), figures_in(line.text)) for line in lines]
        boxed = [[line.piece(*found.span("body")) for found in figures] for line, _, figures in spotted]
        self._learn(
            [
                box
                for (line, dates, figures), boxes in zip(spotted, boxed, strict=True)
                for found, box in zip(figures, boxes, strict=True)
                if dates and found.start() > dates[-1][2] and line.text[found.start() - 1] == "\t"
            ]
        )
        dealt = [self._cells(page, *each, boxes) for each, boxes in zip(spotted, boxed, strict=True)]
        for above, cells in pairwise(dealt):
            if cells.side and cells.side[0] in above.figures and not cells.figures:
                above.figures[cells.side[0]] += f" {cells.side[1]}"
        return dealt

    def _dates(self, line: TextLine) -> list[tuple[str, int, int, str]]:
        """Each date's role, where it starts and ends in the line, and its text."""
        dates: list[tuple[str, int, int, str]] = []
        for role, left, right, edge in self.dated:
            if left == self.start and line.words[0].left > right + self.height:
                continue
            start = max(line.offset_at(left), dates[-1][2] + 1 if dates else 0)
            found = date_at(line.text, start)
            if not found and left == self.start:  # past a mark in the margin
                found = date_at(line.text, line.offset_at(self.headings[0].box.left))
            if not found or line.piece(*found.span()).left > min(edge - self.height / 2, right + self.height):
                continue
            if dates and line.text[found.start() - 1] != "\t" and found.start() > dates[-1][2] + 1:
                continue
            if found["year"] and line.piece(found.end("date") - 2, found.end("date")).left > edge:
                dates.append((role, found.start(), found.end("yearless"), tidy_date(found["yearless"])))
            else:
                dates.append((role, found.start(), found.end(), tidy_date(found["date"])))
        return dates

    def _learn(self, boxes: list[Word]) -> None:
        """Gives each column of figures to the heading over it, or else to a free one beside it."""
        columns: list[list[float]] = []
        for _, left, _, right, _ in sorted(boxes, key=lambda box: box[1]):
            if columns and left < columns[-1][1]:
                columns[-1][1] = max(right, columns[-1][1])
            else:
                columns.append([left, right])
        adrift = []
        for column in (Word("", left, 0, right, 0) for left, right in columns):
            over = [role for role, box in self.headings if overlap(box, column) > 0]
            named = [role for role in over if role in self.money]
            if len(named) == 1:
                self.filled[named[0]] = column
            elif not over and not any(overlap(column, box) > 0 for box in self.filled.values()):
                adrift.append(column)
        for column in adrift:
            before = [heading for heading in self.headings if heading.box.left < column.left][-1:]
            after = [heading for heading in self.headings if heading.box.left >= column.left][:1]
            # Figures are set to the right more often than headings are.
            gaps = [
                (-overlap(box, column) * bias, role)
                for near, bias in ((before, 1), (after, 3))
                for role, box in near
            ]
            free = [(gap, role) for gap, role in gaps if role in self.money and role not in self.filled]
            if free and min(free)[0] < _ADRIFT * self.height:
                self.filled[min(free)[1]] = column

    def _role_of(self, box: Word) -> str | None:
        best, most = None, 0.0
        left, right = box.left, box.right
        for columns in (self.filled, self.money):
            for role, column in columns.items():
                if left < column[3] and right > column[1] and (shared := overlap(box, column)) > most:
                    best, most = role, shared
            if best:
                break
        return best

    def _is_set_in(self, box: Word, role: str) -> bool:
        """Whether a figure that a description runs into lines up with the column."""
        columns = [self.money[role], self.filled.get(role, self.money[role])]
        near = _ALIGNED * self.height
        return any(abs(box.right - each.right) < near or abs(box.left - each.left) < near for each in columns)

    def _cells(
        self,
        page: int,
        line: TextLine,
        dates: list[tuple[str, int, int, str]],
        figures: list[re.Match[str]],
        boxes: list[Word],
    ) -> Cells:
        cells = Cells(page, line, line.top, line.bottom)
        taken = []
        for role, start, end, text in dates:
            box = line.piece(start, end)
            cells.dates[role] = text
            cells.left = min(cells.left, box.left)
            if role == self.dated[0][0]:
                cells.date_end = box.right
            taken.append((start, end))
        for found, box in zip(figures, boxes, strict=True):
            start = found.start()
            column = None if any(first <= start < last for first, last in taken) else self._role_of(box)
            stands_clear = line.text[start - 1 : start] in "\t" or (taken and taken[-1][1] + 1 == start)
            if column and column not in cells.figures and (stands_clear or self._is_set_in(box, column)):
                cells.figures[column] = tidy_figure(found[0])
                cells.left, cells.right = min(cells.left, box.left), box.right
                taken.append(found.span())
        done = 0
        for start, end in [*sorted(taken), (len(line.text), 0)]:
            if start > done + (done > 0):
                for piece in line.phrases(done, start):
                    self._place(piece, cells)
            done = end
        if cells.beside and (own := [word for word in line.words if cells.left <= word.left < cells.right]):
            level = TextLine(own)  # a panel's lines are not quite level with the table's
            cells.top, cells.bottom = level.top, level.bottom
        return cells

    def _place(self, piece: Word, cells: Cells) -> None:
        text = piece.text
        if piece.right < self.headings[0].box.left - self.height and (cells.dates or piece.left < self.start):
            cells.beside.append(piece)
            return
        role = self._role_of(piece) if len(text) < 20 else None
        if (
            role
            and role not in cells.figures
            and (cells.dates or cells.figures)
            and _NEARLY_A_FIGURE.fullmatch(text)
        ):
            cells.figures[role] = text  # without its pence, or misread
        elif role and text in ("CR", "DR", "OD"):
            cells.side = role, text
            return
        elif text in BLANKS or (role and len(text) <= 3 and not text.isdigit()):
            return
        elif piece.left > self.end:
            cells.beside.append(piece)
            return
        elif (
            self.date_leads
            and not cells.dates
            and text.isdigit()
            and len(text) <= 4
            and piece.left < self.dated[0][2]
        ):
            cells.wrapped = text
        else:
            cells.texts.append(piece)
        cells.left, cells.right = min(cells.left, piece.left), max(cells.right, piece.right)


def frames_of(panels: Sequence[Sequence[Heading]]) -> list[Frame]:
    starts = [None, *(panel[-1].box.right + (panel[-1].box.bottom - panel[-1].box.top) for panel in panels)]
    return [Frame(panel, start) for panel, start in zip(panels, starts, strict=False)]


def bare_frame(lines: Sequence[TextLine]) -> Frame | None:
    """The columns of a table with no headings that we know, from its dated lines and their arithmetic."""
    rows = []
    for line in lines:
        if (day := date_at(line.text, 0)) and (figures := figures_in(line.text)):
            clear = [
                found
                for found in figures
                if found.start() > day.end() and line.text[found.start() - 1] == "\t"
            ]
            boxes = [line.piece(*found.span("body"))._replace(text=tidy_figure(found[0])) for found in clear]
            rows += [(line.piece(*day.span("date")), boxes)] * bool(boxes)
    if len(rows) < _FEWEST_BARE_ROWS:
        return None
    columns: list[Word] = []
    for box in sorted((box for _, boxes in rows for box in boxes), key=lambda box: box.left):
        columns += [
            joined([columns.pop(), box._replace(text="")])
            if columns and overlap(columns[-1], box) > 0
            else box
        ]
    sample = [
        [
            tidy_date(day.text),
            *(next((box.text for box in boxes if overlap(box, column) > 0), "") for column in columns),
        ]
        for day, boxes in rows
    ]
    found = find_columns([], sample)
    if found is None:
        return None
    first = rows[0][0]
    money = sorted((place, role) for role, place in found.at.items() if role in FIGURE_ROLES)
    date = first._replace(text="", left=min(day.left for day, _ in rows))
    headings = [Heading(role, columns[place - 1]._replace(text="")) for place, role in money]
    return Frame([Heading("date", date), *headings], is_named=False)
