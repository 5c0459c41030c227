"""Amounts and balances. A second reading is taken only where it mends the chain."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import amount_parser, decimal_mark, side_of
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.repair.looks import Scans, Spot, digits, is_beside
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.money import DecimalMark
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import Row, Statement

_MOST_TRIALS = 60  # each reads the whole file's words again
_MOST_DISSENTS = 12
_PENCE = re.compile(r"\d[.,]\d\d(?![\d./])")
_NUMBER = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,] ?\d{3})+|\d+) ?[.,] ?(\d\d)(?![\d.,]\d)")
_SIGN = re.compile(r"[-–—−+£$€().,]+|CR|DR|OD|[CD]", re.IGNORECASE)


class _Step(NamedTuple):
    """The rows from one stated balance to the next."""

    after: Row | None
    rows: list[Row]
    holds: bool


def mend(scans: Scans) -> None:
    stated = [
        spot
        for statement in scans.statements
        for line in scans.lines_outside_rows(statement)
        for spot in _figures(line.page, line.words)
    ]
    # A stated balance that is left unread would check nothing, so it is taken even if it then fails.
    parse = amount_parser(_mark(scans))
    unread = [spot for spot in stated if parse(spot.text) is None and len(digits(spot.text)) < 12]
    scans.take(_new_amounts(scans, unread))
    everywhere = [
        spot for page, lines in scans.lines.items() for line in lines for spot in _figures(page, line)
    ]
    near = [spot for each in scans.statements for spot in _near_breaks(each, everywhere)]
    for spots in (near, stated, everywhere):
        if _faults(scans.found):
            _take_what_mends(scans, _new_amounts(scans, spots))


def doubts(scans: Scans, statement: Statement) -> Iterator[Query]:
    """Where one balance covers several rows, two misreadings can cancel, so each amount is read twice."""
    steps = [step for step in _steps(statement) if step.holds and len(step.rows) > 1]
    spots = [[spot for row in step.rows for spot in _amount_of(scans, row)] for step in steps]
    second = scans.look(spot for step in spots for spot in step)
    for step in spots:
        dissents = {
            spot: abs(int(digits(second[spot])) - int(digits(spot.text)))
            for spot in step
            if _PENCE.search(second[spot]) and _PENCE.search(spot.text) and spot not in scans.taken
        }
        if rivals := _cancelling({spot: gap for spot, gap in dissents.items() if gap}):
            readings = "; ".join(f"{spot.text} or {second[spot]}" for spot in rivals)
            message = (
                f"the scan can be read in two ways, and both may add up: {readings}. "
                "Check those amounts against the page, or send a clearer scan."
            )
            yield Query("unsure-amounts", message, Status.REVIEW, place=rivals[0].place)


def _cancelling(gaps: dict[Spot, int]) -> Sequence[Spot]:
    """Some of the disagreements that could sum to nothing, each counted either way."""
    if len(gaps) > _MOST_DISSENTS:
        return list(gaps)[:_MOST_DISSENTS]
    sums: dict[int, set[Spot]] = {}
    for size in range(1, len(gaps) + 1):
        for spots in map(set, combinations(gaps, size)):
            other = sums.setdefault(sum(gaps[spot] for spot in spots), spots)
            if other != spots:
                return sorted(other ^ spots)
    return []


def _amount_of(scans: Scans, row: Row) -> list[Spot]:
    lines = (
        line for line in scans.lines.get(row.page or 0, []) if Spot.of(row.page or 0, line[:1]).is_in(row)
    )
    spots = (spot for line in lines for spot in _figures(row.page or 0, line))
    size = str(abs(row.amount_minor or 0))
    return [spot for spot in spots if digits(scans.taken.get(spot, spot.text)).lstrip("0") == size][:1]


def _steps(statement: Statement) -> Iterator[_Step]:
    balance, after, rows = statement.opening_minor, None, []
    for row in statement.rows:
        rows.append(row)
        if row.balance_minor is not None:
            yield _Step(after, rows, _leads(balance, rows, row.balance_minor))
            balance, after, rows = row.balance_minor, row, []
    yield _Step(after, rows, _leads(balance, rows, statement.closing_minor))


def _leads(start: int | None, rows: list[Row], end: int | None) -> bool:
    if any(row.amount_minor is None for row in rows):
        return False
    return start is None or end is None or start + sum(row.amount_minor or 0 for row in rows) == end


def _faults(found: list[Extraction]) -> int:
    faults = sum(query.status is Status.BLOCKED for each in found for query in each.queries)
    statements = [each for each in found if isinstance(each, Statement)]
    for statement in statements:
        amounts = [row.amount_minor for row in statement.rows]
        faults += amounts.count(None) + sum(not step.holds for step in _steps(statement))
        for total, sign in ((statement.total_in_minor, 1), (statement.total_out_minor, -1)):
            faults += total not in (None, sum(each for each in amounts if each and each * sign > 0))
    return faults if statements else 1 << 30


def _near_breaks(statement: Statement, spots: list[Spot]) -> Iterator[Spot]:
    """All from one balance to the next, so that a line that was not taken for a row is among them."""
    for after, rows, holds in _steps(statement):
        ends = [(r.page, y) for r in (after, *rows) if r and r.page and r.box for y in r.box[1::2]]
        if ends and not holds:
            first, last = min(ends), max(ends)
            yield from (spot for spot in spots if first <= (spot.page, spot.middle) <= last)


def _take_what_mends(scans: Scans, changes: dict[Spot, str]) -> None:
    if len(changes) > 1 and not _faults(found := scans.trial(changes)):
        scans.take(changes, found)
        return
    # One at a time, and then in pairs: two misreadings in one step are mended only together.
    groups = [*combinations(changes, 1), *combinations(changes, 2)][:_MOST_TRIALS]
    for group in groups:
        if (faults := _faults(scans.found)) and scans.taken.keys().isdisjoint(group):
            some = {spot: changes[spot] for spot in group}
            if _faults(found := scans.trial(some)) < faults:
                scans.take(some, found)


def _new_amounts(scans: Scans, spots: Iterable[Spot]) -> dict[Spot, str]:
    """The second readings that are amounts, and other amounts than the first."""
    mark = _mark(scans)
    parse = amount_parser(mark)
    changes = {}
    for spot, seen in scans.look(spot for spot in spots if spot not in scans.taken).items():
        text = _punctuated(seen, mark)
        first, second = parse(spot.text), parse(text)
        if (
            second is None
            or not _PENCE.search(text)
            or (first, side_of(spot.text)) == (second, side_of(text))
        ):
            continue
        # A sign is far more often missed than imagined, so a reading that loses one proves nothing.
        if first is None or not (_is_signed(spot.text, first) and not _is_signed(text, second)):
            changes[spot] = text
    return changes


def _is_signed(text: str, minor: int) -> bool:
    return minor < 0 or side_of(text) != 0


def _punctuated(text: str, mark: DecimalMark) -> str:
    """OCR confuses points with commas. Where they stand tells which is which."""
    group = "," if mark == "." else "."
    return _NUMBER.sub(lambda found: re.sub(r"[.,] ?", group, found[1]) + mark + found[2], text)


def _mark(scans: Scans) -> DecimalMark:
    words = (word.text for lines in scans.lines.values() for line in lines for word in line)
    return decimal_mark(filter(_PENCE.search, words)) or "."


def _figures(page: int, line: Sequence[Word]) -> list[Spot]:
    """What may be an amount, however garbled, together with its sign and symbol."""
    runs: list[list[Word]] = [[]]
    for at, word in enumerate(line):
        run = runs[-1]
        is_number = 3 * len(digits(word.text)) >= len(word.text) or bool(_PENCE.search(word.text))
        is_part = is_number or bool(_SIGN.fullmatch(word.text)) or _stands_alone(line, at)
        is_second = is_number and any(_PENCE.search(each.text) for each in run)
        if run and (is_second or not is_part or not is_beside(run[-1], word)):
            runs.append([])
        if is_part:
            runs[-1].append(word)
    spots = (Spot.of(page, run) for run in runs if run)
    return [spot for spot in spots if len(spot.text) > 2 and not is_date(spot.text)]


def _stands_alone(line: Sequence[Word], at: int) -> bool:
    """A short word in a column of its own may be an amount that was read as letters."""
    near = line[max(0, at - 1) : at + 2]
    return at > 0 and len(line[at].text) < 8 and not any(map(is_beside, near, near[1:]))
