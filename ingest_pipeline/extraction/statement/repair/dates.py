"""Dates. No balance protects them, so each needs two readings that agree, or equal neighbours that have."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from rapidfuzz.fuzz import ratio

from ingest_pipeline.extraction.dates import ORDERS, find_dates, is_date, read_date
from ingest_pipeline.extraction.statement.columns import BLANKS
from ingest_pipeline.extraction.statement.repair.looks import Scans, Spot, digits, is_beside
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import Row, Statement

_ANY_YEAR = Span(dt.date(2000, 1, 1), dt.date(2000, 12, 31))
_MOST_WORDS = 5  # Monday 2 March 2026 is four
_MOST_QUERIES = 5
_NEIGHBOURS = 3  # on each side
_ALIKE = 70  # per cent of its shape that a garbled date shares with a sound one
_LOOKALIKES = str.maketrans("OoIl|", "00111")


def mend(scans: Scans) -> None:
    columns = [_column(scans, statement) for statement in scans.statements]
    changes = {}
    for statement, column in zip(scans.statements, columns, strict=True):
        spots = [*_unsupported(column), *_stated(scans, statement)]
        for spot, seen in scans.look(spots).items():
            second = _tidied(seen)
            if not is_date(second) or _days(spot.text) == _days(second):
                continue
            if not is_date(spot.text) or (spot in column and _only_second_fits(column, spot, second)):
                changes[spot] = second
    scans.take(changes)


def doubts(scans: Scans, statement: Statement) -> list[Query]:
    column = _column(scans, statement)
    shapes = {_shape(spot.text) for spot in column if is_date(spot.text)}
    period = {statement.period_start, statement.period_end}
    stated = [spot for spot in _stated(scans, statement) if period & set(_days(spot.text))]
    blots = set(scans.inked(_blanks(column, statement)))
    queries = []
    for spot, seen in scans.look([*_unsupported(column), *stated]).items():
        second = _tidied(seen)
        if spot in scans.taken:
            is_settled = is_date(spot.text) or _is_borne_out(column, spot, second, statement)
        elif is_date(spot.text):
            is_settled = _agree(spot.text, second) or (spot in column and _is_hemmed_in(column, spot, second))
        else:
            is_settled = not (spot in blots or _resembles(spot.text, shapes) or _resembles(second, shapes))
        if not is_settled:
            queries.append(_query(statement, spot, second))
    return queries[:_MOST_QUERIES]


def _blanks(column: list[Spot], statement: Statement) -> Iterator[Spot]:
    """Where nothing was read, in the rows that share the date above."""
    for page, group in groupby(column, lambda spot: spot.page):
        here = list(group)
        for row in (row for row in statement.rows if row.page == page):
            own = [spot for spot in here if spot.is_in(row)]
            if not any(is_date(spot.text) for spot in own):
                yield from (spot for spot in own if not spot.words)


def _query(statement: Statement, spot: Spot, second: str) -> Query:
    readings = " and as ".join(repr(text) if text else "nothing" for text in (spot.text, second))
    message = (
        f"a date on the scan was read as {readings}. Check it against the page, then correct or accept it."
    )
    place = next((row.place for row in statement.rows if spot.is_in(row)), spot.place)
    return Query("unsure-date", message, Status.REVIEW, place=place)


def _days(text: str, period: Span = _ANY_YEAR) -> tuple[dt.date | None, ...]:
    return tuple(read_date(text, order, period) for order in ORDERS)


def _agree(first: str, second: str) -> bool:
    """Or differ only in their punctuation."""
    bare = [re.sub(r"[\W_]", "", text).lower() for text in (first, second)]
    return _days(first) == _days(second) or bare[0] == bare[1]


def _tidied(text: str) -> str:
    """A letter O or l in a day or year can only be a digit."""
    number = r"(?<![A-Za-z])[\dOoIl|]{1,4}(?![A-Za-z])|^[\dOoIl|]{2}(?=[A-Z][A-Za-z]{2})"
    return re.sub(number, lambda found: found[0].translate(_LOOKALIKES), text.strip(" .,:|'"))


def _resembles(text: str, shapes: set[str]) -> bool:
    return bool(digits(text)) and any(ratio(_shape(text), shape) >= _ALIKE for shape in shapes)


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", text))


def _unsupported(column: list[Spot]) -> list[Spot]:
    """All but the dates that stand between two of the same."""
    dated = [spot for spot in column if is_date(spot.text)]
    runs = zip(dated, dated[1:], dated[2:], strict=False)
    supported = {spot for before, spot, after in runs if before.text == spot.text == after.text}
    return [spot for spot in column if spot not in supported]


def _only_second_fits(column: list[Spot], spot: Spot, second: str) -> bool:
    return _fits(column, spot, second) and not _fits(column, spot, spot.text)


def _is_hemmed_in(column: list[Spot], spot: Spot, second: str) -> bool:
    """Whether the neighbours allow the first reading and rule out the second."""
    return is_date(second) and _fits(column, spot, spot.text) and not _fits(column, spot, second)


def _fits(column: list[Spot], spot: Spot, text: str) -> bool:
    """Whether the text falls between the spot's neighbours, in a column that is otherwise in order."""
    above, below = _neighbours(column, spot)
    return bool(above and below) and _are_in_order([*above, text, *below])


