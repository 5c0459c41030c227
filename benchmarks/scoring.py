"""Compare what was read from a generated document with the truth about it."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.layout import TYPE_CODES
from ingest_pipeline.demo.printing.statement.printer import Printed
from ingest_pipeline.inspection import inspect_file
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.statement import Statement

_CODES = {code for codes in TYPE_CODES for code in codes}


class Score(NamedTuple):
    read: bool
    ready: bool
    wrong: bool  # and yet ready
    passed: bool  # read and ready if the document is sound; not ready if it is not
    faults: list[str]
    traits: str = ""


def score_statements(
    path: Path, printed: Printed, *, password: str | None = None, likeness: int = 100
) -> Score:
    """`likeness` is how near, out of 100, each description must be."""
    found = inspect_file(path, password=password)
    faults, wrong = [], False
    if len(found) != len(printed.truth):
        faults.append(f"{len(found)} documents for {len(printed.truth)}")
    for statement, verdict in found:
        if not isinstance(statement, Statement):
            faults.append("not read as a statement")
            continue
        truth = min(printed.truth, key=lambda history: len(list(_wrong_figures(statement, history))))
        errors = list(_wrong_figures(statement, truth))
        wrong |= verdict.status is Status.READY and bool(errors or printed.tampering)
        faults += errors or [*_unread(statement, truth), *_wrong_descriptions(statement, truth, likeness)]
    read, ready = not faults, all(verdict.status is Status.READY for _, verdict in found)
    faults += [f"{query.code}: {query.told(path.name)}" for _, verdict in found for query in verdict.queries]
    passed = not wrong if printed.tampering else read and ready
    traits = f"{printed.tampering or 'sound'}, {len(printed.sheets)} pages, {printed.layout}"
    return Score(read, ready, wrong, passed, faults, traits)


def _fields(statement: Statement, truth: History) -> dict[str, tuple[object, object]]:
    digits, true_digits = (re.sub(r"\D", "", account or "") for account in (statement.account, truth.account))
    same_account = len(digits) >= min(8, len(true_digits)) and true_digits.endswith(
        digits[-len(true_digits) :]
    )
    return {
        "account": (truth.account if same_account else statement.account, truth.account),
        "start": (statement.period_start, truth.start),
        "end": (statement.period_end, truth.end),
        "opening": (statement.opening_minor, truth.opening_minor),
        "closing": (statement.closing_minor, truth.closing_minor),
    }


def _wrong_figures(statement: Statement, truth: History) -> Iterator[str]:
    read = Counter((row.date, row.amount_minor) for row in statement.rows)
    true = Counter((movement.day, movement.amount_minor) for movement in truth.movements)
    for words, rows in (("missing", true - read), ("not printed", read - true)):
        if rows:
            day, amount = next(iter(rows))
            yield f"{rows.total()} rows {words}, first {day} {amount}"
    for name, (value, expected) in _fields(statement, truth).items():
        if value not in (None, expected):
            yield f"{name} {value} for {expected}"
    if statement.currency not in (None, "GBP"):
        yield f"currency {statement.currency} for GBP"


def _unread(statement: Statement, truth: History) -> Iterator[str]:
    return (f"{name} not read" for name, (value, _) in _fields(statement, truth).items() if value is None)


def _wrong_descriptions(statement: Statement, truth: History, likeness: int) -> Iterator[str]:
    read: dict[object, list[str]] = {}
    for row in statement.rows:
        words = (word for word in row.description.split() if word not in _CODES)
        read.setdefault((row.date, row.amount_minor), []).append(" ".join(words))
    for day, text, amount, _ in truth.movements:
        if all(fuzz.ratio(text, candidate) < likeness for candidate in read[day, amount]):
            yield f"description {read[day, amount][0]!r} for {text!r}"
