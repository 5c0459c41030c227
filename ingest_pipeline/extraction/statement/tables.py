"""Finds the tables in a grid, and sorts their lines into entries and notes. Every cell is still text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from ingest_pipeline.extraction.amounts import is_amount
from ingest_pipeline.extraction.dates import find_dates, is_date
from ingest_pipeline.extraction.statement.arrays import matching
from ingest_pipeline.extraction.statement.columns import (
    ACCOUNT_ROLES,
    BLANKS,
    MONEY_ROLES,
    Columns,
    find_columns,
)
from ingest_pipeline.extraction.statement.descriptions import joined
from ingest_pipeline.extraction.statement.headings import heading_name, is_heading_line
from ingest_pipeline.extraction.statement.notes import (
    FIGURE_LABELS,
    label_start,
    labelled,
    named_account,
    texts_of,
)
from ingest_pipeline.extraction.statement.vocabulary import meaning, mentions, other_kind
from ingest_pipeline.reading.grid import Grid, Line

UNREADABLE = "?"

_SAMPLE_LINES = 300
_CHUNK_ROWS = 5_000
_MOST_NOTES = 500  # in a row; past this, lines that hold no money are not kept
_TIME = re.compile(r"[ T]\d\d?:\d\d.*")
_PENCE = re.compile(r"\d[.,]\d\d(?![\d./-])")


@dataclass
class Table:
    """`entries()` has a column for each role, with `line` and `description`.

    It also has `label`, for an undated line such as a total, and `lead`: a first text that may be a label.
    """

    columns: Columns
    notes: list[Line]
    _batches: list[pa.RecordBatch] = field(default_factory=list)
    _numbers: list[int] = field(default_factory=list)
    _rows: list[list[str]] = field(default_factory=list)
    _labels: dict[int, str] = field(default_factory=dict)
    pending_lines: list[int] = field(default_factory=list)  # those under a heading such as "Pending"

    def add(self, number: int, cells: list[str], label: str = "") -> None:
        if len(self._rows) >= _CHUNK_ROWS:
            self._pack()
        if len(cells) != self.columns.width:
            cells = _squared(cells, self.columns)
        self._numbers.append(number)
        self._rows.append(cells)
        if label:
            self._labels[number] = label
            unwanted = {self.columns.at.get(role) for role in ACCOUNT_ROLES}  # a spreadsheet totals these too
            self._rows[-1] = ["" if place in unwanted else cell for place, cell in enumerate(cells)]

    def continue_text(self, text: str) -> None:
        last = self._rows[-1] = list(self._rows[-1])
        last[self.columns.texts[-1]] += f" {text}"

    def entries(self) -> pa.Table:
        """Hands the entries over, so call it once."""
        self._pack()
        batches, self._batches = self._batches, []
        return pa.Table.from_batches(batches)

    def _pack(self) -> None:
        cells = list(zip(*self._rows, strict=True)) or [()] * self.columns.width
        packed = {role: _tidy(cells[place], role) for role, place in self.columns.at.items()}
        texts = [_squeezed(cells[place]) for place in self.columns.texts] or [[""] * len(self._rows)]
        described = texts[0] if len(texts) == 1 else list(map(joined, *texts))
        packed["description"] = pa.array(described, pa.string())
        packed["lead"] = _labels_among(texts[0])
        packed["line"] = pa.array(self._numbers, pa.int32())
        packed["label"] = pa.array([self._labels.get(n, "") for n in self._numbers], pa.string())
        for last in self._batches[-1:]:  # a column that never changes, such as the account, is held once
            packed = {name: last[name] if last[name].equals(new) else new for name, new in packed.items()}
        self._batches.append(pa.record_batch(packed))
        self._numbers, self._rows, self._labels = [], [], {}


def _tidy(cells: Sequence[str], role: str) -> pa.Array:
    texts = pc.utf8_ltrim(pc.utf8_trim_whitespace(pa.array(cells, pa.string())), "'\ufeff")
    if role in ("date", "other_date") and any(":" in cell for cell in cells[:3]):
        return pc.replace_substring_regex(texts, f"(,| at| -)?{_TIME.pattern}", "")
    return texts if role == "direction" else pc.if_else(pc.is_in(texts, pa.array(BLANKS)), "", texts)


def _labels_among(texts: Sequence[str]) -> pa.Array:
    """Only the texts that start as a label does, so that the column stays small."""
    column = pa.array(texts, pa.string())
    return pa.array(
        [
            text if fits else ""
            for text, fits in zip(texts, matching(column, label_start()).tolist(), strict=True)
        ],
        pa.string(),
    )


def _squeezed(cells: Sequence[str]) -> list[str]:
    # Banks lead with an apostrophe to stop spreadsheets from reading text as a number.
    return [" ".join(cell.split()).removeprefix("'") for cell in cells]


def _squared(cells: list[str], columns: Columns) -> list[str]:
    """A line at the table's width. Spare cells are text split at a comma, unless a figure may have been."""
    square, spare = cells[: columns.width], [cell for cell in cells[columns.width :] if cell.strip()]
    square += [""] * (columns.width - len(square))
    if not spare:
        return square
    for place in (columns.at[role] for role in MONEY_ROLES if role in columns.at):
        if re.fullmatch(r"\D*\d+", cells[place].strip()) and is_amount(cells[place + 1].rstrip(")")):
            square[place] = UNREADABLE
    if columns.texts:
        square[columns.texts[-1]] = ",".join([square[columns.texts[-1]], *spare])
    return square


