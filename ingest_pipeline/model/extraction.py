"""What a reader found in a file, before anything has checked it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Box, Place, Query, Status

NOT_FOR_POSTING = "not-for-posting"
MODEL_NO_HELP = "model-no-help"  # a note beside a document's other queries, which holds nothing by itself
BY_MODEL = "+model"  # ends the route of a model's reading

DateOrder = Literal["day-first", "month-first"]
Spending = Literal["negative", "positive"]


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the books know. A hint settles only what the file itself leaves open."""

    date_order: DateOrder | None = None
    spending: Spending | None = None  # how this account's exports sign money going out
    is_card: bool | None = None
    # The company is one of the parties to its own invoices and payslips.
    company_name: str | None = None
    company_vat_number: str | None = None
    profiles: str = ""  # the books' own payment platforms, as `platforms.with_own` takes them


@dataclass(frozen=True, slots=True)
class Excluded:
    """A line that looks like a movement and is not one."""

    line: int
    reason: str  # such as "pending" or "declined"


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
    places: dict[str, Place] = field(default_factory=dict)  # where each field was read, by its name
    amended: tuple[str, ...] = ()  # the fields that a person set

    @property
    def span(self) -> Span | None:
        """The days that the document covers."""
        return None

    @property
    def row_counts(self) -> tuple[int, int]:
        """How many rows were read, and how many of those are excluded. An invoice counts as one."""
        return 1, 0

    @property
    def total_minor(self) -> int:
        return 0

    def at(self, position: int | None) -> tuple[Place, str]:
        """Where the figure behind an entry stands, and how the document words it."""
        return NOWHERE, ""


def unreadable(code: str, message: str, route: str = "none") -> Extraction:
    return Extraction(route=route, queries=(Query(code, message),))


def evidence_only(what: str, route: str = "none") -> Extraction:
    """Such as "a pro forma invoice": books keep it, and neither post it nor ask about it."""
    message = f"this is {what}. It is kept as evidence and never posted."
    return Extraction(route=route, queries=(Query(NOT_FOR_POSTING, message, Status.REVIEW),))
