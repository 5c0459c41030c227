"""Gathers a table's lines into entries: one amount each, with its date and the whole of its description."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ingest_pipeline.extraction.dates import is_date, read_date
from ingest_pipeline.extraction.statement.printed.columns import Cells
from ingest_pipeline.extraction.statement.printed.sheets import Run
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.query import Box
from ingest_pipeline.reading.layout import overlap

# How much wider than the space between an entry's lines the space between entries must be, to count.
_CLEAR_GAP = 1.1
_CLEAR_GAP_ON_A_SCAN = 1.25
# In heights of the text.
_WIDE_SPACE = 2.5
_SHARED_HEIGHT = 0.25


@dataclass(slots=True, eq=False)
class Entry:
    """With no amount and no text, it is a balance on a line of its own."""

    run: Run
    anchor: Cells  # the line with the amount
    above: list[Cells] = field(default_factory=list)
    below: list[Cells] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)
    is_balance: bool = False

    @property
    def lines(self) -> list[Cells]:
        return [*self.above, self.anchor, *self.below]

    @property
    def description(self) -> str:
        if not self.above and not self.below:
            return self.anchor.text
        headings = [heading.box for heading in self.run.frame.headings]
        pieces = [piece for cells in self.lines for piece in _in_columns(cells.texts, headings)]
        return " ".join(text for _, text in sorted(pieces, key=lambda piece: piece[0]))

    @property
    def box(self) -> Box:
        lines = [cells for cells in self.lines if cells.page == self.anchor.page]
        frame = self.run.frame
        left = min(frame.headings[0].box.left, *[cells.left for cells in lines])
        right = max(frame.headings[-1].box.right, *[cells.right for cells in lines])
        return left, lines[0].top, right, lines[-1].bottom


def _in_columns(pieces: Sequence[Word], headings: Sequence[Word]) -> Iterator[tuple[int, str]]:
    """Each piece of a line with its column. A wide space starts no column, unless under the next heading."""
    column, end = 0, -1e9
    for piece in pieces:
        own = bisect_right(headings, piece.left, key=lambda heading: heading.right)
        is_headed = any(overlap(piece, heading) > 0 for heading in headings[own : own + 1])
        if is_headed or piece.left - end > _WIDE_SPACE * (piece.bottom - piece.top):
            column = own
        end = piece.right
        yield column, piece.text


def entries_of(runs: Sequence[Run], is_scan: bool) -> list[Entry]:
    """How lines attach to amounts is decided once, for all of a statement's runs."""
    lines = [(cells, run) for run in runs for cells in run.lines]
    _mend_wrapped_dates([cells for cells, _ in lines])
    if is_scan:
        _mend_lifted_amounts([cells for cells, _ in lines])
    entries: list[Entry] = []
    gaps: list[list[Cells]] = [[]]  # the lines before each entry, and after the last
    for place, (cells, run) in enumerate(lines):
        following = lines[place + 1][0] if place + 1 < len(lines) else None
        if cells.moves:
            entries.append(Entry(run, cells))
        elif cells.figures and not _lends_balance(cells, entries[-1] if entries else None, following):
            entries.append(Entry(run, cells, is_balance=not _has_lost_amount(cells, entries, following)))
        else:
            gaps[-1].append(cells)
            continue
        gaps.append([])
    if entries:
        _share_out(entries, gaps, _CLEAR_GAP_ON_A_SCAN if is_scan else _CLEAR_GAP)
    return entries


def _mend_wrapped_dates(lines: list[Cells]) -> None:
    dated, last = [], None
    for cells in lines:
        if cells.dates:
            last = cells
        elif cells.wrapped and last:
            dated.append((last, cells.wrapped))
            last = None
    # One year alone is a heading for the rows below it.
    is_usual = 2 * len(dated) > sum(bool(cells.dates) for cells in lines) or len(dated) > 2
    for cells, rest in dated:
        role, start = next(iter(cells.dates.items()))
        if not is_date(start) and is_date(start + rest):
            cells.dates[role] = start + rest
        elif is_usual and not read_date(start) and read_date(f"{start} {rest}"):
            cells.dates[role] = f"{start} {rest}"


def _mend_lifted_amounts(lines: list[Cells]) -> None:
    """OCR may join an amount to a description half a line above it, and so part it from its date."""
    for above, cells in pairwise(lines):
        shared = (above.bottom - cells.top) / (cells.bottom - cells.top) if above.page == cells.page else 0
        is_bare_date = cells.dates and not cells.texts and not cells.moves
        if is_bare_date and above.moves and not above.dates and shared > _SHARED_HEIGHT:
            cells.figures, above.figures = above.figures | cells.figures, {}


