"""Sorts the lines of each page into tables and the notes around them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

from ingest_pipeline.extraction.statement.headings import DATE_ROLES
from ingest_pipeline.extraction.statement.printed.columns import Cells, Frame, bare_frame, frames_of
from ingest_pipeline.extraction.statement.printed.headers import Header, header_at
from ingest_pipeline.extraction.statement.printed.paging import PageNumber, page_number
from ingest_pipeline.extraction.statement.printed.spotting import (
    figures_in,
    has_part_of_date,
    is_figure,
    may_be_label,
    page_label,
)
from ingest_pipeline.extraction.statement.vocabulary import kinds_in
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.reading.layout import TextLine, lines_of

BALANCES = ("opening", "closing", "carried", "balance")

_NEXT_LINE = 2.1  # the furthest that a line of an entry stands from the next, in heights of the text
_TITLE_LINES = 3
_LONGEST_TITLE = 7


class Note(NamedTuple):
    """A line outside any table, as its phrases. Each figure is a phrase of its own."""

    page: int
    phrases: list[Word]


class Mark(NamedTuple):
    """A labelled line among a table's rows: a balance or a total."""

    label: str
    cells: Cells


@dataclass
class Run:
    """Lines of one table with nothing between them."""

    frame: Frame
    section: str  # a key of [sections] in words.toml, or nothing
    is_stray: bool  # after its table had closed
    lines: list[Cells] = field(default_factory=list)


Item = Note | Mark | Run


@dataclass
class Sheets:
    items: list[Item] = field(default_factory=list)
    numbers: dict[int, PageNumber | None] = field(default_factory=dict)  # by page of the file
    is_scan: bool = False


def sort_pages(pages: Iterable[Page]) -> Sheets:
    sorter = _Sorter()
    for page in pages:
        sorter.read(page)
    return sorter.sheets


def _with_figures_apart(line: TextLine) -> list[Word]:
    phrases, done = [], 0
    for found in figures_in(line.text):
        phrases += [*line.phrases(done, found.start()), line.piece(*found.span())]
        done = found.end()
    return phrases + line.phrases(done)


def _section(text: str) -> str:
    """What a title says of the rows under it."""
    text = text.partition("(")[0]
    if len(text.split()) > _LONGEST_TITLE or re.search(r"\d[.,]\d\d|(?i:^total|\bno\b)|[a-z]\.$", text):
        return ""
    kinds = kinds_in(re.sub(r"(?i)(credit|debit) card", "card", text), "sections")
    sides = [kind for kind in kinds if kind.startswith("money")]
    if kinds[:1] in (["unbooked"], ["aside"]) or not sides:
        return next(iter(kinds), "")
    return sides[0] if len(sides) == 1 else "either"


def _title(header: Header, lines: Sequence[TextLine]) -> str:
    """`lines` are those above the headings, and the first of their own."""
    own = [heading.box.text for heading in header.panels[0]]
    left, right = header.panels[0][0].box.left, header.panels[-1][-1].box.right
    over = (
        line.phrases(line.offset_at(left), line.offset_at(right + line.height)) for line in reversed(lines)
    )
    for phrases in islice((each for each in over if each and each[0].left < right), _TITLE_LINES + 1):
        if any(figures_in(phrase.text) for phrase in phrases):
            break
        if not any(phrases[0].text in text for text in own) and (section := _section(phrases[0].text)):
            return section
    return ""


