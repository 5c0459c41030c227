"""Statements from scans: mended by looking again, and never by arithmetic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ingest_pipeline.extraction.statement.repair import account, dates, figures
from ingest_pipeline.extraction.statement.repair.looks import Scans
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.page import Page
from ingest_pipeline.model.statement import Statement

Reader = Callable[[Iterable[Page], Hints], list[Extraction]]


def read_repaired(read: Reader, pages: Sequence[Page], hints: Hints) -> list[Extraction]:
    """What `read` finds once the doubtful cells of scanned pages have been read a second time."""
    scans = Scans(pages, lambda mended: read(mended, hints))
    if not scans.statements:
        return scans.found
    dates.mend(scans)
    figures.mend(scans)
    return [_with_evidence(scans, each) if isinstance(each, Statement) else each for each in scans.found]


def _with_evidence(scans: Scans, statement: Statement) -> Statement:
    doubts = (
        *figures.doubts(scans, statement),
        *dates.doubts(scans, statement),
        *account.doubts(scans, statement),
    )
    return replace(statement, queries=statement.queries + doubts, rereadings=scans.rereadings(statement))