@lru_cache(maxsize=16_384)
def _is_day(text: str) -> bool:
    return is_date(text)


def _is_dated(cell: str) -> bool:
    # Without its time, a date is one of few and is found in the cache.
    return _is_day(cell if ":" not in cell else _TIME.sub("", cell))


def _looks_like_entry(cells: Sequence[str]) -> bool:
    dates = [cell for cell in cells if _is_dated(cell)]
    return bool(dates) and any(is_amount(cell) for cell in cells if cell not in dates)


def _sample(lines: Sequence[Line]) -> list[list[str]]:
    """The entries among the lines, as far as the next headings."""
    rows = []
    for _, cells in lines:
        if _looks_like_entry(cells):
            rows.append(cells)
        elif is_heading_line(cells):
            break
    return rows


def _first_table(head: list[Line]) -> tuple[int, Columns | str | None]:
    """Where the first table's lines start, and its columns or else what kind of document this is."""
    known = next((i for i, (_, cells) in enumerate(head) if is_heading_line(cells)), None)
    entries = [
        i for i, (_, cells) in enumerate(head) if _looks_like_entry(cells) and not any(labelled(cells[:1]))
    ]
    # A dated figure above the headings is a note, but a run of them is a table with no headings of its own.
    if known is not None and sum(i < known and len(head[i][1]) == len(head[known][1]) for i in entries) < 4:
        start, headings = known + 1, head[known][1]
    else:
        start = entries[0] if entries else len(head)
        above = head[start - 1][1] if entries and start else []
        worded = [cell for cell in above if cell.strip() and not re.search(r"\d", cell)]
        headings = above if entries and len(worded) >= max(3, len(head[start][1]) - 1) else []
    for _, cells in head[:start]:
        names = [heading_name(cell) for cell in cells if cell.strip()]
        if kind := other_kind(names if len(names) > 2 else [], cells[:1] if len(names) == 1 else []):
            return start, kind
    return start, find_columns(headings, _sample(head[start:]))


def find_tables(grid: Grid) -> list[Table] | str:
    """The tables of movements, or the name of another kind of document."""
    lines = grid.lines()
    head = list(islice((line for line in lines if "".join(line[1]).strip()), _SAMPLE_LINES))
    start, columns = _first_table(head)
    if not isinstance(columns, Columns):
        return columns or []
    above = head[: start - bool(columns.names)]
    sorter = _Sorter(Table(columns, above))
    sorter.read(chain(head[start:], lines))
    return sorter.tables