def _is_borne_out(column: list[Spot], spot: Spot, text: str, statement: Statement) -> bool:
    """A date read only once must fall between its neighbours, or in the period without upsetting them."""
    if _fits(column, spot, text):
        return True
    if not (statement.period_start and statement.period_end):
        return False
    period = Span(statement.period_start, statement.period_end)
    above, below = _neighbours(column, spot)
    upsets = _are_in_order([*above, *below], period) and not _are_in_order([*above, text, *below], period)
    return not upsets and any(day and period.holds(day) for day in _days(text, period))


def _neighbours(column: list[Spot], spot: Spot) -> tuple[list[str], list[str]]:
    """The nearest dates above and below, as first read."""
    at = column.index(spot)
    above, below = ([s.text for s in side if is_date(s.text)] for side in (column[:at], column[at + 1 :]))
    return above[-_NEIGHBOURS:], below[:_NEIGHBOURS]


def _are_in_order(texts: list[str], period: Span = _ANY_YEAR) -> bool:
    for reading in zip(*(_days(text, period) for text in texts), strict=True):
        days = [day for day in reading if day]
        if len(days) == len(texts) and days in (sorted(days), sorted(days, reverse=True)):
            return True
    return False


def _stated(scans: Scans, statement: Statement) -> Iterator[Spot]:
    """Dates outside the table. The period among them gives a year to rows that print none."""
    for line in scans.lines_outside_rows(statement):
        if digits(line.text):
            yield from (spot for spot in _dates_on(line.page, line.words) if find_dates(spot.text))


def _dates_on(page: int, line: Sequence[Word]) -> Iterator[Spot]:
    start = 0
    while start < len(line):
        end = start + 1
        while end < min(len(line), start + _MOST_WORDS) and is_beside(line[end - 1], line[end]):
            end += 1
        runs = (line[start:stop] for stop in range(end, start, -1))
        run = next((run for run in runs if is_date(" ".join(word.text for word in run))), ())
        if run:
            yield Spot.of(page, run)
        start += len(run) or 1


def _column(scans: Scans, statement: Statement) -> list[Spot]:
    """What stands where the rows' dates do, line by line down the pages: dates, words or nothing."""
    rows: dict[int, list[Row]] = {}
    for row in statement.rows:
        if row.page in scans.lines and row.page and row.box:
            rows.setdefault(row.page, []).append(row)
    found = {page: _row_dates(scans, page, here) for page, here in sorted(rows.items())}
    everywhere = [spot for dated in found.values() for spot in dated.values()]
    column = []
    for page, dated in found.items() if everywhere else ():
        known = list(dated.values()) or everywhere
        left, right = (median(spot.box[side] for spot in known) for side in (0, 2))
        for at, line in _table_lines(scans, page, rows[page]):
            words = [
                w for w in line.words if left <= (w.left + w.right) / 2 <= right and w.text not in BLANKS
            ]
            if at in dated:  # "OS Mar 22" ends with a date, but is not that date
                before = [word for word in words if word.left < dated[at].box[0]]
                column.append(Spot.of(page, [*before, *dated[at].words]))
            elif words:
                column.append(Spot.of(page, words))
            elif not any(spot.box[1] < line.box[3] and line.box[1] < spot.box[3] for spot in dated.values()):
                column.append(Spot(page, (left, line.box[1], right, line.box[3])))
    return column


def _table_lines(scans: Scans, page: int, rows: list[Row]) -> Iterator[tuple[int, Spot]]:
    """From the line above the first row, where a date may stand as a heading, to the last row."""
    lines = [Spot.of(page, line) for line in scans.lines[page]]
    inside = [at for at, line in enumerate(lines) if any(map(line.is_in, rows))]
    for at in range(max(0, inside[0] - 1), inside[-1] + 1) if inside else ():
        yield at, lines[at]


def _row_dates(scans: Scans, page: int, rows: list[Row]) -> dict[int, Spot]:
    """By line, the dates in the column that most often gives the rows theirs."""
    dates = [
        (at, spot) for at, line in _table_lines(scans, page, rows) for spot in _dates_on(page, line.words)
    ]
    used = [spot for _, spot in dates if _dates_a_row(spot, rows)]
    if not used:
        return {}
    lefts = [spot.box[0] for spot in used]
    reach = 2 * (used[0].box[3] - used[0].box[1])
    left = max(sorted(lefts), key=lambda left: sum(abs(other - left) < reach for other in lefts))
    return {at: spot for at, spot in dates if abs(spot.box[0] - left) < reach}


def _dates_a_row(spot: Spot, rows: list[Row]) -> bool:
    """Whether it is the date of its own row or, standing in none, of the next one down."""
    below = [row for row in rows if row.box and row.box[3] >= spot.middle]
    row = min(below, key=lambda row: row.box[1] if row.box else 0, default=None)
    days = {(day.month, day.day) for day in _days(spot.text) if day}
    return row is not None and (row.date is None or (row.date.month, row.date.day) in days)
