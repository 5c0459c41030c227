"""What a reader found in a file, before anything has checked it."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Box, Query

DateOrder = Literal["day-first", "month-first"]
Spending = Literal["negative", "positive"]


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the books know. A hint settles only what the file itself leaves open."""

    date_order: DateOrder | None = None
    spending: Spending | None = None  # how this account's exports sign money going out
    is_card: bool | None = None


@dataclass(frozen=True, slots=True)
class Rereading:
    """A spot on a scan whose second reading was taken in place of its first."""

    page: int
    box: Box
    first: str
    second: str


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """One document found in a file. On its own, one that is of no kind we can post."""

    kind: ClassVar[str] = "unknown"

    route: str  # how it was read: csv, xlsx, xls, docx, ofx, qif, camt053, mt940, or none
    queries: tuple[Query, ...] = ()  # the reader's own doubts; validation adds to them
    open_to_hints: bool = False  # other Hints might have given another reading
    rereadings: tuple[Rereading, ...] = ()

    @property
    def span(self) -> Span | None:
        """The days that the document covers."""
        return None


def unreadable(code: str, message: str, route: str = "none") -> Extraction:
    return Extraction(route=route, queries=(Query(code, message),))
