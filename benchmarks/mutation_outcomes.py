"""What became of a damaged file, judged against the amounts that its sample was written from."""

import pickle
import traceback
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.query import Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.contract import validate

_MOST_MEMORY = 1_500_000_000  # a damaged page can go to OCR, which takes up to 1.1 GB
_MOST_ADDRESSES = 6 << 30  # libraries reserve far more than they use
_HINTS = Hints(date_order="day-first", spending="negative")  # so that no question hides a wrong reading


class Outcome(StrEnum):
    """From best to worst. The four before the last are `ready` with other amounts, and add up."""

    REFUSED = "Refused"
    QUERIED = "Queried"
    SAME = "Ready, same amounts"
    UNPROVABLE = "No balances"
    SHORTER = "End rows lost"
    FIRST_ROW = "First row differs"
    ANOTHER = "Another sound document"
    FAILED = "Failed"


def judge(path: Path, amounts: list[int], proof: str) -> tuple[Outcome, str]:
    """The worst outcome among the file's documents, and its cause."""
    found = [_judged(document, amounts, proof) for document in extract_file(path, _HINTS)]
    return max(found, key=lambda each: list(Outcome).index(each[0]))


def capped(path: Path, amounts: list[int], proof: str) -> tuple[Outcome, str]:
    """`judge`, for a worker on Linux."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (_MOST_ADDRESSES, _MOST_ADDRESSES))
    try:
        found = judge(path, amounts, proof)
    except BaseException:  # a panic in Rust is no Exception
        return Outcome.FAILED, traceback.format_exc(-2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return (Outcome.FAILED, f"it took {peak:,} bytes of memory") if peak > _MOST_MEMORY else found


@lru_cache(256)
def _verdict(pickled: bytes) -> Verdict:
    """Much damage changes nothing that is read, and checking is the slower half."""
    return validate(pickle.loads(pickled))


def _judged(document: Any, amounts: list[int], proof: str) -> tuple[Outcome, str]:
    verdict = _verdict(pickle.dumps(document))
    for query in verdict.queries:
        if query.code in ("reader-failed", "uncheckable"):  # a traceback that was caught
            return Outcome.FAILED, query.message
    if verdict.status is not Status.READY:
        return Outcome.REFUSED if document.kind == "unknown" else Outcome.QUERIED, ""
    read = _amounts(document)
    if sorted(read) == sorted(amounts):
        return Outcome.SAME, ""
    cause = f"ready with {read}, not {amounts}"
    if proof == "running" and isinstance(document, Statement):
        return _beside_running_balances(document, amounts), cause
    if document.route in ("ubl", "cii", "facturx") and read == [-amount for amount in amounts]:
        return Outcome.ANOTHER, cause  # one digit of its type code makes it a credit note
    if document.kind == "trial_balance" and _cancel_out(read, amounts):
        return Outcome.ANOTHER, cause
    return Outcome.UNPROVABLE if proof == "none" else Outcome.FAILED, cause


def _cancel_out(read: list[int], amounts: list[int]) -> bool:
    """Whether the rows are as many, and each side comes to the same total."""
    return len({(len(rows), sum(rows), sum(map(abs, rows))) for rows in (read, amounts)}) == 1


def _amounts(document: Any) -> list[int]:
    match document.kind:
        case "statement":
            return [row.amount_minor for row in document.rows]
        case "settlement":
            return [line.net_minor for line in document.lines]
        case "trial_balance":
            return [row.net_minor for row in document.rows]
        case "payslip":
            figures = [document.gross_minor, document.tax_minor, document.ni_minor, document.net_minor]
        case _:
            figures = [document.net_minor, document.vat_minor, document.gross_minor]
    return [figure or 0 for figure in figures]


def _beside_running_balances(statement: Statement, amounts: list[int]) -> Outcome:
    """With no opening or closing balance, nothing shows a lost end, or vouches for the first amount."""
    read = _amounts(statement)
    if all(row.balance_minor is None for row in statement.rows):
        return Outcome.UNPROVABLE
    stretches = [amounts[start : start + len(read)] for start in range(len(amounts) - len(read) + 1)]
    if read in stretches:
        return Outcome.SHORTER
    return Outcome.FIRST_ROW if any(read[1:] == stretch[1:] for stretch in stretches) else Outcome.FAILED