def _lends_balance(cells: Cells, entry: Entry | None, following: Cells | None) -> bool:
    """Gives a balance to the amount on another line of the same entry."""
    if (
        entry
        and not cells.dates
        and "balance" not in entry.anchor.figures
        and entry.anchor.page == cells.page
    ):
        entry.anchor.figures |= cells.figures
        return True
    if entry and cells.texts and following and following.moves and not following.dates:
        return following.figures.setdefault("balance", cells.figures["balance"]) is cells.figures["balance"]
    return False


def _has_lost_amount(cells: Cells, entries: list[Entry], following: Cells | None) -> bool:
    moved = bool(entries) and entries[-1].anchor.figures.get("balance") != cells.figures["balance"]
    return moved and bool(cells.texts) and following is not None


def _share_out(entries: list[Entry], gaps: list[list[Cells]], clear: float) -> None:
    """Parts the lines between two amounts: by a date, by the spacing, or as the other entries are set."""
    undated = sum(not entry.anchor.dates for entry in entries if not entry.is_balance)
    first = next((place for place, entry in enumerate(entries) if not entry.is_balance), 0)
    has_date = [any(cells.dates for cells in gap) for gap in gaps]
    dates_follow = not entries[first].anchor.dates and not has_date[first] and has_date[-1] and undated > 0
    anchors: list[Entry | None] = [None, *entries, None]
    cuts = [
        _cut(before, gap, after, dates_follow, clear) if gap else 0
        for (before, after), gap in zip(pairwise(anchors), gaps, strict=True)
    ]
    known = [(gap, cut) for gap, cut in zip(gaps, cuts, strict=True) if cut is not None]
    trailing = sum(any(cells.texts for cells in gap[:cut]) for gap, cut in known)
    leading = sum(any(cells.texts for cells in gap[cut:]) for gap, cut in known)
    for (before, after), gap, cut in zip(pairwise(anchors), gaps, cuts, strict=True):
        if cut is None and before:
            is_centred = 3 * min(leading, trailing) > max(leading, trailing)
            own = sum(cells.page == before.anchor.page for cells in gap)
            centred = own if after and after.anchor.page != before.anchor.page else len(before.above)
            cut = centred if is_centred else 0 if leading > trailing else len(gap)
        if before:
            before.below = gap[:cut]
        if after:
            after.above = gap[cut:]
    for entry in entries:
        dated = [cells for cells in entry.above if cells.dates]
        if dated and (entry.anchor.dates or len(dated) > 1):  # a dated notice with no amount is no part of it
            own = entry.above.index(dated[-1]) if not entry.anchor.dates else len(entry.above)
            entry.above = entry.above[own:]
        lines = [entry.anchor, *reversed(entry.above), *entry.below]
        entry.dates = next((cells.dates for cells in lines if cells.dates), {})


def _cut(
    before: Entry | None, gap: list[Cells], after: Entry | None, dates_follow: bool, clear: float
) -> int | None:
    """How many of the lines belong to the entry above, if these lines alone show it."""
    if before is None or (before.is_balance and after):
        return 0
    dated = None if dates_follow else next((place for place, cells in enumerate(gap) if cells.dates), None)
    if after is None or after.is_balance:
        return len(gap) if dated is None else dated
    spaced = _widest_space([before.anchor, *gap, after.anchor], clear)
    if dated is not None:
        # A date may be centred on its entry, below the first line of the description.
        return spaced if spaced is not None and spaced < dated and not after.anchor.dates else dated
    if before.anchor.page != after.anchor.page and not dates_follow:
        # Most banks keep an entry on one page, but some break it anywhere.
        own = sum(cells.page == before.anchor.page for cells in gap)
        return own if 0 < own < len(gap) else None
    if before.run is not after.run and not dates_follow:
        return sum(cells.top <= before.run.lines[-1].top for cells in gap)
    return len(gap) if dates_follow and spaced is None else spaced


def _widest_space(lines: list[Cells], clear: float) -> int | None:
    if lines[0].page != lines[-1].page:
        return None
    spaces = [(other.top + other.bottom) - (one.top + one.bottom) for one, other in pairwise(lines)]
    widest, second = sorted(spaces, reverse=True)[:2]
    return spaces.index(widest) if widest > clear * second else None
