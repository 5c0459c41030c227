"""What a person needs to see to check a figure."""

from dataclasses import dataclass
from typing import Literal

from ingest_pipeline.model.page import Word
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.results import Document
from ingest_pipeline.model.statement import Row


@dataclass(frozen=True)
class Picture:
    """A page, in the same points as its boxes."""

    jpeg: bytes
    width: float
    height: float
    pages: int  # in its file
    words: tuple[Word, ...] = ()  # of a text page; a scan is not read again just to be shown


@dataclass(frozen=True, kw_only=True)
class Spot:
    """A place in a stored document, with what was read there."""

    document: Document
    kind: str
    place: Place
    is_paged: bool
    fields: dict[str, str]  # that a person may set, as they would type them
    rows: list[Row]  # of a statement: those that could be at fault, and their neighbours
    row: Row | None  # the one at the place
    first_line: int | None  # of the statement's first row
    lines: list[tuple[int, list[str]]]  # of a file that has no pages, around the place


MonthState = Literal["proved", "posted", "queried", "missing", "none"]


@dataclass(frozen=True, kw_only=True)
class Overview:
    months: list[str]
    states: dict[str, list[MonthState]]  # by account. `posted` is from an export with no balances to prove it
