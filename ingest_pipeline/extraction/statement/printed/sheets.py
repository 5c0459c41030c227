"""Sorts the lines of each page into tables and the notes around them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ingest_pipeline.extraction.statement.printed.columns import Cells, Frame, bare_frame, frames_of
from ingest_pipeline.extraction.statement.printed.headers import Header, header_at
from ingest_pipeline.extraction.statement.printed.paging import PageNumber, page_number
from ingest_pipeline.extraction.statement.printed.spotting import figures_in, may_be_label, page_label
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
    if len(text.split()) > _LONGEST_TITLE or re.search(r"\d[.,]\d\d|(?i:^total|\bno\b)|[a-z]\.$", text):
        return ""
    kinds = kinds_in(text, "sections")
    if kinds[:1] in (["unbooked"], ["aside"]):
        return kinds[0]
    sides = [kind for kind in kinds if kind.startswith("money")]
    return "either" if len(sides) > 1 or (sides and "credit card" in text.lower()) else (sides or kinds or [""])[0]


class _Sorter:
    """A table runs on, from page to page, until other headings replace it."""

    def __init__(self) -> None:
        self.sheets = Sheets()
        self.frames: list[Frame] = []
        self.section = ""
        self.is_live = False  # the line above was part of the table
        self.is_closed = False  # its closing balance or total has been passed
        self.date_end = 0.0
        self.text_starts: set[int] = set()
        self.run: Run | None = None

    def read(self, page: Page) -> None:
        lines = lines_of(page.words)
        self.sheets.is_scan |= page.is_scan
        self.sheets.numbers[page.number] = page_number(lines)
        self.is_live, self.run = False, None
        done = 0
        for index in range(len(lines)):
            if index >= done and (header := header_at(lines, index)):
                self._body(page.number, lines[done:index], is_whole_page=False)
                self._open(page.number, header, lines, done)
                done = header.last + 1
        self._body(page.number, lines[done:], is_whole_page=done == 0)

    def _open(self, page: int, header: Header, lines: Sequence[TextLine], floor: int) -> None:
        frames = frames_of(header.panels)
        above = lines[max(floor, header.first - _TITLE_LINES) : header.first + 1]
        left = frames[0].headings[0].box.left
        titles = [line.phrases(line.offset_at(left))[:1] for line in above if not figures_in(line.text)]
        own = {heading.box.text for heading in frames[0].headings}
        named = [_section(title[0].text) for title in titles if title and not any(title[0].text in t for t in own)]
        carries_on = [f.roles for f in frames] == [f.roles for f in self.frames] and floor == 0 and not self.is_closed
        self.section = next(filter(None, reversed(named)), self.section if carries_on else "")
        if [h[:4:3] for f in frames for _, h in f.headings] != [h[:4:3] for f in self.frames for _, h in f.headings]:
            self.frames, self.text_starts, self.date_end = frames, set(), 0.0
        self.is_live, self.is_closed, self.run = True, False, None
        self.sheets.items += [Note(page, line.phrases()) for line in lines[header.last : header.last + 1]]

    def _body(self, page: int, lines: Sequence[TextLine], is_whole_page: bool) -> None:
        if is_whole_page and not any(frame.has_movements for frame in self.frames) and not self._has_rows():
            self.frames, self.section = list(filter(None, [bare_frame(lines)])), ""
        if not any(frame.has_movements for frame in self.frames):
            self.sheets.items += [Note(page, _with_figures_apart(line)) for line in lines]
            return
        panels = [frame.deal(page, _cropped(lines, frame, self.frames)) for frame in self.frames]
        dealt = sorted(
            ((cells, frame) for frame, panel in zip(self.frames, panels, strict=True) for cells in panel),
            key=lambda pair: round(pair[0].top / pair[1].height) if len(panels) > 1 else 0,
        )
        self._measure([cells for cells in panels[0] if cells.dates])
        waiting: list[Cells] = []
        for cells, frame in dealt:
            self._sort(cells, frame, waiting)
        self._settle(waiting, None)
        for cells, _ in dealt:
            cells.line = None

    def _has_rows(self) -> bool:
        return any(isinstance(item, Run) for item in self.sheets.items)

    def _measure(self, dated: list[Cells]) -> None:
        """Where the dates end and the descriptions start."""
        worded = [cells for cells in dated if cells.texts or cells.moves]
        if worded and self.frames[0].date_leads:
            self.date_end = sorted(cells.date_end for cells in worded)[len(worded) // 2]
        self.text_starts |= {round(piece.left) for cells in worded for piece in cells.texts}

    def _sort(self, cells: Cells, frame: Frame, waiting: list[Cells]) -> None:
        """`waiting` holds the lines of text that have yet to meet a row."""
        intrudes = bool(cells.texts) and not cells.dates and cells.texts[0].left < self.date_end - frame.height / 2
        label = self._label(cells, frame, intrudes)
        if intrudes and not label and self._has_misread_date(cells):
            cells.dates[frame.dated[0][0]], intrudes = cells.texts.pop(0).text, False
        is_read = self.section != "unbooked" and (self.section != "aside" or "balance" in frame.roles)
        if label and self.is_live and is_read or label == "carried":
            self._settle(waiting, None)
            self._mark(label, cells)
        elif not (label or intrudes) and is_read and self._is_row(cells, frame):
            self._settle(waiting, cells)
            self._add(cells, frame)
        elif not (label or intrudes or cells.figures) and is_read and not (self.is_closed and not self.run):
            if not (cells.texts or cells.wrapped):
                self._beside(cells)
                return
            waiting.append(cells)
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
        if label in ("carried", "balance") and is_row and "balance" in cells.figures and len(cells.figures) == 2:
            return None
        is_total = re.match(r"(?i)\W*(sub.?)?total", text) and not is_row and (intrudes or "amount" in frame.roles)
        return label or ("part" if is_total and "balance" not in cells.figures else None)

    def _has_misread_date(self, cells: Cells) -> bool:
        first = cells.texts[0]
        fits = first.right < self.date_end + 2 * (first.bottom - first.top) and len(cells.texts) > 1
        return self.sheets.is_scan and fits and self._is_aligned(cells.texts[1]) and (cells.moves or self.is_live)

    def _is_aligned(self, piece: Word) -> bool:
        return any(round(piece.left) + off in self.text_starts for off in range(-3, 4))

    def _is_row(self, cells: Cells, frame: Frame) -> bool:
        if cells.dates:
            return bool(cells.figures) or self.is_live or (not self.is_closed and any(map(self._is_aligned, cells.texts)))
        if not cells.figures or self.is_closed or len(self.frames) > 1:
            return False
        if cells.texts and self._is_aligned(cells.texts[0]):
            return True
        above = self.run.lines[-1] if self.run else None
        is_next = above is None or cells.top - above.top < 3 * _NEXT_LINE * frame.height
        return (self.is_live and is_next) or (not cells.texts and len(cells.figures) > 1)

    def _add(self, cells: Cells, frame: Frame) -> None:
        if self.run is None:
            self.run = Run(frame, self.section, self.is_closed)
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
            is_between = (above and row and not _section(cells.text)) or (self.is_live and row and cells.wrapped)
            is_furniture = cells.line is not None and not cells.wrapped and _is_furniture(cells)
            if (is_joined or is_between) and not is_furniture:
                self._add(cells, frame)
            else:
                self._note(cells)
        waiting.clear()

    def _note(self, cells: Cells) -> None:
        assert cells.line is not None
        self.sheets.items.append(Note(cells.page, _with_figures_apart(cells.line)))
        title = _section(cells.texts[0].text) if len(cells.texts) == 1 and not cells.figures else ""
        if title and title != self.section:
            self.section, self.run, self.is_closed = title, None, False

    def _beside(self, cells: Cells) -> None:
        if cells.beside:
            phrases = [phrase for piece in cells.beside for phrase in _with_figures_apart(TextLine([piece]))]
            self.sheets.items.append(Note(cells.page, phrases))


def _is_furniture(cells: Cells) -> bool:
    return re.search(r"(?i)^page \d+|\bpage \d+ ?(of|/) ?\d|^\(?continued\b", cells.text) is not None


def _cropped(lines: Sequence[TextLine], frame: Frame, frames: Sequence[Frame]) -> Sequence[TextLine]:
    """The part of each line that lies in one panel of a table printed two-up."""
    if len(frames) == 1:
        return lines
    end = min((other.start for other in frames if other.start > frame.start), default=1e9)
    start = frame.start if frame is not frames[0] else -1e9
    parts = ([word for word in line.words if start <= word.left < end] for line in lines)
    return [TextLine(words) for words in parts if words]