class _Sorter:
    """Deals lines out to tables. New headings, or a note that names another account, start a new one."""

    def __init__(self, first: Table) -> None:
        self.tables = [first]
        self.between: list[Line] = []  # the notes since the last entry
        self.last_entry = -1
        self.pending = _under_pending_heading(first.notes)

    def read(self, lines: Iterator[Line]) -> None:
        rest: Iterator[Line] | None = lines
        while rest is not None:
            rest = self._read_to_new_headings(rest)
        self.tables[-1].notes += self.between

    def _read_to_new_headings(self, lines: Iterator[Line]) -> Iterator[Line] | None:
        columns = self.tables[-1].columns
        date_at = columns.at["date"]
        for number, cells in lines:
            if len(cells) > date_at and _is_dated(cells[date_at]):
                self._enter(number, cells)
            elif not is_heading_line(cells):
                self._sort_undated(number, cells, columns)
            elif tuple(map(heading_name, cells)) != columns.names:
                ahead = list(islice(lines, _SAMPLE_LINES))
                self._start_table(find_columns(cells, _sample(ahead)) or columns)
                return chain(ahead, lines)
        return None

    def _start_table(self, columns: Columns) -> None:
        """The notes since the last entry are the old table's as far as one names an account."""
        split = next((i for i, note in enumerate(self.between) if named_account([note])), len(self.between))
        self.pending = _under_pending_heading(self.between)
        self.tables[-1].notes += self.between[:split]
        self.tables.append(Table(columns, self.between[split:]))
        self.between, self.last_entry = [], -1

    def _enter(self, number: int, cells: list[str], label: str = "") -> None:
        if self.between:
            table, account = self.tables[-1], named_account(self.between)
            if account and self.last_entry >= 0 and account != named_account(table.notes):
                self._start_table(table.columns)
            else:
                self.pending = _under_pending_heading(self.between)
                table.notes += self.between
                self.between = []
        self.tables[-1].add(number, cells, label)
        self.last_entry = number
        if self.pending:
            self.tables[-1].pending_lines.append(number)

    def _sort_undated(self, number: int, cells: list[str], columns: Columns) -> None:
        used = {place: cell.strip() for place, cell in enumerate(cells) if cell.strip() not in BLANKS}
        if not used:
            return
        label = next(labelled([cell for cell in used.values() if not is_amount(cell)][:2]), ("", []))[0]
        money = [role for role in MONEY_ROLES if is_amount(used.get(columns.at.get(role, -1), ""))]
        if label in ("account", "sort_code") and not _PENCE.search(" ".join(used.values())):
            money = []  # an account's number is no amount
        if money and label in FIGURE_LABELS:
            self._enter(number, cells, label)
        elif money == ["balance"] and len(used) == 1:
            self._enter(number, cells, "balance")
        elif self._continues(number, used, columns) and label not in FIGURE_LABELS:
            self.tables[-1].continue_text(" ".join(used.values()))
            self.last_entry = number
        elif (money and label != "aside") or (not label and _holds_an_entry(list(used.values()))):
            self._enter(number, cells)
        elif len(self.between) < _MOST_NOTES:
            self.between.append((number, cells))

    def _continues(self, number: int, used: dict[int, str], columns: Columns) -> bool:
        return number == self.last_entry + 1 and set(used) <= set(columns.texts)


def _holds_an_entry(texts: list[str]) -> bool:
    """Whether a line is a movement whose cells have slipped or run together."""
    whole = " ".join(texts)[:1000]
    days = find_dates(whole)
    return bool(days) and _PENCE.search(whole.replace(days[0], "")) is not None and days[0] in whole[:40]


def _under_pending_heading(notes: Sequence[Line]) -> bool:
    last = "".join(texts_of(notes[-1:]))
    heading = len(last.split()) <= 3 and not re.search(r"\d|(?i:\bno\b|clud)", last)
    return heading and (mentions(last, "pending_heading") or meaning(last, "status") == "pending")