class _Sorter:
    """A table runs on, from page to page, until other headings replace it."""

    def __init__(self) -> None:
        self.sheets = Sheets()
        self.frames: list[Frame] = []
        self.section = ""
        self.title = ""  # of a section that starts with the next row on this page
        self.is_paused = False  # by a title or headings that are not its own, until the next page
        self.is_live = False  # the line above was part of the table
        self.is_closed = False  # its closing balance or total has been passed
        self.date_end = 0.0
        self.text_starts: set[int] = set()
        self.run: Run | None = None

    def read(self, page: Page) -> None:
        lines = lines_of(page.words)
        self.sheets.is_scan |= page.is_scan
        self.sheets.numbers[page.number] = page_number(lines)
        self.is_live, self.is_paused, self.title, self.run = False, False, "", None
        done = 0
        for index in range(len(lines)):
            if index >= done and (header := header_at(lines, index)):
                self._body(page.number, lines[done:index], is_whole_page=False)
                self._open(page.number, header, lines, done)
                done = header.last + 1
        self._body(page.number, lines[done:], is_whole_page=done == 0)

    def _open(self, page: int, header: Header, lines: Sequence[TextLine], floor: int) -> None:
        frames = frames_of(header.panels)
        roles = frames[0].roles
        carries_on = bool(self.frames) and roles == self.frames[0].roles and floor == 0 and not self.is_closed
        section = _title(header, lines[floor : header.first + 1]) or (self.section if carries_on else "")
        has_running_balance = "balance" in roles and not {*roles}.isdisjoint(DATE_ROLES)
        if not frames[0].has_movements or (section == "aside" and not has_running_balance):
            frames = []
        if [frame.edges for frame in frames] != [frame.edges for frame in self.frames]:
            self.frames, self.text_starts, self.date_end = frames, set(), 0.0
        self.section, self.title = section, ""
        self.is_live, self.is_closed, self.is_paused, self.run = True, False, False, None
        self.sheets.items += [
            Note(page, _with_figures_apart(line)) for line in lines[header.first : header.last + 1]
        ]

    def _body(self, page: int, lines: Sequence[TextLine], is_whole_page: bool) -> None:
        if is_whole_page and not self.frames and not self._has_rows():
            self.frames, self.section = list(filter(None, [bare_frame(lines)])), ""
        if len(self.frames) > 1:
            self._panels(page, lines)
            return
        dealt = self.frames[0].deal(page, lines) if self.frames else []
        self._measure([cells for cells in dealt if cells.dates])
        if not dealt or not (self.is_live or self._carries_on(dealt)):
            self.sheets.items += [Note(page, _with_figures_apart(line)) for line in lines]
            return
        waiting: list[Cells] = []
        for cells in dealt:
            self._sort(cells, self.frames[0], waiting)
        self._settle(waiting, None)
        for cells in dealt:
            cells.line = None

    def _carries_on(self, dealt: list[Cells]) -> bool:
        """Whether lines with no headings over them go on with the table. A summary's figures do not."""
        figured = [cells for cells in dealt if cells.figures]
        if any(cells.dates or any(map(self._is_aligned, cells.texts[:1])) for cells in figured):
            return True
        return len(figured) == 1 and page_label(figured[0].text) == "carried"

    def _panels(self, page: int, lines: Sequence[TextLine]) -> None:
        """A table printed two-up has one line for each entry."""
        for line in lines:
            dealt = [
                (cells, f) for f in self.frames for cells in f.deal(page, _cropped(line, f, self.frames))
            ]
            rows = [(cells, frame) for cells, frame in dealt if cells.dates and cells.moves]
            for cells, frame in rows:
                self._add(cells, frame)
            if not rows:
                self.sheets.items.append(Note(page, _with_figures_apart(line)))
                self.run = None

    def _has_rows(self) -> bool:
        return any(isinstance(item, Run) for item in self.sheets.items)

    def _measure(self, dated: list[Cells]) -> None:
        """Where the dates end and the descriptions start."""
        worded = [cells for cells in dated if cells.texts or cells.moves]
        ends = sorted(cells.date_end for cells in worded if cells.date_end)
        if ends and self.frames[0].date_leads:
            self.date_end = ends[len(ends) // 2]
        self.text_starts |= {round(piece.left) for cells in worded for piece in cells.texts}

    def _sort(self, cells: Cells, frame: Frame, waiting: list[Cells]) -> None:
        """`waiting` holds the lines of text that have yet to meet a row."""
        intrudes = (
            bool(cells.texts) and not cells.dates and cells.texts[0].left < self.date_end - frame.height / 2
        )
        label = self._label(cells, frame, intrudes)
        if intrudes and not label and self._has_misread_date(cells):
            cells.dates[frame.dated[0][0]], intrudes = cells.texts.pop(0).text, False
        is_read = (self.title or self.section) != "unbooked"
        is_body = is_read and not (label or intrudes)
        if is_read and label and (self.is_live or (label == "carried" and not self.is_paused)):
            self._settle(waiting, None)
            self._mark(label, cells)
        elif is_body and self._is_row(cells, frame):
            self._settle(waiting, cells)
            self._add(cells, frame)
        elif is_body and not cells.figures and (self.run or not (self.is_closed or self.is_paused)):
            if cells.texts or cells.wrapped or cells.dates:
                waiting.append(cells)
            else:
                self._beside(cells)
        else:
            self._settle(waiting, None)
            self._note(cells)
            self.is_live, self.run = self.is_live and not cells.figures and not self.run, None

    def _label(self, cells: Cells, frame: Frame, intrudes: bool) -> str | None:
        if not cells.figures or not cells.texts:
            return None
        text = cells.text
        is_row = bool(cells.dates) and cells.moves
        if not (may_be_label(text) or intrudes or not (self.is_live or is_row)):
            return None
        label = page_label(text) or page_label(cells.texts[-1].text if intrudes or not cells.moves else "")
        if label not in BALANCES and cells.moves and (is_row or "balance" in cells.figures):
            return label if {"money_in", "money_out"} <= {*cells.figures} else None
        if is_row and "balance" in cells.figures and len(cells.figures) == 2:
            return None
        is_total = (
            re.match(r"(?i)\W*(sub.?)?total", text) and not is_row and (intrudes or "amount" in frame.roles)
        )
        return label or ("part" if is_total and "balance" not in cells.figures else None)

    def _has_misread_date(self, cells: Cells) -> bool:
        first = cells.texts[0]
        fits = first.right < self.date_end + 2 * (first.bottom - first.top) and len(cells.texts) > 1
        is_among_rows = self.run is not None and cells.moves
        return (
            self.sheets.is_scan
            and fits
            and (is_among_rows or has_part_of_date(first.text))
            and self._is_aligned(cells.texts[1])
            and (cells.moves or self.is_live)
        )

    def _is_aligned(self, piece: Word) -> bool:
        """Whether it starts where descriptions do. A summary's figure may, by chance."""
        is_level = any(round(piece.left) + off in self.text_starts for off in range(-3, 4))
        return is_level and not is_figure(piece.text)

    def _is_row(self, cells: Cells, frame: Frame) -> bool:
        if cells.dates:
            return bool(cells.figures) or (self.is_live and not _is_furniture(cells))
        if not cells.figures or self.is_closed or self.is_paused:
            return False
        if cells.texts and self._is_aligned(cells.texts[0]):
            return True
        above = self.run.lines[-1] if self.run else None
        is_next = above is None or cells.top - above.top < 3 * _NEXT_LINE * frame.height
        return self.is_live and is_next

    def _add(self, cells: Cells, frame: Frame) -> None:
        if self.title:
            self.section, self.title, self.is_closed, self.run = self.title, "", False, None
        if self.run is None:
            self.run = Run(frame, self.section, self.is_closed or self.is_paused)
            self.sheets.items.append(self.run)
        self.run.lines.append(cells)
        self.is_live = True
        self._beside(cells)

    def _mark(self, label: str, cells: Cells) -> None:
        self.sheets.items.append(Mark(label, cells))
        self._beside(cells)
        self.is_closed |= self.run is not None and label not in ("carried", "balance", "aside", "opening")
        self.is_live, self.run = True, None

    def _settle(self, waiting: list[Cells], row: Cells | None) -> None:
        """Text is part of the table if it stands between two rows, or follows on line by line from one."""
        if not waiting:
            return
        frame, above = self.frames[0], self.run.lines[-1] if self.run else None
        chain = [above, *waiting, row]
        near = [
            bool(one and other and other.top - one.top < _NEXT_LINE * max(frame.height, one.bottom - one.top))
            for one, other in pairwise(chain)
        ]
        for place, cells in enumerate(waiting):
            is_joined = all(near[: place + 1]) or all(near[place + 1 :])
            is_between = (above and row and not _section(cells.text)) or (
                self.is_live and row and cells.wrapped
            )
            # An entry's last line may be alone at the top of the next page.
            is_between = is_between or (row and place == len(waiting) - 1 and self._is_left_over(cells, row))
            is_furniture = cells.line is not None and not cells.wrapped and _is_furniture(cells)
            if (is_joined or is_between) and not is_furniture:
                self._add(cells, frame)
            else:
                self._note(cells)
        waiting.clear()

    def _is_left_over(self, cells: Cells, row: Cells) -> bool:
        is_near = row.top - cells.top < 2 * _NEXT_LINE * (row.bottom - row.top)
        return is_near and not self.is_live and len(cells.texts) == 1 and self._is_aligned(cells.texts[0])

    def _note(self, cells: Cells) -> None:
        assert cells.line is not None
        self.sheets.items.append(Note(cells.page, _with_figures_apart(cells.line)))
        if cells.figures or not cells.texts:
            return
        title = _section(cells.texts[0].text) if len(cells.texts) == 1 else ""
        if title == "aside" or (self.run is None and _is_heading(cells)):
            self.is_paused, self.is_live, self.run = True, False, None
        elif title and title != (self.title or self.section):
            self.title, self.is_paused = title, False

    def _beside(self, cells: Cells) -> None:
        if cells.beside:
            phrases = [phrase for piece in cells.beside for phrase in _with_figures_apart(TextLine([piece]))]
            self.sheets.items.append(Note(cells.page, phrases))


def _is_heading(cells: Cells) -> bool:
    """Of some other table: several short phrases, with no figures."""
    return len(cells.texts) > 2 and not any(len(p.text) > 30 or re.search(r"\d", p.text) for p in cells.texts)


def _is_furniture(cells: Cells) -> bool:
    return re.search(r"(?i)^page \d+|\bpage \d+ ?(of|/) ?\d|^\(?continued\b", cells.text) is not None


def _cropped(line: TextLine, frame: Frame, frames: Sequence[Frame]) -> list[TextLine]:
    """The part of a line that lies in one panel, if any does."""
    end = min((other.start for other in frames if other.start > frame.start), default=1e9)
    words = [word for word in line.words if frame.start <= word.left < end]
    return [TextLine(words)] if words else []
